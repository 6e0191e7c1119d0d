import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { TestCli, writePlan } from "../support/cli.js";
import { createTestDatabase } from "../support/database.js";
import { GiteaRepository } from "../support/forges/gitea.repository.js";
import { GiteaServer } from "../support/forges/gitea.server.js";
import type { Interceptor } from "../support/forges/interceptions.js";
import { removeTempFolders, tempFolder } from "../support/repository.js";
import { eventually, ok, SHELL_SETTINGS, TestRun } from "../support/run.js";
import {
  startTestServer,
  type TestServer,
  type TestServerOptions,
} from "../support/server.js";
import { signingRepository } from "../support/signing.js";
import { SyncedProject } from "../support/sync.js";

const SECRET = "webhook-secret-0123456789";
const PUSH = /^POST .*\/git-receive-pack$/;
const CREATE = /^POST .*\/pulls$/;
const DESCRIBE = /^PATCH .*\/pulls\/\d+$/;
const MERGE = /^POST .*\/merge$/;
const COMMENT = /^POST .*\/issues\/\d+\/comments$/;
const LONG_MS = 240_000;

let gitea: GiteaServer;
let options: TestServerOptions;
let server: TestServer;
const logs: (() => string)[] = [];

beforeAll(async () => {
  gitea = await GiteaServer.start();
  const env = {
    TEST_GITEA_TOKEN: gitea.tokens.heddle,
    TEST_STRANGER_TOKEN: gitea.tokens.stranger,
    TEST_WEBHOOK_SECRET: SECRET,
    HEDDLE_LEASE_SECONDS: "2",
  };
  options = {
    ownProcess: true,
    home: tempFolder(),
    database: await createTestDatabase(),
    env,
  };
  await boot();
  options.port = Number(new URL(server.url).port);
}, LONG_MS);
beforeEach(() => gitea.front.reset());
afterAll(async () => {
  await server.close();
  await server.database.drop();
  await gitea.close();
  removeTempFolders();
});

async function boot() {
  server = await startTestServer(options);
  if (server.log) logs.push(server.log);
}

/** Gitea acts, and the server dies before it hears so. */
const kill: Interceptor = async (_, pass) => {
  await pass();
  server.process?.kill("SIGKILL");
  return "drop";
};

async function restart() {
  await eventually(() => server.process?.signalCode, LONG_MS);
  await boot();
}

/** A repository whose main takes only what has passed `ci`. */
async function protectedRepository(name: string, rules: object = {}) {
  const repository = await GiteaRepository.create(gitea, name);
  await repository.protect({
    enable_status_check: true,
    status_check_contexts: ["c*"],
    ...rules,
  });
  return repository;
}

async function start(
  repository: GiteaRepository,
  task: string,
  settings: object = {},
  repair = "true",
) {
  const { repository: checkout } = signingRepository(await repository.clone());
  const project = {
    repository: checkout.directory,
    settings: {
      ...SHELL_SETTINGS,
      agents: {
        ...SHELL_SETTINGS.agents,
        fixer: { runtime: "command", command: repair },
      },
      repair: "fixer",
      gitea: {
        ...repository.settings,
        webhookSecretEnv: "TEST_WEBHOOK_SECRET",
      },
      approvals: { merge: "auto" },
      ...settings,
    },
  };
  const run = await TestRun.start(server, project, [{ id: "a", task }]);
  const url = `${server.url}/api/v1${run.project}/source-control/webhook`;
  await repository.api("POST", "/hooks", {
    ...{
      type: "gitea",
      active: true,
      events: ["push", "pull_request", "status"],
    },
    config: { url, content_type: "json", secret: SECRET },
  });
  return run;
}

const waitingFor = (run: TestRun, reason: RegExp, otherThan?: string) =>
  run.until(
    ({ pullRequest, commit }) =>
      reason.test(pullRequest?.waitingFor ?? "") && commit !== otherThan,
  );

/** Plays CI: passes each head of the run's pull request, until the run has ended. */
function passUntilEnd(repository: GiteaRepository, run: TestRun) {
  const passed = new Set<string>();
  return eventually(async () => {
    const status = await run.status();
    const { commit = "", pullRequest, state } = status;
    if (["completed", "failed"].includes(state)) return status;
    if (!pullRequest || passed.has(commit)) return undefined;
    const { head } = await repository.api(
      "GET",
      `/pulls/${pullRequest.number}`,
    );
    if (head.sha !== commit) return undefined;
    passed.add(commit);
    await repository.report(commit, "success");
  }, LONG_MS);
}

