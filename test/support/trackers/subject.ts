import type { FetchIssueRequest } from "#contracts";
import type { Interceptions } from "../forges/interceptions.js";

/** One repository or team on a tracker or its double. It has a label `agent`. */
export interface TrackerSubject {
  /** As in a project's settings. */
  input: FetchIssueRequest;
  front: Pick<Interceptions, "intercept" | "reset">;
  /** What comes before a number in a key. */
  prefix?: string;
  block(number: number, by: number, isBlocked: boolean): unknown;
  close(): unknown;
}

export interface StoredIssue {
  id: string;
  number: number;
  title: string;
  body: string;
  closed: boolean;
  labels: string[];
  confidential?: boolean;
  blockers: Set<StoredIssue>;
  comments: { id: string; body: string; at: string }[];
  createdAt: string;
  updatedAt: string;
}

/** What a double keeps, whatever its API. */
export class IssueStore {
  readonly issues: StoredIssue[] = [];

  add(fields: Partial<StoredIssue>): StoredIssue {
    const now = new Date().toISOString();
    const number = this.issues.length + 1;
    const issue = {
      ...{
        id: String(number),
        number,
        title: "",
        body: "",
        closed: false,
        labels: [],
      },
      ...{
        blockers: new Set<StoredIssue>(),
        comments: [],
        createdAt: now,
        updatedAt: now,
      },
    };
    this.issues.push(issue);
    return this.edit(issue, fields);
  }

  edit(issue: StoredIssue, fields: Partial<StoredIssue> = {}): StoredIssue {
    const given = Object.entries(fields).filter(
      ([, value]) => value !== undefined,
    );
    return Object.assign(issue, Object.fromEntries(given), {
      updatedAt: new Date().toISOString(),
    });
  }

  readonly block = (number: number, by: number, isBlocked: boolean) =>
    this.edit(this.issues[number - 1]).blockers[isBlocked ? "add" : "delete"](
      this.issues[by - 1],
    );
}
