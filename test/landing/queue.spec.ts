import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  createRepository,
  removeTempFolders,
  tempFolder,
  writeFiles,
} from "../support/repository.js";
import { eventually, ok, SHELL_SETTINGS, TestRun } from "../support/run.js";
import { startTestServer } from "../support/server.js";

const CHECK = "! test -f left -a -f right";

let server;
let repository;
let project;
beforeAll(async () => (server = await startTestServer()));
afterAll(async () => {
  await server.close();
  removeTempFolders();
});

/** Main is not checked out, and is red once it has both `left` and `right`. */
beforeEach(() => {
  repository = createRepository({ "list.txt": "base\n" });
  repository.git("switch", "-qc", "desk");
  project = undefined;
});

async function completed(task, { criteria, base, ...more } = {}) {
  const settings = { ...SHELL_SETTINGS, check: CHECK, ...more };
  project ??= await server.project({
    repository: repository.directory,
    settings,
  });
  const run = await TestRun.create(server.admin, project, {
    dispatch: "continuous",
    confirm: true,
    base,
    plan: { goal: task, criteria, items: [{ id: "one", task }] },
  });
  if ((await run.settled()).pendingGates[0]) return run;
  expect((await run.settled()).error).toBeUndefined();
  return run;
}

/** Settings whose repair agent runs this script. */
function repairing(script, more = {}) {
  const mender = { runtime: "command", command: script };
  return {
    agents: { ...SHELL_SETTINGS.agents, mender },
    repair: "mender",
    ...more,
  };
}

function pushToMain(files) {
  repository.git("switch", "-q", "main");
  const commit = repository.commit(files);
  repository.git("switch", "-q", "desk");
  return commit;
}

const land = (...runs) =>
  server.admin.post(`${project}/landings`, {
    runIds: runs.map(({ id }) => id),
    onto: "main",
  });

async function endings(...runs) {
  const isOver = ({ landing }) =>
    ["landed", "ejected"].includes(landing?.state);
  const all = await Promise.all(runs.map((run) => run.until(isOver)));
  return all.map(({ landing }) => landing.error?.code ?? landing.state);
}

test("of runs that are green alone, those that break main or conflict are ejected, and the rest land", async () => {
  const runs = [];
  for (const task of [
    "touch left",
    "echo a > list.txt",
    "touch right",
    "echo b > list.txt",
    "touch last",
  ])
    runs.push(await completed(task));
  ok(await land(...runs));
  expect(await endings(...runs)).toEqual([
    "landed",
    "landed",
    "check_failed",
    "merge_conflict",
    "landed",
  ]);
  const clashes = async (run) => (await run.status()).landing.clashesWith;
  expect(await clashes(runs[2])).toContain(runs[0].id);
  expect(await clashes(runs[3])).toEqual([runs[1].id]);
  expect(repository.files("main")).toEqual(["last", "left", "list.txt"]);
  expect(repository.git("fsck", "--no-dangling")).toBe("");
  expect(ok(await server.admin.get(`${project}/landings`)).items).toEqual([]);

  const tip = repository.git("rev-parse", "main");
  expect(ok(await land(runs[0])).items).toEqual([]);
  expect(repository.git("rev-parse", "main")).toBe(tip);
});

test("a run's criteria are checked on the commit that lands", async () => {
  const first = await completed("touch a");
  const second = await completed("touch b", {
    criteria: [{ text: "No a", check: "! test -f a" }],
  });
  ok(await land(first, second));
  expect(await endings(first, second)).toEqual(["landed", "check_failed"]);
});

test("a person's push during a check is kept, and the checks start again on it", async () => {
  const flags = tempFolder();
  const check = `if test -f ${flags}/hold; then touch ${flags}/began; until test -f ${flags}/go; do sleep 0.05; done; fi; ! test -f left -a -f right`;
  const run = await completed("touch left", { check });
  writeFiles(flags, { hold: "" });
  ok(await land(run));
  await eventually(() => existsSync(join(flags, "began")));
  const pushed = repository.commit({ right: "" });
  repository.git("branch", "-f", "main", pushed);
  writeFiles(flags, { go: "" });
  expect(await endings(run)).toEqual(["check_failed"]);
  expect(repository.git("rev-parse", "main")).toBe(pushed);
});

test("a policy that denies merging refuses the request", async () => {
  const run = await completed("touch a");
  ok(await server.admin.patch(project, { policy: { merge: "deny" } }));
  expect(await land(run)).toMatchObject({
    status: 403,
    body: { code: "policy_denied" },
  });
  expect(ok(await run.get("audit")).items[0]).toMatchObject({
    subject: "merge",
    verdict: "denied",
    text: expect.stringContaining("policy denies"),
  });
});

