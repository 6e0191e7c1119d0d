// Runs a small real model on llama.cpp. Whatever it writes, a run must end in a true state.
import { jest } from "@jest/globals";
import { modelRuns } from "../support/model-run.js";
import { createRepository, removeTempFolders } from "../support/repository.js";
import { eventually, ok, TestRun } from "../support/run.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { LlamaServer } from "./llama.server.js";

const TIMEOUT_MS = 900_000;
const WRITE = {
  task: "Write the file hello.txt with the content: hello",
  outputs: ["hello.txt"],
  check: "grep -q hello hello.txt",
};
const STORY = [{ id: "a", task: "Say in one sentence what a loom is." }];
jest.setTimeout(TIMEOUT_MS);

let server: TestServer;
let llama: LlamaServer;
const { bare, turnOf, leftovers } = modelRuns(() => server);

beforeAll(async () => {
  server = await startTestServer({ ownProcess: true });
  llama = await LlamaServer.create();
});
afterEach(() => llama.kill());
afterAll(async () => {
  await server.close();
  removeTempFolders();
});

async function work(item: object, files = {}) {
  const repository = createRepository(files);
  const settings = {
    agents: { small: llama.agent() },
    limits: { attempts: 1 },
  };
  const project = { repository: repository.directory, settings };
  const run = await TestRun.start(server, project, [{ id: "a", ...item }]);
  return { run, repository };
}

/** The status once the run is no longer active. It prints what the model did. */
async function rested(run: TestRun, item = "a") {
  const status = await eventually(async () => {
    const status = await run.settled();
    return status.state === "active" ? undefined : status;
  }, TIMEOUT_MS);
  const { state, error } = status;
  process.stderr.write(
    `\n${await run.log(item)}\n=> ${state} ${error?.message ?? ""}\n`,
  );
  expect(await leftovers(run)).toEqual([]);
  return status;
}

async function historyOf(run: TestRun) {
  const { id } = await turnOf(run);
  return ok(await run.get(`turns/${id}/conversation`)).items;
}

function streaming(run: TestRun) {
  return eventually(() => run.log("a"), TIMEOUT_MS);
}

describe("an agent", () => {
  // A check that names grep makes this model call a tool of that name, and then go round in circles.
  it.each([
    ["a plain task", { ...WRITE, check: undefined }],
    ["a task with a check", WRITE],
  ])(
    "calls tools for %s, and only a file that it wrote is delivered",
    async (_, item) => {
      await llama.start({ outputTokens: 60 });
      const { run, repository } = await work(item);
      const { state, branch, usage } = await rested(run);
      expect((await historyOf(run)).map(({ kind }) => kind)).toContain(
        "result",
      );
      if (state === "completed")
        expect(repository.read(branch, "hello.txt")).toContain("hello");
      else expect([state, branch]).toEqual(["failed", undefined]);
      expect(usage.tokens).toBeGreaterThan(500);
    },
  );

  it("changes nothing with a call that is cut off, and is told so", async () => {
    await llama.start({ outputTokens: 12 });
    const { run } = await work(WRITE);
    expect((await rested(run)).state).toBe("failed");
    const kinds = (await historyOf(run)).map(({ kind }) => kind);
    expect(kinds).toContain("note");
    expect(kinds).not.toContain("result");
  });

  it("is refused at once where the server would show it no tools", async () => {
    await llama.start({ ownTemplate: true });
    await expect(work(WRITE)).rejects.toThrow(/422.*model_without_tools/);
  });

  it("is sent less of a result that overfills the context", async () => {
    await llama.start({ contextTokens: 2_048, outputTokens: 50 });
    const { run } = await work(
      { task: "Read the file long.txt" },
      { "long.txt": "The loom stands still.\n".repeat(400) },
    );
    const { error } = await rested(run);
    expect(await run.log("a")).toContain("exceeds the available context");
    expect(error?.code).not.toBe("context_exceeded");
    expect((await historyOf(run)).slice(0, 4)).toMatchObject([
      { kind: "task" },
      { kind: "reply" },
      { kind: "result", text: expect.stringContaining("400\t") },
      { kind: "reply" },
    ]);
  });

  it("fails with a task that the context cannot hold", async () => {
    await llama.start({ contextTokens: 1_024 });
    const items = [{ id: "a", task: "Weave. ".repeat(1_000) }];
    const status = await rested(await bare(llama.agent(), {}, items));
    expect(status.items[0].error.code).toBe("context_exceeded");
  });
});

describe("a kill in the middle of a reply spends no attempt, and keeps no part of the reply", () => {
  async function expectOneReply(run: TestRun) {
    const status = await rested(run);
    expect(status).toMatchObject({
      state: "completed",
      items: [{ attempts: 1 }],
    });
    expect(status.usage.estimated).toBeGreaterThan(0);
    expect(await historyOf(run)).toMatchObject([
      { kind: "task" },
      { kind: "reply", ending: "complete" },
    ]);
  }

  it("of the model's server", async () => {
    await llama.start();
    const run = await bare(llama.agent(), {}, STORY);
    await streaming(run);
    await llama.kill();
    await run.until(({ error }) => error?.code === "model_unreachable");
    await llama.start();
    await eventually(
      async () => (await run.status()).state !== "blocked",
      TIMEOUT_MS,
    );
    await expectOneReply(run);
  });

  it("of Heddle", async () => {
    await llama.start();
    const first = server;
    const { database, home } = first;
    const run = await bare(llama.agent(), {}, STORY);
    await streaming(run);
    first.process.kill("SIGKILL");
    await first.exited;
    const second = await startTestServer({ ownProcess: true, database, home });
    server = { ...second, close: () => second.close().then(first.close) };
    await expectOneReply(run.as(second.admin));
  });
});

test("the coordinator's answers fit their schemas, and nothing starts until a person confirms", async () => {
  await llama.start({ outputTokens: 200 });
  const agents = { small: llama.agent({ isolation: "remote" }) };
  const project = await server.project({ settings: { agents } });
  const run = await TestRun.create(server.admin, project, {
    dispatch: "continuous",
    goal: "Say hello in French",
  });
  const gates = [];
  let status = await rested(run, "coordinator");
  while (status.pendingGates.length > 0) {
    const [{ kind }] = status.pendingGates;
    gates.push(kind);
    expect(ok(await run.get("sessions")).items).toHaveLength(1);
    if (kind === "workPlanConfirmation") break;
    ok(
      await (kind === "question"
        ? run.answer("answer", { answer: "Yes" })
        : run.answer()),
    );
    status = await rested(run, "coordinator");
  }
  expect(llama.log).not.toContain("failed to parse grammar");
  // Its first reply copies the schema, so only one that is held to it starts so.
  expect(await run.log("coordinator")).toMatch(/\{\s*"goal": ?"/);
  if (!gates.includes("workPlanConfirmation"))
    expect(status).toMatchObject({ state: "failed", items: [] });
});
