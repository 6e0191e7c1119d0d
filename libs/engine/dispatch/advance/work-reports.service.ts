import { Injectable } from "@nestjs/common";
import type { GraphNode } from "#maf-planner";
import { type Claim, isClaimLost, Outbox } from "#outbox";
import { type Change, present } from "#shapes";
import { autosave } from "../rules/saved-work.js";
import { Batcher } from "./batcher.service.js";
import type { Execution } from "./execution.js";

/** Stores what a send says of itself while it is at work. */
@Injectable()
export class WorkReports {
  constructor(
    private readonly batcher: Batcher,
    private readonly outbox: Outbox,
  ) {}

  /** Makes its agent's stored files the item's saved work. */
  saved(runId: string, claim: Claim, change: Change): Promise<void> {
    return this.hear(runId, claim, ({ run, progress }, node) => {
      autosave(progress, node, change);
      run.record({ type: "work.saved", id: node.id, commit: change.commit });
    });
  }

  awaitsSetup(runId: string, claim: Claim, isWaiting: boolean): Promise<void> {
    return this.hear(runId, claim, ({ run, progress }, node) => {
      const open = present(progress.of(node).open, "an open dispatch");
      const awaitsSetup = isWaiting || undefined;
      progress.update(node, { open: { ...open, awaitsSetup } });
      run.record({ type: "setup.wait", id: node.id, isWaiting });
    });
  }

  /** Only the send that counts, under the claim that holds it, is heard. */
  private hear(
    runId: string,
    claim: Claim,
    apply: (execution: Execution, node: GraphNode) => void,
  ): Promise<void> {
    return this.batcher
      .submit(runId, (execution) => {
        const node = [...execution.progress.running].find(({ id }) =>
          execution.nodeOf(id, claim.id),
        );
        if (!node) return;
        this.outbox.keep(execution.tx, claim);
        apply(execution, node);
      })
      .catch((error: unknown) => {
        if (!isClaimLost(error)) throw error;
      });
  }
}
