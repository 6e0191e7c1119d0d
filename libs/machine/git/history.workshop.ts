import { join } from "node:path";
import { Cache } from "#cache";
import { toText } from "#process";
import { present } from "#shapes";
import { checkoutOf } from "./address.js";
import { BaseResolver } from "./base.resolver.js";
import { type BranchMerge, mergeBranch } from "./branch.merger.js";
import { type LocalRepository, locate } from "./checkout.js";
import { CommitSigner, type SignatureStore } from "./commit.signer.js";
import {
  asUser,
  type GitContext,
  IDENTITY,
  isolated,
  withVariables,
} from "./git.environment.js";
import { writeGitFolder } from "./git.folder.js";
import { git } from "./git.process.js";
import { type Hosting, reaching } from "./hosting.js";
import { mergeLines } from "./line.merger.js";
import { assertCommit, type BaseRecord, Mirror } from "./mirror.js";
import { Remote } from "./remote.js";

/** How one project reaches its repositories. */
export interface GitReach {
  cache: Cache;
  bases: BaseResolver;
  hosting?: Hosting;
  /** Those of the merges that are made outside any run. */
  signatures?: SignatureStore;
}

/** Where the commits and their history can be read, and a merge of them copied into the mirror. */
export interface Workshop {
  context: GitContext;
  keep: (commit: string) => Promise<BaseRecord>;
  signer: () => CommitSigner;
}

export async function inWorkshop<T>(
  {
    repository,
    cache,
    bases,
    hosting,
    signatures,
  }: GitReach & { repository: string },
  commits: string[],
  work: (workshop: Workshop) => Promise<T>,
): Promise<T> {
  commits.forEach(assertCommit);
  const mirror = bases.mirrorOf(repository, present(commits[0], "a head"));
  await mirror.open();
  const path = checkoutOf(repository);
  return cache.withScratch(async (scratch) => {
    const workIn = (
      context: GitContext,
      keep: Workshop["keep"],
    ): Promise<T> => {
      const { GIT_OBJECT_DIRECTORY, GIT_ALTERNATE_OBJECT_DIRECTORIES } =
        context.env;
      const user = asUser(path ?? scratch, {
        GIT_OBJECT_DIRECTORY,
        GIT_ALTERNATE_OBJECT_DIRECTORIES,
      });
      const signer = (): CommitSigner =>
        new CommitSigner(
          context,
          user,
          present(signatures, "a store of signatures"),
        );
      return work({ context, keep, signer });
    };
    if (path !== undefined) {
      const local = await locate(path);
      return workIn(readingCheckout(scratch, local, mirror), (commit) =>
        bases.import(repository, local, commit),
      );
    }
    return reaching(repository, { hosting }, async (hosted) => {
      const url = hosted?.url ?? repository;
      const remote = new Remote(scratch, url, hosted?.env);
      remote.borrow(mirror, mirror.basesEndingAt([]));
      await remote.fetch(...commits);
      const source = { root: scratch, commonDirectory: scratch, bare: true };
      return workIn(isolated(scratch), (commit) =>
        bases.import(repository, source, commit, remote),
      );
    });
  });
}

/** What git makes here goes into the mirror. */
function readingCheckout(
  scratch: string,
  { commonDirectory }: LocalRepository,
  { like, objects }: Mirror,
): GitContext {
  writeGitFolder(scratch, { like, config: "[core]\nbare = true" });
  return isolated(scratch, {
    GIT_OBJECT_DIRECTORY: objects,
    // In quotes, as a colon would end the path.
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(
      join(commonDirectory, "objects"),
    ),
    GIT_SHALLOW_FILE: join(commonDirectory, "shallow"),
  });
}

/** Dated by its parents, so that merging them again gives the same commit. */
export async function mergeCommits(
  context: GitContext,
  ours: string,
  theirs: string,
  message: string,
): Promise<{ commit: string } | { conflicts: string[] }> {
  const { tree, conflicts } = await mergeLines(context, ours, theirs);
  if (conflicts.size > 0)
    return { conflicts: [...conflicts.keys()].map(toText) };
  const date = `${await latestOf(context, ours, theirs)} +0000`;
  const dated = withVariables(context, {
    GIT_AUTHOR_NAME: IDENTITY.name,
    GIT_AUTHOR_EMAIL: IDENTITY.email,
    GIT_AUTHOR_DATE: date,
    GIT_COMMITTER_DATE: date,
  });
  const commit = await git(dated, [
    "commit-tree",
    tree,
    "-p",
    ours,
    "-p",
    theirs,
    "-m",
    message,
  ]);
  return { commit: commit.trim() };
}

/** Merges a target's tip into a run's commit, where a conflict takes the tip's side. It too can be made again. */
export async function catchUp(
  context: GitContext,
  ours: string,
  theirs: string,
): Promise<BranchMerge> {
  const date = new Date((await latestOf(context, ours, theirs)) * 1_000);
  return mergeBranch(context, date, {
    ours,
    theirs,
    message: "Merge the target",
  });
}

async function latestOf(
  context: GitContext,
  ...commits: string[]
): Promise<number> {
  return Number(await git(context, ["log", "-1", "--format=%ct", ...commits]));
}
