import { setTimeout as sleep } from "node:timers/promises";

/** Past this, the time may be going on tests, which leave nothing for an agent. */
const PATIENCE_MS = 3 * 60_000;

/** Counted from the first that waits for a check, or a long one would hold up each later wave too. */
const deadlines = new WeakMap<Promise<void>, number>();

/** Waits for the base's check, until the signal or the end of the patience that all its waiters share. */
export async function awaitFirstBuild(
  check: Promise<void> | undefined,
  waiter: { signal: AbortSignal; onWait: (isWaiting: boolean) => void },
  patienceMs = PATIENCE_MS,
): Promise<void> {
  if (!check) return;
  const deadline = deadlines.get(check) ?? performance.now() + patienceMs;
  deadlines.set(check, deadline);
  const leftMs = deadline - performance.now();
  if (leftMs <= 0) return;
  waiter.onWait(true);
  const done = new AbortController();
  const signal = AbortSignal.any([waiter.signal, done.signal]);
  const patience = sleep(leftMs, undefined, { signal });
  await Promise.race([check, patience]).catch(() => {});
  done.abort();
  waiter.onWait(false);
}
