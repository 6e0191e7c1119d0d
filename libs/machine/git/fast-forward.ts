import { toText } from "#process";
import { asUser } from "./git.environment.js";
import { absent, findCommit, git, GitFailure } from "./git.process.js";

/** `elsewhere`: the folder is no checkout of that branch. `outdated`: the branch has moved meanwhile. */
type FastForward = "moved" | "elsewhere" | "outdated" | { refusal: string };

/** Moves a checkout's own branch and files. Git refuses where that would touch uncommitted or ignored work. */
export async function fastForward(
  folder: string,
  branch: string,
  { from, commit }: { from: string; commit: string },
): Promise<FastForward> {
  const user = asUser(folder);
  const head = await git(user, ["symbolic-ref", "HEAD"]).catch(absent);
  const isHere = toText(head ?? "").trim() === `refs/heads/${branch}`;
  if (!isHere || !(await findCommit(user, commit))) return "elsewhere";
  if ((await findCommit(user, "HEAD")) !== from) return "outdated";
  try {
    // A branch's own options could turn this into a squash or a merge.
    const flags = [...user.flags, "-c", `branch.${branch}.mergeOptions=`];
    await git({ ...user, flags }, [
      ...["merge", "--ff-only", "--quiet", "--no-autostash"],
      ...["--no-overwrite-ignore", commit],
    ]);
    return "moved";
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    return { refusal: error.reason };
  }
}
