import { Injectable } from "@nestjs/common";
import { Coordination } from "#coordination";
import { Database, type Transaction } from "#database";
import { ActionRepository } from "#decision";
import { contentHash, derivedId, HeddleError, type Problem } from "#shapes";
import type { LockedQueue } from "./locked-queue.js";
import type { LandingOrder } from "./queue.entity.js";

/** A request to land that policy or a role forbids. */
export class LandingRefusal extends HeddleError {
  constructor(
    readonly request: { runId: string; target: string; by: string },
    { code, message }: Problem,
  ) {
    super("forbidden", code, message);
  }
}

/** What the audit keeps of landings: a grant and a receipt for each move, and each refusal. */
@Injectable()
export class LandingLedger {
  constructor(
    private readonly database: Database,
    private readonly coordination: Coordination,
    private readonly actions: ActionRepository,
  ) {}

  /** Commits with the last look at the approval, before the target moves. */
  async begin(queue: LockedQueue, runId: string): Promise<void> {
    const { tx, address, state } = queue;
    const order = queue.orderOf(runId);
    const { commit, by } = order;
    const move = { target: address.target, tip: state.queue.tip, commit };
    const actionHash = contentHash([runId, "merge", move]);
    const approvalId = derivedId("landing", runId, commit, by);
    const id = derivedId("grant", actionHash, approvalId);
    const key = { runId, actionHash };
    // The run has ended, so it is the queue's claim on this pass that fences the move.
    await this.actions.issueOrRenewGrant(tx, {
      ...key,
      id,
      approvalId,
      fence: 0,
    });
    if (order.grant?.id === id) return;
    order.grant = { id, actionHash };
    await this.actions.claimOrReadReceipt(tx, key, "merge");
    await this.actions.advanceReceiptUnlessSent(tx, key, "unknown");
  }

  async settle(
    tx: Transaction,
    runId: string,
    { actionHash }: NonNullable<LandingOrder["grant"]>,
    commit: string | undefined,
  ): Promise<void> {
    const key = { runId, actionHash };
    await this.actions.advanceReceiptUnlessSent(tx, key, "sent", commit);
  }

  /** In a transaction of its own, since the request's has been rolled back. */
  noteRefusal({ request, code, message }: LandingRefusal): Promise<void> {
    const { runId, target, by } = request;
    return this.database.transaction(async (tx) => {
      const run = await this.coordination.lock(tx, { runId });
      const error = { code, message };
      run.record({ type: "landing.refused", target, by, error });
    });
  }
}
