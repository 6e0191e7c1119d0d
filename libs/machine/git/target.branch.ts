import { toText } from "#process";
import { withoutReferences } from "#shapes";
import { checkoutOf } from "./address.js";
import type { BranchMerge } from "./branch.merger.js";
import { Delivery } from "./delivery.js";
import { asUser, type GitContext } from "./git.environment.js";
import { findCommit, git } from "./git.process.js";
import {
  catchUp,
  type GitReach,
  inWorkshop,
  mergeCommits,
  type Workshop,
} from "./history.workshop.js";
import { reaching } from "./hosting.js";
import type { BaseRecord } from "./mirror.js";
import { diffTrees } from "./tree.js";
import type { PathTest } from "./generated.files.js";
import { mergeTrees } from "./tree.merger.js";

/** A delivered commit, and the message of its merge. */
export interface Incoming {
  commit: string;
  message: string;
  /** Its merge is signed. */
  sign?: boolean;
}

/** `held`: the tip has the commit already. `runIds`: the runs that changed the files that conflict. */
type Stacked = { onto: string } & (
  | { commit: string; tree: string }
  | { conflicts: string[]; runIds: string[] }
  | { held: true }
);

/** A commit that the branch could move to, and all that is needed to make it again. */
export interface FutureOrder {
  tip: string;
  incoming: Incoming[];
  commit: string;
}

export interface CaughtUp extends BranchMerge {
  /** What it is a merge of, unless the commit held the tip already. */
  merged?: string[];
  /** Files that are to be made again. */
  stale: string[];
}

/** `holds`: the branch has the commit. `behind`: the commit has all of the branch. */
type Relation = "holds" | "behind" | "diverged";

const PATHS_ASKED = 100;
const COMMITS_READ = 1_000;

/** A branch that runs land on. Its futures are made in the cache, the same on every machine. */
export class TargetBranch {
  constructor(
    private readonly reach: GitReach & { repository: string },
    private readonly name: string,
    private readonly isRegenerated?: PathTest,
  ) {}

  async tip(): Promise<string> {
    const { bases, repository, hosting } = this.reach;
    return (await bases.resolve(repository, `refs/heads/${this.name}`, hosting))
      .commit;
  }

  /** Merges each in turn. One that conflicts is left out of those after it. */
  stack(tip: string, incoming: Incoming[]): Promise<Stacked[]> {
    return this.withHistory({ tip, incoming }, (workshop) =>
      stackOn(workshop, tip, incoming, this.isRegenerated),
    );
  }

  async relationTo(commit: string): Promise<Relation> {
    const path = checkoutOf(this.reach.repository);
    if (path !== undefined)
      return relationOf(asUser(path), `refs/heads/${this.name}`, commit);
    const tip = await this.tip();
    return inWorkshop(this.reach, [tip, commit], ({ context }) =>
      relationOf(context, tip, commit),
    );
  }

  treeOf(commit: string): Promise<string> {
    return inWorkshop(this.reach, [commit], ({ context }) =>
      treeOf(context, commit),
    );
  }

  /** Merges a tip into a commit, and puts that into the mirror. */
  mergeInto({ commit, sign }: Incoming, tip: string): Promise<CaughtUp> {
    return inWorkshop(
      this.reach,
      [tip, commit],
      async ({ context, keep, signer }) => {
        if ((await relationOf(context, tip, commit)) === "behind")
          return { commit, conflicts: [], leftOut: "", stale: [] };
        const merge = await catchUp(context, commit, tip);
        if (sign) merge.commit = await signer().sign(merge.commit);
        await keep(merge.commit);
        const stale = await staleIn(context, tip, commit, this.isRegenerated);
        return { ...merge, stale, merged: [commit, tip] };
      },
    );
  }

  /** The runs whose work a future holds, and its last incoming commit does not. The latest is first. */
  runsBeside(order: FutureOrder): Promise<string[]> {
    const commits = [order.tip, ...order.incoming.map(({ commit }) => commit)];
    return this.withHistory(order, ({ context }) =>
      runsIn(context, [...commits.slice(0, -1), `^${commits.at(-1)}`]),
    );
  }

  /** Puts a future into the mirror, where a run on the tip can check it out. */
  async keep(order: FutureOrder): Promise<BaseRecord> {
    const { bases, repository } = this.reach;
    const { tip, incoming, commit } = order;
    const mirror = bases.mirrorOf(repository, tip);
    const record = await bases.ensure(mirror, commit, () =>
      this.withHistory(order, async (workshop) => {
        if (!(await findCommit(workshop.context, commit)))
          await stackOn(workshop, tip, incoming);
        return workshop.keep(commit);
      }),
    );
    mirror.markCommit(commit);
    return record;
  }

