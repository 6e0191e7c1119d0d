import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import {
  createRepository,
  removeTempFolders,
} from "../../../../test/support/repository.js";
import {
  excerptOf,
  hunksByPath,
  hunksFor,
  hunksOf,
  lineAfter,
  linesOf,
} from "./lines.js";

test("a line that no hunk touches is found again, whatever is added and removed around it", () => {
  let seed = 1;
  const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
  for (let round = 0; round < 300; round++) {
    const after = [];
    let patch = "--- a/x\n+++ b/x\n";
    for (let line = 1; line <= 30; line++) {
      const [removed, added] = random(4) ? [0, 0] : [random(3), random(3)];
      if (removed + added > 0)
        patch += `@@ -${removed ? line : line - 1},${removed} +0,${added} @@\n+@@ -1 +1 @@\n`;
      after.push(...Array(added).fill(0));
      line += removed;
      after.push(line);
    }
    const hunks = hunksOf(patch);
    after.forEach(
      (old, at) => old && expect(lineAfter(hunks, old)).toBe(at + 1),
    );
  }
});

afterAll(removeTempFolders);

test("each file gets its own hunks, whatever its name and its neighbours", () => {
  const odd = 'c "é"\n.txt';
  const repository = createRepository({
    a: "1\n",
    b: "\0",
    [odd]: "3\n",
    d: "4\n",
  });
  rmSync(join(repository.directory, "a"));
  symlinkSync("d", join(repository.directory, "a"));
  repository.commit({ b: "\0\0", [odd]: "diff --git a/d b/d\n", d: "four\n" });
  const found = hunksByPath(
    repository.git(
      "diff-tree",
      "-r",
      "-z",
      "--raw",
      "--patch",
      "HEAD~",
      "HEAD",
    ),
  );
  const added = [...found].map(([path, hunks]) => [
    path,
    hunks.flatMap(({ text }) => text.match(/^\+.*/gm) ?? []),
  ]);
  expect(added).toEqual([
    ["a", ["+d"]],
    ["b", []],
    [odd, ["+diff --git a/d b/d"]],
    ["d", ["+four"]],
  ]);
});

test("each hunk goes to the comment nearest to it", () => {
  const hunks = hunksOf("@@ -1,4 +1,5 @@\n a\n@@ -40,7 +41,7 @@\n b\n");
  expect(hunksFor(hunks, 2, [2, 50, 90])).toEqual([hunks[0]]);
  expect(hunksFor(hunks, 50, [2, 50, 90])).toEqual([hunks[1]]);
  expect(hunksFor(hunks, 90, [2, 50, 90])).toEqual([]);
});

test("an excerpt marks its line, with either line ending", () => {
  expect(excerptOf(linesOf("a\r\nb\nc\r\n"), 2)).toBe(
    "  1 | a\n> 2 | b\n  3 | c",
  );
});
