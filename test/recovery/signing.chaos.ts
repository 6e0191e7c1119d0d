import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { RunStatus } from "#contracts";
import { createTestDatabase } from "../support/database.js";
import { removeTempFolders, tempFolder } from "../support/repository.js";
import { eventually, ok, SHELL_SETTINGS, TestRun } from "../support/run.js";
import { startTestServer } from "../support/server.js";
import { signingRepository } from "../support/signing.js";

afterAll(removeTempFolders);

test("with a kill and a lost cache while it signs, checks and repairs, only signed commits that were checked land", async () => {
  const flags = tempFolder();
  const dieOnce = (point: string) =>
    `if mkdir ${flags}/${point} 2>/dev/null; then touch ${flags}/kill; while test -e ${flags}/kill; do sleep 0.1; done; fi`;
  const { repository } = signingRepository();
  repository.git("switch", "-qc", "desk");
  const signer = join(flags, "signer");
  const signs = `if grep -q '^Land ' "$last"; then ${dieOnce("sign-merge")}; else ${dieOnce("sign")}; fi`;
  writeFileSync(
    signer,
    `#!/bin/sh\nssh-keygen "$@"\nfor last; do :; done\n${signs}\n`,
    { mode: 0o755 },
  );
  repository.git("config", "gpg.ssh.program", signer);
  const mender = {
    runtime: "command",
    command: `${dieOnce("repair")}; echo both > same`,
  };
  const settings = {
    ...SHELL_SETTINGS,
    agents: { ...SHELL_SETTINGS.agents, mender },
    repair: "mender",
    check: `git rev-parse HEAD >> ${flags}/checked; if test -e same -a -e other; then ${dieOnce("check")}; fi`,
    approvals: { merge: "auto" },
    commits: { sign: true },
  };

  const [home, database] = [tempFolder(), await createTestDatabase()];
  const options = {
    ownProcess: true,
    home,
    database,
    env: { HEDDLE_LEASE_SECONDS: "2" },
  };
  let server = await startTestServer(options);
  const port = Number(new URL(server.url).port);
  let kills = 0;
  const until = (run: TestRun, wanted: (status: RunStatus) => boolean) =>
    eventually(async () => {
      if (existsSync(join(flags, "kill"))) {
        server.process?.kill("SIGKILL");
        await server.exited;
        kills++;
        rmSync(join(flags, "kill"));
        rmSync(join(home, "cache"), { recursive: true, maxRetries: 5 });
        server = await startTestServer({ ...options, port });
      }
      const status = await run.status();
      expect(status).not.toMatchObject({ state: "failed" });
      expect(status.landing ?? {}).not.toMatchObject({ state: "ejected" });
      return wanted(status);
    }, 180_000);

  try {
    const project = await server.project({
      repository: repository.directory,
      settings,
    });
    const runs: TestRun[] = [];
    for (const task of ["echo a > same", "touch other", "echo b > same"]) {
      const plan = { goal: "Test", items: [{ id: "one", task }] };
      runs.push(
        await TestRun.create(server.admin, project, {
          dispatch: "continuous",
          confirm: true,
          plan,
        }),
      );
      await until(runs.at(-1), ({ state }) => state === "completed");
    }
    const runIds = runs.map(({ id }) => id);
    ok(
      await server.admin.post(`${project}/landings`, { runIds, onto: "main" }),
    );
    for (const run of runs)
      await until(run, ({ landing }) => landing?.state === "landed");
  } finally {
    await server.close();
    await database.drop();
  }
  expect(kills).toBe(4);
  expect(repository.git("show", "main:same")).toBe("both");
  const log = repository.git(
    "-c",
    "gpg.ssh.program=ssh-keygen",
    "log",
    "--format=%G? %s",
    "desk..main",
  );
  expect(log).not.toMatch(/^[^G]/m);
  expect(log.match(/^G (Land|Merge the target)/gm)).toHaveLength(2);
  const checked = readFileSync(join(flags, "checked"), "utf8");
  for (const commit of repository
    .git("log", "-g", "--format=%H", "main")
    .split("\n")
    .slice(0, -1))
    expect(checked).toContain(commit);
}, 400_000);
