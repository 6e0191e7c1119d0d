import { toText } from "#process";
import { HeddleError, present, quoted } from "#shapes";
import { checkoutOf } from "./address.js";
import { type LocalRepository, locate } from "./checkout.js";
import { asUser, type GitContext } from "./git.environment.js";
import { absent, findCommit, git, splitLines } from "./git.process.js";
import {
  catchUp,
  type GitReach,
  inWorkshop,
  mergeCommits,
} from "./history.workshop.js";
import { type Hosting, reaching } from "./hosting.js";
import type { BaseRecord } from "./mirror.js";
import { Remote } from "./remote.js";

export interface BaseOrder {
  /** Commits of the repository that the base must hold. */
  commits: string[];
  /** The base must hold the default branch too. */
  withDefault: boolean;
  /** A checkout's default branch is that of its `origin`, fetched now, and not its HEAD. */
  fromOrigin: boolean;
  /** The merges that it takes are signed. */
  sign?: boolean;
}

export interface ComposedBase {
  commit: string;
  /** What it is a merge of, where the repository does not have it. */
  merged?: string[];
  /** It is the tip of the default branch. */
  isDefault: boolean;
}

/** Gives the commit that stands for a merge. */
type Seal = (plain: string) => Promise<string>;

const asItIs: Seal = (plain) => Promise.resolve(plain);

/**
 * Finds or makes the base of a run that builds on the work of other runs. A merge stays in the
 * cache, and reaches the repository only under the branch that the run delivers.
 */
export class BaseComposer {
  constructor(private readonly access: GitReach) {}

  async compose(repository: string, order: BaseOrder): Promise<ComposedBase> {
    const path = checkoutOf(repository);
    const local = path === undefined ? undefined : await locate(path);
    const { bases, hosting } = this.access;
    const fetched =
      local && order.fromOrigin ? await fetchOrigin(local, hosting) : undefined;
    // No ref of the checkout holds what was fetched, so the mirror takes it before git can prune it.
    const { commit: tip } = await bases.resolve(repository, fetched, hosting);
    if (order.commits.length === 0) return { commit: tip, isDefault: true };
    const commits = [tip, ...order.commits];
    return inWorkshop(
      { ...this.access, repository },
      commits,
      async ({ context, keep, signer }) => {
        const heads = await headsOf(context, tip, order);
        const seal = order.sign
          ? (plain: string) => signer().sign(plain)
          : undefined;
        const made = await mergeAll(context, heads, seal);
        if ("conflicts" in made) throw conflictIn(made.conflicts);
        const { commit } = await keep(made.commit);
        const isDefault = commit === tip;
        return {
          commit,
          isDefault,
          ...(heads.length > 1 && { merged: heads }),
        };
      },
    );
  }

  /** Makes a merge again, for a cache that lacks it. */
  restore(
    repository: string,
    commit: string,
    merged: string[],
  ): Promise<BaseRecord> {
    return inWorkshop(
      { ...this.access, repository },
      merged,
      async ({ context, keep, signer }) => {
        const [ours = "", theirs = ""] = merged;
        const asSigned: Seal = async (plain) =>
          (await signer().recall(plain)) ?? plain;
        const seals = this.access.signatures ? [asItIs, asSigned] : [asItIs];
        for (const seal of seals) {
          const made = await mergeAll(context, merged, seal).catch(absent);
          if (made && "commit" in made && made.commit === commit)
            return keep(commit);
          const caughtUp = await catchUp(context, ours, theirs).catch(absent);
          if (caughtUp && (await seal(caughtUp.commit)) === commit)
            return keep(commit);
        }
        const message = `The run's base cannot be made again from ${merged.slice(0, 5).join(", ")}. Restore their branches, or start the task again.`;
        throw new HeddleError("invalid", "unknown_base", message);
      },
    );
  }
}

/** It moves no ref, not even one that tracks the remote. Undefined where there is no `origin`. */
async function fetchOrigin(
  local: LocalRepository,
  hosting?: Hosting,
): Promise<string | undefined> {
  const user = asUser(local.root);
  const url = await git(user, ["remote", "get-url", "origin"]).catch(absent);
  if (!url) return undefined;
  return reaching(toText(url).trim(), { hosting }, async (hosted) => {
    const origin = new Remote(
      local.commonDirectory,
      hosted?.url ?? "origin",
      hosted?.env,
    );
    const tip = (await origin.list(["HEAD"])).get("HEAD");
    if (tip === undefined || (await findCommit(user, tip))) return tip;
    await origin.fetch(tip);
    return tip;
  });
}

/** Once the default branch holds one of the commits, it stands in for that commit. */
async function headsOf(
  context: GitContext,
  tip: string,
  { commits, withDefault }: BaseOrder,
): Promise<string[]> {
  const independent = async (among: string[]): Promise<string[]> =>
    splitLines(
      await git(context, ["merge-base", "--independent", ...among]),
    ).sort();
  const own = await independent(commits).catch(absent);
  if (!own) {
    const message = `The repository no longer has all of the prerequisites' commits (${commits.slice(0, 5).join(", ")}). Restore their branches, or name a base.`;
    throw new HeddleError("invalid", "unknown_base", message);
  }
  const all = await independent([tip, ...own]);
  return withDefault || own.some((head) => !all.includes(head)) ? all : own;
}

async function mergeAll(
  context: GitContext,
  [first, ...others]: string[],
  seal = asItIs,
): ReturnType<typeof mergeCommits> {
  let merged = present(first, "a head");
  for (const other of others) {
    const made = await mergeCommits(
      context,
      merged,
      other,
      "Merge the work of prerequisites",
    );
    if ("conflicts" in made) return made;
    merged = await seal(made.commit);
  }
  return { commit: merged };
}

function conflictIn(conflicts: string[]): HeddleError {
  const paths = conflicts.slice(0, 5).map((path) => quoted(path));
  const message = `The prerequisites' work conflicts in ${paths.join(", ")}. Merge their branches into the default branch, or name a base that holds them all.`;
  return new HeddleError("invalid", "prerequisites_conflict", message);
}
