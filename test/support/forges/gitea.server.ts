import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { asOwnerOf } from "../../../libs/storage/database/embedded/postgres.account.js";
import { tempFolder } from "../repository.js";
import { eventually } from "../run.js";
import { type Front, startFront } from "./front.js";

const PASSWORD = "a-password-for-tests";

/** `owner` has the repositories. `heddle` and `member` may write to them, and `stranger` may read. */
const LOGINS = ["owner", "heddle", "member", "stranger"] as const;
export type GiteaLogin = (typeof LOGINS)[number];

function configuration(folder: string, port: number, url: string): string {
  return `WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${url}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
; Less than Heddle asks for, so that short lists have pages.
MAX_RESPONSE_ITEMS = 2
[indexer]
ISSUE_INDEXER_TYPE = db
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`;
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** A real Gitea on SQLite. Heddle reaches it through `front`, and the tests' people directly. */
export class GiteaServer {
  readonly tokens = {} as Record<GiteaLogin, string>;

  private constructor(
    readonly front: Front,
    readonly directUrl: string,
    readonly close: () => Promise<void>,
  ) {}

  static async start(): Promise<GiteaServer> {
    const port = await freePort();
    const front = await startFront(
      async ({ method, headers }, { url, bytes }) => {
        const sent = request({
          host: "127.0.0.1",
          port,
          path: url,
          method,
          headers,
          agent: false,
        });
        const [answer] = await once(sent.end(bytes), "response");
        return {
          status: answer.statusCode,
          headers: answer.headers,
          body: await buffer(answer),
        };
      },
    );
    const folder = tempFolder();
    const file = join(folder, "app.ini");
    writeFileSync(file, configuration(folder, port, front.url));
    // Like Postgres, it does not run as root.
    const [program, ...args] = [
      ...asOwnerOf(folder),
      "gitea",
      "--config",
      file,
    ];
    const options = {
      cwd: folder,
      env: { PATH: process.env.PATH, HOME: folder },
    };
    const child = spawn(program, [...args, "web"], options);
    const exited = once(child, "exit");
    let log = "";
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (text) => (log += text));
    const gitea = new GiteaServer(
      front,
      `http://127.0.0.1:${port}`,
      async () => {
        front.close();
        child.kill("SIGKILL");
        await exited;
      },
    );
    await eventually(() => {
      if (child.exitCode !== null) throw new Error(`Gitea ended:\n${log}`);
      return fetch(`${gitea.directUrl}/api/healthz`).then(
        ({ ok }) => ok,
        () => false,
      );
    }, 120_000);
    const root = [
      "--username",
      "root",
      "--email",
      "root@example.com",
      "--password",
      PASSWORD,
    ];
    await promisify(execFile)(
      program,
      [
        ...args,
        "admin",
        "user",
        "create",
        "--admin",
        "--must-change-password=false",
        ...root,
      ],
      options,
    );
    for (const login of LOGINS) await gitea.addUser(login);
    return gitea;
  }

  /** Acts as a person. `path` is from `/api/v1`. */
  api(method: string, path: string, body?: object, as: GiteaLogin = "owner") {
    return this.send(method, `/api/v1${path}`, body, {
      authorization: `token ${this.tokens[as]}`,
    });
  }

  async send(
    method: string,
    path: string,
    body: object | undefined,
    headers: Record<string, string>,
  ) {
    const response = await fetch(this.directUrl + path, {
      method,
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok)
      throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text && JSON.parse(text);
  }

  private async addUser(username: GiteaLogin): Promise<void> {
    const basic = (login: string) => ({
      authorization: `Basic ${btoa(`${login}:${PASSWORD}`)}`,
    });
    const user = {
      username,
      email: `${username}@example.com`,
      password: PASSWORD,
      must_change_password: false,
    };
    await this.send("POST", "/api/v1/admin/users", user, basic("root"));
    // Heddle's token has only what the manual asks for.
    const scopes =
      username === "heddle"
        ? ["write:repository", "write:issue", "read:user"]
        : ["all"];
    const { sha1 } = await this.send(
      "POST",
      `/api/v1/users/${username}/tokens`,
      { name: "test", scopes },
      basic(username),
    );
    this.tokens[username] = sha1;
  }
}
