import type { CheckEvidence } from "#shapes";
import type { HeldCommit } from "./definition/check-definition.js";
import { matchTests } from "./results/test-matching.js";
import type { TestResult } from "./results/test-results.js";
import type { Trial } from "./trial.js";

/** How often a failure must pass in a row to be a flake. */
export const PASSES_OF_A_FLAKE = 3;

export function namesOf(tests: TestResult[]): string[] {
  return tests.map(({ name }) => name);
}

function isFailed({ status }: TestResult): boolean {
  return status === "failed";
}

function placeOf({ file, suite, title }: TestResult): string {
  return JSON.stringify([file, suite, title]);
}

/** A command that passed may have run a test again itself, and then the pass counts. */
export function failedIn({ exitCode, results }: Trial): TestResult[] {
  const failed = results.tests.filter(isFailed);
  if (exitCode !== 0 || failed.length === 0) return failed;
  const passed = results.tests.filter(({ status }) => status === "passed");
  const retried = new Set(passed.map(placeOf));
  return failed.filter((test) => !retried.has(placeOf(test)));
}

/** The failed tests of `trial`, by whether they failed in `other` too. */
export function compareFailures(
  trial: Trial,
  other: Trial | undefined,
): { shared: TestResult[]; own: TestResult[] } {
  const failed = failedIn(trial);
  if (!other || failed.length === 0) return { shared: [], own: failed };
  const { kept } = matchTests(other.results.tests, trial.results.tests);
  const both = new Set(kept.flatMap(([was, is]) => (isFailed(was) ? is : [])));
  return {
    shared: failed.filter((test) => both.has(test)),
    own: failed.filter((test) => !both.has(test)),
  };
}

/** Whether failed tests are all that is wrong with `trial`, beyond what is wrong with `other`. */
function isExplained(trial: Trial, other: Trial): boolean {
  const faultsOf = ({ results }: Trial): string[] =>
    results.faults.map(({ runner, kind, file }) => `${runner} ${kind} ${file}`);
  const known = new Set(faultsOf(other));
  return (
    trial.exitCode !== null &&
    failedIn(trial).length > 0 &&
    faultsOf(trial).every((fault) => known.has(fault)) &&
    !trial.results.faults.some(({ kind }) => kind === "unread")
  );
}

/** Whether the project's check has no failure that the base lacks. A failed test counts whatever the exit code. */
export function addsNoFailure(result: Trial, base: Trial | undefined): boolean {
  const isSame = compareFailures(result, base).own.length === 0;
  if (result.exitCode === 0) {
    const toleratesFailures = base?.exitCode === 0 && failedIn(base).length > 0;
    return isSame || toleratesFailures;
  }
  return isSame && !!base && base.exitCode !== 0 && isExplained(result, base);
}

/** Two trials of one commit as one, in which only what failed both times has failed. */
export function steadied(first: Trial, second: Trial): Trial {
  if (second.exitCode === 0) return second;
  const once = new Set(compareFailures(first, second).own);
  const tests = first.results.tests.map((test): TestResult =>
    once.has(test) ? { ...test, status: "passed" } : test,
  );
  return { ...first, results: { ...first.results, tests } };
}

/** The trials that tell whether a result meets an earlier commit's checks. */
interface Holding {
  definition: HeldCommit;
  held: Trial;
  result: Trial;
  /** Of the commit whose checks these are. */
  standard: Trial;
  /** Missing for the project's check. Another command answers only for the scripts that it names or executes. */
  commandLine?: string;
}

/** Whether the result passes only because the checks were changed. */
export function breaksStandard(holding: Holding): boolean {
  const { definition, held, result, standard, commandLine } = holding;
  if (held.exitCode === 0)
    return commandLine === undefined && hidesFailures(holding);
  if (compareFailures(held, result).own.length > 0) return true;
  if (result.exitCode !== 0) return !isExplained(held, result);
  if (failedIn(held).length > 0) return true;
  if (standard.exitCode !== 0) return wasWeakenedWhileRed(holding);
  // Without the new tests, a coverage threshold fails although every test passes.
  const { ran, faults, tests } = held.results;
  // That failure also ends a chain, whose later command may run the same tests again.
  const passed = new Set(
    tests.filter(({ status }) => status === "passed").map(placeOf),
  );
  const isWhole =
    ran === "some" &&
    faults.length === 0 &&
    matchTests(standard.results.tests, tests).gone.every((test) =>
      passed.has(placeOf(test)),
    );
  return !(definition.onlyAddsTests && isWhole && held.exitCode !== null);
}

