import { homePath } from "#process";
import { imageOf, reachOf, type Settings } from "#shapes";
import { examine, type Finding } from "../doctor/finding.js";
import {
  tryContainer,
  tryDatabase,
  tryGit,
  trySandbox,
  tryServer,
} from "../doctor/machine.trials.js";
import { repositoryFindings } from "../doctor/repository.trials.js";
import { sandboxFindings } from "../doctor/sandbox.trials.js";
import { environmentMask, systemReport } from "../doctor/system.report.js";
import { EXIT, type ExitCode } from "../exit.js";
import { settingsPath, settingsRoot } from "../files/checkout.js";
import { checkSettingsFile } from "../files/plan-file.js";
import { isServerNamed } from "../local/login.js";
import { isTrusted, trust, untrusted } from "../local/trust.js";
import { watchInterruption } from "../terminal/interruption.js";
import { counted, labelled, type Line, styled } from "../terminal/line.js";
import { print, printResult, remark } from "../terminal/output.js";

interface DoctorOptions {
  json?: boolean;
  repo: string;
  fix?: boolean;
  trust?: boolean;
}

export async function doctor(options: DoctorOptions): Promise<ExitCode> {
  const interrupted = watchInterruption();
  const checks: Finding[] = [];
  const mask = environmentMask();
  for await (const found of findings(options, interrupted)) {
    const finding = { ...found, message: mask.apply(found.message) };
    checks.push(finding);
    (options.json ? remark : print)(findingLines(finding));
    if (interrupted.aborted) break;
  }
  const ok = countOf("problem", checks) === 0 && !interrupted.aborted;
  const verdict = interrupted.aborted ? "Interrupted." : verdictOf(checks);
  printResult(options, { ok, checks, system: systemReport() }, ["", verdict]);
  return ok ? EXIT.done : EXIT.badInput;
}

function countOf(state: Finding["state"], checks: Finding[]): number {
  return checks.filter((one) => one.state === state).length;
}

function verdictOf(checks: Finding[]): string {
  const problems = countOf("problem", checks);
  if (problems > 0) return `${counted(problems, "problem")} to fix.`;
  const warnings = countOf("warning", checks);
  return warnings > 0
    ? `${counted(warnings, "warning")} to read. Runs can start.`
    : "Nothing to fix.";
}

async function* findings(
  options: DoctorOptions,
  interrupted: AbortSignal,
): AsyncGenerator<Finding> {
  const root = settingsRoot(options.repo);
  yield await examine("git", tryGit);
  yield isServerNamed()
    ? await examine("server", tryServer)
    : await examine("database", () => tryDatabase(options.fix));
  let settings: Settings | undefined;
  const ofSettings = await examine("settings", async () => {
    settings = await trustedSettings(root, options.trust);
    return settings
      ? settingsPath(root)
      : "there is no heddle.yaml here; `heddle init` writes one";
  });
  const optional = settings !== undefined && !usesSandbox(settings);
  const image = settings && imageOf(settings);
  const sandbox = image
    ? await examine("container", () => tryContainer(image, options.fix))
    : await examine(
        "sandbox",
        () => trySandbox(options.fix),
        optional ? "warning" : "problem",
      );
  yield sandbox;
  if (!image && sandbox.state === "ok")
    yield* sandboxFindings(settings?.workspace.listen, interrupted);
  if (process.platform === "darwin" && homePath().includes(" ")) {
    const message = `node-gyp fails on the space in ${homePath()}. Stop Heddle, and move that folder to ~/Library/Heddle.`;
    yield { name: "home", state: "warning", message };
  }
  yield ofSettings;
  if (!settings) return;
  if (settings.agents.length === 0) {
    const message =
      "There is none. Name one under agents, here or in the plan.";
    yield { name: "agents", state: "warning", message };
  }
  yield* repositoryFindings(root, settings, interrupted);
}

async function trustedSettings(
  root: string,
  accept?: boolean,
): Promise<Settings | undefined> {
  const file = await checkSettingsFile(root);
  if (!file) return undefined;
  if (!file.valid) {
    const lines = file.issues.map(
      (one) => `${one.file}:${one.line} ${one.path}: ${one.message}`,
    );
    throw new Error(lines.join("\n"));
  }
  const request = { repository: root, reach: reachOf(file.value.resolved) };
  if (accept) trust(request);
  if (isTrusted(request)) return file.value.resolved;
  throw untrusted(
    request,
    "Nothing was tried from the file. `heddle doctor --trust` accepts them.",
  );
}

function usesSandbox({ isolation, agents }: Settings): boolean {
  return (
    isolation !== "checkout" ||
    agents.some((one) => one.isolation === "sandbox")
  );
}

function findingLines({ name, state, message }: Finding): Line[] {
  const mark = {
    ok: styled("green", "✓ "),
    warning: styled("yellow", "! "),
    problem: styled("red", "✗ "),
  }[state];
  const [first = "", ...rest] = message.split("\n");
  const label = `${name.padEnd(11)} `;
  return [
    [mark, styled("bold", label), first],
    ...rest.flatMap((row) => labelled(" ".repeat(label.length + 2), row)),
  ];
}
