import type { FindingStatus } from "#contracts";
import {
  type Finding,
  notableTests,
  testsInWords,
  type TestSummary,
} from "#shapes";
import { labelled, type Line, spelledOut, styled } from "../terminal/line.js";

const NAMES_IN_SUMMARY = 10;

function nameLines(
  label: string,
  names: string[] = [],
  most = Infinity,
): Line[] {
  const more = names.length - most;
  return [
    ...names.slice(0, most).flatMap((name) => labelled(label, name)),
    ...(more > 0 ? [`${label}and ${more} more`] : []),
  ];
}

export function testLines(tests: TestSummary | undefined): Line[] {
  if (!tests) return [];
  return [
    `  ${testsInWords(tests)}`,
    ...notableTests(tests).flatMap(([word, names]) =>
      nameLines(`  ${word}: `, names, NAMES_IN_SUMMARY),
    ),
  ];
}

export function findingLines({
  code,
  message,
  tests,
  accepted,
}: FindingStatus): Line[] {
  return [
    [
      `  ${code}  `,
      accepted ? styled("dim", "accepted") : styled("yellow", "not accepted"),
    ],
    ...labelled("    ", message),
    ...nameLines("    test  ", tests, NAMES_IN_SUMMARY),
  ];
}

/** All that approving the findings accepts. A diff that several share is shown once, last. */
export function askedFindingLines(findings: Finding[]): Line[] {
  return findings.flatMap((finding, at) => {
    const isRepeated = findings
      .slice(at + 1)
      .some(({ diff }) => diff?.patch === finding.diff?.patch);
    return askedLines(isRepeated ? { ...finding, diff: undefined } : finding);
  });
}

function askedLines({ code, message, tests, files, diff }: Finding): Line[] {
  const patch = diff?.patch.trimEnd().split(/\r?\n/) ?? [];
  return [
    [styled("yellow", `  ${code}`)],
    ...labelled("    ", message),
    ...nameLines("    test  ", tests),
    ...nameLines("    file  ", files),
    ...patch.map(patchLine),
    ...(diff?.isCut
      ? [
          "    This diff is cut short. `heddle diff` shows all of the run's changes.",
        ]
      : []),
  ];
}

function patchLine(line: string): Line {
  const text = spelledOut(line);
  if (line.startsWith("+")) return ["    │ ", styled("green", text)];
  if (line.startsWith("-")) return ["    │ ", styled("red", text)];
  return `    │ ${text}`;
}
