import { ITEM, KEY, modelRuns, PNG } from "./support/model-run.js";
import { chat, RawModel, refusal } from "./support/raw-model.js";
import { createRepository, removeTempFolders } from "./support/repository.js";
import { eventually, TestRun } from "./support/run.js";
import { startTestServer } from "./support/server.js";

const DONE = chat("stop", { content: "Done" });

let server, raw;
const { inRepository, bare, turnOf, leftovers } = modelRuns(() => server);

beforeAll(async () => {
  server = await startTestServer({
    env: { TEST_MODEL_KEY: KEY, OPENAI_API_KEY: "sk-meant-for-openai" },
  });
});
beforeEach(async () => (raw = await RawModel.start()));
afterEach(() => raw.close());
afterAll(async () => {
  await server.close();
  removeTempFolders();
});

describe("a server that differs from OpenAI", () => {
  const call = (more) => ({
    tool_calls: [{ function: { name: "fly", arguments: "{}" }, ...more }],
  });

  it("gets its unknown fields back, ids for its calls, and no key that is not its own", async () => {
    const signed = { extra_content: { google: { thought_signature: "abc" } } };
    raw.queue(
      chat(
        "stop",
        { reasoning_content: "Hm" },
        { reasoning_content: "m" },
        call(signed),
        call(),
      ),
      DONE,
    );
    const status = await (await bare(raw.agent())).settled();
    expect(status).toMatchObject({
      state: "completed",
      usage: { tokens: null, unreported: ["gpt"] },
    });
    const [, , said, ...results] = raw.calls[1].body.messages;
    expect(said).toMatchObject({
      reasoning_content: "Hmm",
      tool_calls: [signed, { type: "function" }],
    });
    expect(new Set(results.map((one) => one.tool_call_id))).toEqual(
      new Set(said.tool_calls.map(({ id }) => id)),
    );
    expect(results).toHaveLength(2);
    expect(
      [...raw.calls, ...raw.probes].flatMap(
        ({ headers }) => headers.authorization ?? [],
      ),
    ).toEqual([]);
  });

  it.each([
    [{ encrypted_content: "sealed" }, ["rs_1", "fc_1"]],
    [{}, [undefined]],
  ])(
    "gets its reasoning back on the Responses API, unless it is only an id",
    async (more, ids) => {
      const completed = (...output) => ({
        events: [
          {
            type: "response.completed",
            response: { status: "completed", output },
          },
        ],
      });
      const fly = {
        type: "function_call",
        id: "fc_1",
        call_id: "1",
        name: "fly",
        arguments: "{}",
      };
      raw.queue(
        completed({ type: "reasoning", id: "rs_1", summary: [], ...more }, fly),
        completed(),
      );
      await (await bare(raw.agent({ api: "responses" }))).settled();
      const { input, store } = raw.calls[1].body;
      expect([store, input.slice(1, -1).map(({ id }) => id)]).toEqual([
        false,
        ids,
      ]);
    },
  );

  it("may refuse stream_options, and answer with one whole body", async () => {
    const whole = {
      choices: [
        {
          message: { role: "assistant", content: "Whole" },
          finish_reason: "stop",
        },
      ],
    };
    raw.queue(refusal(400, { message: "Unknown field: stream_options" }), {
      body: whole,
    });
    const run = await bare(raw.agent());
    await run.settled();
    expect((await turnOf(run)).reply).toBe("Whole");
    expect(raw.calls[1].body).not.toHaveProperty("stream_options");
  });

  it("may break off or fail for a moment, and no attempt is spent", async () => {
    raw.queue(
      { ...chat(null, { content: "Hal" }), broken: true },
      refusal(503, { message: "Busy" }),
      DONE,
    );
    const run = await bare(raw.agent());
    expect(await run.settled()).toMatchObject({
      state: "completed",
      items: [{ attempts: 1 }],
    });
    expect([(await turnOf(run)).reply, raw.calls.length]).toEqual(["Done", 3]);
    expect((await run.log("a")).match(/did not answer/g)).toHaveLength(2);
  });

  it.each([
    ["a refusal", chat("stop", { refusal: "No" })],
    ["a filtered reply", chat("content_filter", { content: "Wel" })],
  ])("fails the attempt on %s", async (_, answer) => {
    raw.queue(answer);
    expect(
      (await (await bare(raw.agent())).settled()).items[0].error.code,
    ).toBe("agent_failed");
  });

  it("is sent less when it says that a request is too long, with the task kept", async () => {
    const long = chat("tool_calls", { content: "word ".repeat(2_000) }, call());
    const tooLong = refusal(400, {
      code: "context_length_exceeded",
      message: "Too long",
    });
    raw.answer = ({ body }) =>
      JSON.stringify(body).length > 35_000
        ? tooLong
        : raw.calls.length < 9
          ? long
          : DONE;
    expect((await (await bare(raw.agent())).settled()).state).toBe("completed");
    expect(raw.calls.at(-1).body.messages[1].content).toMatch(
      /Fix the greeting[^]*left out/,
    );
  });

  it("is told of an image that it cannot take", async () => {
    const read = {
      tool_calls: [
        {
          id: "1",
          function: { name: "read_file", arguments: '{"path":"a.png"}' },
        },
      ],
    };
    raw.queue(
      chat("tool_calls", read),
      refusal(400, { message: "Unsupported content" }),
      DONE,
    );
    await (
      await inRepository(createRepository({ "a.png": PNG }), raw.agent())
    ).settled();
    const [, withImage, without] = raw.calls.map(
      ({ body }) => body.messages.at(-1).content,
    );
    expect(withImage[1].image_url.url).toBe(
      `data:image/png;base64,${PNG.toString("base64")}`,
    );
    expect(without).toContain("takes no images");
  });
});

