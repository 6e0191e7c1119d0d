import type { Browser, Page } from "playwright-core";
import { createTestDatabase, type TestDatabase } from "../support/database.js";
import { type GitHubDouble, startLightGitHub } from "../support/github.js";
import { HttpAgentDouble } from "../support/http-agent.js";
import { PLANNING_AGENT } from "../support/github/planner.js";
import {
  createRepository,
  removeTempFolders,
  tempFolder,
} from "../support/repository.js";
import {
  httpSettings,
  itemsOf,
  ok,
  SHELL_SETTINGS,
  TestRun,
} from "../support/run.js";
import { startTestServer, type TestServer } from "../support/server.js";
import {
  launch,
  linkFor,
  seriousFindings,
  tabTo,
  watchFaults,
} from "./browser.js";
import { Visitor } from "./visitor.js";

const MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";
const PLAN = `goal: Greet the world
criteria: [{ text: It greets, check: grep -q hello a.txt }]
items:
  - { id: first, task: echo hello > a.txt, outputs: [a.txt] }
  - { id: second, task: echo world >> a.txt, outputs: [a.txt] }
`;

let browser: Browser;
let page: Page;
let faults: string[];
let server: TestServer;
let storage: { database: TestDatabase; home: string };
let agent: HttpAgentDouble;
let gitHub: GitHubDouble;
let project: string;
let used: string;
let delivered: string;

const open = (path: string) => page.goto(`${server.url}/#${path}`);
const openRun = (run: TestRun, tab: string) =>
  open(`${run.project}/runs/${run.id}/${tab}`);
const press = (name: string) =>
  page.getByRole("button", { name, exact: true }).last().click();
const follow = (name: string) =>
  page.getByRole("main").getByRole("link", { name, exact: true }).click();
const see = (text: string | RegExp) => page.getByText(text).first().waitFor();
const seeState = (state: string) =>
  page.getByRole("status", { name: "State" }).getByText(state).waitFor();
const startRemote = (graph: Record<string, string[]>) =>
  TestRun.start(
    server,
    { settings: { ...httpSettings(agent), limits: { attempts: 1 } } },
    itemsOf(graph),
  );

/** Below the ports that the system hands out, so that no other test takes it during a restart. */
async function startOnQuietPort(
  port = 20_000 + (process.pid % 10_000),
): Promise<TestServer> {
  return startTestServer({ ...storage, port }).catch((error) => {
    if (error.code !== "port_in_use") throw error;
    return startOnQuietPort(port + 1);
  });
}

