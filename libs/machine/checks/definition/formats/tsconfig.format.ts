import type { Format } from "../format.js";
import { isTable, KeyGraft, type Table, valueAt } from "./keys.js";

/** Options that find more faults when they are on, and those that find more when they are off. */
const STRICT =
  /^(strict\w*|alwaysStrict|checkJs|exactOptionalPropertyTypes|useUnknownInCatchVariables|forceConsistentCasingInFileNames|no(Implicit(?!UseStrict)|Unused|Unchecked|Fallthrough|PropertyAccess|EmitOnError)\w*)$/;
const LAX =
  /^(noCheck|noStrictGenericChecks|allowUn(reachableCode|usedLabels)|skipLibCheck|suppress\w+)$/;

async function read(text: string): Promise<Table> {
  const { parse } = await import("jsonc-parser");
  const value: unknown = parse(text.replace(/^\uFEFF/, ""));
  return isTable(value) ? value : {};
}

function listAt(table: Table, key: string): unknown[] {
  const value = table[key];
  return Array.isArray(value) ? value : [];
}

function holdOptions(keys: KeyGraft): void {
  // An option that is gone may have moved to the file that is no longer extended.
  const isRebased = keys.differs("extends");
  keys.take("extends");
  for (const name of keys.keys("compilerOptions")) {
    const now = valueAt(keys.code, "compilerOptions", name);
    const isHeld =
      (STRICT.test(name) && now !== true) ||
      (LAX.test(name) && now !== false) ||
      (isRebased && now === undefined);
    if (isHeld) keys.take("compilerOptions", name);
  }
}

function holdFiles(keys: KeyGraft): void {
  const { standard, code } = keys;
  keys.take("exclude");
  // With neither list, every file is checked.
  if (!standard.include && !standard.files) {
    keys.take("include");
    keys.take("files");
  }
  if (!code.include && !code.files) return;
  keys.keepMembers("include");
  // Unlike `files`, `include` may name a file that the run has deleted.
  const listed = [...listAt(code, "files"), ...listAt(code, "include")];
  const dropped = listAt(standard, "files").filter(
    (one) => !listed.includes(one),
  );
  if (dropped.length > 0)
    keys.set(["include"], [...listAt(code, "include"), ...dropped]);
}

/** What the compiler finds and where it looks is held. How it builds is the run's to change. */
export const tsconfig: Format = {
  files: /(^|\/)[tj]sconfig([.-][\w.-]+)?\.json$/,
  async graft({ standard, code, whose }) {
    if (whose === "run" || !standard) return code;
    const keys = new KeyGraft(await read(standard), await read(code));
    holdOptions(keys);
    holdFiles(keys);
    return keys.changed ? `${JSON.stringify(keys.code, null, 2)}\n` : code;
  },
};
