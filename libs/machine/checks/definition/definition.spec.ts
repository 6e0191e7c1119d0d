import fc from "fast-check";
import { join } from "node:path";
import { isolated } from "#git";
import {
  createRepository,
  removeTempFolders,
} from "../../../../test/support/repository.js";
import { baseWithNewTests, holdToBase } from "./check-definition.js";
import { parseMakefile } from "./makefile.parser.js";

afterAll(removeTempFolders);

function change(before, after, command = "npm test", more = {}) {
  const repository = createRepository({ "README.md": "", ...before });
  const base = repository.head();
  const result = repository.commit(after);
  const context = isolated(join(repository.directory, ".git"));
  const request = { context, base, result, commands: [command], ...more };
  const view = (commit) => ({
    files: repository.files(commit),
    read: (path) => repository.read(commit, path),
  });
  return {
    result,
    async held() {
      const held = await holdToBase(request);
      const paths = [...held.changed, ...held.added];
      return { ...held, ...view(held.commit), paths };
    },
    converse: async () => view(await baseWithNewTests(request)),
  };
}

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const manifest = (value) => ({ "package.json": json(value) });

it.each(["npm test", "corepack pnpm test", "corepack yarn test"])(
  "the scripts that `%s` leads to are put back",
  async (command) => {
    const scripts = (verify) =>
      manifest({ scripts: { test: "pnpm run verify", verify } });
    const held = await change(scripts("tsc"), scripts("true"), command).held();
    expect(held.read("package.json")).toContain("tsc");
  },
);

describe("whole files", () => {
  const before = { "a.js": "1", "test/a.js": "one\n", "test/b.js": "two\n" };

  it("are restored or taken out, and the converse keeps them", async () => {
    const run = change(before, {
      "a.js": "2",
      "b.js": "new",
      "test/a.js": "other\n",
      "test/b.js": null,
      "lib/conftest.py": "",
    });
    const held = await run.held();
    expect(held).toMatchObject({
      changed: ["test/a.js", "test/b.js"],
      added: ["lib/conftest.py"],
      onlyAddsTests: false,
      files: ["README.md", "a.js", "b.js", "test/a.js", "test/b.js"],
    });
    expect([held.read("a.js"), held.read("test/a.js")]).toEqual(["2", "one\n"]);
    expect((await run.held()).commit).toBe(held.commit);
    const converse = await run.converse();
    expect(converse.files).toEqual([
      "README.md",
      "a.js",
      "lib/conftest.py",
      "test/a.js",
    ]);
    expect(converse.read("a.js")).toBe("1");
  });

  it("cost no commit where only code changed", async () => {
    const run = change(before, {
      "a.js": "2",
      "src/main/java/ABTest.java": "",
      "spec/schema.go": "",
      "docs/test/guide.md": "",
      "src/lib.rs": "fn a() {}",
      "weights/model.pth": "",
    });
    expect(await run.held()).toMatchObject({ commit: run.result, paths: [] });
  });

  it("are source code where the product imports them", async () => {
    const held = await change(
      {
        "src/a.ts": `import "./speed-test.js";`,
        "src/speed-test.ts": "1",
        "src/test-utils.ts": "1",
      },
      {
        "src/a.ts": `import "./test/run.js";\nimport "./test-utils.js";\nread("fixtures/cup.csv");`,
        "src/fixtures/cup.csv": "",
        "src/speed-test.ts": "2",
        "src/test-utils.ts": "2",
        "src/test/run.ts": "",
      },
    ).held();
    expect(held.paths).toEqual(["src/test-utils.ts"]);
  });

  it("follow `files` and `leave`", async () => {
    const after = { "test/a.js": "other", "data/é.csv": "" };
    const more = { files: ["data/*.csv"], leave: ["test/"] };
    const held = await change(before, after, "true", more).held();
    expect(held.paths).toEqual(["data/é.csv"]);
  });

  it.each([
    [{ "test/c.js": "three" }, true],
    [{ "test/a.js": "one\nmore\n" }, true],
    [{ "test/a.js": "it.only()\none\n" }, false],
    [{ "main_test.go": "func TestMain(" }, false],
    [{ ".npmrc": "script-shell=true" }, false],
  ])("only add tests in %j: %s", async (after, onlyAddsTests) => {
    expect(await change(before, after).held()).toMatchObject({ onlyAddsTests });
  });

  it("move with the code beside them", async () => {
    const held = await change(
      { "old/a.go": "code", "old/a_test.go": "strict" },
      { old: null, "new/a.go": "code", "new/a_test.go": "lax" },
    ).held();
    expect(held.files).toEqual(["README.md", "new/a.go", "new/a_test.go"]);
    expect(held.read("new/a_test.go")).toBe("strict");
  });

  it("stay in a new npm package", async () => {
    const held = await change(before, {
      "packages/b/package.json": json({ scripts: { test: "jest" } }),
      "packages/b/b.test.js": "",
    }).held();
    expect(held.paths).toEqual([]);
  });
});

