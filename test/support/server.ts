import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { IssuedToken, ProblemDetails, ProjectView } from "#contracts";
import { BIN } from "./cli.js";
import { createTestDatabase, type TestDatabase } from "./database.js";
import { ok } from "./run.js";
import { importInWorker } from "./worker.js";

const BUILT_SERVER = new URL("../../dist/bundle/server.js", import.meta.url);

export interface Answer<Body> {
  status: number;
  headers: Headers;
  /** Parsed, where it is JSON. */
  body: Body & Partial<ProblemDetails>;
}

interface RequestOptions {
  /** Text and bytes are sent as they are, and anything else as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
}

/** Calls the API as one user, or as no one. */
export class Client {
  constructor(
    readonly url: string,
    readonly token?: string,
  ) {}

  /** `path` is from the root; the other methods take theirs from `/api/v1`. */
  async send<Body = object>(
    method: string,
    path: string,
    { body, headers }: RequestOptions = {},
  ): Promise<Answer<Body>> {
    const isRaw = typeof body === "string" || body instanceof Uint8Array;
    const response = await fetch(`${this.url}${path}`, {
      method,
      headers: {
        ...(this.token && { authorization: `Bearer ${this.token}` }),
        ...(!isRaw && { "content-type": "application/json" }),
        ...headers,
      },
      body: isRaw ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = response.headers.get("content-type")?.includes("json");
    return {
      status: response.status,
      headers: response.headers,
      body: isJson && text ? JSON.parse(text) : text,
    };
  }

  readonly get = this.method("GET");
  readonly post = this.method("POST");
  readonly put = this.method("PUT");
  readonly patch = this.method("PATCH");
  readonly delete = this.method("DELETE");

  private method(name: string) {
    return <Body = object>(
      path: string,
      body?: unknown,
      headers?: Record<string, string>,
    ) => this.send<Body>(name, `/api/v1${path}`, { body, headers });
  }
}

export interface TestUser extends Client {
  token: string;
  tokenId: string;
}

export interface TestServer {
  url: string;
  home: string;
  database: TestDatabase;
  admin: Client;
  anonymous: Client;
  /** Where the server is a process of its own. */
  process?: ChildProcess;
  exited?: Promise<unknown>;
  /** What that process has written to stderr. */
  log?: () => string;
  /** A new token for a user, who is created if needed. */
  user(name: string, options?: { admin?: boolean }): Promise<TestUser>;
  /** A project of the admin's, with these members. Returns its path: `/projects/ID`. */
  project(body?: object, members?: Record<string, string>): Promise<string>;
  close(): Promise<void>;
}

export interface TestServerOptions {
  /** Runs `heddle serve` as a child process, which a test can signal. */
  ownProcess?: boolean;
  /** Loads the sources into this file, so that spies and mocks reach the server. It costs seconds. */
  fromSources?: boolean;
  /** Joins this database as a further instance, and leaves it in place. */
  database?: TestDatabase;
  /** Uses this data folder, and leaves it in place. */
  home?: string;
  /** It listens here, as a server that was restarted would. */
  port?: number;
  /** For a process in a network namespace: the words that enter it, and its address from outside. */
  inside?: { prefix: string[]; url: string };
  /** In this process, they stay set for the rest of the test file. */
  env?: Record<string, string>;
}

interface Started {
  url: string;
  process?: ChildProcess;
  exited?: Promise<unknown>;
  log?: () => string;
  close(): Promise<void>;
}

/** `#server` as it is shipped, which boots in a tenth of the time that its sources take in Jest. */
export function builtServer(): Promise<typeof import("#server")> {
  return importInWorker(BUILT_SERVER.href);
}

async function startInProcess(
  env: Record<string, string>,
  { port = 0, fromSources }: TestServerOptions,
): Promise<Started> {
  Object.assign(process.env, env);
  const { startServer } = await (fromSources
    ? import("#server")
    : builtServer());
  return startServer({ port, relay: "all" });
}

async function startChild(
  env: Record<string, string>,
  { port = 0, inside }: TestServerOptions,
): Promise<Started> {
  const [program, ...args] = [...(inside?.prefix ?? []), process.execPath];
  const child = spawn(
    program,
    [...args, BIN, "serve", "--port", String(port), "--json"],
    { env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "pipe"] },
  );
  const exited = once(child, "exit");
  let log = "";
  child.stderr.setEncoding("utf8").on("data", (text) => (log += text));
  for await (const line of createInterface(child.stdout)) {
    return {
      url: inside?.url ?? JSON.parse(line).url,
      process: child,
      exited,
      log: () => log,
      close: async () => {
        child.kill("SIGCONT");
        child.kill("SIGTERM");
        await exited;
      },
    };
  }
  throw new Error(`The server ended before it was ready:\n${log}`);
}

/** A real server, on a database and a data folder of its own. */
export async function startTestServer(
  options: TestServerOptions = {},
): Promise<TestServer> {
  const database = options.database ?? (await createTestDatabase());
  const home = options.home ?? mkdtempSync(join(tmpdir(), "home-"));
  const server = await (options.ownProcess ? startChild : startInProcess)(
    {
      HEDDLE_HOME: home,
      HEDDLE_DATABASE_URL: database.url,
      ...options.env,
    },
    options,
  );
  const { url } = server;
  const admin = new Client(
    url,
    readFileSync(join(home, "token"), "utf8").trim(),
  );
  return {
    url,
    home,
    database,
    admin,
    anonymous: new Client(url),
    process: server.process,
    exited: server.exited,
    log: server.log,
    async user(userId, rights) {
      const { token, id } = ok(
        await admin.post<IssuedToken>("/tokens", { userId, ...rights }),
      );
      return Object.assign(new Client(url, token), { token, tokenId: id });
    },
    async project(body, members = {}) {
      const { id } = ok(
        await admin.post<ProjectView>("/projects", { name: "Test", ...body }),
      );
      for (const [userId, role] of Object.entries(members)) {
        ok(await admin.put(`/projects/${id}/members/${userId}`, { role }));
      }
      return `/projects/${id}`;
    },
    async close() {
      await server.close();
      if (!options.database) await database.drop();
      if (!options.home) rmSync(home, { recursive: true, force: true });
    },
  };
}
