import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { TestCli, writePlan } from "../support/cli.js";
import {
  createRepository,
  removeTempFolders,
  tempFolder,
} from "../support/repository.js";
import { SHELL_SETTINGS } from "../support/run.js";
import { startTestServer } from "../support/server.js";

const ANSWERS = {
  outcome: {
    goal: "Write a",
    scope: "Not b",
    assumptions: ["Lower case"],
    criteria: [{ text: "It is there", check: "test -f a.txt" }],
  },
  plan: {
    workflow: { id: "own", steps: [{ id: "write", mode: "open" }] },
    items: [
      { id: "a", task: "echo a >> a.txt" },
      { id: "b", task: "true", dependsOn: ["a"] },
    ],
  },
};
const command = `case $HEDDLE_PHASE in
  outcome) echo '${JSON.stringify(ANSWERS.outcome)}' > "$HEDDLE_RESULT_FILE";;
  plan) if [ "$HEDDLE_TASK" = "Why a?" ]; then echo '{"reply": "It comes first"}'
    else echo '${JSON.stringify(ANSWERS.plan)}'; fi > "$HEDDLE_RESULT_FILE";;
  *) eval "$HEDDLE_TASK";;
esac`;
const SETTINGS = JSON.stringify({
  isolation: "checkout",
  agents: { one: { runtime: "command", command } },
});

let server;
let repository;
let heddle;
beforeAll(async () => {
  server = await startTestServer();
  repository = createRepository({ "heddle.yaml": SETTINGS });
  const cli = new TestCli({
    HEDDLE_URL: server.url,
    HEDDLE_TOKEN: server.admin.token,
  });
  heddle = (...args) => cli.run(args, { cwd: repository.directory });
});
afterAll(async () => {
  await server.close();
  removeTempFolders();
});

async function states() {
  return (await server.admin.get("/runs")).body.items.map(({ state }) => state);
}

test("no coordinator runs on settings that are not trusted, even with --yes", async () => {
  const { code, stderr } = await heddle("run", "--goal", "Write a", "--yes");
  expect([code, await states()]).toEqual([2, []]);
  expect(stderr).toContain("--trust");
});

test("plan prints a file that run accepts and leaves no live run, and amend adds to the branch", async () => {
  const planned = await heddle("plan", "--goal", "Write a", "-y", "--trust");
  expect([planned.code, await states(), repository.branches()]).toEqual([
    0,
    ["cancelled"],
    ["main"],
  ]);
  expect(planned.stderr).not.toContain("A decision waits");
  const file = join(tempFolder(), "plan.yaml");
  writeFileSync(file, planned.stdout);
  const { runId, branch } = (
    await heddle("run", file, "--yes", "--json")
  ).json();
  const { projectId } = (await heddle("status", runId, "--json")).json();
  const stored = await server.admin.get(
    `/projects/${projectId}/runs/${runId}/coordination/plan`,
  );
  expect(stored.body.outcome).toMatchObject({
    scope: "Not b",
    assumptions: ["Lower case"],
  });
  const amended = await heddle(
    "amend",
    runId,
    "Once more",
    "--yes",
    "--trust",
    "--json",
  );
  expect([amended.code, amended.json().branch]).toEqual([0, branch]);
  expect(repository.read(branch, "a.txt")).toMatch(/^a\na\n?$/);
});

test("a run from elsewhere gets heddle.yaml as it was last trusted, but never its standing approvals", async () => {
  const edited = createRepository();
  const project = await server.project(
    { repository: edited.directory },
    { ada: "owner" },
  );
  const save = (settings: object, ...args: string[]) => {
    edited.write({ "heddle.yaml": JSON.stringify(settings) });
    return heddle("run", plan, "--json", "--repo", edited.directory, ...args);
  };
  const items = [{ id: "a", task: "true" }];
  const plan = writePlan({ agents: undefined, items });
  const ada = await server.user("ada");
  const propose = () =>
    ada.post(`${project}/runs`, { plan: { goal: "From the console", items } });

  await save(
    { ...SHELL_SETTINGS, approvals: { outcome: "auto", plan: "auto" } },
    "--trust",
  );
  expect((await propose()).body).toMatchObject({
    pendingGates: [{ kind: "workPlanConfirmation" }],
  });
  expect((await ada.patch(project, { fileSettings: {} })).status).toBe(403);

  const waiting = await save({
    ...SHELL_SETTINGS,
    workspace: { env: ["KEY"] },
  });
  expect((await propose()).body.issues).toMatchObject([{ code: "no_agent" }]);
  await heddle("approve", waiting.json().runId);
  expect((await propose()).status).toBe(201);
});

test("with no terminal and no --yes, a goal waits at its outcome, and its coordinator answers a message", async () => {
  const result = await heddle("run", "--goal", "Write a", "--trust", "--json");
  expect([result.code, result.json().pendingGates[0].kind]).toEqual([
    3,
    "outcomeConfirmation",
  ]);
  const asked = await heddle("message", result.json().runId, "Why a?");
  expect([asked.code, asked.stdout.trim()]).toEqual([0, "It comes first"]);
});

test("each decision is shown or pointed to, a confirmed workflow can be kept, and the audit has local times", async () => {
  const started = await heddle("run", "--goal", "Write a", "--trust", "--json");
  const { runId, pendingGates } = started.json();
  expect(started.stderr).toMatch(/check +test -f a.txt/);
  expect(pendingGates).toHaveLength(1);
  await heddle("approve", runId);
  await heddle("status", runId, "--follow");
  const approved = await heddle("approve", runId);
  expect(approved.stdout).toContain("Another decision waits");

  await heddle("workflow", "keep", runId);
  const { stdout } = await heddle("workflow", "list");
  expect(stdout).toMatch(/^bug-fix +reproduce, fix, buildTest/m);
  expect(stdout).toMatch(/^own \(kept\) +write$/m);
  expect((await heddle("workflow", "remove", "own")).code).toBe(0);

  const [newest] = (await heddle("audit", runId, "--json")).json().items;
  const inTokyo = new Date(Date.parse(newest.at) + 9 * 3_600_000).toISOString();
  const audit = await new TestCli({
    HEDDLE_URL: server.url,
    HEDDLE_TOKEN: server.admin.token,
    TZ: "Asia/Tokyo",
  }).run(["audit", runId]);
  expect(audit.stdout).toContain(inTokyo.slice(0, 19).replace("T", " "));
});
