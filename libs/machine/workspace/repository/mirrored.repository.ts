import { Readable } from "node:stream";
import { type Cache, makeRoom } from "#cache";
import {
  assertCommit,
  BaseComposer,
  type BaseRecord,
  type BaseResolver,
  branchNames,
  BundleArchive,
  bundleOfBase,
  type Combined,
  Delivery,
  diffTrees,
  git,
  type ItemChange,
  listTree,
  type Made,
  type Merged,
  Merger,
  reaching,
  type RunMirror,
  type RunSource,
  streamGit,
} from "#git";
import { reportingFullDisk, toBytes, toText } from "#process";
import { type Change, pathMatcher } from "#shapes";
import { PooledWorkspace } from "../pooled.workspace.js";
import type { RunRepository, Workspace } from "./repository.js";

function mergerOf({ context, date, isRegenerated }: RunMirror): Merger {
  return new Merger(context, date, isRegenerated);
}

function mergedOf({ commit, stale = [] }: Made): Merged {
  return stale.length > 0 ? { commit, stale } : { commit };
}

export class MirroredRepository implements RunRepository {
  constructor(
    private readonly source: RunSource,
    private readonly cache: Cache,
    private readonly bases: BaseResolver,
  ) {}

  async merge(commits: string[]): Promise<Merged | undefined> {
    const { base } = this.source;
    const distinct = [...new Set(commits)].filter((commit) => commit !== base);
    if (distinct.length < 2) return { commit: distinct[0] ?? base };
    return this.using(distinct, async (run) => {
      const made = await mergerOf(run).merge(distinct);
      if (made) await this.store(run, made);
      return made && mergedOf(made);
    });
  }

  async combine(changes: ItemChange[]): Promise<Combined> {
    const { base } = this.source;
    const real = changes.filter(({ start, commit }) => start !== commit);
    if (real.length === 0) return { merged: true, commit: base };
    const commits = real.flatMap(({ start, commit }) => [start, commit]);
    return this.using(commits, async (run) => {
      const made = await mergerOf(run).combine(base, real);
      if ("later" in made) return { merged: false, conflict: made };
      const bundle = await this.store(run, made);
      return { merged: true, ...mergedOf(made), ...(bundle && { bundle }) };
    });
  }

  openWorkspace(commit: string): Promise<Workspace> {
    return this.using([commit], (run) => PooledWorkspace.open(run, commit));
  }

  changedPaths(
    from: string,
    to: string,
  ): ReturnType<RunRepository["changedPaths"]> {
    return this.using([from, to], async ({ context }) => {
      const edits = await diffTrees(context, from, to);
      return edits.map(({ path, before, after }) => ({
        path: toText(path),
        status: before ? (after ? "modified" : "deleted") : "added",
      }));
    });
  }

  async hasFile(path: string): Promise<boolean> {
    if (/^$|^\/|\0|(^|\/)\.\.(\/|$)/.test(path)) return false;
    return this.using([], async ({ context, base }) => {
      const files = await listTree(context, base.commit, [path]);
      return files.has(toBytes(path.replace(/^\.\//, "")));
    });
  }

  changedLines(from: string, to: string): Promise<number> {
    return this.using([from, to], async ({ context }) => {
      const rows = await git(context, [
        "diff-tree",
        "-r",
        "--numstat",
        "-M",
        from,
        to,
      ]);
      return [...rows.matchAll(/^(\S+)\t(\S+)\t/gm)].reduce(
        (sum, [, added, removed]) =>
          sum + (Number(added) + Number(removed) || 1),
        0,
      );
    });
  }

  diff(from: string, to: string, file?: string): Promise<Readable> {
    return this.using([from, to], ({ context }) => {
      // Git still quotes a name that holds a control character.
      const flags = [...context.flags, "-c", "core.quotePath=false"];
      const args = ["diff-tree", "-r", "--patch", "-M", "--binary", from, to];
      if (file)
        args.push(`--unified=${2 ** 29}`, "--", `:(top,literal)${file}`);
      return Readable.from(streamGit({ ...context, flags }, args), {
        objectMode: false,
      });
    });
  }

  describeBase(): Promise<BaseRecord> {
    return this.using([], ({ base }) => base);
  }

  bundleOfBase(): Promise<Readable> {
    return this.using([], (run) =>
      Readable.from(bundleOfBase(run), { objectMode: false }),
    );
  }

  receive(change: Change, bundle: AsyncIterable<Uint8Array>): Promise<string> {
    assertCommit(change.commit);
    return this.using([change.start], ({ archive }) =>
      archive.receive(change, bundle),
    );
  }

  deliver(
    commit: string,
    name: { goal: string; runId: string },
  ): Promise<string> {
    const names = branchNames(name.goal, name.runId);
    return this.delivering(commit, (delivery) => delivery.deliver(names));
  }

  async advance(branch: string, commit: string): Promise<string> {
    await this.delivering(commit, (delivery) => delivery.advance(branch));
    return branch;
  }

  private delivering<T>(
    commit: string,
    work: (delivery: Delivery) => Promise<T>,
  ): Promise<T> {
    const { repository, hosting } = this.source;
    const pushed = async (): Promise<string[]> =>
      (await this.changedPaths(this.source.base, commit)).map(
        ({ path }) => path,
      );
    return this.using([commit], ({ mirror, base }) =>
      reaching(repository, { hosting, pushed }, (hosted) =>
        work(new Delivery(mirror, base, commit, hosted)),
      ),
    );
  }

  private async store(
    { archive }: RunMirror,
    { commit, sources }: Made,
  ): Promise<string | undefined> {
    if (sources.length === 0) return undefined;
    return archive.save({ commit, prerequisites: [...new Set(sources)] });
  }

  /** Looks at the disk each time, because the cache may be deleted while a run goes on. */
  using<T>(
    commits: string[],
    work: (run: RunMirror) => T | Promise<T>,
  ): Promise<T> {
    return reportingFullDisk(async () => {
      const { repository, base: commit, date, bundles, hosting } = this.source;
      [commit, ...commits].forEach(assertCommit);
      await makeRoom();
      const mirror = this.bases.mirrorOf(repository, commit);
      const { cache, bases } = this;
      const { merged, signatures } = this.source;
      const record = await bases.ensure(mirror, commit, () =>
        merged
          ? new BaseComposer({ cache, bases, hosting, signatures }).restore(
              repository,
              commit,
              merged,
            )
          : bases.resolve(repository, commit, hosting),
      );
      const base = { ...record, merged };
      const archive = new BundleArchive(mirror, commit, bundles);
      await archive.restore(commits);
      const context = mirror.above(commit);
      const { regenerated } = this.source;
      const isRegenerated = regenerated?.length
        ? pathMatcher(regenerated)
        : undefined;
      return work({ mirror, base, date, context, archive, isRegenerated });
    });
  }
}
