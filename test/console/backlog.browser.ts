import { PLANNING_AGENT } from "../support/github/planner.js";
import { createRepository } from "../support/repository.js";
import { ok, SHELL_SETTINGS, TestRun } from "../support/run.js";
import { describeConsole, ECHO_SETTINGS } from "./visitor.js";

describeConsole("the backlog in the console", (stage) => {
  const newBacklog = async (body: object = { settings: ECHO_SETTINGS }) => {
    const project = await stage.server.project(body, { bob: "contributor" });
    const tasks = `${project}/backlog/tasks`;
    const add = async (body: object) =>
      ok(await stage.server.admin.post(tasks, body));
    return { project, tasks, add };
  };
  const newPlannedBacklog = () =>
    newBacklog({
      repository: createRepository().directory,
      settings: {
        ...SHELL_SETTINGS,
        agents: { ...SHELL_SETTINGS.agents, planner: PLANNING_AGENT },
        coordinator: "planner",
      },
    });

  test("under auto-start a contributor is warned, and a new task waits for what it names", async () => {
    const { project, tasks, add } = await newBacklog();
    const { admin } = stage.server;
    const first = await add({ title: "Pour the floor", state: "closed" });
    ok(await admin.put(`${project}/backlog/auto-start`, { limit: 2 }));
    const bob = await stage.visit(await stage.server.user("bob"));
    await bob.open(`${project}/backlog`);
    await bob.see("Auto-start: 2 at once");
    await bob.page.getByRole("img", { name: "Closed" }).waitFor();
    await bob.press("New task");
    await bob.see("Auto-start is on");
    await bob.page.getByLabel("Waits for").first().click();
    await bob.page.getByRole("option", { name: "Pour the floor" }).click();
    await bob.field("Title").fill("Raise the walls");
    await bob.press("Add");
    await bob.see("The task is added");
    const { items } = ok(await admin.get(tasks));
    expect(items[1]).toMatchObject({ dependsOn: [first.id], ready: false });
    expect(items[1].run).toBeUndefined();
  });

  test("an archived task is listed, and can be waived while it is open", async () => {
    const { project, tasks, add } = await newBacklog();
    const { admin } = stage.server;
    const { id, revision } = await add({ title: "Pour the floor" });
    const next = await add({ title: "Raise the walls", dependsOn: [id] });
    const change = { expectedRevision: revision, archived: true };
    ok(await admin.patch(`${tasks}/${id}`, change));
    const ada = await stage.visit();
    await ada.open(`${project}/backlog/archived`);
    await ada.page.getByRole("link", { name: "Pour the floor" }).click();
    await ada.press("Let its dependents start");
    await ada.button("Take the waiver back").waitFor();
    expect(ok(await admin.get(`${tasks}/${next.id}`)).ready).toBe(true);
  });

  test("a schedule shows its dates before it is added, and sync says how to connect", async () => {
    const { project } = await newBacklog();
    const ada = await stage.visit();
    await ada.open(`${project}/manage/schedules`);
    await ada.press("New schedule");
    await ada.field("Name").fill("nightly");
    await ada.field("Goal of each run").fill("Sweep");
    await ada.page.getByLabel("Time zone").first().fill("London");
    await ada.page.getByRole("option", { name: "Europe/London" }).click();
    await ada.see(/It would start on\s.*09:00.*Europe\/London/);
    await ada.press("Add");
    await ada.see(/Next on .*09:00.*Europe\/London/);
    await ada.open(`${project}/backlog/sync`);
    await ada.page
      .locator("code", { hasText: "heddle sync connect" })
      .waitFor();
  });

  test("the board says when a task's run waits for a person", async () => {
    const { project, tasks, add } = await newPlannedBacklog();
    const { admin } = stage.server;
    const { id } = await add({ title: "Create floor.txt" });
    const ada = await stage.visit();
    const { runId } = ok(await admin.post(`${tasks}/${id}/claim`, {}));
    const run = new TestRun(admin, project, runId);
    await run.until(({ pendingGates }) => pendingGates.length > 0);
    await ada.open(`${project}/backlog`);
    await ada.see("Waits for a person");
  });

  test("a task that a run has done leaves Done when it is reopened, and can be run again", async () => {
    const { project, tasks, add } = await newPlannedBacklog();
    const { admin } = stage.server;
    const { id } = await add({ title: "Create floor.txt" });
    const first = ok(
      await admin.post(`${tasks}/${id}/claim`, { confirm: true }),
    );
    const ada = await stage.visit();
    await ada.open(`${project}/backlog/board/${id}`);
    await ada.see("Done, open");
    await ada.press("Close task");
    await ada.press("Reopen");
    await ada.see("Not ready, open");
    await ada.press("Run again");
    await ada.see("A run has already done it");
    await ada.press("Run again");
    await ada.page.waitForURL("**/overview");
    expect(ada.page.url()).not.toContain(first.runId);
  });

  test("a new auto-start number keeps the order's settings, and a search finds tasks by their words", async () => {
    const { project, add } = await newBacklog();
    const settings = { limits: { attempts: 1 } };
    for (const title of ["Paint 100% of it", "Paint 100 walls"])
      await add({ title, state: "closed" });
    ok(
      await stage.server.admin.put(`${project}/backlog/auto-start`, {
        limit: 2,
        settings,
      }),
    );
    const ada = await stage.visit();
    await ada.open(`${project}/backlog`);
    await ada.press("Auto-start: 2 at once");
    await ada.field("Most at once").fill("3");
    await ada.press("Save");
    await ada.see("Auto-start: 3 at once");
    expect(
      await stage.server.database.sql(
        "SELECT auto_start FROM backlogs WHERE project_id = $1",
        [project.split("/").at(-1)],
      ),
    ).toMatchObject([{ auto_start: { limit: 3, settings } }]);

    await ada.page.getByLabel("Search the tasks").fill("100% PAINT");
    await ada.page.getByText("Paint 100 walls").waitFor({ state: "detached" });
    await ada.see("Paint 100% of it");
  });
});
