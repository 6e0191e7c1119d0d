import type {
  Change,
  Choice,
  Clarification,
  Deferrals,
  Evidence,
  Problem,
  SavedWork,
  StepState,
  Submitted,
} from "#shapes";
import type { GraphNode } from "./graph.js";

/** What a dispatch puts to a person: its agent's question, a result with findings, or candidates. */
export type Ask = (
  { question: string } | { evidence: Evidence } | { choice: Choice }
) & {
  /** Its gate, once that is open. */
  requestId?: string;
};

/** A dispatch that has no result yet. It keeps its id however often it is sent. */
export interface OpenDispatch extends Deferrals {
  id: string;
  /** The fence of each send. */
  fences: number[];
  /** Numbers its outbox messages, of which only the latest counts. */
  serial: number;
  interruptions: number;
  /** The claim that last received it. After a lost commit answer, that claim receives it again. */
  heldBy?: string;
  /** Set while no instance works on it. Its message is then a timer or, for a person, there is none. */
  waiting?: "timer" | "callback" | "person";
  blocker?: Problem;
  /** Set while its workspace waits for a `setup` or a first build that runs in another. */
  awaitsSetup?: true;
  saved?: SavedWork;
  /** While this is set, only its gate's answer moves it on. */
  ask?: Ask;
}

/** A change to the combined work that a person wants: one that they made, or one for an agent to make. */
export type RepairRequest =
  | { submitted: Submitted }
  | { id: string; agent: string; title: string; task: string };

/** A step's failure, while it is with the repair agent. */
export interface PendingRepair {
  error: Problem;
  /** The commit to work on, where that is not the one that failed. */
  start?: string;
  /** Whether `start` already is the repair. */
  isEnough?: boolean;
  /** Set where a person asked for it, and no step has failed. */
  request?: RepairRequest;
  /** The last attempt at this repair, which failed. */
  tried?: { error: Problem; dispatchId: string };
}

export interface Repair extends Change {
  /** Orders the repairs of all steps, from 1. */
  number: number;
  /** The code of the error that it was to remove. */
  cause?: string;
  /** As in its evidence. */
  dropped?: string[];
  /** Set where a person made it. */
  submitted?: Submitted;
  /** The request that an agent made it for, and that agent's dispatch. */
  request?: { id: string; title: string; dispatchId: string };
}

/** Who stands in for the agent that the plan names. */
export interface Fallback {
  planned: string;
  agent: string;
  /** The agents found unavailable, each with the time to try it again. Only a person brings back one with none. */
  away: { agent: string; until?: number }[];
}

/** All that a checkpoint holds about one item or step. */
export interface NodeProgress {
  state: StepState;
  /** The number of the latest attempt. */
  attempts: number;
  /** Attempts spent since the start, or since the last recovery. */
  failures: number;
  dispatches: number;
  sessionId?: string;
  /** On a running node, and on a pending one that was stopped and will be sent again. */
  open?: OpenDispatch;
  /** The dispatch that last joined with a result, good or bad. */
  joined?: string;
  change?: Change;
  error?: Problem;
  outsideOutputs?: string[];
  /** Items that it waits for because its result conflicted with theirs. */
  after?: string[];
  /** Whether it has had its one rerun for a conflict. */
  conflicted?: boolean;
  /** While this is set, the step's dispatches are repair attempts. */
  repair?: PendingRepair;
  /** The joined repairs of this step's failures. */
  repairs?: Repair[];
  /** Repair attempts spent since the start, or since the last recovery. */
  rounds?: number;
  /** What its agent has asked, with a person's answers. */
  answers?: Clarification[];
  /** The saved work, while there is no open dispatch to hold it. */
  unfinished?: SavedWork;
  /** Whether the joined result has findings. */
  hasFindings?: boolean;
  /** What people have asked of its agent beside the task, oldest first. `from` is the commit that they saw. */
  requests?: { id: string; from: string; task?: string }[];
  /** A person's result, until it has been checked. No agent runs meanwhile. */
  unchecked?: Submitted;
  /** Until an attempt fails. */
  fallback?: Fallback;
  /** How its candidates compare, once they have been compared. */
  choice?: Choice;
  /** Set where a person made the joined result. */
  submitted?: Submitted;
}

export const UNTOUCHED: Readonly<NodeProgress> = {
  state: "pending",
  attempts: 0,
  failures: 0,
  dispatches: 0,
};

/** The nodes that one transaction changed, by id. Later entries replace earlier ones. */
export type CheckpointDelta = [string, NodeProgress][];

export function messageIdOf(open: OpenDispatch): string {
  return `${open.id}/${open.serial}`;
}

/** The result that waits for its findings to be accepted. */
export function heldEvidenceOf({ open }: NodeProgress): Evidence | undefined {
  return open?.ask && "evidence" in open.ask ? open.ask.evidence : undefined;
}

/** What the node's next send is given. */
export function savedWorkOf({
  open,
  unfinished,
}: NodeProgress): SavedWork | undefined {
  return open?.saved ?? unfinished;
}

/** Its latest files in any state, finished or not. */
export function workOf(progress: NodeProgress): Change | undefined {
  const work = savedWorkOf(progress) ?? progress.change;
  return work && { start: work.start, commit: work.commit };
}

export function hasEnded(state: StepState): boolean {
  return state !== "pending" && state !== "running" && state !== "blocked";
}

export function isMet(state: StepState): boolean {
  return state === "completed" || state === "skipped";
}

/** The agent that a node's next or open dispatch goes to, if it goes to one. */
export function agentNameOf(
  node: GraphNode,
  progress: NodeProgress,
): string | undefined {
  const planned = plannedAgentOf(node, progress);
  const { fallback } = progress;
  return fallback && fallback.planned === planned ? fallback.agent : planned;
}

export function plannedAgentOf(
  node: GraphNode,
  { repair, unchecked }: NodeProgress,
): string | undefined {
  if (node.kind === "item")
    return (unchecked ?? node.candidates) ? undefined : node.item.agent;
  if (node.kind === "barrier") return undefined;
  const { executor, repairAgent } = node.step;
  if (repair?.request)
    return "agent" in repair.request ? repair.request.agent : undefined;
  if (repair) return repairAgent;
  return executor?.kind === "agent" ? executor.agent : undefined;
}

/** Whether no one works on it. It then spends no wall time, and holds no place in the concurrency. */
export function isResting(open: OpenDispatch | undefined): boolean {
  return open?.waiting === "timer" || open?.waiting === "person";
}

const TRY_LATER: Problem = {
  code: "try_later",
  message: "Its agent cannot take it now, so it is sent again later.",
};

/** What a person is shown. A step that only watches GitHub counts as running. */
export function shownStateOf(
  node: GraphNode,
  progress: NodeProgress,
): { state: StepState; waiting?: Problem } {
  const { state, open } = progress;
  if (state !== "running" || !isResting(open)) return { state };
  if (open?.ask && !open.ask.requestId) return { state };
  const hasAgent = agentNameOf(node, progress) !== undefined;
  const waiting = open?.blocker ?? (hasAgent ? TRY_LATER : undefined);
  return waiting ? { state: "pending", waiting } : { state };
}
