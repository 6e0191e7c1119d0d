import type {
  V1ContainerStateTerminated,
  V1ContainerStatus,
  V1Job,
  V1Pod,
} from "@kubernetes/client-node";
import type { AttemptOutcome, Change, Problem } from "#shapes";

export const HOST_CONTAINER = "host";

/** Long enough for a cluster to add a node, and for that node to pull a large image. */
export const START_MS = 15 * 60_000;
const RETRY_MS = 15_000;

const UNPULLABLE = [
  "ImagePullBackOff",
  "InvalidImageName",
  "ErrImageNeverPull",
];

/** A Job's outcome where no program has registered, and where one has. A missing one ends nothing. */
export interface JobEnding {
  unstarted?: AttemptOutcome;
  started?: AttemptOutcome;
}

/** What the cluster shows of a Job. */
export interface JobSnapshot {
  job?: V1Job;
  pods: V1Pod[];
  /** Why the cluster would not make its pod. */
  refusal?: string;
}

/** Nothing has run, so it costs no attempt, and is tried again until someone has mended it. */
export function waitingFor(blocker: Problem, now: number): AttemptOutcome {
  const retryAt = now + RETRY_MS;
  return { status: "deferred", blocker, isLasting: true, retryAt };
}

export function podLost(how: string, saved?: Change): AttemptOutcome {
  const error = { code: "pod_lost", message: `Its pod ${how}.` };
  return { status: "interrupted", error, saved };
}

export function refused(reason: string): Problem {
  return /exceeded quota/.test(reason)
    ? {
        code: "quota_exceeded",
        message: `The namespace's quota has no room. The run goes on once it has. Kubernetes said: ${reason}`,
      }
    : {
        code: "job_refused",
        message: `The cluster refused the Job. The run goes on once that is mended. Kubernetes said: ${reason}`,
      };
}

function containersOf({ status }: V1Pod): V1ContainerStatus[] {
  const { initContainerStatuses = [], containerStatuses = [] } = status ?? {};
  return [...initContainerStatuses, ...containerStatuses];
}

/** A sidecar that the cluster adds can keep the pod running after this. */
function hostEndOf(pod: V1Pod): V1ContainerStateTerminated | undefined {
  return containersOf(pod).find(({ name }) => name === HOST_CONTAINER)?.state
    ?.terminated;
}

/** A pod that is being deleted has until its `deletionTimestamp` to save its work. */
function isLive(pod: V1Pod, now: number): boolean {
  if (hostEndOf(pod)) return false;
  const { metadata, status } = pod;
  const endsAt = metadata?.deletionTimestamp?.getTime() ?? Infinity;
  return endsAt > now && !["Succeeded", "Failed"].includes(status?.phase ?? "");
}

/** In the cluster's own words. */
export function stoppedFor(reason = "", message = ""): string {
  const how = `was stopped (${reason}: ${message.trim()})`;
  return /ephemeral (local )?storage (usage exceeds|limit)/.test(message)
    ? `${how}. Raise kubernetes.resources.disk`
    : how;
}

function howItEnded(pod: V1Pod | undefined): string {
  if (!pod) return "was deleted";
  const { reason, message, conditions } = pod.status ?? {};
  const disruption = conditions?.find(
    (c) => c.type === "DisruptionTarget" && c.status === "True",
  );
  const told = reason ? { reason, message } : disruption;
  if (told) return stoppedFor(told.reason, told.message);
  const exit =
    hostEndOf(pod) ??
    containersOf(pod)
      .map(({ state }) => state?.terminated)
      .findLast((one) => one !== undefined);
  if (exit?.reason === "OOMKilled")
    return "ran out of memory. Raise kubernetes.resources.memory";
  if (!exit || pod.metadata?.deletionTimestamp) return "was deleted";
  const said = exit.message?.trim();
  return `ended with exit code ${exit.exitCode}${said ? ` (${said})` : ""}`;
}

function obstacleOf(
  { job, pods, refusal }: JobSnapshot,
  now: number,
): Problem | undefined {
  if (refusal) return refused(refusal);
  for (const { image, state } of pods.flatMap(containersOf)) {
    const { reason = "", message = reason } = state?.waiting ?? {};
    if (UNPULLABLE.includes(reason)) {
      return {
        code: "image_unavailable",
        message: `The image ${image} cannot be pulled. Push it, or mend kubernetes.imagePullSecrets. Kubernetes said: ${message}`,
      };
    }
    if (/^CreateContainer(Config)?Error$/.test(reason))
      return notStarted(message);
  }
  const since = job?.metadata?.creationTimestamp?.getTime() ?? now;
  if (now - since < START_MS) return undefined;
  const unmet = pods
    .flatMap(({ status }) => status?.conditions ?? [])
    .find(({ status, message }) => status === "False" && message);
  const minutes = START_MS / 60_000;
  const fallback = "Check that it can reach HEDDLE_CLUSTER_URL.";
  return notStarted(
    `It has not called in ${minutes} minutes. ${unmet?.message ?? fallback}`,
  );
}

function notStarted(reason: string): Problem {
  const message = `The pod did not start its work, and is tried again. ${reason}`;
  return { code: "pod_not_started", message };
}

/** How a Job whose host has not reported ends, if the cluster shows that it has. */
export function endingOf(
  snapshot: JobSnapshot,
  now: number,
): JobEnding | undefined {
  const { job, pods } = snapshot;
  const { failed = 0, succeeded = 0, conditions = [] } = job?.status ?? {};
  const isOver =
    !job ||
    pods.length + failed + succeeded > 0 ||
    conditions.some(({ type }) => type === "Failed");
  if (isOver && !pods.some((pod) => isLive(pod, now))) {
    const how = howItEnded(pods[0]);
    return {
      unstarted: waitingFor(notStarted(`It ${how}.`), now),
      started: podLost(how),
    };
  }
  const obstacle = obstacleOf(snapshot, now);
  return obstacle && { unstarted: waitingFor(obstacle, now) };
}