  /** Fails, and changes nothing, unless the branch is still at the order's tip. */
  async move(order: FutureOrder): Promise<"moved" | "checkedOut"> {
    const { bases, repository, hosting } = this.reach;
    const { tip, incoming, commit } = order;
    const merged = [tip, ...incoming.map((one) => one.commit)];
    const base = { ...(await this.keep(order)), merged };
    const mirror = bases.mirrorOf(repository, tip);
    const pushed = async (): Promise<string[]> =>
      (await diffTrees(mirror.above(commit), tip, commit)).map(({ path }) =>
        toText(path),
      );
    return reaching(repository, { hosting, pushed }, (hosted) =>
      new Delivery(mirror, base, commit, hosted).swap(this.name, tip),
    );
  }

  private withHistory<T>(
    { tip, incoming }: Omit<FutureOrder, "commit">,
    work: (workshop: Workshop) => Promise<T>,
  ): Promise<T> {
    return inWorkshop(
      this.reach,
      [tip, ...incoming.map(({ commit }) => commit)],
      work,
    );
  }
}

async function stackOn(
  { context, signer }: Workshop,
  tip: string,
  incoming: Incoming[],
  isRegenerated?: PathTest,
): Promise<Stacked[]> {
  const stacked: Stacked[] = [];
  let onto = tip;
  for (const { commit, message, sign } of incoming) {
    const relation = await relationOf(context, onto, commit);
    if (
      relation === "holds" &&
      (await relationOf(context, tip, commit)) === "holds"
    ) {
      stacked.push({ onto, held: true });
      continue;
    }
    const made =
      relation === "behind"
        ? { commit }
        : await mergeCommits(context, onto, commit, withoutReferences(message));
    const conflicts =
      "conflicts" in made
        ? made.conflicts
        : await staleIn(context, onto, commit, isRegenerated);
    if ("commit" in made && conflicts.length === 0) {
      const tree = await treeOf(context, made.commit);
      const future =
        sign && made.commit !== commit
          ? await signer().sign(made.commit)
          : made.commit;
      stacked.push({ onto, commit: future, tree });
      onto = future;
    } else {
      const runIds = await runsIn(context, [onto, `^${commit}`], conflicts);
      stacked.push({ onto, conflicts, runIds });
    }
  }
  return stacked;
}

/**
 * Generated files that both sides changed, and that a command can make again. A catch-up takes the
 * target's side of a conflict, so one that needs the run's side stays a conflict.
 */
async function staleIn(
  context: GitContext,
  ours: string,
  theirs: string,
  isRegenerated: PathTest | undefined,
): Promise<string[]> {
  if (!isRegenerated) return [];
  const { tree, stale } = await mergeTrees(
    context,
    ours,
    theirs,
    isRegenerated,
  );
  if (stale.length === 0) return [];
  const { conflicts } = await mergeTrees(context, ours, theirs);
  const lost = (await diffTrees(context, ours, tree))
    .filter(({ path }) => conflicts.includes(path))
    .map(({ path }) => toText(path));
  return stale.filter((path) => !lost.includes(path));
}

async function treeOf(context: GitContext, commit: string): Promise<string> {
  return (await git(context, ["rev-parse", `${commit}^{tree}`])).trim();
}

async function relationOf(
  context: GitContext,
  tip: string,
  commit: string,
): Promise<Relation> {
  const args = [
    "rev-list",
    "--left-right",
    "--count",
    `${tip}...${commit}`,
    "--",
  ];
  const [onTip, onCommit] = (await git(context, args)).split("\t").map(Number);
  if (onCommit === 0) return "holds";
  return onTip === 0 ? "behind" : "diverged";
}

/** Each commit of a run names it in a trailer. */
async function runsIn(
  context: GitContext,
  range: string[],
  paths: string[] = [],
): Promise<string[]> {
  const trailers = await git(context, [
    ...["log", `--max-count=${COMMITS_READ}`, "--full-history"],
    ...["--format=%(trailers:key=Heddle-Run,valueonly)", ...range, "--"],
    ...paths.slice(0, PATHS_ASKED).map((path) => `:(literal)${path}`),
  ]);
  return [...new Set(trailers.match(/^[\da-f-]{36}$/gm))];
}
