import fc from "fast-check";
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import {
  createRepository,
  type Files,
  MemoryBundles,
  runShell,
  tempFolder,
} from "../../../test/support/repository.js";
import {
  RUN_DATE,
  useRepositories,
} from "../../../test/support/run-repository.js";

const { repositories, startRun, deleteCache } = useRepositories();

function lines(changes: Record<number, string> = {}): string {
  return Array.from(
    { length: 20 },
    (_, n) => `${changes[n] ?? `line ${n}`}\n`,
  ).join("");
}

const mergedCommit = async (repository, commits) =>
  (await repository.merge(commits))?.commit;

test("a diff shows a name that is not ASCII as it is", async () => {
  const run = await startRun(createRepository({ file: "" }).directory);
  const { commit } = await run.item("a", { "説明.md": "text" });
  expect(await text(await run.repository.diff(run.base, commit))).toContain(
    "+++ b/説明.md",
  );
});

test("merging one commit needs no repository", async () => {
  const [base, commit] = ["0".repeat(40), "1".repeat(40)];
  const run = repositories().forRun({
    repository: "/missing",
    base,
    date: RUN_DATE,
    bundles: new MemoryBundles(),
  });
  expect(await mergedCommit(run, [])).toBe(base);
  expect(await mergedCommit(run, [commit, base, commit])).toBe(commit);
});

test("the history is linear, with a commit for each item that adds something", async () => {
  const user = createRepository({ file: lines(), gone: "x" });
  const run = await startRun(user.directory);
  const a = await run.item("a", { file: lines({ 1: "a" }) });
  const same = await run.item("same", { file: lines({ 1: "a" }) });
  const none = await run.item("none", {});
  const b = await run.item("b", { file: lines({ 9: "b" }), gone: null });
  const start = await mergedCommit(run.repository, [a.commit, b.commit]);
  const c = await run.item(
    "c",
    { file: lines({ 1: "c", 9: "b" }), new: "" },
    { start },
  );
  const commit = await run.combined([a, same, none, b, c]);
  const branch = await run.deliver(commit);
  expect(user.git("log", "--format=%s by %an in %as", `main..${branch}`)).toBe(
    ["c", "b", "a"].map((id) => `Do ${id} by Heddle in 2030-01-02`).join("\n"),
  );
  expect(user.read(branch, "file")).toBe(lines({ 1: "c", 9: "b" }));
  expect(await run.repository.changedPaths(run.base, commit)).toEqual([
    { path: "file", status: "modified" },
    { path: "gone", status: "deleted" },
    { path: "new", status: "added" },
  ]);
  expect(await text(await run.repository.diff(run.base, commit))).toContain(
    "\n+c\n",
  );
  const found = ["gone", "new", "../gone"].map((p) =>
    run.repository.hasFile(p),
  );
  expect(await Promise.all(found)).toEqual([true, false, false]);
  user.git("fsck", "--strict");
});

test("a file that the repository's attributes keep from merging is a conflict", async () => {
  const whole = ["a", "deep/b [é].txt", "deep/c"];
  const all = (text: string): Files =>
    Object.fromEntries(
      [...whole, "deep/a", "plain"].map((path) => [path, text]),
    );
  const user = createRepository({
    ...all(lines()),
    ".gitattributes": "/a binary\nplain -diff\n",
    "deep/.gitattributes": "*.txt -merge\nc merge=binary\n",
  });
  const run = await startRun(user.directory);
  const a = await run.item("a", all(lines({ 1: "a" })));
  const b = await run.item("b", all(lines({ 9: "b" })));
  expect(await run.repository.combine([a, b])).toMatchObject({
    conflict: { paths: whole },
  });
});

test("changes that cancel out give the base", async () => {
  const run = await startRun(createRepository().directory);
  const add = await run.item("add", { a: "a" });
  const undo = await run.item("undo", { a: null }, { start: add.commit });
  expect(await run.combined([add, undo])).toBe(run.base);
});

test("an edit follows a file that another item renamed", async () => {
  const user = createRepository({ old: lines() });
  const run = await startRun(user.directory);
  const move = await run.item("move", { old: null, new: lines() });
  const edit = await run.item("edit", { old: lines({ 3: "x" }) });
  const commit = await run.combined([move, edit]);
  expect(await run.combined([edit, move])).not.toBe(commit);
  expect(user.read(await run.deliver(commit), "new")).toBe(lines({ 3: "x" }));
});

