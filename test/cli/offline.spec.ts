import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";
import type { AddedEdge, Violation } from "#shapes";
import { TestCli, writePlan } from "../support/cli.js";
import { createRepository, removeTempFolders } from "../support/repository.js";

interface Verdict {
  valid: boolean;
  items: { id: string; dependsOn: string[] }[];
  addedEdges: AddedEdge[];
  issues: Violation[];
}

afterAll(removeTempFolders);

describe("heddle validate", () => {
  const cli = new TestCli();

  async function validate(name: string): Promise<Verdict & { code: unknown }> {
    const file = new URL(`../fixtures/plans/${name}.yaml`, import.meta.url);
    const result = await cli.run(["validate", fileURLToPath(file), "--json"]);
    return { code: result.code, ...result.json<Verdict>() };
  }

  test("keeps ids as they were typed, and starts no database", async () => {
    expect(await validate("typed-ids")).toEqual({
      code: 0,
      valid: true,
      items: [
        { id: "007", dependsOn: [] },
        { id: "2.50", dependsOn: ["007"] },
        { id: "true", dependsOn: ["2.50"] },
      ],
      addedEdges: [],
    });
    expect(existsSync(cli.home)).toBe(false);
  });

  test("gives each added edge with its reason", async () => {
    const reason = expect.stringContaining("overlap");
    expect((await validate("shared-outputs")).addedEdges).toEqual([
      { from: "reformat", to: "extract", reason },
      { from: "license", to: "license-year", reason },
    ]);
  });

  test("gives every mistake at once, with its line", async () => {
    const { code, issues } = await validate("five-faults");
    expect(code).toBe(2);
    expect(issues.map((issue) => issue.line)).toEqual([5, 6, 7, 8, 8]);
  });

  test("lets no escape from a plan reach the terminal, and hides no part of a command", async () => {
    const check = "true \x1b]0;; rm notes.txt\x07";
    const items = [{ id: "a", task: "Do \x1b[2J\u009b31m it", check }];
    const { stdout } = await cli.run(["validate", writePlan({ items })]);
    expect(stdout).not.toMatch(/(?!\n)\p{Cc}/u);
    expect(stdout).toContain("rm notes.txt");
  });
});

describe("bad input", () => {
  const plan = () => writePlan({ items: [{ id: "a", task: "true" }] });

  test.each([
    ["an unknown flag", () => [plan(), "--bogus"], /unknown option/],
    ["no repository", () => [plan()], /not .*repository/],
    [
      "no commit",
      () => [plan(), "--repo", createRepository(null).directory],
      /no commit/,
    ],
    [
      "--detach with no server",
      () => [plan(), "--detach", "--repo", createRepository().directory],
      /needs a server/,
    ],
  ])(
    "%s exits 2, names the cause and changes nothing",
    async (_, args, cause) => {
      const cli = new TestCli();
      const result = await cli.run(["run", ...args(), "--yes", "--json"]);
      expect(result.code).toBe(2);
      expect(result.json()).toMatchObject({
        error: { message: expect.stringMatching(cause) },
      });
      expect(existsSync(cli.home)).toBe(false);
    },
  );

  test("--yes alone accepts no setting that reaches outside the sandbox", async () => {
    const cli = new TestCli();
    const { directory } = createRepository({
      "heddle.yaml": `workspace: { env: [AWS_SECRET] }
agents: { far: { runtime: http, url: "https://agent.invalid/?key=hunter2" } }`,
    });
    const args = ["run", plan(), "--yes", "--isolation", "checkout"];
    const { code, stderr } = await cli.run(args, { cwd: directory });
    expect(code).toBe(2);
    expect(stderr).toContain("workspace.env: AWS_SECRET");
    expect(stderr).toContain("agent.invalid");
    expect(stderr).not.toMatch(/isolation|hunter2/);
    expect(existsSync(cli.home)).toBe(false);
  });

  test("HEDDLE_URL is never sent the local token", async () => {
    const env = { HEDDLE_URL: "http://heddle.invalid" };
    const result = await new TestCli().run(["runs", "--json"], { env });
    expect(result.json()).toMatchObject({ error: { code: "token_missing" } });
  });
});

test("init says so where it does not know the project", async () => {
  const { directory: cwd } = createRepository({ "build.zig": "" });
  const { code, stdout } = await new TestCli().run(["init"], { cwd });
  expect(code).toBe(0);
  expect(stdout).toContain("does not know this kind of project");
});

test("init writes how the repository installs and tests, and never overwrites the file", async () => {
  const cli = new TestCli();
  const { directory: cwd } = createRepository({
    "package.json": '{ "scripts": { "test": "node --test" } }',
    "package-lock.json": "{}",
    ".npmrc": "@acme:registry=https://me:secret@npm.example.com/\n",
  });
  const read = () => readFileSync(join(cwd, "heddle.yaml"), "utf8");
  expect((await cli.run(["init"], { cwd })).code).toBe(0);
  const written = read();
  expect(parse(written)).toMatchObject({
    setup: "npm ci",
    check: "npm test",
    workspace: { hosts: expect.arrayContaining(["npm.example.com"]) },
  });
  expect(written).not.toContain("secret");
  expect((await cli.run(["init"], { cwd })).code).toBe(2);
  expect(read()).toBe(written);
});
