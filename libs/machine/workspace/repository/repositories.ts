import { Cache, makeRoom, trimCache } from "#cache";
import {
  BaseComposer,
  type BaseOrder,
  type BaseRecord,
  BaseResolver,
  branchNamedBy,
  BundleArchive,
  type ComposedBase,
  type GitAddress,
  type RunSource,
  TargetBranch,
  upstreamAddress,
} from "#git";
import { reportingFullDisk } from "#process";
import { pathMatcher } from "#shapes";
import { MirroredRepository } from "./mirrored.repository.js";
import type { RunRepository } from "./repository.js";
import { Upstream } from "./upstream.js";

type Asker = Pick<RunSource, "hosting" | "project" | "signatures">;

/** The way in to git. Make one for each process. */
export class Repositories {
  private readonly cache = new Cache(trimCache);
  private readonly resolvers = new Map<string, BaseResolver>();

  /** Finds the commit that `ref` names in a path or URL, and copies it into the mirror. */
  resolveBase(
    repository: string,
    ref?: string,
    { hosting, project }: Asker = {},
  ): Promise<{ commit: string }> {
    return reportingFullDisk(async () => {
      await makeRoom();
      const { commit } = await this.basesOf(project).resolve(
        repository,
        ref,
        hosting,
      );
      return { commit };
    });
  }

  composeBase(
    repository: string,
    order: BaseOrder,
    { hosting, project, signatures }: Asker,
  ): Promise<ComposedBase> {
    return reportingFullDisk(() =>
      new BaseComposer({
        cache: this.cache,
        bases: this.basesOf(project),
        hosting,
        signatures,
      }).compose(repository, order),
    );
  }

  branchOf(
    repository: string,
    ref: string | undefined,
    { hosting }: Asker,
  ): Promise<string | undefined> {
    return branchNamedBy({ repository, cache: this.cache, hosting }, ref);
  }

  targetOf(
    repository: string,
    branch: string,
    {
      hosting,
      project,
      signatures,
      regenerated = [],
    }: Asker & Pick<RunSource, "regenerated">,
  ): TargetBranch {
    const bases = this.basesOf(project);
    return new TargetBranch(
      { repository, cache: this.cache, bases, hosting, signatures },
      branch,
      regenerated.length > 0 ? pathMatcher(regenerated) : undefined,
    );
  }

  /** Takes a run's base from the file that another machine's `bundleOfBase` wrote. */
  async importBase(
    source: RunSource,
    record: BaseRecord,
    file: string,
  ): Promise<void> {
    const { repository, base, bundles, project } = source;
    const mirror = this.basesOf(project).mirrorOf(repository, base);
    await mirror.open();
    // It comes with no history, so older refs would lead nowhere.
    const refs = Object.entries(record.refs ?? {}).filter(
      ([, id]) => id === base,
    );
    await mirror.markBase({
      ...record,
      shallow: [base],
      refs: Object.fromEntries(refs),
    });
    await new BundleArchive(mirror, base, bundles).takeInBase(file);
  }

  /** Touches no git until one of its methods is called. */
  forRun(source: RunSource): RunRepository {
    return new MirroredRepository(
      source,
      this.cache,
      this.basesOf(source.project),
    );
  }

  /** `hosted` is the repository's place on its hosting service. */
  async upstreamOf(source: RunSource, hosted: GitAddress): Promise<Upstream> {
    return new Upstream(
      new MirroredRepository(source, this.cache, this.basesOf(source.project)),
      await upstreamAddress(source.repository, hosted),
    );
  }

  /** Gives up any workspace that is still held. */
  close(): Promise<void> {
    return this.cache.close();
  }

  private basesOf(project = ""): BaseResolver {
    const bases =
      this.resolvers.get(project) ?? new BaseResolver(this.cache, project);
    this.resolvers.set(project, bases);
    return bases;
  }
}
