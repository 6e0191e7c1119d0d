import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { freePort } from "../support/port.js";
import { eventually } from "../support/run.js";

const { TEST_LLAMA_SERVER = "", TEST_GGUF = "" } = process.env;
const TEMPLATE = fileURLToPath(new URL("tools.jinja", import.meta.url));

interface LlamaOptions {
  contextTokens?: number;
  outputTokens?: number;
  /** Keeps the model's own chat template, which has no tools. */
  ownTemplate?: boolean;
}

/** llama.cpp's server, on one port through every restart. It always takes the likeliest token. */
export class LlamaServer {
  log = "";
  private child?: ChildProcess;

  private constructor(private readonly port: number) {}

  static async create(): Promise<LlamaServer> {
    return new LlamaServer(await freePort());
  }

  async start(options: LlamaOptions = {}): Promise<void> {
    const { contextTokens = 8_192, outputTokens = 150 } = options;
    await this.kill();
    const flags = {
      ...{ model: TEST_GGUF, port: this.port, parallel: 1, temp: 0 },
      threads: 1,
      "ctx-size": contextTokens,
      predict: outputTokens,
      ...(!options.ownTemplate && { "chat-template-file": TEMPLATE }),
    };
    const child = spawn(
      TEST_LLAMA_SERVER,
      Object.entries(flags).flatMap(([name, to]) => [`--${name}`, `${to}`]),
      { stdio: ["ignore", "ignore", "pipe"] },
    );
    this.child = child;
    this.log = "";
    child.stderr.setEncoding("utf8").on("data", (text) => (this.log += text));
    await eventually(async () => {
      if (child.exitCode !== null) throw new Error(this.log);
      const health = fetch(`http://127.0.0.1:${this.port}/health`);
      return health.then(({ ok }) => ok).catch(() => false);
    });
  }

  agent(more: object = {}) {
    const baseUrl = `http://127.0.0.1:${this.port}/v1`;
    return { runtime: "model", model: "small", baseUrl, ...more };
  }

  async kill(): Promise<void> {
    if (this.child?.kill("SIGKILL")) await once(this.child, "exit");
  }
}
