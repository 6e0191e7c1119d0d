import { createRepository, tempFolder } from "../support/repository.js";
import {
  eventually,
  itemsOf,
  ok,
  SHELL_SETTINGS,
  statesOf,
  TestRun,
} from "../support/run.js";
import { describeConsole, ECHO_SETTINGS } from "./visitor.js";

const RED_ERROR = String.raw`printf '\033[31merror\033[0m: no disk\n'`;

describeConsole("what the console says of a run", (stage) => {
  test("a failure's last line is in view and can be searched across colours, and no internals show unasked", async () => {
    const run = await TestRun.start(
      stage.server,
      {
        repository: createRepository().directory,
        settings: { ...SHELL_SETTINGS, limits: { attempts: 1 } },
      },
      [{ id: "a", task: `seq 200; ${RED_ERROR}; exit 1` }],
    );
    await run.settled();
    const ada = await stage.visit();
    const { page } = ada;
    await ada.openRun(run, "items/a/log");
    await page.locator(".log-row", { hasText: "no disk" }).waitFor();
    await eventually(() =>
      page.evaluate(
        'document.querySelector(".log").getBoundingClientRect().bottom <= innerHeight',
      ),
    );
    await page.getByLabel("Search the log").fill("error: no disk");
    await page.getByText("1 line", { exact: true }).waitFor();

    await ada.openRun(run, "activity");
    await ada.see("The run is failed");
    expect(await page.getByRole("main").innerText()).not.toMatch(
      /fence|phase|␛/i,
    );
    await page.getByLabel("Show the engine's own events").check();
    await ada.see(/fence \d/);
    await ada.openRun(run, "nowhere");
    await ada.see("There is no such tab");
  });

  test("a write that comes too late is refused with no revision number", async () => {
    const project = await stage.server.project({ settings: ECHO_SETTINGS });
    const ada = await stage.visit();
    const tasks = `${project}/backlog/tasks`;
    const { id, revision } = ok(await ada.client.post(tasks, { title: "Old" }));
    await ada.open(`${project}/backlog/board/${id}`);
    await ada.overtakeWrite(`**/tasks/${id}/claim`, () =>
      ada.client.patch(`${tasks}/${id}`, {
        expectedRevision: revision,
        title: "New",
      }),
    );
    await ada.press("Start a run");
    await ada.seeAlert("This changed after you opened it");
    expect(await ada.page.locator("body").innerText()).not.toMatch(/revision/i);
  });

  test("runs are found by their words and state, and items sort by number", async () => {
    const project = await stage.server.project({ settings: ECHO_SETTINGS });
    const ada = await stage.visit();
    const { page } = ada;
    const propose = (goal: string) =>
      TestRun.create(ada.client, project, {
        plan: { goal, items: itemsOf({ 49: [], 5: [], 50: [] }) },
      });
    const [kept, dropped] = [
      await propose("Sweep the yard"),
      await propose("Sweep the hall"),
    ];
    await propose("Mop the yard");
    ok(await dropped.post("cancel"));
    await ada.open(`${project}/runs`);
    await page.getByLabel("Search the runs").fill("SWEEP");
    await page.getByLabel("Only runs that are").selectOption("waiting");
    await eventually(
      async () => (await page.getByRole("listitem").count()) === 1,
    );
    await ada.see("Sweep the yard");
    const found = ok(
      await ada.client.get(`${project}/runs?search=the+sweep&state=cancelled`),
    );
    expect(found.items).toMatchObject([{ runId: dropped.id }]);

    await ada.openRun(kept, "items");
    const rows = page.getByRole("group", { name: "Items" }).getByRole("link");
    await rows.nth(2).waitFor();
    expect((await rows.allInnerTexts()).slice(0, 3)).toEqual(["5", "49", "50"]);
  });

  test("on a phone a failure's last line is in view, and its item is retried while another runs", async () => {
    const flag = `${tempFolder()}/tried`;
    const run = await TestRun.start(
      stage.server,
      {
        repository: createRepository().directory,
        settings: { ...SHELL_SETTINGS, limits: { attempts: 1 } },
      },
      [
        {
          id: "a",
          task: `test -f ${flag} && exit; touch ${flag}; seq 200; echo no disk; exit 1`,
        },
        { id: "slow", task: "sleep 600" },
      ],
    );
    await run.until((status) => statesOf(status).a === "failed");
    const ada = await stage.visit();
    await ada.page.setViewportSize({ width: 390, height: 800 });
    await ada.openRun(run, "items/a/log");
    const last = ada.page.locator(".log-row", { hasText: "no disk" });
    await eventually(async () => (await last.boundingBox()).y < 780);
    await ada.press("Retry this item");
    const status = await run.until((now) => statesOf(now).a === "completed");
    expect(statesOf(status).slow).toBe("running");
    ok(await run.post("cancel"));
  });
});
