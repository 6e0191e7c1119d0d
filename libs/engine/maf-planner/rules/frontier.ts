import { derivedId, type Problem } from "#shapes";
import type { GraphNode } from "./graph.js";
import { agentNameOf, type NodeProgress } from "./node-progress.js";
import { laneOf } from "./readiness.js";
import type { Transition } from "./transition.js";

export interface Frontier {
  started: GraphNode[];
  /** Why a ready item was held back, where only a person can change that. */
  hold?: Problem;
}

/** Starts ready nodes, longest remaining path first, as far as the limits allow. */
export function startFrontier(
  transition: Transition,
  children: number,
): Frontier {
  const { progress, limits } = transition;
  const started: GraphNode[] = [];
  for (let room = roomOf(transition); room > 0; room--) {
    const node = progress.nextReady(crowdedLanes(transition));
    if (!node) break;
    if (needsSession(node, progress.of(node)) && ++children > limits.children) {
      const message = `The run has reached limits.children (${limits.children}). An owner can raise the limit when resuming it.`;
      return { started, hold: { code: "child_limit", message } };
    }
    start(transition, node);
    started.push(node);
  }
  return { started };
}

export function hasRoom(transition: Transition): boolean {
  return roomOf(transition) > 0;
}

function roomOf({ progress, limits }: Transition): number {
  return limits.concurrency - progress.running.size + progress.resting.size;
}

/** An agent that leaves more than a full set of items waiting gets no new ones. Others still do. */
function crowdedLanes({
  progress,
  limits,
}: Transition): Set<string> | undefined {
  if (progress.resting.size <= limits.concurrency) return undefined;
  const counts = new Map<string, number>();
  const crowded = new Set<string>();
  for (const node of progress.resting) {
    const lane = laneOf(node);
    const count = (counts.get(lane) ?? 0) + 1;
    counts.set(lane, count);
    if (count > limits.concurrency) crowded.add(lane);
  }
  return crowded;
}

/** Sends again what a suspension stopped, as far as there is room, and nothing else. */
export function restartStopped(transition: Transition): void {
  const { progress } = transition;
  for (const node of progress.graph.nodes) {
    if (progress.of(node).open && progress.isReady(node) && hasRoom(transition))
      start(transition, node);
  }
}

/** An item keeps one session. Each review and each repair has a fresh one, with no history. */
function needsSession(node: GraphNode, progress: NodeProgress): boolean {
  if (node.kind === "item") return !progress.sessionId && !node.candidates;
  return !progress.open && agentNameOf(node, progress) !== undefined;
}

function start(transition: Transition, node: GraphNode): void {
  const { runId, planId, fence, progress, effects } = transition;
  const before = progress.of(node);
  let { sessionId, attempts, dispatches, open } = before;
  if (needsSession(node, before)) {
    const own = node.kind === "item" ? [] : [dispatches + 1];
    sessionId = derivedId("session", runId, planId, node.id, ...own);
    effects.push({ kind: "registerChild", node, sessionId });
  }
  if (open) {
    const fences = open.fences.includes(fence)
      ? open.fences
      : [...open.fences, fence];
    open = {
      ...open,
      fences,
      serial: open.serial + 1,
      waiting: undefined,
      blocker: undefined,
      awaitsSetup: undefined,
    };
  } else {
    const id = derivedId("dispatch", runId, planId, node.id, ++dispatches);
    open = { id, fences: [fence], serial: 1, interruptions: 0, deferrals: 0 };
    if (before.unfinished) {
      open.saved = before.unfinished;
      progress.update(node, { unfinished: undefined });
    }
    effects.push({
      kind: "openIntent",
      node,
      dispatchId: id,
      attempt: ++attempts,
      repair: before.repair && true,
    });
  }
  progress.update(node, {
    state: "running",
    sessionId,
    attempts,
    dispatches,
    open,
  });
  effects.push({ kind: "send", node, open, delayMs: 0 });
}
