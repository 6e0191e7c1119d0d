import { LightSignal } from "./light-signal.js";
import type { ClaimedMessage, Delivery, Load } from "./message.js";

/** How long work may go on after it has been asked to stop. */
const DRAIN_GRACE_MS = 3_000;

/** A message that this instance has claimed, from the claim until its handler returns. */
export class HeldMessage implements Delivery<unknown, unknown> {
  readonly id: string;
  readonly epoch: number;
  readonly kind: string;
  readonly runId: string | null;
  readonly payload: unknown;
  readonly load: Load;
  /** Its row is gone, or its claim is, so the relay has nothing left to do for it. */
  settled = false;
  /** Its work goes on elsewhere, so an instance that stops only lets go of it. */
  detached = false;
  /** Its work cannot start again by itself, so an instance that is cut off does not end it. */
  unrepeatable = false;
  readonly lightSignal = new LightSignal();
  /** It makes its signal only when that is first asked for. */
  private readonly controller = new AbortController();
  private grace?: NodeJS.Timeout;

  constructor(
    message: ClaimedMessage,
    readonly local?: unknown,
  ) {
    this.id = message.id;
    this.epoch = message.epoch;
    this.kind = message.kind;
    this.runId = message.runId;
    this.payload = message.payload;
    this.load = message.load;
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  drain(): void {
    this.grace ??= setTimeout(() => this.halt(), DRAIN_GRACE_MS);
  }

  /** Has the handler stop now, and keep its work. */
  halt(): void {
    this.abort("drain");
  }

  revoke(): void {
    if (this.settled) return;
    this.settled = true;
    this.abort("revoke");
  }

  dispose(): void {
    clearTimeout(this.grace);
  }

  private abort(reason: "drain" | "revoke"): void {
    this.lightSignal.abort(reason);
    this.controller.abort(reason);
  }
}
