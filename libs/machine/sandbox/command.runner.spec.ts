import { spawn } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isLocked, pauseCommands, resumeCommands } from "#process";
import { MemoryLog, NO_ACCESS } from "../../../test/support/attempt.js";
import {
  removeTempFolders,
  tempFolder,
} from "../../../test/support/repository.js";
import { eventually } from "../../../test/support/run.js";
import { SANDBOX } from "../../../test/support/sandbox.js";
import { type CommandRequest, runCommand } from "./command.runner.js";

afterAll(removeTempFolders);

const MODES = SANDBOX.image ? [true] : [false, true];

/** It leaves its group, and holds a lock for as long as it lives. */
const DAEMON = `(setsid flock lock sh -c 'touch up; exec sleep 120' &); until [ -e up ]; do sleep 0.01; done`;

/** A separate process that runs one command. */
const SERVER = `
  const { runCommand } = await import("./dist/libs/machine/sandbox/command.runner.js");
  process.on("SIGINT", () => {});
  const { signal } = new AbortController();
  await runCommand({ ...JSON.parse(process.argv[1]), timeoutMs: 120_000, log: { write() {} }, signal });`;

function prepareCommand(
  sandboxed: boolean,
  parts: Partial<CommandRequest> = {},
) {
  const site = {
    directory: tempFolder(),
    tempDirectory: tempFolder(),
    readablePaths: [],
    hiddenPaths: [],
  };
  const log = new MemoryLog();
  const controller = new AbortController();
  const { signal } = controller;
  const request = {
    ...SANDBOX,
    site,
    sandboxed,
    access: NO_ACCESS,
    log,
    signal,
  };
  const run = (command: CommandRequest["command"]) =>
    runCommand({ command, timeoutMs: 30_000, ...request, ...parts });
  const daemonEnds = () =>
    eventually(() => !isLocked(join(site.directory, "lock")));
  return { run, site, log, controller, daemonEnds };
}

test.concurrent.each(MODES)(
  "a command that ignores SIGTERM is killed (sandboxed: %s)",
  async (sandboxed) => {
    const { run, log, controller, daemonEnds } = prepareCommand(sandboxed);
    const running = run(`trap '' TERM; ${DAEMON}; echo ready; sleep 60`);
    await log.waitFor("ready");
    controller.abort("drain");
    expect((await running).ending).toBe("stopped");
    await daemonEnds();
  },
);

test("a sandbox that is drained while it is being made leaves nothing running", async () => {
  for (const busyMs of [0, 4, 8, 12, 16, 24]) {
    const { run, site, controller } = prepareCommand(true, {
      attach({ output }) {
        output.resume();
        // A busy server has not yet read what bubblewrap reports.
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, busyMs);
        controller.abort("drain");
      },
    });
    expect((await run("flock lock sleep 120")).ending).toBe("stopped");
    await eventually(() => !isLocked(join(site.directory, "lock")));
  }
});

describe.each(MODES)("sandboxed: %s", (sandboxed) => {
  const prepare = (parts?: Partial<CommandRequest>) =>
    prepareCommand(sandboxed, parts);

  test("a command's exit code and both streams come back, through /dev/stderr too", async () => {
    const result = await prepare().run(
      "echo out >/dev/stdout; echo err >/dev/stderr; exit 7",
    );
    expect(result).toMatchObject({ exitCode: 7, stdoutTail: "out\n" });
    expect(result.logTail.split("\n").sort()).toEqual(["", "err", "out"]);
  });

  test("a list's elements never become shell text", async () => {
    const text = "$(touch x) `id` '\" *";
    const result = await prepare().run(["printf", "%s", text]);
    expect(result.stdoutTail).toBe(text);
  });

  test("only named variables pass, and their secrets are masked across chunks", async () => {
    process.env.NAMED_KEY = "sk-first-second";
    process.env.UNNAMED_KEY = "sk-unnamed";
    const { run, log } = prepare({
      access: { ...NO_ACCESS, env: ["NAMED_KEY"] },
    });
    const result = await run("env; printf sk-first; sleep 0.05; echo -second");
    expect(log.text).toContain("NAMED_KEY=***\n");
    expect(log.text + JSON.stringify(result)).not.toMatch(/sk-|UNNAMED/);
  });

  test("a flood of output keeps only its end", async () => {
    let written = 0;
    const log = { write: (text: string) => void (written += text.length) };
    const result = await prepare({ log }).run(
      "yes | head -c 3000000; echo end",
    );
    expect(written).toBe(3_000_004);
    expect(result.stdoutTail).toHaveLength(16 * 1024);
    expect(result.logTail).toMatch(/^[y\n]{4092}end\n$/);
  });

  test("a detached daemon that holds the output ends with its command", async () => {
    const { run, daemonEnds } = prepare();
    expect(await run(DAEMON)).toMatchObject({ ending: "exited", exitCode: 0 });
    await daemonEnds();
  });

  test("a command that never exits is ended at its deadline", async () => {
    const result = await prepare({ timeoutMs: 100 }).run("sleep 60");
    expect(result).toMatchObject({ ending: "timedOut", exitCode: null });
  });

  test("a paused command does nothing, spends none of its time, and goes on", async () => {
    const { run, log, site } = prepare({ timeoutMs: 1_500 });
    const file = (name) => join(site.directory, name);
    const running = run(
      "setsid -w sh -c 'echo ready; until [ -e go ]; do sleep 0.01; done; touch went'",
    );
    await log.waitFor("ready");
    pauseCommands();
    writeFileSync(file("go"), "");
    await sleep(1_500);
    expect(existsSync(file("went"))).toBe(false);
    resumeCommands();
    expect(await running).toMatchObject({ ending: "exited", exitCode: 0 });
  });

  test("a drained command's log holds only what it wrote", async () => {
    const { run, log, controller } = prepare();
    const running = run("echo ready; exec sleep 60");
    await log.waitFor("ready");
    controller.abort("drain");
    await running;
    expect(log.text).toBe("ready\n");
  });

  test("draining lets a command tidy up", async () => {
    const { run, log, controller } = prepare();
    const running = run(
      "trap 'sleep 0.05; echo tidied; exit' TERM; echo ready; while :; do sleep 0.02; done",
    );
    await log.waitFor("ready");
    controller.abort("drain");
    expect((await running).ending).toBe("stopped");
    expect(log.text).toContain("tidied");
  });

  test("arguments that the system refuses fail clearly", async () => {
    const { run } = prepare();
    const refusal = { code: "command_not_started" };
    await expect(run(["echo", "x".repeat(3e6)])).rejects.toMatchObject(refusal);
    await expect(run(["echo", "a\0b"])).rejects.toMatchObject(refusal);
  });

  test("commands outlive the terminal's Ctrl-C, but not the server's kill -9", async () => {
    const { site, daemonEnds } = prepare();
    const file = (name: string): string => join(site.directory, name);
    const answer = "until [ -e ping ]; do sleep 0.01; done; touch pong";
    const command = `${DAEMON}; ${answer}; sleep 120`;
    const request = { ...SANDBOX, command, site, sandboxed, access: NO_ACCESS };
    const server = spawn(
      process.execPath,
      ["--input-type=module", "-e", SERVER, JSON.stringify(request)],
      { detached: true, stdio: "inherit" },
    );
    try {
      await eventually(() => existsSync(file("up")));
      process.kill(-server.pid!, "SIGINT");
      writeFileSync(file("ping"), "");
      await eventually(() => existsSync(file("pong")));
      expect(isLocked(file("lock"))).toBe(true);
    } finally {
      server.kill("SIGKILL");
    }
    await daemonEnds();
  });
});
