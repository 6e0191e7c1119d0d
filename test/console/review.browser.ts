import { readFileSync } from "node:fs";
import { createRepository } from "../support/repository.js";
import { eventually, SHELL_SETTINGS, TestRun } from "../support/run.js";
import { seriousFindings } from "./browser.js";
import { describeConsole } from "./visitor.js";

describeConsole("reviewing a diff in the console", (stage) => {
  const changesOf = async (task: string) => {
    const { directory } = createRepository({
      "src/sum.ts": 'export const name = "total"; // kept\n',
      "long [1].txt": Array.from(
        { length: 150 },
        (_, at) => `line ${at + 1}\n`,
      ).join(""),
    });
    const run = await TestRun.start(
      stage.server,
      { repository: directory, settings: SHELL_SETTINGS },
      [{ id: "a", task }],
    );
    await run.settled();
    const ada = await stage.visit();
    await ada.openRun(run, "changes");
    return ada;
  };

  test("code has colours and changed words, names are readable, a mark outlives a reload, and the download is exact", async () => {
    const ada = await changesOf(
      "sed -i.old s/total/tally/ src/sum.ts; rm src/*.old; printf 'caf\\351\\n' > café.txt",
    );
    const { page } = ada;
    const code = page.getByRole("region", { name: "src/sum.ts" });
    await code
      .locator(".token.keyword", { hasText: "const" })
      .first()
      .waitFor();
    expect(await code.locator(".diff-code-edit").allTextContents()).toEqual([
      "total",
      "tally",
    ]);
    await page.getByRole("region", { name: "café.txt" }).waitFor();
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      expect(await seriousFindings(page, "main")).toEqual([]);
    }

    await code.getByLabel("Viewed").check();
    await page.reload();
    await ada.see("1 viewed");
    await code.getByRole("button", { expanded: false }).waitFor();

    const download = page.waitForEvent("download");
    await ada.press("Download");
    const bytes = readFileSync(await (await download).path());
    expect(bytes.toString("latin1")).toContain("+café\n");
  });

  test("a comment on a line goes to an agent, and then shows what changed for it", async () => {
    const { directory } = createRepository({ "a.txt": "one\ntwo\n" });
    const fixer = {
      runtime: "command",
      command:
        'grep -q "> 2 | deux" "$HEDDLE_PROMPT_FILE" && sed -i s/deux/zwei/ a.txt',
    };
    const settings = {
      ...SHELL_SETTINGS,
      agents: { ...SHELL_SETTINGS.agents, fixer },
      repair: "fixer",
    };
    const run = await TestRun.start(
      stage.server,
      { repository: directory, settings },
      [{ id: "a", task: "sed -i s/two/deux/ a.txt" }],
    );
    await run.settled();
    const ada = await stage.visit();
    await ada.openRun(run, "changes");
    const { page } = ada;
    await page.locator(".diff-gutter-insert").last().click();
    await page.getByLabel("Comment on line 2").fill("In German");
    await ada.press("Save the comment");
    const draft = page
      .getByRole("region", { name: "a.txt" })
      .getByRole("group", { name: "Comment on a.txt:2" })
      .getByText("In German");
    await draft.waitFor();
    await page.reload();
    await draft.waitFor();
    expect(await seriousFindings(page, "main")).toEqual([]);
    await ada.press("Send 1 comment");
    await page
      .getByRole("group", { name: "Comment on a.txt:2" })
      .getByText("+zwei")
      .waitFor();
  });

  test("unchanged lines unfold above, between and below, in a renamed file too", async () => {
    const ada = await changesOf(
      "sed -e '20d' -e 's/^line 100$/changed/' long* > moved.txt; rm long*",
    );
    const lines = ada.page.locator(".diff-code:not(.diff-code-insert)");
    const seeLine = (number: number) =>
      lines.getByText(`line ${number}`, { exact: true }).waitFor();
    await ada.press("Show 16 unchanged lines");
    await seeLine(1);
    await ada.press("Show the lines above (73 hidden)");
    await ada.press("Show 33 unchanged lines");
    await ada.press("Show the lines below");
    await seeLine(143);
    await ada.press("Show the lines below");
    await seeLine(150);
    expect(await lines.allTextContents()).toEqual(
      Array.from({ length: 150 }, (_, at) => `line ${at + 1}`),
    );
    expect(await ada.page.locator(".unfold").count()).toBe(0);
  });

  test("of many files only those in view are drawn, and the tree and the filter reach any", async () => {
    const ada = await changesOf(
      "mkdir a z; for n in $(seq 500); do echo $n > a/$n.txt; done; echo found me > z/last.txt",
    );
    const { page } = ada;
    await ada.see("501 files changed");
    expect(await page.locator(".diff").count()).toBeLessThan(20);
    await ada.press("a");
    await ada.press("last.txt");
    await ada.see("found me");
    await page.getByLabel("Filter the files").fill("/250.");
    await page.getByRole("region", { name: "a/250.txt" }).waitFor();
  });

  test("a suspended item shows its saved work, and its attempt does not read as running", async () => {
    const run = await TestRun.start(
      stage.server,
      { repository: createRepository().directory, settings: SHELL_SETTINGS },
      [{ id: "a", task: "echo half done > half.txt; echo ready; sleep 600" }],
    );
    await eventually(async () => (await run.log("a")).includes("ready"));
    const ada = await stage.visit();
    await ada.openRun(run, "items/a/diff");
    await ada.press("Suspend");
    await ada.page
      .locator(".diff-code-insert", { hasText: "half done" })
      .waitFor();
    await ada.page.getByRole("link", { name: "Details" }).click();
    await ada.see(/Attempt 1: (paused|stopped)/);
  });
});
