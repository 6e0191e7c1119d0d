import { Injectable } from "@nestjs/common";
import { LRUCache } from "lru-cache";

/** One owner's part of a run's state. */
export interface RunPart<Value> {
  name: string;
  /** Counted in plan nodes, so that a few large runs or many small ones fit. */
  sizeOf(value: Value): number;
}

export interface Cached<Value> {
  version: number;
  value: Value;
}

/**
 * The one cache of run state that changes. Its rule: an entry is a part as it was committed at one
 * version of its run. It is given only for that version or a later one, and for a later one its
 * owner must find out what has changed since.
 */
@Injectable()
export class RunCache {
  private readonly entries = new LRUCache<string, Cached<unknown>>({
    maxSize: 80_000,
  });

  get<Value>(
    part: RunPart<Value>,
    runId: string,
    version = Infinity,
  ): Cached<Value> | undefined {
    const entry = this.entries.get(part.name + runId);
    if (!entry || entry.version > version) return undefined;
    // Only `set` stores an entry, and the same part gives it its type there.
    return entry as Cached<Value>;
  }

  set<Value>(part: RunPart<Value>, runId: string, entry: Cached<Value>): void {
    const size = part.sizeOf(entry.value);
    this.entries.set(part.name + runId, entry, { size });
  }

  /** For a part that a transaction is about to change, so that a failure leaves nothing behind. */
  delete<Value>(part: RunPart<Value>, runId: string): void {
    this.entries.delete(part.name + runId);
  }
}
