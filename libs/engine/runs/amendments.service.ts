import { Injectable } from "@nestjs/common";
import { randomUUID } from "node:crypto";
import type { AmendRequest, RunStatus } from "#contracts";
import { Coordination, type Run, type Selection } from "#coordination";
import { Database } from "#database";
import { type PlanContent, type WorkPlan, WorkPlans } from "#decision";
import { RunRepositories } from "#dispatch";
import { Authority, type Call, GitIdentities, Projects } from "#projects";
import {
  authorOf,
  conflict,
  criteriaOfBranch,
  criteriaToDrop,
  type Criterion,
  inheritedCriteria,
  LIMITS,
  present,
  type ProposedItem,
  type Settings,
  validatePlan,
  valueOrThrow,
  withOneStepOfWork,
} from "#shapes";
import { PlanAdmission, settingsAfter } from "./plan-admission.service.js";
import { type PreparedRun, Submission } from "./submission.service.js";

/** Starts a follow-up run from a delivered branch's tip, which it will move forward. */
@Injectable()
export class Amendments {
  constructor(
    private readonly database: Database,
    private readonly authority: Authority,
    private readonly projects: Projects,
    private readonly coordination: Coordination,
    private readonly plans: WorkPlans,
    private readonly repositories: RunRepositories,
    private readonly admission: PlanAdmission,
    private readonly submission: Submission,
    private readonly identities: GitIdentities,
  ) {}

  async amend(
    call: Call,
    amendedId: string,
    request: AmendRequest,
  ): Promise<RunStatus> {
    const saved = await this.authority.savedResult<RunStatus>(call);
    if (saved) return saved.value;
    const amended = await this.coordination.read(this.database, {
      runId: amendedId,
      projectId: call.projectId,
    });
    const { text, confirm, unattended } = request;
    const { earlier, ...run } = await this.followUp(call, amended, request);
    const selection: Selection = {
      ...run.selection,
      goal: {
        text,
        confirm,
        unattended,
        earlier: {
          goal: earlier.outcome.goal,
          criteria: inheritedCriteria(run.selection.amends).map(
            (one) => one.text,
          ),
          workflow: earlier.workflow,
        },
      },
    };
    await this.admission.requireCoordinator(run.runId, selection);
    return this.authority.write(call, (tx) =>
      this.submission.accept(tx, { ...run, selection }),
    );
  }

  /** A follow-up run with no planning. It has this one item, and then the gates of the amended run. */
  async prepareDirect(
    call: Call,
    amended: Run,
    item: ProposedItem & { title: string },
  ): Promise<PreparedRun & { content: PlanContent }> {
    const { earlier, ...run } = await this.followUp(call, amended, {
      dispatch: "continuous",
    });
    const { settings, amends } = run.selection;
    const outcome = {
      goal: `${item.title}: ${earlier.outcome.goal}`
        .slice(0, LIMITS.taskBytes)
        .toWellFormed(),
      criteria: inheritedCriteria(amends),
      ...(earlier.outcome.rewritesTests && {
        rewritesTests: earlier.outcome.rewritesTests,
      }),
    };
    const workflow = withOneStepOfWork(earlier.workflow);
    const verdict = validatePlan({
      outcome,
      workflow,
      items: [item],
      settings,
      hasRepository: true,
    });
    const snapshot = valueOrThrow(verdict, "invalid_plan");
    return { ...run, content: { outcome, workflow, snapshot }, confirm: true };
  }

  /** Where a run that follows `amended` starts, and what it inherits. */
  async tipOf(
    amended: Run,
    settings: Settings,
    dropCriteria?: string[],
  ): Promise<Pick<Selection, "base" | "amends">> {
    const branch = requireAmendable(amended);
    const { projectId, base } = amended.selection;
    await this.requireUnmerged(projectId, branch);
    const tip = await this.repositories.resolveBase(
      projectId,
      present(base, "a base").repository,
      `refs/heads/${branch}`,
      settings,
    );
    // Read after the tip, so that a run which delivers meanwhile does not lose its criteria.
    const criteria = await this.criteriaOf(projectId, branch);
    const dropped = criteriaToDrop(criteria, dropCriteria).map(
      (one) => one.text,
    );
    return {
      base: { ...tip, branch: base?.branch },
      amends: { runId: amended.id, branch, criteria, dropped },
    };
  }

  private async followUp(
    call: Call,
    amended: Run,
    request: Pick<AmendRequest, "dispatch" | "dropCriteria">,
  ): Promise<PreparedRun & { earlier: WorkPlan }> {
    const { database } = this;
    requireAmendable(amended);
    const { projectId } = amended.selection;
    const project = await this.projects.get(database, projectId);
    const earlier = await this.plans.get(
      database,
      present(amended.facts.planId, "a plan"),
    );
    const { settings, standingApprover } = await this.projects.reselect(
      call,
      project,
      { ...amended.selection, settings: settingsAfter(amended) },
    );
    const isSamePerson = amended.selection.acceptedBy === call.actor.userId;
    const selection: Selection = {
      projectId,
      acceptedBy: call.actor.userId,
      acceptedAt: new Date().toISOString(),
      author: authorOf(
        settings,
        call.actor.userId,
        isSamePerson
          ? amended.selection.author
          : await this.identities.of(project, call.actor.userId),
      ),
      dispatch: request.dispatch ?? amended.selection.dispatch,
      settings,
      standingApprover,
      ...(await this.tipOf(amended, settings, request.dropCriteria)),
    };
    return {
      runId: randomUUID(),
      project,
      selection,
      earlier,
      standing: call.standing,
    };
  }

  /** No commit can join a pull request that is merged, so no agent is paid for one. */
  private async requireUnmerged(
    projectId: string,
    branch: string,
  ): Promise<void> {
    const runs = await this.coordination.onBranch(projectId, branch);
    const merged = runs
      .map(({ facts }) => facts.pullRequest)
      .find((pull) => pull?.merged);
    if (!merged) return;
    const message = `Pull request #${merged.number} is merged, so its branch takes no more changes. Start a new run for this one.`;
    throw conflict("pull_request_merged", message);
  }

  /** Whichever run a person names, the amendment starts from the work of all of them. */
  private async criteriaOf(
    projectId: string,
    branch: string,
  ): Promise<Criterion[]> {
    const runs = await this.coordination.onBranch(projectId, branch);
    const outcomes = runs.map(async ({ facts, selection: { amends } }) => {
      const planId = present(facts.planId, "a plan");
      const { outcome } = await this.plans.get(this.database, planId);
      return { amends, outcome };
    });
    return criteriaOfBranch(await Promise.all(outcomes));
  }
}

/** Gives the branch. */
function requireAmendable({ facts, selection, state }: Run): string {
  const { lifecycle, delivered } = facts;
  const branch =
    delivered?.branch ??
    (lifecycle === "completed" ? selection.amends?.branch : undefined);
  if (!branch) {
    const message =
      "The run has delivered no branch, so there is nothing to amend. Revise its plan, or start a new run.";
    throw conflict("not_delivered", message);
  }
  if (!["completed", "failed", "cancelled"].includes(lifecycle)) {
    const message = `The run is ${state}, and may still move its branch. Let it end, or cancel it, and then amend it.`;
    throw conflict("wrong_run_state", message);
  }
  return branch;
}
