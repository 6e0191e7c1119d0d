import { RESERVE, type Space } from "#process";

/** What one piece of work has done to the disk. */
interface Use {
  freeAtStart: Space;
  written: Space;
}

/** Stopping work that wrote less than this part of the reserve would free too little to matter. */
const SLIGHT = 1 / 32;

/**
 * Who must stop, now that the disk has run out of `kind`. `uses` has the oldest first.
 *
 * The hog has written far more than any other, while Heddle's work as a whole took most of what
 * was free. If there is none, the youngest of the large ones gives way, so that the oldest ends.
 */
export function whoGivesWay<T extends Use>(
  uses: T[],
  free: Space,
  kind: keyof Space,
): { use: T; isHog: boolean } | undefined {
  const sizes = uses.map(({ written }) => written[kind]);
  const most = Math.max(RESERVE[kind] * SLIGHT, ...sizes);
  const large = uses.filter(({ written }) => written[kind] > most / 2);
  const use = large.at(-1);
  if (!use) return undefined;
  const together = sizes.reduce((sum, size) => sum + size);
  const taken = use.freeAtStart[kind] - free[kind];
  const isHog =
    large.length === 1 && most >= RESERVE[kind] / 2 && together > taken / 2;
  return { use, isHog };
}
