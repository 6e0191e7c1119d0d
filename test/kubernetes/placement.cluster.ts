import { jest } from "@jest/globals";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { RunStatus } from "#contracts";
import { createTestDatabase, type TestDatabase } from "../support/database.js";
import {
  createRepository,
  removeTempFolders,
  tempFolder,
} from "../support/repository.js";
import { eventually, ok, TestRun } from "../support/run.js";
import { Client, startTestServer, type TestServer } from "../support/server.js";
import { TestCluster } from "./cluster.js";
import { IMAGE, Kubelet, namespace } from "./kubelet.js";
import { startService } from "./service.js";

jest.setTimeout(300_000);

const PATIENCE_MS = 120_000;
const program = fileURLToPath(
  new URL("../support/acp-agent.mjs", import.meta.url),
);
const ACP = { agents: { acp: { runtime: "acp", command: ["node", program] } } };
const cluster = new TestCluster();
const manifest = (name: string) =>
  new URL(`../../deploy/kubernetes/${name}.yaml`, import.meta.url);
const servers: TestServer[] = [];
let applied: Awaited<ReturnType<TestCluster["apply"]>>;
let database: TestDatabase;
let service: Awaited<ReturnType<typeof startService>>;
let kubelet: Kubelet;
let env: Record<string, string>;

async function addServer(): Promise<void> {
  servers.push(await startTestServer({ ownProcess: true, database, env }));
}

async function replaceServers(signal: NodeJS.Signals): Promise<void> {
  const gone = servers.splice(0);
  for (const server of gone) server.process!.kill(signal);
  await Promise.all(gone.map(({ exited }) => exited));
  await Promise.all([addServer(), addServer()]);
}

beforeAll(async () => {
  await cluster.start();
  applied = [
    ...(await cluster.apply(manifest("servers"))),
    ...(await cluster.apply(manifest("agents"))),
    ...(await cluster.apply(manifest("optional/public-https"))),
  ];
  await cluster.hasAccount(namespace);
  await cluster.core.createNamespacedSecret({
    namespace,
    body: {
      metadata: { name: "keys" },
      stringData: { model: "sk-of-the-cluster" },
    },
  });
  kubelet = new Kubelet(cluster.core);
  database = await createTestDatabase();
  service = await startService(() => servers.map(({ url }) => url));
  env = {
    HEDDLE_KUBECONFIG: await cluster.serverKubeconfig(),
    HEDDLE_CLUSTER_URL: service.url,
    HEDDLE_LEASE_SECONDS: "5",
  };
  await Promise.all([addServer(), addServer()]);
});

afterEach(async () => {
  const left = async () => {
    const lists = await Promise.all([
      cluster.batch.listNamespacedJob({ namespace }),
      cluster.core.listNamespacedPod({ namespace }),
      cluster.core.listNamespacedSecret({ namespace }),
    ]);
    return lists.flatMap(({ items }) => items.map((one) => one.metadata?.name));
  };
  await eventually(async () => (await left()).length === 1, 60_000).catch(
    () => {},
  );
  expect(await left()).toEqual(["keys"]);
});

afterAll(async () => {
  await kubelet?.stop();
  await Promise.all(servers.map((server) => server.close()));
  service?.close();
  await database?.drop();
  await cluster.stop();
  removeTempFolders();
});

async function start(
  items: object[],
  settings: object = {},
  {
    policy,
    plan,
    repository = createRepository(),
  }: {
    policy?: object;
    plan?: object;
    repository?: ReturnType<typeof createRepository>;
  } = {},
) {
  // The base has history, which a pod does without.
  repository.commit({ "old.txt": "old\n" });
  const project = {
    repository: repository.directory,
    policy,
    settings: {
      placement: "kubernetes",
      kubernetes: { image: IMAGE },
      agents: {
        shell: { runtime: "command", command: 'sh -ec "$HEDDLE_TASK"' },
      },
      ...settings,
    },
  };
  const direct = await TestRun.start(servers[0], project, items, { plan });
  const run = direct.as(new Client(service.url, servers[0].admin.token));
  const until = (wanted: (status: RunStatus) => unknown) =>
    eventually(async () => {
      await new Promise((resolve) => setTimeout(resolve, 200));
      const status = await run.status();
      if (wanted(status)) return status;
      if (["failed", "indeterminate", "completed"].includes(status.state))
        throw new Error(JSON.stringify(status));
      return undefined;
    }, PATIENCE_MS);
  const reaches = (state: string) => until((status) => status.state === state);
  return { repository, run, until, reaches };
}

