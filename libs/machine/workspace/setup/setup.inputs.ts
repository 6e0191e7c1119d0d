import { LRUCache } from "lru-cache";
import {
  git,
  isFile,
  isSubmodule,
  listTree,
  objectOf,
  readBlobs,
  type RunMirror,
} from "#git";
import { toText } from "#process";
import type { Command } from "#shapes";
import { keyOf } from "./recipe.js";
import {
  declaredInputs,
  knownInputs,
  matcherOf,
  textOf,
} from "./setup-inputs.rule.js";

const SLOT_VARIABLE = "HEDDLE_SLOT";

/** What `setup` depends on, as a run's base shows it. */
type SetupInputs =
  | { kind: "files"; covers: (path: string) => boolean; digest: string }
  | { kind: "commit" }
  /** It may do something else in each workspace. */
  | { kind: "slot" };

const known = new LRUCache<string, Promise<SetupInputs>>({ max: 64 });

export function inputsOf(
  run: RunMirror,
  setup: Command,
  declared: string[] | undefined,
): Promise<SetupInputs> {
  const key = keyOf(run.base.commit, setup, declared);
  const inputs = known.get(key) ?? findInputs(run, setup, declared);
  known.set(key, inputs);
  inputs.catch(() => known.delete(key));
  return inputs;
}

async function findInputs(
  { context, base }: RunMirror,
  setup: Command,
  declared: string[] | undefined,
): Promise<SetupInputs> {
  if (textOf(setup).includes(SLOT_VARIABLE)) return { kind: "slot" };
  const files = Array.from(
    await listTree(context, base.commit),
    ([path, entry]) => ({ path: toText(path), entry }),
  );
  const matching = (globs: string[]): typeof files => {
    const covers = matcherOf(globs);
    return files.filter(({ path }) => covers(path));
  };
  const plain = await knownInputs(setup, async (glob) => {
    const ids = matching([glob]).map(({ entry }) => objectOf(entry));
    return [...(await readBlobs(context, ids, Infinity)).values()];
  });
  if (!plain) {
    const search = ["grep", "-lIF", SLOT_VARIABLE, base.commit, "--"];
    const args = [...search, ":!*.md", ":!.heddle", ":!heddle.y*ml"];
    if (await git(context, args, { answersNo: true })) return { kind: "slot" };
  }
  const globs = declared ? declaredInputs(setup, declared) : plain;
  if (!globs) return { kind: "commit" };
  const inputs = matching(globs);
  // A link can lead to any other file, and a submodule may hold inputs that are not listed here.
  if (inputs.some(({ entry }) => !isFile(entry))) return { kind: "commit" };
  const links = files.filter(({ entry }) => isSubmodule(entry));
  const paths = [...globs, ...links.map(({ path }) => path)];
  const digest = keyOf(globs, inputs, links);
  return { kind: "files", covers: matcherOf(paths), digest };
}
