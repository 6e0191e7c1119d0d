import { Injectable } from "@nestjs/common";
import { setTimeout as sleep } from "node:timers/promises";
import type { HostOrder } from "#runtimes";
import { type AttemptOutcome, HeddleError } from "#shapes";
import { Cluster } from "./cluster.service.js";
import { type JobAddress, STOP_SECONDS } from "./job.manifest.js";
import { JobReaper } from "./job.reaper.js";
import { JobRepository } from "./job.repository.js";
import { deadlineSecondsOf } from "./pod.order.js";
import {
  endingOf,
  type JobEnding,
  podLost,
  stoppedFor,
} from "./rules/job.rule.js";

const READ_MS = 500;
/** The cluster is asked less often than Postgres: it only tells of what went wrong. */
const LOOK_MS = 3_000;

/** Waits for a Job's end. Its pod may call any instance, so this reads what they stored. */
@Injectable()
export class JobWatcher {
  constructor(
    private readonly jobs: JobRepository,
    private readonly cluster: Cluster,
    private readonly reaper: JobReaper,
  ) {}

  async outcomeOf(
    address: JobAddress,
    order: HostOrder,
    signal: AbortSignal,
  ): Promise<AttemptOutcome> {
    let lookAt = Date.now() + LOOK_MS;
    // With a cluster that never answers again, nothing else would end the wait.
    let stopBy = Date.now() + (deadlineSecondsOf(order) + STOP_SECONDS) * 1_000;
    let isStopping = false;
    for (;;) {
      const job = await this.jobs.find({ id: address.id });
      const isRevoked = signal.reason === "revoke";
      const isDue = Date.now() >= lookAt;
      const isDropped =
        job && (isRevoked || isDue) && !(await this.jobs.runAwaiting(job));
      if (!job || job.outcome || isDropped) {
        await this.reaper.delete(address);
        if (!job?.outcome) return podLost("was no longer current");
        return this.withCause(job.outcome, address);
      }
      // The claim has gone to another instance, and the Job with it.
      if (isRevoked) return { status: "interrupted" };

      if (signal.aborted && !isStopping) {
        isStopping = true;
        stopBy = Date.now() + STOP_SECONDS * 1_000;
        await this.jobs.change(job.id, { stopping: true });
        await this.jobs.endUnlessEnded(job.id, {
          unstarted: { status: "yielded" },
        });
      } else if (isDue) {
        const ending = await this.look(address, stopBy);
        if (ending) await this.jobs.endUnlessEnded(job.id, ending);
        lookAt = Date.now() + LOOK_MS;
      } else {
        await sleep(READ_MS);
      }
    }
  }

  /** A host that is told to stop is not told why. */
  private async withCause(
    outcome: AttemptOutcome,
    address: JobAddress,
  ): Promise<AttemptOutcome> {
    if (outcome.status !== "interrupted" || outcome.error?.code !== "pod_lost")
      return outcome;
    const said = await this.cluster.evictionOf(address).catch(() => undefined);
    return said ? podLost(stoppedFor("Evicted", said), outcome.saved) : outcome;
  }

  private async look(
    address: JobAddress,
    stopBy: number,
  ): Promise<JobEnding | undefined> {
    if (Date.now() > stopBy) {
      const started = podLost("did not stop in time");
      return { started, unstarted: { status: "deferred" } };
    }
    try {
      return endingOf(await this.cluster.look(address), Date.now());
    } catch (error) {
      // A pod works on while the cluster's API is away.
      if (error instanceof HeddleError) return undefined;
      throw error;
    }
  }
}
