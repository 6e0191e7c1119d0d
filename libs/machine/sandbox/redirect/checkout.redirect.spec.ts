import { execFileSync } from "node:child_process";
import {
  chmodSync,
  mkdirSync,
  readdirSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { findProgram } from "#process";
import type { Access } from "#shapes";
import { MemoryLog, NO_ACCESS } from "../../../../test/support/attempt.js";
import {
  removeTempFolders,
  tempFolder,
  writeFiles,
} from "../../../../test/support/repository.js";
import { runCommand } from "../command.runner.js";

const root = tempFolder();
const checkout = join(root, "it's é");
const [workspace, sibling] = [join(root, "0/work"), join(root, "1/work")];
const [inside, outside] = [join(checkout, ".venv"), join(root, "venv")];
const original = { ...process.env };

function writeProject(folder: string, name: string) {
  const modules = ["src/by_path", "by_finder", "by_link", "lib/by_variable"];
  for (const module of [...modules, "other/by_sibling", "by_mapping"])
    writeFiles(folder, { [`${module}/__init__.py`]: `NAME = "${name}"` });
  writeFiles(folder, {
    "bin/tool": `#!/bin/sh\necho ${name}`,
    "cli/linked": `#!/bin/sh\necho ${name}`,
    "js/by-path.js": `module.exports = "${name}"`,
    "package/index.js": `module.exports = "${name}"`,
  });
  for (const program of ["bin/tool", "cli/linked"])
    chmodSync(join(folder, program), 0o755);
}

/** Leaves what the editable installs of setuptools, Hatch and Flit do. */
function install(venv: string) {
  const python = findProgram("python3") ?? "";
  execFileSync(python, ["-m", "venv", "--without-pip", venv]);
  const [version = ""] = readdirSync(join(venv, "lib"));
  const packages = join(venv, "lib", version, "site-packages");
  writeFiles(packages, {
    "dependency.py": 'NAME = "installed"',
    "shop.pth": `${checkout}/src\n${sibling}/other\nimport __editable___shop_finder\n`,
    "__editable___shop_finder.py": `
import os, sys, importlib.util
MAPPING = {"by_mapping": "${checkout}/by_mapping"}
class Finder:
    def find_spec(name, path=None, target=None):
        folder = {"by_finder": "${checkout}/by_finder", **MAPPING}.get(name)
        if folder and (name not in MAPPING or os.path.exists(folder)):
            return importlib.util.spec_from_file_location(name, folder + "/__init__.py")
sys.meta_path.append(Finder)
`,
  });
  symlinkSync(join(checkout, "by_link"), join(packages, "by_link"));
  writeFiles(venv, {
    "bin/runner": `#!/bin/sh\n'''exec' "${venv}/bin/python" "$0" "$@"\n' '''\nimport by_path; print(by_path.NAME)`,
  });
  chmodSync(join(venv, "bin/runner"), 0o755);
}

beforeAll(() => {
  writeProject(checkout, "checkout");
  writeProject(sibling, "sibling");
  mkdirSync(join(root, "0/tmp"), { recursive: true });
  [inside, outside].forEach(install);
  writeFiles(root, { "global/modules/other.js": 'module.exports = "other"' });
  const shim = `#!/bin/sh\nPATH=$(echo "$PATH" | sed 's|${root}/global/shims:||') exec \${0##*/} "$@"`;
  for (const [name, text] of [
    ["shims/python", shim],
    ["shims/pytest", shim],
    ["bin/pytest", "#!/bin/sh\necho next"],
  ] as const) {
    writeFiles(root, { [`global/${name}`]: text });
    chmodSync(join(root, "global", name), 0o755);
  }
  for (const [link, target] of [
    ["global/bin/linked", "cli/linked"],
    ["global/modules/@shop/linked", "package"],
  ] as const) {
    mkdirSync(dirname(join(root, link)), { recursive: true });
    symlinkSync(join(checkout, target), join(root, link));
  }
});
beforeEach(() => {
  writeProject(workspace, "commit");
  process.env = {
    ...original,
    PYTHONPATH: `${checkout}/lib`,
    NODE_PATH: `${checkout}/js:${root}/global/modules`,
  };
});
afterAll(() => {
  process.env = original;
  removeTempFolders();
});

const value = (module: string) =>
  `python3 -c 'import ${module}; print(${module}.NAME)'`;

describe.each([
  ["with no sandbox", false, inside, []],
  ["in the sandbox", true, outside, [join(root, "global")]],
  ["in a sandbox that shows the checkout", true, outside, [".", root]],
])("%s", (_, sandboxed, venv, paths: Access["paths"]) => {
  const isCheckoutHidden = sandboxed && !paths.includes(".");

  async function words(...commands: string[]) {
    const folders = [
      `${venv}/bin`,
      `${checkout}/bin`,
      ...["shims", "bin"].map((name) => `${root}/global/${name}`),
    ];
    process.env.PATH = [...folders, original.PATH].join(":");
    const log = new MemoryLog();
    const { stdoutTail } = await runCommand({
      command: commands.map((one) => `${one} || echo failed`).join("\n"),
      site: {
        directory: workspace,
        tempDirectory: join(root, "0/tmp"),
        readablePaths: [],
        hiddenPaths: [checkout],
        checkout,
      },
      sandboxed,
      access: { ...NO_ACCESS, env: ["PYTHONPATH", "NODE_PATH"], paths },
      timeoutMs: 30_000,
      log,
      signal: new AbortController().signal,
    });
    return stdoutTail.trim().split("\n");
  }

  // From another folder, since Python finds a module in the current one unaided.
  const python = [
    `cd / && ${value("by_path")}`,
    ...["by_finder", "by_mapping", "by_variable", "by_sibling"].map(value),
    ...(isCheckoutHidden ? [] : [value("by_link")]),
    `PYTHONPATH=tests ${value("by_path")}`,
    "PYTHONPATH=tests runner",
    value("by_path").replace("-c", "-Ic"),
    `python3 -W ignore -E "${venv}/bin/runner"`,
  ];
  const others = [
    "tool",
    "linked",
    `node -p 'require("by-path")'`,
    `node -p 'require("@shop/linked")'`,
  ];
  const all = [...python, ...others];

  test("what the environment finds in the checkout comes from the commit", async () => {
    expect(await words(...all)).toEqual(all.map(() => "commit"));
  });

  test("an isolated Python keeps its options, arguments and exit code", async () => {
    writeFiles(workspace, { "here.py": "import sys; print(sys.argv[1])" });
    const shown = "import sys; print(sys.flags.isolated, *sys.argv); exit(3)";
    expect(
      await words(
        `python3 -I -c '${shown}' -E`,
        "python3 -Em here one",
        "python3 -Im here two",
        "python3 here.py -I",
      ),
    ).toEqual(["1 -c -E", "failed", "one", "failed", "-I"]);
  });

  test("a version manager's shim finds the next program on PATH", async () => {
    expect(await words("pytest")).toEqual(["next"]);
  });

  test("what the commit has removed is not found in the checkout, and dependencies still are", async () => {
    rmSync(workspace, { recursive: true });
    mkdirSync(workspace);
    expect(
      await words(...all, value("dependency"), `node -p 'require("other")'`),
    ).toEqual([...all.map(() => "failed"), "installed", "other"]);
  });
});
