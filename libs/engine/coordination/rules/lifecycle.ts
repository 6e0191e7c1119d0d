import { conflict, type Problem } from "#shapes";
import { type Phase, phaseAfter } from "./phases.js";

export type Lifecycle =
  | "open"
  | "suspending"
  | "suspended"
  | "resuming"
  | "completed"
  | "failed"
  | "indeterminate"
  | "cancelled";

/** The facts that only `next` changes. */
export interface LifecycleFacts {
  lifecycle: Lifecycle;
  /** Set once: a plan is either dispatched or promoted. */
  binding: "none" | "dispatched" | "promoted";
  /** Whether anything goes on with no person's help. */
  busy: boolean;
  /** A prerequisite that is missing. */
  hold: Problem | null;
  parked: Problem | null;
  /** Why the run is stopping its attempts, in order to fail. */
  halt: Problem | null;
  error: Problem | null;
  /** The last phase of suspending or resuming that is done. */
  phase: Phase | null;
  /** Someone asked for the opposite while the run was suspending or resuming. */
  turnBack: boolean;
}

/**
 * A run fails in three ways. Nothing more can run and an item or step has failed, or it has halted
 * (both are `endingOf`, in dispatch), or its coordinator gave no usable answer.
 */
export type Ending =
  | { state: "completed" }
  | { state: "failed" | "indeterminate"; error: Problem };

export type RunCommand =
  | {
      type:
        | "dispatch"
        | "promote"
        | "cancel"
        | "retry"
        | "reopen"
        | "suspend"
        | "resume"
        | "passPhase";
    }
  | { type: "halt" | "failPhase"; problem: Problem }
  | { type: "park"; problem: Problem | null }
  | { type: "showActivity"; busy: boolean; hold: Problem | null }
  | { type: "end"; ending: Ending };

interface LifecycleChange {
  facts?: Partial<LifecycleFacts>;
  /** The phases that are now done, for the journal. */
  passed?: Phase[];
  /** Whatever was sent before is refused from now on. */
  advancesFence?: boolean;
}

const AT_REST = { halt: null, hold: null, phase: null, turnBack: false };
const SUSPENDING = {
  lifecycle: "suspending",
  phase: "fenced",
  turnBack: false,
} as const;
const RESUMING = {
  lifecycle: "resuming",
  error: null,
  turnBack: false,
} as const;

/** Every change of a run's lifecycle. It throws `wrong_run_state` for one that is not allowed. */
export function next(
  state: LifecycleFacts,
  command: RunCommand,
): LifecycleChange {
  const { lifecycle } = state;
  switch (command.type) {
    case "dispatch":
      return { facts: { binding: "dispatched" } };
    case "promote":
      if (lifecycle !== "open") throw wrongState(lifecycle, "promoted");
      return {
        facts: { binding: "promoted", lifecycle: "completed", hold: null },
      };
    case "showActivity":
      return { facts: { busy: command.busy, hold: command.hold } };
    case "park":
      return { facts: { parked: command.problem } };
    case "halt":
      return { facts: { halt: state.halt ?? command.problem } };
    case "end":
      return end(lifecycle, command.ending);
    case "cancel":
      if (lifecycle === "cancelled") return {};
      if (isFinal(lifecycle)) throw wrongState(lifecycle, "cancelled");
      return {
        facts: {
          ...AT_REST,
          lifecycle: "cancelled",
          parked: null,
          error: null,
        },
        advancesFence: true,
      };
    case "retry":
      if (awaitsRetry(lifecycle))
        return {
          facts: { lifecycle: "open", parked: null, error: null },
          advancesFence: true,
        };
      if (!state.parked) throw wrongState(lifecycle, "retried");
      return { facts: { parked: null } };
    case "reopen":
      if (lifecycle !== "failed") throw wrongState(lifecycle, "reopened");
      return { facts: { lifecycle: "open", error: null } };
    case "suspend":
      if (lifecycle === "open")
        return { facts: SUSPENDING, passed: ["fenced"] };
      if (!isPaused(lifecycle)) throw wrongState(lifecycle, "suspended");
      return { facts: { turnBack: lifecycle === "resuming" } };
    case "resume":
      if (lifecycle === "suspended") return { facts: RESUMING };
      if (lifecycle !== "open" && !isPaused(lifecycle))
        throw wrongState(lifecycle, "resumed");
      return { facts: { turnBack: lifecycle === "suspending" } };
    case "passPhase":
      requireChangingPhase(lifecycle);
      return passPhase(phaseAfter(state.phase), state.turnBack);
    case "failPhase":
      requireChangingPhase(lifecycle);
      return {
        facts: {
          lifecycle: "suspended",
          phase: "placementReleased",
          error: command.problem,
          turnBack: false,
        },
      };
  }
}

/** Nothing runs any more, so the new fence refuses no good work. */
function end(lifecycle: Lifecycle, ending: Ending): LifecycleChange {
  if (isFinal(lifecycle)) throw wrongState(lifecycle, "ended");
  const error = ending.state === "completed" ? null : ending.error;
  return {
    facts: { lifecycle: ending.state, error, ...AT_REST },
    advancesFence: error !== null,
  };
}

function passPhase(phase: Phase, turnBack: boolean): LifecycleChange {
  const passed = [phase];
  switch (phase) {
    case "placementReleased":
      return {
        facts: { phase, ...(turnBack ? RESUMING : { lifecycle: "suspended" }) },
        passed,
      };
    case "dispatched":
      return turnBack
        ? { facts: SUSPENDING, passed: [phase, "fenced"] }
        : { facts: { lifecycle: "open", phase: null }, passed };
    default:
      return {
        facts: { phase },
        passed,
        advancesFence: phase === "checkpointed" || phase === "fenceAdvanced",
      };
  }
}

function requireChangingPhase(lifecycle: Lifecycle): void {
  if (lifecycle !== "suspending" && lifecycle !== "resuming")
    throw wrongState(lifecycle, "moved to another phase");
}

function wrongState(lifecycle: Lifecycle, verb: string): Error {
  const state = lifecycle === "open" ? "still open" : lifecycle;
  const advice = awaitsRetry(lifecycle) ? " Retry it, or cancel it." : "";
  return conflict(
    "wrong_run_state",
    `The run is ${state}, so it cannot be ${verb}.${advice}`,
  );
}

export function isPaused(lifecycle: Lifecycle): boolean {
  return ["suspending", "suspended", "resuming"].includes(lifecycle);
}

export function awaitsRetry(lifecycle: Lifecycle): boolean {
  return lifecycle === "failed" || lifecycle === "indeterminate";
}

/** Nothing can continue the run. A failed one is not final, since it can be retried. */
export function isFinal(lifecycle: Lifecycle): boolean {
  return lifecycle === "completed" || lifecycle === "cancelled";
}
