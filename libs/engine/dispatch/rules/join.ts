import {
  type GraphNode,
  hasRoom,
  isIdempotent,
  messageIdOf,
  type OpenDispatch,
  stop,
  type Transition,
} from "#rules/maf-planner";
import {
  type AttemptOutcome,
  type Evidence,
  type Failure,
  present,
  type Problem,
  type SavedWork,
} from "#shapes";
import { reopenCandidates, stopRivals } from "./candidates.js";
import { rerunAfterConflict } from "./conflict.js";
import { fallBack } from "./fallback.js";
import { FIRST_PAUSE_MS, MOST_INTERRUPTIONS, pauseAfter } from "./pause.js";
import { beginRepair, joinRepair } from "./repair.js";
import { setAside } from "./saved-work.js";

/** Failures that do not tell whether the agent did its work. */
const UNCERTAIN = new Set([
  "timeout",
  "stalled",
  "invalid_result",
  "answer_lost",
]);

export const NO_CALLBACK: Failure = {
  status: "failed",
  error: {
    code: "timeout",
    message:
      "The agent accepted the item, but did not call back within limits.itemTimeout.",
  },
  evidence: {},
};

/** Applies how a send ended. The caller has ended that send's message. */
export function join(
  transition: Transition,
  node: GraphNode,
  outcome: AttemptOutcome,
): void {
  const open = present(transition.progress.of(node).open, "an open dispatch");
  switch (outcome.status) {
    case "completed": {
      const { evidence } = outcome;
      const { choice } = evidence;
      if (choice) transition.progress.update(node, { choice });
      if (choice && !choice.picked)
        return hold(transition, node, { ...open, ask: { choice } });
      // A candidate's findings are put to a person only if it is picked.
      const isCandidate = node.kind === "item" && node.candidate;
      if (isCandidate || !evidence.findings?.length)
        return complete(transition, node, evidence);
      const saved = node.kind === "item" ? evidence.change : undefined;
      return hold(transition, node, { ...open, saved, ask: { evidence } });
    }
    case "asked": {
      const { question, saved } = outcome;
      return hold(transition, node, { ...open, saved, ask: { question } });
    }
    case "failed":
      return fail(transition, node, open, outcome);
    case "deferred":
    case "blocked": {
      const wait = fallBack(transition, node, outcome);
      if (!wait) return;
      if (wait.status === "deferred")
        return defer(transition, node, open, wait);
      const { blocker, saved = open.saved } = wait;
      return awaitPerson(transition, node, { ...open, blocker, saved });
    }
    case "interrupted":
      return interrupt(transition, node, open, outcome);
    case "yielded":
      return transition.progress.update(node, {
        state: "pending",
        open: { ...open, saved: outcome.saved ?? open.saved },
      });
    case "accepted":
      return sendLater(
        transition,
        node,
        { ...open, waiting: "callback" },
        transition.limits.itemTimeoutMs,
      );
    case "conflicted":
      transition.effects.push({
        kind: "closeIntent",
        dispatchId: open.id,
        state: "ended",
      });
      transition.progress.update(node, {
        state: "pending",
        open: undefined,
        unfinished: open.saved,
        attempts: transition.progress.of(node).attempts - 1,
      });
      return rerunAfterConflict(transition, outcome.conflict);
  }
}

/** Joins a good result, whose findings are all accepted. */
export function complete(
  transition: Transition,
  node: GraphNode,
  evidence: Evidence,
): void {
  const { progress } = transition;
  const open = present(progress.of(node).open, "an open dispatch");
  if (progress.of(node).repair)
    return joinRepair(transition, node, open, { evidence });
  keep(transition, node, open, evidence);
  progress.update(node, { state: "completed", open: undefined });
  stopRivals(transition, node);
}

/** It stays in hand even through a suspension, so that an answer never costs the work again. */
function hold(
  { progress, effects }: Transition,
  node: GraphNode,
  open: OpenDispatch,
): void {
  progress.update(node, { open: { ...open, waiting: "person" } });
  effects.push({ kind: "syncGates" });
}