test(
  "a run is signed, pushed, repaired, reviewed and merged once, with a kill at each step and no credential kept",
  async () => {
    const repository = await protectedRepository("shop", {
      required_approvals: 1,
    });
    const { front } = gitea;
    front.intercept(PUSH, kill);
    front.intercept(CREATE, kill);
    const run = await start(
      repository,
      "echo one > till.txt",
      { commits: { sign: true } },
      "cat > told.txt",
    );
    await restart();
    await restart();
    const { commit: first = "", pullRequest } = await waitingFor(
      run,
      /^checks: c\*$/,
    );
    const number = pullRequest?.number ?? 0;

    front.intercept(PUSH, kill);
    front.intercept(DESCRIBE, kill);
    await repository.report(first, "failure", "expected 3");
    await restart();
    await restart();
    const { commit = "" } = await waitingFor(run, /^checks: c\*$/, first);
    expect(await repository.read(commit, "told.txt")).toContain("expected 3");
    await repository.report(commit, "success");
    await waitingFor(run, /reviews or checks that its base requires/);
    expect((await run.settled()).error?.code).toBe("pull_request_waits");

    // From here on, only the webhook can make Heddle look.
    await eventually(async () => {
      const timers = await server.database.sql(
        `UPDATE outbox_messages SET due_at = now() + interval '1 hour'
         WHERE run_id = $1 AND due_at > now() AND claimed_by IS NULL AND kind <> 'dispatch.tick' RETURNING id`,
        [run.id],
      );
      return timers.length >= 2;
    });
    front.intercept(MERGE, kill);
    const comment = { path: "till.txt", line: 1, body: "Two, next time" };
    await repository.review(number, {
      as: "member",
      approves: true,
      body: "Good",
      comment,
    });
    await restart();

    const status = await run.until(({ state }) => state === "completed");
    expect(status.pullRequest).toMatchObject({
      number,
      merged: true,
      mergeCommit: await repository.tipOf("main"),
    });
    expect(status.landing).toEqual({
      state: "landed",
      target: "main",
      commit: status.pullRequest?.mergeCommit,
    });
    expect(await repository.api("GET", "/pulls?state=all")).toMatchObject([
      { head: { sha: commit }, body: expect.stringContaining(`at ${commit}.`) },
    ]);
    expect(
      [PUSH, CREATE, DESCRIBE, MERGE].map((route) => front.sent(route).length),
    ).toEqual([2, 1, 1, 1]);
    const commits = await repository.api("GET", `/pulls/${number}/commits`);
    expect(commits).toMatchObject(
      [commit, first].map((sha) => ({
        sha,
        commit: {
          verification: { signature: expect.stringContaining("SSH SIGNATURE") },
        },
      })),
    );
    expect(ok(await run.get("comments")).items).toMatchObject([
      { path: "till.txt", line: 1, text: "Two, next time", author: "member" },
    ]);

    const [{ xml }] = await server.database.sql<{ xml: string }>(
      "SELECT schema_to_xml('public', false, false, '')::text AS xml",
    );
    const kept = [
      xml,
      await run.log("merge"),
      ...logs.map((log) => log()),
    ].join();
    for (const secret of [
      gitea.tokens.heddle,
      btoa(`x-access-token:${gitea.tokens.heddle}`),
    ])
      expect(kept).not.toContain(secret);
  },
  LONG_MS,
);

test(
  "an issue is told each thing once, with a kill after each comment",
  async () => {
    const repository = await GiteaRepository.create(gitea, "told");
    await repository.api("POST", "/issues", { title: "Add a till" }, "member");
    const { directory } = await repository.clone();
    const planner = { runtime: "command", command: `echo '{"goal": "Done"}'` };
    const settings = { ...SHELL_SETTINGS, agents: { planner } };
    const project = await SyncedProject.with(
      server,
      { gitea: repository.settings },
      {},
      { repository: directory, settings },
    );
    await project.cycle();
    const [{ id, revision: expectedRevision }] = await project.tasks();
    const task = `${project.path}/backlog/tasks/${id}`;
    ok(await server.admin.post(`${task}/accept`, { expectedRevision }));
    gitea.front.intercept(COMMENT, kill, 2);
    ok(await server.admin.post(`${task}/claim`, { base: "main" }));
    await restart();
    await restart();
    const pending =
      "SELECT FROM outbox_messages WHERE kind = 'issueSync.notice'";
    await eventually(
      async () => (await server.database.sql(pending)).length === 0,
    );
    expect(await repository.api("GET", "/issues/1/comments")).toMatchObject(
      ["has started", "waits for a person"].map((words) => ({
        body: expect.stringContaining(words),
      })),
    );
  },
  LONG_MS,
);