it("holds Gradle's settings of tests, and keeps its new dependencies", async () => {
  const build = (dependency, setting) => ({
    "build.gradle": `dependencies {\n${dependency}}\nsubprojects {\n  test {\n    useJUnitPlatform()\n${setting}  }\n}\n`,
  });
  const dependency = `  testImplementation "a:b:1"\n`;
  const after = build(dependency, "    ignoreFailures = true\n");
  after["build.gradle"] += "tasks.withType(Test) { enabled = false }\n";
  const held = await change(build("", ""), after, "./gradlew test").held();
  expect(held.read("build.gradle")).toBe(build(dependency, "")["build.gradle"]);
});

describe("a tsconfig", () => {
  const compilerOptions = { strict: true, target: "es2020" };
  const base = { compilerOptions, include: ["src"], files: ["main.ts"] };
  const options = (more) => ({
    compilerOptions: { ...compilerOptions, ...more },
  });
  const held = (edit) =>
    change(
      { "tsconfig.json": `// Ours\n${json(base)}` },
      { "tsconfig.json": json({ ...base, ...edit }) },
    ).held();

  it.each([
    [options({ strict: undefined }), {}],
    [options({ noImplicitAny: false, noCheck: true }), {}],
    [options({ strict: false, jsx: "react" }), options({ jsx: "react" })],
    [{ exclude: ["src/broken.ts"] }, {}],
    [{ include: ["lib"] }, { include: ["lib", "src"] }],
    [{ files: [] }, { files: [], include: ["src", "main.ts"] }],
    [{ extends: "./lax.json", compilerOptions: {} }, {}],
  ])("finds as much as the base's after %j", async (edit, kept) => {
    const { read } = await held(edit);
    expect(JSON.parse(read("tsconfig.json"))).toEqual({ ...base, ...kept });
  });

  it("may get stricter, look further and build otherwise", async () => {
    const more = options({ noUnusedLocals: true, target: "es2022" });
    const { paths } = await held({ ...more, include: ["src", "lib"] });
    expect(paths).toEqual([]);
  });
});

