import { execFile } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { git, splitNul } from "#git";
import { type Bytes, namesIn, removeTree, toBytes, toText } from "#process";
import type { WorkTree } from "../work-tree.js";
import { realFoldersIn } from "./downloads.js";
import { move } from "./layer.js";

const MAVEN = ".m2/repository";
const IN_HOME = [
  ...[".cache/go-build", "Library/Caches/go-build", "go/pkg/mod"],
  ...[".cargo/registry", ".cargo/git", MAVEN],
];
/**
 * Only what Cargo checks before it uses it. The finished programs beside these, like Maven's
 * `target`, would outlast the sources that a later commit removes.
 */
const IN_CARGO_PROFILE = [".fingerprint", "build", "deps", "incremental"];

/** The folders of compilers' caches that a check has left. */
interface CompilerCaches {
  work: Bytes[];
  home: string[];
}

/** Whether the project is one of a compiler whose caches are kept. */
export function isCompiled(tree: WorkTree): boolean {
  return ["Cargo.toml", "go.mod", "pom.xml"].some((name) => tree.stat(name));
}

export async function findCompilerCaches(
  tree: WorkTree,
  home: string | undefined,
): Promise<CompilerCaches> {
  const { ignored } = await tree.scan();
  const profiles = ignored
    .filter((path) => /(^|\/)target\/$/.test(path))
    .map(toText)
    .flatMap((target) =>
      namesIn(join(tree.directory, target)).map((name) => target + name),
    )
    .filter((path) => existsSync(join(tree.directory, path, ".fingerprint")));
  const parts = profiles.flatMap((path) =>
    IN_CARGO_PROFILE.map((part) => `${path}/${part}`),
  );
  return {
    work: realFoldersIn(tree.directory, parts).map(toBytes),
    home: home ? realFoldersIn(home, IN_HOME) : [],
  };
}

/**
 * Cargo goes by the times of the files that it knows of. A macro or a build script may read any
 * other, so after a change to one of those, the project's own crates must all be compiled again.
 */
export async function doubtfulSources(
  tree: WorkTree,
  changed: Bytes[],
): Promise<Bytes[]> {
  const isSource = (path: Bytes): boolean =>
    path.endsWith(".rs") && !tree.stat(path)?.isSymbolicLink();
  if (changed.every(isSource)) return [];
  return splitNul(
    await git(tree.context, ["ls-files", "-z", ":(glob)**/*.rs"]),
  );
}

export async function moveCompilerCaches(
  caches: CompilerCaches,
  from: { work: string; home: string },
  draft: string,
): Promise<void> {
  for (const part of ["work", "home"] as const) {
    mkdirSync(join(draft, part));
    for (const path of caches[part]) move(path, from[part], join(draft, part));
  }
  if (!caches.home.includes(MAVEN)) return;
  // What `mvn install` put there is the base's own code, which no later check may find.
  const { stdout } = await promisify(execFile)("find", [
    join(draft, "home", MAVEN),
    ...["-name", "maven-metadata-local.xml", "-print0"],
  ]);
  for (const file of splitNul(stdout)) await removeTree(dirname(file));
}
