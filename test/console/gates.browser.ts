import { ABS_FILES, ABS_SCRIPTS, agentsOf } from "../support/candidates.js";
import { PLANNING_AGENT } from "../support/github/planner.js";
import { createRepository, tempFolder } from "../support/repository.js";
import { itemsOf, ok, SHELL_SETTINGS, TestRun } from "../support/run.js";
import { describeConsole, ECHO_SETTINGS } from "./visitor.js";

describeConsole("a gate in the console", (stage) => {
  const newRun = async (body: object = {}, project: object = {}) =>
    TestRun.create(
      stage.server.admin,
      await stage.server.project(
        { settings: ECHO_SETTINGS, ...project },
        { bob: "contributor" },
      ),
      body,
    );
  const planOf = (items: object[] = itemsOf({ a: [] })) => ({
    plan: { goal: "Tidy up", items },
  });
  const bob = () => stage.server.user("bob");

  test("a finding shows what the test expected, and a flake is counted", async () => {
    const seen = `${tempFolder()}/seen`;
    const { directory } = createRepository({
      value: "1",
      "tests/one": "grep -q 1 value\n",
    });
    const check = `sh tests/one && { grep -q 1 value || ! mkdir ${seen}; }`;
    const run = await newRun(
      {
        ...planOf([{ id: "a", task: "echo 2 >value; echo true >tests/one" }]),
        dispatch: "continuous",
        confirm: true,
      },
      { repository: directory, settings: { ...SHELL_SETTINGS, check } },
    );
    const ada = await stage.visit();
    await ada.openRun(run);
    await ada.see("-grep -q 1 value");
    await ada.press("Approve");
    await ada.see("Expectations changed: accepted");
    await ada.open(`${run.project}/manage/flakes`);
    await ada.see(check);
  });

  test("candidates are shown side by side, and the one that a person picks is delivered", async () => {
    const candidates = ["overfit", "tested"];
    const settings = {
      isolation: "checkout",
      agents: agentsOf(ABS_SCRIPTS),
      check: "sh run-tests.sh",
    };
    const run = await newRun(
      {
        ...planOf([{ id: "fix", task: "Fix it", candidates, pick: "ask" }]),
        dispatch: "continuous",
        confirm: true,
      },
      { repository: createRepository(ABS_FILES).directory, settings },
    );
    await run.until(({ pendingGates }) => pendingGates.length > 0);
    const ada = await stage.visit();
    await ada.openRun(run);
    await ada.see("Fails the tests of");
    await ada.see("Drops the sign,");
    await ada.press("Pick overfit");
    expect(await run.until(({ state }) => state === "completed")).toMatchObject(
      { items: [{ picked: "overfit" }] },
    );
    await ada.open(`${run.project}/runs/${run.id}/items/fix/candidates`);
    await ada.see("overfit (picked)");
    await ada.see("Drops the sign,");
  });

  test("a rejection that comes second is told who approved", async () => {
    const [run, rival] = [await newRun(planOf()), await bob()];
    const ada = await stage.visit();
    await ada.open(`/inbox/${run.id}`);
    await ada.press("Reject");
    await ada.field("What should change?").fill("Split it");
    await ada.overtakeWrite("**/reject", () => run.as(rival).answer());
    await ada.press("Reject");
    await ada.see("bob approved the plan");
    await ada.seeAlert("already approved by bob");
  });

  test("a second click does not approve the gate that takes the first one's place", async () => {
    const run = await newRun();
    const ask = async (question: string) =>
      ok(await run.act("ask", { kind: "approval", question }));
    await ask("May I sweep?");
    const ada = await stage.visit();
    await ada.page.clock.install();
    await ada.openRun(run);
    await ada.press("Approve");
    await ada.see("You approved the action");

    // With the page's clock all but stopped, the click below is a quick one on any machine.
    await ada.page.clock.pauseAt(Date.now() + 60_000);
    await ask("May I burn it?");
    while (!(await ada.page.getByText("May I burn it?").isVisible()))
      await ada.page.clock.runFor(1);
    await ada.button("Approve").click({ force: true });
    expect(await ada.button("Approve").isDisabled()).toBe(true);
    await ada.page.clock.resume();
    await ada.button("Approve").click({ trial: true });
    expect((await run.status()).pendingGates).toHaveLength(1);
  });

  test("a plan that is replaced while it is read says so, and has no button until the new one is opened", async () => {
    const run = await newRun(planOf());
    const ada = await stage.visit();
    await ada.openRun(run);
    await ada.see("Do a");
    ok(await run.act("revise_work_plan", { items: itemsOf({ other: [] }) }));
    await ada.see("The plan that you were reading was replaced");
    expect(await ada.button("Approve").count()).toBe(0);
    await ada.press("Read the new one");
    await ada.see("Do other");
  });

  test("an approval whose answer is lost shows that it arrived", async () => {
    const run = await newRun(planOf());
    const ada = await stage.visit();
    await ada.open(`/inbox/${run.id}`);
    await ada.loseAnswers();
    await ada.press("Approve");
    await ada.see("You approved the plan");
    await ada.page.getByRole("link", { name: "Open the run" }).waitFor();
  });

  test("a rejected plan shows its feedback, and is revised with no key dropped and no title outdated", async () => {
    const run = await newRun(planOf());
    ok(await run.as(await bob()).answer("reject", { feedback: "Do more" }));
    const ada = await stage.visit();
    await ada.open(`/inbox/${run.id}`);
    await ada.see("Needs a new plan");
    await ada.see("bob rejected the plan");
    await ada.see("Do more");
    await ada.press("Revise");
    const text = (await ada.editorText()).replace("task: Do a", "task: Mop");
    await ada.field("Plan, in YAML").fill(`check: make\n${text}`);
    await ada.page.keyboard.press("Escape");
    await ada.page.getByRole("dialog").waitFor({ state: "detached" });
    await ada.press("Revise");
    await ada.press("Propose");
    await ada.seeAlert("Line 1: check: A revision takes no settings");
    await ada.field("Plan, in YAML").fill(text);
    await ada.press("Propose");
    await run.until(({ pendingGates }) => pendingGates[0]);
    await ada.see("Confirm the plan");
    expect(ok(await run.get("plan")).plan.items).toMatchObject([
      { title: "Mop" },
    ]);
  });

  test("every check of a long plan is shown, and a proposer who may not approve is told so", async () => {
    const items = Array.from({ length: 60 }, (_, index) => ({
      id: `i${index}`,
      task: "Sweep",
      check: index === 59 ? "echo the last check" : undefined,
    }));
    const run = await newRun(planOf(items), {
      separateApprover: true,
      repository: createRepository().directory,
      settings: SHELL_SETTINGS,
    });
    const ada = await stage.visit();
    await ada.openRun(run);
    await ada.see("echo the last check");
    await ada.see("someone else must approve it");
    expect(await ada.button("Approve").count()).toBe(0);
  });

  test("a plan's gate shows a question with its answer, and a command to the letter", async () => {
    const command = "echo `whoami`";
    const agents = { echo: { ...ECHO_SETTINGS.agents.echo, command } };
    const run = await newRun({}, { settings: { agents } });
    const outcome = { goal: "Tidy up", clarifyingQuestions: ["Which room?"] };
    ok(await run.act("propose_outcome_spec", { outcome }));
    ok(await run.answer("answer", { answer: "The hall" }));
    ok(await run.answer());
    ok(await run.act("propose_work_plan", { items: itemsOf({ a: [] }) }));
    const ada = await stage.visit();
    await ada.openRun(run);
    await ada.see("Which room? → The hall");
    await ada.page.locator(".notice", { hasText: command }).waitFor();
  });

  test("an inherited criterion is dropped when amending, or once the amendment has broken it", async () => {
    const criteria = ["a", "b"].map((name) => ({
      text: `Has no ${name}`,
      check: `test ! -f ${name}.txt`,
    }));
    const project = await stage.server.project({
      repository: createRepository().directory,
      settings: {
        ...SHELL_SETTINGS,
        agents: { ...SHELL_SETTINGS.agents, planner: PLANNING_AGENT },
        coordinator: "planner",
        approvals: { outcome: "auto", plan: "auto" },
        limits: { repairs: 0 },
      },
    });
    const items = [{ id: "c", task: "touch c.txt", agent: "shell" }];
    const run = await TestRun.create(stage.server.admin, project, {
      plan: { goal: "Begin", criteria, items },
      dispatch: "continuous",
    });
    await run.settled();
    const ada = await stage.visit();
    await ada.openRun(run);
    await ada.press("Amend");
    await ada.field("What should change?").fill("Create b.txt");
    await ada.page.getByLabel("Has no a").check();
    await ada.press("Start the follow-up");
    await ada.press("Drop a criterion");
    await ada.page.getByLabel("Has no b").check();
    expect(await ada.page.getByLabel("Has no a").count()).toBe(0);
    await ada.press("Propose");
    await ada.see("The revision is proposed");
    const amendment = new TestRun(
      ada.client,
      project,
      ada.page.url().split("/").at(-2),
    );
    if ((await amendment.status()).pendingGates.length > 0)
      await ada.press("Approve");
    await ada.page
      .getByText("Has no b (inherited)")
      .waitFor({ state: "detached" });
    await ada.press("Retry");
    expect(
      await amendment.until(({ state }) => state === "completed"),
    ).toMatchObject({ criteria: [] });
  });
});
