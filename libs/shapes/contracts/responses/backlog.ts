import type {
  Acceptance,
  IssueLink,
  Obstacle,
  Problem,
  Schedule,
  TaskClaim,
  TaskContent,
  TaskEvent,
  TaskEvidence,
} from "#shapes";
import type { Page } from "./page.js";

export interface TaskView extends TaskContent {
  id: string;
  /** The order of creation within the project. */
  position: number;
  /** Only an edit raises it. */
  revision: number;
  issue?: IssueLink;
  /** The text that its run gets, where an issue or a model proposed it. */
  accepted?: Acceptance;
  /** Only a promoted task has one. */
  origin?: { promotionId: string; runId: string; itemId: string };
  dependsOn: string[];
  ready: boolean;
  /** The first 20 reasons why it is not ready. */
  missing: Obstacle[];
  /** Its latest run. */
  run?: { runId: string; state: TaskClaim["state"] };
  evidence?: TaskEvidence;
  /** It is open again, though a run has done it. It starts only with `again`. */
  reopened?: true;
  waivedBy?: string;
  /** Why it could not start by itself. */
  startError?: Problem;
  createdBy: string;
  createdAt: string;
}

export type TaskPage = Page<TaskView>;

export interface TaskHistoryEntry {
  position: string;
  revision: number;
  by: string;
  at: string;
  event: TaskEvent;
}

export type TaskHistoryPage = Page<TaskHistoryEntry>;

export interface BacklogView {
  /** Each change of dependencies raises it. */
  graphRevision: number;
  autoStart?: { limit: number; by: string };
}

export interface PromotionView {
  id: string;
  tasks: { itemId: string; taskId: string }[];
}

export interface SchedulePreview {
  occurrences: string[];
}

/** What became of an occurrence: a run, or the reason why none started. */
export interface ScheduleFiring {
  at: string;
  runId?: string;
  error?: Problem;
}

export interface ScheduleView {
  id: string;
  name: string;
  schedule: Schedule;
  /** The goal of its runs. */
  goal: string;
  /** The user whose authority its runs have. */
  runAs: string;
  revision: number;
  enabled: boolean;
  nextAt?: string;
  last?: ScheduleFiring;
}

export type SchedulePage = Page<ScheduleView>;
