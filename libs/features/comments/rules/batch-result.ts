import { isItem, type Lineage } from "#rules/maf-planner";
import type { Change } from "#shapes";

/** The one item of a follow-up run that takes up a batch. */
export const FOLLOW_UP_ITEM = "comments";

type BatchResult =
  | { state: "sent" }
  | { state: "failed"; reason?: string }
  | { state: "done"; change: Change; dispatchId?: string };

/** What became of a batch in the run that took it up: as a repair, in a stopped item, or as that run's item. */
export function resultOfBatch(
  lineage: Lineage,
  batchId: string,
  isFollowUp: boolean,
): BatchResult {
  const repair = lineage
    .repairs()
    .find(({ request }) => request?.id === batchId);
  if (repair)
    return {
      state: "done",
      change: repair,
      dispatchId: repair.request?.dispatchId,
    };
  for (const node of lineage.graph.nodes) {
    const {
      state,
      error,
      change,
      joined,
      requests = [],
      repair: pending,
    } = lineage.of(node);
    const at = requests.findIndex(({ id }) => id === batchId);
    const isHeld =
      pending?.request &&
      "id" in pending.request &&
      pending.request.id === batchId;
    if (at < 0 && !isHeld && !(isFollowUp && node.id === FOLLOW_UP_ITEM))
      continue;
    const start = requests[at]?.from ?? change?.start;
    const next = requests[at + 1]?.from;
    if (start && next)
      return { state: "done", change: { start, commit: next } };
    if (state === "pending" || state === "running") return { state: "sent" };
    if (state === "completed" && isItem(node) && start && change)
      return {
        state: "done",
        change: { start, commit: change.commit },
        dispatchId: joined,
      };
    return { state: "failed", reason: error?.message };
  }
  // A follow-up whose plan waits for a second approver has no items yet.
  return {
    state: isFollowUp && lineage.graph.nodes.length === 0 ? "sent" : "failed",
  };
}