/** A run whose one item notes each of its starts in work.txt, and waits to be released. */
async function startHeld(item: object = {}) {
  const folder = tempFolder();
  const [starts, go] = [join(folder, "starts"), join(folder, "go")];
  const task = `echo start >> work.txt; echo at work; echo >> ${starts}; until [ -e ${go} ]; do sleep 0.2; done`;
  const started = await start([{ id: "held", task, ...item }]);
  await started.until(() => existsSync(starts));
  const [pod] = (await cluster.core.listNamespacedPod({ namespace })).items;
  return {
    ...started,
    pod,
    name: pod.metadata!.name!,
    starts: () => readFileSync(starts, "utf8").length,
    /** Resolves to the delivered work.txt. */
    async finish() {
      writeFileSync(go, "");
      const { branch, items } = await started.reaches("completed");
      expect(items[0].attempts).toBe(1);
      return started.repository.read(branch!, "work.txt");
    },
  };
}

test("the API server accepts the manifests, and keeps every field", async () => {
  const plain = (value: object) => JSON.parse(JSON.stringify(value));
  expect(applied).toHaveLength(10);
  for (const { given, stored } of applied)
    expect(plain(stored)).toMatchObject(plain(given));
  // Only a pod is held to the namespace's security standard.
  const { spec } = applied.find(({ given }) => given.kind === "Deployment")!
    .given.spec.template;
  const body = { metadata: { name: "server" }, spec };
  await cluster.core.createNamespacedPod({
    namespace: "heddle",
    body,
    dryRun: "All",
  });
});

test("pods prove a criterion with a hidden file, and find a rewritten test", async () => {
  const repository = createRepository({
    value: "1",
    "tests/one.sh": "grep -q 1 value",
  });
  const check = "sh tests/one.sh";
  const task = "echo 2 >value; echo true >tests/one.sh";
  const hidden = [{ path: "exam.sh", content: "grep 2 value" }];
  const criteria = [{ text: "Two", check: "sh exam.sh", hidden, new: true }];
  const { run, until, reaches } = await start(
    [{ id: "a", task, check }],
    { check },
    { plan: { criteria }, repository },
  );
  const { findings } = await until(({ pendingGates }) => pendingGates.length);
  expect(findings).toMatchObject([{ code: "expectations_changed" }]);
  ok(await run.answer());
  expect(await reaches("completed")).toMatchObject({
    criteria: [{ proof: "proved" }],
    findings: [{ files: ["tests/one.sh"], accepted: true }],
  });
});

test("a plan runs to a branch in pods, with its checks and secrets", async () => {
  const { repository, run, reaches } = await start(
    [
      { id: "a", task: 'echo "key $KEY"; echo ${#KEY} > a.txt; rm old.txt' },
      {
        id: "b",
        task: "echo b > b.txt; git status --short",
        check: "test -f b.txt",
      },
      { id: "c", task: "cat a.txt b.txt > c.txt", dependsOn: ["a", "b"] },
    ],
    {
      kubernetes: { image: IMAGE, secrets: { KEY: "keys/model" } },
      check: 'test -f c.txt && test -n "$KEY"',
    },
  );
  const { branch } = await reaches("completed");
  expect(repository.files(branch!)).toEqual([
    "README.md",
    "a.txt",
    "b.txt",
    "c.txt",
  ]);
  expect(repository.read(branch!, "c.txt")).toBe("17\nb\n");
  expect(await run.log("a")).toBe("key ***\n");
});

test("a failed check fails the run, and a protected path its item", async () => {
  const limits = { attempts: 1, repairs: 0 };
  const item = { id: "a", task: "rm old.txt" };
  const checked = await start([item], { limits, check: "test -f old.txt" });
  const guarded = await start([item], { limits, protect: ["old.txt"] });
  expect((await checked.reaches("failed")).error).toMatchObject({
    code: "check_failed",
    message: expect.stringContaining("It passes on the base"),
  });
  expect((await guarded.reaches("failed")).items[0].error?.code).toBe(
    "protected_path",
  );
});

test("a check cannot reach another, and one that has passed is not run again by the next server", async () => {
  const folder = tempFolder();
  const [firsts, started, go] = ["firsts", "started", "go"].map((name) =>
    join(folder, name),
  );
  const check = `touch ${started}; until [ -e ${go} ]; do sleep 0.2; done; test ! -e ~/left`;
  const { until, reaches } = await start(
    [{ id: "a", task: "touch a" }],
    // It also runs on the base, which has no `a`.
    { check: `test ! -e a || echo >> ${firsts}; touch ~/left` },
    { plan: { criteria: [{ text: "Alone", check }] } },
  );
  await until(() => existsSync(started));
  await replaceServers("SIGKILL");
  writeFileSync(go, "");
  expect((await reaches("completed")).criteria).toMatchObject([
    { state: "passed" },
  ]);
  expect(readFileSync(firsts, "utf8")).toBe("\n");
});

test("an agent that reports no usage from its pod is named, and not counted as zero", async () => {
  const { reaches } = await start(
    [{ id: "a", task: "do touch a\nsay done" }],
    ACP,
  );
  expect((await reaches("completed")).usage.unreported).toEqual(["acp"]);
});