test(
  "a conflict goes to repair, and a branch that must be up to date is brought there",
  async () => {
    const repository = await protectedRepository("busy", {
      block_on_outdated_branch: true,
    });
    const run = await start(
      repository,
      "echo ours > list.txt",
      {},
      "echo ours >> list.txt",
    );
    const { commit } = await waitingFor(run, /^checks/);
    await repository.commit("main", { "list.txt": "theirs\n" });
    await waitingFor(run, /^checks/, commit);
    await repository.commit("main", { "later.txt": "later\n" });
    const status = await passUntilEnd(repository, run);
    expect(status.pullRequest?.merged).toBe(true);
    expect(await repository.read("main", "list.txt")).toBe("theirs\nours\n");
    expect(await repository.read(status.commit ?? "", "later.txt")).toBe(
      "later\n",
    );
  },
  LONG_MS,
);

test(
  "someone who may not write is stopped at the push, and from a fork waits for a maintainer",
  async () => {
    const repository = await protectedRepository("theirs");
    const settings = {
      ...repository.settings,
      tokenEnv: "TEST_STRANGER_TOKEN",
      webhookSecretEnv: "TEST_WEBHOOK_SECRET",
    };
    const refused = await start(repository, "echo a > a.txt", {
      gitea: settings,
    });
    expect(
      await refused.until(({ state }) => state === "blocked"),
    ).toMatchObject({ error: { code: "git_failed" } });

    await repository.api("POST", "/forks", {}, "stranger");
    await repository.commit("main", { "since.txt": "The fork lacks this\n" });
    const run = await start(repository, "echo a > a.txt", {
      gitea: { ...settings, fork: "stranger/theirs" },
    });
    const { commit = "", pullRequest } = await waitingFor(run, /^checks/);
    await repository.report(commit, "success");
    await waitingFor(run, /^a maintainer to merge it$/);
    expect(await repository.api("GET", "/branches")).toMatchObject([
      { name: "main" },
    ]);
    await repository.api("POST", `/pulls/${pullRequest?.number}/merge`, {
      Do: "squash",
    });
    await run.until(({ state }) => state === "completed");
    expect(gitea.front.sent(MERGE)).toEqual([]);
  },
  LONG_MS,
);

test(
  "a new user goes from init to a merge, having agreed to send their own server the token",
  async () => {
    const repository = await protectedRepository("new");
    const { directory: cwd } = await repository.clone();
    const database = await createTestDatabase();
    const cli = new TestCli({
      GITEA_TOKEN: gitea.tokens.heddle,
      HEDDLE_DATABASE_URL: database.url,
    });
    const plan = writePlan({
      isolation: "checkout",
      approvals: { merge: "auto" },
      items: [{ id: "a", task: "echo a > a.txt" }],
    });
    try {
      expect((await cli.run(["init"], { cwd })).code).toBe(0);
      expect(
        parse(readFileSync(join(cwd, "heddle.yaml"), "utf8")).gitea,
      ).toEqual({ ...repository.settings, tokenEnv: "GITEA_TOKEN" });
      expect(existsSync(join(cli.home, "trust"))).toBe(false);
      expect((await cli.run(["run", plan, "--yes"], { cwd })).stderr).toContain(
        "gitea.url",
      );

      const run = cli.start(["run", plan, "--yes", "--trust"], { cwd });
      await run.shows(/Pull request #1 \S+ waits for checks/);
      await repository.report(
        (await repository.api("GET", "/pulls/1")).head.sha,
        "success",
      );
      expect(await run.result).toMatchObject({
        code: 0,
        stdout: expect.stringContaining("Merged pull request #1"),
      });
      expect(await repository.read("main", "a.txt")).toBe("a\n");
    } finally {
      await cli.close();
      await database.drop();
    }
  },
  LONG_MS,
);

test(
  "two runs that are green alone pass through the landing queue, and the one that would break main is repaired first",
  async () => {
    const repository = await protectedRepository("queue");
    const check = "! test -f left -a -f right";
    const left = await start(
      repository,
      "echo l > left",
      { check },
      "mv right centre",
    );
    const plan = {
      goal: "Right",
      items: [{ id: "a", task: "echo r > right" }],
    };
    const right = await TestRun.create(server.admin, left.project, {
      dispatch: "continuous",
      confirm: true,
      plan,
    });
    for (const run of [left, right]) await waitingFor(run, /^checks/);
    for (const run of [left, right]) {
      const { landing } = await passUntilEnd(repository, run);
      expect(landing).toEqual({
        state: "landed",
        target: "main",
        commit: await repository.tipOf("main"),
      });
    }
    const files = await repository.api("GET", "/contents");
    expect(files.map(({ name }) => name).sort()).toEqual([
      "README.md",
      "centre",
      "left",
    ]);
  },
  LONG_MS,
);
