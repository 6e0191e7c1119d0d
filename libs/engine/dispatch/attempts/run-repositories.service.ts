import { Injectable, type OnApplicationShutdown } from "@nestjs/common";
import type { Selection } from "#coordination";
import {
  type BaseOrder,
  checkoutOf,
  type ComposedBase,
  type Hosting,
  type TargetBranch,
  upstreamAddress,
} from "#git";
import { Bundles } from "#journal";
import { present, regenerationsOf, type Settings } from "#shapes";
import { Repositories } from "#workspace";
import { Plugins } from "../plugins.service.js";
import type { RunGit } from "./run-git.js";
import { Seals } from "./seals.service.js";

@Injectable()
export class RunRepositories implements OnApplicationShutdown {
  private readonly repositories = new Repositories();

  constructor(
    private readonly bundles: Bundles,
    private readonly plugins: Plugins,
    private readonly seals: Seals,
  ) {}

  async resolveBase(
    project: string,
    repository: string,
    ref: string | undefined,
    settings: Settings,
  ): Promise<NonNullable<Selection["base"]>> {
    const asker = { project, hosting: this.hostingFor(settings) };
    const [{ commit }, branch] = await Promise.all([
      this.repositories.resolveBase(repository, ref, asker),
      this.repositories.branchOf(repository, ref, asker),
    ]);
    return { repository, commit, ...(branch && { branch }) };
  }

  /** A base that holds the work of other runs. It counts as taken from the default branch. */
  async composeBase(
    project: string,
    repository: string,
    order: BaseOrder,
    settings: Settings,
  ): Promise<ComposedBase & { branch?: string }> {
    const asker = { project, hosting: this.hostingFor(settings) };
    const [base, branch] = await Promise.all([
      this.repositories.composeBase(
        repository,
        { ...order, sign: settings.commits?.sign },
        { ...asker, signatures: this.seals.ofMerges(project) },
      ),
      this.repositories.branchOf(repository, undefined, asker),
    ]);
    return { ...base, ...(branch && { branch }) };
  }

  /** Where the branches of a run's forge are. */
  async upstreamOf({ base, settings }: Selection): Promise<string> {
    const { url } = present(this.hostingFor(settings), "a forge");
    const { repository } = present(base, "a base");
    return (await upstreamAddress(repository, { url })).url;
  }

  defaultBranchOf({ base, settings }: Selection): Promise<string | undefined> {
    const { repository } = present(base, "a base");
    const hosting = this.hostingFor(settings);
    return this.repositories.branchOf(repository, undefined, { hosting });
  }

  /** A branch of the run's repository, reached with the run's credentials. */
  targetOf(
    { projectId, base, settings }: Selection,
    branch: string,
  ): TargetBranch {
    return this.repositories.targetOf(
      present(base, "a base").repository,
      branch,
      {
        project: projectId,
        signatures: this.seals.ofMerges(projectId),
        hosting: this.hostingFor(settings),
        regenerated: regenerationsOf(settings).flatMap(({ files }) => files),
      },
    );
  }

  /** Undefined for a run that has no repository. It touches no git until it is used. */
  of(
    runId: string,
    { projectId, base, acceptedAt, settings }: Selection,
  ): RunGit | undefined {
    if (!base) return undefined;
    const source = {
      project: projectId,
      repository: base.repository,
      base: base.commit,
      merged: base.merged,
      signatures: this.seals.ofMerges(projectId),
      date: new Date(acceptedAt),
      bundles: this.bundles.of(runId),
      regenerated: regenerationsOf(settings).flatMap(({ files }) => files),
      hosting: this.hostingFor(settings),
    };
    return {
      repository: this.repositories.forRun(source),
      upstream: (hosted) => this.repositories.upstreamOf(source, hosted),
      checkout: checkoutOf(base.repository),
      base: base.commit,
    };
  }

  onApplicationShutdown(): Promise<void> {
    return this.repositories.close();
  }

  private hostingFor(settings: Settings): Hosting | undefined {
    return this.plugins.hostings.map((of) => of(settings)).find(Boolean);
  }
}
