import type { RemoteIssue, TaskState, TrackerSettings } from "#shapes";

/** Why a number gives no issue. */
export type Absence = "deleted" | "transferred" | "pull";

export interface IssueQuery {
  /** Oldest first, by this time. */
  order: "updated" | "created";
  /** Only those that were updated at this time or later. */
  since?: string;
  /** From the page before, of the same query. */
  next?: string;
  etag?: string;
}

/** Open and closed issues. A tracker that cannot list oldest first gives them all as one page. */
export interface IssuePage {
  issues: RemoteIssue[];
  /** The page's last entry, which may be a pull request. */
  last?: { number: number; updatedAt?: string };
  next?: string;
  etag?: string;
  /** The tracker's own time, as an HTTP date. */
  date?: string | null;
}

export interface IssueEdit {
  title?: string;
  body?: string;
  state?: TaskState;
}

export interface IssueDraft {
  title: string;
  body: string;
  /** Left out where the tracker has no such label and cannot make it. */
  label?: string;
}

export interface IssueComment {
  author?: string;
  body: string;
  url?: string;
}

export interface CommentPage {
  comments: IssueComment[];
  hasMore: boolean;
}

export const COMMENTS_PER_PAGE = 30;
export const SEARCH_RESULTS = 20;

/** The issues of one repository or team. Each call is sent once, and fails with a `HeddleError`. */
export interface Tracker {
  readonly settings: TrackerSettings;
  /** For this long after an edit, a change of blockers leaves the issue's stamp as it is. */
  readonly stampLagMs?: number;
  /** An id that a rename keeps, where the server tells it. Refuses where issues are off or hidden. */
  identify(): Promise<number | string | undefined>;
  /** The author of what it writes. Undefined where only a marker can tell its issues. */
  login(): Promise<string | undefined>;
  /** Undefined where the page still has the query's `etag`. */
  list(query: IssueQuery): Promise<IssuePage | undefined>;
  /** Call `identify` first: a repository that is renamed or hidden answers in the same ways. */
  get(number: number): Promise<RemoteIssue | Absence>;
  /** These two resolve to what the tracker stored, which may be a rewriting of what it was sent. */
  create(draft: IssueDraft): Promise<RemoteIssue>;
  update(number: number, edit: IssueEdit): Promise<RemoteIssue>;
  /** The issues of the same repository or team that block this one. */
  blockersOf(number: number): Promise<RemoteIssue[]>;
  /** Oldest first, from page 1. */
  comments(number: number, page: number): Promise<CommentPage>;
  comment(number: number, body: string): Promise<IssueComment>;
  search(words: string[]): Promise<RemoteIssue[]>;
  close(): Promise<void>;
}

export interface TrackerOptions {
  access: "read" | "write";
  signal?: AbortSignal;
}
