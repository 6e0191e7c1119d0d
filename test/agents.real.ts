// Runs the makers' own agent CLIs, which must be on PATH, against a model on loopback.
// Each has a `baseUrl`, so its sandbox reaches that port and no host.
import { LLMock } from "@copilotkit/aimock";
import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { isInstalled, PRESETS } from "#runtimes";
import { PRESET_NAMES, type PresetName } from "#shapes";
import { createRepository } from "./support/repository.js";
import { eventually, ok, TestRun } from "./support/run.js";
import { SANDBOX } from "./support/sandbox.js";
import { startTestServer, type TestServer } from "./support/server.js";

const TIMEOUT_MS = 180_000;
const EDIT = "echo edited > note.txt";
const SHELL_TOOLS: Record<string, object> = {
  Bash: { command: EDIT },
  exec_command: { cmd: EDIT },
  run_shell_command: { command: EDIT },
  bash: { command: EDIT, description: "Write the note" },
};
const USAGE = {
  ...{ prompt_tokens: 100, input_tokens: 100, promptTokenCount: 100 },
  ...{ completion_tokens: 7, output_tokens: 7, candidatesTokenCount: 7 },
  totalTokenCount: 107,
};

const LONG_TASK = "Work until told";

/** Each word is only in a reply, so the model gets further only in a conversation that is whole. */
function nextOfLongTask(name: string, heard: string) {
  const call = (command: string) => ({
    toolCalls: [
      {
        name,
        arguments: JSON.stringify(SHELL_TOOLS[name]).replace(EDIT, command),
      },
    ],
    usage: USAGE,
  });
  const say = (content: string) => ({ content, usage: USAGE });
  if (!heard.includes("aardvark")) return call("echo aardvark > note.txt");
  if (!heard.includes("check_failed")) return say("Done, I hope");
  if (!heard.includes("Use tabs")) return call("echo busy; sleep 100");
  return heard.includes("cheetah")
    ? say("Done")
    : call("echo cheetah >> note.txt");
}

const model = new LLMock({ port: 0 });
let server: TestServer;

beforeAll(async () => {
  const missing = PRESET_NAMES.filter((name) => !isInstalled(name));
  if (missing.length > 0 && !SANDBOX.image)
    throw new Error(
      `Install ${missing.map((name) => PRESETS[name].package).join(" ")}`,
    );
  model.on({ predicate: () => true }, ({ tools = [], messages }) => {
    const name = tools
      .map((tool) => tool.function?.name)
      .find((one) => one in SHELL_TOOLS);
    const heard = JSON.stringify(messages);
    if (name && heard.includes(LONG_TASK)) return nextOfLongTask(name, heard);
    return !name || messages.some(({ role }) => role === "tool")
      ? { content: "Wrote the note", usage: USAGE }
      : {
          toolCalls: [{ name, arguments: JSON.stringify(SHELL_TOOLS[name]) }],
          usage: USAGE,
        };
  });
  await model.start();
  const keys = PRESET_NAMES.map((name) => [keyOf(name), "loopback-key"]);
  // opencode would fetch a package as it starts.
  const env = { ...Object.fromEntries(keys), npm_config_offline: "true" };
  server = await startTestServer({ env });
});
afterAll(() => Promise.all([server?.close(), server && model.stop()]));

function keyOf(preset: PresetName): string {
  return preset === "claude"
    ? "CLAUDE_CODE_OAUTH_TOKEN"
    : PRESETS[preset].keys[0];
}

function presetAt(preset: PresetName, url: string) {
  return {
    preset,
    baseUrl: preset === "codex" || preset === "opencode" ? `${url}/v1` : url,
    model: {
      claude: "sonnet",
      codex: "gpt-5",
      gemini: "gemini-2.5-pro",
      opencode: "x",
    }[preset],
    env: [keyOf(preset), "npm_config_offline"],
  };
}

async function start(
  agent: object,
  policy?: object,
  item?: object,
): Promise<TestRun> {
  const repository = createRepository().directory;
  const project = await server.project({
    repository,
    settings: { ...SANDBOX, agents: { agent } },
  });
  if (policy) ok(await server.admin.patch(project, { policy }));
  const items = [
    { id: "note", task: "Write note.txt", outputs: ["note.txt"], ...item },
  ];
  const body = {
    dispatch: "continuous",
    confirm: true,
    plan: { goal: "Take a note", items },
  };
  return TestRun.create(server.admin, project, body);
}

