import type { RunStatus } from "#contracts";
import { headlineOf, type LockedRun } from "#coordination";
import type { GateAnswer, OpenGate } from "#shapes";
import type { GateRow } from "./gate.repository.js";
import { answerGate } from "./rules/answers.js";
import {
  type DecisionContext,
  type DecisionState,
  isSideGate,
} from "./rules/decision.js";

export type Rule = (
  state: DecisionState,
  context: DecisionContext,
) => DecisionState;

interface Closing {
  gate: OpenGate;
  answer: GateAnswer;
  by: string;
  standing: boolean;
}

/** A run's decisions under the run's lock. It journals each gate that a rule opens or closes. */
export class LockedDecision {
  /** The gates that this transaction opened or closed. */
  readonly gates = new Map<string, GateRow>();

  constructor(
    readonly run: LockedRun,
    public state: DecisionState,
  ) {}

  apply(actor: string, rule: Rule, closing?: Closing): void {
    const { run, state: before } = this;
    const after = rule(before, {
      runId: run.id,
      selectionHash: run.selectionHash,
      submitters: run.facts.submitters,
      actor,
    });
    if (after === before) return;
    this.state = after;
    for (const gate of before.gates) {
      if (!after.gates.includes(gate))
        this.close(gate, closing?.gate === gate ? closing : undefined);
    }
    for (const gate of after.gates)
      if (!before.gates.includes(gate)) this.open(gate);
    const outcome =
      after.outcome ?? after.draft?.outcome ?? after.gates[0]?.subject.outcome;
    run.update("decision", {
      stateVersion: after.version,
      pendingGates: after.gates.length,
      sideGates: after.gates.filter(isSideGate).length || undefined,
      goal: outcome ? headlineOf(outcome.goal) : run.facts.goal,
    });
  }

  answer(
    gate: OpenGate,
    answer: GateAnswer,
    by: string,
    standing = false,
  ): void {
    const rule: Rule = (state, context) =>
      answerGate(state, context, gate, answer);
    this.apply(by, rule, { gate, answer, by, standing });
  }

  withdrawGates(actor: string): void {
    if (this.state.gates.length === 0) return;
    this.apply(actor, (state) => ({ ...state, draft: undefined, gates: [] }));
  }

  /** Takes back the questions whether to do an action of this kind. False if none waited. */
  withdrawApprovals(actor: string, kind: string): boolean {
    const gates = this.state.gates.filter(
      ({ subject }) => subject.action?.kind !== kind,
    );
    if (gates.length === this.state.gates.length) return false;
    this.apply(actor, (state) => ({ ...state, gates }));
    return true;
  }

  /** Keeps what a repeat of the answer gets, if it was this transaction that closed the gate. */
  saveResult(requestId: string, result: RunStatus): void {
    const row = this.gates.get(requestId);
    if (row) row.savedResult = result;
  }

  private open(gate: OpenGate): void {
    const { requestId, kind, proposedBy } = gate;
    this.run.record({ type: "gate.opened", requestId, kind, by: proposedBy });
    this.rowOf(gate);
  }

  private close(gate: OpenGate, closing?: Closing): void {
    const { requestId, kind } = gate;
    const { answer, by, standing = false } = closing ?? {};
    const result = answer?.result ?? "withdrawn";
    const text = answer && "text" in answer ? answer.text : undefined;
    this.run.record({
      type: "gate.closed",
      requestId,
      kind,
      result,
      by,
      standing,
      text,
    });
    Object.assign(this.rowOf(gate), {
      state: result,
      answeredBy: by,
      standing,
      text,
    });
  }

  private rowOf(gate: OpenGate): GateRow {
    const row = this.gates.get(gate.requestId) ?? {
      runId: this.run.id,
      ...gate,
      position: this.run.lastEvent,
      state: "pending",
      fence: this.run.fence,
      answeredBy: null,
      standing: false,
      text: null,
      savedResult: null,
    };
    this.gates.set(gate.requestId, row);
    return row;
  }
}
