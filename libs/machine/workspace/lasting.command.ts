import {
  type CommandRequest,
  type CommandResult,
  runCommand,
  siteVariables,
  withPublishedPort,
} from "#sandbox";
import { type Command, imageOf } from "#shapes";
import {
  isSandboxed,
  namedVariables,
  type Unprepared,
  withPreparedWorkspace,
  type WorkspaceRequest,
} from "./prepared-workspace.js";

/** The longest that a timer can be. */
const NO_END_MS = 2 ** 31 - 1;

interface LastingCommand extends Pick<CommandRequest, "attach" | "variables"> {
  command: Command;
  /** Answers on this machine's loopback meanwhile. */
  port?: number;
  /** Told once the workspace is prepared, and the port is this command's. */
  onStart?: () => void;
}

/** Runs a command for a person, such as a shell or a server, on a commit. It may lie idle, and nothing that it writes is kept. */
export function runLasting(
  request: WorkspaceRequest,
  commit: string,
  { command, port, attach, variables, onStart }: LastingCommand,
): Promise<CommandResult | Unprepared> {
  const { settings, log, signal, base } = request;
  const sandboxed = isSandboxed(request);
  const image = imageOf(settings);
  return withPreparedWorkspace(request, commit, (_, site) => {
    const run = (
      given: Pick<CommandRequest, "command">,
    ): Promise<CommandResult> => {
      onStart?.();
      return runCommand({
        ...{ ...given, site, sandboxed, image, attach, log, signal },
        access: settings.workspace,
        variables: {
          ...variables,
          ...siteVariables(site),
          ...(port && { PORT: String(port) }),
          HEDDLE_BASE: base,
        },
        maskedNames: namedVariables(settings),
        timeoutMs: NO_END_MS,
      });
    };
    return port
      ? withPublishedPort({ command, site, sandboxed, image }, port, run)
      : run({ command });
  });
}
