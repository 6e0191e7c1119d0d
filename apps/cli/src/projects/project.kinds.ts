import { findProgram } from "#process";
import type { PackageManager } from "#sandbox";
import type { ProjectFiles } from "./project.files.js";
import { PUBLIC } from "./public-registries.js";

export interface Commands {
  /** It must be installed. A wrapper in the repository needs only what it runs on. */
  program: string;
  setup?: string;
  check?: string;
  /** Its lockfile, and the command that brings that up to date. */
  lock?: [file: string, command: string];
  /** Addresses that are needed whatever the mirror. */
  also?: string[];
}

export interface ProjectKind {
  name: string;
  /** Of each family, a repository is of the first kind that fits. */
  family: string;
  fits(files: ProjectFiles): boolean;
  commands(files: ProjectFiles): Commands;
  /** Whose settings name the user's mirror. */
  managers: PackageManager[];
  registries: string[];
  /** Files of the repository, and what comes before an address in them that is downloaded from. */
  names: [files: RegExp, lead: RegExp][];
}

const NPMRC: [RegExp, RegExp] = [/^\.npmrc$/, /registry\s*=\s*"?/];
const PYPROJECT: [RegExp, RegExp] = [
  /^(pyproject|uv)\.toml$/,
  /(index-url\s*=\s*\[?|\[\[(tool\.)?(uv\.index|poetry\.source|index)]][^[]*?url\s*=)\s*["']/,
];
const CMAKE_FILES = /(^|\/)CMakeLists\.txt$|\.cmake$/;
const PYTHON_TESTS =
  /^(tests?(\/.*\.py)?|pytest\.ini)$|(^|\/)(conftest|test_[^/]*|[^/]*_test)\.py$/;
const TEST_GROUP = /^(tests?|testing|dev)$/;

export const PROJECT_KINDS: ProjectKind[] = [
  {
    name: "Bun",
    family: "node",
    fits: (files) => usesNode(files, "bun", "bun.lock", "bun.lockb"),
    commands: (files) => ({
      program: "bun",
      setup: `bun install${when(files.has("bun.lock", "bun.lockb"), " --frozen-lockfile")}`,
      lock: ["bun.lock", "bun install --lockfile-only"],
      // `bun test` is Bun's own runner, and not the script of that name.
      check: hasTestScript(files)
        ? "bun run test"
        : when(
            files.like(/[._](test|spec)\.[cm]?[jt]sx?$/).length > 0,
            "bun test",
          ),
    }),
    managers: ["npm", "bun"],
    registries: PUBLIC.npm,
    names: [NPMRC, [/^bunfig\.toml$/, /=\s*["']/], [/^bun\.lock$/, /", "/]],
  },
  {
    name: "pnpm",
    family: "node",
    fits: (files) =>
      usesNode(files, "pnpm", "pnpm-lock.yaml", "pnpm-workspace.yaml"),
    commands: (files) =>
      nodeCommands(
        files,
        "pnpm",
        when(files.has("pnpm-lock.yaml"), " --frozen-lockfile"),
        [
          "pnpm-lock.yaml",
          "--lockfile-only --no-frozen-lockfile --ignore-scripts",
        ],
      ),
    managers: ["npm"],
    registries: PUBLIC.npm,
    names: [NPMRC, [/^pnpm-(lock|workspace)\.yaml$/, /(tarball|registry): /]],
  },
  {
    name: "Yarn",
    family: "node",
    fits: (files) =>
      usesNode(files, "yarn", "yarn.lock", ".yarnrc.yml") &&
      (/^yarn@(?!1\.)/.test(declaredManager(files)) ||
        files.has(".yarnrc.yml") ||
        files.text("yarn.lock").includes("__metadata:")),
    commands: (files) => ({
      ...nodeCommands(
        files,
        "yarn",
        when(files.has("yarn.lock"), " --immutable"),
        ["yarn.lock", "--mode=update-lockfile"],
      ),
      also: declaredManager(files) ? PUBLIC.yarnReleases : [],
    }),
    managers: ["yarn"],
    registries: PUBLIC.yarn,
    names: [[/^\.yarnrc\.yml$/, /npmRegistryServer:\s*["']?/]],
  },
  {
    name: "Yarn classic",
    family: "node",
    fits: (files) => usesNode(files, "yarn", "yarn.lock"),
    commands: (files) =>
      nodeCommands(
        files,
        "yarn",
        when(files.has("yarn.lock"), " --frozen-lockfile"),
        ["yarn.lock", "--ignore-scripts"],
      ),
    managers: ["npm", "yarnClassic"],
    registries: [...PUBLIC.yarn, ...PUBLIC.npm],
    names: [NPMRC, [/^(yarn\.lock|\.yarnrc)$/, /(resolved|registry"?) "?/]],
  },
  {
    name: "npm",
    family: "node",
    fits: (files) => files.has("package.json"),
    commands: (files) => ({
      program: "npm",
      setup: files.has("package-lock.json", "npm-shrinkwrap.json")
        ? "npm ci"
        : when(
            ["dependencies", "devDependencies"].some(
              (key) => files.keys("package.json", key).length > 0,
            ) || files.keys("package.json").includes("workspaces"),
            "npm install --no-package-lock",
          ),
      check: when(hasTestScript(files), "npm test"),
      lock: [
        files.has("npm-shrinkwrap.json")
          ? "npm-shrinkwrap.json"
          : "package-lock.json",
        "npm install --package-lock-only --ignore-scripts",
      ],
    }),
    managers: ["npm"],
    registries: PUBLIC.npm,
    names: [NPMRC, [/^(package-lock|npm-shrinkwrap)\.json$/, /"resolved": "/]],
  },
  {
    name: "uv",
    family: "python",
    fits: (files) => usesPython(files, "uv"),
    commands: (files) => {
      const options = [
        when(files.has("uv.lock"), " --frozen"),
        ...testExtras(files).map((extra) => ` --extra ${extra}`),
        ...testGroups(files)
          .filter((group) => group !== "dev")
          .map((group) => ` --group ${group}`),
      ].join("");
      const lent = when(!declaresPytest(files), " --with pytest");
      return {
        program: "uv",
        setup: `uv sync${options}`,
        lock: ["uv.lock", "uv lock"],
        check: pytest(files, `uv run${options}${lent} python`),
      };
    },
    managers: ["uv"],
    registries: PUBLIC.python,
    names: [PYPROJECT, [/^uv\.lock$/, /(url|registry|git) = "/]],
  },
  {
    name: "Poetry",
    family: "python",
    fits: (files) => usesPython(files, "poetry"),
    commands: (files) => {
      const check = pytest(files, "poetry run python");
      const extras = testExtras(files).map((extra) => ` --extras ${extra}`);
      const lent = when(
        check !== "" && !declaresPytest(files),
        " && poetry run pip install pytest",
      );
      return {
        program: "poetry",
        setup: `poetry install${extras.join("")}${lent}`,
        check,
        // Before version 2, Poetry updates every package unless it is told not to.
        lock: [
          "poetry.lock",
          "poetry lock --no-update 2>/dev/null || poetry lock",
        ],
        also: PUBLIC.python,
      };
    },
    // Poetry's own sources are all in the project.
    managers: ["pip"],
    registries: [],
    names: [PYPROJECT, [/^poetry\.lock$/, /^url = "/]],
  },
  {
    name: "pip",
    family: "python",
    fits: (files) => pipArguments(files).length > 0,
    commands: (files) => {
      const check = pytest(files, ".venv/bin/python");
      const groups = testGroups(files).map((group) => `--group ${group}`);
      const wanted = [
        ...pipArguments(files),
        ...groups,
        ...(check ? ["pytest"] : []),
      ];
      // Only a recent pip knows dependency groups.
      const upgrade = when(groups.length > 0, " --upgrade-deps");
      return {
        program: "python3",
        setup: `python3 -m venv${upgrade} .venv && .venv/bin/pip install ${wanted.join(" ")}`,
        check,
      };
    },
    managers: ["pip"],
    registries: PUBLIC.python,
    names: [
      [/requirements.*\.txt$/, /^[^#\n]*?(-url|-i|-f|-links|@|git\+)[ =]*/],
    ],
  },
  {
    name: "Cargo",
    family: "rust",
    fits: (files) => files.has("Cargo.toml"),
    commands: (files) => {
      const locked = when(files.has("Cargo.lock"), " --locked");
      return {
        program: "cargo",
        setup: `cargo fetch${locked}`,
        lock: ["Cargo.lock", "cargo update --workspace"],
        check: `cargo test --workspace${locked}`,
      };
    },
    managers: ["cargo"],
    registries: PUBLIC.cargo,
    names: [
      [/^\.cargo\/config(\.toml)?$/, /(registry|index)\s*=\s*"(sparse\+)?/],
      [/^Cargo\.lock$/, /source = "(git|sparse)\+/],
    ],
  },
  {
    name: "Go",
    family: "go",
    fits: (files) => files.has("go.mod", "go.work"),
    commands: (files) => ({
      program: "go",
      lock: ["go.sum", "go mod tidy"],
      setup: when(!files.has("vendor/modules.txt"), "go mod download"),
      check: files.has("go.work")
        ? "go test $(go list -m -f '{{.Path}}/...')"
        : "go test ./...",
    }),
    managers: ["go"],
    registries: PUBLIC.go,
    names: [],
  },
  {
    name: "Maven",
    family: "java",
    fits: (files) => files.has("pom.xml"),
    commands: (files) => {
      const maven = files.has("mvnw") ? "./mvnw" : "mvn";
      return {
        program: files.has("mvnw") ? "java" : "mvn",
        // It only downloads, so that code which does not compile fails the check and can be repaired.
        setup: `${maven} -B -q test -Dmaven.main.skip -Dmaven.test.skip`,
        check: `${maven} -B -ntp test`,
      };
    },
    managers: ["maven"],
    registries: PUBLIC.maven,
    names: [
      [
        /(^|\/)pom\.xml$/,
        /<(pluginRepositories|repositories)>((?!<\/\w*epositories>)[^])*<url>\s*/,
      ],
      [/^\.mvn\/wrapper\/.*\.properties$/, /^\w+Url=/],
    ],
  },
  {
    name: "Gradle",
    family: "java",
    fits: (files) =>
      files.like(/^(build|settings)\.gradle(\.kts)?$/).length > 0,
    commands: (files) => {
      const isWrapped = files.has("gradlew");
      const gradle = `${isWrapped ? "./gradlew" : "gradle"} --no-daemon`;
      return {
        program: isWrapped ? "java" : "gradle",
        setup: `${gradle} -q dependencies`,
        check: `${gradle} test`,
        also: isWrapped ? PUBLIC.gradleReleases : [],
      };
    },
    managers: [],
    registries: [...PUBLIC.maven, ...PUBLIC.gradlePlugins],
    names: [
      [/\.gradle(\.kts)?$/, /maven\s*(\(|\{[^}]*?url[\s=]*(uri)?\(?)\s*["']/],
      [/^gradle\/wrapper\/.*\.properties$/, /^distributionUrl=/],
    ],
  },
  {
    name: "CMake",
    family: "c",
    fits: (files) =>
      files.has("CMakeLists.txt") &&
      !files.mentions(
        /^(package\.json|pyproject\.toml)$/,
        /cmake-js|scikit.build/,
      ),
    commands: (files) => {
      const build = files.like(/^build\//).length > 0 ? "cmake-build" : "build";
      const isTested = files.mentions(
        CMAKE_FILES,
        /enable_testing|include\s*\(\s*CTest/i,
      );
      return {
        program: "cmake",
        setup: `cmake -S . -B ${build}`,
        check: `cmake --build ${build}${when(isTested, ` && ctest --test-dir ${build} --output-on-failure`)}`,
      };
    },
    managers: [],
    registries: [],
    names: [[CMAKE_FILES, /\b(URL|GIT_REPOSITORY)\s+"?/]],
  },
];

function when(condition: boolean, text: string): string {
  return condition ? text : "";
}

function declaredManager(files: ProjectFiles): string {
  const declared = files.value("package.json", "packageManager");
  return typeof declared === "string" ? declared : "";
}

/** What `packageManager` declares counts for more than a lock file that was left behind. */
function usesNode(
  files: ProjectFiles,
  manager: string,
  ...marks: string[]
): boolean {
  const declared = declaredManager(files);
  if (declared) return declared.startsWith(`${manager}@`);
  return files.has("package.json") && files.has(...marks);
}

function hasTestScript(files: ProjectFiles): boolean {
  const script = files.value("package.json", "scripts", "test");
  return typeof script === "string" && !/^$|no test specified/.test(script);
}

function nodeCommands(
  files: ProjectFiles,
  manager: string,
  options: string,
  [lockfile, lockOptions]: [string, string],
): Commands {
  const isLent = declaredManager(files) !== "" && !findProgram(manager);
  const run = `${when(isLent, "corepack ")}${manager}`;
  // Unlike Yarn, pnpm does not put itself on the PATH of a script.
  const scripts = JSON.stringify(files.value("package.json", "scripts") ?? {});
  const shim = when(
    isLent && manager === "pnpm" && /\bpnpm /.test(scripts),
    "corepack enable --install-directory node_modules/.bin pnpm && ",
  );
  return {
    program: isLent ? "corepack" : manager,
    setup: `${run} install${options}`,
    lock: [lockfile, `${run} install ${lockOptions}`],
    check: when(hasTestScript(files), `${shim}${run} test`),
  };
}

function usesPython(files: ProjectFiles, tool: string): boolean {
  if (files.has("uv.lock", "poetry.lock")) return files.has(`${tool}.lock`);
  return files.keys("pyproject.toml", "tool").includes(tool);
}

function pipArguments(files: ProjectFiles): string[] {
  const lists = files.like(
    /^((dev|test)[-_])?requirements([-_/](dev|tests?|base))?\.txt$/,
  );
  const isPackage =
    files.has("setup.py") ||
    files
      .keys("pyproject.toml")
      .some((key) => key === "project" || key === "build-system");
  const extras = testExtras(files).join();
  return [
    ...lists.map((list) => `-r ${list}`),
    ...(isPackage ? [extras ? `-e '.[${extras}]'` : "-e ."] : []),
  ];
}

function testExtras(files: ProjectFiles): string[] {
  const extras = files.keys(
    "pyproject.toml",
    "project",
    "optional-dependencies",
  );
  return extras.filter((name) => TEST_GROUP.test(name));
}

function testGroups(files: ProjectFiles): string[] {
  const groups = files.keys("pyproject.toml", "dependency-groups");
  return groups.filter((name) => TEST_GROUP.test(name));
}

function declaresPytest(files: ProjectFiles): boolean {
  return /["']pytest\b|^pytest\s*=/m.test(files.text("pyproject.toml"));
}

function pytest(files: ProjectFiles, python: string): string {
  if (files.like(PYTHON_TESTS).length > 0) return `${python} -m pytest`;
  // pytest does not find a file of this name by itself.
  const [lone] = files.like(/^tests?\.py$/);
  return lone ? `${python} -m pytest ${lone}` : "";
}
