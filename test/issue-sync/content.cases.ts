import type { StoredIssue, StoredIssuePage, TaskHistoryPage } from "#contracts";
import { TestBacklog } from "../support/backlog.js";
import { lostAnswer } from "../support/github.js";
import { WRITE } from "../support/sync.js";
import {
  configure,
  expectIdle,
  github,
  linkedTask,
  project,
  server,
  titles,
  useProject,
} from "./fixture.js";

describe("a task and its issue", () => {
  useProject();

  test("open issues are imported, only marked tasks are exported, and then a cycle is one read", async () => {
    github.backend.add({ title: "Open" });
    github.backend.add({ title: "Closed", state: "closed" });
    github.backend.add({ title: "Pull", pull_request: {} });
    await project.add("Public");
    await project.add("Private", {});
    await project.edit((await project.add("Archived")).id, { archived: true });
    expect(await project.cycle()).toMatchObject({ imported: 1, exported: 1 });
    expect(await titles()).toEqual(["Open", "Closed", "Public"]);
    await expectIdle();

    await configure({ export: "all" });
    await project.add("Done", { state: "closed" });
    await project.cycle();
    expect((await github.issues()).slice(3)).toMatchObject([
      { title: "Private", state: "open" },
      { title: "Done", state: "closed" },
    ]);
    github.reset();
    const list = await server.admin.get<StoredIssuePage>(
      `${project.path}/source-control/issues`,
    );
    expect(list.body.items.map(({ number }) => number)).toEqual([1, 4, 5, 6]);
    expect(github.requests).toEqual([]);
  });

  test("each field follows the side that changed it, and a value that loses is kept", async () => {
    const { id } = await linkedTask({ title: "Old", body: "Old" });
    await github.api("PATCH", "/issues/1", {
      title: "Theirs",
      body: "Their body",
    });
    await project.edit(id, { title: "Ours", state: "closed" });
    await project.cycle();
    const merged = { title: "Ours", state: "closed" };
    expect(await project.task(id)).toMatchObject({
      ...merged,
      description: "Their body",
    });
    expect(await github.issues()).toMatchObject([
      { ...merged, body: "Their body" },
    ]);
    const history = await server.admin.get<TaskHistoryPage>(
      `${project.path}/backlog/tasks/${id}/history`,
    );
    expect(history.body.items.at(-1)?.event).toMatchObject({
      lost: { title: "Theirs" },
    });
    await expectIdle();
  });

  test("an edit that is made while Heddle merges is kept too", async () => {
    const { id } = await linkedTask({ title: "Old", body: "Old" });
    await project.edit(id, { title: "Ours" });
    github.intercept(/^GET .*\/issues\/1$/, async (_, pass) => {
      const read = await pass();
      await github.api("PATCH", "/issues/1", { title: "Late", body: "Late" });
      return read;
    });
    await project.cycle();
    expect(await github.issues()).toMatchObject([
      { title: "Ours", body: "Late" },
    ]);
    const history = await server.admin.get<TaskHistoryPage>(
      `${project.path}/backlog/tasks/${id}/history`,
    );
    expect(history.body.items.at(-1)?.event).toMatchObject({
      lost: { title: "Late" },
    });
    await expectIdle();
  });

  test("an issue that changes at every read lets its cycle go on, and catches up later", async () => {
    const [busy, calm] = [await linkedTask({ title: "A" }), await linkedTask()];
    await project.edit(busy.id, { title: "Busy" });
    await project.edit(calm.id, { title: "Calm" });
    let edits = 0;
    github.intercept(
      /^GET .*\/issues\/1$/,
      async (_, pass) => {
        await github.api("PATCH", "/issues/1", { body: `Edit ${++edits}` });
        return pass();
      },
      Infinity,
    );
    await project.cycle();
    expect(await titles()).toEqual(["A", "Calm"]);
    github.reset();
    await project.cycle();
    expect(await github.issues()).toMatchObject([
      { title: "Busy", body: `Edit ${edits}` },
      { title: "Calm" },
    ]);
    await expectIdle();
  });

  test("another line ending, a null body, and text that GitHub cannot hold are no change", async () => {
    await project.add("Lines", { export: true, description: "a\nb\n" });
    await project.add("Empty");
    const long = { export: true, description: "x".repeat(65_536) };
    await project.add("😀".repeat(200), long);
    github.backend.add({
      title: "y".repeat(300),
      body: `\0${"z".repeat(70_000)}`,
    });
    expect(await project.cycle()).toMatchObject({ exported: 3, imported: 1 });
    const [, lines] = await github.issues();
    await github.api("PATCH", "/issues/2", {
      body: lines?.body?.replaceAll("\n", "\r\n"),
    });
    await github.api("PATCH", "/issues/3", { body: null });
    await expectIdle();
  });

  test("an edit that is undone while its write's answer is lost stays undone", async () => {
    const { id } = await linkedTask({ title: "A" });
    await project.edit(id, { title: "B" });
    github.intercept(/^PATCH/, lostAnswer);
    await project.cycle();
    await project.edit(id, { title: "A" });
    await project.cycle();
    expect([(await project.task(id)).title, await titles()]).toEqual([
      "A",
      ["A"],
    ]);
  });

  test.each(["deleted", "transferred"] as const)(
    "the task of a %s issue stays, marked, and nothing is written",
    async (state) => {
      const [edited, untouched] = [await linkedTask(), await linkedTask()];
      for (const number of [1, 2]) github.remove(number, state);
      await project.edit(edited.id, { title: "Edited" });
      expect(await project.cycle()).toMatchObject({
        status: "completed",
        detached: 2,
      });
      expect(await project.tasks()).toMatchObject([
        { id: edited.id, issue: { state } },
        { id: untouched.id, issue: { state } },
      ]);
      expect([...github.sent(WRITE), ...github.sent(/other/)]).toEqual([]);
      await expectIdle();
    },
  );

  test("an archived task is left alone, and catches up once it is restored", async () => {
    const { id } = await linkedTask();
    await project.edit(id, { archived: true, description: "Ours" });
    await github.api("PATCH", "/issues/1", { title: "Theirs" });
    await expectIdle();
    await project.edit(id, { archived: false });
    await project.cycle();
    expect(await project.task(id)).toMatchObject({ title: "Theirs" });
    expect(await github.issues()).toMatchObject([{ body: "Ours" }]);
  });

  test("what a model has written reaches GitHub only once a member accepts it", async () => {
    const edited = await linkedTask({ title: "Theirs" });
    await project.edit(edited.id, { title: "Edited", proposed: true });
    const added = await project.add("Added", { export: true, proposed: true });
    await expectIdle();
    const backlog = new TestBacklog(server.admin, project.path);
    for (const { id } of [edited, added]) await backlog.accept(id);
    await project.cycle();
    expect(await titles()).toEqual(["Edited", "Added"]);
  });

  test("one issue is fetched with no grant, and nothing is written", async () => {
    const path = await server.project(
      { settings: { github: github.settings } },
      { bob: "contributor" },
    );
    const bob = await server.user("bob");
    const fetch = (number: number) =>
      bob.post<StoredIssue>(`${path}/source-control/issues/${number}/fetch`);
    for (const fields of [{}, { state: "closed" }, { pull_request: {} }])
      github.backend.add(fields);
    const { taskId } = (await fetch(1)).body;
    await github.api("PATCH", "/issues/1", { title: "Newer" });
    expect((await fetch(1)).body).toMatchObject({
      taskId,
      title: "Newer",
    });
    const elsewhere = {
      github: { ...github.settings, repository: "octo/other" },
    };
    expect(
      (await bob.post(`${path}/source-control/issues/1/fetch`, elsewhere))
        .status,
    ).toBe(403);
    const refused = await Promise.all([2, 3, 4].map(fetch));
    expect(refused.map(({ body }) => body.code)).toEqual([
      "issue_closed",
      "issue_not_found",
      "issue_not_found",
    ]);
    expect(github.sent(WRITE)).toEqual([]);
  });
});
