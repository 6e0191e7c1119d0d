import { WAKE } from "#coordination";
import type { Transaction } from "#database";
import type { FutureOrder } from "#git";
import type { Outbox } from "#outbox";
import { present, type Problem, type RunLanding } from "#shapes";
import type { Approver } from "./landing.authority.js";
import { CATCH_UP, CHECK_FUTURE, PASS, type QueueAddress } from "./messages.js";
import type { LandingOrder, QueueState } from "./queue.entity.js";
import { commitOf, enqueue, moveTip, remove } from "./rules/queue.js";
import { type FutureCheck, schedule } from "./rules/schedule.js";

type Standing = Omit<RunLanding, "target">;

/** A queue under its row lock. `LandingQueues` saves it, and tells its runs, with the transaction. */
export class LockedQueue {
  /** The runs that this transaction has taken out of the queue. */
  private readonly endings = new Map<string, Standing>();
  /** The commits that now stand for runs, each with the repair that made it, if one did. */
  readonly caughtUp = new Map<string, { commit: string; repairs: string[] }>();
  /** On whose approval the runs that this transaction landed did so. */
  readonly approvers = new Map<string, LandingOrder>();

  constructor(
    readonly tx: Transaction,
    readonly address: QueueAddress,
    readonly state: QueueState,
    private readonly outbox: Outbox,
  ) {}

  orderOf(runId: string): LandingOrder {
    return present(this.state.orders[runId], "a landing order");
  }

  /** A branch of a checkout and the forge's branch of that name share one queue, and take turns with it. */
  takes(upstream: string | undefined): boolean {
    const { state } = this;
    return (
      state.upstream === upstream || Object.keys(state.orders).length === 0
    );
  }

  add(runId: string, order: LandingOrder, upstream?: string): void {
    this.state.upstream = upstream;
    this.state.queue.isOneByOne = upstream !== undefined;
    const { queue, orders } = this.state;
    orders[runId] = order;
    // Those that build on it line up again, behind it.
    for (const { runId: id } of queue.entries) {
      if (this.orderOf(id).holds.includes(runId))
        this.state.queue = remove(this.state.queue, id).queue;
    }
    this.lineUp();
  }

  moveTip(tip: string): void {
    const { queue, landed } = moveTip(this.state.queue, tip);
    if (tip !== this.state.queue.tip) delete this.state.ready;
    this.state.queue = queue;
    for (const runId of landed) this.land(runId, { commit: tip });
  }

  /** Also for a run that got into the target in another way, such as a merge by hand. */
  land(runId: string, how: Pick<RunLanding, "commit" | "error">): void {
    const { orders, queue } = this.state;
    const ending = { state: "landed", ...how } as const;
    for (const id of this.orderOf(runId).holds)
      if (!orders[id] && !this.endings.has(id)) this.endings.set(id, ending);
    const order = this.orderOf(runId);
    if (!order.pull) this.approvers.set(runId, order);
    this.end(runId, ending);
    const entries = queue.entries.filter((entry) => entry.runId !== runId);
    this.state.queue = { ...queue, entries };
    this.lineUp();
  }

  eject(runId: string, error: Problem): void {
    const { state } = this;
    if (!state.orders[runId]) return;
    const { clashesWith = [] } = this.orderOf(runId).setback ?? {};
    state.queue = remove(state.queue, runId).queue;
    delete state.ready;
    this.end(runId, {
      state: "ejected",
      error,
      ...(clashesWith.length > 0 && { clashesWith }),
    });
    const message = `It builds on the run ${runId}, which was ejected. Land that one first.`;
    for (const [id, { holds }] of Object.entries(state.orders))
      if (holds.includes(runId))
        this.eject(id, { code: "prerequisite_ejected", message });
  }

  /** The run's branch has moved to a commit that holds the target, which lands in its place. */
  noteCaughtUp(runId: string, commit: string, ...repairs: string[]): void {
    const order = this.orderOf(runId);
    order.commit = commit;
    order.holds.push(...repairs);
    order.repairedBy = repairs[0] ?? order.repairedBy;
    this.caughtUp.set(runId, { commit, repairs });
  }

  bringBack(runId: string, approver?: Approver): void {
    const order = this.orderOf(runId);
    Object.assign(order, approver, { aside: undefined, isBack: true });
    this.lineUp();
  }

  /** Sets aside, starts and stops what the rule says. Returns what may land. */
  schedule(concurrency: number): FutureOrder | undefined {
    const { tx, state, outbox } = this;
    const { queue, ejected, start, land } = schedule(state.queue, concurrency);
    state.queue = queue;
    for (const { runId, cause } of ejected)
      if (cause !== "dependency") this.setAside(runId);
    this.sendCatchUps();
    const kept = queue.entries.flatMap(({ future }) =>
      future.state === "checking" ? future.commit : [],
    );
    for (const [commit, id] of Object.entries(state.checks)) {
      if (kept.includes(commit) && !start.some((one) => one.commit === commit))
        continue;
      outbox.withdraw(tx, id);
      delete state.checks[commit];
    }
    // Where checks must take turns, the one that lands most goes first.
    for (const check of start.toReversed()) this.send(check, land);
    if (state.ready !== land) delete state.ready;
    return land === undefined ? undefined : this.futureOf(land);
  }

