import type { DiskShare } from "#cache";
import { type OutputLog, secretsOfVariables, serverVariables } from "#process";
import {
  type CommandResult,
  describeFailure,
  lastLines,
  runCommand,
  showCommand,
  type Site,
  siteVariables,
} from "#sandbox";
import {
  type AttemptOutcome,
  type Command,
  imageOf,
  type Settings,
} from "#shapes";
import type { RunRepository, Workspace } from "./repository/repository.js";
import { awaitFirstBuild } from "./setup/first-build.wait.js";
import { type Warming, WorkspacePreparer } from "./setup/workspace.preparer.js";

/** What `setup` and checks run under. */
export interface CommandContext {
  settings: Settings;
  log: OutputLog;
  signal: AbortSignal;
  /** Set where the code came from a sandboxed agent, whatever the run's own isolation. */
  forceSandbox?: boolean;
  /** Answers for what is written in the workspace. */
  disk?: DiskShare;
}

export interface WorkspaceRequest extends CommandContext {
  repository: RunRepository;
  /** The user's checkout, which the sandbox hides. Missing where the repository is a URL. */
  checkout?: string;
  base: string;
  /** Set for an agent's workspace. Without it, `setup` only ever runs from clean. */
  agent?: { isSandboxed: boolean; needsCleanSetup?: boolean };
  /** Told when it starts and stops waiting for a `setup` that runs elsewhere. */
  onSetupWait?: (isWaiting: boolean) => void;
  /** The check of the base, while it runs on this machine. */
  baseCheck?: () => Promise<void> | undefined;
}

/** Only `checkout` says that the project's own commands may run with no sandbox. */
export function sandboxesProjectCommands(settings: Settings): boolean {
  return settings.isolation !== "checkout";
}

/** Whether `setup` and checks run in the sandbox. */
export function isSandboxed(context: CommandContext): boolean {
  return !!context.forceSandbox || sandboxesProjectCommands(context.settings);
}

/** Whether a sandbox has a loopback and paths of its own, which that of macOS has not. */
export function isSandboxApart(settings: Settings): boolean {
  return process.platform === "linux" || imageOf(settings) !== undefined;
}

/** The names of all variables that any command of the run is given. */
export function namedVariables(settings: Settings): string[] {
  return [
    ...settings.workspace.env,
    ...settings.agents.flatMap((agent) =>
      "access" in agent ? agent.access.env : [],
    ),
  ];
}

/** Runs `setup` or a check, with what `workspace` in the settings allows. */
export function runProjectCommand(
  command: Command,
  site: Site,
  context: CommandContext,
  variables: Record<string, string> = {},
): Promise<CommandResult> {
  const { settings, log, signal } = context;
  log.write(`Running ${showCommand(command)}\n`);
  return runCommand({
    command,
    site,
    sandboxed: isSandboxed(context),
    image: imageOf(settings),
    access: settings.workspace,
    variables: { ...variables, ...siteVariables(site) },
    maskedNames: namedVariables(settings),
    timeoutMs: settings.limits.itemTimeoutMs,
    limits: settings.limits,
    log,
    signal,
  });
}

/** Why a workspace could not be prepared. */
export type Unprepared = Extract<
  AttemptOutcome,
  { status: "failed" | "interrupted" }
>;

/** Lends a workspace of `commit` in which files are copied and `setup` has run, there or in another. */
export async function withPreparedWorkspace<T>(
  request: WorkspaceRequest,
  commit: string,
  use: (workspace: Workspace, site: Site, caches: Warming) => Promise<T>,
): Promise<T | Unprepared> {
  const { settings, agent, log } = request;
  const { setup = "", workspace: shared } = settings;
  const workspace = await request.repository.openWorkspace(commit);
  const { directory, tempDirectory, homeDirectory } = workspace;
  const leave = request.disk?.occupy(
    [directory, tempDirectory, homeDirectory],
    { quota: settings.limits.disk },
  );
  const site = siteOf(workspace, request.checkout);
  const preparer = preparerOf(workspace, site, commit, request);
  try {
    const named = serverVariables(namedVariables(settings));
    workspace.secrets.exempt(shared.notSecret ?? []);
    workspace.secrets.add(secretsOfVariables(named));
    if (shared.copy.length > 0) await workspace.copyIn(shared.copy);
    const prepared = await preparer.prepare();
    if (prepared.status === "stopped") return { status: "interrupted" };
    if (prepared.status !== "failed") {
      if (prepared.status === "reused") {
        log.write(`Using what ${showCommand(setup)} left earlier\n`);
      }
      const { services } = settings;
      return await use(workspace, { ...site, services }, preparer);
    }
    if (prepared.wasClean || !agent) {
      const subject = `The setup command ${showCommand(setup)}`;
      return setupFailure(subject, prepared.result, request, commit);
    }
  } finally {
    preparer.release();
    await leave?.();
    await workspace.release();
  }
  log.write("Setup failed over what it left on the base. Trying from clean\n");
  const clean = { ...agent, needsCleanSetup: true };
  return withPreparedWorkspace({ ...request, agent: clean }, commit, use);
}

/** Gives the site the sandbox's fixed paths, unless some command will run outside it. */
function preparerOf(
  workspace: Workspace,
  site: Site,
  commit: string,
  request: WorkspaceRequest,
): WorkspacePreparer {
  const { settings, agent, base, log, signal, forceSandbox } = request;
  const sandboxed = forceSandbox || sandboxesProjectCommands(settings);
  if (sandboxed && agent?.isSandboxed !== false && isSandboxApart(settings)) {
    site.mounts = { home: workspace.homeDirectory, layers: [] };
  }
  const telling = (line: string) => (isWaiting: boolean) => {
    if (isWaiting) log.write(`${line}\n`);
    request.onSetupWait?.(isWaiting);
  };
  return new WorkspacePreparer(workspace.layers, {
    ...{ settings, site, sandboxed, signal },
    isBase: commit === base,
    fromNearest: agent !== undefined && !agent.needsCleanSetup,
    runSetup: (setup) => runProjectCommand(setup, site, request),
    prepareBase: () =>
      withPreparedWorkspace(request, base, () => Promise.resolve()),
    onWait: telling("Waiting for setup, which runs once for all"),
    awaitBaseCheck: () =>
      awaitFirstBuild(request.baseCheck?.(), {
        signal,
        onWait: telling("Waiting for the base's check, which compiles for all"),
      }),
  });
}

function setupFailure(
  subject: string,
  result: CommandResult,
  { settings, base }: WorkspaceRequest,
  commit: string,
): Unprepared {
  const onBase = commit === base;
  const place = onBase ? "on the base commit" : "on the work of agents";
  const message =
    describeFailure(
      `${subject}, run ${place},`,
      result,
      settings.limits.itemTimeoutMs,
    ) + lastLines(result);
  return {
    status: "failed",
    error: { code: "setup_failed", message },
    evidence: { logTail: result.logTail },
    ...(onBase && { severity: "fatal" }),
  };
}

function siteOf(workspace: Workspace, checkout?: string): Site {
  const { directory, tempDirectory, readablePaths, slot, secrets } = workspace;
  const hiddenPaths = checkout ? [checkout] : [];
  return {
    directory,
    tempDirectory,
    readablePaths,
    hiddenPaths,
    checkout,
    slot,
    secrets,
  };
}