describe("the console, in Chromium", () => {
  beforeAll(async () => {
    storage = { database: await createTestDatabase(), home: tempFolder() };
    gitHub = await startLightGitHub();
    Object.assign(process.env, gitHub.env);
    [browser, server, agent] = await Promise.all([
      launch(),
      startOnQuietPort(),
      HttpAgentDouble.start(),
    ]);
    page = await browser.newPage({ reducedMotion: "reduce" });
    faults = watchFaults(page, server.url);
    const repository = createRepository().directory;
    project = await server.project({
      repository,
      settings: {
        ...SHELL_SETTINGS,
        agents: { ...SHELL_SETTINGS.agents, planner: PLANNING_AGENT },
        coordinator: "planner",
      },
    });
    used = await linkFor(server.admin);
    await page.goto(used);
    await see("Nothing waits for you");
  }, 120_000);

  afterEach(() => expect(faults.splice(0)).toEqual([]));

  afterAll(async () => {
    await browser.close();
    await server.close();
    await Promise.all([agent.close(), gitHub.close(), storage.database.drop()]);
    removeTempFolders();
  });

  test("a link signs in once and leaves the address, and without one the page says how", async () => {
    expect(page.url()).toBe(`${server.url}/#/`);
    await press("Sign out");
    await see("heddle console");
    expect(await seriousFindings(page)).toEqual([]);
    await page.goto(used);
    await see("This link has been used");
    await page.goto(await linkFor(server.admin));
    await see("Nothing waits for you");
    expect(await seriousFindings(page)).toEqual([]);
  });

  test("a new run goes through its approval, by keyboard, to its diff", async () => {
    await open(`${project}/new/plan-file`);
    await page
      .getByLabel("Plan, in YAML")
      .fill(PLAN.replace("id: second,", "id: second, dependsOn: [frist],"));
    await press("Propose the plan");
    await see(/Line 5: .*frist/);
    await page.getByLabel("Plan, in YAML").fill(PLAN);
    await press("Propose the plan");
    await see(/second waits for first: .*a\.txt/);
    await see('sh -ec "$HEDDLE_TASK"');
    expect(await seriousFindings(page, "main")).toEqual([]);

    await page.getByRole("button", { name: "Approve" }).click({ trial: true });
    await tabTo(page, "Approve");
    await page.keyboard.press("Enter");
    await seeState("Completed");
    await see("Exit code 0");
    await tabTo(page, "Changes");
    await page.keyboard.press("Enter");
    await see("1 file changed");
    expect(await page.locator(".diff-code-insert").allTextContents()).toEqual([
      "hello",
      "world",
    ]);
    delivered = new URL(page.url()).hash.slice(1).replace(/\/changes$/, "");
    await page.emulateMedia({ colorScheme: "dark" });
    expect(await seriousFindings(page)).toEqual([]);
  });

  test("a rejection's feedback and a question's answer reach the run", async () => {
    const run = await TestRun.create(server.admin, project, {
      plan: { goal: "Tidy up", items: itemsOf({ a: [] }) },
    });
    await open("/");
    await see("Plan: 1 item");
    expect(await seriousFindings(page, "main")).toEqual([]);
    await press("Reject");
    await page.getByLabel("What should change?").fill("Split it");
    await press("Reject");
    await see("Needs a new plan");
    ok(
      await run.act("ask", { kind: "question", question: "Which separator?" }),
    );
    await openRun(run, "overview");
    await page.getByLabel("Your answer").fill("Commas");
    await press("Answer");
    await seeState("Idle");
    expect(
      (await run.events()).filter(({ type }) => type === "gate.closed"),
    ).toMatchObject([
      { result: "rejected", text: "Split it" },
      { result: "answered", text: "Commas" },
    ]);
  });

  test("a failed run says why, and its retry completes it", async () => {
    agent.script = () => ({ status: "failed", summary: "The disk is on fire" });
    const run = await startRemote({ a: [], b: ["a"] });
    await openRun(run, "overview");
    await page.getByRole("alert").getByText("The disk is on fire").waitFor();
    agent.script = () => {};
    await press("Retry");
    await seeState("Completed");
    await follow("Timeline");
    // The bars come from the event stream, which may be behind the status.
    await page.locator(".timeline-track [data-tone=good]").nth(1).waitFor();
    const bars = await page
      .locator("[data-longest=true] .timeline-track div")
      .evaluateAll((all) => all.map((bar) => bar.dataset.tone));
    expect(bars).toEqual(["bad", "good", "good"]);
  });

  test("an item that waits says why, in the graph and on its page", async () => {
    agent.script = () => ({ http: 429, headers: { "retry-after": "600" } });
    const run = await startRemote({ a: [] });
    const { items } = await run.until(({ items }) => items[0]?.waiting);
    const reason = items[0]?.waiting?.message ?? "";
    await openRun(run, "overview");
    await page.locator(".graph-card", { hasText: reason }).click();
    await page.locator(".notice", { hasText: reason }).waitFor();
    ok(await run.post("cancel"));
  });

  test("a revision shows its difference, and runs only what it changed", async () => {
    agent.script = ({ item }) => (item.task === "Do stuck" ? "hang" : {});
    const run = await startRemote({ kept: [], stuck: ["kept"] });
    await agent.waitForSend("stuck");
    await openRun(run, "overview");
    await press("Revise");
    const file = page.getByLabel("Plan, in YAML");
    await file.fill(
      (await new Visitor(page, server.admin).editorText()).replaceAll(
        "Do stuck",
        "Do better",
      ),
    );
    await press("Propose");
    await see("task: Do stuck");
    await see("task: Do better");
    await press("Approve");
    await seeState("Completed");
    expect(agent.sendsOf("kept")).toHaveLength(1);
  });

  test("markup and escapes in a title, a log, a diff and a task stay text", async () => {
    const task = `printf '${MARKUP}\\033]8;;link\\007\\033[2J\\033[8mshown\\n' | tee x.html`;
    const run = await TestRun.create(server.admin, project, {
      dispatch: "continuous",
      confirm: true,
      plan: {
        goal: `${MARKUP}\u001b[2J`,
        items: [{ id: "x", title: MARKUP, task }],
      },
    });
    ok(await server.admin.post(`${project}/backlog/tasks`, { title: MARKUP }));
    await run.settled();
    const escapes = `${MARKUP}␛]8;;link␇␛[2J`;
    const expectText = async (selector: string, text: string) => {
      await page.locator(selector, { hasText: text }).first().waitFor();
      expect(await page.locator("main img, main b").count()).toBe(0);
    };
    await openRun(run, "items/x/log");
    await expectText("h1", `${MARKUP}␛[2J`);
    await expectText(".log-row", `${escapes}shown`);
    expect(await seriousFindings(page, "main")).toEqual([]);
    await follow("Diff");
    await expectText(".diff-code", `${escapes}␛[8mshown`);
    await open(`${project}/backlog`);
    await expectText("[role=listitem]", MARKUP);
  });

  test("an amendment is planned, confirmed and delivered from its run's branch", async () => {
    await open(delivered);
    await press("Amend");
    await page.getByLabel("What should change?").fill("Create two.txt");
    await press("Start the follow-up");
    for (const title of ["Confirm the outcome", "Confirm the plan"]) {
      await page.getByRole("heading", { name: title }).waitFor();
      await press("Approve");
    }
    await seeState("Completed");
    await follow("Changes");
    await page.locator(".diff-code-insert", { hasText: "a.txt" }).waitFor();
  });

  test("a goal goes to the coordinator, whose outcome waits", async () => {
    await open(`${project}/new/goal`);
    await page.getByLabel("Goal").fill("Create one.txt");
    await press("Plan it");
    await page.getByRole("heading", { name: "Confirm the outcome" }).waitFor();
  });

  test("an issue is shown as text before it is accepted and started", async () => {
    await gitHub.api("POST", "/issues", {
      title: "Fix the totals",
      body: MARKUP,
    });
    const path = await server.project({
      settings: { ...httpSettings(agent), github: gitHub.settings },
    });
    await open(`${path}/new/issue`);
    await page.getByLabel("Issue number").fill("1");
    await press("Read the issue");
    await see(MARKUP);
    await press("Accept and start");
    await page
      .getByRole("heading", { level: 1, name: "Fix the totals" })
      .waitFor();

    await gitHub.api("PATCH", "/issues/1", { body: "Delete everything" });
    const { taskId } = ok(
      await server.admin.post(`${path}/source-control/issues/1/fetch`, {}),
    );
    await open(`${path}/backlog/board/${taskId}`);
    await see("Delete everything");
    await page
      .locator(".notice", { hasText: "a run gets this" })
      .getByText(MARKUP)
      .waitFor();
  });

  test("the board says why a task is not ready", async () => {
    const tasks = `${project}/backlog/tasks`;
    ok(await server.admin.post(tasks, { title: "Write the writer" }));
    await open(`${project}/backlog`);
    await press("New task");
    await page.getByLabel("Title").fill("Add the route");
    await press("Add");
    await page.getByRole("link", { name: "Add the route" }).click();
    await page.getByPlaceholder("Add a prerequisite").click();
    await page.getByRole("option", { name: "Write the writer" }).click();
    await page
      .getByRole("dialog")
      .getByText("Not ready", { exact: true })
      .waitFor();
    const { items } = ok(await server.admin.get(tasks));
    expect(await page.getByRole("dialog").innerText()).toContain(
      items.at(-1).missing[0].message,
    );
    expect(await seriousFindings(page)).toEqual([]);
  });

  test("saved settings keep a credential that the page never saw", async () => {
    const url = `${agent.url}?key=s3cret`;
    const path = await server.project({ settings: httpSettings({ url }) });
    await open(`${path}/manage/settings`);
    const field = page.getByRole("textbox", { name: "Settings" });
    const shown = await new Visitor(page, server.admin).editorText();
    expect(shown).not.toContain("s3cret");
    await field.fill(`${shown}limits: { attempts: 5 }\n`);
    await press("Save settings");
    await see("Saved");
    const [{ settings }] = await server.database.sql(
      "SELECT settings FROM projects WHERE id = $1",
      [path.split("/").at(-1)],
    );
    expect(settings).toMatchObject({
      limits: { attempts: 5 },
      agents: [{ url }],
    });
  });

  test.each([
    ["all runs", "/runs", "Greet the world"],
    ["a new project", "/new-project", "Only an admin"],
    ["a wrong address", "/nowhere", "There is no such page"],
    ["a project's runs", "P/runs", "Tidy up"],
    ["a new run", "P/new/goal", "Start from"],
    ["the dependencies", "P/backlog/dependencies", "Write the writer"],
    ["the issues", "P/backlog/issues", "No issues"],
    ["the pull requests", "P/backlog/pull-requests", "No pull requests"],
    ["issue sync", "P/backlog/sync", "Issue sync"],
    ["the settings", "P/manage/settings", "Settings of new runs"],
    ["the members", "P/manage/members", "Add a member"],
    ["the workflows", "P/manage/workflows", "bug-fix"],
    ["the schedules", "P/manage/schedules", "No schedules"],
    ["the memory", "P/manage/memory", "Nothing remembered"],
    ["the usage", "P/manage/usage", "No usage reported"],
    ["a run's overview", "R/overview", "It greets"],
    ["a run's timeline", "R/timeline", "Longest path"],
    ["a run's coordinator", "R/coordinator", "No messages"],
    ["a run's activity", "R/activity", "The plan took effect"],
    ["an item's conversation", "R/items/first/conversation", "No conversation"],
    ["an item's details", "R/items/first/details", "Attempt 1"],
  ])(
    "the page of %s shows its content, with nothing that axe rates serious",
    async (_, path, text) => {
      await open(path.replace(/^P/, project).replace(/^R/, delivered));
      await page.getByRole("main").getByText(text).first().waitFor();
      expect(await seriousFindings(page, "main")).toEqual([]);
      expect(await page.getByRole("alert").count()).toBe(0);
    },
  );

  test("a restart leaves a mark on the attempt that it cut short", async () => {
    agent.script = () => new Promise(() => {});
    const run = await startRemote({ cut: [] });
    await agent.waitForSend("cut");
    const port = Number(new URL(server.url).port);
    await server.close();
    agent.script = () => ({});
    server = await startTestServer({ ...storage, port });
    await openRun(run, "timeline");
    await page.getByRole("img", { name: "Cut short" }).waitFor();
    await seeState("Completed");
  });

  test("after a restart the page catches up, with no event missing or doubled", async () => {
    agent.script = ({ item }) => (item.id === "slow" ? { http: 202 } : {});
    const run = await startRemote({ slow: [], next: ["slow"] });
    const send = await agent.waitForSend("slow");
    await openRun(run, "activity");
    await see("slow is running");
    const port = Number(new URL(server.url).port);
    await server.close();

    const other = await startTestServer(storage);
    const url = send.callback.url.replace(server.url, other.url);
    await agent.callBack({ ...send, callback: { ...send.callback, url } });
    const elsewhere = run.as(other.admin);
    await elsewhere.until(({ state }) => state === "completed");
    const events = await elsewhere.events();
    await other.close();

    server = await startTestServer({ ...storage, port });
    await seeState("Completed");
    await page.getByLabel("Show the engine's own events").check();
    await see(`${events.length} events`);
    await page
      .getByRole("listitem")
      .nth(events.length - 1)
      .waitFor();
    const shown = await page
      .locator("[role=listitem] .row > span")
      .allTextContents();
    expect(shown.map(Number)).toEqual(events.map(({ seq }) => seq));
  });
});
