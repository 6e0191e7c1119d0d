import { type Bytes, toText } from "#process";
import { CommitWriter } from "./commit.writer.js";
import {
  isManifest,
  type PathTest,
  versionToRegenerate,
} from "./generated.files.js";
import type { GitContext } from "./git.environment.js";
import { git } from "./git.process.js";
import { mergeLines, type Stages } from "./line.merger.js";
import {
  diffTrees,
  type Edit,
  type Entry,
  isFile,
  modeOf,
  objectOf,
  readBlobs,
} from "./tree.js";

const MANIFEST_BYTES = 1024 * 1024;

interface TreeMerge {
  /** It has conflict markers in `conflicts`. */
  tree: string;
  conflicts: Bytes[];
  /** Files to regenerate, since both sides changed them. */
  stale: string[];
}

async function mergedByKey(
  context: GitContext,
  path: Bytes,
  [base, ours, theirs]: Stages,
): Promise<Entry | undefined> {
  if (!isFile(base) || !isFile(ours) || !isFile(theirs)) return undefined;
  const ids = [base, ours, theirs].map(objectOf);
  const blobs = await readBlobs(context, ids, MANIFEST_BYTES);
  const [was, mine, other] = ids.map((id) => blobs.get(id));
  if (!was || !mine || !other) return undefined;
  // Its parsers are slow to load, and most runs never need them.
  const { mergeManifest } = await import("./manifests/manifest.merger.js");
  const files = { base: was, ours: mine, theirs: other };
  const input = await mergeManifest(context, path, files);
  if (input === undefined) return undefined;
  const id = await git(context, ["hash-object", "-w", "--stdin"], { input });
  return `${modeOf(ours)} ${id.trim()}`;
}

/**
 * Git's merge of two commits, with two exceptions. A manifest's dependencies merge by key, and a
 * file that is regenerated conflicts only where its command would lose work.
 */
export async function mergeTrees(
  context: GitContext,
  ours: string,
  theirs: string,
  isRegenerated?: PathTest,
  root?: string,
): Promise<TreeMerge> {
  const { tree, conflicts } = await mergeLines(context, ours, theirs);
  const settled: Edit[] = [];
  const stale: string[] = [];
  if (isRegenerated) {
    const [fromOurs, fromTheirs] = await Promise.all([
      diffTrees(context, ours, tree),
      diffTrees(context, theirs, tree),
    ]);
    const their = new Map(fromTheirs.map(({ path, before }) => [path, before]));
    const versions = new Map<Bytes, Stages>([
      ...fromOurs.map(({ path, before, after }): [Bytes, Stages] => [
        path,
        [after, before, their.get(path)],
      ]),
      ...Array.from(conflicts, ([path, [, ...sides]]): [Bytes, Stages] => [
        path,
        [undefined, ...sides],
      ]),
    ]);
    for (const [path, [merged, mine, other]] of versions) {
      // Where a side has no such file, a person or an agent has to say whether there should be one.
      if (!isFile(mine) || !isFile(other) || !isRegenerated(toText(path)))
        continue;
      const after = await versionToRegenerate(
        context,
        { ours, theirs },
        { isRegenerated, root },
        { path, ours: mine, theirs: other, merged },
      );
      if (!after) continue;
      settled.push({ path, after });
      stale.push(toText(path));
      conflicts.delete(path);
    }
  }
  for (const [path, stages] of conflicts) {
    const after =
      isManifest(path) && (await mergedByKey(context, path, stages));
    if (!after) continue;
    settled.push({ path, after });
    conflicts.delete(path);
  }
  const left = { conflicts: [...conflicts.keys()], stale };
  if (settled.length === 0) return { tree, ...left };
  const edits = [...(await diffTrees(context, ours, tree)), ...settled];
  const writer = new CommitWriter(context, new Date(0));
  const draft = await writer.write([ours], "Merge", edits);
  const id = await git(context, ["rev-parse", `${draft}^{tree}`]);
  return { tree: id.trim(), ...left };
}
