import { Injectable, Logger } from "@nestjs/common";
import { InjectRepository } from "@nestjs/typeorm";
import { LRUCache } from "lru-cache";
import { In, Repository } from "typeorm";
import { messageOf } from "#shapes";
import { Handlers } from "./handlers.service.js";
import { HeldMessage } from "./held-message.js";
import { Holdings } from "./holdings.js";
import { type ClaimedMessage, LOADS } from "./message.js";
import { MessageEntity } from "./message.entity.js";
import { MessageRepository } from "./message.repository.js";
import { Pacer } from "./pacer.js";

const CLAIMS_PER_STATEMENT = 128;
const ROUNDS_PER_POLL = 8;
const STARTS_PER_PASS = 12;
/** A place that comes free starts a poll too, and those can follow each other closely. */
const RECONCILE_MS = 100;

/** Relays whatever is due or abandoned, so that nothing rests on a wake-up. */
@Injectable()
export class Poller {
  private readonly pacer = new Pacer(STARTS_PER_PASS);
  private readonly logger = new Logger("Outbox");
  /** Messages whose handlers returned while `reconcile` was reading. */
  private finishedMeanwhile?: Set<string>;
  private reconciledAt = -Infinity;
  /** The parties that it has claimed for, in order. */
  private readonly served = new LRUCache<string, true>({ max: 256 });

  constructor(
    @InjectRepository(MessageEntity)
    private readonly messages: Repository<MessageEntity>,
    private readonly repository: MessageRepository,
    private readonly holdings: Holdings,
    private readonly handlers: Handlers,
  ) {
    holdings.deliver = (message) => {
      holdings.committing.delete(message);
      holdings.messages.get(message.id)?.revoke();
      holdings.messages.set(message.id, message);
      holdings.occupy(message);
      this.pacer.start(() => void this.run(message));
    };
  }

  async runOnce(): Promise<void> {
    const { instanceId } = this.holdings;
    if (!instanceId) return;
    if (performance.now() - this.reconciledAt >= RECONCILE_MS) {
      this.reconciledAt = performance.now();
      await this.reconcile(instanceId);
    }
    for (let round = 0; round < ROUNDS_PER_POLL; round++) {
      const { queued } = this.holdings;
      const claimed = await this.claimDue(instanceId);
      if (claimed === 0 && queued === this.holdings.queued) return;
    }
  }

  async takeOwed(instanceId: string): Promise<void> {
    const ids = [...this.holdings.owed];
    const claimed = await this.repository.claimIfFree(instanceId, ids);
    for (const message of claimed) this.take(message);
  }

  /** Claims what this instance has places for. Resolves to how many it got. */
  private async claimDue(instanceId: string): Promise<number> {
    const { allowances, runIds, peers } = this.holdings;
    const scope = runIds ? [...runIds] : null;
    const sharers = runIds ? 1 : peers + 1;
    const demands = await this.repository.readDemand(scope, sharers > 1);
    const wanted = demands.map((demand) => {
      const allowance = allowances[demand.load];
      const count = allowance.plan(demand, sharers);
      return (allowance.reserved = Math.min(count, CLAIMS_PER_STATEMENT));
    });
    try {
      if (!this.holdings.instanceId || !wanted.some(Boolean)) return 0;
      const isContested = demands.some(
        ({ load, isMixed }) =>
          isMixed && allowances[load].hasQueue && allowances[load].reserved,
      );
      const claimed = await this.repository.claimDue(
        instanceId,
        scope,
        demands.map(({ load }) => load),
        wanted,
        isContested ? [...this.served.rkeys()] : undefined,
      );
      for (const message of claimed) {
        this.served.set(message.party, true);
        this.take(message);
      }
      return claimed.length;
    } finally {
      for (const load of LOADS) allowances[load].reserved = 0;
    }
  }

  /** Compares what runs here with what Postgres says that this instance holds. */
  private async reconcile(instanceId: string): Promise<void> {
    const { messages } = this.holdings;
    const running = [...messages.values()];
    const finished = (this.finishedMeanwhile = new Set());
    const rows = await this.repository
      .heldBy(instanceId)
      .finally(() => (this.finishedMeanwhile = undefined));
    const claims = new Map(rows.map((row) => [row.id, row]));
    for (const message of running) {
      if (finished.has(message.id)) continue;
      const claim = claims.get(message.id);
      if (claim?.epoch !== message.epoch) message.revoke();
      else if (claim.interrupted) message.drain();
    }
    // A claim whose commit went through, but whose answer was lost, has no handler yet.
    for (const { id } of this.holdings.committing) claims.delete(id);
    const unstarted = [...claims.keys()].filter(
      (id) => !messages.has(id) && !finished.has(id),
    );
    if (unstarted.length === 0) return;
    const found = await this.messages.findBy({
      id: In(unstarted),
      claimedBy: instanceId,
    });
    for (const message of found) this.take(message);
  }

  private take(claimed: ClaimedMessage): void {
    this.holdings.deliver(new HeldMessage(claimed));
  }

  private async run(message: HeldMessage): Promise<void> {
    try {
      await this.handlers.run(message);
    } catch (error) {
      this.logger.error(`${message.kind} was not settled: ${messageOf(error)}`);
    } finally {
      const { messages } = this.holdings;
      if (messages.get(message.id) === message) messages.delete(message.id);
      this.finishedMeanwhile?.add(message.id);
      message.dispose();
      this.holdings.vacate(message);
    }
  }
}
