import type { TestResult } from "./test-results.js";

interface TestMatching {
  /** Each test that ran both times, as it was and as it is. It may have moved. */
  kept: [before: TestResult, after: TestResult][];
  /** Ran before, and is now missing or skipped. */
  gone: TestResult[];
  /** Runs now, and did not before. */
  added: TestResult[];
}

/** From the surest sign that two tests are one, to the weakest. */
const IDENTITIES: ((test: TestResult) => unknown[])[] = [
  ({ file, suite, title }) => [file, suite, title],
  ({ suite, title }) => [suite, title],
  ({ file, title }) => [file, title],
  ({ title }) => [title],
];

/** Pairs tests one to one, so a namesake that ran all along cannot stand in for a lost test. */
export function matchTests(
  before: TestResult[],
  after: TestResult[],
): TestMatching {
  const ran = ({ status }: TestResult): boolean => status !== "skipped";
  const gone = new Set(before.filter(ran));
  const added = new Set(after.filter(ran));
  const kept: TestMatching["kept"] = [];
  for (const identity of IDENTITIES) {
    const waiting = new Map<string, TestResult[]>();
    for (const test of [...added].reverse()) {
      const key = JSON.stringify(identity(test));
      const namesakes = waiting.get(key) ?? [];
      namesakes.push(test);
      waiting.set(key, namesakes);
    }
    for (const test of gone) {
      const match = waiting.get(JSON.stringify(identity(test)))?.pop();
      if (!match) continue;
      kept.push([test, match]);
      gone.delete(test);
      added.delete(match);
    }
  }
  return { kept, gone: [...gone], added: [...added] };
}
