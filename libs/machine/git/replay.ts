import type { Bytes } from "#process";
import type { Change } from "#shapes";
import { CommitWriter } from "./commit.writer.js";
import type { GitContext } from "./git.environment.js";
import {
  diffTrees,
  type Edit,
  type Entry,
  listTree,
  parentsOf,
} from "./tree.js";
import type { PathTest } from "./generated.files.js";
import { mergeTrees } from "./tree.merger.js";

/** With conflicts, `applied` holds their markers, and is not laid. */
interface Replayed {
  applied: Edit[];
  conflicts: Bytes[];
}

/** Lays changes over a commit, one after another, each as a three-way merge from its own start. */
export class Replay {
  /** Files to regenerate, which several changes have edited. */
  readonly stale = new Set<string>();
  /** How many files lie under each folder. */
  private readonly folders = new Map<Bytes, number>();
  /** What each edited path held on the first commit. */
  private readonly original = new Map<Bytes, Entry | undefined>();

  private constructor(
    private readonly context: GitContext,
    private readonly writer: CommitWriter,
    private readonly files: Map<Bytes, Entry>,
    private tip: string,
    private readonly isRegenerated?: PathTest,
    private readonly root?: string,
  ) {
    for (const path of files.keys()) this.count(path, 1);
  }

  static async onto(
    context: GitContext,
    date: Date,
    commit: string,
    isRegenerated?: PathTest,
    root?: string,
  ): Promise<Replay> {
    const files = await listTree(context, commit);
    const writer = new CommitWriter(context, date);
    return new Replay(context, writer, files, commit, isRegenerated, root);
  }

  /** Adds a commit unless the change is already there. On a conflict it adds nothing. */
  async apply(
    change: Pick<Change, "start"> & {
      edits: Edit[];
      message: string;
      author?: string;
    },
  ): Promise<Replayed> {
    const result = this.fits(change.edits)
      ? { applied: change.edits, conflicts: [] }
      : await this.mergeThreeWays(change.start, change.edits);
    if (result.conflicts.length === 0 && result.applied.length > 0) {
      for (const edit of result.applied) this.record(edit);
      this.tip = this.writer.draft(
        [this.tip],
        change.message,
        result.applied,
        change.author,
      );
    }
    return result;
  }

  /** All that has changed since the first commit. */
  netEdits(): Edit[] {
    return Array.from(this.original, ([path, before]) => {
      return { path, before, after: this.files.get(path) };
    }).filter(({ before, after }) => before !== after);
  }

  async finish(): Promise<string> {
    this.tip = (await this.writer.flush())(this.tip);
    return this.tip;
  }

  /** Where each path is still as the change found it, git's merge could only take its edits. */
  private fits(edits: Edit[]): boolean {
    return edits.every(
      ({ path, before }) =>
        this.files.get(path) === before &&
        !this.folders.get(path) &&
        !parentsOf(path).some((parent) => this.files.has(parent)),
    );
  }

  private async mergeThreeWays(
    start: string,
    edits: Edit[],
  ): Promise<Replayed> {
    // Git 2.39 cannot be told the merge base, so both sides become children of `start`.
    const ourDraft = this.writer.draft([this.tip, start], "Ours", []);
    const theirDraft = this.writer.draft([start], "Theirs", edits);
    const commitOf = await this.writer.flush();
    this.tip = commitOf(this.tip);
    const [ours, theirs] = [commitOf(ourDraft), commitOf(theirDraft)];
    const { context, isRegenerated } = this;
    const { tree, conflicts, stale } = await mergeTrees(
      context,
      ours,
      theirs,
      isRegenerated,
      this.root,
    );
    for (const path of stale) this.stale.add(path);
    return { applied: await diffTrees(context, this.tip, tree), conflicts };
  }

  private record({ path, after }: Edit): void {
    const before = this.files.get(path);
    if (!this.original.has(path)) this.original.set(path, before);
    this.count(path, (after ? 1 : 0) - (before ? 1 : 0));
    if (after) this.files.set(path, after);
    else this.files.delete(path);
  }

  private count(path: Bytes, files: number): void {
    for (const parent of parentsOf(path)) {
      this.folders.set(parent, (this.folders.get(parent) ?? 0) + files);
    }
  }
}
