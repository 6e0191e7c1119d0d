import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  createRepository,
  removeTempFolders,
  tempFolder,
} from "./support/repository.js";
import { eventually, ok, SHELL_SETTINGS, TestRun } from "./support/run.js";
import { startTestServer } from "./support/server.js";

const SECRET = "hunter2-4f9a1c77e0b3";
const manifest = (dependencies) =>
  `${JSON.stringify({ name: "x", dependencies }, null, 2)}\n`;

let server;
let repository;
let outside;
beforeAll(async () => {
  const env = { HEDDLE_SAVE_SECONDS: "0.2", API_TOKEN: SECRET };
  server = await startTestServer({ env });
});
afterAll(async () => {
  await server.close();
  removeTempFolders();
});
beforeEach(() => {
  outside = tempFolder();
  repository = createRepository({
    "list.txt": "base\n",
    "package.json": manifest({ m: "1" }),
    lock: "m\n",
    "lock.js": `fs = require("fs"); fs.writeFileSync("lock", Object.keys(JSON.parse(fs.readFileSync("package.json")).dependencies).join() + "\\n")`,
  });
});

/** Each agent run adds its item's id to the file `runs`. */
function start(items, { onRetry = "continue", ...settings } = {}) {
  const command = `echo $HEDDLE_ITEM_ID >> ${outside}/runs; sh -ec "$HEDDLE_TASK"`;
  const agents = {
    shell: { runtime: "command", command, onRetry: onRetry ?? undefined },
  };
  const project = {
    repository: repository.directory,
    settings: { ...SHELL_SETTINGS, agents, ...settings },
  };
  return TestRun.start(server, project, items);
}

const seen = (name) => readFileSync(join(outside, name), "utf8");
const agentRuns = () => seen("runs").trim().split("\n").sort();

it.each([
  ["continue", "1\n2\n"],
  [null, "2\n"],
])(
  "after a failed check, with onRetry %s, tells why and gives the patch",
  async (onRetry, left) => {
    const task = `echo $HEDDLE_ATTEMPT >> work; cp $HEDDLE_PROMPT_FILE ${outside}/prompt; cat \${HEDDLE_PREVIOUS_PATCH:-/dev/null} > ${outside}/patch`;
    const run = await start([{ id: "a", task, check: "grep 2 work" }], {
      onRetry,
    });
    expect(repository.read((await run.settled()).branch, "work")).toBe(left);
    expect(seen("patch")).toContain("+++ b/work\n@@ -0,0 +1 @@\n+1\n");
    expect(seen("prompt")).toContain("check_failed");
    expect(seen("prompt").includes("Go on from it")).toBe(onRetry !== null);
  },
);

it("after a conflict, merges the agent's work onto the other's, and never delivers a marker", async () => {
  const b = `if [ ! -e own ]; then echo b >> list.txt; echo b > own
    elif [ $HEDDLE_ATTEMPT = 1 ]; then cp list.txt $HEDDLE_PROMPT_FILE ${outside}
    else sed -i '/^[<=>]/d' list.txt; fi`;
  const run = await start([
    { id: "a", task: "echo a >> list.txt" },
    { id: "b", task: b },
  ]);
  const { branch } = await run.settled();
  expect(seen("list.txt")).toMatch(/^base\n<{7} .*\na\n={7}\nb\n>{7} /);
  expect(seen("prompt.md")).toMatch(/Resolve the conflicts in .?list\.txt/);
  expect(JSON.stringify(await run.events())).toContain("conflict_markers");
  expect(repository.read(branch, "list.txt")).toBe("base\na\nb\n");
  expect(repository.read(branch, "own")).toBe("b\n");
});

