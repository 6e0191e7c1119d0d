import { eventually, itemsOf, TestRun } from "../support/run.js";
import { describeConsole, ECHO_SETTINGS } from "./visitor.js";

/** A headless browser has no desktop, and always has the focus. */
const DESKTOP = `
  document.hasFocus = () => false;
  window.shown = [];
  window.Notification = class {
    static permission = "default";
    static requestPermission = async () => (this.permission = "granted");
    constructor(title, { body }) { shown.push(Object.assign(this, { title, body })); }
  };`;

describeConsole("what waits for a person", (stage) => {
  test("the title counts it, and only someone who asked is notified", async () => {
    const project = await stage.server.project({ settings: ECHO_SETTINGS });
    const ada = await stage.visit();
    const { page } = ada;
    const propose = async (goal: string, count: number) => {
      const plan = { goal, items: itemsOf({ a: [] }) };
      const run = await TestRun.create(ada.client, project, { plan });
      const title = `(${count}) All runs · Heddle`;
      await eventually(async () => (await page.title()) === title);
      return run;
    };
    await page.addInitScript(DESKTOP);
    await ada.open("/runs");
    await page.reload();
    await propose("Before", 1);
    await ada.press("Notify me when something waits");
    await page.getByRole("button", { pressed: true }).waitFor();
    const run = await propose("After", 2);
    await eventually(() => page.evaluate("shown.length"));
    expect(await page.evaluate("shown.map(({ body }) => body)")).toEqual([
      "After",
    ]);
    await page.evaluate("shown[0].onclick()");
    await page.waitForURL(`**/#/inbox/${run.id}`);
  });
});
