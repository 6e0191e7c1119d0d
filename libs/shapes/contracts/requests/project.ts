import * as is from "../shape/is.js";
import type { PolicyRule, Role } from "../responses/project.js";
import { SettingsInput } from "../settings/settings.input.js";
import { Optional, Required } from "../shape/shape.js";
import { PageQuery } from "./page.js";

const name = is.text({ maxLength: 256 });
const repository = is.text({ maxLength: 2_048 });
const revision = is.integer({ max: 2 ** 31 - 1 });
const REVISION = "Refuses the change if the project's `revision` is another.";
const rule = is.oneOf(["allow", "deny", "ask"]);

class PolicyInput {
  @Optional(rule, "Adding a branch to the repository. Default allow.")
  publish?: PolicyRule;

  @Optional(rule, "Pushing to a remote. Default allow.")
  push?: PolicyRule;

  @Optional(rule, "Opening a pull request. Default allow.")
  pullRequest?: PolicyRule;

  @Optional(rule, "Merging a pull request. Default ask.")
  merge?: PolicyRule;

  @Optional(rule, "A tool call that changes the outside. Default allow.")
  tool?: PolicyRule;
}

class ProjectFields {
  @Optional(repository, "A path on the server, or a git URL. Needs an admin.")
  repository?: string;

  @Optional(is.shape(SettingsInput), "Each key given replaces the stored one.")
  settings?: SettingsInput;

  @Optional(
    is.shape(SettingsInput),
    "The repository's heddle.yaml, for runs that name no agent. Needs an admin.",
  )
  fileSettings?: SettingsInput;

  @Optional(is.boolean(), "Whether a proposer may not also approve.")
  separateApprover?: boolean;

  @Optional(is.shape(PolicyInput), "The rules for protected actions.")
  policy?: PolicyInput;
}

export class CreateProjectRequest extends ProjectFields {
  @Required(name, "What people call it.", "Demo")
  name!: string;
}

export class UpdateProjectRequest extends ProjectFields {
  @Optional(name, "What people call it.", "Demo")
  name?: string;

  @Optional(revision, REVISION)
  expectedRevision?: number;
}

export class RevisionQuery {
  @Optional(revision, REVISION)
  expectedRevision?: number;
}

export class DeleteProjectQuery {
  @Optional(name, "The project's name, without which nothing is deleted.")
  name?: string;
}

export class ProjectQuery extends PageQuery {
  @Optional(repository, "Only the projects of this path or URL.")
  repository?: string;
}

export class SetMemberRequest {
  @Required(
    is.oneOf(["owner", "contributor", "viewer"]),
    "A viewer reads, a contributor also runs, and an owner also manages.",
    "contributor",
  )
  role!: Role;

  @Optional(
    is.oneOf(["owner", "contributor", "viewer", "none"]),
    "Refuses the change if their role is another. `none` only adds.",
  )
  expectedRole?: Role | "none";
}

export class BudgetRequest {
  @Required(is.dollars(), "US dollars for each calendar month, in UTC.", 500)
  monthly!: number;
}

export class ScoreboardQuery {
  @Optional(
    is.integer({ min: 1, max: 3_660 }),
    "The days to cover, today included. Default 30.",
  )
  days?: number;
}
