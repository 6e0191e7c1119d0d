import { existsSync } from "node:fs";
import { mkdir, mkdtemp, realpath, stat, writeFile } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type OutputLog, removeTree } from "#process";
import { directoryInside, type Folders, missingFrom } from "#sandbox";
import { LogFilter } from "./log-filter.js";
import { ReportFiles } from "./report-files.js";
import type { Runner } from "./runner.js";
import { cargo } from "./runners/cargo.runner.js";
import { ctest } from "./runners/ctest.runner.js";
import { declaredReports } from "./runners/declared.runner.js";
import { go, goSettings } from "./runners/go.runner.js";
import { jest } from "./runners/jest.runner.js";
import { maven } from "./runners/maven.runner.js";
import { mocha } from "./runners/mocha.runner.js";
import { nodeTest } from "./runners/node-test.runner.js";
import { pytest } from "./runners/pytest.runner.js";
import { tap } from "./runners/tap.runner.js";
import { unittest } from "./runners/unittest.runner.js";
import { vitest } from "./runners/vitest.runner.js";
import { FOLDER_VARIABLE, shimScript } from "./shim.script.js";
import {
  faultReport,
  joinReports,
  type Report,
  type TestResults,
} from "./test-results.js";

const KNOWN = [nodeTest, jest, vitest, mocha, pytest, unittest, go, cargo];

/** A file system's clock moves in steps of up to this. */
const CLOCK_STEP_MS = 11;

interface WatchRequest {
  site: Folders;
  sandboxed: boolean;
  /** Set where the command runs in a container. */
  image?: string;
  /** All that the command would get. PATH and a few others are extended. */
  variables: Record<string, string>;
  /** `tests.reports`: files, folders or globs. */
  reports?: string[];
  log: OutputLog;
}

/** The command must run with these in place of its own. */
interface Instruments {
  variables: Record<string, string>;
  log: OutputLog;
}

/** Lets `run` start a command, and tells which tests that command ran. */
export async function watchTests<T>(
  request: WatchRequest,
  run: (instruments: Instruments) => Promise<T>,
): Promise<{ result: T; tests: TestResults }> {
  const { site, reports = [] } = request;
  const runners = [...KNOWN, maven, ctest, declaredReports(reports), tap];
  const outside = await realpath(site.directory);
  const directory = directoryInside({ ...site, directory: outside });
  const temp = await realpath(site.tempDirectory);
  const folder = await mkdtemp(join(temp, "tests-"));
  try {
    const { ctimeNs } = await stat(folder, { bigint: true });
    const [variables] = await Promise.all([
      install(runners, folder, request),
      setTimeout(CLOCK_STEP_MS),
    ]);
    const filter = new LogFilter(runners.flatMap((r) => r.logLines ?? []));
    const write = (text: string): void => {
      filter.write(text);
      request.log.write(text);
    };
    const result = await run({ variables, log: { write } });
    filter.end();
    const files = new ReportFiles(outside, ctimeNs);
    const own = new ReportFiles(folder);
    const tests = await collect(runners, { directory, files, own, filter });
    return { result, tests };
  } finally {
    // A folder that cannot be removed must not cost the command its result.
    await removeTree(folder).catch(() => {});
  }
}

async function install(
  runners: Runner[],
  folder: string,
  request: WatchRequest,
): Promise<Record<string, string>> {
  const { PATH = "", PYTHONPATH, NODE_OPTIONS } = request.variables;
  const files = new Map(runners.flatMap((r) => Object.entries(r.files ?? {})));
  files.set("go.env", await goSettings(folder, request));
  const shims = new Set<string>();
  const programs = runners.flatMap(({ shim }) => shim?.programs ?? []);
  const missing = request.image
    ? await missingFrom(request.image, programs)
    : programs.filter(
        (one) => !PATH.split(delimiter).some((at) => existsSync(join(at, one))),
      );
  for (const { name, shim } of runners) {
    const bin = join("shims", name);
    for (const program of shim?.programs ?? []) {
      // A script that asks whether a program is installed must get the true answer.
      if (!shim || missing.includes(program)) continue;
      shims.add(join(folder, bin));
      const script = shimScript(join(folder, bin), program, shim.script);
      files.set(join(bin, program), script);
    }
  }
  await mkdir(join(folder, "out"));
  await Promise.all(
    Array.from(files, async ([path, text]) => {
      await mkdir(dirname(join(folder, path)), { recursive: true });
      await writeFile(join(folder, path), text, { mode: 0o700 });
    }),
  );
  const preload = `--require ${JSON.stringify(join(folder, "preload.cjs"))}`;
  const python = [join(folder, "python"), PYTHONPATH];
  return {
    ...request.variables,
    [FOLDER_VARIABLE]: folder,
    PATH: [...shims, PATH].join(delimiter),
    NODE_OPTIONS: [preload, NODE_OPTIONS].filter(Boolean).join(" "),
    PYTHONPATH: python.filter(Boolean).join(delimiter),
    GOENV: request.variables.GOENV ?? join(folder, "go.env"),
  };
}

interface Sources {
  directory: string;
  files: ReportFiles;
  own: ReportFiles;
  filter: LogFilter;
}

async function collect(
  runners: Runner[],
  { directory, files, own, filter }: Sources,
): Promise<TestResults> {
  const written = (await own.list("out")).files;
  const earlier: [string, Report][] = [];
  for (const runner of runners) {
    const { name, logLines } = runner;
    const recordings: string[] = [];
    for (const file of written.filter((f) => f.startsWith(`${name}.`))) {
      const text = await own.read(join("out", file));
      if (text !== undefined) recordings.push(text);
    }
    const log = logLines ? filter.linesOf(logLines) : [];
    const traces = { directory, log, recordings, files, earlier };
    for (const report of await runner.read(traces))
      earlier.push([name, report]);
    const lost = own.tooLarge.splice(0).length > 0;
    if (lost || (filter.overflowed && log.length > 0)) {
      earlier.push([name, faultReport("unread")]);
    }
    for (const file of files.tooLarge.splice(0)) {
      earlier.push([name, faultReport("unread", file)]);
    }
  }
  return joinReports(earlier);
}