describe("items that each add a dependency", () => {
  const adding = (id, rest) => ({
    id,
    task: `sed -i 's/"m": "1"/"${id}": "1",\\n    &/' package.json; node lock.js`,
    ...rest,
  });

  it("take one agent run each, and a dependent starts from a fresh lockfile", async () => {
    const reader = { id: "z", task: "cp lock seen", dependsOn: ["a", "b"] };
    const run = await start([adding("a"), adding("b"), adding("c"), reader], {
      regenerate: [{ files: ["lock"], command: "node lock.js; touch litter" }],
      setup: "cp lock was; node lock.js; cmp lock was",
    });
    const { branch } = await run.settled();
    expect(agentRuns()).toEqual(["a", "b", "c", "z"]);
    expect(repository.read(branch, "package.json")).toBe(
      manifest({ a: "1", b: "1", c: "1", m: "1" }),
    );
    expect(repository.read(branch, "lock")).toBe("a,b,c,m\n");
    expect(repository.read(branch, "seen")).toBe("a,b,m\n");
    expect(repository.files(branch)).not.toContain("litter");
  });

  it("fail with the command's words where it fails, and a retry pays no agent", async () => {
    const command = `cat ${outside}/up && node lock.js`;
    const run = await start([adding("a"), adding("b")], {
      regenerate: [{ files: ["lock"], command }],
    });
    expect((await run.settled()).error).toMatchObject({
      code: "regenerate_failed",
      message: expect.stringContaining("No such file"),
    });
    writeFileSync(join(outside, "up"), "");
    ok(await run.retry());
    expect(repository.read((await run.settled()).branch, "lock")).toBe(
      "a,b,m\n",
    );
    expect(agentRuns()).toEqual(["a", "b"]);
  });
});

describe("an update that only the lockfile records", () => {
  // Like a package manager, it keeps the versions that are pinned, and pins what is new.
  const locker = `fs = require("fs"); pins = Object.fromEntries(fs.readFileSync("lock", "utf8").split("\\n").map((line) => line.split(" ")));
    fs.writeFileSync("lock", Object.keys(JSON.parse(fs.readFileSync("package.json")).dependencies).map((name) => name + " " + (pins[name] ?? "3.0") + "\\n").join(""))`;
  const add = (name) =>
    `sed -i 's/"m": "1"/"${name}": "1",\\n    &/' package.json; node lock.js`;
  const update = (name) => `sed -i 's/^${name} .*/${name} 9.0/' lock`;

  it.each([
    [
      "after an addition",
      { a: add("a"), b: update("m") },
      "a 3.0,m 9.0,n 2.0",
      2,
    ],
    [
      "beside other work",
      { a: add("a"), b: `${add("b")}; ${update("m")}` },
      "a 3.0,b 3.0,m 9.0,n 2.0",
      2,
    ],
    [
      "where it moves no version",
      { a: add("a"), b: `${add("b")}; sed -i 's/^m 1.0/&-patched/' lock` },
      "a 3.0,b 3.0,m 1.0-patched,n 2.0",
      2,
    ],
    [
      "far from an addition",
      { a: add("a"), b: update("n") },
      "a 3.0,m 1.0,n 9.0",
      2,
    ],
    [
      "on regenerated work",
      { a: add("a"), b: add("b"), z: update("m") },
      "a 3.0,b 3.0,m 9.0,n 2.0",
      3,
    ],
    [
      "next to another, by a second attempt",
      { a: update("m"), b: update("n") },
      "m 9.0,n 9.0",
      3,
    ],
  ])("is kept %s", async (_, tasks, pins, runs) => {
    repository.commit({
      "package.json": manifest({ m: "1", n: "1" }),
      lock: "m 1.0\nn 2.0\n",
      "lock.js": locker,
    });
    const items = Object.entries(tasks).map(([id, task]) => ({
      ...{ id, task },
      dependsOn: id === "z" ? ["a", "b"] : [],
    }));
    const run = await start(items, {
      onRetry: "clean",
      regenerate: [{ files: ["lock"], command: "node lock.js" }],
    });
    const { branch } = await run.settled();
    expect(repository.read(branch, "lock").trim().split("\n").join()).toBe(
      pins,
    );
    expect(agentRuns()).toHaveLength(runs);
  });
});

it("shows a working agent's files without its secrets, and keeps them when the run is cancelled", async () => {
  const task = `echo first > a; echo "key=$API_TOKEN" > b
    until [ -e ${outside}/go ]; do sleep 0.1; done; echo second >> a; sleep 600`;
  const run = await start([{ id: "a", task }], {
    workspace: { env: ["API_TOKEN"] },
  });
  const diffWith = (text, query = "") =>
    eventually(async () => {
      const patch = String(ok(await run.get(`diff${query}`)));
      return patch.includes(text) && patch;
    });
  expect(await diffWith("SECRET_REMOVED_BY_HEDDLE")).not.toContain(SECRET);
  writeFileSync(join(outside, "go"), "");
  await diffWith("+first\n+second", "?item=a");
  ok(await run.post("cancel"));
  await run.until(({ state }) => state === "cancelled");
  await diffWith("+first\n+second");
});
