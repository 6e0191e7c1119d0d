import { Injectable } from "@nestjs/common";
import { isUnattended } from "#coordination";
import { Database } from "#database";
import { agentNameOf, type ItemNode } from "#maf-planner";
import { outcomeOfRefusal } from "#process";
import type { AttemptSource } from "#runtimes";
import { agentOf, type AttemptOutcome, present } from "#shapes";
import { ChoiceRunner } from "../candidates/choice.runner.js";
import { Intents } from "../intents/intents.repository.js";
import { Plugins } from "../plugins.service.js";
import { Commits } from "./commits.service.js";
import type { AttemptDraft } from "./launch.js";
import { ModelCheck } from "./model-check.service.js";
import { Prerequisites } from "./prerequisites.service.js";
import { Regenerations } from "./regenerations.service.js";
import { RunRepositories } from "./run-repositories.service.js";
import { RuntimeCheck } from "./runtime-check.service.js";
import { BaseCheckHandler } from "../proof/base-check.handler.js";
import { SubmittedChecker } from "./submitted.checker.js";
import type { Work } from "./work.js";

/** Gathers what an item's attempt needs from the owners, and hands it to the runtimes. */
@Injectable()
export class ItemRunner {
  constructor(
    private readonly database: Database,
    private readonly intents: Intents,
    private readonly repositories: RunRepositories,
    private readonly commits: Commits,
    private readonly regenerations: Regenerations,
    private readonly prerequisites: Prerequisites,
    private readonly modelCheck: ModelCheck,
    private readonly runtimeCheck: RuntimeCheck,
    private readonly plugins: Plugins,
    private readonly submitted: SubmittedChecker,
    private readonly baseChecks: BaseCheckHandler,
    private readonly choices: ChoiceRunner,
  ) {}

  async perform(work: Work, node: ItemNode): Promise<AttemptOutcome> {
    const { unchecked } = work.progress;
    if (unchecked)
      return this.submitted
        .perform(work, node, unchecked)
        .catch(outcomeOfRefusal);
    if (node.candidates)
      return this.choices.perform(work, node).catch(outcomeOfRefusal);
    const obstacle = await this.modelCheck.obstacle(work);
    if (obstacle) return obstacle;
    const attempt = await this.attemptOf(work, node);
    try {
      return await (attempt.agent.isolation === "remote"
        ? this.withoutWorkspace(work, attempt)
        : this.inWorkspace(work, attempt));
    } catch (error) {
      return outcomeOfRefusal(error);
    }
  }

  private async withoutWorkspace(
    work: Work,
    attempt: AttemptDraft,
  ): Promise<AttemptOutcome> {
    if (work.run.settings.setup === undefined)
      return this.plugins.launch(work, attempt);
    const error = await this.prerequisites.setupProblem(work);
    if (work.signal.aborted) return { status: "yielded" };
    if (error?.code === "disk_full")
      return { status: "deferred", blocker: error };
    if (error)
      return { status: "failed", error, evidence: {}, severity: "fatal" };
    return (await this.isCurrent(work, attempt))
      ? this.plugins.launch(work, attempt)
      : { status: "yielded" };
  }

  private async inWorkspace(
    work: Work,
    attempt: AttemptDraft,
  ): Promise<AttemptOutcome> {
    const { run, node, open } = work;
    const git = present(
      this.repositories.of(run.id, run.selection),
      "a repository",
    );
    const start = await this.commits.startOf(run, git, node);
    if (!start.merged)
      return { status: "conflicted", conflict: start.conflict };
    const commit = await this.regenerations.apply(work, git, start);
    if (typeof commit !== "string") return commit;
    const source: AttemptSource = {
      ...git,
      start: commit,
      saved: open.saved,
      onSave: work.onSave,
      isCurrent: () => this.isCurrent(work, attempt),
      onSetupWait: work.onSetupWait,
      baseCheck: () => this.baseChecks.underWayFor(run.id),
    };
    return this.plugins.launch(work, { ...attempt, source });
  }

  private isCurrent(
    { run, placement }: Work,
    { sessionId }: AttemptDraft,
  ): Promise<boolean> {
    return this.runtimeCheck.isCurrent(run.id, sessionId, placement);
  }

  private async attemptOf(work: Work, node: ItemNode): Promise<AttemptDraft> {
    const { run, plan, progress, open, inputs } = work;
    const agent = present(agentNameOf(node, progress), "the item's agent");
    const item =
      agent === node.item.agent ? node.item : { ...node.item, agent };
    const { error, joined = "" } = progress;
    const asked = progress.requests?.at(-1)?.task;
    const wanted = inputs.map(([, dispatchId]) => dispatchId);
    if (error && joined) wanted.push(joined);
    const results = await this.database.retryOnDisconnect(() =>
      this.intents.evidenceOf(this.database, wanted),
    );
    return {
      sessionId: present(progress.sessionId, "a session"),
      dispatchId: open.id,
      number: progress.attempts,
      fences: open.fences,
      goal: plan.outcome.goal,
      rewritesTests: plan.outcome.rewritesTests,
      item: asked ? { ...item, task: `${item.task}\n\n${asked}` } : item,
      agent: agentOf(run.selection.settings, item),
      inputs: Object.fromEntries(
        inputs.map(([id, dispatchId]) => [
          id,
          results.get(dispatchId)?.summary ?? "",
        ]),
      ),
      answers: progress.answers,
      unattended: isUnattended(run.selection),
      lastFailure: error && { error, logTail: results.get(joined)?.logTail },
    };
  }
}