/**
 * Applies a send's message that the poller found: a timer that is due, a message that was
 * committed elsewhere, or one whose last holder died. Returns whether to carry the send out now.
 * `epoch` counts the claims of the message.
 */
export function receive(
  transition: Transition,
  node: GraphNode,
  epoch: number,
): boolean {
  const { progress } = transition;
  const open = present(progress.of(node).open, "an open dispatch");
  if (open.waiting === "callback") {
    join(transition, node, NO_CALLBACK);
    return false;
  }
  const heldBy = `${open.serial}/${epoch}`;
  // Whoever held a timer that is still waiting died before it could send anything.
  const wasCut = epoch > 1 && heldBy !== open.heldBy && !open.waiting;
  const interruptions = open.interruptions + Number(wasCut);
  if (wasCut && !survivesCut(transition, node, { ...open, interruptions }))
    return false;
  const goes = transition.sending && (!open.waiting || hasRoom(transition));
  progress.update(node, {
    state: goes ? "running" : "pending",
    open: {
      ...open,
      interruptions,
      heldBy,
      waiting: undefined,
      blocker: undefined,
      awaitsSetup: undefined,
    },
  });
  return goes;
}

/** Asks every send to stop. One that an agent has accepted goes on, unless the run is halting. */
export function drain(transition: Transition, halting: boolean): void {
  const { progress, effects } = transition;
  for (const node of [...progress.running]) {
    const open = present(progress.of(node).open, "an open dispatch");
    if (open.ask) continue;
    const messageId = messageIdOf(open);
    if (!open.waiting) effects.push({ kind: "interrupt", messageId });
    else if (open.waiting !== "callback" || halting) {
      effects.push({ kind: "withdraw", messageId });
      join(transition, node, {
        status: open.waiting === "callback" ? "interrupted" : "yielded",
      });
    }
  }
}

/** Cuts short each step's wait for the outside and, if a person has acted, each blocked wait. */
export function wake(
  transition: Transition,
  cause: "outside" | "person",
): void {
  const { progress, effects } = transition;
  for (const node of [...progress.running]) {
    const open = present(progress.of(node).open, "an open dispatch");
    const isBlocked = cause === "person" && open.blocker !== undefined;
    const isStep = node.kind === "platform" && open.waiting === "timer";
    if (!open.waiting || open.ask || !(isBlocked || isStep)) continue;
    effects.push({ kind: "withdraw", messageId: messageIdOf(open) });
    const woken = { ...open, waiting: undefined, blocker: undefined };
    if (hasRoom(transition)) sendLater(transition, node, woken, 0);
    else progress.update(node, { state: "pending", open: woken });
  }
}

function keep(
  { progress, effects }: Transition,
  node: GraphNode,
  open: OpenDispatch,
  evidence: Evidence,
  error?: Problem,
): void {
  const state = error ? "failed" : "completed";
  effects.push({
    kind: "closeIntent",
    dispatchId: open.id,
    state,
    error,
    evidence,
    ...(!error &&
      node.kind === "platform" &&
      node.step.gate === "buildTest" && { isProjectCheck: true }),
  });
  const { change, outsideOutputs } = evidence;
  if (error && node.kind === "item")
    setAside(progress, node, "failure", change ?? open.saved);
  const hasFindings = evidence.findings?.length ? true : undefined;
  progress.update(node, {
    joined: open.id,
    change,
    outsideOutputs,
    error,
    hasFindings,
    ...(error && { fallback: undefined }),
    submitted: progress.of(node).unchecked,
    unchecked: undefined,
  });
}

