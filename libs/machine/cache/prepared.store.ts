import {
  closeSync,
  existsSync,
  fstatSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { uptime } from "node:os";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  ageOf,
  discard,
  hasCode,
  homeFolder,
  homePath,
  kibOf,
  newestFirst,
  publishFolder,
  tryLock,
} from "#process";
import type { Cache } from "./cache.js";

const DAY_MS = 24 * 3_600_000;
const ASK_AGAIN_MS = 250;
/** The states of agents' commits have caps of their own, so that a large run pushes out no base. */
const CAPS = {
  base: { count: 32, kib: 20 * 1024 * 1024, unusedMs: 7 * DAY_MS },
  work: { count: 16, kib: 5 * 1024 * 1024, unusedMs: DAY_MS },
};

/** Whether a state was made from a run's base, or from a commit that holds agents' work. */
type Origin = keyof typeof CAPS;

/** A state that nothing removes until it is released. */
export interface Held<Facts> {
  folder: string;
  facts: Facts;
  release(): void;
}

interface Waiter {
  signal: AbortSignal;
  onWait: (isWaiting: boolean) => void;
}

/** This process takes each lock once, because that costs a child process. */
const holds = new Map<string, { descriptor: number; count: number }>();
const turns = new Map<string, Promise<unknown>>();

/** Undefined where the state is gone, or another process has a lock that excludes this one. */
function lock(
  folder: string,
  mode: "shared" | "exclusive",
): number | undefined {
  const file = join(folder, "lock");
  try {
    const descriptor = tryLock(file, mode);
    if (descriptor === undefined) return undefined;
    const current = statSync(file, { throwIfNoEntry: false });
    if (current?.ino === fstatSync(descriptor).ino) return descriptor;
    closeSync(descriptor);
    return undefined;
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    throw error;
  }
}

function takeTurn(file: string): number | undefined {
  if (turns.has(file)) return undefined;
  homeFolder("cache", "turns");
  const descriptor = tryLock(file, "exclusive");
  // A file with no name was removed by its last holder, and another may have locked the new one.
  if (descriptor === undefined || fstatSync(descriptor).nlink > 0)
    return descriptor;
  closeSync(descriptor);
  return undefined;
}

/** The most recently used comes first. */
function statesOf(origin: Origin): string[] {
  return newestFirst(homePath("cache", "prepared", origin));
}

function factsIn<Facts>(folder: string): Facts | undefined {
  try {
    const text = readFileSync(join(folder, "facts.json"), "utf8");
    return JSON.parse(text) as Facts;
  } catch {
    return undefined;
  }
}

/**
 * Folders that are written once, under a key, and shared by every process of the home. A state gets
 * its name only when it is whole, so a kill leaves none or all of it.
 */
export class PreparedStore<Facts> {
  constructor(
    private readonly cache: Cache,
    private readonly origin: Origin,
  ) {}

  hold(key: string): Held<Facts> | undefined {
    const folder = this.folderOf(key);
    let hold = holds.get(folder);
    if (!hold) {
      const descriptor = lock(folder, "shared");
      if (descriptor === undefined) return undefined;
      holds.set(folder, (hold = { descriptor, count: 0 }));
    }
    const taken = hold;
    taken.count++;
    const release = (): void => {
      if (--taken.count > 0) return;
      holds.delete(folder);
      closeSync(taken.descriptor);
    };
    const facts = factsIn<Facts>(folder);
    if (!facts) return void release();
    utimesSync(folder, new Date(), new Date());
    return { folder, facts, release };
  }

  /** Holds the most recently used state that is wanted. */
  holdLatest(isWanted: (facts: Facts) => boolean): Held<Facts> | undefined {
    const folder = statesOf(this.origin).find((each) => {
      const facts = factsIn<Facts>(each);
      return facts && isWanted(facts);
    });
    return folder === undefined ? undefined : this.hold(basename(folder));
  }

  /** `fill` writes the state into a draft. Where another process was first, its state is the one held. */
  async publish(
    key: string,
    fill: (draft: string) => Promise<Facts>,
  ): Promise<Held<Facts> | undefined> {
    const held = await this.cache.withScratch(async (scratch) => {
      const draft = join(scratch, "state");
      mkdirSync(draft);
      const facts = await fill(draft);
      writeFileSync(join(draft, "facts.json"), JSON.stringify(facts));
      // It is locked before it has a name, so that no trim takes it from its maker.
      const descriptor = lock(draft, "shared");
      try {
        homeFolder("cache", "prepared", this.origin);
        publishFolder(draft, this.folderOf(key));
        return this.hold(key);
      } finally {
        if (descriptor !== undefined) closeSync(descriptor);
      }
    });
    this.cache.trimNow();
    return held;
  }

  /**
   * Holds the state, and calls `make` if it is missing. Of all who ask at once, in any process, one
   * makes it and the rest wait. If that one fails or dies, the next tries. Undefined once aborted.
   */
  async obtain<Made>(
    key: string,
    make: () => Promise<Made>,
    { signal, onWait }: Waiter,
  ): Promise<Held<Facts> | Made | undefined> {
    const file = homePath("cache", "turns", key);
    let held: Held<Facts> | undefined;
    let turn: number | undefined;
    let hasWaited = false;
    try {
      while (!signal.aborted && !(held = this.hold(key))) {
        if ((turn = takeTurn(file)) !== undefined) break;
        if (!hasWaited) onWait((hasWaited = true));
        const pause = sleep(ASK_AGAIN_MS);
        await Promise.race([turns.get(file) ?? pause, pause]);
      }
    } finally {
      if (hasWaited) onWait(false);
    }
    if (turn === undefined) return held;
    const descriptor = turn;
    const work = async (): Promise<Held<Facts> | Made> =>
      this.hold(key) ?? make();
    const made = work().finally(() => {
      turns.delete(file);
      rmSync(file, { force: true });
      closeSync(descriptor);
    });
    turns.set(file, Promise.allSettled([made]));
    return made;
  }

  private folderOf(key: string): string {
    return homePath("cache", "prepared", this.origin, key);
  }
}

/** What is cheapest to lose comes first. */
export function preparedStates(): string[] {
  return [...statesOf("base"), ...statesOf("work")].reverse();
}

export async function removeUnlessHeld(folder: string): Promise<void> {
  const descriptor = holds.has(folder) ? undefined : lock(folder, "exclusive");
  if (descriptor === undefined) return;
  await discard(folder).finally(() => closeSync(descriptor));
}

/** A state never changes, so it is measured once. */
async function sizeOf(folder: string): Promise<number> {
  const file = join(folder, "kib");
  if (!existsSync(file)) writeFileSync(file, String(await kibOf([folder])));
  return Number(readFileSync(file, "utf8"));
}

/** Keeps the most recently used. */
export async function trimPrepared(): Promise<void> {
  for (const origin of ["base", "work"] as const) {
    const { count, kib, unusedMs } = CAPS[origin];
    let total = 0;
    for (const [at, folder] of statesOf(origin).entries()) {
      // No state is trusted after a restart of the machine.
      const isOld = ageOf(folder) > Math.min(unusedMs, uptime() * 1000);
      total += await sizeOf(folder).catch(() => 0);
      // The latest stays whatever its size, or a large project would never be prepared.
      if (isOld || at >= count || (at > 0 && total > kib)) {
        await removeUnlessHeld(folder);
      }
    }
  }
}