test("a run that comments have mended is refused without the mend", async () => {
  const run = await completed("echo wrong > a", repairing("echo right > a"));
  const { id } = ok(
    await run.post("comments", { path: "a", line: 1, text: "No" }),
  );
  const { runId } = ok(await run.post("comments/batches", { ids: [id] }));
  const mend = new TestRun(server.admin, project, runId);
  await mend.until(({ state }) => state === "completed");
  expect((await land(run)).body).toMatchObject({
    code: "followed_up",
    message: expect.stringContaining(`heddle land ${runId.slice(0, 8)}`),
  });
  ok(await land(mend));
  expect(await endings(mend, run)).toEqual(["landed", "landed"]);
  expect(repository.git("show", "main:a")).toBe("right");
  expect(ok(await mend.get("audit")).items[0]).toMatchObject({
    subject: "merge",
    verdict: "allowed",
    text: `Land on main, at ${repository.git("rev-parse", "main")}`,
    grant: { id: expect.any(String) },
    receipt: {
      state: "sent",
      result: `"${repository.git("rev-parse", "main")}"`,
    },
  });
});

test("a proposer cannot land their own run inside another's, where a separate approver is asked for", async () => {
  const own = await completed("touch a");
  const bob = await server.user("bob");
  ok(await server.admin.put(`${project}/members/bob`, { role: "contributor" }));
  const other = await TestRun.create(bob, project, {
    dispatch: "continuous",
    confirm: true,
    base: (await own.status()).branch,
    plan: { goal: "More", items: [{ id: "one", task: "touch b" }] },
  });
  await other.until(({ state }) => state === "completed");
  ok(await server.admin.patch(project, { separateApprover: true }));
  expect((await land(other)).body).toMatchObject({
    code: "separate_approver_required",
    message: expect.stringContaining(own.id),
  });
  ok(await bob.post(`${project}/landings`, { runIds: [own.id], onto: "main" }));
  ok(await land(other));
  expect(await endings(own, other)).toEqual(["landed", "landed"]);
});

test("a checkout is not offered a future once the policy has come to deny it", async () => {
  repository.git("switch", "-q", "main");
  const run = await completed("touch a");
  ok(await land(run));
  await run.until(
    ({ landing }) => landing.error?.code === "target_checked_out",
  );
  ok(await server.admin.patch(project, { policy: { merge: "deny" } }));
  expect(ok(await land(run)).items[0]?.ready).toBeUndefined();
  expect(await endings(run)).toEqual(["policy_denied"]);
});

test("an open finding cannot queue, an accepted one is not asked again, and one that is new on the target ejects", async () => {
  const tap = (name, test) => `echo "$(${test} || echo 'not ')ok - ${name}"\n`;
  const check =
    "{ echo TAP version 13; for t in test/*.sh; do sh $t; done; echo 1..$(ls test | wc -l); } > out.tap; ! grep -q '^not' out.tap";
  pushToMain({
    "test/list.sh": tap("list", "grep -q base list.txt"),
    "test/other.sh": tap("other", "true"),
  });
  repository.git("merge", "-q", "main");
  const settings = { check, tests: { reports: ["out.tap"] } };
  const run = await completed(
    "echo new > list.txt; sed -i s/base/new/ test/list.sh",
    settings,
  );
  expect(await land(run)).toMatchObject({ status: 409 });
  ok(await run.answer());
  await run.until(({ state }) => state === "completed");
  const other = await completed("echo echo ok - added > test/added.sh");
  pushToMain({ unrelated: "" });
  ok(await land(run, other));
  expect(await endings(run, other)).toEqual(["landed", "landed"]);

  const late = await completed("touch late");
  pushToMain({ "test/red.sh": tap("red", "false") });
  ok(await land(late));
  expect(await endings(late)).toEqual(["base_failing"]);
});

test("a check that fails once ejects nobody", async () => {
  const flags = tempFolder();
  const check = `! { test -f a -a -f moved && rm ${flags}/flake; }`;
  const run = await completed("touch a", { check });
  pushToMain({ moved: "" });
  writeFiles(flags, { flake: "" });
  ok(await land(run));
  expect(await endings(run)).toEqual(["landed"]);
  expect(existsSync(join(flags, "flake"))).toBe(false);
});

test("a run lands after the one that it builds on, and brings that one's criteria where it is not queued", async () => {
  const criteria = [{ text: "No b", check: "! test -f b" }];
  const parent = await completed("touch a", { criteria });
  const base = (await parent.status()).branch;
  const bad = await completed("touch b", { base });
  const child = await completed("touch c", { base });
  ok(await land(bad));
  expect(await endings(bad)).toEqual(["check_failed"]);
  ok(await land(child, parent));
  expect(await endings(child, parent)).toEqual(["landed", "landed"]);
  expect(repository.files("main")).toEqual(["a", "c", "list.txt"]);
});

