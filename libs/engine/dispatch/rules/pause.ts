import type { AttemptOutcome, Deferrals, Problem, RunLimits } from "#shapes";

/** An attempt that loses its host or its answer this often is probably the cause. */
export const MOST_INTERRUPTIONS = 10;
export const FIRST_PAUSE_MS = 250;
/** A prerequisite gets about four seconds to appear before the run says that it is blocked. */
const QUIET_DEFERRALS = 4;
const LONGEST_PAUSE_MS = 60_000;
/** Probing for a prerequisite costs nothing, unlike starting an agent. */
const LONGEST_PROBE_PAUSE_MS = 5_000;

/** However short the wall time, an agent may ask this often to be tried later. */
const FREE_REFUSALS = 10;

const AGENT_BUSY: Problem = {
  code: "agent_busy",
  message:
    "The agent has asked to be tried later for as long as limits.wallTime. Find out why, then resume the run.",
};

interface Pause {
  /** Missing where the work waits for a person. */
  delayMs?: number;
  /** What the run shows meanwhile. */
  blocker?: Problem;
  counts: Deferrals;
}

/** How long deferred work waits. A provider's limit ends by itself, but an agent's refusals may not. */
export function pauseAfter(
  { deferrals, refusedMs = 0 }: Deferrals,
  deferral: Extract<AttemptOutcome, { status: "deferred" }>,
  { now, limits }: { now: number; limits: RunLimits },
): Pause {
  const { blocker, isLasting, retryAt } = deferral;
  const isRefusal = deferral.isRefusal ?? (!blocker && retryAt === undefined);
  if (isRefusal && deferrals >= FREE_REFUSALS && refusedMs >= limits.wallTimeMs)
    return {
      blocker: AGENT_BUSY,
      counts: { deferrals: 0, refusedMs: undefined },
    };
  const delayMs =
    retryAt === undefined
      ? backOff(deferrals, blocker && LONGEST_PROBE_PAUSE_MS)
      : Math.max(retryAt - now, FIRST_PAUSE_MS);
  return {
    delayMs,
    blocker: isLasting || deferrals >= QUIET_DEFERRALS ? blocker : undefined,
    counts: {
      deferrals: deferrals + 1,
      refusedMs: isRefusal ? refusedMs + delayMs : undefined,
    },
  };
}

export function backOff(times: number, longestMs = LONGEST_PAUSE_MS): number {
  return Math.min(FIRST_PAUSE_MS * 2 ** times, longestMs);
}
