import type { V1Container, V1Pod } from "@kubernetes/client-node";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { buildHeddle, HEDDLE } from "../../scripts/container-images.js";
import { TestCluster } from "../kubernetes/cluster.js";
import { IMAGE, Kubelet, namespace } from "../kubernetes/kubelet.js";
import { startService } from "../kubernetes/service.js";
import { createRepository, removeTempFolders } from "../support/repository.js";
import { eventually, TestRun } from "../support/run.js";
import { startTestServer } from "../support/server.js";

/** Runs each container of a pod in the real image, with its user, mounts, rights and memory. The network is this machine's. */
class PodmanKubelet extends Kubelet {
  protected override async run(
    _key: string,
    container: V1Container,
    root: string,
    pod: V1Pod,
  ) {
    const { runAsUser, runAsGroup, fsGroup } = pod.spec.securityContext;
    const { securityContext: rights, resources, env = [] } = container;
    const [program, ...args] = [
      ...container.command,
      ...(container.args ?? []),
    ];
    for (const { name } of container.volumeMounts)
      chownSync(join(root, name), runAsUser, fsGroup);
    const child = spawn(
      "podman",
      [
        ...["run", "--rm", "--network=host", "--no-healthcheck"],
        `--user=${runAsUser}:${runAsGroup}`,
        `--read-only=${rights.readOnlyRootFilesystem}`,
        "--read-only-tmpfs=false",
        `--security-opt=no-new-privileges=${!rights.allowPrivilegeEscalation}`,
        ...rights.capabilities.drop.map((name) => `--cap-drop=${name}`),
        `--memory=${resources.limits.memory.replace(/i$/, "")}`,
        ...env.map(({ name, value }) => `--env=${name}=${value}`),
        ...container.volumeMounts.map(
          ({ name, mountPath, readOnly }) =>
            `--volume=${join(root, name)}:${mountPath}${readOnly ? ":ro" : ""}`,
        ),
        ...[`--entrypoint=${program}`, HEDDLE, ...args],
      ],
      { stdio: ["ignore", "ignore", "pipe"] },
    );
    const [message, [exitCode]] = await Promise.all([
      text(child.stderr),
      once(child, "exit"),
    ]);
    return { exitCode, message };
  }
}

const cluster = new TestCluster();
const cleanUps = [removeTempFolders, () => cluster.stop()];

beforeAll(buildHeddle, 1_800_000);
afterAll(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
}, 120_000);

test("a Job's pod works in the image, and its agent can reach neither the token nor the host", async () => {
  await cluster.start();
  for (const name of ["servers", "agents"]) {
    const file = `../../deploy/kubernetes/${name}.yaml`;
    await cluster.apply(new URL(file, import.meta.url));
  }
  await cluster.hasAccount(namespace);
  const kubelet = new PodmanKubelet(cluster.core);
  const service = await startService(() => [server.url]);
  cleanUps.push(service.close, () => kubelet.stop());
  const server = await startTestServer({
    ownProcess: true,
    env: {
      HEDDLE_KUBECONFIG: await cluster.serverKubeconfig(),
      HEDDLE_CLUSTER_URL: service.url,
    },
  });
  cleanUps.push(() => server.close());

  const settings = {
    placement: "kubernetes",
    kubernetes: { image: IMAGE, resources: { memory: "1Gi" } },
    agents: {
      shell: { runtime: "command", command: 'sh -exc "$HEDDLE_TASK"' },
    },
    check: "test -s made",
  };
  const task = `test $(id -u) = 1000
    grep -q 'CapBnd:.0*$' /proc/self/status
    grep -qs 1073741824 /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes
    for refused in "touch /home/node/file" "cat /var/run/heddle-handover/token" "cat /proc/1/environ"; do
      if $refused; then exit 1; fi
    done
    touch ~/file /tmp/file; echo done >made`;
  const project = { repository: createRepository().directory, settings };
  const run = await TestRun.start(server, project, [{ id: "a", task }]);
  const ended = await eventually(async () => {
    await new Promise((resolve) => setTimeout(resolve, 500));
    const status = await run.status();
    return /completed|failed|blocked/.test(status.state) && status;
  }, 180_000);
  expect(ended).toMatchObject({ state: "completed" });
}, 600_000);
