import type {
  ItemStatus,
  NextAction,
  PendingGate,
  RunStatus,
} from "#contracts";
import { awaitsRetry, isFinal, type RunFacts } from "#rules/coordination";
import type { Problem } from "#shapes";

type Status = Pick<
  RunStatus,
  | "state"
  | "error"
  | "base"
  | "branch"
  | "pullRequest"
  | "landing"
  | "dispatch"
  | "pendingGates"
  | "items"
  | "steps"
  | "criteria"
  | "session"
>;
type Action = Omit<NextAction, "advised">;

/** What decides a run's actions and is not in its status. */
interface Situation {
  facts: Pick<RunFacts, "lifecycle" | "planId" | "supersededBy">;
  /** It has a plan, confirmed, waiting or rejected, whose delivery has not begun. */
  isRevisable: boolean;
  /** A gate waits that holds the whole run, and not only one item or step. */
  awaitsDecision: boolean;
  hasCoordinator: boolean;
  /** It has a confirmed workflow that was generated, and that the catalog lacks. */
  hasNewWorkflow: boolean;
  caller: {
    mayRun: boolean;
    isOwner: boolean;
    mayApprove: (requestId: string) => boolean;
  };
}

/** What the caller can do about a run now. Every client offers these, and nothing else. */
export function nextActionsOf(
  status: Status,
  situation: Situation,
): NextAction[] {
  const advice = adviceFor(status, situation);
  const isNew = (other: Action): boolean =>
    !advice.some(
      ({ action, requestId }) =>
        action === other.action && requestId === other.requestId,
    );
  const others = [
    ...status.pendingGates.flatMap(answersTo),
    ...ALWAYS_CONSIDERED.map((action) => ({ action })),
  ].filter(isNew);
  return [
    ...advice.map((one) => ({ advised: true, ...one })),
    ...others.map((one) => ({ advised: false, ...one })),
  ].filter(
    (one) => isPossible(one, status, situation) && isPermitted(one, situation),
  );
}

const ALWAYS_CONSIDERED = [
  "retryItem",
  "revise",
  "message",
  "amend",
  "checkout",
  "comment",
  "unqueue",
  "suspend",
  "cancel",
  "endSession",
  "keepWorkflow",
] as const;

function adviceFor(status: Status, { facts }: Situation): Action[] {
  const {
    state,
    branch,
    pullRequest,
    pendingGates: [gate],
  } = status;
  const answers = gate ? answersTo(gate) : [];
  switch (state) {
    case "completed":
      if (gate) return answers;
      if (status.session?.error)
        return named(remedyOf(status.session.error), "endSession");
      if (pullRequest) return named("diff");
      return branch ? named("diff", "land") : named("logs");
    case "failed":
    case "indeterminate": {
      const culprit = [...status.items, ...status.steps].find(
        (node) => node.state === state,
      );
      return [
        { action: "logs", item: culprit?.id },
        ...named("diff"),
        ...(gate ? answers.slice(0, 1) : named("dropCriterion")),
        ...(gate ? [] : limitToRaise(culprit?.error)),
        ...named("retry"),
        ...answers.slice(1),
        { action: "checkout", item: stoppedItem(status)?.id },
        ...named("cancel"),
      ];
    }
    case "cancelled":
      return named("diff");
    case "suspended":
      return named("resume", "cancel");
    case "active":
      return [
        ...answers,
        ...named("follow"),
        { action: "retryItem", item: stoppedItem(status)?.id },
      ];
    case "idle":
      return named(facts.planId ? "dispatch" : "revise", "cancel");
    case "blocked": {
      const remedy = status.error ? named(remedyOf(status.error)) : [];
      return [...answers, ...remedy, ...named("cancel")];
    }
  }
}

const LIMIT_OF_ERROR = new Map([
  ["timeout", "itemTimeout"],
  ["stalled", "silence"],
  ["out_of_memory", "memory"],
  ["too_many_processes", "processes"],
  ["too_much_disk", "disk"],
]);

function limitToRaise(error?: Problem): Action[] {
  const limit = LIMIT_OF_ERROR.get(error?.code ?? "");
  return limit ? [{ action: "raiseLimit", limit }] : [];
}

function named(...actions: Action["action"][]): Action[] {
  return actions.map((action) => ({ action }));
}

function answersTo({ kind, requestId }: PendingGate): Action[] {
  return [
    {
      action:
        kind === "pick" ? kind : kind === "question" ? "answer" : "approve",
      requestId,
    },
    { action: "reject", requestId },
  ];
}

function remedyOf({ code }: Problem): Action["action"] {
  if (code === "effect_parked") return "retry";
  return code === "token_budget" || code === "cost_budget"
    ? "raiseBudget"
    : "resume";
}

function stoppedItem({ items }: Status): ItemStatus | undefined {
  return items.find(
    ({ state }) => state === "failed" || state === "indeterminate",
  );
}

function isPossible(
  { action }: Action,
  status: Status,
  {
    facts,
    isRevisable,
    awaitsDecision,
    hasCoordinator,
    hasNewWorkflow,
  }: Situation,
): boolean {
  const { lifecycle, supersededBy } = facts;
  switch (action) {
    case "diff":
      return status.base !== undefined;
    case "checkout":
      return status.base !== undefined && facts.planId !== null;
    case "comment":
      return (
        status.base !== undefined &&
        facts.planId !== null &&
        (status.branch !== undefined || !isFinal(lifecycle))
      );
    case "dispatch":
      return status.dispatch === "explicit";
    case "retry":
      return !supersededBy;
    case "retryItem":
      return (
        (lifecycle === "open" || awaitsRetry(lifecycle)) &&
        !supersededBy &&
        stoppedItem(status) !== undefined
      );
    case "revise":
      return isRevisable && !isFinal(lifecycle) && !awaitsDecision;
    case "raiseLimit":
      return isRevisable;
    case "dropCriterion":
      return (
        isRevisable &&
        status.criteria.some(
          ({ inherited, state }) => inherited && state === "failed",
        )
      );
    case "message":
      return hasCoordinator && (!isFinal(lifecycle) || !!status.session);
    case "endSession":
      return status.session !== undefined;
    case "keepWorkflow":
      return hasNewWorkflow;
    case "amend":
      return (
        lifecycle === "completed" &&
        status.branch !== undefined &&
        !status.pullRequest?.merged
      );
    case "land":
      return status.landing?.state !== "landed";
    case "unqueue":
      return (
        !status.pullRequest &&
        ["queued", "checking"].includes(status.landing?.state ?? "")
      );
    case "suspend":
      return status.state === "active" && lifecycle !== "suspending";
    case "cancel":
      return !isFinal(lifecycle);
    default:
      return true;
  }
}

function isPermitted(
  { action, requestId = "" }: Action,
  { caller }: Situation,
): boolean {
  switch (action) {
    case "follow":
    case "logs":
    case "diff":
      return true;
    case "raiseBudget":
    case "raiseLimit":
    case "keepWorkflow":
      return caller.isOwner;
    case "approve":
      return caller.mayRun && caller.mayApprove(requestId);
    default:
      return caller.mayRun;
  }
}
