import { Injectable } from "@nestjs/common";
import { setTimeout as sleep } from "node:timers/promises";
import { WAKE } from "#coordination";
import { Logs } from "#journal";
import { type GraphNode, isIdempotent } from "#maf-planner";
import { type Claim, type Delivery, Handlers, Outbox, Relay } from "#outbox";
import { type AttemptOutcome, type Change, present } from "#shapes";
import { ItemRunner } from "../attempts/item.runner.js";
import { PlatformStepRunner } from "../executors/platform-step.runner.js";
import { SEND, type SendOrder, TICK } from "../messages.js";
import { Plugins } from "../plugins.service.js";
import { Flakes } from "../proof/flakes.service.js";
import { join, NO_CALLBACK, receive, wake } from "../rules/join.js";
import { WorkReports } from "./work-reports.service.js";
import { Batcher } from "./batcher.service.js";
import { EffectWriter } from "./effect-writer.service.js";
import type { Execution } from "./execution.js";
import { isOneRequest } from "./load.rule.js";

type SendDelivery = Delivery<{ runId: string; nodeId: string }, SendOrder>;

/**
 * The callback cannot outlive its address, so the send stays in hand: a stop or a crash cuts it
 * short, and the next holder sends its own address. The callback's join revokes the message.
 */
function awaitCallback(
  { run }: SendOrder,
  signal: AbortSignal,
): Promise<AttemptOutcome> {
  return sleep(run.limits.itemTimeoutMs, NO_CALLBACK, { signal }).catch(() => ({
    status: "interrupted",
  }));
}

/** Its state stays `running`, so nothing else would tell a reader of the journal. */
function noteRestart({ run, progress }: Execution, node: GraphNode): void {
  if (progress.of(node).state === "running")
    run.record({ type: "attempt.restarted", item: node.id });
}

/** Carries out a send, and joins how it ended. */
@Injectable()
export class SendHandler {
  constructor(
    private readonly reports: WorkReports,
    private readonly batcher: Batcher,
    private readonly effects: EffectWriter,
    private readonly items: ItemRunner,
    private readonly platform: PlatformStepRunner,
    private readonly plugins: Plugins,
    private readonly logs: Logs,
    private readonly flakes: Flakes,
    private readonly outbox: Outbox,
    private readonly relay: Relay,
    handlers: Handlers,
  ) {
    handlers.register(SEND, (delivery) => this.handle(delivery));
    handlers.register(WAKE, ({ payload }) =>
      batcher.submit(payload.runId, (execution) => wake(execution, "outside")),
    );
    handlers.register(TICK, (delivery) => this.tick(delivery));
  }

  private async handle(delivery: SendDelivery): Promise<void> {
    const { runId, nodeId } = delivery.payload;
    const isAtWork = delivery.epoch > 1 && (await this.isAtWork(delivery));
    const order =
      delivery.local ??
      (await this.batcher.submit(runId, (execution) =>
        this.receive(execution, delivery, isAtWork),
      ));
    if (!order) return;
    if (!isIdempotent(order.node)) this.relay.markUnrepeatable(delivery);
    let outcome = await this.perform(order, delivery);
    if (outcome.status === "accepted" && this.relay.hasPassingUrl)
      outcome = await awaitCallback(order, delivery.signal);
    if (delivery.lightSignal.reason === "revoke") return;
    const flaky = "evidence" in outcome && outcome.evidence.tests?.flaky;
    if (flaky) await this.flakes.record(order, flaky);
    await this.batcher.submit(runId, (execution) => {
      const node = execution.nodeOf(nodeId, delivery.id);
      if (!node) return;
      this.outbox.settle(execution.tx, delivery);
      join(execution, node, outcome);
      if (outcome.status === "interrupted") noteRestart(execution, node);
    });
  }

  private async isAtWork(claim: Claim): Promise<boolean> {
    for (const placement of this.plugins.placements.values())
      if (await placement.isAtWork?.(claim)) return true;
    return false;
  }

  /** A message that was not taken as it committed is compared with the run as it is now. */
  private receive(
    execution: Execution,
    delivery: SendDelivery,
    isAtWork: boolean,
  ): SendOrder | undefined {
    const node = execution.nodeOf(delivery.payload.nodeId, delivery.id);
    if (!node) return undefined;
    const cuts = (): number | undefined =>
      execution.progress.of(node).open?.interruptions;
    const cutsBefore = cuts();
    // Work that has outlived the instance that placed it was not cut short, and goes on.
    if (!isAtWork && !receive(execution, node, delivery.epoch)) {
      this.outbox.settle(execution.tx, delivery);
      return undefined;
    }
    if (cuts() !== cutsBefore) noteRestart(execution, node);
    this.outbox.keep(execution.tx, delivery);
    const placement = present(this.relay.placement, "this instance's lease");
    return this.effects.register(
      execution,
      execution.orderFor(node, placement),
    );
  }

  /** The log is stored whole before the result is joined. */
  private async perform(
    order: SendOrder,
    delivery: SendDelivery,
  ): Promise<AttemptOutcome> {
    const { run, node, open } = order;
    const log = this.logs.open(run.id, open.id);
    const onSave = (change: Change): Promise<void> =>
      this.reports.saved(run.id, delivery, change);
    // It only informs people, so the work neither waits for it nor fails with it.
    const onSetupWait = (isWaiting: boolean): void =>
      void this.reports
        .awaitsSetup(run.id, delivery, isWaiting)
        .catch(() => {});
    const signal = isOneRequest(order) ? delivery.lightSignal : delivery.signal;
    const work = {
      log,
      claim: delivery,
      signal,
      onSave,
      onSetupWait,
      ...order,
    };
    try {
      switch (node.kind) {
        case "item":
          return await this.items.perform(work, node);
        case "platform":
          return await this.platform.perform(work, node);
        case "barrier":
          throw new Error("A barrier is never sent");
      }
    } finally {
      await log.close();
    }
  }

  private tick(delivery: Delivery<{ runId: string }>): Promise<void> {
    return this.batcher.submit(delivery.payload.runId, ({ tx, run }) => {
      const { timerId, ...clock } = run.facts.clock;
      if (timerId !== delivery.id) return;
      this.outbox.settle(tx, delivery);
      run.update("dispatch", { clock });
    });
  }
}
