import type { Problem } from "../errors/error.js";
import type { AddedEdge } from "../plan/plan.js";
import type { RunLimits } from "../settings/limits.js";
import type { PlanningPhase } from "./coordinator.js";
import type { RunLanding } from "./landing.js";
import type { Sender } from "./message.js";
import type {
  GateKind,
  IntentState,
  RunPullRequest,
  RunState,
  StepState,
} from "./states.js";
import type { TurnState } from "./turn-entry.js";

/** One entry of a run's journal. */
export type RunEvent =
  | { type: "run.accepted"; by: string }
  | { type: "run.state"; state: RunState; error?: Problem }
  | { type: "run.fenced"; fence: number }
  | {
      type: "run.steered";
      action: string;
      by: string;
      limits?: RunLimits;
      item?: string;
    }
  | { type: "run.phase"; phase: string }
  | { type: "workflow.selected"; workflowId: string; by: string }
  | { type: "gate.opened"; requestId: string; kind: GateKind; by: string }
  | {
      type: "gate.closed";
      requestId: string;
      kind: GateKind;
      result: "approved" | "rejected" | "answered" | "withdrawn";
      by?: string;
      standing?: boolean;
      text?: string;
    }
  | { type: "work.saved"; id: string; commit: string }
  /** An item or a step was cut short, as by a restart, and its attempt begins again. */
  | { type: "attempt.restarted"; item: string }
  | { type: "setup.wait"; id: string; isWaiting: boolean }
  /** An item or a step goes on with a fallback. */
  | {
      type: "agent.replaced";
      item: string;
      from: string;
      to: string;
      reason: string;
    }
  | { type: "agent.paused"; agent: string; until: string }
  | {
      type: "message.posted";
      sessionId: string;
      messageId: string;
      sender: Sender;
    }
  | { type: "turn.state"; sessionId: string; turnId: string; state: TurnState }
  | { type: "session.ended" }
  | { type: "followUp.proposed"; runId: string }
  | { type: "hook.state"; hookId: string; state: "active" | "paused" | "ended" }
  | ({ type: "pullRequest.state" } & RunPullRequest)
  | {
      type: "coordinator.state";
      phase: PlanningPhase;
      state: IntentState;
      attempt: number;
      dispatchId: string;
      error?: Problem;
    }
  | { type: "coordinator.replied"; text: string }
  | ({
      type: "landing.state";
      by?: string;
      standing?: boolean;
      grantId?: string;
    } & RunLanding)
  | { type: "landing.refused"; target: string; by: string; error: Problem }
  | { type: "plan.bound"; workPlanId: string }
  | { type: "plan.promoted"; promotionId: string; by: string }
  | ({ type: "plan.edge" } & AddedEdge)
  | {
      type: "item.state" | "step.state";
      id: string;
      state: StepState;
      attempt: number;
      dispatchId?: string;
      error?: Problem;
      waiting?: Problem;
      repairing?: boolean;
    }
  | {
      type: "action.guarded";
      action: string;
      /** Its first 500 bytes. */
      description?: string;
      /** Missing where the action was refused. */
      grantId?: string;
      policy: "allow" | "deny" | "ask";
      /** Who rejected it, where the policy had a person asked. */
      rejectedBy?: string;
    };
