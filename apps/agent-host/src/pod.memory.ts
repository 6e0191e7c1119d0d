import { readFile } from "node:fs/promises";
import type { AttemptLog } from "#runtimes";
import type { AttemptOutcome, MachineLimits } from "#shapes";

/** Where cgroups v2 and v1 count the processes that the kernel has ended for want of memory. */
const COUNTERS = [
  "/sys/fs/cgroup/memory.events",
  "/sys/fs/cgroup/memory/memory.oom_control",
];

const ADVICE = "Its pod ran out of memory. Raise kubernetes.resources.memory.";

async function kills(): Promise<number> {
  const texts = await Promise.all(
    COUNTERS.map((file) => readFile(file, "utf8").catch(() => "")),
  );
  return Number(/^oom_kill (\d+)/m.exec(texts.join(""))?.[1] ?? 0);
}

/** The kernel may end one process and leave the pod, and then the work shows only an exit code. */
export async function tellingOfMemory(
  work: () => Promise<AttemptOutcome>,
  limits: MachineLimits,
  log: AttemptLog,
): Promise<AttemptOutcome> {
  const before = await kills();
  const outcome = await work();
  const failure = outcome.status === "failed" ? outcome : undefined;
  // With no limit of its own, a command is stopped just short of the pod's.
  const wasStopped = failure?.error.code === "out_of_memory" && !limits.memory;
  if (!wasStopped && (await kills()) === before) return outcome;
  log.write(`${ADVICE}\n`);
  if (!failure) return outcome;
  const message = `${ADVICE} ${failure.error.message}`;
  return { ...failure, error: { ...failure.error, message } };
}
