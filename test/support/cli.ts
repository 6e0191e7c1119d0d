import { spawn, execFileSync, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { tempFolder, writeFiles } from "./repository.js";
import { eventually } from "./run.js";

export const BIN = fileURLToPath(
  new URL("../../dist/bundle/heddle.js", import.meta.url),
);

interface CliOptions {
  cwd?: string;
  env?: Record<string, string>;
  /** All of stdin. */
  input?: string;
}

interface CliResult {
  code: number | null;
  stdout: string;
  stderr: string;
  /** The exact bytes of stdout. */
  bytes: Buffer;
  /** Stdout as the one JSON document that it must be. */
  json<T>(): T;
}

/** A `heddle` command that is still running. */
export class CliProcess {
  readonly result: Promise<CliResult>;
  private readonly out: Buffer[] = [];
  private readonly err: Buffer[] = [];
  private closed = false;

  constructor(readonly child: ChildProcess) {
    child.stdout?.on("data", (chunk: Buffer) => this.out.push(chunk));
    child.stderr?.on("data", (chunk: Buffer) => this.err.push(chunk));
    this.result = once(child, "close").then(() => {
      this.closed = true;
      const { stdout, stderr } = this;
      return {
        code: child.exitCode,
        stdout,
        stderr,
        bytes: Buffer.concat(this.out),
        json: () => JSON.parse(stdout),
      };
    });
  }

  get stdout(): string {
    return Buffer.concat(this.out).toString();
  }

  get stderr(): string {
    return Buffer.concat(this.err).toString();
  }

  /** Waits until either stream shows `pattern`, and returns the match. */
  async shows(pattern: RegExp): Promise<RegExpExecArray> {
    const find = () => pattern.exec(this.stdout) ?? pattern.exec(this.stderr);
    await eventually(() => this.closed || find()).catch(() => undefined);
    const match = find();
    if (!match) throw new Error(`Never showed ${pattern}:\n${this.stderr}`);
    return match;
  }

  /** Signals the whole process group, as a terminal does. */
  stop(signal: NodeJS.Signals = "SIGTERM"): Promise<CliResult> {
    const { pid, exitCode, signalCode } = this.child;
    if (pid && exitCode === null && !signalCode) process.kill(-pid, signal);
    return this.result;
  }
}

/** The built `heddle` command, with a home of its own and no terminal. */
export class TestCli {
  readonly home = join(tempFolder(), "home");
  private readonly started: CliProcess[] = [];

  /** Without HEDDLE_DATABASE_URL in `env`, the home gets an embedded database. */
  constructor(private readonly env: Record<string, string> = {}) {}

  start(args: string[], { cwd, env, input }: CliOptions = {}): CliProcess {
    const child = spawn(process.execPath, [BIN, ...args], {
      cwd: cwd ?? tempFolder(),
      env: {
        ...process.env,
        CI: "true",
        HEDDLE_HOME: this.home,
        ...this.env,
        ...env,
      },
      stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
      detached: true,
    });
    child.stdin?.end(input);
    const started = new CliProcess(child);
    this.started.push(started);
    return started;
  }

  run(args: string[], options?: CliOptions): Promise<CliResult> {
    return this.start(args, options).result;
  }

  /** Starts `heddle serve` on a free port, which this home's later commands then use. */
  async serve(...args: string[]): Promise<{ server: CliProcess; url: string }> {
    const server = this.start(["serve", "--port", "0", "--json", ...args]);
    const [line] = await server.shows(/^\{"url".*\n/);
    return { server, url: JSON.parse(line).url };
  }

  /** The command lines of processes that name this home, such as its Postgres. */
  leftovers(): string[] {
    return execFileSync("ps", ["-A", "-ww", "-o", "args="], {
      encoding: "utf8",
    })
      .split("\n")
      .filter((line) => line.includes(this.home));
  }

  /** Call it in `afterAll`, before `removeTempFolders`. */
  async close(): Promise<void> {
    await Promise.all(this.started.map((one) => one.stop()));
  }
}

/** An agent that runs its item's task as a script. */
export const SHELL_AGENT = {
  runtime: "command",
  command: 'eval "$HEDDLE_TASK"',
};

/** Writes a plan outside any repository, with `SHELL_AGENT` as its agent, and returns its path. */
export function writePlan(plan: object): string {
  const folder = tempFolder();
  const whole = { agents: { shell: SHELL_AGENT }, goal: "Test", ...plan };
  writeFiles(folder, { "plan.json": JSON.stringify(whole, null, 2) });
  return join(folder, "plan.json");
}
