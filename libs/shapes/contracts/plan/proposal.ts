import {
  DEFAULT_WORKFLOW,
  findWorkflow,
  type Violation,
  type Outcome,
  pathTo,
  type PlanProposal,
  type PlanSnapshot,
  type Settings,
  type Validated,
  validatePlan,
  type Workflow,
} from "#shapes";
import { withDraftViolations } from "../shape/shape.js";
import { type PlanInput, resolveOutcome } from "./plan.input.js";
import { resolveWorkflow } from "./workflow.resolver.js";

interface Proposal {
  plan: PlanInput;
  /** Where the plan comes from `draftShape`, that draft's issues. */
  draftViolations?: Violation[];
  settings: Settings;
  hasRepository: boolean;
  allowMissingAgent?: boolean;
}

export interface CheckedProposal {
  outcome: Outcome;
  workflow: Workflow;
  snapshot: PlanSnapshot;
}

interface StagedProposal {
  /** What `validatePlan` is to judge, which is the part that can be slow. */
  plan: PlanProposal;
  conclude(verdict: Validated<PlanSnapshot>): Validated<CheckedProposal>;
}

/** Judges an outcome, its workflow and its items together, from a file or from a request. */
export function checkProposal(
  proposal: Proposal,
  pathPrefix = "",
): Validated<CheckedProposal> {
  const staged = stageProposal(proposal, pathPrefix);
  return staged.conclude(validatePlan(staged.plan, pathPrefix));
}

/** `checkProposal`, for a caller that validates the plan elsewhere. */
export function stageProposal(
  proposal: Proposal,
  prefix: string,
): StagedProposal {
  const { plan, settings, hasRepository, allowMissingAgent } = proposal;
  const outcome = resolveOutcome(plan);
  const named = plan.workflow ?? DEFAULT_WORKFLOW.id;
  const path = pathTo(prefix, "workflow");
  const found =
    typeof named === "string"
      ? findWorkflow(named, settings, path)
      : resolveWorkflow(named, "generated", path);
  // Without their workflow, the items are still judged on all but their steps.
  const workflow = found.valid ? found.value : DEFAULT_WORKFLOW;
  const items = found.valid
    ? plan.items
    : plan.items.map((item) => ({ ...item, step: undefined }));
  return {
    plan: {
      outcome,
      workflow,
      items,
      settings,
      hasRepository,
      allowMissingAgent,
    },
    conclude(verdict) {
      const whole = withDraftViolations(
        found.valid ? [] : found.issues,
        verdict.valid
          ? {
              valid: true,
              value: { outcome, workflow, snapshot: verdict.value },
            }
          : verdict,
      );
      return withDraftViolations(proposal.draftViolations ?? [], whole);
    },
  };
}
