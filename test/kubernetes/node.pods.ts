import { jest } from "@jest/globals";
import type { V1Pod } from "@kubernetes/client-node";
import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import type { RunStatus } from "#contracts";
import { AGENTS, HEDDLE } from "../../scripts/container-images.js";
import { createTestDatabase } from "../support/database.js";
import { startNoteModel } from "../support/note-model.js";
import { PostgresProxy } from "../support/postgres-proxy.js";
import { createRepository, removeTempFolders } from "../support/repository.js";
import { eventually, ok, TestRun } from "../support/run.js";
import { Client } from "../support/server.js";
import { namespace } from "./kubelet.js";
import { expose, NODE_ADDRESS, NodeCluster, onNode } from "./node.js";

jest.setTimeout(300_000);

const cluster = new NodeCluster();
const cleanUps = [removeTempFolders, () => cluster.stop()];
let postgres: PostgresProxy;
let admin: Client;

const soon = <T>(look: () => Promise<T>) =>
  eventually(() => sleep(500).then(look), 180_000);
const podsIn = async (namespace: string) =>
  (await cluster.core.listNamespacedPod({ namespace })).items;
const isReady = ({ metadata, status }: V1Pod) =>
  !metadata.deletionTimestamp && status.containerStatuses?.[0].ready;
const readyServers = (count: number) =>
  soon(async () => {
    const ready = (await podsIn("heddle")).filter(isReady);
    return ready.length === count && ready;
  });

beforeAll(async () => {
  await cluster.start();
  for (const name of ["servers", "agents"])
    await cluster.apply(
      new URL(`../../deploy/kubernetes/${name}.yaml`, import.meta.url),
      (text) => text.replace(/(?<=image: ).*/, onNode(HEDDLE)),
    );
  postgres = await PostgresProxy.start((await createTestDatabase()).url);
  const database = new URL(postgres.url);
  database.host = await expose(Number(database.port));
  const secrets = [
    ["heddle", "heddle", { HEDDLE_DATABASE_URL: database.href }],
    [namespace, "keys", { model: "sk-of-the-cluster" }],
  ] as const;
  for (const [namespace, name, stringData] of secrets) {
    const body = { metadata: { name }, stringData };
    await cluster.core.createNamespacedSecret({ namespace, body });
  }
  const address = await cluster.publish("heddle", "heddle");
  const git = spawn(
    "git",
    ["daemon", "--export-all", "--enable=receive-pack"],
    { stdio: "ignore" },
  );
  cleanUps.push(
    () => git.kill(),
    () => postgres.close(),
  );

  const [server] = await readyServers(2);
  const issued = await cluster.exec(
    server,
    ..."heddle admin token ada --admin --json".split(" "),
  );
  admin = new Client(`http://${address}`, JSON.parse(issued).token);
}, 600_000);

afterAll(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
});

async function start(
  item: object,
  {
    kubernetes,
    resources,
    ...settings
  }: Record<string, unknown> & { kubernetes?: object; resources?: object } = {},
) {
  const repository = createRepository();
  const { id } = ok(
    await admin.post("/projects", {
      name: "Test",
      repository: `git://${NODE_ADDRESS}${repository.directory}`,
      settings: {
        placement: "kubernetes",
        kubernetes: {
          image: onNode(AGENTS),
          resources: { cpu: "100m", memory: "1Gi", ...resources },
          ...kubernetes,
        },
        agents: {
          shell: { runtime: "command", command: 'sh -exc "$HEDDLE_TASK"' },
        },
        ...settings,
      },
    }),
  );
  const run = await TestRun.create(admin, `/projects/${id}`, {
    dispatch: "continuous",
    confirm: true,
    plan: { goal: "Test", items: [{ id: "a", ...item }] },
  });
  return {
    run,
    /** Resolves to the status, once the run has stopped in that state. */
    async reaches(state: RunStatus["state"]) {
      const status = await soon(async () => {
        const now = await run.status();
        return now.state !== "active" && now;
      });
      if (status.state !== state)
        throw new Error(`${JSON.stringify(status)}\n${await run.log("a")}`);
      return status;
    },
    delivered: ({ branch }: RunStatus, file: string) =>
      repository.read(branch, file),
    /** Resolves to the run's pod, once its agent has printed this line. */
    async podThatSaid(line: string) {
      await soon(async () => (await run.log("a")).includes(`\n${line}\n`));
      return soon(async () =>
        (await podsIn(namespace))
          .filter(isReady)
          .find(({ metadata }) => metadata.labels["heddle/run"] === run.id),
      );
    },
  };
}

