import * as is from "../shape/is.js";
import {
  type Approval,
  type Command,
  FINDING_CODES,
  type FindingCode,
  FORGE_KINDS,
  type Isolation,
  ISOLATIONS,
  LIMITS,
  type PlacementName,
} from "#shapes";
import { WorkflowInput } from "../plan/workflow.input.js";
import { AtMostParts, Optional, Required } from "../shape/shape.js";
import { WorkspaceInput } from "./access.input.js";
import { type AgentInput, agents } from "./agent.input.js";
import { CommitsInput } from "./commits.input.js";
import { GitHubInput } from "./github.input.js";
import { LimitsInput } from "./limits.input.js";
import { LinearInput } from "./linear.input.js";
import { imageName, KubernetesInput, placement } from "./placement.input.js";
import { GiteaInput, GitLabInput } from "./site.input.js";
import {
  McpServerInput,
  NotifyChannelInput,
  ServiceInput,
  SkillInput,
} from "./tools.input.js";

const approval = is.oneOf(["ask", "auto"]);

class ApprovalsInput {
  @Optional(approval, "Whether a person confirms the outcome. Default ask.")
  outcome?: Approval;

  @Optional(approval, "Whether a person confirms the plan. Default ask.")
  plan?: Approval;

  @Optional(approval, "Whether a person confirms a merge. Default ask.")
  merge?: Approval;

  @Optional(is.list(is.text()), "Tools that run without a confirmation card.")
  tools?: string[];

  @Optional(is.list(is.oneOf(FINDING_CODES)), "Findings to accept unasked.")
  findings?: FindingCode[];
}

class TestsInput {
  @Optional(
    is.list(is.text()),
    "Globs of what defines the checks, beside the usual tests and runner settings.",
  )
  files?: string[];

  @Optional(is.list(is.text()), "JUnit XML or TAP files that `check` writes.")
  reports?: string[];
}

class RegenerationInput {
  @Required(is.list(is.text()), "Globs of the files that the command makes.")
  files!: string[];

  @Required(is.command(), "Makes them again, at the root and without `setup`.")
  command!: Command;
}

class LandingInput {
  @Optional(
    is.integer({ min: 1, max: 64 }),
    "The checks that a queue runs at once. Default 4.",
  )
  concurrency?: number;
}

/** Settings as they are written. Parsed, they are plain JSON that parses to the same again. */
@AtMostParts(LIMITS.settingsParts)
export class SettingsInput {
  @Optional(agents, "Agents by name. The first is the default.", {
    echo: { runtime: "command", command: "cat", isolation: "remote" },
  })
  agents?: AgentInput[];

  @Optional(is.oneOf(ISOLATIONS), "How programs are confined. Default sandbox.")
  isolation?: Isolation;

  @Optional(imageName, "What `isolation: container` runs programs in.")
  image?: string;

  @Optional(placement, "Where programs and checks run. Default local.")
  placement?: PlacementName;

  @Optional(is.shape(KubernetesInput), "The pods of what is placed there.")
  kubernetes?: KubernetesInput;

  @Optional(is.command(), "Prepares a workspace.")
  setup?: Command;

  @Optional(is.list(is.text()), "Globs of all the files that `setup` reads.")
  setupInputs?: string[];

  @Optional(
    is.boolean(),
    "False runs `setup` in every workspace. Default true.",
  )
  reuseSetup?: boolean;

  @Optional(
    is.list(is.shape(RegenerationInput)),
    "Files that are made again, never merged.",
  )
  regenerate?: RegenerationInput[];

  @Optional(is.map(is.shape(ServiceInput)), "Run beside each agent and check.")
  services?: Record<string, ServiceInput>;

  @Optional(is.command(), "Must pass on the combined commit.")
  check?: Command;

  @Optional(is.shape(TestsInput), "For tests that Heddle does not find itself.")
  tests?: TestsInput;

  @Optional(is.shape(WorkspaceInput), "What setup, checks and agents all get.")
  workspace?: WorkspaceInput;

  @Optional(is.list(is.text()), "Globs that no attempt may change.")
  protect?: string[];

  @Optional(is.list(is.shape(WorkflowInput)), "The project's own workflows.")
  workflows?: WorkflowInput[];

  @Optional(is.shape(ApprovalsInput), "`auto` is an owner's standing approval.")
  approvals?: ApprovalsInput;

  @Optional(is.shape(LimitsInput), "The bounds of a run.")
  limits?: LimitsInput;

  @Optional(is.shape(CommitsInput), "Whose the delivered commits are.")
  commits?: CommitsInput;

  @Optional(is.shape(LandingInput), "The landing queue.")
  landing?: LandingInput;

  @Optional(is.map(is.shape(McpServerInput)), "MCP servers by name.")
  mcpServers?: Record<string, McpServerInput>;

  @Optional(is.map(is.shape(SkillInput)), "Skills by name.")
  skills?: Record<string, SkillInput>;

  @Optional(is.map(is.shape(NotifyChannelInput)), "Channels by name.")
  notify?: Record<string, NotifyChannelInput>;

  @Optional(
    is.text(),
    "The agent that turns a goal into a plan. Default: the first.",
  )
  coordinator?: string;

  @Optional(is.text(), "The agent to take as the first, and so as the default.")
  agent?: string;

  @Optional(is.text(), "The agent that reviews. Default: the coordinator.")
  reviewer?: string;

  @Optional(is.text(), "The agent that gets a failed check or review.")
  repair?: string;

  @Optional(is.shape(GitHubInput), "The repository on GitHub, and its login.")
  github?: GitHubInput;

  @Optional(is.shape(GiteaInput), "The repository on Gitea or Forgejo.")
  gitea?: GiteaInput;

  @Optional(is.shape(GitLabInput), "The project on GitLab.")
  gitlab?: GitLabInput;

  @Optional(is.shape(LinearInput), "The team whose issues are the project's.")
  linear?: LinearInput;
}

/** `upper` wins: by key inside limits, approvals, commits, tests, workspace and kubernetes, and by name among agents. */
export function mergeSettings(
  lower: SettingsInput,
  upper: SettingsInput,
): SettingsInput {
  const merged = { ...lower, ...withoutUndefined(upper) };
  for (const key of [
    "limits",
    "approvals",
    "commits",
    "tests",
    "workspace",
    "kubernetes",
  ] as const) {
    if (lower[key] && upper[key]) {
      merged[key] = { ...lower[key], ...withoutUndefined(upper[key]) };
    }
  }
  // A project has one forge, so naming another replaces it.
  if (FORGE_KINDS.some((kind) => upper[kind])) {
    for (const kind of FORGE_KINDS)
      if (!upper[kind]) Reflect.deleteProperty(merged, kind);
  }
  if (lower.agents && upper.agents) {
    const replaced = new Set(upper.agents.map((agent) => agent.name));
    const kept = lower.agents.filter((agent) => !replaced.has(agent.name));
    merged.agents = [...upper.agents, ...kept];
  }
  return merged;
}

function withoutUndefined(value: object): object {
  return Object.fromEntries(
    Object.entries(value).filter(([, field]) => field !== undefined),
  );
}
