import { Injectable } from "@nestjs/common";
import { randomUUID } from "node:crypto";
import {
  CreateRunRequest,
  type Draft,
  draftSettings,
  draftShape,
  mergeSettings,
  type RunStatus,
  stageProposal,
  withDraftViolations,
} from "#contracts";
import { Coordination, type Selection } from "#coordination";
import type { Transaction } from "#database";
import {
  Decisions,
  HiddenFiles,
  type PlanContent,
  proposePlan,
  UNDECIDED,
  WorkPlans,
} from "#decision";
import { Dispatcher, RunRepositories } from "#dispatch";
import {
  Authority,
  baseSettingsOf,
  type Call,
  GitIdentities,
  type Project,
  Projects,
  type Standing,
  withKeptWorkflows,
} from "#projects";
import { authorOf, HeddleError, valueOrThrow } from "#shapes";
import { PlanAdmission, proposalOf } from "./plan-admission.service.js";
import { PlanValidator } from "./plan-validator.service.js";
import { Statuses } from "./status.service.js";

/** A request that has been judged. Nothing of it is stored yet. */
export interface PreparedRun {
  runId: string;
  project: Project;
  selection: Selection;
  content?: PlanContent;
  confirm?: boolean;
  /** By default, whoever starts the run. */
  proposedBy?: string;
  standing: Standing;
}

/** Accepts a run's root and, where the request has a plan, proposes and confirms it too. */
@Injectable()
export class Submission {
  constructor(
    private readonly authority: Authority,
    private readonly projects: Projects,
    private readonly repositories: RunRepositories,
    private readonly validator: PlanValidator,
    private readonly admission: PlanAdmission,
    private readonly coordination: Coordination,
    private readonly decisions: Decisions,
    private readonly plans: WorkPlans,
    private readonly dispatcher: Dispatcher,
    private readonly statuses: Statuses,
    private readonly hiddenFiles: HiddenFiles,
    private readonly identities: GitIdentities,
  ) {}

  async submit(call: Call, body: unknown): Promise<RunStatus> {
    const saved = await this.authority.savedResult<RunStatus>(call);
    if (saved) return saved.value;
    const prepared = await this.prepare(call, body);
    return this.authority.write(call, (tx) => this.accept(tx, prepared));
  }

  /** Judges a request and finds its base. This can be slow, so it runs in no transaction. */
  async prepare(
    call: Call,
    body: unknown,
    base?: Selection["base"],
  ): Promise<PreparedRun> {
    const draft = draftShape(CreateRunRequest, body);
    const request = draft.value;
    const project = await this.projects.of(call);
    const content = await judge(draft, project, this.validator);
    const runId = randomUUID();
    const selection = await this.select(call, project, request, base);
    await this.hiddenFiles.save(project.id, request.plan?.criteria);
    if (content)
      await this.admission.requirePrerequisites(runId, selection, content);
    if (selection.goal)
      await this.admission.requireCoordinator(runId, selection);

    return {
      runId,
      project,
      selection,
      content,
      confirm: request.confirm,
      standing: call.standing,
    };
  }

  /** The caller's transaction must check the authority of whoever prepared the run. */
  async accept(tx: Transaction, prepared: PreparedRun): Promise<RunStatus> {
    const { runId, project, selection, content, confirm, standing } = prepared;
    const userId = selection.acceptedBy;
    const run = this.coordination.accept(tx, runId, selection);
    const open = await this.dispatcher.edit(tx, run, async ({ decision }) => {
      if (!content) return;
      const plan = this.plans.identify(runId, UNDECIDED.version, content);
      this.plans.save(tx, runId, plan);
      await this.decisions.propose(
        tx,
        decision,
        prepared.proposedBy ?? userId,
        (state, context) => proposePlan(state, context, proposalOf(plan)),
      );
      if (confirm) this.decisions.confirm(decision, userId, project);
    });
    return this.statuses.ofOpen(open, { actor: { userId }, standing });
  }

  private async select(
    call: Call,
    project: Project,
    request: CreateRunRequest,
    base: Selection["base"],
  ): Promise<Selection> {
    const { settings, standingApprover } = await this.projects.select(
      call,
      project,
      request.settings,
    );
    const { goal, confirm, unattended } = request;
    const { repository } = project;
    if (repository === undefined && request.base !== undefined) {
      throw new HeddleError(
        "invalid",
        "no_repository",
        "The project has no repository, so a run has no base.",
      );
    }
    const { userId } = call.actor;
    const identity = await this.identities.of(project, userId, request.author);
    return {
      projectId: project.id,
      acceptedBy: userId,
      acceptedAt: new Date().toISOString(),
      author: authorOf(settings, userId, identity),
      dispatch: request.dispatch ?? "explicit",
      settings,
      standingApprover,
      goal:
        goal === undefined ? undefined : { text: goal, confirm, unattended },
      ...(goal === undefined && unattended && { unattended }),
      base:
        base || repository === undefined
          ? base
          : await this.repositories.resolveBase(
              project.id,
              repository,
              request.base,
              settings,
            ),
    };
  }
}

/** Refuses with every violation of the request, its settings and its plan at once. */
async function judge(
  { value, issues }: Draft<CreateRunRequest>,
  project: Project,
  validator: PlanValidator,
): Promise<PlanContent | undefined> {
  const settings = draftSettings(
    mergeSettings(
      baseSettingsOf(project, value.settings),
      value.settings ?? {},
    ),
    "settings",
  );
  const draftViolations = withDraftViolations(issues, {
    valid: false,
    issues: settings.issues,
  });
  const known = draftViolations.valid ? [] : draftViolations.issues;
  if (!value.plan) {
    return valueOrThrow(
      withDraftViolations(known, { valid: true, value: undefined }),
      "invalid_request",
    );
  }
  if (value.goal !== undefined) {
    const message = 'Give a "goal" or a "plan", not both.';
    throw new HeddleError("invalid", "invalid_request", message);
  }
  const hasRepository = project.repository !== undefined;
  const proposal = {
    plan: value.plan,
    draftViolations: known,
    settings: withKeptWorkflows(settings.value, project),
    hasRepository,
  };
  const staged = stageProposal(proposal, "plan");
  const verdict = await validator.validate(staged.plan, "plan");
  return valueOrThrow(staged.conclude(verdict), "invalid_plan");
}