test("an agent has the pod's user, mounts and limits, and reaches neither the token nor the host", async () => {
  const task = `test $(id -u) = 1000
    grep -q 'CapBnd:.0*$' /proc/self/status
    grep -q 'Seccomp:.2' /proc/self/status
    grep -qs 1073741824 /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes
    host=$(pgrep -of '^/opt/heddle/node')
    for refused in "touch /home/node/file" "ls /var/run/secrets" "ls /var/run/heddle-secret" \\
      "cat /var/run/heddle-handover/token" "cat /proc/$host/environ" "ls /proc/$host/fd"; do
      if $refused; then exit 1; fi
    done
    touch ~/file /tmp/file; cp installed made`;
  const { reaches, delivered } = await start(
    { task },
    {
      setup: "echo done >installed",
      check: "test -s made && test ! -e ~/file",
    },
  );
  expect(delivered(await reaches("completed"), "made")).toBe("done\n");
  await soon(async () => (await podsIn(namespace)).length === 0);
});

test("with no network, setup installs from the image's downloads, once for an agent and its check", async () => {
  const { run, reaches, delivered } = await start(
    { task: `node -p 'require("ms")("1s")' >made`, check: "node -r ms made" },
    {
      setup: "npm install --offline --no-save ms@2.1.3",
      setupInputs: ["package.json"],
    },
  );
  expect(delivered(await reaches("completed"), "made")).toBe("1000\n");
  expect((await run.log("a")).match(/^added 1 package/gm)).toHaveLength(1);
});

test("the real Claude Code edits a file with the cluster's key, and its usage is read", async () => {
  const model = await startNoteModel("echo edited >note.txt");
  cleanUps.push(() => model.stop());
  const baseUrl = `http://${await expose(model.port)}`;
  const { reaches, delivered } = await start(
    { task: "Write note.txt" },
    {
      agents: { claude: { preset: "claude", baseUrl } },
      kubernetes: { secrets: { ANTHROPIC_API_KEY: "keys/model" } },
    },
  );
  const status = await reaches("completed");
  expect(delivered(status, "note.txt")).toBe("edited\n");
  expect(status.usage).toMatchObject({ input: 200, output: 14 });
});

test("a deleted pod saves its work, and another goes on with it", async () => {
  const task = `echo start >>work.txt; test $(wc -l <work.txt) = 2 || { echo waiting; sleep 600; }`;
  const { reaches, delivered, podThatSaid } = await start({ task });
  const { name } = (await podThatSaid("waiting")).metadata;
  await cluster.core.deleteNamespacedPod({ namespace, name });
  const status = await reaches("completed");
  expect(delivered(status, "work.txt")).toBe("start\nstart\n");
  expect(status.items[0].attempts).toBe(1);
});

test.each([
  ["memory", "512Mi", "dd if=/dev/zero of=/dev/null bs=900M count=1"],
  ["disk", "50Mi", "head -c 80M /dev/zero >/tmp/large; sleep 600"],
])(
  "work that passes its pod's %s is stopped, and told why",
  async (name, most, task) => {
    const { run } = await start(
      { task, idempotent: false },
      { resources: { [name]: most }, limits: { attempts: 1 } },
    );
    const error = await soon(async () => (await run.status()).items[0].error);
    expect(error.message).toContain(`kubernetes.resources.${name}`);
  },
);

test.each([
  ["image_unavailable", { image: "localhost/absent:1" }, "localhost/absent:1"],
  ["pod_not_started", { secrets: { KEY: "absent/key" } }, '"absent" not found'],
])(
  "a pod that cannot start blocks its run with %s",
  async (code, kubernetes, said) => {
    const { run, reaches } = await start({ task: "true" }, { kubernetes });
    const { error } = await reaches("blocked");
    ok(await run.post("cancel"));
    expect(error).toMatchObject({
      code,
      message: expect.stringContaining(said),
    });
  },
);

test("a Job works on while every server's pod is replaced", async () => {
  const task =
    "echo start >>work.txt; echo waiting; until [ -e /tmp/go ]; do sleep 0.2; done";
  const { reaches, delivered, podThatSaid } = await start({
    task,
    idempotent: false,
  });
  const pod = await podThatSaid("waiting");
  await cluster.core.deleteCollectionNamespacedPod({ namespace: "heddle" });
  await readyServers(2);
  await soon(async () => (await podsIn("heddle")).length === 2);
  await cluster.exec(pod, "touch", "/tmp/go");
  expect(delivered(await reaches("completed"), "work.txt")).toBe("start\n");
});

test("without Postgres the servers are not ready, and they come back with no restart", async () => {
  postgres.cut();
  await readyServers(0).finally(() => postgres.mend());
  for (const { status } of await readyServers(2))
    expect(status.containerStatuses[0].restartCount).toBe(0);
});