  /**
   * Replaces the queue's one pass, which stops it if it is under way. The message goes under one of
   * the runs, so that a command which hosts a server for those runs relays it too.
   */
  requestPass(delayMs = 0): void {
    const { tx, state, outbox } = this;
    if (state.passId) outbox.withdraw(tx, state.passId);
    const runId = Object.keys(state.orders).at(-1);
    state.passId =
      runId && outbox.send(tx, PASS, { runId, delayMs, payload: this.address });
    if (runId) return;
    for (const id of Object.values(state.checks)) outbox.withdraw(tx, id);
    Object.assign(state, {
      checks: {},
      obstacle: undefined,
      outage: undefined,
      ready: undefined,
    });
  }

  wake(runId: string): void {
    this.outbox.send(this.tx, WAKE, { runId, payload: { runId } });
  }

  /** How each run stands. A repair stands as the run that it repairs. */
  landings(): Map<string, RunLanding> {
    const { target } = this.address;
    const waiting = Object.entries(this.state.orders).flatMap(([id, order]) => {
      const standing = this.standingOf(id, order);
      return [id, order.repairedBy ?? id].map(
        (one) => [one, standing] as const,
      );
    });
    return new Map(
      [...this.endings, ...waiting].map(([id, standing]) => [
        id,
        { ...standing, target },
      ]),
    );
  }

  /** A run is `checking` from the first check that covers it. */
  private standingOf(runId: string, order: LandingOrder): Standing {
    const { queue, obstacle } = this.state;
    const position = queue.entries.findIndex((one) => one.runId === runId);
    const covered = queue.entries.findLastIndex(
      ({ future }) => future.state === "checking",
    );
    const error = order.aside ? order.setback?.error : obstacle;
    const repair = order.aside?.repairId ?? order.repairedBy;
    return {
      state: position >= 0 && position <= covered ? "checking" : "queued",
      ...(error && { error }),
      ...(repair && { repair }),
    };
  }

  private isInLine(runId: string): boolean {
    return this.state.queue.entries.some((entry) => entry.runId === runId);
  }

  /** Gives an entry to each order that needs one, after those that it builds on. */
  private lineUp(): void {
    const { state } = this;
    for (let hasGrown = true; hasGrown;) {
      hasGrown = false;
      for (const [runId, order] of Object.entries(state.orders)) {
        if (order.aside || this.isInLine(runId)) continue;
        const buildsOn = order.holds.filter((id) => id in state.orders);
        if (!buildsOn.every((id) => this.isInLine(id))) continue;
        state.queue = enqueue(state.queue, runId, buildsOn, order.isBack);
        hasGrown = true;
      }
    }
  }

  private setAside(runId: string): void {
    const order = this.state.orders[runId];
    if (!order) return;
    const { error, isRepairable } = present(order.setback, "a setback");
    if (!isRepairable && !order.pull) return this.eject(runId, error);
    const { entries } = this.state.queue;
    const passed = entries.findLastIndex(
      ({ future }) => future.state === "passed",
    );
    const after = entries.slice(0, passed + 1).map((entry) => entry.runId);
    Object.assign(order, { aside: { after }, isBack: undefined });
  }

  /** Runs that conflict in one file are put right one after another, or each would undo the next. */
  private sendCatchUps(): void {
    const { tx, state, address, outbox } = this;
    const orders = Object.entries(state.orders);
    for (const [runId, { aside, setback, pull }] of orders) {
      if (!aside || aside.messageId) continue;
      const isBehind = orders.some(([id, other]) => {
        const sharesFile = other.setback?.paths?.some((path) =>
          setback?.paths?.includes(path),
        );
        return this.isInLine(id)
          ? aside.after.includes(id) || (other.isBack && sharesFile)
          : other.aside?.messageId && sharesFile;
      });
      if (isBehind) continue;
      if (pull) {
        aside.isDue = true;
        this.wake(runId);
        continue;
      }
      aside.messageId = outbox.send(tx, CATCH_UP, {
        runId,
        load: "local",
        party: address.projectId,
        payload: { ...address, runId, tip: state.queue.tip },
      });
    }
  }

  private send(
    { commit, runIds, isAlone }: FutureCheck,
    passed: string | undefined,
  ): void {
    const { tx, state, address, outbox } = this;
    const holds = runIds.flatMap((runId) => this.orderOf(runId).holds);
    state.checks[commit] = outbox.send(tx, CHECK_FUTURE, {
      runId: runIds.at(-1),
      load: "local",
      party: address.projectId,
      payload: {
        ...{ ...address, runIds, holds, isAlone },
        upstream: state.upstream,
        future: this.futureOf(commit),
        base: this.futureOf(passed ?? state.queue.tip),
      },
    });
  }

  private futureOf(commit: string): FutureOrder {
    const { tip, entries } = this.state.queue;
    const built = entries.filter(commitOf);
    const incoming = built
      .slice(0, built.findIndex((entry) => commitOf(entry) === commit) + 1)
      .map(({ runId }) => this.orderOf(runId))
      .map(({ commit, message, sign }) => ({ commit, message, sign }));
    return { tip, incoming, commit };
  }

  private end(runId: string, ending: Standing): void {
    const { aside, repairedBy } = this.orderOf(runId);
    const repair = aside?.repairId ?? repairedBy;
    if (aside?.messageId) this.outbox.withdraw(this.tx, aside.messageId);
    for (const id of [runId, repairedBy ?? runId])
      this.endings.set(id, { ...ending, ...(repair && { repair }) });
    delete this.state.orders[runId];
  }
}