function hidesFailures({ held, result, standard }: Holding): boolean {
  return (
    compareFailures(held, result).own.length > 0 &&
    !addsNoFailure(held, standard)
  );
}

/** A check that failed before may have lacked only its first tests, or the script that runs them. */
function wasWeakenedWhileRed(holding: Holding): boolean {
  const { definition, result, standard, commandLine } = holding;
  const { rewritten, addsTestFiles, onlyAddsTests } = definition;
  const bringsTests = result.results.ran === "some" || addsTestFiles;
  if (commandLine !== undefined) {
    const executed = definition.executed.get(commandLine) ?? [];
    const isOwn = (path: string): boolean =>
      commandLine.includes(path) || executed.includes(path);
    const isEdited =
      rewritten.some(isOwn) || (executed.length > 0 && !bringsTests);
    return !onlyAddsTests && isEdited;
  }
  const hadTests = standard.results.ran === "some" || rewritten.length > 0;
  return !onlyAddsTests && (hadTests || !bringsTests);
}

/** Takes out each lost test for which a new one has the same key. */
function withoutPairs(
  { gone, added }: { gone: TestResult[]; added: TestResult[] },
  keyOf: (test: TestResult) => string,
  mayPair: (test: TestResult) => boolean,
): { gone: TestResult[]; added: TestResult[] } {
  const free = new Map<string, TestResult[]>();
  for (const test of added) {
    const others = free.get(keyOf(test)) ?? [];
    others.push(test);
    free.set(keyOf(test), others);
  }
  return {
    gone: gone.filter(
      (test) => !mayPair(test) || !free.get(keyOf(test))?.pop(),
    ),
    added: [...free.values()].flat(),
  };
}

/**
 * The tests that ran before and no longer run, and the new ones. A test is not lost where only a
 * number in its title differs, or where its title changed and its old form still passes on `held`.
 */
export function changeOfTests(
  before: Trial,
  result: Trial,
  held?: Trial,
): { gone: TestResult[]; added: TestResult[] } {
  const having = (trial: Trial | undefined, status: string): Set<string> =>
    new Set(
      trial?.results.tests.filter((t) => t.status === status).map(placeOf),
    );
  const skipped = having(result, "skipped");
  const stillPass = having(held, "passed");
  const renumbered = withoutPairs(
    matchTests(before.results.tests, result.results.tests),
    (test) =>
      placeOf(test).replace(/[\da-f]+/gi, (w) => (/\d/.test(w) ? "0" : w)),
    (test) => !skipped.has(placeOf(test)),
  );
  return withoutPairs(
    renumbered,
    ({ file, suite }) => file ?? suite ?? "",
    (test) => stillPass.has(placeOf(test)) && !skipped.has(placeOf(test)),
  );
}

/** Whether a trial that passed shows signs of having left tests out. */
export function mayLackTests({ results }: Trial): boolean {
  return (
    results.ran === "none" ||
    results.faults.length > 0 ||
    results.tests.some(({ status }) => status === "skipped")
  );
}

/** A runner that could not load the tests has a better reason than that it found none. */
export function ranNoTest({ exitCode, results }: Trial): boolean {
  const hasReason = exitCode === null || results.faults.length > 0;
  return results.ran === "none" && (exitCode === 0 || !hasReason);
}

/** What a criterion that passed on the result shows. To run no test without the change is to fail there. */
export function proofOf(
  result: Trial,
  without: Trial,
): Pick<CheckEvidence, "proof" | "failedOnlyToLoad"> {
  const { ran, faults } = without.results;
  const lacksTests =
    ran === "none" || (ran === "unknown" && result.results.ran === "some");
  if (without.exitCode === 0 && !lacksTests) return { proof: "held" };
  const failedOnlyToLoad =
    failedIn(without).length === 0 &&
    faults.some(({ kind }) => kind === "unloaded");
  return { proof: "proved", ...(failedOnlyToLoad && { failedOnlyToLoad }) };
}