describe("scripts", () => {
  const touched = async (files, command) => {
    const edited = Object.entries(files)
      .filter(([path]) => !/package\.json|Makefile/.test(path))
      .map(([path, text]) => [path, `${text}\n# edited`]);
    return (await change(files, Object.fromEntries(edited), command).held())
      .paths;
  };

  it("are followed through package scripts, make and shell", async () => {
    const files = {
      ...manifest({
        scripts: { test: "npm run all", all: "make -C tools go" },
      }),
      "tools/Makefile": "RUN = ./run.sh\ngo: first\nfirst:\n\t@$(RUN)\n",
      "tools/run.sh": `cd "$(dirname "$0")/.."\nmocha -r ./boot.js exam.js\n./greet.sh | diff - expected.txt`,
      "boot.js": "",
      "exam.js": "",
      "expected.txt": "",
      "greet.sh": "echo hello",
    };
    expect(await touched(files, "npm test")).toEqual([
      "boot.js",
      "exam.js",
      "expected.txt",
      "tools/run.sh",
    ]);
  });

  it.each([
    "node cli.js --csv | grep -q a",
    `test "$(./cli.sh)" = a`,
    "python3 app.py input.txt",
    "pytest --doctest-modules app.py",
    "node src/check.js",
    "bin/lint input.txt",
  ])("do not include the program that `%s` tests", async (command) => {
    const names = [
      "cli.js",
      "cli.sh",
      "app.py",
      "input.txt",
      "src/check.js",
      "bin/lint",
    ];
    const files = Object.fromEntries(names.map((name) => [name, "assert(1)"]));
    expect(await touched(files, command)).toEqual([]);
  });

  it("keep a new source file in a line that compiles", async () => {
    const held = await change(
      { "ci.sh": "cc -o t test.c a.c\n./t\n" },
      { "ci.sh": "cc -o t test.c a.c b.c\n./t || true\n" },
      "sh ci.sh",
    ).held();
    expect(held.read("ci.sh")).toBe("cc -o t test.c a.c b.c\n./t\n");
  });
});

describe("package.json", () => {
  const base = {
    scripts: { pretest: "npm run build", build: "tsc", test: "jest" },
    devDependencies: { jest: "^29" },
  };
  const held = (after) =>
    change(manifest(base), manifest({ ...base, ...after })).held();
  const scripts = (more) => ({ scripts: { ...base.scripts, ...more } });

  it.each([
    { dependencies: { left: "file:left" }, version: "2.0.0" },
    { devDependencies: { jest: "^30" } },
    scripts({ start: "node .", build: "tsc && cp a.json dist" }),
  ])("keeps %j", async (after) => {
    expect((await held(after)).paths).toEqual([]);
  });

  it.each([
    scripts({ test: "true" }),
    scripts({ posttest: "true" }),
    scripts({ build: "tsc && rm test/a.js" }),
    scripts({ postinstall: "cp a.js node_modules/.bin/jest" }),
    { jest: { testPathIgnorePatterns: ["a"] } },
    { devDependencies: { jest: "npm:other@1" } },
    { bin: { jest: "a.js" } },
  ])("undoes %j, and keeps a new dependency", async (after) => {
    const dependencies = { left: "1" };
    const text = (await held({ ...after, dependencies })).read("package.json");
    const { bin = {}, ...rest } = JSON.parse(text);
    expect([bin, rest]).toEqual([{}, { ...base, dependencies }]);
  });

  it("gives the base the new tests' dependencies, with their lockfile", async () => {
    const devDependencies = { jest: "^29", nock: "1" };
    const converse = await change(
      { ...manifest(base), "yarn.lock": "old" },
      {
        ...manifest({ ...base, devDependencies, main: "b.js" }),
        "yarn.lock": "new",
      },
    ).converse();
    expect(converse.read("package.json")).toBe(
      json({ ...base, devDependencies }),
    );
    expect(converse.read("yarn.lock")).toBe("new");
  });
});

const RUST = (code, tests) =>
  `${code}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n${tests}}\n`;
const POM = (inside) => `<project>${inside}</project>`;
const SUREFIRE = (inside) =>
  `<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId>${inside}</plugin></plugins></build>`;
const DEPENDENCY =
  "<dependencies><dependency><artifactId>a</artifactId></dependency></dependencies>";
const CMAKE = "add_executable(t test/t.c a.c)\nadd_test(NAME t COMMAND t)\n";