/** The status once the run has stopped or waits for a limit. */
async function rested(run: TestRun) {
  for (;;) {
    const status = ok(await run.get("status?wait=1"));
    if (status.state !== "active" || status.usage.pauses) return status;
  }
}

async function tellWhenBusy(run: TestRun) {
  await eventually(async () => {
    const log = await run.log("note");
    if ((await run.status()).state !== "active") throw new Error(log);
    await sleep(500);
    // opencode prints a command only once it has ended, so the model is asked.
    return model
      .getRequests()
      .some(({ body }) => JSON.stringify(body).includes("check_failed"));
  }, TIMEOUT_MS);
  await sleep(2_000);
  const { items } = ok(await run.get("sessions"));
  const { id } = items.find(({ itemId }) => itemId === "note");
  ok(await run.post(`sessions/${id}/messages`, { text: "Use tabs" }));
}

/** Refuses every request, with what each of the providers would send. */
async function withRefusingModel(
  status: 401 | 429,
  use: (url: string, resetsAt: number) => Promise<void>,
) {
  const resetsAt = Math.floor(Date.now() / 1000) + 7_200;
  const limit = {
    type: "usage_limit_reached",
    message: "The usage limit has been reached",
    resets_at: resetsAt,
    details: [
      {
        "@type": "type.googleapis.com/google.rpc.QuotaFailure",
        violations: [{ quotaId: "RequestsPerDay" }],
      },
    ],
  };
  const error = {
    code: status,
    ...(status === 429 ? limit : { message: "No" }),
  };
  const headers = {
    "retry-after": 7_200,
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-reset": resetsAt,
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
  };
  const refusing = createServer((request, response) => {
    request.resume();
    response.writeHead(status, {
      "content-type": "application/json",
      ...(status === 429 && headers),
    });
    response.end(JSON.stringify({ type: "error", error }));
  });
  await once(refusing.listen(0, "127.0.0.1"), "listening");
  try {
    await use(
      `http://127.0.0.1:${(refusing.address() as AddressInfo).port}`,
      resetsAt,
    );
  } finally {
    refusing.close().closeAllConnections();
  }
}

describe.each(PRESET_NAMES)("the real %s", (preset) => {
  test(
    "edits a file in the sandbox, and its usage and summary are read",
    async () => {
      const run = await start(presetAt(preset, model.url));
      const status = await rested(run);
      expect([status, await run.log("note")]).toMatchObject([
        { state: "completed", usage: { input: 200, output: 14 } },
        expect.stringContaining(EDIT),
      ]);
      expect(ok(await run.get("diff"))).toContain("+edited");
      const { items } = ok(await run.get("attempts?item=note"));
      expect(items).toMatchObject([
        { evidence: { summary: "Wrote the note" } },
      ]);
    },
    TIMEOUT_MS,
  );

  test(
    "resumes its conversation and files after a failed check, and takes a message at work",
    async () => {
      model.clearRequests();
      const item = { task: LONG_TASK, check: "grep -q chee note.txt" };
      const run = await start(presetAt(preset, model.url), undefined, item);
      await tellWhenBusy(run);
      const [status, log] = [await rested(run), await run.log("note")];
      expect([status, log]).toMatchObject([
        { state: "completed", items: [{ attempts: 2 }] },
        expect.not.stringContaining("new conversation"),
      ]);
      expect(log.match(/Resuming its conversation/g)).toHaveLength(2);
      expect(ok(await run.get("diff"))).toContain("+aardvark\n+cheetah");
      const last = JSON.stringify(model.getRequests().at(-1).body);
      expect(last).toContain("Done, I hope");
      // What a CLI had not reported when it was stopped is unknown, but nothing counts twice.
      expect(status.usage.input).toBeGreaterThanOrEqual(400);
      expect(status.usage.input).toBeLessThanOrEqual(
        100 * model.getRequests().length,
      );
    },
    TIMEOUT_MS,
  );

  test(
    "blocks the run when its key is refused",
    () =>
      withRefusingModel(401, async (url) => {
        const status = await rested(await start(presetAt(preset, url)));
        expect(status).toMatchObject({
          state: "blocked",
          error: { code: "login_failed" },
          items: [{ attempts: 1 }],
        });
      }),
    TIMEOUT_MS,
  );

  test(
    "pauses its credential at a usage limit",
    () =>
      withRefusingModel(429, async (url, resetsAt) => {
        const run = await start(presetAt(preset, url));
        const status = await rested(run);
        const until =
          preset === "claude"
            ? new Date(resetsAt * 1000).toISOString()
            : expect.any(String);
        expect(status).toMatchObject({
          state: "active",
          usage: { pauses: [{ until }] },
          items: [{ attempts: 1 }],
        });
        await run.post("cancel");
      }),
    TIMEOUT_MS,
  );
});

