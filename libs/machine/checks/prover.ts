import {
  type AttemptOutcome,
  type Command,
  type Evidence,
  type Finding,
  LISTED_PATHS,
  type Problem,
  type Settings,
  type TestSummary,
} from "#shapes";
import { CheckJudge, type RoledCheck, type Verdict } from "./check.judge.js";
import {
  countOf,
  findingsOf,
  type Held,
  holdTo,
  isRedefined,
  type Shortfall,
} from "./standard.judge.js";
import { Grafts, type Source, type Standard } from "./standards.js";
import { isTestPath } from "./test-paths.js";
import { NoVerdict, TrialBook } from "./trial.book.js";
import type { RunTrial, TrialEnd } from "./trial.js";
import { changeOfTests, namesOf } from "./verdict.rule.js";

const LISTED_NEW_TESTS = 1_000;

/** What is to be proved of a commit, wherever its trials run. */
export interface ProofOrder {
  checks: RoledCheck[];
  standards: Standard[];
  /** The criteria were proved before, so they are not run without the change. */
  needOnlyHold?: boolean;
  /** For work that is only compared with other work: the checks that pass are held to the standards even if others fail. */
  findsDespiteFailures?: boolean;
  /** May answer for the project's check on the base, in place of `run`. */
  onBase?: (
    command: Command,
    run: () => Promise<TrialEnd>,
  ) => Promise<TrialEnd>;
}

interface ProofRequest extends ProofOrder, Source {
  settings: Settings;
}

/** Judges a commit by its checks. Findings do not fail it: they wait for a person. */
export function prove(
  request: ProofRequest,
  run: RunTrial,
): Promise<AttemptOutcome> {
  return withBook(run, request.commit, async (book) => {
    const error = await hiddenFileOnBase(request);
    if (error) return { status: "failed", error, evidence: {} };
    return new Prover(request, book).prove();
  });
}

/** Judges work that has no commit, and so nothing to be compared with. */
export function judgeAlone(
  check: RoledCheck,
  run: RunTrial,
): Promise<AttemptOutcome> {
  return withBook(run, "", async (book) => {
    const commits = { base: "", commit: "" };
    const verdict = await new CheckJudge(book, check, commits).judge();
    return outcomeOf([verdict], { tests: summaryOf([verdict]) });
  });
}

async function withBook(
  run: RunTrial,
  commit: string,
  use: (book: TrialBook) => Promise<AttemptOutcome>,
): Promise<AttemptOutcome> {
  const book = new TrialBook(run, commit);
  try {
    return await use(book);
  } catch (error) {
    if (error instanceof NoVerdict) return error.outcome;
    throw error;
  } finally {
    await book.close();
  }
}

/** Like `Promise.all`, but it leaves nothing under way when it throws. */
async function whenAll<T>(promises: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}

async function hiddenFileOnBase({
  repository,
  checks,
}: ProofRequest): Promise<Problem | undefined> {
  for (const { path } of checks.flatMap((one) => one.hiddenContent ?? [])) {
    if (!(await repository.hasFile(path))) continue;
    const message = `The hidden file ${path} is in the base commit, where every agent can read it. Keep it out of the repository.`;
    return { code: "hidden_in_base", message };
  }
  return undefined;
}

class Prover {
  private readonly grafts: Grafts;

  constructor(
    private readonly request: ProofRequest,
    private readonly book: TrialBook,
  ) {
    const commands = request.checks.map(({ command }) => command);
    this.grafts = new Grafts(request, commands, request.settings.tests?.files);
  }

  /** Every trial that a good result needs starts at once, so the proof takes as long as one check. */
  async prove(): Promise<AttemptOutcome> {
    const { request, book, grafts } = this;
    const { checks, base, commit, onBase } = request;
    book.names.set(base, "the base").set(commit, "the result");
    for (const check of checks) void book.start(check, commit);
    for (const check of checks.filter(({ role }) => role === "check")) {
      void book.start(check, base, 0, onBase?.bind(undefined, check.command));
    }
    const helds = await this.startHeld();
    const criteria = checks.filter(
      ({ role }) => role === "criterion" && !request.needOnlyHold,
    );
    const without = criteria.length > 0 ? await grafts.withoutChange() : base;
    if (!book.names.has(without))
      book.names.set(without, "the base with the run's tests");
    for (const check of criteria) void book.start(check, without);

    const verdicts = await whenAll(
      checks.map((check) => {
        const other = criteria.includes(check) ? without : undefined;
        return new CheckJudge(book, check, request, other).judge();
      }),
    );
    const passed = verdicts.filter(({ problem }) => !problem);
    const finds =
      request.findsDespiteFailures ?? passed.length === verdicts.length;
    const judged = finds ? passed : [];
    const shortfalls = await whenAll(
      judged.flatMap(({ check, trial }) =>
        this.heldFor(check, helds).map((held) =>
          holdTo(held, book, check, trial),
        ),
      ),
    );
    const findings = [
      ...(await findingsOf(shortfalls, grafts)),
      ...redBaseOf(judged),
    ];
    const isItem = checks.some(({ role }) => role === "item");
    return outcomeOf(verdicts, {
      tests: summaryOf(verdicts, shortfalls, await this.addedTests(verdicts)),
      ...(!isItem && { editedTests: await this.editedTests() }),
      ...(findings.length > 0 && { findings }),
    });
  }

