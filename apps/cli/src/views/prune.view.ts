import type { PruneReport } from "#upkeep";
import { abridged, counted, type Line } from "../terminal/line.js";

const LISTED = 50;

const REASONS: Record<PruneReport["kept"][number]["reason"], string> = {
  task: "that a task came from or is claimed by",
  schedule: "that a schedule last started",
  pullRequest: "with an open pull request",
  amend: "that a later run amends",
  session: "whose hooks can still fire (`heddle cancel` ends them)",
  effect: "with an effect that is not done (`heddle admin outbox`)",
  undelivered:
    "with results that may be on no branch (--undelivered takes those too)",
};

export function pruneLines(report: PruneReport): Line[] {
  const { deleted, runs, kept, savedResults, signIns, bundleChunks } = report;
  const lines: Line[] = runs
    .slice(0, LISTED)
    .map(
      ({ runId, state, endedAt, goal = "" }) =>
        `${runId}  ${state.padEnd(9)}  ${endedAt.slice(0, 10)}  ${abridged(goal)}`,
    );
  if (runs.length > LISTED)
    lines.push(`… and ${runs.length - LISTED} more, which --json lists.`);
  lines.push(
    `${deleted ? "Deleted" : "Would delete"} ${counted(runs.length, "run")}, ${counted(savedResults, "saved result")}, ${counted(signIns, "expired sign-in")} and ${counted(bundleChunks, "orphaned bundle chunk")}.`,
  );
  for (const [reason, words] of Object.entries(REASONS)) {
    const count = kept.filter((run) => run.reason === reason).length;
    if (count > 0) lines.push(`Keeps ${counted(count, "run")} ${words}.`);
  }
  if (!deleted) lines.push("Nothing was deleted. Add --yes to go ahead.");
  return lines;
}
