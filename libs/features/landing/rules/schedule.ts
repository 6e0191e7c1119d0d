import { commitOf, type Entry, type Queue, remove } from "./queue.js";

/** More runs in one check make a failure likelier than the saving is worth. */
const LARGEST_BATCH = 32;

export interface FutureCheck {
  commit: string;
  /** The runs that this future adds to the target, whose criteria are checked too. */
  runIds: string[];
  /** All the runs ahead of the last one have passed. */
  isAlone: boolean;
}

interface Ejection {
  runId: string;
  /** `dependency`: a run that it builds on was ejected. */
  cause: "conflict" | "check" | "dependency";
}

interface Schedule {
  queue: Queue;
  ejected: Ejection[];
  /** A check that is running, and that no entry of the queue is `checking`, is to be stopped. */
  start: FutureCheck[];
  /** The furthest future that has passed. The target may move to it. */
  land?: string;
}

/**
 * Decides what a queue does next. It checks the whole batch, and with the places that are left,
 * halves of it, so that a failure is already partly bisected. After a failure, every place goes
 * to the runs ahead of it, until one run stands alone on a future that has passed.
 */
export function schedule(queue: Queue, concurrency: number): Schedule {
  const culprit = culpritOf(queue);
  if (culprit) {
    const { queue: rest, removed } = remove(queue, culprit.runId);
    const dependents = removed
      .slice(1)
      .map((runId) => ({ runId, cause: "dependency" }) as const);
    const after = schedule(rest, concurrency);
    return { ...after, ejected: [culprit, ...dependents, ...after.ejected] };
  }
  const built = queue.entries.filter(commitOf);
  const { passed, failed } = boundsOf(built, queue.isOneByOne);
  const choose = queue.isOneByOne ? everyPosition : positionsToCheck;
  const wanted = new Set(
    choose(built, passed, failed, concurrency).map((index) => built[index]),
  );
  const start: FutureCheck[] = [];
  const entries = queue.entries.map((entry): Entry => {
    const commit = commitOf(entry);
    const isChecking = entry.future.state === "checking";
    if (!commit || wanted.has(entry) === isChecking) return entry;
    if (isChecking) return { ...entry, future: { state: "built", commit } };
    const index = built.indexOf(entry);
    start.push({
      commit,
      isAlone: index === passed + 1,
      runIds: built.slice(0, index + 1).map(({ runId }) => runId),
    });
    return { ...entry, future: { state: "checking", commit } };
  });
  const furthest = built[queue.isOneByOne ? Math.min(passed, 0) : passed];
  return {
    queue: { ...queue, entries },
    ejected: [],
    start,
    land: furthest && commitOf(furthest),
  };
}

/** The last future that passed, and the first failure after it. Each is -1 if there is none. */
function boundsOf(
  built: Entry[],
  isOneByOne?: boolean,
): { passed: number; failed: number } {
  const passed = lastPassedOf(built, isOneByOne);
  const failed = built.findIndex(
    ({ future }, index) => index > passed && future.state === "failed",
  );
  return { passed, failed };
}

/** A run is to blame only once everything ahead of it has passed. */
function culpritOf({ entries, isOneByOne }: Queue): Ejection | undefined {
  const passed = lastPassedOf(entries, isOneByOne);
  for (const [index, { runId, future }] of entries.entries()) {
    if (future.state === "conflicted") return { runId, cause: "conflict" };
    if (index <= passed) continue;
    return future.state === "failed" && future.isDecisive
      ? { runId, cause: "check" }
      : undefined;
  }
  return undefined;
}

/** Where the target stops at every future, a pass counts only once all before it have passed too. */
function lastPassedOf(entries: Entry[], isOneByOne?: boolean): number {
  const hasPassed = ({ future }: Entry): boolean => future.state === "passed";
  if (!isOneByOne) return entries.findLastIndex(hasPassed);
  const open = entries.findIndex((entry) => !hasPassed(entry));
  return (open < 0 ? entries.length : open) - 1;
}

function everyPosition(
  built: Entry[],
  passed: number,
  failed: number,
  concurrency: number,
): number[] {
  if (failed === passed + 1) return [failed];
  return built
    .slice(0, failed < 0 ? undefined : failed)
    .flatMap(({ future }, index) => (future.state === "passed" ? [] : index))
    .slice(0, concurrency);
}

function positionsToCheck(
  built: Entry[],
  passed: number,
  failed: number,
  concurrency: number,
): number[] {
  if (failed === passed + 1) return [failed];
  const end =
    failed < 0 ? Math.min(built.length - 1, passed + LARGEST_BATCH) : failed;
  const chosen = built.flatMap(({ future }, index) =>
    future.state === "checking" && index > passed && index <= end ? index : [],
  );
  if (
    failed < 0 &&
    end > passed &&
    !chosen.includes(end) &&
    chosen.length < concurrency
  )
    chosen.push(end);
  while (chosen.length < concurrency) {
    const middle = middleOfWidestGap([passed, ...chosen, end]);
    if (middle === undefined) break;
    chosen.push(middle);
  }
  return chosen;
}

function middleOfWidestGap(points: number[]): number | undefined {
  const sorted = points.toSorted((a, b) => a - b);
  let widest = { width: 1, from: 0 };
  for (const [index, from] of sorted.entries()) {
    const width = (sorted[index + 1] ?? from) - from;
    if (width > widest.width) widest = { width, from };
  }
  return widest.width > 1
    ? widest.from + Math.floor(widest.width / 2)
    : undefined;
}
