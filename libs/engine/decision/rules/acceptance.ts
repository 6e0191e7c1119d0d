import { contentHash, type Finding } from "#shapes";

/** The changed lines of each hunk, by file. Line numbers and context shift as other work joins. */
function editsIn(patch: string): string[][] {
  return patch.split(/^(?=diff --git )/m).flatMap((section) => {
    const [header = "", ...hunks] = section.split(/^@@.*\n/m);
    const [file = ""] = header.split("\n", 1);
    // A binary file, a rename or a change of mode has only its header.
    if (hunks.length === 0) return [[header]];
    return hunks.flatMap((hunk) =>
      (hunk.match(/(?:^[-+].*\n?)+/gm) ?? []).map((lines) => [file, lines]),
    );
  });
}

/** All that a person accepts with a finding. A finding with no other mark is not asked again. */
function marksOf({ code, tests = [], files = [], diff }: Finding): string[] {
  const edits = diff ? editsIn(diff.patch) : [];
  // Where the tests are known by name, lines that later work only adds beside them are nothing new.
  const telling = edits.filter(
    ([, lines]) =>
      tests.length === 0 || lines === undefined || /^-/m.test(lines),
  );
  const parts = [
    [],
    ...tests.map((test) => ["test", test]),
    ...(tests.length === 0 ? files.map((file) => ["file", file]) : []),
    ...telling.map((edit) => ["edit", ...edit]),
    ...(diff?.isCut ? [["commit", diff.to]] : []),
  ];
  return parts.map((part) => contentHash([code, part]));
}

export function unaccepted(
  findings: Finding[],
  accepted: Finding[],
): Finding[] {
  const known = new Set(accepted.flatMap(marksOf));
  return findings.filter(
    (one) => !marksOf(one).every((mark) => known.has(mark)),
  );
}