test(
  "the real opencode searches in the sandbox, with the machine's rg",
  async () => {
    const searcher = new LLMock({ port: 0 });
    searcher.on({ predicate: () => true }, ({ messages }) =>
      messages.at(-1).role === "tool"
        ? { content: String(messages.at(-1).content) }
        : { toolCalls: [{ name: "grep", arguments: '{"pattern":"zebra"}' }] },
    );
    await searcher.start();
    try {
      const run = await TestRun.start(
        server,
        {
          repository: createRepository({ "zoo.txt": "zebra crossing\n" })
            .directory,
          settings: { agents: { agent: presetAt("opencode", searcher.url) } },
        },
        [{ id: "note", task: "Search" }],
      );
      await rested(run);
      expect(await run.log("note")).toContain("zebra crossing");
    } finally {
      await searcher.stop();
    }
  },
  TIMEOUT_MS,
);

describe("the cost", () => {
  const SONNET = "claude-sonnet-4-5";

  async function costWith(preset: PresetName, name?: string) {
    const agent = { ...presetAt(preset, model.url), model: name };
    return (await rested(await start(agent))).usage;
  }

  /** Runs the CLI as a plain command, in which Heddle prices nothing, and adds up what it prints. */
  async function ownFigure(command: string, key: string): Promise<number> {
    const env = [keyOf("claude"), "npm_config_offline"];
    const run = await start({
      runtime: "command",
      command: `${command} </dev/null; ${EDIT}`,
      env,
      ports: [model.port],
    });
    expect((await rested(run)).usage.cost).toBeNull();
    const figures = (await run.log("note")).matchAll(
      new RegExp(`"${key}":([\\d.e-]+)`, "g"),
    );
    return [...figures].reduce((sum, [, figure]) => sum + Number(figure), 0);
  }

  test.each([
    [
      "claude",
      "total_cost_usd",
      () =>
        `ANTHROPIC_BASE_URL=${model.url} claude -p Write --model ${SONNET} --output-format json`,
    ],
    [
      "opencode",
      "cost",
      () => {
        const options = { baseURL: `${model.url}/v1`, apiKey: "loopback-key" };
        const config = JSON.stringify({
          model: `anthropic/${SONNET}`,
          provider: { anthropic: { options } },
        });
        return `OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_CONFIG_CONTENT='${config}' opencode run --format json --title T --auto Write`;
      },
    ],
  ] as const)(
    "agrees with the real %s's own",
    async (preset, key, command) => {
      const own = await ownFigure(command(), key);
      expect(own).toBeCloseTo((200 * 3 + 14 * 15) / 1e6, 9);
      const usage = await costWith(preset, SONNET);
      expect(usage.cost).toBeCloseTo(own, 9);
      expect(usage.costIsPartial).toBeUndefined();
    },
    TIMEOUT_MS,
  );

  test.each([
    ["codex", "gpt-5"],
    ["gemini", "gemini-2.5-pro"],
  ] as const)(
    "is the list price for the real %s, which gives no figure",
    async (preset, name) => {
      // With the model only among its arguments, Heddle must learn it from the CLI.
      const agent = {
        ...presetAt(preset, model.url),
        model: undefined,
        args: [`--model=${name}`],
      };
      expect((await rested(await start(agent))).usage).toMatchObject({
        cost: expect.closeTo((200 * 1.25 + 14 * 10) / 1e6, 9),
        costIsEstimate: true,
      });
    },
    TIMEOUT_MS,
  );
});