describe("a reply that the server cannot read", () => {
  // The server quotes the model, whose words must not pass for the server's own.
  const message =
    "Failed to parse input at pos 0: <tool_call>insufficient_quota";
  const UNREAD = { events: [{ error: { code: 500, message } }] };

  it("is told to the model, and counts against the budget", async () => {
    raw.queue(UNREAD);
    const run = await bare(raw.agent());
    const status = await run.settled();
    expect(status.items[0].error.message).toContain("could not read four");
    expect(await run.log("a")).toContain(message);
    expect(raw.calls).toHaveLength(4);
    expect(raw.calls[1].body.messages.at(-1).content).toContain(
      "could not be read",
    );
    const sentBytes = JSON.stringify(raw.calls[0].body).length;
    expect(status.usage.estimated).toBeGreaterThan((4 * sentBytes) / 5);
  });
});

describe("a coordinator's answer", () => {
  const said = (answer) => chat("stop", { content: JSON.stringify(answer) });
  const OUTCOME = said({ goal: "Greet" });

  async function formatsAsked(...answers) {
    raw.queue(...answers);
    const project = await server.project({
      repository: createRepository({ "a.txt": "" }).directory,
      settings: { isolation: "checkout", agents: { gpt: raw.agent() } },
    });
    const run = await TestRun.create(server.admin, project, {
      dispatch: "continuous",
      goal: "Greet",
    });
    expect((await run.settled()).pendingGates).toMatchObject([
      { kind: "outcomeConfirmation" },
    ]);
    return raw.calls.map(({ body }) => body.response_format);
  }

  it("is held to its schema once it has missed it, without bounds that a grammar cannot hold", async () => {
    const [first, second] = await formatsAsked(said({ aim: "Greet" }), OUTCOME);
    expect(first).toBeUndefined();
    expect(second.json_schema.schema.required).toContain("goal");
    expect(JSON.stringify(second)).not.toMatch(/maxLength|"hidden"/);
    expect(JSON.stringify(raw.calls[0].body.tools)).not.toMatch(
      /"maxLength":\d{4}/,
    );
  });

  it("is asked for in words alone where the server takes no schema", async () => {
    const formats = await formatsAsked(
      DONE,
      refusal(400, { message: "Unknown field" }),
      OUTCOME,
    );
    expect(formats.map(Boolean)).toEqual([false, true, false]);
  });
});