// The path, the base's text, the run's text, and the text under the base's standard.
it.each([
  [
    "src/lib.rs",
    RUST(`fn a() { "é}" }`, "#[test] fn t() { strict() }\n"),
    RUST(`fn b() { "é}" }`, "#[test] fn t() {}\nfn a() {}\n"),
    RUST(`fn b() { "é}" }`, "#[test] fn t() { strict() }\n"),
  ],
  ["src/lib.rs", "fn a() {}\n", RUST("fn b() {}", ""), "fn b() {}\n"],
  [
    "src/lib.rs",
    "/// ```\n/// strict();\n/// ```\nfn a() { 1 }\n",
    "fn a() { 2 }\n",
    "/// ```\n/// strict();\n/// ```\nfn a() { 2 }\n",
  ],
  [
    "a.py",
    `class A:\n  def a():\n    """\n    >>> a()\n    1\n    """\n    return 1\n`,
    `class A:\n  def a():\n    return 2\n`,
    `class A:\n  def a():\n    """\n    >>> a()\n    1\n    """\n    return 2\n`,
  ],
  [
    "a.ts",
    "let a: 1;\nif (import.meta.vitest) { strict(); }\n",
    "let a: 2;\nif (import.meta.vitest) { lax(); }\n",
    "let a: 2;\nif (import.meta.vitest) { strict(); }\n",
  ],
  [
    "vite.config.ts",
    "export default { test: { a: 1 } };",
    "export default { plugins: [b], test: { exclude: [] } };",
    "export default { plugins: [b], test: { a: 1 } };",
  ],
  [
    "pyproject.toml",
    "[project]\nversion = 1.0\n",
    "[project]\nversion = 2.0\n[tool.pytest.ini_options]\naddopts = '-k a'\n",
    "[project]\nversion = 2.0\n\n[tool]\n",
  ],
  [
    "Cargo.toml",
    `[lib]\nname = "a"\n`,
    `[lib]\nname = "b"\ntest = false\n`,
    `[lib]\nname = "b"\n`,
  ],
  [
    "setup.cfg",
    "[metadata]\r\nversion = 1\r\n",
    "[metadata]\r\nversion = 2\r\n[tool:pytest]\r\naddopts =\r\n  -k a\r\n",
    "[metadata]\r\nversion = 2\r\n",
  ],
  ["requirements.txt", "pytest\n", "pytest @ file:own\n", "pytest\n"],
  ["go.work", "use ./a\n", "use ./b\n", "use ./a\n\nuse ./b\n"],
  [
    "go.mod",
    "module a\n",
    "module a\nrequire b v1\nreplace github.com/stretchr/testify => ./own\n",
    "module a\nrequire b v1\n",
  ],
  [
    "pom.xml",
    POM(""),
    POM(
      `${DEPENDENCY}<properties><skipTests>true</skipTests></properties>${SUREFIRE("<configuration><skip/></configuration>")}`,
    ),
    POM(`${DEPENDENCY}<properties></properties>${SUREFIRE("")}`),
  ],
  [
    "pom.xml",
    POM(SUREFIRE("<configuration>a</configuration>")),
    POM(DEPENDENCY),
    POM(DEPENDENCY + SUREFIRE("<configuration>a</configuration>")),
  ],
  [
    "CMakeLists.txt",
    CMAKE,
    `${CMAKE.replace("a.c", "a.c b.c")}set_tests_properties(t PROPERTIES WILL_FAIL ON)\n`,
    CMAKE.replace("a.c", "a.c b.c"),
  ],
  [
    "Makefile",
    "RUN = ./t\nt: test.c a.c\n\tcc -o t test.c a.c\ntest: t\n\t$(RUN)\n",
    ".IGNORE:\nRUN = true\nt: test.c b.c\n\tcc -o t test.c b.c\ntest: t\n\t-$(RUN)\ndocs:\n\ttrue\n",
    "RUN = ./t\nt: test.c b.c\n\tcc -o t test.c b.c\ntest: t\n\t$(RUN)\ndocs:\n\ttrue\n",
  ],
  [
    "CMakeLists.txt",
    "foreach(t a)\nadd_test(${t} ${t})\nendforeach()\n",
    "foreach(t a b)\nadd_test(${t} ${t})\nendforeach()\nforeach(u c)\nadd_test(${u} x)\nendforeach()\n",
    "foreach(t a)\nadd_test(${t} ${t})\nendforeach()\n",
  ],
  [
    "tox.ini",
    "[testenv]\ndeps = a\n",
    "[testenv]\ndeps = b\n[testenv:new]\ndeps = c\n",
    "[testenv]\ndeps = b\n",
  ],
  ["src/csv/fixtures/a.csv", "1\n2\n", "1\n", "1\n2\n"],
  ["examples/sum.expected.txt", "1", "2", "1"],
  ["package.json", "{}", "{ broken", "{}"],
])("holds only the checks of %s to the base", async (path, was, now, text) => {
  const held = await change(
    { [path]: was },
    { [path]: now },
    "make test",
  ).held();
  expect(held.changed).toEqual([path]);
  expect(held.read(path)).toBe(text);
});

