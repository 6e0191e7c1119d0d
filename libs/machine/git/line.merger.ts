import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Bytes, removeTree } from "#process";
import { type GitContext, withVariables } from "./git.environment.js";
import { git, joinNul, splitNul } from "./git.process.js";
import type { Entry } from "./tree.js";

/** The base's, our and their version of a path in conflict, as git numbers them from 1. */
export type Stages = (Entry | undefined)[];

interface LineMerge {
  tree: string;
  conflicts: Map<Bytes, Stages>;
  /** The files whose lines come from both sides. */
  mixed: Bytes[];
}

/**
 * Git's merge of two commits. With no working tree git reads no `.gitattributes`, so it is told of
 * the files that they mark `binary`, `-merge` or `merge=binary`.
 */
export async function mergeLines(
  context: GitContext,
  ours: string,
  theirs: string,
): Promise<LineMerge> {
  const merge = await mergeOnce(context, ours, theirs);
  if (merge.mixed.length === 0) return merge;
  const scratch = await mkdtemp(join(tmpdir(), "heddle-merge-"));
  try {
    const GIT_INDEX_FILE = join(scratch, "index");
    const whole = await unmergeable(
      withVariables(context, { GIT_INDEX_FILE }),
      merge,
    );
    if (whole.length === 0) return merge;
    const file = join(scratch, "attributes");
    const rules = whole.map((path) => `${patternOf(path)} -merge\n`);
    await writeFile(file, rules.join(""), "latin1");
    const flags = [...context.flags, "-c", `core.attributesFile=${file}`];
    return await mergeOnce({ ...context, flags }, ours, theirs);
  } finally {
    await removeTree(scratch);
  }
}

async function mergeOnce(
  context: GitContext,
  ours: string,
  theirs: string,
): Promise<LineMerge> {
  const args = ["merge-tree", "--write-tree", "--messages", "-z", ours, theirs];
  const output = await git(context, args, { answersNo: true });
  const [tree = "", ...records] = splitNul(output);
  const end = records.indexOf("");
  // Git moves a file that is in a folder's way to `name~side`.
  const suffix = new RegExp(`~(${ours}|${theirs})$`);
  const conflicts = new Map<Bytes, Stages>();
  for (const record of records.slice(0, Math.max(end, 0))) {
    const tab = record.indexOf("\t");
    const path = record.slice(tab + 1).replace(suffix, "");
    const stages = conflicts.get(path) ?? [];
    stages[Number(record[tab - 1]) - 1] = record.slice(0, tab - 2);
    conflicts.set(path, stages);
  }
  // A message is the number of its paths, those, its type and its text.
  const mixed = records.filter(
    (_, n) => n > end && records[n + 1] === "Auto-merging",
  );
  return { tree, conflicts, mixed };
}

async function unmergeable(
  indexed: GitContext,
  { tree, mixed }: LineMerge,
): Promise<Bytes[]> {
  await git(indexed, ["read-tree", tree]);
  const args = ["check-attr", "--cached", "--stdin", "-z", "merge"];
  const fields = splitNul(await git(indexed, args, { input: joinNul(mixed) }));
  return mixed.filter((_, n) =>
    ["unset", "binary"].includes(fields[3 * n + 2] ?? ""),
  );
}

function patternOf(path: Bytes): Bytes {
  return `/${path.replace(/[\\*?[]/g, "\\$&").replace(/[ \t\r\n]/g, "[[:space:]]")}`;
}
