import { Injectable } from "@nestjs/common";
import { Coordination, type Run, type Selection } from "#coordination";
import { Database } from "#database";
import { WorkPlans } from "#decision";
import { Regenerations, RunRepositories, Seals } from "#dispatch";
import type { CaughtUp } from "#git";
import { Logs } from "#journal";
import { type Delivery, Handlers } from "#outbox";
import { Projects } from "#projects";
import { PlanAdmission, type PreparedRun, Submission } from "#runs";
import { repairTask } from "#runtimes";
import {
  criteriaOfBranch,
  derivedId,
  HeddleError,
  present,
  validatePlan,
  valueOrThrow,
} from "#shapes";
import { CATCH_UP, type CatchUpOrder } from "./messages.js";
import type { LandingOrder } from "./queue.entity.js";
import { LandingQueues, POLL_MS } from "./queues.service.js";
import {
  conflictBrief,
  repairItem,
  repairWorkflow,
} from "./rules/repair-plan.js";

type Held = Delivery<CatchUpOrder>;

function baseOf(
  { selection }: Run,
  { commit, merged }: CaughtUp,
  branch: string,
): Selection["base"] {
  const { repository } = present(selection.base, "a base");
  return { repository, commit, merged, branch };
}

function branchOf({ facts }: Run): string {
  return present(facts.delivered, "a delivery").branch;
}

/**
 * Gives a run that was set aside its new base. A repair is a run of its own, which amends the
 * branch, so it has the budget, the proof and the gates of any other.
 */
@Injectable()
export class CatchUpHandler {
  constructor(
    private readonly database: Database,
    private readonly coordination: Coordination,
    private readonly projects: Projects,
    private readonly plans: WorkPlans,
    private readonly repositories: RunRepositories,
    private readonly regenerations: Regenerations,
    private readonly seals: Seals,
    private readonly logs: Logs,
    private readonly admission: PlanAdmission,
    private readonly submission: Submission,
    private readonly queues: LandingQueues,
    handlers: Handlers,
  ) {
    handlers.register(CATCH_UP, (held) => this.handle(held));
  }

  private async handle(held: Held): Promise<void> {
    const { runId } = held.payload;
    const order = (await this.queues.read(held.payload)).orders[runId];
    if (!order?.aside || order.aside.repairId) return;
    const { error } = present(order.setback, "a setback");
    await this.catchUp(held, order).catch(async (refusal: unknown) => {
      if (!(refusal instanceof HeddleError)) throw refusal;
      const message = `${error.message} ${refusal.message}`;
      await this.queues.editFor(held, (queue) => {
        queue.eject(runId, { ...error, message });
        queue.requestPass();
      });
    });
  }

  private async catchUp(held: Held, order: LandingOrder): Promise<void> {
    const { runId, target, tip } = held.payload;
    const run = await this.coordination.read(this.database, { runId });
    const merge = await this.repositories
      .targetOf(run.selection, target)
      .mergeInto(order, tip);
    const needsNoAgent =
      order.setback?.paths &&
      merge.conflicts.every((path) => merge.stale.includes(path));
    if (needsNoAgent) return this.regenerate(held, run, merge);
    if (order.repairsLeft === 0) {
      const message = run.settings.repair
        ? "It has had the repairs that limits.repairs allows. Land it again for more."
        : `No \`repair\` agent is set. Run its plan again on ${target}, or merge its branch by hand.`;
      throw new HeddleError("conflict", "no_repair", message);
    }
    const repair = await this.prepare(held, run, order, merge);
    await this.queues.editFor(held, async (queue) => {
      const stored = queue.orderOf(runId);
      if (!stored.aside || stored.aside.repairId) return;
      stored.aside.repairId = repair.runId;
      stored.repairsLeft--;
      await this.submission.accept(queue.tx, repair);
    });
  }

  /** This alters nothing that a person wrote or read, so their approval stands. */
  private async regenerate(
    held: Held,
    run: Run,
    merge: CaughtUp,
  ): Promise<void> {
    const base = baseOf(run, merge, held.payload.target);
    const selection = { ...run.selection, base };
    const git = present(this.repositories.of(run.id, selection), "git");
    const log = this.logs.open(run.id, held.id);
    const made = await this.regenerations
      .apply({ run, log, signal: held.signal }, git, {
        commit: merge.commit,
        stale: merge.stale.length > 0 ? merge.stale : undefined,
      })
      .then(async (one) =>
        typeof one === "string" ? this.seals.apply(run, git, one) : one,
      )
      .finally(() => log.close());
    if (typeof made === "string")
      await git.repository.advance(branchOf(run), made);
    else if (made.status === "failed")
      throw new HeddleError("conflict", made.error.code, made.error.message);
    await this.queues.editFor(held, (queue) => {
      const { aside } = queue.orderOf(run.id);
      if (!aside) return;
      // What was cut short is sent again.
      if (typeof made !== "string") delete aside.messageId;
      else {
        queue.noteCaughtUp(run.id, made);
        queue.bringBack(run.id);
      }
      queue.requestPass(typeof made === "string" ? 0 : POLL_MS);
    });
  }

  private async prepare(
    { id, payload: { target, projectId } }: Held,
    run: Run,
    order: LandingOrder,
    merge: CaughtUp,
  ): Promise<PreparedRun> {
    const { database } = this;
    const planId = present(run.facts.planId, "a plan");
    const plan = await this.plans.get(database, planId);
    const { error, evidence } = present(order.setback, "a setback");
    const criteria = criteriaOfBranch([plan]);
    const outcome = { ...plan.outcome, criteria };
    const {
      task: _task,
      goal: _goal,
      submitted: _submitted,
      ...accepted
    } = run.selection;
    const { settings } = run;
    const selection = {
      ...accepted,
      settings,
      acceptedAt: new Date().toISOString(),
      dispatch: "continuous" as const,
      unattended: true,
      base: baseOf(run, merge, target),
      amends: {
        runId: order.repairedBy ?? run.id,
        branch: branchOf(run),
        criteria,
      },
      repairs: { runId: run.id, target },
    };
    const logTail = conflictBrief(target, order.commit, merge.leftOut);
    const isConflict = merge.conflicts.length > 0;
    const item = repairItem(target, {
      agent: settings.repair,
      task: repairTask(
        outcome,
        error,
        isConflict ? { logTail } : (evidence ?? {}),
      ),
      // The merge is red, which would otherwise excuse a repair that leaves it so.
      check: evidence?.tests?.alreadyFailing.length
        ? undefined
        : settings.check,
    });
    const gateIds = plan.snapshot.steps.flatMap((step) =>
      step.mode === "platform" && step.executor ? step.id : [],
    );
    const workflow = repairWorkflow(plan.workflow, gateIds);
    const proposal = { outcome, workflow, settings, items: [item] };
    const snapshot = valueOrThrow(
      validatePlan({ ...proposal, hasRepository: true }),
      "invalid_plan",
    );
    const runId = derivedId("repair", id);
    const content = { outcome, workflow, snapshot };
    await this.admission.requirePrerequisites(runId, selection, content);
    const project = await this.projects.get(database, projectId);
    // Nobody reads the status that accepting it gives.
    const standing = { mayRun: true, isOwner: false };
    return { runId, project, selection, content, confirm: true, standing };
  }
}