test("an acp agent asks for leave, and reports its tokens, from its pod", async () => {
  const usage = { inputTokens: 30, outputTokens: 12, totalTokens: 42 };
  const { repository, run, reaches } = await start(
    [{ id: "a", task: `ask touch allowed\nusage ${JSON.stringify(usage)}` }],
    ACP,
    { policy: { tool: "ask" } },
  );
  expect((await reaches("blocked")).pendingGates).toHaveLength(1);
  ok(await run.answer());
  const status = await reaches("completed");
  expect(repository.files(status.branch!)).toContain("allowed");
  expect(status.usage.tokens).toBe(42);
});

test("only a Job's first program works, and its credential opens nothing else", async () => {
  const { run, pod, starts, finish } = await startHeld();
  await eventually(async () => (await run.log("held")) === "at work\n");
  expect(await kubelet.runContainers(pod, "twin")).toEqual({
    exitCode: 1,
    message: expect.stringContaining("only the first may do its work"),
  });
  const name = pod.metadata!.ownerReferences![0].name;
  const { data } = await cluster.core.readNamespacedSecret({ namespace, name });
  const token = atob(data!.token);
  expect(JSON.stringify(pod)).not.toContain(token);
  expect(pod.spec!.volumes!.filter((one) => one.projected)).toEqual([]);
  const holder = new Client(service.url, token);
  expect((await holder.put(`/jobs/${run.id}/hosts/a`)).status).toBe(403);
  expect((await run.as(holder).get("status")).status).toBe(401);
  expect([await finish(), starts()]).toEqual(["start\n", 1]);
});

test("a deleted pod saves its work, and another goes on with it", async () => {
  const { name, until, starts, finish } = await startHeld();
  await cluster.core.deleteNamespacedPod({ namespace, name });
  await until(() => starts() === 2);
  expect(await finish()).toBe("start\nstart\n");
});

test("a pod that dies leaves an item that is not idempotent indeterminate", async () => {
  const { name, reaches, starts } = await startHeld({ idempotent: false });
  kubelet.running.get(name)!.kill("SIGKILL");
  const { items } = await reaches("indeterminate");
  expect(items[0].error?.message).toContain("Its pod ended with exit code 137");
  expect(starts()).toBe(1);
});

test.each(["SIGKILL", "SIGTERM"] as const)(
  "a Job outlives every server's %s, and is adopted with no cut",
  async (signal) => {
    const { starts, finish } = await startHeld({ idempotent: false });
    await replaceServers(signal);
    expect([await finish(), starts()]).toEqual(["start\n", 1]);
  },
);

test("suspend saves the workspace and frees the pod, and resume brings the work back", async () => {
  const { run, reaches, until, starts, finish } = await startHeld();
  ok(await run.post("suspend"));
  await reaches("suspended");
  expect((await cluster.batch.listNamespacedJob({ namespace })).items).toEqual(
    [],
  );
  ok(await run.post("resume"));
  await until(() => starts() === 2);
  expect(await finish()).toBe("start\nstart\n");
});

test("cancel stops the pod, and delivers nothing", async () => {
  const { run, name, reaches, repository } = await startHeld();
  ok(await run.post("cancel"));
  await reaches("cancelled");
  await eventually(() => !kubelet.running.has(name));
  expect(repository.branches()).toEqual(["main"]);
});

test("a full quota blocks the run, spends no attempt, and passes by itself", async () => {
  const quota = { namespace, name: "none" };
  const body = { metadata: quota, spec: { hard: { pods: "0" } } };
  await cluster.core.createNamespacedResourceQuota({ namespace, body });
  await eventually(
    async () =>
      (await cluster.core.readNamespacedResourceQuota(quota)).status?.used,
  );
  const { reaches } = await start([
    { id: "a", task: "touch a", idempotent: false },
  ]);
  const { error } = await reaches("blocked");
  await cluster.core.deleteNamespacedResourceQuota(quota);
  expect(error).toMatchObject({
    code: "quota_exceeded",
    message: expect.stringContaining("exceeded quota: none"),
  });
  expect((await reaches("completed")).items[0].attempts).toBe(1);
});

test("an image that cannot be pulled blocks the run until it can", async () => {
  const image = "registry.example.com/agents:2";
  const { reaches } = await start([{ id: "a", task: "touch a" }], {
    kubernetes: { image },
  });
  expect((await reaches("blocked")).error).toMatchObject({
    code: "image_unavailable",
    message: expect.stringContaining(image),
  });
  kubelet.images.add(image);
  expect((await reaches("completed")).items[0].attempts).toBe(1);
});

test("a namespace that the servers have no rights in blocks the run, and says so", async () => {
  const kubernetes = { image: IMAGE, namespace: "default" };
  const { run, reaches } = await start([{ id: "a", task: "true" }], {
    kubernetes,
  });
  expect((await reaches("blocked")).error).toMatchObject({
    code: "job_refused",
    message: expect.stringContaining('cannot create resource "jobs"'),
  });
  ok(await run.post("cancel"));
});
