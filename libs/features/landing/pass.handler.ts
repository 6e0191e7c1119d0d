import { Injectable } from "@nestjs/common";
import { Coordination } from "#coordination";
import { Database } from "#database";
import { RunRepositories } from "#dispatch";
import { type FutureOrder, type TargetBranch } from "#git";
import { type Delivery, Handlers } from "#outbox";
import {
  HeddleError,
  LANDING_CONCURRENCY,
  present,
  type Problem,
} from "#shapes";
import { LandingAuthority } from "./landing.authority.js";
import { LandingLedger } from "./landing.ledger.js";
import type { LockedQueue } from "./locked-queue.js";
import { PASS, type QueueAddress } from "./messages.js";
import { PullRequestLine } from "./pull-request.line.js";
import { LandingQueues, POLL_MS } from "./queues.service.js";
import { Repairs } from "./repairs.service.js";
import { nextToBuild, noteBuilt } from "./rules/queue.js";
import { conflictIn } from "./rules/setback.js";
import { atTarget } from "./target.js";

type Pass = Delivery<QueueAddress>;

/** Moves a queue on. It can die at any point, since the next pass starts from the target as it is. */
@Injectable()
export class PassHandler {
  constructor(
    private readonly database: Database,
    private readonly coordination: Coordination,
    private readonly repositories: RunRepositories,
    private readonly permission: LandingAuthority,
    private readonly ledger: LandingLedger,
    private readonly repairs: Repairs,
    private readonly line: PullRequestLine,
    private readonly queues: LandingQueues,
    handlers: Handlers,
  ) {
    handlers.register(PASS, (pass) => this.handle(pass));
  }

  private async handle(pass: Pass): Promise<void> {
    const outcome = await this.runOnce(pass).catch((error: unknown) => {
      if (!(error instanceof HeddleError)) throw error;
      return { code: error.code, message: error.message };
    });
    await this.queues.editFor(pass, (queue) => {
      const { state } = queue;
      state.obstacle =
        outcome === "again" ? undefined : (outcome ?? state.outage);
      queue.requestPass(outcome === "again" ? 0 : POLL_MS);
    });
  }

  private async runOnce(pass: Pass): Promise<"again" | Problem | undefined> {
    const { queues } = this;
    const { target: name } = pass.payload;
    const stored = await queues.read(pass.payload);
    const [runId] = Object.keys(stored.orders);
    if (!runId) return undefined;
    const { selection } = await this.coordination.rootOf(this.database, {
      runId,
    });
    const target = this.repositories.targetOf(
      atTarget(selection, stored),
      name,
    );
    if (await this.line.tidy(pass.payload, stored)) return "again";
    if (Object.values(stored.orders).some(({ pull }) => pull?.isMerging))
      return undefined;
    const tip = await target.tip();
    await queues.editFor(pass, async (queue) => {
      queue.moveTip(tip);
      await this.repairs.collect(queue);
    });
    await this.build(pass, target);
    const future = await queues.editFor(pass, async (queue) => {
      const passed = queue.schedule(
        selection.settings.landing?.concurrency ?? LANDING_CONCURRENCY,
      );
      if (passed && queue.state.upstream)
        return this.line.callFirst(queue, passed);
      if (passed && !(await this.authorize(queue, passed))) return "again";
      return passed ?? (nextToBuild(queue.state.queue) && "again");
    });
    if (!future || future === "again") return future;
    const result = await target.move(future).catch(async (error: unknown) => {
      // Someone pushed first, or only the answer was lost.
      if ((await target.tip()) === future.tip) throw error;
      return "moved";
    });
    if (result === "moved") return "again";
    // What was set aside has left futures to build, and their checks need not wait.
    if (nextToBuild((await queues.read(pass.payload)).queue)) return "again";
    await queues.editFor(pass, ({ state }) => (state.ready = future.commit));
    const message = `${name} is checked out, so only \`heddle land\` in that checkout moves it.`;
    return { code: "target_checked_out", message };
  }

  private async build(pass: Pass, target: TargetBranch): Promise<void> {
    for (;;) {
      const { queue, orders } = await this.queues.read(pass.payload);
      if (!nextToBuild(queue)) return;
      const runIds = queue.entries
        .filter(({ future }) => future.state !== "conflicted")
        .map(({ runId }) => runId);
      const stack = await target.stack(
        queue.tip,
        runIds.map((runId) => present(orders[runId], "a landing order")),
      );
      await this.queues.editFor(pass, (locked) => {
        const { state, address } = locked;
        for (const [index, made] of stack.entries()) {
          const runId = present(runIds[index], "a run");
          if ("held" in made) locked.land(runId, { commit: queue.tip });
          if ("conflicts" in made) {
            const { conflicts, runIds: others } = made;
            const setback = conflictIn(conflicts, others, address.target);
            locked.orderOf(runId).setback = setback;
          }
          const commit = "commit" in made ? made.commit : undefined;
          const order = state.orders[runId];
          if (order?.pull && "tree" in made) order.pull.tree = made.tree;
          // A pull request that is up to date is the very commit that its run has just checked.
          if (order?.pull && commit === order.commit)
            order.pull.passedTree = order.pull.tree;
          const isKnown =
            order?.pull && order.pull.tree === order.pull.passedTree;
          state.queue = noteBuilt(
            state.queue,
            { runId, onto: made.onto },
            commit,
            isKnown ? "passed" : "built",
          );
        }
      });
    }
  }

  /** Grants each run of the future its move, or ejects the first whose approval no longer stands. */
  private async authorize(
    queue: LockedQueue,
    { incoming }: FutureOrder,
  ): Promise<boolean> {
    const orders = Object.entries(queue.state.orders).filter(([, order]) =>
      incoming.some(({ commit }) => commit === order.commit),
    );
    for (const [runId, order] of orders) {
      const refusal = await this.permission.refusalOfOrder(queue, runId, order);
      if (!refusal) continue;
      queue.eject(runId, refusal);
      return false;
    }
    for (const [runId] of orders) await this.ledger.begin(queue, runId);
    return true;
  }
}
