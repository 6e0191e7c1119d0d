import { PassThrough, pipeline, type Readable } from "node:stream";
import { createParser } from "eventsource-parser";
import type {
  AmendRequest,
  AttemptView,
  AuditEntry,
  CatalogWorkflow,
  GateView,
  JournalEvent,
  LogPage,
  PendingGate,
  PlanInput,
  PlanView,
  PostedMessage,
  RevisedSettingsInput,
  RunStatus,
  RunSummary,
  SessionView,
  TurnView,
} from "#contracts";
import { HeddleError } from "#shapes";
import { all, type ApiClient, unreachable } from "./api.client.js";
import { RUN } from "./routes.js";

/** A stream that stays silent this long may be dead, and opening it again costs little. */
const STREAM_SILENCE_MS = 60_000;

/** The routes of one run. */
export class RunClient {
  readonly projectId: string;
  readonly runId: string;
  readonly path: { projectId: string; runId: string };

  constructor(
    readonly api: ApiClient,
    { projectId, runId }: Pick<RunSummary, "projectId" | "runId">,
  ) {
    this.projectId = projectId;
    this.runId = runId;
    this.path = { projectId, runId };
  }

  /** The one run whose id starts with `prefix`. */
  static async find(api: ApiClient, prefix: string): Promise<RunClient> {
    const idPrefix = prefix.toLowerCase();
    const { items } = /^[\da-f-]{1,36}$/.test(idPrefix)
      ? await api.get("/runs", {}, { idPrefix, pageSize: 5 })
      : { items: [] };
    const [first] = items;
    if (!first) {
      const message = `No run's id starts with "${prefix}". \`heddle runs\` lists them.`;
      throw new HeddleError("not_found", "run_not_found", message);
    }
    if (items.length > 1) {
      const ids = items.map((run) => run.runId).join(", ");
      const message = `"${prefix}" starts several ids: ${ids}. Type more of it.`;
      throw new HeddleError("invalid", "ambiguous_run", message);
    }
    return new RunClient(api, first);
  }

  status(): Promise<RunStatus> {
    return this.api.get(`${RUN}/status`, this.path);
  }

  gate({ requestId }: PendingGate): Promise<GateView> {
    return this.api.get(`${RUN}/gates/{requestId}`, {
      ...this.path,
      requestId,
    });
  }

  /** Binds the answer to the hash of the gate as it was shown. */
  answerGate(
    { requestId, contentHash }: PendingGate,
    verb: "approve" | "reject" | "answer",
    text?: { feedback: string } | { answer: string },
  ): Promise<RunStatus> {
    return this.api.post(
      `${RUN}/gates/{requestId}/${verb}`,
      { ...this.path, requestId },
      { contentHash, ...text },
    );
  }

  plan(): Promise<PlanView> {
    return this.api.get(`${RUN}/plan`, this.path);
  }

  /** Oldest first, and without their plans. */
  gates(): Promise<GateView[]> {
    return all(this.api.each(`${RUN}/gates`, this.path));
  }

  /** The gate that last showed a plan, whatever its answer was. */
  async lastPlanGate(): Promise<GateView | undefined> {
    const gate = (await this.gates()).findLast(
      ({ kind }) =>
        kind === "workPlanConfirmation" || kind === "scopeChangeConfirmation",
    );
    return gate && this.gate(gate);
  }

  /** Keeps the outcome's scope and assumptions, unless the plan gives its own. */
  async revise(
    { stateVersion, workPlanId }: RunStatus,
    { goal, criteria, rewritesTests, scope, assumptions, items }: PlanInput,
    dropCriteria?: string[],
    settings?: RevisedSettingsInput,
  ): Promise<RunStatus> {
    const before = workPlanId
      ? await this.plan()
      : (await this.lastPlanGate())?.content;
    return this.api.post(`${RUN}/actions/revise_work_plan`, this.path, {
      expectedStateVersion: stateVersion,
      items,
      outcome: {
        ...before?.outcome,
        goal,
        criteria,
        rewritesTests,
        ...(scope && { scope }),
        ...(assumptions && { assumptions }),
      },
      dropCriteria,
      settings,
    });
  }

  amend(body: AmendRequest): Promise<RunStatus> {
    return this.api.post(`${RUN}/amendments`, this.path, body);
  }

  retryItem(item: string): Promise<RunStatus> {
    return this.api.post(`${RUN}/actions/retry_item`, this.path, { item });
  }

  recover({ fence, runVersion }: RunStatus): Promise<RunStatus> {
    const body = { expectedFence: fence, expectedRunVersion: runVersion };
    return this.api.post(`${RUN}/recovery`, this.path, body);
  }

  steer(
    verb: "suspend" | "resume" | "cancel",
    body?: { tokens?: number; cost?: number },
  ): Promise<RunStatus> {
    return this.api.post(`${RUN}/${verb}`, this.path, body);
  }

  /** Newest first. */
  audit(): AsyncGenerator<AuditEntry> {
    return this.api.each(`${RUN}/audit`, this.path);
  }

  keepWorkflow(): Promise<CatalogWorkflow> {
    return this.api.post(`${RUN}/workflow/keep`, this.path, undefined);
  }

  sessions(): AsyncGenerator<SessionView> {
    return this.api.each(`${RUN}/sessions`, this.path);
  }

  message(sessionId: string, text: string): Promise<PostedMessage> {
    return this.api.post(
      `${RUN}/sessions/{sessionId}/messages`,
      { ...this.path, sessionId },
      {
        text,
      },
    );
  }

  turns(sessionId: string): AsyncGenerator<TurnView> {
    return this.api.each(`${RUN}/sessions/{sessionId}/turns`, {
      ...this.path,
      sessionId,
    });
  }

  /** With `logs`, each short log comes along, which spares a request an attempt. */
  attempts(item?: string, logs?: "logs"): AsyncGenerator<AttemptView> {
    return this.api.each(`${RUN}/attempts`, this.path, {
      item,
      logs: logs && true,
    });
  }

  log(dispatchId: string, after: number): Promise<LogPage> {
    return this.api.get(
      `${RUN}/attempts/{dispatchId}/log`,
      { ...this.path, dispatchId },
      { after },
    );
  }

  /** Reads ahead without bound, since the server drops a client that waits for a pager. */
  async diff(item?: string): Promise<Readable> {
    const patch = await this.api.open("get", `${RUN}/diff`, {
      path: this.path,
      query: { item },
    });
    const ahead = new PassThrough({
      writableHighWaterMark: Number.MAX_SAFE_INTEGER,
    });
    // A failure of either stream reaches the reader.
    return pipeline(patch, ahead, () => undefined);
  }

  /** The events after `seq`, until the server ends the stream. */
  async *events(
    seq: number,
    signal?: AbortSignal,
  ): AsyncGenerator<JournalEvent> {
    const response = await this.api.open("get", `${RUN}/events`, {
      path: this.path,
      headers: { accept: "text/event-stream", "last-event-id": String(seq) },
      timeoutMs: STREAM_SILENCE_MS,
      signal,
    });
    const events: JournalEvent[] = [];
    const parser = createParser({
      onEvent: ({ data }) => events.push(JSON.parse(data) as JournalEvent),
    });
    try {
      for await (const chunk of response.setEncoding("utf8")) {
        parser.feed(String(chunk));
        yield* events.splice(0);
      }
    } catch (error) {
      throw unreachable(error);
    }
  }
}
