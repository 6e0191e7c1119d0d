import type { Readable } from "node:stream";
import type { Change, MergeConflict } from "#shapes";
import type { SignatureStore } from "./commit.signer.js";
import type { Hosting } from "./hosting.js";

/** Where one run keeps its results. Each bundle is filed under its tip commit. */
export interface BundleStore {
  /** Resolves to the bundle's SHA-256 once it is durable. Saving a commit twice is harmless. */
  save(commit: string, bundle: AsyncIterable<Uint8Array>): Promise<string>;
  open(commit: string): Promise<Readable | undefined>;
}

/** What is needed to rebuild a run's commits on any machine. */
export interface RunSource {
  /** The id of the project, whose commits no other project sees. */
  project?: string;
  /** A path or a git URL. */
  repository: string;
  base: string;
  /** What the base is a merge of, where the repository does not have it. */
  merged?: string[];
  /** Those of the project's merges, such as that one. */
  signatures?: SignatureStore;
  /** Dates every commit that Heddle makes, so that equal work gives equal commits. */
  date: Date;
  bundles: BundleStore;
  hosting?: Hosting;
  /** Globs of the files that are made again, never merged. */
  regenerated?: string[];
}

export interface ItemChange extends Change {
  itemId: string;
  /** The message of the item's commit in the delivered history. */
  message: string;
  /** `NAME <EMAIL>`, where a person made it. */
  author?: string;
}

export interface Merged {
  commit: string;
  /** Files that several sides changed, and that are out of date until they are regenerated. */
  stale?: string[];
}

export type Combined =
  | ({ merged: true; bundle?: string } & Merged)
  | { merged: false; conflict: MergeConflict };

/** A file from which a secret was taken out. With no `name` or `origin`, an earlier capture did that. */
export interface Leak {
  /** As it was stored. */
  path: string;
  inName: boolean;
  name?: string;
  origin?: string;
}
