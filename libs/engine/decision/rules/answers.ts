import {
  conflict,
  contentHash,
  type GateAnswer,
  type OpenGate,
  type Settings,
} from "#shapes";
import {
  type DecisionContext,
  type DecisionState,
  withGates,
} from "./decision.js";

export function answerGate(
  state: DecisionState,
  context: DecisionContext,
  gate: OpenGate,
  answer: GateAnswer,
): DecisionState {
  requireFitting(gate, answer);
  const rest = {
    ...state,
    gates: state.gates.filter((other) => other !== gate),
  };
  if (gate.kind === "question" && state.draft)
    return clarify(rest, state.draft, context, gate, answer);
  if (gate.heldPlan && answer.result === "approved") {
    return withGates(
      { ...rest, workflow: gate.subject.workflow },
      { ...context, actor: gate.proposedBy },
      "workPlanConfirmation",
      [gate.heldPlan],
    );
  }
  const next = { ...rest, version: state.version + 1 };
  if (answer.result !== "approved") {
    const isFirstPlan = gate.kind === "workPlanConfirmation";
    return isFirstPlan ? { ...next, rejected: gate.subject } : next;
  }
  const { outcome, workflow, planRef, clarifications } = gate.subject;
  // Not a spread, whose copy would get a hidden class of its own with each key that is added.
  return Object.assign({}, next, {
    rejected: undefined,
    outcome: outcome ?? state.outcome,
    workflow: workflow ?? state.workflow,
    plan: planRef ?? state.plan,
    clarifications: clarifications ?? state.clarifications,
  });
}

function requireFitting({ kind, subject }: OpenGate, answer: GateAnswer): void {
  if (answer.result === "rejected") return;
  const names = subject.candidates?.map(({ name }) => name);
  if (names) {
    if (answer.result === "answered" && names.includes(answer.text)) return;
    const code =
      answer.result === "answered" ? "unknown_candidate" : "wrong_gate_kind";
    throw conflict(
      code,
      `Pick one of the candidates that passed (${names.join(", ")}), or reject them all.`,
    );
  }
  const isQuestion = kind === "question";
  if (isQuestion === (answer.result === "answered")) return;
  const how = isQuestion ? "Answer or reject it" : "Approve or reject it";
  throw conflict("wrong_gate_kind", `This is a ${kind} gate. ${how}.`);
}

/** After the last clarifying question, the outcome goes to its own gate with the answers. */
function clarify(
  state: DecisionState,
  draft: NonNullable<DecisionState["draft"]>,
  context: DecisionContext,
  gate: OpenGate,
  answer: GateAnswer,
): DecisionState {
  const version = state.version + 1;
  if (answer.result !== "answered")
    return { ...state, version, draft: undefined, gates: [] };
  const clarifications = [
    ...draft.clarifications,
    { question: gate.subject.question ?? "", answer: answer.text },
  ];
  if (state.gates.length > 0)
    return { ...state, version, draft: { ...draft, clarifications } };
  return withGates(
    { ...state, draft: undefined },
    { ...context, actor: draft.by },
    "outcomeConfirmation",
    [{ outcome: draft.outcome, clarifications }],
  );
}

/** Whether standing approvals cover all that approving this gate would newly confirm. */
export function hasStandingApproval(
  state: DecisionState,
  { kind, subject }: OpenGate,
  approvals: Settings["approvals"],
): boolean {
  if (subject.settingChanges) return false;
  if (subject.findings)
    return subject.findings.every(({ code }) =>
      approvals.findings?.includes(code),
    );
  if (kind === "outcomeConfirmation") return approvals.outcome === "auto";
  if (subject.action?.kind === "merge") return approvals.merge === "auto";
  if (!subject.planRef || approvals.plan !== "auto") return false;
  if (!state.workflow && subject.workflow?.origin === "generated") return false;
  return (
    approvals.outcome === "auto" ||
    contentHash([state.outcome]) === contentHash([subject.outcome])
  );
}