test.each<[string, Files, Files, string[]]>([
  ["the same line", { f: lines({ 1: "a" }) }, { f: lines({ 1: "b" }) }, ["f"]],
  ["an edit and a removal", { f: null }, { f: lines({ 1: "b" }) }, ["f"]],
  ["a file and a folder", { x: "a" }, { "x/y": "b" }, ["x"]],
  ["a folder and a file", { "x/y": "a" }, { x: "b" }, ["x"]],
  [
    "two renames",
    { f: null, g: lines() },
    { f: null, h: lines() },
    ["f", "g", "h"],
  ],
])(
  "a conflict over %s names both items and the paths",
  async (_, first, second, paths) => {
    const run = await startRun(createRepository({ f: "before" }).directory);
    const root = await run.item("root", { f: lines() });
    const start = root.commit;
    const a = await run.item("a", first, { start });
    const other = await run.item("other", { other: "" });
    const b = await run.item("b", second, { start });
    expect(await run.repository.combine([root, a, other, b])).toEqual({
      merged: false,
      conflict: { later: "b", earlier: ["a"], paths },
    });
    expect(
      await mergedCommit(run.repository, [a.commit, b.commit]),
    ).toBeUndefined();
  },
);

test("a merge respects every ancestor that its commits share", async () => {
  const user = createRepository({ a: "0", b: "0" });
  const run = await startRun(user.directory);
  const { repository } = run;
  const a = await run.item("a", { a: "1" });
  const b = await run.item("b", { b: "1" });
  const b2 = await run.item("b2", { c: "1" }, { start: b.commit });
  const left = await run.item(
    "left",
    { a: "0" },
    { start: await mergedCommit(repository, [a.commit, b.commit]) },
  );
  const right = await run.item(
    "right",
    { b: "0" },
    { start: await mergedCommit(repository, [a.commit, b2.commit]) },
  );
  const many = Array<string[]>(2000)
    .fill([a.commit, left.commit, b.commit])
    .flat();
  expect(await mergedCommit(repository, many)).toBe(left.commit);
  const merged = await mergedCommit(repository, [right.commit, ...many]);
  const branch = await run.deliver(merged ?? "");
  expect(user.git("diff", "--name-only", "main", branch)).toBe("c");
});

test("every commit is rebuilt from bundles, each of which holds only what it adds", async () => {
  const user = createRepository({ large: randomBytes(50_000) });
  const run = await startRun(user.directory);
  const a = await run.item("a", { a: randomBytes(50_000) });
  const b = await run.item("b", { b: randomBytes(50_000) });
  const start = await mergedCommit(run.repository, [a.commit, b.commit]);
  const c = await run.item("c", { c: "c" }, { start });
  const commit = await run.combined([a, b, c]);
  const sizes = [...run.bundles.saved.values()].map(({ length }) =>
    Math.floor(length / 10_000),
  );
  expect(sizes).toEqual([5, 5, 0, 0, 0]);
  const file = join(tempFolder(), "a.bundle");
  writeFileSync(file, run.bundles.saved.get(a.commit) ?? "");
  user.git("bundle", "verify", file);
  user.commit({ moved: "on" });
  for (const tip of [c.commit, commit]) {
    deleteCache();
    const files = await run.inWorkspace(tip, ({ directory }) =>
      runShell(directory, "git fsck --no-dangling; ls"),
    );
    expect(files).toBe("a\nb\nc\nlarge\n");
  }
  deleteCache();
  run.bundles.saved.delete(a.commit);
  await expect(run.deliver(commit)).rejects.toMatchObject({
    code: "result_missing",
  });
});

test("the combined tree does not depend on the order of finishing", async () => {
  const user = createRepository({ shared: lines() });
  const ids = [0, 1, 2, 3];
  const plans = fc.tuple(...ids.map((id) => fc.subarray(ids.slice(0, id))));
  const orders = fc.shuffledSubarray(ids, { minLength: ids.length });
  const expected = lines(Object.fromEntries(ids.map((id) => [id * 4, "done"])));
  let runs = 0;
  const property = fc.asyncProperty(plans, orders, async (needs, order) => {
    const run = await startRun(user.directory);
    const done = new Map<number, Awaited<ReturnType<typeof run.item>>>();
    while (done.size < ids.length) {
      const id =
        order.find(
          (n) => !done.has(n) && needs[n]?.every((d) => done.has(d)),
        ) ?? 0;
      const start = await mergedCommit(
        run.repository,
        (needs[id] ?? []).map((d) => done.get(d)?.commit ?? ""),
      );
      const script = `sed 's/^line ${id * 4}$/done/' shared > own${id}; cp own${id} shared; : > own${id}`;
      done.set(
        id,
        await run.item(`${id}`, (w) => runShell(w.directory, script), {
          start,
        }),
      );
    }
    const branch = await run.deliver(
      await run.combined([...done.values()]),
      `Run ${runs++}`,
    );
    expect(user.read(branch, "shared")).toBe(expected);
    expect(user.files(branch)).toEqual([
      ...ids.map((id) => `own${id}`),
      "shared",
    ]);
  });
  await fc.assert(property, { seed: 7, numRuns: 5 });
});
