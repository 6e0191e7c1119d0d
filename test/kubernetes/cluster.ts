import {
  BatchV1Api,
  CoreV1Api,
  KubeConfig,
  KubernetesObjectApi,
  loadAllYaml,
} from "@kubernetes/client-node";
import { type ChildProcess, spawn } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { findProgram } from "#process";
import { tempFolder } from "../support/repository.js";
import { eventually } from "../support/run.js";

const CONTROLLERS = "job,garbagecollector,resourcequota,serviceaccount";

async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () =>
    createServer().listen(0, "127.0.0.1"),
  );
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((one) => (one.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** A real etcd, API server and controller manager on loopback. No other cluster is ever used. */
export class TestCluster {
  core!: CoreV1Api;
  batch!: BatchV1Api;
  objects!: KubernetesObjectApi;
  /** The path of a kubeconfig with every right. */
  protected admin = "";
  protected readonly folder = tempFolder();
  private readonly processes: ChildProcess[] = [];
  protected readonly authority = join(this.folder, "apiserver.crt");
  /** Where the API server listens. */
  protected readonly address: string = "127.0.0.1";
  private url = "";

  /** The flags are laid over those of the API server and of the controller manager. */
  async start(server: object = {}, controllers: object = {}): Promise<void> {
    const [client, peer, secure] = await freePorts(3);
    const etcd = `http://127.0.0.1:${client}`;
    const peers = `http://127.0.0.1:${peer}`;
    this.url = `https://${this.address}:${secure}`;
    const token = randomUUID();
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    const key = this.write(
      "accounts.key",
      privateKey.export({ type: "pkcs1", format: "pem" }).toString(),
    );
    this.run("etcd", {
      "data-dir": join(this.folder, "etcd"),
      "listen-client-urls": etcd,
      "advertise-client-urls": etcd,
      "listen-peer-urls": peers,
      "initial-advertise-peer-urls": peers,
      "initial-cluster": `default=${peers}`,
    });
    this.run("kube-apiserver", {
      "etcd-servers": etcd,
      "cert-dir": this.folder,
      "bind-address": this.address,
      "advertise-address": this.address,
      "secure-port": secure,
      "endpoint-reconciler-type": "none",
      "service-cluster-ip-range": "10.96.0.0/24",
      "authorization-mode": "RBAC",
      "token-auth-file": this.write(
        "tokens.csv",
        `${token},admin,admin,system:masters\n`,
      ),
      "service-account-issuer": this.url,
      "service-account-key-file": key,
      "service-account-signing-key-file": key,
      ...server,
    });
    await this.awaited(() => existsSync(this.authority));
    this.admin = this.kubeconfig("admin", token);
    const config = new KubeConfig();
    config.loadFromFile(this.admin);
    this.core = config.makeApiClient(CoreV1Api);
    this.batch = config.makeApiClient(BatchV1Api);
    this.objects = KubernetesObjectApi.makeApiClient(config);
    await this.awaited(() => this.core.readNamespace({ name: "default" }));
    this.run("kube-controller-manager", {
      kubeconfig: this.admin,
      controllers: CONTROLLERS,
      "secure-port": 0,
      "leader-elect": false,
      ...controllers,
    });
    await this.hasAccount("default");
  }

  /** No pod is admitted to a namespace before the controllers have given it this. */
  hasAccount(namespace: string): Promise<unknown> {
    return this.awaited(() =>
      this.core.readNamespacedServiceAccount({ namespace, name: "default" }),
    );
  }

  /** Resolves to the file's objects, and to what the API server made of them. */
  async apply(file: URL, edit = (text: string) => text) {
    const applied = [];
    for (const given of loadAllYaml(edit(readFileSync(file, "utf8")))) {
      const stored = await this.objects.create(given);
      applied.push({ given, stored });
    }
    return applied;
  }

  /** A kubeconfig with no more rights than the manifests give the servers. */
  async serverKubeconfig(): Promise<string> {
    const { status } = await this.core.createNamespacedServiceAccountToken({
      namespace: "heddle",
      name: "heddle",
      body: { spec: { audiences: [] } },
    });
    return this.kubeconfig("server", status!.token);
  }

  async stop(): Promise<void> {
    for (const child of this.processes.reverse())
      if (child.kill("SIGKILL")) await once(child, "exit");
  }

  private kubeconfig(name: string, token: string): string {
    const cluster = {
      server: this.url,
      "certificate-authority": this.authority,
    };
    return this.write(
      `${name}.json`,
      JSON.stringify({
        apiVersion: "v1",
        kind: "Config",
        clusters: [{ name, cluster }],
        users: [{ name, user: { token } }],
        contexts: [{ name, context: { cluster: name, user: name } }],
        "current-context": name,
      }),
    );
  }

  protected write(name: string, text: string): string {
    writeFileSync(join(this.folder, name), text);
    return join(this.folder, name);
  }

  protected run(program: string, flags: Record<string, unknown>): void {
    const log = openSync(join(this.folder, "log"), "a");
    const args = Object.entries(flags).map(([k, v]) => `--${k}=${v}`);
    this.processes.push(
      spawn(findProgram(program)!, args, {
        env: { PATH: process.env.PATH },
        stdio: ["ignore", log, log],
      }),
    );
  }

  protected awaited(look: () => unknown): Promise<unknown> {
    return eventually(async () => {
      if (this.processes.some(({ exitCode }) => exitCode !== null))
        throw new Error(
          readFileSync(join(this.folder, "log"), "utf8").slice(-3_000),
        );
      await new Promise((resolve) => setTimeout(resolve, 250));
      return Promise.resolve(look()).catch(() => false);
    }, 240_000);
  }
}
