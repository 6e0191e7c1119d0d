import type { TaskState } from "./task.js";

/** An issue as its tracker holds it. */
export interface RemoteIssue {
  number: number;
  /** `12` or `ENG-12` */
  key: string;
  url: string;
  title: string;
  body: string;
  state: TaskState;
  /** Undefined where the server names no authors. Empty for a user who is gone. */
  author?: string;
  createdAt: string;
  updatedAt?: string;
  labels: string[];
  commentCount?: number;
  /** Hidden from some who can read the repository and its pull requests. */
  isConfidential?: boolean;
  /** Changes whenever its blockers do. Undefined where it is known to have none. */
  blockersStamp?: string;
}
