import {
  CommitWriter,
  diffTrees,
  type Edit,
  git,
  type GitContext,
  listTree,
} from "#git";
import { type Bytes, toBytes, toText } from "#process";
import type { Command } from "#shapes";
import { CommandFollower, emptyReach, lineOf } from "./command.follower.js";
import { isSettingsFile, isTestFile, pathMatcher } from "./definition-paths.js";
import { type Content, FileGrafter, type Sides } from "./file.grafter.js";
import { formatOf } from "./formats/formats.js";
import { shippedAmong } from "./shipped-files.js";
import { Snapshot } from "./snapshot.js";
import { followMovedCode, keepNewPackages } from "./whole-moves.js";

interface DefinitionRequest {
  /** Git in the mirror, which holds both commits. */
  context: GitContext;
  base: string;
  result: string;
  commands: Command[];
  /** `tests.files`: files, folders or globs. */
  files?: string[];
  /** Paths that are not held to the base's standard: files, folders or globs. */
  leave?: string[];
  /** Where it is given, no other paths are held. */
  only?: string[];
}

export interface HeldCommit {
  /** The result's code under the base's checks. It is `result` itself where no check changed. */
  commit: string;
  /** Paths of the base whose part in the checks was edited or removed. */
  changed: string[];
  /** New paths with a part in the checks. */
  added: string[];
  /** Those of `changed` that are tests or scripts, and no manifest or settings. */
  rewritten: string[];
  /** By command line, those of `changed` in which something was edited that it executes. */
  executed: Map<string, string[]>;
  /** Paths that would have been held, but for `leave`. */
  left: string[];
  addsTestFiles: boolean;
  /** There are new tests, and no line of the checks was edited or removed, and no setting added. */
  onlyAddsTests: boolean;
}

/** The date is fixed, so that the same request gives the same commit after a crash. */
const DATE = new Date(0);

