import type { RunFacts } from "#rules/coordination";
import {
  type Obstacle,
  quoted,
  type Task,
  type TaskClaim,
  type TaskEvidence,
} from "#shapes";

export type Prerequisite = Pick<
  Task,
  "id" | "title" | "state" | "archived" | "claim" | "waivedBy"
>;

type Candidate = Pick<
  Task,
  "state" | "archived" | "proposedBy" | "accepted" | "claim"
>;

const PROPOSALS = {
  issue: "The task's text comes from an issue.",
  model: "A model has written or changed the task.",
};

/** Everything that keeps a task from starting. It is ready when there is nothing. */
export function obstaclesOf(
  task: Candidate,
  prerequisites: Prerequisite[],
): Obstacle[] {
  const found: Obstacle[] = [];
  const add = (code: string, message: string): number =>
    found.push({ code, message });
  const { claim } = task;
  if (claim?.state === "running")
    add(
      "task_claimed",
      `The run ${claim.runId} holds the task. Wait for it, or cancel it.`,
    );
  if (claim?.state === "completed")
    add(
      "task_done",
      `The run ${claim.runId} has done the task. It starts anew only if you ask to run it again.`,
    );
  if (task.archived)
    add("task_archived", "The task is archived. Restore it first.");
  if (task.state === "closed")
    add("task_closed", "The task is closed. Reopen it first.");
  if (task.proposedBy && !task.accepted)
    add(
      "task_unaccepted",
      `${PROPOSALS[task.proposedBy]} A member must read and accept it.`,
    );
  for (const prerequisite of prerequisites) {
    if (prerequisite.claim?.evidence ?? prerequisite.waivedBy) continue;
    const [code, reason] = lackOf(prerequisite);
    const message = `The prerequisite ${quoted(prerequisite.title)} ${reason}`;
    found.push({ code, message, taskId: prerequisite.id });
  }
  return found;
}

function lackOf({ claim, state, archived }: Prerequisite): [string, string] {
  if (claim?.state === "running")
    return ["prerequisite_running", "is still running."];
  if (archived || state === "closed")
    return [
      "prerequisite_unproven",
      `is ${archived ? "archived" : "closed"}, but no run has done it. An owner can waive it.`,
    ];
  if (claim)
    return [
      "prerequisite_failed",
      "has a run that failed, was cancelled or could not land. Start it again.",
    ];
  return ["prerequisite_open", "has not started."];
}

/** What the base of a ready task's run must hold. */
export interface BaseNeeds {
  /** The prerequisites' verified commits that are not known to be merged, in a fixed order. */
  commits: string[];
  /** Some prerequisite's work is on the default branch, or nowhere else. */
  withDefault: boolean;
  /** Some prerequisite was merged on the repository's host. */
  followsMerge: boolean;
}

export function baseNeedsOf(prerequisites: Prerequisite[]): BaseNeeds {
  const unmerged = prerequisites.map(({ claim }) => {
    if (!claim?.evidence || claim.evidence.kind === "merged") return [];
    const { commit } = claim.evidence;
    return commit ? [commit] : (claim.inherited ?? []);
  });
  return {
    commits: [...new Set(unmerged.flat())].sort(),
    withDefault: unmerged.some((commits) => commits.length === 0),
    followsMerge: prerequisites.some(
      ({ claim }) => claim?.evidence?.kind === "merged",
    ),
  };
}

/** A claim as its run's facts now stand. A run that waits, or is indeterminate, keeps its task. */
export function claimAfter(
  { runId, inherited, reopened }: TaskClaim,
  {
    lifecycle,
    delivered,
    pullRequest,
    landing,
  }: Pick<RunFacts, "lifecycle" | "delivered" | "pullRequest" | "landing">,
): TaskClaim {
  const claim = {
    runId,
    ...(inherited && { inherited }),
    ...(reopened && { reopened }),
  };
  const done = (kind: TaskEvidence["kind"], commit?: string): TaskClaim => ({
    ...claim,
    state: "completed",
    evidence: { kind, ...(commit && { commit }) },
  });
  // A merge stands, whatever becomes of the steps after it.
  if (pullRequest?.merged) return done("merged", pullRequest.mergeCommit);
  if (landing?.state === "landed" && !pullRequest)
    return done("landed", landing.commit);
  // Dependents wait for work that is on its way to the target, and do not build on what was ejected.
  if (lifecycle === "completed" && landing)
    return {
      ...claim,
      state: landing.state === "ejected" ? "failed" : "running",
    };
  if (lifecycle === "completed") return done("verified", delivered?.commit);
  const isOver = lifecycle === "failed" || lifecycle === "cancelled";
  return { ...claim, state: isOver ? lifecycle : "running" };
}
