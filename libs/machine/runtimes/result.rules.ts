import { namingDropped, showPaths } from "#checks";
import type { Leak } from "#git";
import {
  LISTED_PATHS,
  pathMatcher,
  type PlanItem,
  type Problem,
  type Settings,
} from "#shapes";
import { type Capture, REMOVED } from "#workspace";

function showLeak({ path, inName, name, origin }: Leak): string {
  const source = [name, origin].filter(Boolean).join(" of ") || "a secret";
  return inName
    ? `a file's name (${source}; it is stored as ${path})`
    : `${path} (${source})`;
}

export function showLeaks(leaks: Leak[]): string {
  return showPaths(leaks.map(showLeak));
}

export function secretRefusal(leaks: Leak[]): Problem | undefined {
  if (leaks.length === 0) return undefined;
  return {
    code: "secret_in_result",
    message:
      `The agent wrote a secret into ${showLeaks(leaks)}. The work is stored with ${REMOVED} in its place. ` +
      "Read secrets at run time, and keep them out of the repository. If a value is no secret, list its name under `workspace.notSecret`.",
  };
}

/** Why a captured result cannot be accepted, if it cannot. */
export function refusalOf(
  {
    paths,
    conflicted,
    dropped,
  }: Pick<Capture, "paths" | "conflicted" | "dropped">,
  { item, settings }: { item: Pick<PlanItem, "outputs">; settings: Settings },
  who = "The agent",
): Problem | undefined {
  if (paths.length === 0) {
    if (item.outputs.length === 0) return undefined;
    const message = `${who} changed nothing, but the item declares outputs: ${showPaths(item.outputs)}.`;
    return namingDropped({ code: "no_output", message }, dropped);
  }
  const isProtected = pathMatcher(settings.protect);
  const forbidden = paths.filter((path) => isProtected(path));
  if (forbidden.length > 0) {
    return {
      code: "protected_path",
      message: `${who} changed ${showPaths(forbidden)}, which \`protect\` forbids. Leave those as they are.`,
    };
  }
  if (conflicted.length === 0) return undefined;
  return {
    code: "conflict_markers",
    message: `${who} left conflict markers in ${showPaths(conflicted)}. Resolve the conflict, and remove them.`,
  };
}

export function outsideOutputs(
  paths: string[],
  outputs: string[],
): string[] | undefined {
  if (outputs.length === 0) return undefined;
  const isCovered = pathMatcher(outputs);
  const outside = paths.filter((path) => !isCovered(path));
  return outside.length > 0 ? outside.slice(0, LISTED_PATHS) : undefined;
}
