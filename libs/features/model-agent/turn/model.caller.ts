import { setTimeout as sleep } from "node:timers/promises";
import type { TurnMarks } from "#coordination";
import type { SecretMask } from "#process";
import {
  DEFAULT_CONTEXT_TOKENS,
  type Estimate,
  HeddleError,
  type ModelReply,
  type TurnEntry,
} from "#shapes";
import type { RunMeter } from "#usage";
import type { ModelClient } from "../model/model.client.js";
import { ModelFailure } from "../model/model.failure.js";
import { estimateOf } from "../model/model.request.js";
import { failing, type Step, TurnStop } from "./step.js";
import type { ToolSpec, TurnContext } from "./tool.js";
import type { TurnLedger } from "./turn.ledger.js";

/** The rest of the context is for the reply, and for the estimate's error. */
const REQUEST_SHARE = 0.75;
/** A wait this short costs less than giving the workspace back and preparing it again. */
const RETRIES_IN_PLACE = 2;
const MOST_OUTAGES = 7;
const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 60_000;

export interface Briefing {
  instructions: string;
  tools: ToolSpec[];
}

function hasImages(entry: TurnEntry): boolean {
  return "images" in entry && (entry.images?.length ?? 0) > 0;
}

function withoutImages(entry: TurnEntry): TurnEntry {
  if (!("images" in entry) || !hasImages(entry)) return entry;
  const text = `${entry.text}\n[This model takes no images, so none is shown.]`;
  return { ...entry, text, images: undefined };
}

/** Makes a turn's paid calls within its budget, and decides what each failure means for it. */
export class ModelCaller {
  constructor(
    private readonly context: TurnContext,
    readonly client: ModelClient,
    readonly meter: RunMeter,
    private readonly ledger: TurnLedger,
    private readonly keyMask: SecretMask,
  ) {}

  async think(briefing: Briefing, signal: AbortSignal): Promise<Step> {
    const { agent, attempt } = this.context;
    const withheld = await this.meter.admit();
    if (withheld) return { stop: withheld };
    signal.throwIfAborted();

    const entries = this.shown(briefing);
    // Most servers let a model that is held to a schema call no tool.
    const isHeld = briefing.tools.length === 0 || this.ledger.turn.mustAnswer;
    const schema = isHeld ? attempt.question?.schema : undefined;
    const log = this.keyMask.stream((text) => attempt.log.write(text));
    try {
      const { reply, usage } = await this.client.ask({
        ...{ ...briefing, model: agent.model, entries, schema, signal },
        onText: (text) => log.write(text),
      });
      if (reply.text) log.write("\n");
      const entry: TurnEntry = { kind: "reply", ...this.masked(reply) };
      return { entries: [entry], usage, marks: { outages: 0 } };
    } catch (error) {
      if (signal.aborted) return { usage: this.lostCall(briefing) };
      if (!(error instanceof ModelFailure)) throw error;
      log.write(`\n${error.message}\n`);
      const usage = error.brokeOff ? this.lostCall(briefing) : undefined;
      return { ...(await this.after(error, briefing, signal)), usage };
    } finally {
      log.end();
    }
  }

  /** What the next call's request costs, which is also what a call that gave no answer has cost. */
  lostCall(briefing: Briefing): Estimate {
    return estimateOf(briefing, this.shown(briefing));
  }

  /** A call that a tool makes. What only concerns that call goes back to the tool as a refusal. */
  async aside<T>(call: () => Promise<T>): Promise<T> {
    const withheld = await this.meter.admit();
    if (withheld) throw new TurnStop({ stop: withheld });
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof ModelFailure)) throw error;
      const { kind, problem } = error;
      throw kind === "rejected" || kind === "tooLong"
        ? new HeddleError("invalid", problem.code, problem.message)
        : new TurnStop(await this.stopFor(error, this.ledger.marks));
    }
  }

  masked(reply: ModelReply): ModelReply {
    const json = JSON.stringify(reply);
    const clean = this.keyMask.apply(json);
    return clean === json ? reply : (JSON.parse(clean) as ModelReply);
  }

  private shown(
    briefing: Briefing,
    contextTokens = this.ledger.marks.contextTokens ??
      this.context.agent.contextTokens ??
      DEFAULT_CONTEXT_TOKENS,
  ): TurnEntry[] {
    const { marks, window } = this.ledger;
    const fixed = estimateOf(briefing, []).estimated;
    const entries = window.fit(contextTokens * REQUEST_SHARE - fixed);
    return marks.textOnly ? entries.map(withoutImages) : entries;
  }

  /** A step with no `stop` has the model asked again. */
  private async after(
    failure: ModelFailure,
    briefing: Briefing,
    signal: AbortSignal,
  ): Promise<Step> {
    const { marks, window } = this.ledger;
    const { kind, message, waitMs } = failure;
    const hadImages = this.shown(briefing).some(hasImages);
    if (kind === "tooLong") {
      const sent = window.tokens;
      const fixed = estimateOf(briefing, []).estimated;
      const contextTokens = Math.floor(fixed / REQUEST_SHARE + sent);
      this.shown(briefing, contextTokens);
      if (window.tokens < sent) return { marks: { contextTokens } };
    }
    const mayBeImages = kind === "rejected" || /image/i.test(message);
    if (mayBeImages && kind !== "limited" && hadImages)
      return { marks: { textOnly: true } };
    const isBrief = marks.outages < RETRIES_IN_PLACE && (waitMs ?? 0) <= 1_000;
    if (kind !== "outage" || !isBrief) return this.stopFor(failure, marks);
    await sleep(waitMs ?? pauseMs(marks), undefined, { signal });
    return { marks: { outages: marks.outages + 1 } };
  }

  private async stopFor(
    { kind, problem, waitMs }: ModelFailure,
    before: TurnMarks,
  ): Promise<Step> {
    const marks = { outages: before.outages + 1 };
    switch (kind) {
      case "limited": {
        const until = Date.now() + (waitMs ?? Math.max(pauseMs(before), 1_000));
        // A wait that the server names is no reason to give up sooner at a later outage.
        const counted = waitMs === undefined && { marks };
        const paused = await this.meter.pause(until);
        const isDown = pauseMs(before) >= LONGEST_PAUSE_MS;
        return { stop: isDown ? { ...paused, isDown } : paused, ...counted };
      }
      case "outage": {
        if (marks.outages >= MOST_OUTAGES) return failing(problem);
        const retryAt = Date.now() + (waitMs ?? pauseMs(before));
        return { stop: { status: "deferred", retryAt, isDown: true }, marks };
      }
      case "unreachable":
        return { stop: { status: "deferred", blocker: problem } };
      case "blocked":
        return { stop: { status: "blocked", blocker: problem } };
      case "misconfigured":
        return failing(problem, "fatal");
      case "tooLong":
        return failing(problem, "final");
      case "malformed":
      case "rejected":
        return failing(problem);
    }
  }
}

function pauseMs({ outages }: TurnMarks): number {
  return Math.min(FIRST_PAUSE_MS * 3 ** outages, LONGEST_PAUSE_MS);
}
