import {
  type CoreV1Api,
  PatchStrategy,
  setHeaderOptions,
  type V1Container,
  type V1Pod,
  type V1PodStatus,
} from "@kubernetes/client-node";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { tempFolder } from "../support/repository.js";

export const IMAGE = "registry.example.com/agents:1";
export const namespace = "heddle-agents";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));

/** Stands in for the scheduler and a kubelet: it runs each container's command as a local process. */
export class Kubelet {
  /** The images that can be pulled. */
  readonly images = new Set([IMAGE]);
  /** The running container of each pod, by the pod's name. */
  readonly running = new Map<string, ChildProcess>();
  private readonly taken = new Map<string, Promise<unknown>>();
  private readonly ended = new Set<string>();
  private readonly signalled = new Set<string>();
  private stopped = false;
  private readonly loop = this.watch();

  constructor(private readonly core: CoreV1Api) {}

  async stop(): Promise<void> {
    this.stopped = true;
    await this.loop;
    for (const child of this.running.values()) child.kill("SIGKILL");
    await Promise.all(this.taken.values());
  }

  /** Runs a pod's containers in turn, on volumes of their own, up to the first that fails. */
  async runContainers(pod: V1Pod, key = pod.metadata!.name!) {
    const { initContainers = [], containers, volumes = [] } = pod.spec!;
    const root = tempFolder();
    for (const { name, secret } of volumes) {
      mkdirSync(join(root, name));
      const data = secret ? await this.secret(secret.secretName!) : {};
      for (const [file, value] of Object.entries(data))
        writeFileSync(join(root, name, file), value);
    }
    let end = { exitCode: 0, message: "" };
    for (const container of [...initContainers, ...containers])
      if (end.exitCode === 0) end = await this.run(key, container, root);
    return end;
  }

  private async watch(): Promise<void> {
    while (!this.stopped) {
      await sleep(250);
      const { items } = await this.core.listNamespacedPod({ namespace });
      // A pod can be gone by the time that it is written to.
      for (const pod of items) await this.sync(pod).catch(() => undefined);
    }
  }

  private async sync(pod: V1Pod): Promise<void> {
    const { name = "", deletionTimestamp } = pod.metadata!;
    if (!this.taken.has(name)) {
      const life = this.start(pod).catch(() => undefined);
      this.taken.set(
        name,
        life.finally(() => this.ended.add(name)),
      );
    } else if (deletionTimestamp && this.ended.has(name)) {
      await this.core.deleteNamespacedPod({
        namespace,
        name,
        gracePeriodSeconds: 0,
      });
    } else if (deletionTimestamp && !this.signalled.has(name)) {
      if (this.running.get(name)?.kill("SIGTERM")) this.signalled.add(name);
    }
  }

  private async start(pod: V1Pod): Promise<void> {
    const name = pod.metadata!.name!;
    const body = { metadata: { name }, target: { name: "node" } };
    await this.core.createNamespacedPodBinding({ namespace, name, body });
    const { initContainers = [], containers } = pod.spec!;
    const statusOf = ({ name, image = "" }: V1Container, state: object) => [
      { name, image, imageID: "", ready: false, restartCount: 0, state },
    ];
    if (!this.images.has(initContainers[0].image!)) {
      const waiting = {
        reason: "ImagePullBackOff",
        message: "Back-off pulling image",
      };
      const initContainerStatuses = statusOf(initContainers[0], { waiting });
      return this.report(name, { initContainerStatuses });
    }
    await this.report(name, { phase: "Running" });
    const terminated = await this.runContainers(pod);
    await this.report(name, {
      phase: terminated.exitCode === 0 ? "Succeeded" : "Failed",
      containerStatuses: statusOf(containers[0], { terminated }),
    });
  }

  private async run(key: string, container: V1Container, root: string) {
    const { command = [], args = [], env = [], volumeMounts = [] } = container;
    const local = (word: string): string => {
      if (word === "/opt/heddle/node") return process.execPath;
      const mount = volumeMounts.find((one) => word.startsWith(one.mountPath));
      return mount
        ? word.replace(mount.mountPath, join(root, mount.name))
        : word.replace(/^.*(?=dist\/apps\/)/, CHECKOUT);
    };
    const variables: NodeJS.ProcessEnv = {
      PATH: process.env.PATH,
      TMPDIR: local("/tmp"),
    };
    for (const { name, value, valueFrom } of env) {
      const from = valueFrom?.secretKeyRef;
      variables[name] = from
        ? (await this.secret(from.name!))[from.key]
        : local(value!);
    }
    const [program, ...rest] = [...command, ...args].map(local);
    const child = spawn(program, rest, {
      env: variables,
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.running.set(key, child);
    const [message, [code]] = await Promise.all([
      text(child.stderr),
      once(child, "exit"),
    ]);
    this.running.delete(key);
    return { exitCode: code ?? 137, message };
  }

  /** As a kubelet does, it waits a while for one that is not there yet. */
  private async secret(
    name: string,
    tries = 50,
  ): Promise<Record<string, string>> {
    try {
      const { data = {} } = await this.core.readNamespacedSecret({
        namespace,
        name,
      });
      return Object.fromEntries(
        Object.entries(data).map(([key, value]) => [key, atob(value)]),
      );
    } catch (error) {
      if (tries === 0) throw error;
      await sleep(200);
      return this.secret(name, tries - 1);
    }
  }

  private async report(name: string, status: V1PodStatus): Promise<void> {
    await this.core.patchNamespacedPodStatus(
      { namespace, name, body: { status } },
      setHeaderOptions("Content-Type", PatchStrategy.MergePatch),
    );
  }
}
