import { Injectable } from "@nestjs/common";
import type { LandRequest, QueuePage, QueueView } from "#contracts";
import { Coordination, type Run, summaryOf } from "#coordination";
import { Database } from "#database";
import { RunRepositories } from "#dispatch";
import { Authority, type Call } from "#projects";
import { conflict, present } from "#shapes";
import { LandingAuthority } from "./landing.authority.js";
import { LandingLedger, LandingRefusal } from "./landing.ledger.js";
import type { LockedQueue } from "./locked-queue.js";
import { LandingOrders } from "./orders.service.js";
import type { LandingOrder, LandingQueueEntity } from "./queue.entity.js";
import { LandingQueues } from "./queues.service.js";

interface Request {
  run: Run;
  target: string;
  order: LandingOrder;
}

/** What a person asks of the queues. Asking to land a run is their approval of it. */
@Injectable()
export class Landings {
  constructor(
    private readonly database: Database,
    private readonly authority: Authority,
    private readonly coordination: Coordination,
    private readonly repositories: RunRepositories,
    private readonly permission: LandingAuthority,
    private readonly ledger: LandingLedger,
    private readonly orders: LandingOrders,
    private readonly queues: LandingQueues,
  ) {}

  /** Queues all of the runs or none. With no run, the queue of `onto` only looks at its target now. */
  async land(call: Call, { runIds, onto }: LandRequest): Promise<QueuePage> {
    const projectId = present(call.projectId, "a project");
    const requests: Request[] = [];
    const targets = new Set(runIds.length === 0 && onto ? [onto] : []);
    for (const runId of new Set(runIds)) {
      const run = await this.orders.runOf(projectId, runId);
      const target = onto ?? (await this.orders.defaultTargetOf(run));
      if (!targets.has(target))
        await this.repositories.targetOf(run.selection, target).tip();
      targets.add(target);
      const by = call.actor.userId;
      const order = await this.orders.of(run, target, { by });
      requests.push({ run, target, order });
    }
    for (const request of requests) await this.requireLatest(request, requests);
    const queued = this.authority.write(call, async (tx) => {
      for (const target of [...targets].sort()) {
        await this.queues.edit(tx, { projectId, target }, async (queue) => {
          for (const request of requests)
            if (request.target === target) await this.add(queue, request);
          queue.state.obstacle = queue.state.outage = undefined;
          // A checkout moves only once the pass has read the approvals again.
          delete queue.state.ready;
          queue.requestPass();
        });
      }
      return {};
    });
    await queued.catch(async (error: unknown) => {
      if (error instanceof LandingRefusal) await this.ledger.noteRefusal(error);
      throw error;
    });
    return this.list(projectId);
  }

  /** Takes a run out of its queue, with those that build on it. */
  async withdraw(call: Call, runId: string): Promise<QueuePage> {
    const projectId = present(call.projectId, "a project");
    const { facts, selection } = await this.coordination.read(this.database, {
      runId,
      projectId,
    });
    const { landing } = facts;
    if (landing?.state !== "queued" && landing?.state !== "checking")
      throw conflict("not_queued", "The run is in no queue.");
    const { target } = landing;
    const message = `${call.actor.userId} took it out of the queue.`;
    await this.authority.write(call, async (tx) => {
      await this.queues.edit(tx, { projectId, target }, (queue) => {
        if (queue.state.upstream) {
          const why =
            "Its own run merges its pull request. Suspend or cancel that run.";
          throw conflict("lands_on_forge", why);
        }
        const queued = selection.repairs?.runId ?? runId;
        queue.eject(queued, { code: "withdrawn", message });
        queue.requestPass();
      });
      return {};
    });
    return this.list(projectId);
  }

  async list(projectId: string): Promise<QueuePage> {
    const queues = await this.queues.ofProject(projectId);
    const busy = queues.filter(
      ({ state }) => Object.keys(state.orders).length > 0,
    );
    const items = await Promise.all(busy.map((queue) => this.viewOf(queue)));
    return { items, nextCursor: null };
  }

  /** Comments and submissions mend a run in a follow-up, so landing it alone would leave out the mend. */
  private async requireLatest(
    { run, order }: Request,
    requests: Request[],
  ): Promise<void> {
    const { database, permission } = this;
    const { landing } = run.facts;
    if (landing && landing.state !== "ejected") return;
    const latest = await this.orders.latestFollowUpOf(run);
    if (!latest || requests.some((one) => one.run.id === latest.id)) return;
    // Where each needs another approver, they can only land one by one.
    if (await permission.refusalOf(database, latest, order)) return;
    const message = `The run ${latest.id} has changed this run's branch since. \`heddle land ${latest.id.slice(0, 8)}\` lands both.`;
    throw conflict("followed_up", message);
  }

  private async add(
    queue: LockedQueue,
    { run, target, order }: Request,
  ): Promise<void> {
    const { tx } = queue;
    const { facts } = await this.coordination.read(tx, { runId: run.id });
    const { landing } = facts;
    if (landing && landing.state !== "ejected") {
      if (landing.target === target) return;
      const message = `The run is in the queue of ${landing.target}. Let it land there first.`;
      if (landing.state !== "landed") throw conflict("already_queued", message);
    }
    const refusal = await this.permission.refusalOfOrder(queue, run.id, order);
    if (refusal)
      throw new LandingRefusal(
        { runId: run.id, target, by: order.by },
        refusal,
      );
    if (!queue.takes(undefined)) {
      const message = `Pull requests are landing on the forge's ${target}. Land this run once they have.`;
      throw conflict("queue_in_use", message);
    }
    queue.add(run.id, order);
  }

  private async viewOf({
    projectId,
    target,
    state: { queue, orders, ready, obstacle, upstream },
  }: LandingQueueEntity): Promise<QueueView> {
    const inLine = queue.entries.map(({ runId }) => runId);
    const runs = await Promise.all(
      [...new Set([...inLine, ...Object.keys(orders)])].map((runId) =>
        this.coordination.read(this.database, { runId }),
      ),
    );
    return {
      target,
      runs: runs.map(({ id: runId, selection, facts }) =>
        summaryOf({ projectId, runId, createdAt: selection.acceptedAt }, facts),
      ),
      ready:
        ready === undefined || upstream
          ? undefined
          : { from: queue.tip, commit: ready },
      obstacle,
      isBusy:
        queue.entries.some(({ future }) => future.state === "checking") ||
        (queue.entries.length > 0 && ready === undefined) ||
        Object.values(orders).some(
          ({ aside }) => aside?.messageId && !aside.repairId,
        ),
    };
  }
}
