import type { Problem } from "../errors/error.js";
import type { Criterion, ProposedItem } from "../plan/plan.js";
import type { Workflow } from "../workflow/workflow.js";

export const TASK_STATES = ["open", "closed"] as const;
export type TaskState = (typeof TASK_STATES)[number];

export type TaskText = Pick<TaskContent, "title" | "description">;

/** What an edit can change, and what `revision` counts. */
export interface TaskContent {
  title: string;
  description: string;
  state: TaskState;
  archived: boolean;
  /** Marked to become an issue. */
  export: boolean;
}

export interface IssueLink {
  /** `owner/name`, or the key of a team on Linear. */
  repository: string;
  /** `12` or `ENG-12` */
  key: string;
  /** Its place in the repository or team. */
  number: number;
  url: string;
  state: "linked" | "deleted" | "transferred";
}

/** The text that a member vouched for. A proposed task's run gets no other. */
export interface Acceptance extends TaskText {
  by: string;
}

/** Where a promoted task came from, and what its run needs besides its text. */
export interface TaskOrigin {
  promotionId: string;
  runId: string;
  itemId: string;
  /** The goal of the whole plan. */
  goal: string;
  item: Omit<ProposedItem, "id" | "task" | "title" | "dependsOn">;
  criteria?: Criterion[];
  rewritesTests?: string[];
  /** Missing where it is the default one. */
  workflow?: Workflow;
}

/** Why the tasks that depend on this one may start. */
export type TaskEvidence =
  | { kind: "merged"; commit?: string }
  /** The commit that a landing queue moved its target to. */
  | { kind: "landed"; commit?: string }
  /** With no commit, the run added nothing to its base. */
  | { kind: "verified"; commit?: string };

/** The task's latest run. Only `running` holds the task. */
export interface TaskClaim {
  runId: string;
  state: "running" | "completed" | "failed" | "cancelled";
  /** What the run's base was made of, where that is more than the default branch. */
  inherited?: string[];
  evidence?: TaskEvidence;
  /** The task was reopened after this run had completed. */
  reopened?: true;
}

export interface Task extends TaskContent {
  id: string;
  projectId: string;
  /** The order of creation within the project. */
  position: number;
  revision: number;
  /** The project's change counter at the last change of content, acceptance or issue link. */
  change: number;
  issue: IssueLink | null;
  /** Who, other than a member, has had a hand in it. Such a task needs acceptance. */
  proposedBy: Exclude<EditSource, "member"> | null;
  accepted: Acceptance | null;
  origin: TaskOrigin | null;
  claim: TaskClaim | null;
  /** The owner who let its dependents start with no evidence. */
  waivedBy: string | null;
  /** Why it could not start by itself, when that was last tried. */
  refusal: (Problem & { at: string }) | null;
  createdBy: string;
  createdAt: string;
}

/** One entry of a task's history. */
export type TaskEvent =
  | { type: "created" | "imported" | "proposed" | "promoted" | "accepted" }
  | {
      type: "edited";
      source: EditSource;
      before: Partial<TaskContent>;
      after: Partial<TaskContent>;
      /** The issue's values that lost to an edit made here. */
      lost?: Partial<TaskContent>;
    }
  | { type: "linked"; issue: IssueLink }
  | { type: "dependency"; on: string; added: boolean }
  | { type: "waiver"; waived: boolean }
  | { type: "run"; runId: string; state: TaskClaim["state"] };

export type EditSource = "member" | "issue" | "model";

/** One reason why a task cannot start. `taskId` names the prerequisite, where one is the reason. */
export interface Obstacle extends Problem {
  taskId?: string;
}
