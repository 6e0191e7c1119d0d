import { sqlStateOf } from "#database";

declare const types: unique symbol;

/**
 * A kind of effect. `Local` is what the committing instance may hand straight to the handler, to
 * spare it a read. It is never stored, so a handler must also work without it.
 */
export interface MessageKind<Payload, Local = never> {
  readonly name: string;
  readonly [types]?: [Payload, Local];
}

const declared = new Set<string>();

export function messageKind<Payload, Local = never>(
  name: string,
): MessageKind<Payload, Local> {
  declared.add(name);
  return { name };
}

export function declaredKinds(): string[] {
  return [...declared];
}

/**
 * What holding a message costs an instance. A `local` attempt starts processes on its machine, and
 * a `remote` one only waits for an answer. No capacity bounds `control` messages.
 */
export const LOADS = ["control", "local", "remote"] as const;
export type Load = (typeof LOADS)[number];

/** One instance's hold on a message. Each new claim raises the epoch. */
export interface Claim {
  readonly id: string;
  readonly epoch: number;
}

export interface ClaimedMessage<Payload = unknown> extends Claim {
  readonly kind: string;
  readonly runId: string | null;
  readonly payload: Payload;
  readonly load: Load;
}

export interface Delivery<
  Payload,
  Local = never,
> extends ClaimedMessage<Payload> {
  readonly local?: Local;
  /** Aborts with `"drain"` (stop, and keep the work) or `"revoke"` (the claim is gone). */
  readonly signal: AbortSignal;
  /** The same as a `LightSignal`. */
  readonly lightSignal: AbortSignal;
}

/** A handler that returns without settling its message has it settled by the relay. */
export type Handler<Payload, Local = never> = (
  delivery: Delivery<Payload, Local>,
) => Promise<void>;

/** One of the run's messages was parked, or its parked messages were put back. */
export const PARKING_CHANGED = messageKind<{ runId: string }>(
  "outbox.parkingChanged",
);

/** The SQLSTATE that `require_claims` raises. */
const CLAIM_LOST = "HD001";

/** Whether a commit was refused because it settled a message that its writer no longer holds. */
export function isClaimLost(error: unknown): boolean {
  return sqlStateOf(error) === CLAIM_LOST;
}
