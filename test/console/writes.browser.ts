import { createRepository } from "../support/repository.js";
import { eventually, ok, TestRun } from "../support/run.js";
import { describeConsole, ECHO_SETTINGS } from "./visitor.js";

const PLAN = "goal: Tidy up\nitems: [{ id: a, task: Sweep }]";

describeConsole("a write from the console", (stage) => {
  const newProject = (members = {}, settings = {}) =>
    stage.server.project(
      { settings: { ...ECHO_SETTINGS, ...settings } },
      members,
    );
  const read = async (path: string) => ok(await stage.server.admin.get(path));

  test("a plan outlives a change of tab, a lost answer and a reload, and makes one run", async () => {
    const project = await newProject();
    const ada = await stage.visit();
    await ada.open(`${project}/new/plan-file`);
    await ada.field("Plan, in YAML").fill(PLAN);
    await ada.page.getByRole("link", { name: "Goal" }).click();
    await ada.field("Goal").fill("   ");
    await ada.press("Plan it");
    await ada.seeAlert('Fill in "Goal"');
    await ada.page.goBack();
    const { mend } = await ada.loseAnswers();
    await ada.press("Propose the plan");
    await ada.seeAlert("may or may not have happened");
    mend();
    await ada.page.reload();
    expect(await ada.editorText()).toBe(PLAN);
    await ada.press("Propose the plan");
    await ada.see("Confirm the plan");
    expect((await read(`${project}/runs`)).items).toHaveLength(1);
  });

  test("text that is changed after a lost answer is not sent as a second task unawares", async () => {
    const project = await newProject();
    const ada = await stage.visit();
    await ada.open(`${project}/backlog`);
    await ada.press("New task");
    await ada.field("Title").fill("Sweep");
    const { mend } = await ada.loseAnswers();
    await ada.press("Add");
    await ada.seeAlert("may or may not have happened");
    mend();
    await ada.field("Title").fill("Sweep up");
    await ada.press("Add");
    await ada.seeAlert("Your earlier try did arrive");
    expect((await read(`${project}/backlog/tasks`)).items).toHaveLength(1);
  });

  test("a double click adds one task, and its second half does not undo a toggle", async () => {
    const project = await newProject();
    const ada = await stage.visit();
    await ada.open(`${project}/backlog`);
    await ada.press("New task");
    await ada.field("Title").fill("Sweep");
    await ada.button("Add").dblclick();
    await ada.page.getByRole("link", { name: "Sweep" }).click();
    await ada.press("Close task");
    await ada.button("Reopen").hover();
    await ada.page.mouse.down({ clickCount: 2 });
    await ada.page.mouse.up({ clickCount: 2 });
    await ada.press("Archive");
    await ada.button("Restore").waitFor();
    expect(
      (await read(`${project}/backlog/tasks?archived=true`)).items,
    ).toMatchObject([{ state: "closed" }]);
    expect((await read(`${project}/backlog/tasks`)).items).toEqual([]);
  });

  test("a refusal stays on the screen when a change of role takes its dialog away", async () => {
    const project = await newProject({ bob: "contributor" });
    const bob = await stage.visit(await stage.server.user("bob"));
    await bob.open(`${project}/backlog`);
    await bob.press("New task");
    await bob.field("Title").fill("Sweep");
    await bob.overtakeWrite("**/backlog/tasks", () =>
      stage.server.admin.put(`${project}/members/bob`, { role: "viewer" }),
    );
    await bob.press("Add");
    await bob.seeAlert("Add did not work");
    expect(await bob.button("New task").count()).toBe(0);
  });

  test("one owner's save keeps another's, and a field that both changed is put to them", async () => {
    const project = await newProject({ bob: "owner" });
    const ada = await stage.visit();
    const bob = await stage.visit(await stage.server.user("bob"));
    for (const [owner, name] of [
      [ada, "Ada's"],
      [bob, "Bob's"],
    ] as const) {
      await owner.open(`${project}/manage`);
      await owner.field("Name").fill(name);
    }
    await bob.page.getByLabel("Push").selectOption("deny");
    await bob.page.getByLabel("A proposer may not").check();
    await bob.press("Save");
    await bob.see("Saved");
    await ada.press("Save");
    await ada.seeAlert("Bob's");
    await ada.press("Keep mine");
    await ada.press("Save");
    await ada.page.getByText("Saved", { exact: true }).waitFor();
    expect(await read(project)).toMatchObject({
      name: "Ada's",
      separateApprover: true,
      policy: { push: "deny" },
    });
  });

  test("saving settings leaves another's approvals theirs, and adding a member demotes no one", async () => {
    const project = await newProject(
      { bob: "owner" },
      { approvals: { plan: "auto" } },
    );
    const { settingsBy } = await read(project);
    const bob = await stage.visit(await stage.server.user("bob"));
    await bob.open(`${project}/manage`);
    await bob
      .field("Settings")
      .fill(`${await bob.editorText()}limits: { attempts: 5 }`);
    const rival = { policy: { merge: "deny" } };
    await bob.overtakeWrite("**/settings?*", () =>
      stage.server.admin.patch(project, rival),
    );
    await bob.press("Save settings");
    await bob.seeAlert("This changed after you opened it");
    await bob.press("Save settings");
    await bob.page.getByText("Saved", { exact: true }).waitFor();
    expect(await read(project)).toMatchObject({
      ...rival,
      settingsBy,
      settings: { limits: { attempts: 5 } },
    });

    await bob.open(`${project}/manage/members`);
    await bob.press("Add a member");
    await bob.field("User").fill(settingsBy);
    await bob.press("Add");
    await bob.seeAlert("is already a member, as owner");
  });

  test("the editor marks the line that the server refused, and opens the same file twice", async () => {
    const ada = await stage.visit();
    await ada.open(`${await newProject()}/new/plan-file`);
    const text = `${PLAN}\ncritera:\n  - text: It is clean`;
    const openFile = async () => {
      const chooser = ada.page.waitForEvent("filechooser");
      await ada.press("Open a file");
      const buffer = Buffer.from(text);
      await (await chooser).setFiles({ name: "a.yaml", mimeType: "", buffer });
      await ada.see("It is clean");
    };
    await openFile();
    await ada.field("Plan, in YAML").fill("outputs: [**/*.md]");
    const mark = ada.page.locator(".cm-lintRange-error");
    await mark.first().waitFor();
    await openFile();
    await ada.press("Propose the plan");
    await ada.seeAlert(/Line 3: critera.*mean "criteria"/);
    await mark.getByText("critera").waitFor();
    await ada
      .field("Plan, in YAML")
      .fill(`${PLAN.slice(0, -1)},\n  { id: b, task: Mop, dependsOn: [c] }]`);
    await ada.press("Propose the plan");
    await ada.seeAlert(/Line 3: items\[1\]\.dependsOn/);
    await mark.getByText("dependsOn").waitFor();
  });

  test("a sign-out that cannot reach the server says so, and does not pretend", async () => {
    const ada = await stage.visit();
    await ada.page.route("**/sign-in", (route) => route.abort());
    await ada.press("Sign out");
    await ada.seeAlert("Sign out is not confirmed");
    expect(await ada.page.getByText("Sign in to Heddle").count()).toBe(0);
  });

  test("a repeated message is not dropped in silence", async () => {
    const plan = { goal: "Tidy up", items: [{ id: "a", task: "Sweep" }] };
    const run = await TestRun.create(stage.server.admin, await newProject(), {
      plan,
      confirm: true,
    });
    // The first message then waits, and so cannot have failed.
    ok(await run.post("suspend"));
    const ada = await stage.visit();
    await ada.openRun(run, "coordinator");
    const box = ada.field("Message the coordinator");
    await box.fill("Hurry");
    await ada.press("Send");
    await eventually(async () => (await box.inputValue()) === "");
    await box.fill("Hurry");
    await ada.press("Send");
    await ada.seeAlert("were not sent again");
    expect(await box.inputValue()).toBe("Hurry");
  });

  test("a new project needs a repository that is there, and is deleted by its name", async () => {
    const ada = await stage.visit();
    await ada.open("/new-project");
    await ada.field("Name").fill("Mistake");
    await ada
      .field("Repository")
      .fill(`${createRepository().directory}/nothing`);
    await ada.press("Create");
    await ada.seeAlert("is not a folder");
    await ada.field("Repository").fill("");
    await ada.press("Create");
    await ada.press("Delete the project");
    await ada.field("The project's name").fill("Mistake");
    await ada.press("Delete");
    await ada.see("The project is deleted");
    expect(await ada.page.getByText("Mistake").count()).toBe(0);
  });
});