test("a conflict is repaired on the new base, and the altered change lands only once it is approved again", async () => {
  const script = 'echo "$HEDDLE_TASK" | grep -x +b | cut -c2- >> list.txt';
  const first = await completed("echo a > list.txt", repairing(script));
  const second = await completed("echo b > list.txt; touch b");
  ok(await land(first, second));
  expect(await endings(first, second)).toEqual(["landed", "approval_needed"]);
  expect(repository.git("show", "main:list.txt")).toBe("a");
  ok(await land(second));
  expect(await endings(second)).toEqual(["landed"]);
  expect(repository.git("show", "main:list.txt")).toBe("a\nb");
  expect(repository.files("main")).toEqual(["b", "list.txt"]);
  expect(repository.git("fsck", "--no-dangling")).toBe("");
});

test("under a standing approval a repaired run comes back by itself, ahead of one that builds on it", async () => {
  const settings = repairing("mv right centre", {
    approvals: { merge: "auto" },
  });
  const first = await completed("touch left", settings);
  const second = await completed("touch right");
  const child = await completed("touch child", {
    base: (await second.status()).branch,
  });
  ok(await land(first, second, child));
  expect(await endings(first, second, child)).toEqual([
    "landed",
    "landed",
    "landed",
  ]);
  expect(repository.files("main")).toEqual([
    "centre",
    "child",
    "left",
    "list.txt",
  ]);
});

test("a repair that does not help ejects the run, and leaves its branch alone", async () => {
  const run = await completed(
    "touch right",
    repairing("touch other", { limits: { attempts: 1 } }),
  );
  const { branch, commit } = await run.status();
  pushToMain({ left: "" });
  ok(await land(run));
  expect(await endings(run)).toEqual(["check_failed"]);
  expect((await run.status()).landing.error.message).toContain("did not help");
  expect(repository.git("rev-parse", branch)).toBe(commit);
});

test("a generated file is made again and never merged, with no agent and no second approval", async () => {
  const regenerate = [{ files: ["list.txt"], command: "ls *.dep > list.txt" }];
  const runs = [];
  for (const name of ["a", "b", "c"])
    runs.push(
      await completed(`touch ${name}.dep; ls *.dep > list.txt`, { regenerate }),
    );
  ok(await land(...runs));
  expect(await endings(...runs)).toEqual(["landed", "landed", "landed"]);
  expect(repository.git("show", "main:list.txt")).toBe("a.dep\nb.dep\nc.dep");
});

test("a run's update of a lockfile is a conflict where making the file again would lose it", async () => {
  const regenerate = [{ files: ["lock"], command: "true" }];
  pushToMain({ lock: "m 1.0\n" });
  const run = await completed("echo m 2.0 > lock", { regenerate });
  pushToMain({ lock: "a 3.0\nm 1.0\n", "a.dep": "" });
  ok(await land(run));
  expect(await endings(run)).toEqual(["merge_conflict"]);
});

test("with standing approvals a backlog goes to main unattended, and a dependent starts from what landed", async () => {
  repository.git("switch", "-q", "main");
  const remote = join(tempFolder(), "remote.git");
  repository.git("clone", "-q", "--bare", ".", remote);
  const approvals = { outcome: "auto", plan: "auto", merge: "auto" };
  const settings = { ...SHELL_SETTINGS, check: CHECK, approvals };
  project = await server.project({ repository: `file://${remote}`, settings });
  const items = [
    { id: "a", task: "touch a" },
    { id: "b", task: "touch b" },
    { id: "c", task: "cp a c", dependsOn: ["a"] },
  ];
  const plan = await TestRun.create(server.admin, project, {
    confirm: true,
    plan: { goal: "Three files", items },
  });
  const { stateVersion: expectedStateVersion, workPlanId } =
    await plan.status();
  ok(
    await plan.post("backlog/promotions", { expectedStateVersion, workPlanId }),
  );
  ok(await server.admin.put(`${project}/backlog/auto-start`, { limit: 2 }));
  const tasks = await eventually(async () => {
    const { items } = ok(await server.admin.get(`${project}/backlog/tasks`));
    return items.every(({ state }) => state === "closed") && items;
  });
  const onRemote = (...args) => repository.git("-C", remote, ...args);
  expect(onRemote("ls-tree", "--name-only", "main")).toBe("a\nb\nc\nlist.txt");
  const [first, last] = ["a", "c"].map((id) =>
    tasks.find(({ origin }) => origin.itemId === id),
  );
  const { base } = await new TestRun(
    server.admin,
    project,
    last.run.runId,
  ).status();
  expect(onRemote("merge-base", first.evidence.commit, base)).toBe(
    first.evidence.commit,
  );
});