function fail(
  transition: Transition,
  node: GraphNode,
  open: OpenDispatch,
  failure: Failure,
): void {
  const { progress, limits, effects } = transition;
  const { error, evidence, severity } = failure;
  if (progress.of(node).repair)
    return joinRepair(transition, node, open, failure);
  if (UNCERTAIN.has(error.code) && !isIdempotent(node)) {
    return leaveIndeterminate(transition, node, open, error, evidence);
  }
  // An agent must not take over from a person unasked.
  const isFinal = severity ?? progress.of(node).unchecked;
  keep(transition, node, open, evidence, error);
  if (beginRepair(transition, node, failure)) return;
  const failures = progress.of(node).failures + 1;
  if (severity === "fatal") effects.push({ kind: "halt", error });
  // An attempt that failed may still have had its effect.
  if (!isFinal && failures < limits.attempts && isIdempotent(node)) {
    progress.update(node, { state: "pending", failures, open: undefined });
    return reopenCandidates(progress, node);
  }
  progress.update(node, { failures });
  stop(transition, node, "failed", error);
}

function defer(
  transition: Transition,
  node: GraphNode,
  open: OpenDispatch,
  deferral: Extract<AttemptOutcome, { status: "deferred" }>,
): void {
  const { delayMs, blocker, counts } = pauseAfter(open, deferral, transition);
  const saved = deferral.saved ?? open.saved;
  const next = { ...open, ...counts, blocker, saved };
  if (delayMs === undefined) return awaitPerson(transition, node, next);
  sendLater(transition, node, { ...next, waiting: "timer" }, delayMs);
}

function awaitPerson(
  { progress, sending }: Transition,
  node: GraphNode,
  open: OpenDispatch,
): void {
  progress.update(node, {
    state: sending ? "running" : "pending",
    open: { ...open, waiting: "person" },
  });
}

function interrupt(
  transition: Transition,
  node: GraphNode,
  open: OpenDispatch,
  { error, saved }: { error?: Problem; saved?: SavedWork },
): void {
  // A stop that Heddle asked for comes with no error, and says nothing against the attempt.
  const interruptions = open.interruptions + Number(error !== undefined);
  const next = {
    ...open,
    interruptions,
    saved: saved ?? open.saved,
    waiting: undefined,
  };
  if (!survivesCut(transition, node, next, error)) return;
  if (!error) return sendLater(transition, node, next, 0);
  sendLater(
    transition,
    node,
    { ...next, waiting: "timer" },
    FIRST_PAUSE_MS * interruptions,
  );
}

/** Whether a send that was cut short may go again. If not, this stops the node. */
function survivesCut(
  transition: Transition,
  node: GraphNode,
  open: OpenDispatch,
  cause?: Problem,
): boolean {
  const { saved } = open;
  const evidence = {
    change: saved && { start: saved.start, commit: saved.commit },
  };
  if (!isIdempotent(node) && !transition.progress.of(node).unchecked) {
    leaveIndeterminate(transition, node, open, cause, evidence);
    return false;
  }
  if (open.interruptions < MOST_INTERRUPTIONS) return true;
  const message = `It was cut short ${open.interruptions} times, so it is not sent again. ${cause?.message ?? "It may be what stops the server."}`;
  const error = { code: "too_many_interruptions", message };
  fail(transition, node, open, {
    status: "failed",
    error,
    evidence,
    severity: "final",
  });
  return false;
}

function leaveIndeterminate(
  transition: Transition,
  node: GraphNode,
  open: OpenDispatch,
  cause: Problem | undefined,
  evidence: Evidence,
): void {
  const why = cause ? ` (${cause.message})` : "";
  const message = `It was cut short${why}, and is not idempotent, so its effects are unknown. Check them, then retry the run.`;
  const error = { code: "indeterminate", message };
  keep(transition, node, open, evidence, error);
  stop(transition, node, "indeterminate", error);
}

function sendLater(
  { progress, effects, sending }: Transition,
  node: GraphNode,
  open: OpenDispatch,
  delayMs: number,
): void {
  if (!sending && open.waiting !== "callback") {
    return progress.update(node, { state: "pending", open });
  }
  const next = { ...open, serial: open.serial + 1 };
  progress.update(node, { open: next });
  effects.push({ kind: "send", node, open: next, delayMs });
}
