import type { Command, Settings } from "#shapes";
import {
  installCli,
  presetAgent,
} from "../../../test/support/agent-programs.js";
import {
  commandAgent,
  TestProject,
  testSettings,
} from "../../../test/support/attempt.js";
import {
  removeTempFolders,
  tempFolder,
} from "../../../test/support/repository.js";
import { checkPrerequisites } from "./prerequisites.js";

let project: TestProject;

beforeAll(async () => {
  process.env.HEDDLE_HOME = tempFolder();
  project = await TestProject.create({ "tools/agent.sh": "" });
});
afterAll(async () => {
  await project.close();
  removeTempFolders();
});

async function codesFor(commands: Command[], settings: Partial<Settings> = {}) {
  const issues = await checkPrerequisites({
    settings: testSettings(settings),
    agents: commands.map((command) => commandAgent(command)),
    hasChecks: false,
    repository: project.repository,
  });
  return issues.map(({ code }) => code);
}

test.each<[Command]>([
  [["no-such-agent", "-p"]],
  [["cd"]],
  ["no-such-agent"],
  ["MODE=fast no-such-agent --go | cat"],
  ["./missing.sh"],
  ["/no/such/agent"],
])("%j is missing, and is said once", async (command) => {
  expect(await codesFor([command, command])).toEqual(["agent_not_found"]);
});

test.each([
  "node agent.js",
  "./tools/agent.sh",
  "cd tools && ./agent.sh",
  "for x in 1; do :; done",
  "name=value",
  "A='x y' node",
  "PATH=tools agent.sh",
  "work() { :; }; work",
  "work () { :; }; work",
  '"$AGENT" go',
  "no-such-agent || node",
  "# comment\nnode",
])("%j is not called missing", async (command) => {
  expect(await codesFor([command])).toEqual([]);
});

test("setup may create a program in the workspace", async () => {
  const agents = ["node_modules/.bin/agent"];
  expect(await codesFor(agents, { setup: "npm ci" })).toEqual([]);
});

test("a sandbox is asked for only where something would run in it", async () => {
  const { PATH } = process.env;
  process.env.PATH = tempFolder();
  const ask = (isolation: Settings["isolation"], hasChecks: boolean) =>
    checkPrerequisites({
      settings: testSettings({ isolation }),
      agents: [],
      hasChecks,
    });
  try {
    expect(await ask("sandbox", false)).toEqual([]);
    expect(await ask("checkout", true)).toEqual([]);
    expect(await ask("sandbox", true)).toMatchObject([
      { code: "sandbox_unavailable", path: "isolation" },
    ]);
  } finally {
    process.env.PATH = PATH;
  }
});

test("opencode needs rg only in the sandbox, where it cannot download one", async () => {
  const { PATH } = process.env;
  process.env.PATH = tempFolder();
  const uninstall = installCli("opencode");
  const ask = async (isolation: Settings["isolation"]) =>
    JSON.stringify(
      await checkPrerequisites({
        settings: testSettings(),
        agents: [presetAgent("opencode", { isolation })],
        hasChecks: false,
      }),
    );
  try {
    expect(await ask("sandbox")).toContain("Install ripgrep");
    expect(await ask("checkout")).toBe("[]");
  } finally {
    uninstall();
    process.env.PATH = PATH;
  }
});
