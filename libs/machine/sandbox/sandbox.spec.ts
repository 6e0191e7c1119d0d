import { spawnSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { findProgram } from "#process";
import type { Access } from "#shapes";
import {
  MemoryLog,
  NO_ACCESS,
  serveText,
} from "../../../test/support/attempt.js";
import {
  removeTempFolders,
  tempFolder,
  writeFiles,
} from "../../../test/support/repository.js";
import { SANDBOX } from "../../../test/support/sandbox.js";
import { runCommand } from "./command.runner.js";
import { containerProblem } from "./container/container.probe.js";
import { sandboxProblem } from "./sandbox.probe.js";
import { secretsUnder } from "./system-files.js";

const root = tempFolder();
const user = join(root, "user");
const data = join(user, "data é");
const checkout = join(root, "checkout");
const original = { ...process.env };
let count = 0;

beforeAll(() => {
  writeFiles(root, {
    "user/notes": "private",
    "user/data é/token": "private",
    "user/shared/file": "shared",
    "checkout/.env": "private",
    "elsewhere/file": "private",
  });
});
beforeEach(() => {
  process.env = { ...original, HOME: user, HEDDLE_HOME: data };
});
afterAll(removeTempFolders);

async function run(command: string, access: Partial<Access> = {}) {
  const slot = join(data, "workspaces", String(count++));
  const [directory, tempDirectory] = [join(slot, "work"), join(slot, "temp")];
  mkdirSync(directory, { recursive: true });
  mkdirSync(tempDirectory);
  const result = await runCommand({
    command,
    site: {
      directory,
      tempDirectory,
      readablePaths: [],
      hiddenPaths: [checkout],
    },
    sandboxed: true,
    image: SANDBOX.image,
    access: { ...NO_ACCESS, ...access },
    timeoutMs: 30_000,
    log: new MemoryLog(),
    signal: new AbortController().signal,
  });
  return { ...result, directory, said: result.denials.join(" ") };
}

test("a missing sandbox is reported with its remedy, and a repaired one is noticed", async () => {
  const { image } = SANDBOX;
  const problem = () => (image ? containerProblem(image) : sandboxProblem());
  const remedy = image ? "needs podman or Docker" : "heddle doctor --fix";
  process.env.PATH = root;
  expect(await problem()).toEqual({
    code: "sandbox_unavailable",
    message: expect.stringContaining(remedy),
  });
  await expect(run("true")).rejects.toMatchObject({
    code: "sandbox_unavailable",
  });
  process.env.PATH = original.PATH;
  expect(await problem()).toBeUndefined();
});

test.each([
  ["the user's home", join(user, "notes")],
  ["HEDDLE_HOME", join(data, "token")],
  ["the checkout", join(checkout, ".env")],
  ["the shared temp folder", join(root, "elsewhere/file")],
])("%s cannot be read, and the denial is named", async (_name, path) => {
  const result = await run(`cat '${path}'`);
  expect(result).toMatchObject({ exitCode: 1, stdoutTail: "" });
  expect(result.said).toMatch(/sandbox hides .*`paths`/);
});

test("a named path can be read but not written, and opens neither HEDDLE_HOME nor the checkout", async () => {
  const result = await run(
    `cat ${user}/shared/file '${data}/token' ${checkout}/.env; echo >${user}/shared/new`,
    { paths: ["~", root] },
  );
  expect(result.stdoutTail).toBe("shared");
  expect(result.said).toContain(`refused a write to ${user}/shared/new`);
  expect(existsSync(join(user, "shared/new"))).toBe(false);
});

test("writes reach only the workspace and the private folders", async () => {
  const outside = [
    `${root}/new`,
    `${user}/new`,
    `${checkout}/new`,
    `${data}/new`,
  ];
  const result = await run(
    `touch ../new ${outside.map((path) => `'${path}'`).join(" ")}; touch made ~/a $TMPDIR/b /tmp/c`,
  );
  expect(result.exitCode).toBe(0);
  expect(outside.filter(existsSync)).toEqual([]);
  expect(readdirSync(dirname(result.directory))).toEqual(["temp", "work"]);
  expect(readdirSync(result.directory)).toEqual(["made"]);
});

test("a command has no capabilities, and sees no other process", async () => {
  const result = await run(
    `grep CapEff /proc/self/status; test ! -e /proc/${process.pid}/cmdline`,
  );
  expect(result).toMatchObject({
    exitCode: 0,
    stdoutTail: "CapEff:\t0000000000000000\n",
  });
});

test("a command uses device files, and cannot change the machine's", async () => {
  const { ctimeMs } = statSync("/dev/null");
  const result = await run(
    "echo lost > /dev/null && echo wrote; chmod --reference=/dev/null /dev/null",
  );
  expect(result.stdoutTail).toBe("wrote\n");
  expect(statSync("/dev/null").ctimeMs).toBe(ctimeMs);
});

test("the machine's settings show nothing that is closed to other users", async () => {
  // An image has files of the same names, which were made at other times.
  const print = "-type f -size +0 -readable -printf '%p %C@\\n'";
  const command = `find /etc ! -perm -o=r ${print}; find /etc/environment /etc/systemd ${print}; printf end`;
  const outside = String(spawnSync("sh", ["-c", command]).stdout).split("\n");
  const inside = (await run(command)).stdoutTail.split("\n");
  expect(inside.filter((line) => outside.includes(line))).toEqual(["end"]);
});

test("closed files, closed folders and .env files are found, down to a depth", () => {
  const folder = tempFolder();
  const names = [
    "app/.env",
    "app/key",
    "closed/file",
    "deep/er/key",
    "app/open",
  ];
  writeFiles(folder, Object.fromEntries(names.map((name) => [name, "text"])));
  for (const name of ["app", "app/open", "app/.env", "deep", "deep/er"])
    chmodSync(join(folder, name), 0o755);
  for (const name of ["app/key", "closed", "deep/er/key"])
    chmodSync(join(folder, name), 0o750);
  expect(secretsUnder(folder, 2).sort()).toEqual(
    ["app/.env", "app/key", "closed"].map((name) => join(folder, name)),
  );
});

test("a server's folder is found before it holds a socket, and so is a socket elsewhere", async () => {
  const folder = tempFolder();
  const names = ["db/run", "db/tmp", "db/var", "db/variants"];
  for (const name of ["db", ...names]) {
    mkdirSync(join(folder, name));
    chmodSync(join(folder, name), 0o755);
  }
  const { close } = await serveText("reached", join(folder, "db/socket"));
  const found = secretsUnder(folder, 2).sort();
  await close();
  expect(found).toEqual(
    ["run", "socket", "tmp", "var"].map((name) => join(folder, "db", name)),
  );
});

const get = (options: string): string =>
  `node -e "http.get(${options}, (answer) => answer.pipe(process.stdout))"`;

test("a loopback port is reached only by the commands that name it", async () => {
  const { port, close } = await serveText("reached");
  const command = get(`'http://127.0.0.1:${port}'`);
  const [named, unnamed] = await Promise.all([
    run(command, { ports: [port] }),
    run(command),
  ]).finally(close);
  expect(named.logTail).toBe("reached");
  expect(unnamed.stdoutTail).toBe("");
  expect(unnamed.said).toContain(`port ${port}`);
});

test.each(["127.0.0.1", "::1"])(
  "a named port on %s is reached at both addresses of the loopback",
  async (host) => {
    const server = createServer((_, response) => response.end("reached "));
    await once(server.listen(0, host), "listening");
    const { port } = server.address() as AddressInfo;
    const both = ["127.0.0.1", "[::1]"].map((at) =>
      get(`'http://${at}:${port}'`),
    );
    const { logTail } = await run(both.join(";"), { ports: [port] });
    server.close().closeAllConnections();
    expect(logTail).toBe("reached reached ");
  },
);

test("a port on which nothing listens is not blamed on the sandbox", async () => {
  const { port, close } = await serveText("gone");
  await close();
  const result = await run(get(`'http://127.0.0.1:${port}'`));
  expect(result.logTail).toContain("ECONNREFUSED");
  expect(result.denials).toEqual([]);
});

test("failures that the sandbox did not cause get no hint", async () => {
  const complaints = [
    "ModuleNotFoundError: No module named shop",
    "FileNotFoundError: [Errno 2] No such file or directory: /no/such/file",
    "npm error Could not resolve dependency:",
    "[ERROR] Could not resolve dependencies for project shop",
    "error: name resolution of the import failed",
    "FAIL retries after ENOTFOUND",
    `GET ${checkout} 404 Not Found`,
    "fixture not found in /tmp",
    "expected EROFS for /tmp/file and /run/heddle/file",
  ];
  const result = await run(`echo '${complaints.join("\n")}'; exit 1`);
  expect(result.denials).toEqual([]);
});

test("a program that goes round the proxy is told that there is no other way", async () => {
  const result = await run("echo 'curl: (6) Could not resolve host: a.test'");
  expect(result.said).toContain("no direct network");
});

test("commands that run at once each reach their own hosts alone", async () => {
  const servers = await Promise.all([serveText("red"), serveText("blue")]);
  const hosts = servers.map(({ port }) => `127.0.0.1:${port}`);
  const command = hosts
    .map((host) =>
      get(
        `{ port: new URL(process.env.HTTP_PROXY).port, path: 'http://${host}/' }`,
      ),
    )
    .join("; ");
  const [first, second] = await Promise.all(
    hosts.map((host) => run(command, { hosts: [host] })),
  ).finally(() => servers.forEach(({ close }) => close()));
  expect(first?.stdoutTail.match(/red|blue/g)).toEqual(["red"]);
  expect(second?.stdoutTail.match(/red|blue/g)).toEqual(["blue"]);
  expect(first?.said).toContain(`refused a connection to ${hosts[1]}`);
});

test("a unix socket in a readable folder is reached only where it is named", async () => {
  const socket = join(user, "shared/socket");
  const { close } = await serveText("reached", socket);
  const command = get(`{ socketPath: '${socket}' }`);
  const results = await Promise.all([
    run(command, { paths: [socket] }),
    run(command, { paths: ["~/shared"] }),
    run(command),
  ]).finally(close);
  expect(results.map(({ stdoutTail }) => stdoutTail)).toEqual([
    "reached",
    "",
    "",
  ]);
});

test("the workspace's own loopback server and git work inside", async () => {
  const result = await run(
    `git init -q && git commit -qm x --allow-empty && node -e "
       http.createServer((_, answer) => answer.end('own')).listen(3000, async () => {
         console.log(await (await fetch('http://localhost:3000')).text());
         process.exit();
       })"`,
  );
  expect(result.stdoutTail).toBe("own\n");
});

test("toolchains under the home work unless an image gives its own, and the files beside them stay hidden", async () => {
  writeFiles(user, {
    ".tool/bin/greet": '#!/bin/sh\ncat "$(dirname "$0")/../lib/greeting"',
    ".tool/lib/greeting": "hello ",
    ".tool/credentials": "private",
    ".local/share/app/1.0": "#!/bin/sh\nprintf world",
    ".local/share/app/login": "private",
    ".local/bin/.keep": "",
  });
  chmodSync(join(user, ".tool/bin/greet"), 0o755);
  chmodSync(join(user, ".local/share/app/1.0"), 0o755);
  symlinkSync(join(user, ".local/share/app/1.0"), join(user, ".local/bin/app"));
  const folders = [`${user}/.tool/bin`, `${user}/.local/bin`, user, checkout];
  process.env.PATH = [...folders, original.PATH].join(":");
  const result = await run(
    `greet; app; cd ${user}; cat .tool/credentials .local/share/app/login notes ${checkout}/.env`,
  );
  expect(result.stdoutTail).toBe(
    SANDBOX.image ? "from the image\n" : "hello world",
  );
});

test("a data folder that is a link is not taken for part of a toolchain", async () => {
  const [home, disk] = [tempFolder(), tempFolder()];
  writeFiles(disk, { "bin/.keep": "", "share/login": "private" });
  symlinkSync(disk, join(home, ".local"));
  process.env.HOME = home;
  process.env.PATH = `${home}/.local/bin:${original.PATH}`;
  expect((await run(`ls ${disk}`)).stdoutTail).toBe(
    SANDBOX.image ? "" : "bin\n",
  );
});

test("Maven reaches an allowed host and a named port, and keeps its downloads in the private home", async () => {
  const pom = (name: string, parent = "") =>
    `<project><modelVersion>4.0.0</modelVersion>${parent && `<parent>${idOf(parent)}<relativePath/></parent>`}${idOf(name)}<packaging>pom</packaging></project>`;
  const idOf = (name: string) =>
    `<groupId>corp</groupId><artifactId>${name}</artifactId><version>1</version>`;
  const mirror = (url: string) =>
    `<settings><mirrors><mirror><id>corp</id><mirrorOf>*</mirrorOf><url>${url}</url></mirror></mirrors></settings>`;
  const { port, close } = await serveText(pom("parent"));
  writeFiles(user, {
    "maven/pom.xml": pom("app", "parent"),
    "maven/host.xml": mirror("http://repo.corp.test/"),
    "maven/port.xml": mirror(`http://127.0.0.1:${port}/`),
  });
  // The same server stands in for a company's proxy, which knows the host.
  process.env.HTTP_PROXY = `http://127.0.0.1:${port}`;
  process.env.PATH = `${dirname(findProgram("mvn") ?? "")}:${original.PATH}`;
  const validate = (settings: string, access: Partial<Access>) =>
    run(
      `cp ${user}/maven/* . && MAVEN_OPTS=-XX:TieredStopAtLevel=1 mvn -B -q -s ${settings} validate >&2 && ls ~/.m2/repository/corp`,
      { ...access, paths: ["~/maven"] },
    );
  const results = await Promise.all([
    validate("host.xml", { hosts: ["repo.corp.test"] }),
    validate("port.xml", { ports: [port] }),
  ]).finally(close);
  for (const { exitCode, stdoutTail, logTail } of results) {
    expect({ exitCode, stdoutTail, logTail }).toMatchObject({
      exitCode: 0,
      stdoutTail: "parent\n",
    });
  }
});

test("npm keeps the user's registry, and gets none of the logins", async () => {
  for (const name of Object.keys(process.env)) {
    if (/^npm_config_/i.test(name)) delete process.env[name];
  }
  writeFiles(user, {
    ".npmrc":
      "registry=https://ada:private@npm.example.com/\r\n//npm.example.com/:_authToken=private\r\n",
  });
  const result = await run(`cat ~/.npmrc ${user}/.npmrc; env`);
  expect(result.stdoutTail).toContain("registry=https://npm.example.com/\n");
  expect(result.stdoutTail).not.toContain("private");
});

test("a login in the path of a mirror's address stays outside, until its variable is named", async () => {
  const token = "kQzTbWxnRfLpGhVd";
  const address = `https://packages.example.com/${token}/team/simple/`;
  writeFiles(user, { ".config/uv/uv.toml": `index-url = "${address}"` });
  delete process.env.XDG_CONFIG_HOME;
  delete process.env.UV_CONFIG_FILE;
  process.env.PIP_INDEX_URL = address;
  const command = "cat ~/.config/uv/uv.toml; echo $PIP_INDEX_URL";
  const { stdoutTail, said } = await run(command);
  expect(stdoutTail.match(/https:\/\/packages[^"\n]*/g)).toEqual(
    Array(2).fill(address.replace(token, "LOGIN_REMOVED_BY_HEDDLE")),
  );
  expect(said).toContain("`workspace.env`");
  const named = await run(`test $PIP_INDEX_URL = ${address}`, {
    env: ["PIP_INDEX_URL"],
  });
  expect(named.exitCode).toBe(0);
});
