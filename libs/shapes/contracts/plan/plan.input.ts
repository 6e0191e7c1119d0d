import * as is from "../shape/is.js";
import {
  type Command,
  type Criterion,
  LIMITS,
  normalizePath,
  type Outcome,
  type PickRule,
  PICKS,
  type ProposedItem,
} from "#shapes";
import { Optional, Required } from "../shape/shape.js";
import { HiddenFileInput, resolveHidden } from "./hidden-file.input.js";
import { WorkflowInput } from "./workflow.input.js";

const prose = is.text({ maxLength: LIMITS.taskBytes });

export class CriterionInput {
  @Required(prose, "What must be true at the end.", "The tests pass")
  text!: string;

  @Optional(is.command(), "A command that proves it, by exiting with 0.")
  check?: Command;

  @Optional(
    is.boolean(),
    "True if it asks for something new, so that its check must fail without the run's change.",
  )
  new?: boolean;

  @Optional(
    is.list(is.textOr(is.shape(HiddenFileInput)), { max: LIMITS.hiddenFiles }),
    "Files that only its check gets. A plan file names them by their paths beside it.",
  )
  hidden?: (string | HiddenFileInput)[];
}

function resolveCriterion(input: string | CriterionInput): Criterion {
  if (typeof input === "string") return { text: input };
  const { new: isNew, hidden = [], ...rest } = input;
  return {
    ...rest,
    ...(isNew && { new: true }),
    ...(hidden.length > 0 && { hidden: hidden.map(resolveHidden) }),
  };
}

class GoalInput {
  @Required(prose, "What the run is for.", "Add CSV export")
  goal!: string;

  @Optional(is.list(is.textOr(is.shape(CriterionInput))), "How to judge it.")
  criteria?: (string | CriterionInput)[];

  @Optional(
    is.list(is.text()),
    "Existing tests (files, folders or globs) whose expectations the goal is meant to change.",
  )
  rewritesTests?: string[];

  @Optional(prose, "What is in the work, and what is not.")
  scope?: string;

  @Optional(is.list(prose), "What the proposer takes for granted.")
  assumptions?: string[];
}

export class OutcomeInput extends GoalInput {
  @Optional(is.list(prose), "What a person must answer first.")
  clarifyingQuestions?: string[];
}

export function resolveOutcome(input: OutcomeInput): Outcome {
  const {
    goal,
    criteria = [],
    rewritesTests = [],
    scope,
    assumptions,
    clarifyingQuestions,
  } = input;
  return {
    goal,
    criteria: criteria.map(resolveCriterion),
    ...(rewritesTests.length > 0 && {
      rewritesTests: rewritesTests.map(normalizePath),
    }),
    ...(scope && { scope }),
    ...(assumptions && { assumptions }),
    ...(clarifyingQuestions && { clarifyingQuestions }),
  };
}

export class ItemInput implements ProposedItem {
  @Required(is.text(), "Its name, unique in the plan.", "writer")
  id!: string;

  @Required(is.text(), "What the agent is to do.", "Write the CSV writer")
  task!: string;

  @Optional(is.text(), "A short name. Default: the task's first line.")
  title?: string;

  @Optional(is.text(), "An open step of the workflow. Default: the first.")
  step?: string;

  @Optional(is.text(), "One of the roles that its step allows.")
  role?: string;

  @Optional(is.text(), "One of the phases that its step allows.")
  phase?: string;

  @Optional(is.text(), "An agent of the settings. Default: the first.")
  agent?: string;

  @Optional(
    is.list(is.text(), { max: LIMITS.candidates }),
    "In place of `agent`: agents that each do it on their own, and are each paid. One result is picked.",
  )
  candidates?: string[];

  @Optional(
    is.oneOf(PICKS),
    "Which candidate: the first that passes, the best by the checks (default), or a person's choice.",
  )
  pick?: PickRule;

  @Optional(
    is.list(is.text(), { max: LIMITS.items }),
    "The files, folders or globs that it changes.",
  )
  outputs?: string[];

  @Optional(
    is.list(is.text(), { max: LIMITS.items }),
    "The ids of the items that it waits for.",
  )
  dependsOn?: string[];

  @Optional(is.command(), "A command that must pass on its result.")
  check?: Command;

  @Optional(is.boolean(), "Whether it may run again by itself (default).")
  idempotent?: boolean;
}

export const itemList = is.list(is.shape(ItemInput), { max: LIMITS.items });

export const EXAMPLE_ITEMS: ItemInput[] = [
  { id: "writer", task: "Write the CSV writer" },
  { id: "route", task: "Add the route", dependsOn: ["writer"] },
];

export class PlanInput extends GoalInput {
  @Optional(
    is.textOr(is.shape(WorkflowInput)),
    "A workflow's id, or a definition.",
    "default",
  )
  workflow?: string | WorkflowInput;

  @Required(itemList, "The work.", EXAMPLE_ITEMS)
  items!: ItemInput[];
}
