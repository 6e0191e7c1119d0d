import type { AuditEntry, JournalEvent } from "#contracts";

export const AUDITED = [
  "run.accepted",
  "run.steered",
  "run.state",
  "plan.promoted",
  "gate.closed",
  "action.guarded",
  "landing.state",
  "landing.refused",
] as const;

const PLAN_GATES = ["workPlanConfirmation", "scopeChangeConfirmation"];

type Approver = Pick<AuditEntry, "by" | "standing">;
type Told = Omit<AuditEntry, "runId" | "seq" | "at">;

/** What the journal only points to. */
export interface AuditRecords {
  /** By grant. */
  actions: Map<string, Pick<AuditEntry, "grant" | "receipt">>;
  /** Oldest first. */
  manifests: NonNullable<AuditEntry["manifest"]>[];
}

/** A run's audit, oldest first. */
export function auditOf(
  runId: string,
  events: JournalEvent[],
  { actions, manifests }: AuditRecords,
): AuditEntry[] {
  const byGate = new Map<string | undefined, Approver>();
  // What policy allows rests on the confirmed plan or, before there is one, on the run's start.
  let ofPlan: Approver = {};

  function tell(event: JournalEvent): Told | undefined {
    switch (event.type) {
      case "run.accepted":
        ofPlan = { by: event.by };
        return { kind: "run", subject: "start", by: event.by };
      case "plan.promoted":
        return { kind: "run", subject: "promote", by: event.by };
      case "run.steered":
        return {
          kind: "run",
          subject: event.action,
          by: event.by,
          text: event.item,
        };
      case "run.state": {
        if (event.state !== "suspended") return undefined;
        const manifest = manifests.findLast((one) => one.lastEvent < event.seq);
        return { kind: "suspension", subject: "suspended", manifest };
      }
      case "gate.closed": {
        const { kind, result, by, standing, text } = event;
        byGate.set(event.requestId, { by, standing });
        if (result === "approved" && PLAN_GATES.includes(kind))
          ofPlan = { by, standing };
        return {
          kind: "gate",
          subject: kind,
          verdict: result,
          by,
          standing,
          text,
        };
      }
      case "action.guarded": {
        const { action, description, policy, grantId, rejectedBy } = event;
        const told = {
          kind: "action",
          subject: action,
          text: description,
          policy,
        } as const;
        if (!grantId)
          return {
            ...told,
            verdict: policy === "deny" ? "denied" : "rejected",
            by: rejectedBy,
          };
        const records = actions.get(grantId);
        const approver = byGate.get(records?.grant?.approvalId) ?? ofPlan;
        return { ...told, verdict: "allowed", ...approver, ...records };
      }
      case "landing.state": {
        const { state, target, commit, by, standing, error, grantId } = event;
        if (state === "ejected")
          return { kind: "run", subject: "eject", text: error?.message };
        if (state !== "landed" || !by) return undefined;
        const text = `Land on ${target}, at ${commit}`;
        return {
          kind: "action",
          subject: "merge",
          verdict: "allowed",
          by,
          standing,
          text,
          ...(grantId && actions.get(grantId)),
        };
      }
      case "landing.refused":
        return {
          kind: "action",
          subject: "merge",
          verdict: "denied",
          by: event.by,
          text: `Land on ${event.target}. ${event.error.message}`,
        };
      default:
        return undefined;
    }
  }

  return events.flatMap((event) => {
    const told = tell(event);
    return told ? { runId, seq: event.seq, at: event.at, ...told } : [];
  });
}
