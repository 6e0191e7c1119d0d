import { Injectable } from "@nestjs/common";
import type { Readable } from "node:stream";
import type { HostProgressRequest, HostReportRequest } from "#contracts";
import type { Run } from "#coordination";
import { Database } from "#database";
import {
  WorkReports,
  RunRepositories,
  RuntimeCheck,
  ToolPermits,
} from "#dispatch";
import { AttemptCredentials } from "#identity";
import { Bundles, Logs } from "#journal";
import { Registrations } from "#runtime-registration";
import type {
  AttemptData,
  HostAssignment,
  HostOrder,
  Meter,
  Permits,
} from "#runtimes";
import { agentOf, conflict, HeddleError } from "#shapes";
import { Meters } from "#usage";
import type { Job } from "./job.entity.js";
import { JobRepository } from "./job.repository.js";
import { judgeReport } from "./report.judge.js";

/** One program, in the pod of one Job. */
export interface Host {
  jobId: string;
  hostId: string;
  token: string;
}

interface Current {
  job: Job;
  run: Run;
}

function stale(): HeddleError {
  return conflict("stale_job", "This Job is no longer current. Stop its work.");
}

function given<T>(value: T | undefined, what: string): T {
  if (value !== undefined) return value;
  throw new HeddleError("not_found", "not_found", `This Job has no ${what}.`);
}

/** Answers an agent host, on any instance. Each call is compared afresh with the run. */
@Injectable()
export class HostCalls {
  constructor(
    private readonly database: Database,
    private readonly credentials: AttemptCredentials,
    private readonly reports: WorkReports,
    private readonly jobs: JobRepository,
    private readonly registrations: Registrations,
    private readonly runtimeCheck: RuntimeCheck,
    private readonly repositories: RunRepositories,
    private readonly bundles: Bundles,
    private readonly logs: Logs,
    private readonly meters: Meters,
    private readonly permits: ToolPermits,
  ) {}

  async register(host: Host): Promise<HostAssignment> {
    this.authenticate(host);
    await this.jobs.registerIfFirst(host.jobId, host.hostId);
    const { job, run } = await this.current(host);
    const order = await this.orderOf(job);
    const git = order.source && this.repositories.of(run.id, run.selection);
    return { ...order, baseRecord: await git?.repository.describeBase() };
  }

  /** The whole comparison, authority included, which is made just before the agent starts. */
  async mayStart(host: Host): Promise<boolean> {
    const { job, run } = await this.current(host);
    const { sessionId } = job;
    return sessionId === null || this.runtimeCheck.isCurrent(run.id, sessionId);
  }

  async base(host: Host): Promise<Readable> {
    const { run } = await this.current(host);
    const git = this.repositories.of(run.id, run.selection);
    return given(git, "repository").repository.bundleOfBase();
  }

  async bundle(host: Host, commit: string): Promise<Readable> {
    const { run } = await this.current(host);
    return given(await this.bundles.of(run.id).open(commit), "such bundle");
  }

  async receive(
    host: Host,
    commit: string,
    body: AsyncIterable<Uint8Array>,
  ): Promise<string> {
    const { job, run } = await this.current(host);
    const { task, source } = await this.orderOf(job);
    const writable = task.kind === "attempt" ? source : undefined;
    const { start } = given(writable, "work to keep");
    const git = given(
      this.repositories.of(run.id, run.selection),
      "repository",
    );
    const bundle = await git.repository.receive({ start, commit }, body);
    await this.jobs.change(job.id, { result: { commit, bundle } });
    const claim = { id: job.messageId, epoch: job.epoch };
    await this.reports.saved(run.id, claim, { start, commit });
    return bundle;
  }

  /** Resolves to whether the host is to stop and save its work. */
  async progress(
    host: Host,
    { sequence, log }: HostProgressRequest,
  ): Promise<boolean> {
    const { job } = await this.current(host);
    if (log && sequence > job.sequence) {
      const writer = this.logs.open(job.runId, job.dispatchId);
      writer.write(Buffer.from(log, "base64").toString());
      await writer.close();
      await this.jobs.change(job.id, { sequence });
    }
    return job.stopping;
  }

  async meter(host: Host): Promise<Meter> {
    const { job, run } = await this.current(host);
    const { item, dispatchId } = await this.attemptOf(job);
    const agent = agentOf(run.settings, item);
    return this.meters.open({ run, agent, dispatchId });
  }

  async permitsOf(host: Host): Promise<Permits> {
    const { job } = await this.current(host);
    const { runId, fence, messageId: id, epoch } = job;
    const worker = { runId, fence, claim: { id, epoch } };
    return this.permits.open(worker, await this.attemptOf(job));
  }

  async report(host: Host, report: HostReportRequest): Promise<void> {
    const { job, run } = await this.current(host);
    const order = await this.orderOf(job);
    const git = this.repositories.of(run.id, run.selection);
    const started = await judgeReport(report, order, job, git?.repository);
    await this.jobs.endUnlessEnded(job.id, { started });
  }

  private authenticate({ token, jobId }: Host): void {
    if (this.credentials.verify(token, jobId)) return;
    const message = "This credential is for another attempt.";
    throw new HeddleError("forbidden", "wrong_attempt", message);
  }

  private async current(host: Host): Promise<Current> {
    this.authenticate(host);
    const job = await this.jobs.find({ id: host.jobId });
    if (!job || job.outcome) throw stale();
    if (job.hostId !== host.hostId) {
      throw conflict(
        "started_twice",
        "Another program has registered for this Job, and only the first may do its work.",
      );
    }
    const run = await this.jobs.runAwaiting(job);
    if (!run) throw stale();
    const { sessionId, dispatchId } = job;
    const isRegistered =
      sessionId === null ||
      (await this.registrations.isRegistered(
        this.database,
        run,
        sessionId,
        dispatchId,
      ));
    if (!isRegistered) throw stale();
    return { job, run };
  }

  private async orderOf(job: Job): Promise<HostOrder> {
    const order = await this.jobs.orderOf(job);
    if (!order) throw stale();
    return order;
  }

  private async attemptOf(job: Job): Promise<AttemptData> {
    const { task } = await this.orderOf(job);
    return given(task.kind === "attempt" ? task.attempt : undefined, "agent");
  }
}