describe("limits", () => {
  it("waits out an hour's rate limit on a stored timer, holding nothing", async () => {
    raw.queue(
      refusal(429, { message: "Slow down" }, { "retry-after": "3600" }),
    );
    const run = await bare(raw.agent());
    const waits = `SELECT FROM outbox_messages WHERE run_id = $1 AND kind = 'dispatch.send' AND due_at > now() + interval '59 min'`;
    await eventually(
      async () => (await server.database.sql(waits, [run.id])).length > 0,
    );
    expect([
      raw.calls.length,
      (await turnOf(run)).state,
      await leftovers(run),
    ]).toEqual([1, "waiting", []]);
    await run.post("cancel");
    // A later test's server can get the same port, and with it this pause.
    await server.database.sql("DELETE FROM credential_pauses");
    expect((await turnOf(run)).state).toBe("abandoned");
  });

  it("binds a server that reports no usage, by an estimate that is shown apart", async () => {
    const fly = { function: { name: "fly", arguments: "{}" } };
    raw.queue(chat("tool_calls", { tool_calls: [fly] }));
    const status = await (await bare(raw.agent(), { tokens: 100 })).settled();
    expect(status).toMatchObject({
      error: { code: "token_budget" },
      usage: { tokens: null, unreported: ["gpt"] },
    });
    const sentBytes = JSON.stringify(raw.calls[0].body).length;
    expect(status.usage.estimated).toBeGreaterThan(sentBytes / 5);
    expect(status.usage.estimated).toBeLessThan(sentBytes / 3);
    expect(raw.calls).toHaveLength(1);
  });

  it("goes on by itself once a rate limit has passed", async () => {
    raw.queue(refusal(429, { message: "Please try again in 20ms." }), DONE);
    expect(await (await bare(raw.agent())).settled()).toMatchObject({
      state: "completed",
      items: [{ attempts: 1 }],
    });
  });

  it.each([
    [
      "quota_exhausted",
      refusal(429, {
        type: "insufficient_quota",
        message: `No credit for ${KEY}`,
      }),
    ],
    ["login_failed", refusal(401, { message: `Incorrect key ${KEY}` })],
  ])(
    "blocks with %s until a person resumes, and shows no key",
    async (code, answer) => {
      raw.queue(answer, DONE);
      const run = await bare(raw.agent({ apiKeyEnv: "TEST_MODEL_KEY" }));
      const status = await run.settled();
      expect(status).toMatchObject({ state: "blocked", error: { code } });
      expect(JSON.stringify(status) + (await run.log("a"))).not.toContain(KEY);
      await run.post("resume");
      expect(await run.settled()).toMatchObject({
        state: "completed",
        items: [{ attempts: 1 }],
      });
    },
  );
});

describe("wrong settings", () => {
  it("name a missing key, or a server that is down, before any work", async () => {
    await expect(
      bare(raw.agent({ apiKeyEnv: "TEST_UNSET_KEY" })),
    ).rejects.toThrow(/422.*api_key_missing.*TEST_UNSET_KEY/);
    const gone = await RawModel.start();
    await gone.close();
    await expect(bare(gone.agent())).rejects.toThrow(
      /422.*model_unreachable.*ECONNREFUSED/,
    );
  });

  it("name a wrong model and the right ones, at no cost", async () => {
    raw.probe = (path) =>
      path === "/v1/models"
        ? { body: { data: [{ id: "llama3" }] } }
        : refusal(404, { message: "model 'test-model' not found" });
    await expect(bare(raw.agent())).rejects.toThrow(
      /model_not_found.*The server has: llama3/,
    );
    expect(raw.calls).toEqual([]);
  });

  it("name a llama.cpp that would show the model no tools, unless it needs none", async () => {
    const data = [{ id: "test-model", owned_by: "llamacpp" }];
    raw.probe = () => ({ body: { data } });
    raw.answer = ({ path }) =>
      path === "/apply-template" ? { body: { prompt: "Hello" } } : DONE;
    await expect(
      inRepository(createRepository({}), raw.agent()),
    ).rejects.toThrow(/422.*model_without_tools/);
    expect((await (await bare(raw.agent())).settled()).state).toBe("completed");
  });

  it("send the key only once they are confirmed, and a refused key stops the run before any call", async () => {
    raw.probe = () => refusal(401, { message: "Bad key" });
    const agents = {
      gpt: raw.agent({ apiKeyEnv: "TEST_MODEL_KEY", isolation: "remote" }),
    };
    const run = await TestRun.start(server, { settings: { agents } }, ITEM, {
      confirm: false,
    });
    expect(raw.probes.map(({ headers }) => headers.authorization)).toEqual([
      undefined,
    ]);
    while ((await run.status()).pendingGates.length > 0) await run.answer();
    expect((await run.settled()).error.code).toBe("login_failed");
    expect([raw.probes.at(-1).headers.authorization, raw.calls]).toEqual([
      `Bearer ${KEY}`,
      [],
    ]);
  });

  it("fail the whole run at the first call, where only a call can tell", async () => {
    raw.queue(refusal(404, { code: "model_not_found", message: "No" }));
    const items = [...ITEM, { id: "b", task: "More" }];
    const status = await (
      await bare(raw.agent(), { attempts: 2, concurrency: 1 }, items)
    ).settled();
    expect([status.state, status.error.code, raw.calls.length]).toEqual([
      "failed",
      "model_not_found",
      1,
    ]);
  });
});
