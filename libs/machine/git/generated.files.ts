import { type Bytes, toText } from "#process";
import type { GitContext } from "./git.environment.js";
import { git } from "./git.process.js";
import { altersLock } from "./lockfile.rule.js";
import {
  diffTrees,
  type Edit,
  type Entry,
  isFile,
  objectOf,
  readBlobs,
} from "./tree.js";

const LOCKFILE = /(lock|shrinkwrap)[^/]*$/i;
const LOCKFILE_BYTES = 64 * 1024 * 1024;
/** These follow from manifests alone, unless someone edits them. */
const OF_MANIFESTS =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|(yarn|bun|uv|poetry|Cargo)\.lock)$/;
const MANIFEST = /(^|\/)(package\.json|pyproject\.toml|Cargo\.toml|go\.mod)$/;

export type PathTest = (path: string) => boolean;

interface Generated {
  isRegenerated: PathTest;
  /** Where our side's work began, if the merge base is not part of it. */
  root?: string;
}

/** A generated file that both sides changed. `merged` is missing where git has a conflict. */
interface Versions {
  path: Bytes;
  ours: Entry;
  theirs: Entry;
  merged?: Entry;
}

export function isManifest(path: string): boolean {
  return MANIFEST.test(path);
}

/**
 * Whether a side's change to a file is one that no command could make again from the rest of its
 * work: it changed generated files alone, a lockfile and no manifest, or what a lockfile already said.
 */
async function isOwnWork(
  context: GitContext,
  isRegenerated: PathTest,
  edits: Edit[],
  { path, other }: { path: Bytes; other: Entry },
): Promise<boolean> {
  if (edits.every((edit) => isRegenerated(toText(edit.path)))) return true;
  if (OF_MANIFESTS.test(path) && !edits.some((edit) => isManifest(edit.path)))
    return edits.some((edit) => edit.path === path);
  const { before, after } = edits.find((edit) => edit.path === path) ?? {};
  if (!LOCKFILE.test(path) || !isFile(before) || !isFile(after)) return false;
  const ids = [before, after, other].map(objectOf);
  const blobs = await readBlobs(context, ids, LOCKFILE_BYTES);
  const [was, side, rest] = ids.map((id) => blobs.get(id));
  if (was === undefined || side === undefined || rest === undefined)
    return true;
  return altersLock(was, side, rest);
}

/** The version that the file's command starts from. Undefined where each would lose one side's own work. */
export async function versionToRegenerate(
  context: GitContext,
  commits: { ours: string; theirs: string },
  { isRegenerated, root }: Generated,
  { path, ours, theirs, merged }: Versions,
): Promise<Entry | undefined> {
  const args = ["merge-base", commits.ours, commits.theirs];
  const base = (await git(context, args)).trim();
  const holdsWork = async (
    from: string,
    to: string,
    other: Entry,
  ): Promise<boolean> =>
    isOwnWork(context, isRegenerated, await diffTrees(context, from, to), {
      path,
      other,
    });
  if (!(await holdsWork(base, commits.theirs, ours))) return ours;
  if (merged) return merged;
  return (await holdsWork(root ?? base, commits.ours, theirs))
    ? undefined
    : theirs;
}
