import { toText } from "#process";
import { HeddleError } from "#shapes";
import { isInUse } from "./branch-use.js";
import { locate } from "./checkout.js";
import { asUser, type GitContext } from "./git.environment.js";
import { absent, findCommit, git, splitLines } from "./git.process.js";

/** The second form is that of a repository with a branch called `heddle`. */
const OURS = /^refs\/heads\/heddle(\/|-.+-[0-9a-f]{8,32}$)/;

interface MergedBranch {
  branch: string;
  commit: string;
}

/** Heddle's branches that would add nothing to a target, so squashed ones too. One that is checked out stays. */
export async function removeMergedBranches(
  directory: string,
  { into, dryRun }: { into?: string; dryRun?: boolean },
): Promise<MergedBranch[]> {
  const { root, commonDirectory } = await locate(directory);
  const user = asUser(root);
  const targets = await targetsOf(user, into);
  const listed = await git(user, [
    "for-each-ref",
    "--format=%(objectname) %(refname)",
    "refs/heads",
  ]);
  const removed: MergedBranch[] = [];
  for (const line of splitLines(listed)) {
    const [commit = "", ref = ""] = toText(line).split(" ");
    if (!OURS.test(ref) || targets.some((target) => target.ref === ref))
      continue;
    let isMerged = false;
    for (const target of targets)
      isMerged ||= await holds(user, target.commit, commit);
    if (!isMerged || (await isInUse(user, commonDirectory, ref))) continue;
    if (!dryRun)
      await git(user, ["update-ref", "--no-deref", "-d", ref, commit]);
    removed.push({ branch: ref.slice("refs/heads/".length), commit });
  }
  return removed;
}

/** Another of Heddle's branches, or a detached HEAD, is no place where work stays. */
async function targetsOf(
  user: GitContext,
  into?: string,
): Promise<{ ref: string; commit: string }[]> {
  const targets = [];
  for (const name of into === undefined ? ["HEAD", "origin/HEAD"] : [into]) {
    const commit = await findCommit(user, name);
    if (!commit) continue;
    const args = [
      "rev-parse",
      "--verify",
      "--symbolic-full-name",
      "--end-of-options",
      name,
    ];
    const ref = toText(await git(user, args)).trim();
    if (into !== undefined || (ref !== "HEAD" && !OURS.test(ref)))
      targets.push({ ref, commit });
  }
  if (targets.length > 0) return targets;
  const message = "Name the branch that they were merged into, with --into.";
  throw new HeddleError("invalid", "unknown_base", message);
}

async function holds(
  user: GitContext,
  target: string,
  commit: string,
): Promise<boolean> {
  const isAncestor = await git(user, [
    "merge-base",
    "--is-ancestor",
    commit,
    target,
  ]).catch(absent);
  if (isAncestor !== undefined) return true;
  const merged = await git(user, [
    "merge-tree",
    "--write-tree",
    target,
    commit,
  ]).catch(absent);
  return merged === (await git(user, ["rev-parse", `${target}^{tree}`]));
}
