import fc from "fast-check";
import { joinReports, type TestStatus } from "./results/test-results.js";
import { TrialBook } from "./trial.book.js";
import type { Trial } from "./trial.js";
import {
  addsNoFailure,
  breaksStandard,
  changeOfTests,
  PASSES_OF_A_FLAKE,
  proofOf,
  steadied,
} from "./verdict.rule.js";

const SEEDED = { seed: 14, numRuns: 300 };

type Suite = Record<string, TestStatus>;

const suites = fc.dictionary(
  fc.constantFrom("p", "q", "r", "s"),
  fc.constantFrom<TestStatus>("passed", "failed", "skipped"),
);

function having(suite: Suite, ...statuses: TestStatus[]) {
  return Object.keys(suite).filter((title) => statuses.includes(suite[title]));
}

function trialOf(suite: Suite, exitCode?: number): Trial {
  const tests = Object.entries(suite).map(([title, status]) => ({
    title,
    status,
  }));
  return {
    exitCode: exitCode ?? (having(suite, "failed").length > 0 ? 1 : 0),
    output: "",
    ending: "",
    results: joinReports([["tap", { tests, faults: [] }]]),
  };
}

test("only tests that failed on the base are excused, whatever the exit code", () => {
  fc.assert(
    fc.property(suites, suites, fc.boolean(), (base, result, forcesZero) => {
      const trial = trialOf(result, forcesZero ? 0 : undefined);
      expect(addsNoFailure(trial, trialOf(base))).toBe(
        having(result, "failed").every((title) => base[title] === "failed"),
      );
    }),
    SEEDED,
  );
});

test("a failure that no test explains is never excused", () => {
  fc.assert(
    fc.property(suites, (suite) => {
      const base = trialOf(suite, 1);
      const faults = [{ runner: "tap", kind: "unloaded" as const }];
      const unloaded = { ...base, results: { ...base.results, faults } };
      expect(addsNoFailure(unloaded, base)).toBe(false);
      expect(addsNoFailure({ ...base, exitCode: null }, base)).toBe(false);
      expect(addsNoFailure(trialOf({}, 1), base)).toBe(false);
    }),
    SEEDED,
  );
});

test("a test that failed only once on the base excuses nothing", () => {
  fc.assert(
    fc.property(suites, suites, (first, second) => {
      const base = steadied(trialOf(first), trialOf(second));
      expect(addsNoFailure(trialOf({ p: "failed" }), base)).toBe(
        first.p === "failed" && second.p === "failed",
      );
    }),
    SEEDED,
  );
});

test("a green result breaks the standard exactly where an earlier test fails on its code", () => {
  fc.assert(
    fc.property(
      suites,
      suites,
      fc.boolean(),
      (held, standard, onlyAddsTests) => {
        const definition = {
          executed: new Map(),
          ...{ commit: "", changed: [], added: [], rewritten: [], left: [] },
          ...{ addsTestFiles: true, onlyAddsTests },
        };
        expect(
          breaksStandard({
            definition,
            held: trialOf(held),
            standard: trialOf(standard),
            result: trialOf({ p: "passed" }),
          }),
        ).toBe(having(held, "failed").length > 0);
      },
    ),
    SEEDED,
  );
});

test("new tests that a coverage threshold needs are no finding, if each earlier test passed once without them", () => {
  const standard = trialOf({ p: "passed", q: "passed" });
  const { tests } = standard.results;
  tests.push(...tests.map((test) => ({ ...test })));
  const definition = {
    executed: new Map(),
    ...{ commit: "", changed: [], added: [], rewritten: [], left: [] },
    ...{ addsTestFiles: true, onlyAddsTests: true },
  };
  const breaks = (held: Suite) =>
    breaksStandard({
      definition,
      held: trialOf(held, 1),
      standard,
      result: standard,
    });
  expect(breaks({ p: "passed", q: "passed" })).toBe(false);
  expect(breaks({ p: "passed", q: "skipped" })).toBe(true);
  expect(breaks({ p: "passed" })).toBe(true);
});

test("a test is gone exactly where it ran and no longer does", () => {
  fc.assert(
    fc.property(suites, suites, (before, after) => {
      const running = having(after, "passed", "failed");
      const { gone } = changeOfTests(trialOf(before), trialOf(after));
      expect(gone.map(({ title }) => title)).toEqual(
        having(before, "passed", "failed").filter((t) => !running.includes(t)),
      );
    }),
    SEEDED,
  );
});

test("a new title loses no test if the old one still passes, or only a number differs", () => {
  const [p, q] = [trialOf({ p: "passed" }), trialOf({ q: "passed" })];
  expect(changeOfTests(p, q, p).gone).toEqual([]);
  const [early, late] = ["at 17", "at 18"].map((t) =>
    trialOf({ [t]: "passed" }),
  );
  expect(changeOfTests(early, late).gone).toEqual([]);
});

test("a criterion only holds where tests ran and passed without the change", () => {
  fc.assert(
    fc.property(suites, (suite) => {
      const holds =
        having(suite, "passed").length > 0 &&
        having(suite, "failed").length === 0;
      expect(proofOf(trialOf({ p: "passed" }), trialOf(suite)).proof).toBe(
        holds ? "held" : "proved",
      );
    }),
    SEEDED,
  );
});

test("a failure is a flake only if it then passes several times in a row", async () => {
  const runs = fc.array(fc.boolean(), {
    minLength: 1 + PASSES_OF_A_FLAKE,
    maxLength: 1 + PASSES_OF_A_FLAKE,
  });
  await fc.assert(
    fc.asyncProperty(runs, async (passing) => {
      const book = new TrialBook(
        async ({ repeat }) => trialOf({}, passing[repeat] ? 0 : 1),
        "",
      );
      const settled = await book.settle(
        { command: "" },
        "",
        (t) => t.exitCode === 0,
      );
      const [first, ...later] = passing;
      expect(settled.passes).toBe(first || later.every(Boolean));
      expect(settled.flake !== undefined).toBe(!first && settled.passes);
    }),
    SEEDED,
  );
});
