import { createHash } from "node:crypto";
import { join } from "node:path";
import { isLocked } from "#process";
import { runCommand, withEmptySite, withPublishedPort } from "#sandbox";
import { BASE, TOOLS } from "../../scripts/container-images.js";
import { MemoryLog, NO_ACCESS, serveText } from "../support/attempt.js";
import { SHELL_AGENT, TestCli, writePlan } from "../support/cli.js";
import { freePort } from "../support/port.js";
import {
  createRepository,
  removeTempFolders,
  runGit,
} from "../support/repository.js";
import { eventually } from "../support/run.js";
import { podman } from "./images.js";

const cli = new TestCli({ PROJECT_KEY: "sk-project-secret" });
afterAll(async () => {
  await cli.close();
  removeTempFolders();
});

const containers = () =>
  podman("ps", "--all", "--quiet", `--filter=ancestor=${TOOLS}`);

const contained = (parts: object = {}) => ({
  sandboxed: true,
  image: TOOLS,
  access: NO_ACCESS,
  timeoutMs: 30_000,
  log: new MemoryLog(),
  signal: new AbortController().signal,
  ...parts,
});

function project(settings: object = {}) {
  const { directory } = createRepository({
    "heddle.yaml": JSON.stringify({
      isolation: "container",
      image: TOOLS,
      agents: { shell: SHELL_AGENT },
      ...settings,
    }),
    ".gitignore": "installed\n",
    "sum.test.mjs": `import test from "node:test"; test("adds", () => {});`,
  });
  return { cwd: directory };
}

test("an image needs trust, and doctor says what is wrong with one", async () => {
  const doctor = async (settings: object, ...flags: string[]) =>
    (await cli.run(["doctor", ...flags], project(settings))).stdout;
  expect(await doctor({})).toMatch(/image.*heddle-test-tools[^]*--trust/);
  expect(await doctor({ image: undefined })).toContain("Name the image");
  expect(await doctor({ image: "localhost/absent" }, "--trust")).toContain(
    "podman pull localhost/absent",
  );
  const bare = BASE.replace("base", "debian");
  expect(await doctor({ image: bare }, "--trust")).toContain("Node 18");
  const agents = {
    codex: { preset: "codex" },
    onlyHere: { runtime: "command", command: "podman info" },
  };
  const said = await doctor({ agents }, "--trust");
  expect(said).toContain("✓ container");
  for (const program of ["codex", "podman"])
    expect(said).toContain(`${program}, which is not on the PATH of the image`);
}, 180_000);

test("setup, an agent and the checks use the image's toolchain, through a kill that leaves no container", async () => {
  const at = project({
    setup: "greet >installed",
    check: "test -s installed && node --test",
    workspace: { env: ["PROJECT_KEY"] },
  });
  const task = `echo "key $PROJECT_KEY"; git log -1 >/dev/null && cp installed made && until [ -e "$GO" ]; do sleep 0.1; done`;
  const gate = createRepository().directory;
  const plan = writePlan({
    agents: { shell: { ...SHELL_AGENT, paths: [gate] } },
    items: [{ id: "a", task: `GO=${gate}/go; ${task}` }],
  });
  const first = cli.start(["run", plan, "--yes", "--trust"], at);
  const isWorking = (id: string) => {
    try {
      return podman("exec", id, "ls", "/run/workspace").includes("made");
    } catch {
      return false;
    }
  };
  const id = await eventually(
    () => containers().split("\n").find(isWorking),
    120_000,
  );
  expect(podman("inspect", id)).not.toContain("sk-project-secret");
  await first.stop("SIGKILL");
  await eventually(() => containers() === "");

  runGit(gate, "init", "--quiet", "go");
  const [, run] = /\b([0-9a-f]{8})\b/.exec(first.stdout + first.stderr);
  const second = await cli.run(["resume", run], at);
  expect(second).toMatchObject({ code: 0 });
  const branch = runGit(at.cwd, "branch", "--list", "heddle/*").trim();
  expect(runGit(at.cwd, "show", `${branch}:made`)).toContain("from the image");
  const { stdout } = await cli.run(["logs", run], at);
  expect(stdout).toContain("key ***");
  expect(containers()).toBe("");
}, 300_000);

test("a protocol's input arrives whole, and the keeper is not named node", async () => {
  const text = "é0123456789".repeat(300_000);
  let said = "";
  const result = await withEmptySite((site) =>
    runCommand({
      ...contained(),
      site,
      command: "! grep -qx node /proc/*/comm && sha256sum",
      attach: ({ input, output }) => {
        output.on("data", (part) => (said += part));
        input.end(text);
      },
    }),
  );
  expect(result.exitCode).toBe(0);
  expect(said).toContain(createHash("sha256").update(text).digest("hex"));
});

test("large downloads arrive whole at a slow reader, through a port, the proxy and a tunnel", async () => {
  const { port, close } = await serveText("x".repeat(5_000_000));
  const host = `127.0.0.1:${port}`;
  const script = `
    const count = async (it) => {
      let n = 0;
      for await (const part of it) {
        n += part.toString().replace(/[^x]/g, "").length;
        await new Promise((done) => setTimeout(done, 2));
      }
      console.log(n);
    };
    const { port } = new URL(process.env.HTTP_PROXY);
    http.get("http://${host}", count);
    http.get({ port, path: "http://${host}/" }, count);
    http.request({ port, method: "CONNECT", path: "${host}" })
      .on("connect", (_, it) => { it.write("GET / HTTP/1.0\\r\\n\\r\\n"); count(it); }).end();`;
  const access = { ...NO_ACCESS, hosts: [host], ports: [port] };
  const { logTail } = await withEmptySite((site) =>
    runCommand(contained({ site, access, command: ["node", "-e", script] })),
  ).finally(close);
  expect(logTail).toBe("5000000\n".repeat(3));
});

test("memory that is taken at once is refused by the kernel, and named", async () => {
  const result = await withEmptySite((site) =>
    runCommand({
      ...contained({ site, limits: { memory: 20 * 2 ** 20 } }),
      command: "dd if=/dev/zero of=/dev/null bs=900M count=1",
    }),
  );
  expect(result.overrun).toMatchObject({ code: "out_of_memory" });
});

test("a command that freezes its keeper is still ended", () =>
  withEmptySite(async (site) => {
    const result = await runCommand({
      ...contained({ site, timeoutMs: 1000 }),
      command: `kill -STOP $(grep -lx heddle /proc/[0-9]*/comm | cut -d/ -f3) && flock lock sleep 99`,
    });
    expect(result.ending).toBe("timedOut");
    expect(isLocked(join(site.directory, "lock"))).toBe(false);
  }));

test("a published port reaches a server inside", () =>
  withEmptySite(async (site) => {
    const [port, stopper] = [await freePort(), new AbortController()];
    const request = {
      ...contained({ site, signal: stopper.signal }),
      command: `node -e "http.createServer((_, it) => it.end('inside')).listen(${port})"`,
    };
    const running = withPublishedPort(request, port, (changes) =>
      runCommand({ ...request, ...changes }),
    );
    const ask = () =>
      fetch(`http://127.0.0.1:${port}`).then(
        (answer) => answer.text(),
        () => "",
      );
    expect(await eventually(ask).finally(() => stopper.abort())).toBe("inside");
    expect((await running).ending).toBe("stopped");
  }));
