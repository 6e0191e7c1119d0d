import { Injectable } from "@nestjs/common";
import { InjectRepository } from "@nestjs/typeorm";
import { isDeepStrictEqual } from "node:util";
import type { Repository } from "typeorm";
import { Coordination } from "#coordination";
import {
  bulkInsert,
  Database,
  insertIfMissing,
  type Transaction,
} from "#database";
import { type Claim, type Delivery, Outbox } from "#outbox";
import { LandingLedger } from "./landing.ledger.js";
import { LockedQueue } from "./locked-queue.js";
import type { QueueAddress } from "./messages.js";
import { LandingQueueEntity, type QueueState } from "./queue.entity.js";

/** How often the target is read, for a person's push, while checks run or the queue waits. */
export const POLL_MS = 5_000;

const EMPTY = {
  queue: { tip: "", entries: [] },
  orders: {},
  checks: {},
};

/** Reads and locks landing queues. */
@Injectable()
export class LandingQueues {
  constructor(
    @InjectRepository(LandingQueueEntity)
    private readonly queues: Repository<LandingQueueEntity>,
    private readonly database: Database,
    private readonly coordination: Coordination,
    private readonly outbox: Outbox,
    private readonly ledger: LandingLedger,
  ) {}

  async read({ projectId, target }: QueueAddress): Promise<QueueState> {
    return (await this.queues.findOneBy({ projectId, target }))?.state ?? EMPTY;
  }

  ofProject(projectId: string): Promise<LandingQueueEntity[]> {
    return this.queues.find({ where: { projectId }, order: { target: "ASC" } });
  }

  /** Saves the queue, and each run's part in it, once `work` has changed it. */
  async edit<T>(
    tx: Transaction,
    { projectId, target }: QueueAddress,
    work: (queue: LockedQueue) => T | Promise<T>,
  ): Promise<T> {
    const where = { projectId, target };
    const queues = tx.use(this.queues);
    await insertIfMissing(queues, { ...where, state: EMPTY });
    const { state } = await queues.findOneOrFail({
      where,
      lock: { mode: "for_no_key_update" },
    });
    const locked = new LockedQueue(tx, where, state, this.outbox);
    const result = await work(locked);
    tx.write(bulkInsert(this.queues, "replace"), { ...where, state });
    await this.tellRuns(locked);
    return result;
  }

  /** The same for a handler, whose commit is refused once its message has been replaced. */
  editFor<T>(
    held: Delivery<QueueAddress>,
    work: (queue: LockedQueue) => T | Promise<T>,
  ): Promise<T> {
    return this.editAs(held, held.payload, work);
  }

  editAs<T>(
    claim: Claim,
    address: QueueAddress,
    work: (queue: LockedQueue) => T | Promise<T>,
  ): Promise<T> {
    const { database } = this;
    return database.retryOnDisconnect(() =>
      database.transaction((tx) => {
        this.outbox.keep(tx, claim);
        return this.edit(tx, address, work);
      }),
    );
  }

  private async tellRuns(queue: LockedQueue): Promise<void> {
    const { tx } = queue;
    const landings = queue.landings();
    const stored = await this.coordination.factsOf(tx, [...landings.keys()]);
    for (const [runId, landing] of landings) {
      const facts = stored.get(runId);
      const caughtUp = queue.caughtUp.get(runId);
      const isKnown = isDeepStrictEqual(facts?.landing, landing) && !caughtUp;
      // A run that landed before does not land again with one that builds on it.
      const isOld =
        facts?.landing?.state === "landed" && landing.state === "landed";
      if (!facts || isKnown || isOld) continue;
      const run = await this.coordination.lock(tx, { runId });
      if (caughtUp) {
        const repairs = [
          ...(facts.caughtUp?.repairs ?? []),
          ...caughtUp.repairs,
        ];
        run.update("landing", { caughtUp: { ...caughtUp, repairs } });
      }
      run.update("landing", { landing });
      const {
        by,
        isStanding: standing,
        grant,
      } = queue.approvers.get(runId) ?? {};
      if (grant) await this.ledger.settle(tx, runId, grant, landing.commit);
      run.record({
        type: "landing.state",
        ...landing,
        by,
        standing,
        grantId: grant?.id,
      });
    }
  }
}
