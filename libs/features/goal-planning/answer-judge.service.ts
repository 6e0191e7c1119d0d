import { Injectable } from "@nestjs/common";
import {
  defineWorkflow,
  draftShape,
  OutcomeInput,
  parseShape,
  PlanAnswer,
  ReplyAnswer,
  resolveOutcome,
  schemaOf,
} from "#contracts";
import { outcomeToPlan, planToRevise, type Rule } from "#decision";
import type { OpenRun } from "#dispatch";
import { outcomeOf, PlanAdmission, type PreparedRun, Proposals } from "#runs";
import {
  checkProofTerms,
  DEFAULT_WORKFLOW,
  findWorkflow,
  HeddleError,
  type PlanningPhase,
  valueOrThrow,
  ViolationList,
  type Workflow,
} from "#shapes";
import type { Asking } from "./asking.js";
import { FollowUps } from "./follow-ups.service.js";

const INVALID = "invalid_proposal";

export const SCHEMAS: Record<PlanningPhase, object> = {
  // Only a person gives hidden files, and a model uses any key that it is shown.
  outcome: JSON.parse(
    JSON.stringify(schemaOf(OutcomeInput)),
    (key, value: unknown) => (key === "hidden" ? undefined : value),
  ) as ReturnType<typeof schemaOf>,
  plan: schemaOf(PlanAnswer),
  reply: schemaOf(ReplyAnswer),
};

/** A valid answer: what the coordinator says, and the proposal that it makes, if any. */
export interface Accepted {
  reply: string;
  ruleFor?: (open: OpenRun) => Rule;
  followUp?: PreparedRun;
}

/** Holds the coordinator's answers to the shapes, the validator and the rules that REST uses. */
@Injectable()
export class AnswerJudge {
  constructor(
    private readonly admission: PlanAdmission,
    private readonly proposals: Proposals,
    private readonly followUps: FollowUps,
  ) {}

  /** Throws a `HeddleError` with the issues of an answer that is not valid. */
  async judge(asking: Asking, answer: unknown): Promise<Accepted> {
    switch (asking.open.phase) {
      case "outcome":
        return this.judgeOutcome(asking, answer);
      case "plan":
        return this.judgePlan(asking, answer);
      case "reply":
        return this.judgeReply(asking, answer);
    }
  }

  private judgeOutcome({ run }: Asking, answer: unknown): Accepted {
    const { rewritesTests, ...rest } = resolveOutcome(
      valueOrThrow(parseShape(OutcomeInput, answer), INVALID),
    );
    // A model cannot give itself leave to rewrite tests. It counts only where a person will read it.
    const { goal, settings } = run.selection;
    const isRead = !goal?.confirm && settings.approvals.plan === "ask";
    const outcome = {
      ...rest,
      ...(isRead && rewritesTests && { rewritesTests }),
    };
    if (outcome.criteria.some(({ hidden }) => hidden)) {
      const message = 'Only a person gives hidden files. Leave "hidden" out.';
      throw new HeddleError("invalid", INVALID, message);
    }
    // Once this outcome was confirmed, no plan for it could be valid.
    const issues = new ViolationList();
    checkProofTerms(outcome, "", issues);
    valueOrThrow(issues.result(outcome), INVALID);
    if (!run.selection.base && outcome.criteria.some(({ check }) => check)) {
      const message =
        "There is no repository, so no criterion can have a check.";
      throw new HeddleError("invalid", INVALID, message);
    }
    return {
      reply: `I propose this outcome: ${outcome.goal}`,
      ruleFor: (open) => this.proposals.outcomeRule(open, outcome),
    };
  }

  private async judgePlan(asking: Asking, answer: unknown): Promise<Accepted> {
    const { run, decisions } = asking;
    const { value, issues } = draftShape(PlanAnswer, answer);
    const request = {
      items: value.items,
      expectedStateVersion: decisions.version,
    };
    const plan = await this.admission.admit(
      run,
      { value: request, issues },
      {
        outcome: outcomeToPlan(decisions),
        workflow: workflowOf(asking, value),
      },
    );
    const ids = plan.snapshot.items.map(({ id }) => id).join(", ");
    const isNewWorkflow =
      !decisions.workflow &&
      typeof value.workflow === "object" &&
      plan.workflow.origin === "generated";
    return {
      reply: `I propose a plan in the workflow ${plan.workflow.id}, with the items ${ids}.`,
      ruleFor: (open) => this.proposals.planRule(open, plan, isNewWorkflow),
    };
  }

  private async judgeReply(
    { run, decisions }: Asking,
    answer: unknown,
  ): Promise<Accepted> {
    const {
      reply,
      goal,
      items = [],
    } = valueOrThrow(parseShape(ReplyAnswer, answer), INVALID);
    if (items.length === 0) {
      if (reply) return { reply };
      throw new HeddleError("invalid", INVALID, 'Give "reply" a value.');
    }
    if (run.facts.lifecycle === "completed") {
      return {
        reply: reply ?? "I propose a follow-up.",
        followUp: await this.followUps.prepare(run, goal ?? reply, items),
      };
    }
    const value = { items, expectedStateVersion: decisions.version };
    const { outcome, workflow } = planToRevise(decisions);
    const plan = await this.admission.admit(
      run,
      { value, issues: [] },
      { outcome: outcomeOf(run, decisions, outcome), workflow },
    );
    return {
      reply: reply ?? "I propose a revision of the plan.",
      ruleFor: (open) => this.proposals.revisionRule(open, plan),
    };
  }
}

/** One that a person has selected is not the coordinator's to change. */
function workflowOf(
  { run, decisions }: Asking,
  { workflow }: PlanAnswer,
): Workflow {
  const { settings, goal } = run.selection;
  if (decisions.workflow) return decisions.workflow;
  if (workflow === undefined)
    return goal?.earlier?.workflow ?? DEFAULT_WORKFLOW;
  return valueOrThrow(
    typeof workflow === "string"
      ? findWorkflow(workflow, settings)
      : defineWorkflow(workflow, settings),
    INVALID,
  );
}