test.each([
  ["claude", "codex"],
  ["codex", "claude"],
] as const)(
  "a limit in the real %s hands the item to the real %s, with its files",
  async (first, second) => {
    const begin = (name: string) =>
      JSON.stringify(SHELL_TOOLS[name]).replace(EDIT, "echo begun > begun.txt");
    await withRefusingModel(429, async (refusing) => {
      // It answers until a tool has run, and is at its limit from then on.
      const beginner = new LLMock({ port: 0 });
      beginner.on({ predicate: () => true }, ({ tools = [] }) => {
        const name = tools
          .map((tool) => tool.function?.name)
          .find((one) => one in SHELL_TOOLS);
        return name
          ? { toolCalls: [{ name, arguments: begin(name) }], usage: USAGE }
          : { content: "Hello" };
      });
      await beginner.start();
      const relay = createServer(async (request, response) => {
        const body = await buffer(request);
        const isLater = /"(tool_result|function_call_output)"/.test(
          body.toString(),
        );
        const { url, method, headers } = request;
        forward(
          `${isLater ? refusing : beginner.url}${url}`,
          { method, headers },
          (answer) =>
            answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
        ).end(body);
      });
      await once(relay.listen(0, "127.0.0.1"), "listening");
      try {
        const url = `http://127.0.0.1:${(relay.address() as AddressInfo).port}`;
        const agents = {
          first: { ...presetAt(first, url), fallback: ["second"] },
          second: presetAt(second, model.url),
        };
        const settings = { ...SANDBOX, agents, limits: { attempts: 1 } };
        const run = await TestRun.start(
          server,
          { repository: createRepository().directory, settings },
          [{ id: "note", task: "Write note.txt" }],
        );
        let status;
        do status = ok(await run.get("status?wait=1"));
        while (status.state === "active");
        expect(status).toMatchObject({
          state: "completed",
          items: [{ attempts: 1, fallback: "second" }],
        });
        expect(ok(await run.get("diff"))).toMatch(/\+begun[^]*\+edited/);
      } finally {
        relay.close().closeAllConnections();
        await beginner.stop();
      }
    });
  },
  TIMEOUT_MS,
);

describe.each(["gemini", "opencode"] as const)(
  "the real %s over ACP",
  (name) => {
    function command(): string {
      const gemini = {
        privacy: { usageStatisticsEnabled: false },
        general: {
          enableAutoUpdate: false,
          enableAutoUpdateNotification: false,
        },
      };
      const local = {
        npm: "@ai-sdk/openai-compatible",
        options: { baseURL: `${model.url}/v1` },
        models: { x: {} },
      };
      const opencode = {
        model: "local/x",
        enabled_providers: ["local"],
        provider: { local },
        permission: { bash: "ask" },
      };
      return name === "gemini"
        ? `mkdir ~/.gemini; echo '${JSON.stringify(gemini)}' > ~/.gemini/settings.json
         GOOGLE_GEMINI_BASE_URL=${model.url} exec gemini --acp --skip-trust -m gemini-2.5-pro`
        : `OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_CONFIG_CONTENT='${JSON.stringify(opencode)}' exec opencode acp`;
    }

    test(
      "takes a message at work, in the same session",
      async () => {
        model.clearRequests();
        const env = ["GEMINI_API_KEY", "npm_config_offline"];
        const agent = {
          runtime: "acp",
          command: command(),
          env,
          ports: [model.port],
        };
        const run = await start(agent, undefined, {
          task: `${LONG_TASK}, aardvark, check_failed`,
        });
        await tellWhenBusy(run);
        expect([await rested(run), await run.log("note")]).toMatchObject([
          { state: "completed", items: [{ attempts: 1 }] },
          expect.any(String),
        ]);
        expect(ok(await run.get("diff"))).toContain("+cheetah");
      },
      TIMEOUT_MS,
    );

    test(
      "waits at a gate for its call, and edits a file once that is approved",
      async () => {
        const env = ["GEMINI_API_KEY", "npm_config_offline"];
        const run = await start(
          { runtime: "acp", command: command(), env, ports: [model.port] },
          { tool: "ask" },
        );
        const waiting = await rested(run);
        expect([waiting, await run.log("note")]).toMatchObject([
          { pendingGates: [{ kind: "approval" }] },
          expect.any(String),
        ]);
        const { content } = ok(
          await run.get(`gates/${waiting.pendingGates[0].requestId}`),
        );
        expect(content.action.description).toContain(EDIT);
        await run.until(({ items }) => items[0].state === "pending");
        ok(await run.answer());
        expect(await rested(run)).toMatchObject({
          state: "completed",
          items: [{ attempts: 1 }],
        });
        expect(ok(await run.get("diff"))).toContain("+edited");
      },
      TIMEOUT_MS,
    );
  },
);