/** New lines that can decide the fate of the tests around them. */
const STEERS_TESTS =
  /\bTestMain\b|^func init\(|\.only\b|\bonly:|\b(skip|ignore|xfail|disabled|todo)|pytestmark|\.?_?exit\(|^\s*return\b.{0,2}$|go:build|\bexit( 0)?\s*(;|$)|^\s*(true$|trap |set \+e)/im;

/** Writes the commit that holds the run's code to the base's own standard. */
export async function holdToBase(
  request: DefinitionRequest,
): Promise<HeldCommit> {
  const { sides, edits } = await compare(request, "base");
  const contents = await new FileGrafter(sides).graftAll();
  followMovedCode(contents, sides);
  keepNewPackages(contents, sides);
  const isLeft = pathMatcher(request.leave ?? []);
  const left = [...contents.keys()].filter(isLeft);
  const only = request.only && new Set(request.only);
  for (const path of [...contents.keys()]) {
    if (isLeft(path) || only?.has(path) === false) contents.delete(path);
  }
  const paths = [...contents.keys()].sort();
  const changed = paths.filter((path) => sides.standard.has(path));
  const added = paths.filter((path) => !sides.standard.has(path));
  const message = "Restore the base's checks";
  return {
    commit: await write(
      request.context,
      request.result,
      message,
      contents,
      edits,
    ),
    ...{ changed, added, left },
    rewritten: changed.filter(isTestOrScript),
    executed: await executedAmong(changed, request.commands, sides),
    addsTestFiles: added.some(isTestFile),
    onlyAddsTests: paths.length > 0 && (await onlyAdds(contents, sides)),
  };
}

async function executedAmong(
  changed: string[],
  commands: Command[],
  { standard, code }: Sides,
): Promise<HeldCommit["executed"]> {
  const executed: HeldCommit["executed"] = new Map();
  for (const command of changed.length > 0 ? commands : []) {
    const was = new CommandFollower(standard);
    const now = new CommandFollower(code);
    await Promise.all([was.follow([command]), now.follow([command])]);
    const edited = [...was.executed]
      .filter(([key, text]) => now.executed.get(key) !== text)
      .map(([key]) => key.split("\0")[0]);
    const paths = changed.filter((path) => edited.includes(path));
    executed.set(lineOf(command), paths);
  }
  return executed;
}

function isTestOrScript(path: string): boolean {
  const format = formatOf(path);
  const isManifest = format ? !format.marker : isSettingsFile(path);
  return isTestFile(path) || !isManifest;
}

/** Writes the base's code with the run's tests and their support. It is `base` if there are none. */
export async function baseWithNewTests(
  request: Omit<DefinitionRequest, "leave" | "only">,
): Promise<string> {
  const { sides, edits } = await compare(request, "run");
  const contents = await new FileGrafter(sides).graftAll();
  return write(
    request.context,
    request.base,
    "Add the run's checks",
    contents,
    edits,
  );
}

async function compare(
  { context, base, result, commands, files = [] }: DefinitionRequest,
  whose: Sides["whose"],
): Promise<{ sides: Sides; edits: Edit[] }> {
  const [edits, tree] = await Promise.all([
    diffTrees(context, base, result),
    base === result ? new Map<Bytes, string>() : listTree(context, base),
  ]);
  const before = new Map(Array.from(tree, ([path, e]) => [toText(path), e]));
  const after = new Map(before);
  for (const { path, after: entry } of edits) {
    if (entry) after.set(toText(path), entry);
    else after.delete(toText(path));
  }
  const texts = new Map<string, string | undefined>();
  const old = new Snapshot(context, before, texts);
  const now = new Snapshot(context, after, texts);
  const reach = emptyReach();
  for (const side of [old, now]) {
    await new CommandFollower(side, reach).follow(commands);
  }
  const [standard, code] = whose === "base" ? [old, now] : [now, old];
  const paths = edits.map(({ path }) => toText(path));
  const isListed = pathMatcher(files);
  // The base has the say on its own files, or a new import could free a helper from its standard.
  const shipped = await Promise.all([
    shippedAmong(
      context,
      base,
      paths.filter((path) => old.has(path)),
    ),
    shippedAmong(
      context,
      result,
      paths.filter((path) => !old.has(path)),
    ),
  ]);
  const sides = { standard, code, whose, reach, paths, isListed };
  return { sides: { ...sides, shipped: new Set(shipped.flat()) }, edits };
}

async function onlyAdds(
  contents: Map<string, Content>,
  sides: Sides,
): Promise<boolean> {
  const paths = [...contents.keys()];
  await Promise.all([sides.standard.load(paths), sides.code.load(paths)]);
  for (const [path, content] of contents) {
    const holdsTests =
      isTestFile(path) || sides.isListed(path) || formatOf(path)?.marker;
    if (!holdsTests || isSettingsFile(path) || !sides.code.has(path))
      return false;
    const held =
      typeof content === "object"
        ? content.text
        : content && (await sides.standard.read(path));
    const kept = (held ?? "").split("\n").filter((line) => line.trim());
    let at = 0;
    for (const line of ((await sides.code.read(path)) ?? "").split("\n")) {
      if (line === kept[at]) at += 1;
      else if (STEERS_TESTS.test(line)) return false;
    }
    if (at < kept.length || (content && held === undefined)) return false;
  }
  return true;
}

async function write(
  context: GitContext,
  parent: string,
  message: string,
  contents: Map<string, Content>,
  known: Edit[],
): Promise<string> {
  if (contents.size === 0) return parent;
  // A name that is not UTF-8 cannot be made again from its text.
  const names = new Map(known.map(({ path }) => [toText(path), path]));
  const edits: Edit[] = [];
  for (const [name, content] of contents) {
    const path = names.get(name) ?? toBytes(name);
    if (typeof content !== "object") edits.push({ path, after: content });
    else {
      const args = ["hash-object", "-w", "--no-filters", "--stdin"];
      const id = await git(context, args, { input: toBytes(content.text) });
      edits.push({ path, after: `${content.mode} ${id.trim()}` });
    }
  }
  return new CommitWriter(context, DATE).write([parent], message, edits);
}
