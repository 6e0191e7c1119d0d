import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { TestCli, writePlan } from "./support/cli.js";
import {
  createRepository,
  removeTempFolders,
  tempFolder,
} from "./support/repository.js";
import { ok, SHELL_SETTINGS, TestRun } from "./support/run.js";
import { startTestServer, type TestServer } from "./support/server.js";
import { signingRepository } from "./support/signing.js";

const ADA = "Åda Lovelace <ada@example.com>";
const ITEMS = ["a", "b"].map((id) => ({ id, task: `echo ${id} > ${id}.txt` }));
let server: TestServer;

beforeAll(async () => void (server = await startTestServer()));
afterAll(async () => {
  await server.close();
  removeTempFolders();
});

test("commits are by whoever runs the command, and credit the agent", async () => {
  const repository = createRepository({ "README.md": "Shop\n" });
  repository.git("config", "user.name", "Åda Lovelace");
  repository.git("config", "user.email", "ada@example.com");
  const cli = new TestCli({
    HEDDLE_URL: server.url,
    HEDDLE_TOKEN: server.admin.token,
  });
  const plan = writePlan({ ...SHELL_SETTINGS, goal: "Test", items: ITEMS });
  const { stdout } = await cli.run([
    "run",
    plan,
    "--repo",
    repository.directory,
    "--yes",
    "--trust",
    "--json",
  ]);
  await cli.close();
  const format =
    "--format=%an <%ae> %(trailers:key=Assisted-by,valueonly,separator=)";
  expect(
    repository.git("log", format, `main..${JSON.parse(stdout).branch}`),
  ).toBe(`${ADA} shell\n${ADA} shell`);
});

test("a run that comes with no identity is by its starter's last one in the project", async () => {
  const repository = createRepository({ "README.md": "Shop\n" });
  const project = await server.project(
    { repository: repository.directory, settings: SHELL_SETTINGS },
    { ada: "contributor", bob: "contributor" },
  );
  const authorOf = async (user: string, author?: string) => {
    const plan = { goal: "Test", items: [ITEMS[0]] };
    const run = await TestRun.create(await server.user(user), project, {
      dispatch: "continuous",
      confirm: true,
      plan,
      author,
    });
    const { commit } = await run.until(({ state }) => state === "completed");
    return repository.git("log", "-1", "--format=%an <%ae>", commit);
  };
  await authorOf("ada", "Old <old@example.com>");
  await authorOf("ada", ADA);
  expect(await Promise.all([authorOf("ada"), authorOf("bob")])).toEqual([
    ADA,
    "bob <heddle@localhost>",
  ]);
});

test("what the landing queue merges and makes again is signed too", async () => {
  const { repository } = signingRepository();
  repository.git("switch", "-qc", "desk");
  const regenerate = [{ files: ["list.txt"], command: "ls *.dep > list.txt" }];
  const settings = { ...SHELL_SETTINGS, regenerate, commits: { sign: true } };
  const project = await server.project({
    repository: repository.directory,
    settings,
  });
  const tasks = ["a", "b"].map(
    (name) => `touch ${name}.dep; ls *.dep > list.txt`,
  );
  const runs = await Promise.all(
    [...tasks, "touch c"].map((task) =>
      TestRun.create(server.admin, project, {
        dispatch: "continuous",
        confirm: true,
        plan: { goal: "Test", items: [{ id: "one", task }] },
      }),
    ),
  );
  for (const run of runs) await run.until(({ state }) => state === "completed");
  const runIds = runs.map(({ id }) => id);
  ok(await server.admin.post(`${project}/landings`, { runIds, onto: "main" }));
  for (const run of runs)
    await run.until(({ landing }) => landing?.state === "landed");
  expect(repository.git("show", "main:list.txt")).toBe("a.dep\nb.dep");
  const log = repository.git("log", "--format=%G? %s", "desk..main");
  expect(log).toMatch(/^G Land /m);
  expect(log).toMatch(/^G Merge the target/m);
  expect(log).not.toMatch(/^[^G]/m);
});

test("each commit is signed once, a repair too, and the checked commit is the delivered one", async () => {
  const { repository } = signingRepository();
  const checked = join(tempFolder(), "checked");
  const settings = {
    ...SHELL_SETTINGS,
    agents: {
      ...SHELL_SETTINGS.agents,
      fixer: { runtime: "command", command: "touch fixed" },
    },
    repair: "fixer",
    check: `test ! -e a.txt || { git rev-parse HEAD >> ${checked}; test -e fixed; }`,
    commits: { author: ADA, signOff: true, sign: true },
  };
  const run = await TestRun.start(
    server,
    { repository: repository.directory, settings },
    ITEMS,
  );
  const status = await run.until(({ state }) => /completed|failed/.test(state));
  expect(status).toMatchObject({ state: "completed" });
  const range = `main..${status.branch}`;
  const format =
    "--format=%G? %an <%ae>, %cn, %(trailers:key=Assisted-by,key=Signed-off-by,valueonly,separator=;)";
  expect(repository.git("log", format, range).split("\n")).toEqual(
    ["fixer", "shell", "shell"].map(
      (agent) => `G ${ADA}, Signer, ${agent};${ADA}`,
    ),
  );
  const seen = new Set(readFileSync(checked, "utf8").trim().split("\n"));
  expect([...seen].reverse()).toEqual(
    repository.git("rev-list", "-2", range).split("\n"),
  );
});

test("a key that cannot sign fails the run, and nothing unsigned is delivered", async () => {
  const { repository, key } = signingRepository();
  rmSync(key);
  const settings = { ...SHELL_SETTINGS, commits: { sign: true } };
  const run = await TestRun.start(
    server,
    { repository: repository.directory, settings },
    ITEMS,
  );
  const status = await run.until(({ state }) => /completed|failed/.test(state));
  expect(JSON.stringify(status)).toContain("signing_failed");
  expect(repository.git("branch", "--list", "heddle*")).toBe("");
});
