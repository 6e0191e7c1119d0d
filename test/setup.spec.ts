import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  createRepository,
  removeTempFolders,
  tempFolder,
} from "./support/repository.js";
import { eventually, SHELL_SETTINGS, TestRun } from "./support/run.js";
import { startTestServer } from "./support/server.js";

let server;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(async () => {
  await server.close();
  removeTempFolders();
});

it("runs setup once for a run's items and checks, and shows who waits for it", async () => {
  const outside = tempFolder();
  const repository = createRepository({ ".gitignore": "deps\n", lock: "1" });
  const settings = {
    ...SHELL_SETTINGS,
    setup: `echo ran >>${outside}/runs; until test -e ${outside}/go; do sleep 0.05; done; cp lock deps`,
    setupInputs: ["lock"],
    check: "cmp lock deps",
  };
  const run = await TestRun.start(
    server,
    { repository: repository.directory, settings },
    ["a", "b"].map((id) => ({ id, task: `cp deps ${id}` })),
  );
  await eventually(async () => {
    const { items } = await run.status();
    return items.some(({ waiting }) => waiting?.code === "waiting_for_setup");
  });
  writeFileSync(join(outside, "go"), "");
  expect(repository.read((await run.settled()).branch, "b")).toBe("1");
  const waits = (await run.events()).filter(
    ({ type }) => type === "setup.wait",
  );
  expect([waits[0].isWaiting, waits.at(-1).isWaiting]).toEqual([true, false]);
  expect(readFileSync(join(outside, "runs"), "utf8")).toBe("ran\n");
});

it("compiles once for the first agents, and gives a new base's agents the last one's caches", async () => {
  const repository = createRepository({ "go.mod": "", version: "one" });
  const cache = "~/.cache/go-build";
  const project = await server.project({
    repository: repository.directory,
    settings: {
      ...SHELL_SETTINGS,
      isolation: "sandbox",
      // It leaves nothing on the second base.
      check: `test -e a || { grep one version && sleep 1 && mkdir -p ${cache} && cp version ${cache}; }`,
    },
  });
  const seenByAgents = async () => {
    const items = ["a", "b"].map((id) => ({
      id,
      task: `cp ${cache}/version ${id}`,
    }));
    const run = await TestRun.create(server.admin, project, {
      dispatch: "continuous",
      confirm: true,
      plan: { goal: "Test", items },
    });
    const { branch } = await run.settled();
    return items.map(({ id }) => repository.read(branch, id));
  };
  expect(await seenByAgents()).toEqual(["one", "one"]);
  repository.commit({ version: "two" });
  expect(await seenByAgents()).toEqual(["one", "one"]);
});
