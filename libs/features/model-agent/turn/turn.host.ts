import { GuardLost } from "#coordination";
import { isClaimLost } from "#outbox";
import { outcomeOfRefusal } from "#process";
import { showDuration } from "#sandbox";
import { type AttemptOutcome, HeddleError } from "#shapes";
import type { TurnRules } from "../rules/turn.reducer.js";
import { validatorOf } from "../toolbox/schema.checker.js";
import { CUT_SHORT, SHELL_TOOL } from "../workspace/command.tools.js";
import { failing, type Step, TurnStop } from "./step.js";
import type { Hosting } from "./tool.activity.js";
import type { Issued, Next } from "./turn.ledger.js";
import { resultStep, type TurnTools } from "./turn.tools.js";

export const TIMED_OUT = "timeout";

function isFencedOut(error: unknown): boolean {
  return error instanceof GuardLost || isClaimLost(error);
}

/** Carries out a turn's activities, batch by batch, until the turn ends or has to wait. */
export class TurnHost {
  private readonly rules: TurnRules;
  private committing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly hosting: Hosting,
    private readonly tools: TurnTools,
  ) {
    this.rules = { runsAlone: (call) => tools.runsAlone(call) };
  }

  async run(): Promise<AttemptOutcome> {
    const { question } = this.hosting.turn.attempt;
    if (question) this.rules.fitsSchema = await validatorOf(question.schema);
    let nexts = [await this.carry(() => this.takeOver())];
    for (;;) {
      const outcomes = nexts.flatMap(({ outcome }) => outcome ?? []);
      const outcome =
        outcomes.find(({ status }) => status === "failed") ?? outcomes[0];
      if (outcome) return outcome;
      const batch = nexts.flatMap(({ issued = [] }) => issued);
      // Nothing may still be at work in the workspace when the attempt returns.
      const settled = await Promise.allSettled(
        batch.map((one) => this.carry(() => this.perform(one), one)),
      );
      nexts = settled.map((one) => {
        if (one.status === "rejected") throw one.reason;
        return one.value;
      });
    }
  }

  /** A command may have reached outside the workspace, so one that was out is never run again. */
  private async takeOver(): Promise<Step> {
    const { ledger, caller } = this.hosting;
    const { turn, marks } = ledger;
    await this.tools.load(turn.enabled);
    const cut = turn.open.find(
      ({ id, name }) => name === SHELL_TOOL && marks.issued.includes(id),
    );
    const text = `${CUT_SHORT} What it changed in the workspace was undone.`;
    return {
      ...(cut && resultStep(cut, { text })),
      usage: marks.thinking ? caller.lostCall(this.tools.briefing) : undefined,
      marks: { issued: [] },
    };
  }

  private perform(activity: Issued): Promise<Step> {
    const { caller, signal } = this.hosting;
    return activity.call
      ? this.tools.call(activity.call, activity)
      : caller.think(this.tools.briefing, signal);
  }

  private async carry(work: () => Promise<Step>, by?: Issued): Promise<Next> {
    try {
      const step = await work().catch((error) => this.stepFor(error));
      const next = this.committing.then(() => this.commit(step, by));
      this.committing = next.catch(() => undefined);
      return await next;
    } catch (error) {
      if (isFencedOut(error)) return { outcome: { status: "interrupted" } };
      throw error;
    }
  }

  private stepFor(error: unknown): Step {
    if (error instanceof TurnStop) return error.step;
    if (this.hosting.signal.aborted) return {};
    if (error instanceof HeddleError) return { stop: outcomeOfRefusal(error) };
    throw error;
  }

  /** What was finished is kept even where the attempt has been asked to stop. */
  private async commit(done: Step, by?: Issued): Promise<Next> {
    const { ledger, signal } = this.hosting;
    if (signal.reason === "revoke")
      return { outcome: { status: "interrupted" } };
    const loaded = await this.loadEnabled(done).catch((error) =>
      this.stepFor(error),
    );
    const step = { ...loaded, ...(signal.aborted && this.stopped()), ...done };
    return ledger.advance(step, this.rules, by);
  }

  private async loadEnabled({ entries = [] }: Step): Promise<Step> {
    const { enabled } = this.hosting.ledger.turn;
    const added = entries.flatMap((one) =>
      one.kind === "result" ? (one.enables ?? []) : [],
    );
    if (added.length > 0)
      await this.tools.load([...new Set([...enabled, ...added])]);
    return {};
  }

  private stopped(): Step {
    const { signal, turn } = this.hosting;
    if (signal.reason !== TIMED_OUT) return { stop: { status: "interrupted" } };
    const limit = showDuration(turn.attempt.settings.limits.itemTimeoutMs);
    const message = `The agent ${turn.agent.name} was stopped after ${limit}. Raise limits.itemTimeout if it needs longer.`;
    return failing({ code: "timeout", message });
  }
}