  private async startHeld(): Promise<Held[]> {
    const { request, book, grafts } = this;
    const helds: Held[] = [];
    for (const standard of request.standards) {
      if (standard.commit === request.commit) continue;
      const held = { standard, definition: await grafts.held(standard) };
      helds.push(held);
      if (isRedefined(held))
        book.names.set(
          held.definition.commit,
          "the result with the earlier checks",
        );
      for (const check of request.checks) {
        if (this.heldFor(check, [held]).length === 0) continue;
        if (isRedefined(held)) void book.start(check, held.definition.commit);
        const isCompared =
          check.role === "check" ||
          (check.role === "item" && isRedefined(held));
        if (isCompared && !standard.only)
          void book.start(check, standard.commit);
      }
    }
    return helds;
  }

  /** New tests beside the old ones are the project's check's to hold, and no run can edit a hidden file. */
  private heldFor(check: RoledCheck, helds: Held[]): Held[] {
    if (check.role === "gate" || check.hiddenContent?.length) return [];
    if (check.role !== "criterion") return helds;
    const hasCheck = this.request.checks.some(({ role }) => role === "check");
    return helds.filter(
      (held) =>
        isRedefined(held) && !(hasCheck && held.definition.onlyAddsTests),
    );
  }

  private async addedTests(verdicts: Verdict[]): Promise<string[]> {
    const main = mainOf(verdicts);
    if (main?.check.role !== "check") return [];
    const base = await this.book.get(main.check, this.request.base);
    const { added } = changeOfTests(base, main.trial);
    return namesOf(added.slice(0, LISTED_NEW_TESTS));
  }

  private async editedTests(): Promise<string[]> {
    const { repository, base, commit } = this.request;
    return (await repository.changedPaths(base, commit))
      .filter(({ path, status }) => status !== "added" && isTestPath(path))
      .map(({ path }) => path)
      .slice(0, LISTED_PATHS);
  }
}

function redBaseOf(verdicts: Verdict[]): Finding[] {
  const red = verdicts.filter(({ needsExcuse }) => needsExcuse);
  const tests = [...new Set(red.flatMap((one) => one.alreadyFailing))];
  if (tests.length === 0) return [];
  const isWhole = red.every(({ trial }) => trial.results.faults.length === 0);
  const rest = isWhole
    ? "No other test fails."
    : "The runner did not get through all the others, so it may have missed a new failure.";
  const message = `${countOf(tests)} failed before this work, and after it too. ${rest}`;
  return [{ code: "base_failing", message, tests }];
}

/** The command whose tests are counted. The project's check comes before the criteria. */
function mainOf(verdicts: Verdict[]): Verdict | undefined {
  return verdicts.find(
    ({ check, trial }) =>
      trial.results.ran !== "unknown" && !check.hiddenContent?.length,
  );
}

function summaryOf(
  verdicts: Verdict[],
  shortfalls: Shortfall[] = [],
  added: string[] = [],
): TestSummary | undefined {
  const all = (lists: string[][]): string[] => [...new Set(lists.flat())];
  const tests = mainOf(verdicts)?.trial.results.tests;
  const count = (wanted: string): number =>
    tests?.filter(({ status }) => status === wanted).length ?? 0;
  const flaky = all(verdicts.map((one) => one.flaky));
  const gone = all(shortfalls.map((one) => one.gone));
  if (!tests && flaky.length + gone.length === 0) return undefined;
  return {
    passed: count("passed"),
    failed: count("failed"),
    skipped: count("skipped"),
    ...{ added, gone, flaky },
    alreadyFailing: all(verdicts.map((one) => one.alreadyFailing)),
  };
}

function outcomeOf(verdicts: Verdict[], found: Evidence): AttemptOutcome {
  const evidence = { ...found, checks: verdicts.map((one) => one.evidence) };
  const failed = verdicts.filter(({ problem }) => problem);
  const [first] = failed;
  if (!first?.problem) return { status: "completed", evidence };
  const commands = new Set(failed.map((one) => String(one.check.command)));
  const more = commands.size > 1 ? ` ${commands.size - 1} more failed.` : "";
  const { code, message } = first.problem;
  return {
    status: "failed",
    error: { code, message: `${message}${more}` },
    evidence: { ...evidence, logTail: first.trial.output },
  };
}
