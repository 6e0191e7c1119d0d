import type { BatchV1Api, CoreV1Api } from "@kubernetes/client-node";
import { Injectable } from "@nestjs/common";
import { HeddleError, messageOf, present, type Problem } from "#shapes";
import {
  type JobAddress,
  jobManifest,
  jobName,
  type JobPlan,
  secretManifest,
} from "./job.manifest.js";
import { type JobSnapshot, refused } from "./rules/job.rule.js";

const REQUEST_MS = 15_000;

interface Apis {
  batch: BatchV1Api;
  core: CoreV1Api;
}

function unavailable(message: string): HeddleError {
  return new HeddleError("unavailable", "cluster_unavailable", message);
}

/** Where pods reach the servers. */
export function clusterUrl(): URL | undefined {
  const given = process.env.HEDDLE_CLUSTER_URL?.trim();
  if (!given) return undefined;
  if (/^https?:\/\//i.test(given) && URL.canParse(given)) return new URL(given);
  throw new HeddleError(
    "invalid",
    "invalid_cluster_url",
    "Set HEDDLE_CLUSTER_URL to an address such as http://heddle.heddle.svc, or unset it.",
  );
}

export const NOT_CONFIGURED: Problem = {
  code: "cluster_unavailable",
  message:
    "Kubernetes placement needs `heddle serve`, in the cluster or with HEDDLE_KUBECONFIG, and with HEDDLE_CLUSTER_URL set to where pods reach it.",
};

export function isClusterConfigured(): boolean {
  const { HEDDLE_KUBECONFIG, KUBERNETES_SERVICE_HOST } = process.env;
  return Boolean(
    clusterUrl() && (HEDDLE_KUBECONFIG || KUBERNETES_SERVICE_HOST),
  );
}

/** Never the user's own kubeconfig, whose current context may be any cluster. */
async function connect(): Promise<Apis> {
  if (!isClusterConfigured()) throw new Error(NOT_CONFIGURED.message);
  const file = process.env.HEDDLE_KUBECONFIG;
  const client = await import("@kubernetes/client-node");
  const config = new client.KubeConfig();
  if (file) config.loadFromFile(file);
  else config.loadFromCluster();
  const { server } = present(config.getCurrentCluster(), "a current context");
  const configuration = client.createConfiguration({
    baseServer: new client.ServerConfiguration(server, {}),
    authMethods: { default: config },
    promiseMiddleware: [
      {
        pre(request) {
          request.setSignal(AbortSignal.timeout(REQUEST_MS));
          return Promise.resolve(request);
        },
        post: (response) => Promise.resolve(response),
      },
    ],
  });
  return {
    batch: new client.BatchV1Api(configuration),
    core: new client.CoreV1Api(configuration),
  };
}

function fieldOf(value: unknown, name: string): unknown {
  return value instanceof Object ? Reflect.get(value, name) : undefined;
}

/** The `Status` with which the API server refused a request. */
function statusOf(error: unknown): unknown {
  const code = fieldOf(error, "code");
  const body = fieldOf(error, "body");
  const isRefusal = typeof code === "number" && code < 500 && code !== 429;
  return isRefusal && typeof body === "string" && body.startsWith("{")
    ? JSON.parse(body)
    : undefined;
}

/** By reason, because a race for a namespace's quota also answers 409, and has made nothing. */
function allowing(
  reason: "NotFound" | "AlreadyExists",
): (error: unknown) => undefined {
  return (error) => {
    if (fieldOf(statusOf(error), "reason") === reason) return undefined;
    throw error;
  };
}

export function failureOf(error: unknown): HeddleError {
  // The client drops the `Status` of a 401.
  if (fieldOf(error, "code") === 401) {
    return unavailable(
      "The cluster refuses Heddle's credential. Renew the one in HEDDLE_KUBECONFIG and restart the server, or check its service account.",
    );
  }
  const status = statusOf(error);
  if (!status) {
    // Further lines hold headers, or quote the kubeconfig.
    const [reason] = messageOf(error).split("\n");
    return unavailable(`The cluster cannot be reached. ${reason}`);
  }
  const { code, message } = refused(String(fieldOf(status, "message")));
  return new HeddleError("unavailable", code, message);
}

/** All that Heddle asks of Kubernetes. Each call can be repeated, and fails with a `HeddleError`. */
@Injectable()
export class Cluster {
  private apis?: Apis;

  async create(plan: JobPlan, token: string): Promise<void> {
    const url = clusterUrl();
    if (!url) throw unavailable(NOT_CONFIGURED.message);
    const { namespace } = plan.pod;
    const strict = { namespace, fieldValidation: "Strict" };
    await this.calling(async ({ batch, core }) => {
      const job =
        (await batch
          .createNamespacedJob({ ...strict, body: jobManifest(plan, url) })
          .catch(allowing("AlreadyExists"))) ??
        (await batch.readNamespacedJob({ namespace, name: jobName(plan) }));
      const uid = present(job.metadata?.uid, "the Job's uid");
      await core
        .createNamespacedSecret({
          ...strict,
          body: secretManifest(plan, uid, token),
        })
        .catch(allowing("AlreadyExists"));
    });
  }

  look({ id, namespace }: JobAddress): Promise<JobSnapshot> {
    const name = jobName({ id });
    return this.calling(async ({ batch, core }) => {
      const job = await batch
        .readNamespacedJob({ namespace, name })
        .catch(allowing("NotFound"));
      const { items: pods } = await core.listNamespacedPod({
        namespace,
        labelSelector: `batch.kubernetes.io/job-name=${name}`,
      });
      if (!job || pods.length > 0) return { job, pods };
      // A quota or an admission rule refuses the pod, not the Job, and only an event tells of it.
      const { items: events } = await core.listNamespacedEvent({
        namespace,
        fieldSelector: `involvedObject.uid=${job.metadata?.uid},reason=FailedCreate`,
      });
      return { job, pods, refusal: events.at(-1)?.message };
    });
  }

  /** Why the Job's pod was evicted, if it was. Its status says so only once it has ended. */
  async evictionOf(address: JobAddress): Promise<string | undefined> {
    const { namespace } = address;
    const { items } = await this.calling(({ core }) =>
      core.listNamespacedEvent({ namespace, fieldSelector: "reason=Evicted" }),
    );
    return items.findLast(({ involvedObject }) =>
      involvedObject.name?.startsWith(jobName(address)),
    )?.message;
  }

  async delete({ id, namespace }: JobAddress): Promise<void> {
    const name = jobName({ id });
    await this.calling(({ batch }) =>
      batch
        // By default, the API would leave the pod running.
        .deleteNamespacedJob({
          namespace,
          name,
          propagationPolicy: "Background",
        })
        .catch(allowing("NotFound")),
    );
  }

  private async calling<T>(call: (apis: Apis) => Promise<T>): Promise<T> {
    try {
      return await call((this.apis ??= await connect()));
    } catch (error) {
      throw failureOf(error);
    }
  }
}