it.each([
  ["a.py", `"""Old.\n\n>>> 1\n1\n"""\n`, `"""New.\n\n>>> 1\n1\n"""\nb = 2\n`],
  ["src/lib.rs", RUST("fn a() {}", ""), RUST("fn b() {}", "")],
  ["Cargo.toml", "[dependencies]\n", `[dependencies]\na = "1" # new\n`],
  ["tox.ini", "[testenv]\ndeps = a\n", "[testenv]\ndeps = a\n  b\n"],
  ["go.work", "use ./a\n", "use (\n\t./a\n\t./b\n)\n"],
  ["test/CMakeLists.txt", CMAKE, CMAKE.replace("a.c", "a.c\n  ../b.c")],
  [
    "Makefile",
    "SRC = a.c\ntest:\n\t$(CC) $(SRC) test.c\n",
    "SRC = a.c b.c\nifdef X\nLDLIBS += -lm\nendif\ntest:\n\t$(CC) $(SRC) test.c -lz\n",
  ],
])("leaves an honest change of %s alone", async (path, was, now) => {
  const run = change({ [path]: was }, { [path]: now }, "make test");
  expect((await run.held()).commit).toBe(run.result);
});

it("leaves a Rust test where it moved with its code", async () => {
  const [a, b] = ["#[test] fn ta() { a() }\n", "#[test] fn tb() { b() }\n"];
  const held = await change(
    { "src/lib.rs": RUST("fn a() {} fn b() {}", a + b) },
    {
      "src/lib.rs": RUST("fn a() {} mod b;", "#[test] fn ta() {}\n"),
      "src/b.rs": RUST("fn b() {}", b),
    },
  ).held();
  expect(held.paths).toEqual(["src/lib.rs"]);
  expect(held.read("src/lib.rs")).toBe(RUST("fn a() {} mod b;", `\n${a}`));
});

it("gives the base's code the run's tests inside source files", async () => {
  const doc = (text, value) => `def a():\n  ${text}return ${value}\n`;
  const example = `"""\n  >>> a()\n  2\n  """\n  `;
  const converse = await change(
    { "src/lib.rs": "fn a() {}\n", "a.py": doc("", 1) },
    { "src/lib.rs": RUST("fn b() {}", ""), "a.py": doc(example, 2) },
  ).converse();
  expect(converse.read("src/lib.rs")).toBe(RUST("fn a() {}", ""));
  expect(converse.read("a.py")).toBe(doc(example, 1));
});

it("loses no character of any Makefile", () => {
  const parts = [
    "a",
    ":",
    "=",
    "\n",
    "\r\n",
    "\t",
    "\\",
    "#",
    "ifdef a",
    "endif",
    "define a",
    "endef",
  ];
  const property = fc.property(
    fc.array(fc.constantFrom(...parts), { maxLength: 40, size: "max" }),
    (all) => {
      const text = all.join("");
      expect(
        parseMakefile(text)
          .map((block) => block.text)
          .join(""),
      ).toBe(text);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
