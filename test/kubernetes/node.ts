import type { V1Pod } from "@kubernetes/client-node";
import { execFile, execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { promisify } from "node:util";
import { AGENTS, HEDDLE, PAUSE } from "../../scripts/container-images.js";
import { TestCluster } from "./cluster.js";

/** Where pods reach the node. It exists only in the suite's own network. */
export const NODE_ADDRESS = "10.200.0.1";
const PODS = "10.201.0.0/24";
const SOCKET = "/run/containerd/containerd.sock";

const NETWORK = `
  ip link add node type bridge
  ip address add ${NODE_ADDRESS}/24 dev node
  ip link set node up
  ip route add default dev node
  echo 1 >/proc/sys/net/ipv4/ip_forward`;

/** Lets pods reach a port of the loopback. */
export async function expose(port: number) {
  const relay = createServer({ allowHalfOpen: true }, (near) => {
    const far = connect({ port, host: "127.0.0.1", allowHalfOpen: true });
    pipeline(near, far, near, () => undefined);
  }).listen(port, NODE_ADDRESS);
  await once(relay.unref(), "listening");
  return `${NODE_ADDRESS}:${port}`;
}

/** A cluster with a real scheduler, kubelet, containerd and kube-proxy. Nothing enforces its network policies. */
export class NodeCluster extends TestCluster {
  protected override readonly address = NODE_ADDRESS;

  override async start(): Promise<void> {
    if (!process.env.TEST_NODE_CONFINED)
      throw new Error("A node needs the namespaces of `npm run test:pods`.");
    execFileSync("sh", ["-ec", NETWORK]);
    await Promise.all([
      this.startContainerd(),
      super.start(
        {
          "endpoint-reconciler-type": "lease",
        },
        { controllers: "*", "root-ca-file": this.authority },
      ),
    ]);
    const kubeconfig = this.admin;
    const named = { kubeconfig, "hostname-override": "node" };
    this.run("kube-scheduler", {
      kubeconfig,
      "secure-port": 0,
      "leader-elect": false,
    });
    this.run("kube-proxy", { ...named, "conntrack-max-per-core": 0 });
    const config = {
      apiVersion: "kubelet.config.k8s.io/v1beta1",
      kind: "KubeletConfiguration",
      containerRuntimeEndpoint: `unix://${SOCKET}`,
      failCgroupV1: false,
      failSwapOn: false,
      oomScoreAdj: 0,
      // How full this machine is must evict nothing.
      evictionHard: { "memory.available": "1" },
      imageGCHighThresholdPercent: 100,
      volumeStatsAggPeriod: "5s",
      volumePluginDir: join(this.folder, "plugins"),
      clusterDomain: "cluster.local",
      clusterDNS: [NODE_ADDRESS],
      resolvConf: "",
    };
    this.run("kubelet", {
      ...named,
      "node-ip": NODE_ADDRESS,
      config: this.write("kubelet.json", JSON.stringify(config)),
    });
    await this.awaited(async () => {
      const { spec, status } = await this.core.readNode({ name: "node" });
      const ready = status.conditions.find(({ type }) => type === "Ready");
      return ready.status === "True" && !spec.taints;
    });
  }

  /** Stands in for the cluster's DNS, for one Service. Resolves to its address. */
  async publish(namespace: string, name: string): Promise<string> {
    const { spec } = await this.core.readNamespacedService({ namespace, name });
    const settings = `keep-in-foreground\nno-resolv\nno-hosts\nlocal=/#/
host-record=${name}.${namespace}.svc.cluster.local,${spec.clusterIP}\n`;
    this.run("dnsmasq", { "conf-file": this.write("dnsmasq.conf", settings) });
    return spec.clusterIP;
  }

  /** What a command prints in a pod's first container. */
  async exec({ status }: V1Pod, ...command: string[]): Promise<string> {
    const id = status.containerStatuses[0].containerID.split("//")[1];
    return ctr("tasks", "exec", `--exec-id=${randomUUID()}`, id, ...command);
  }

  private async startContainerd(): Promise<void> {
    const ipam = {
      type: "host-local",
      subnet: PODS,
      routes: [{ dst: "0.0.0.0/0" }],
    };
    const plugins = [{ type: "ptp", ipam }];
    mkdirSync(join(this.folder, "cni"));
    this.write(
      "cni/pods.conflist",
      JSON.stringify({ cniVersion: "1.0.0", name: "pods", plugins }),
    );
    const settings = `version = 2
      disabled_plugins = ["io.containerd.internal.v1.opt"]
      [plugins."io.containerd.grpc.v1.cri"]
      sandbox_image = "${PAUSE}:latest"
      restrict_oom_score_adj = true
      cni = { bin_dir = "/usr/lib/cni", conf_dir = "${this.folder}/cni" }`;
    this.run("containerd", { config: this.write("containerd.toml", settings) });
    await this.awaited(() => existsSync(SOCKET));
    await ctr("images", "import", "/var/lib/images.tar");
    for (const image of [HEDDLE, AGENTS])
      await ctr("images", "tag", `${image}:latest`, onNode(image));
  }
}

/** A kubelet would try to pull an image whose tag is `latest`. */
export function onNode(image: string): string {
  return `${image}:1`;
}

async function ctr(...args: string[]): Promise<string> {
  const words = ["--namespace=k8s.io", ...args];
  return (await promisify(execFile)("ctr", words)).stdout;
}
