import { Injectable, Logger } from "@nestjs/common";
import { isTrial, NO_LOG, runTrial, type TrialEnd } from "#checks";
import { Coordination, RunListeners } from "#coordination";
import { Database } from "#database";
import { type Delivery, Handlers, Outbox } from "#outbox";
import { messageOf } from "#shapes";
import type { Execution } from "../advance/execution.js";
import { RunRepositories } from "../attempts/run-repositories.service.js";
import { CHECK_BASE } from "../messages.js";
import { Plugins, type RunObserver } from "../plugins.service.js";
import { BaseChecks } from "./base-checks.service.js";

const COMPILING_RUNNERS = ["cargo", "go", "maven"];

/**
 * Runs the project's check on the base while the first agents work. It only saves time: a step
 * that finds no pass runs the base's check itself.
 */
@Injectable()
export class BaseCheckHandler implements RunObserver {
  private readonly logger = new Logger("BaseCheck");
  private readonly underWay = new Map<string, Promise<void>>();

  constructor(
    private readonly database: Database,
    private readonly coordination: Coordination,
    private readonly repositories: RunRepositories,
    private readonly bases: BaseChecks,
    private readonly outbox: Outbox,
    plugins: Plugins,
    listeners: RunListeners,
    handlers: Handlers,
  ) {
    plugins.observers.push(this);
    listeners.add((tx, { facts: { baseCheckId, lifecycle } }) => {
      if (baseCheckId && lifecycle !== "open") outbox.withdraw(tx, baseCheckId);
    });
    handlers.register(CHECK_BASE, (delivery) => {
      const { runId } = delivery.payload;
      const check = this.check(delivery)
        // A message that fails is parked, which would block a run that can do without it.
        .catch((error: unknown) => this.logger.warn(messageOf(error)))
        .finally(() => this.underWay.delete(runId));
      this.underWay.set(runId, check);
      return check;
    });
  }

  underWayFor(runId: string): Promise<void> | undefined {
    return this.underWay.get(runId);
  }

  advanced({ tx, run, runId, started }: Execution): void {
    if (started.length === 0 || run.facts.baseCheckId) return;
    const { check, checkPod } = run.settings;
    if (!check || checkPod || !run.selection.base) return;
    const baseCheckId = this.outbox.send(tx, CHECK_BASE, {
      runId,
      payload: { runId },
      load: "local",
      party: run.selection.projectId,
    });
    run.update("dispatch", { baseCheckId });
  }

  private async check({
    payload: { runId },
    signal,
  }: Delivery<{ runId: string }>): Promise<void> {
    const run = await this.coordination.read(this.database, { runId });
    const git = this.repositories.of(runId, run.selection);
    const { settings } = run;
    const { check: command } = settings;
    if (!git || !command) return;
    const request = { ...git, runId, settings, log: NO_LOG, signal };
    const order = { command, commit: git.base, repeat: 0 };
    let own: TrialEnd | undefined;
    const tryHere = async (): Promise<TrialEnd> =>
      (own = await runTrial(request, order));
    const end = await this.bases.of({ run, git, signal }, command, tryHere);
    if (end === own || !isTrial(end)) return;
    // A kept pass may come from another instance, or have outlived the caches that it left here.
    if (end.results.runners.some((name) => COMPILING_RUNNERS.includes(name)))
      await runTrial(request, { ...order, onlyToWarm: true });
  }
}
