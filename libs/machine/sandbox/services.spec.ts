import { findPostgres } from "#process";
import { AttemptRunner } from "#runtimes";
import { reachOf, type Service } from "#shapes";
import {
  commandAgent,
  MemoryLog,
  NO_ACCESS,
  serveText,
  testAttempt,
  TestProject,
  testSettings,
} from "../../../test/support/attempt.js";
import { removeTempFolders } from "../../../test/support/repository.js";
import { SANDBOX } from "../../../test/support/sandbox.js";
import { type CommandRequest, runCommand } from "./command.runner.js";
import { withEmptySite } from "./site.js";

afterAll(removeTempFolders);

const service = (
  command: Service["command"],
  ready?: string,
  timeoutMs = 30_000,
) => ({
  name: "db",
  command,
  ready,
  timeoutMs,
});
const server = (port: number) =>
  service(
    [
      "node",
      "-e",
      `http.createServer((_, it) => it.end(process.env.TMPDIR)).listen(${port}, "127.0.0.1")`,
    ],
    get(port),
  );
const get = (port: number) =>
  `node -e "http.get('http://127.0.0.1:${port}', (it) => it.pipe(process.stdout))"`;

function run(command: string, one: Service, parts: Partial<CommandRequest>) {
  return withEmptySite((site) =>
    runCommand({
      command,
      site: { ...site, services: [one] },
      sandboxed: true,
      image: SANDBOX.image,
      access: NO_ACCESS,
      variables: { TMPDIR: site.tempDirectory },
      timeoutMs: 30_000,
      log: new MemoryLog(),
      signal: new AbortController().signal,
      ...parts,
    }),
  );
}

test("each attempt and each check has a Postgres of its own, on the same port", async () => {
  const bin = SANDBOX.image
    ? "/usr/lib/postgresql/15/bin"
    : findPostgres()?.bin;
  const paths = SANDBOX.image ? [] : [`${bin}/..`];
  const sql = (text: string) =>
    `${bin}/psql -h 127.0.0.1 -Atc "${text}" postgres`;
  const settings = testSettings({
    ...SANDBOX,
    workspace: { ...NO_ACCESS, paths, copy: [] },
    services: [
      service(
        `${bin}/initdb -N -D "$TMPDIR/db" && exec ${bin}/postgres -F -D "$TMPDIR/db" -k ""`,
        `${bin}/pg_isready -h 127.0.0.1`,
        120_000,
      ),
    ],
  });
  const project = await TestProject.create();
  const create = sql("create table mine ()");
  const agent = commandAgent(`${create} > made`, {
    isolation: SANDBOX.isolation,
  });
  const log = new MemoryLog();
  const attempts = [create, undefined].map((check) =>
    testAttempt(agent, {
      settings,
      source: project.source,
      log,
      item: { check },
    }),
  );
  const outcomes = await Promise.all(
    attempts.map((attempt) => new AttemptRunner().perform(attempt)),
  ).finally(() => project.close());
  expect(outcomes).toMatchObject([
    { status: "completed" },
    { status: "completed" },
  ]);
  expect(log.text.match(/^\[db] .*ready to accept/gm)).toHaveLength(3);
}, 180_000);

describe.each([true, false])("sandboxed: %s", (sandboxed) => {
  test("the command keeps its output and exit code, and the service's masked log runs to its end", async () => {
    const log = new MemoryLog();
    const patient = service(
      `trap 'echo bye; exit' TERM; echo hunter2-key; touch up; while :; do sleep 1 & wait; done`,
      "test -f up",
    );
    const parts = { sandboxed, log, secrets: ["hunter2-key"] };
    expect(await run("echo said; exit 3", patient, parts)).toMatchObject({
      exitCode: 3,
      logTail: "said\n",
      denials: [],
    });
    expect(log.text).toContain("[db] ***\n");
    expect(log.text).toContain("[db] bye\n");
  });

  test.each([
    [
      service("echo no room; exit 4", "false"),
      /db exited with code 4.*\n\[db] no room/,
    ],
    [service("sleep 99", "sleep 99", 100), /db was not ready after 0.1s/],
  ])(
    "a service that does not come up is named, and the command never starts",
    async (broken, message) => {
      const log = new MemoryLog();
      await expect(
        run("echo ran", broken, { sandboxed, log }),
      ).rejects.toMatchObject({
        code: "service_failed",
        message: expect.stringMatching(message),
      });
      expect(log.text).not.toContain("ran");
    },
  );

  test("a stop is obeyed while a service starts", async () => {
    const [log, stopper] = [new MemoryLog(), new AbortController()];
    const slow = service("echo starting; sleep 99", "false");
    const result = run("true", slow, {
      sandboxed,
      log,
      signal: stopper.signal,
    });
    await log.waitFor("starting");
    stopper.abort();
    expect((await result).ending).toBe("stopped");
  });
});

test("with no sandbox, nobody is answered by another's server", async () => {
  const { port, close } = await serveText("a stranger");
  const ask = () =>
    run(`test "$(${get(port)})" = "$TMPDIR"`, server(port), {
      sandboxed: false,
    });
  await expect(ask().finally(close)).rejects.toThrow("passes already");
  expect(await Promise.all([ask(), ask()])).toMatchObject([
    { exitCode: 0 },
    { exitCode: 0 },
  ]);
});

test("outside the sandbox, a service's commands need trust", () => {
  const services = [service("./start", "./ask")];
  expect(reachOf(testSettings({ services, isolation: "sandbox" }))).toEqual([]);
  expect(reachOf(testSettings({ services }))).toEqual(
    expect.arrayContaining([
      { path: "services.db.command", value: "./start" },
      { path: "services.db.ready", value: "./ask" },
    ]),
  );
});
