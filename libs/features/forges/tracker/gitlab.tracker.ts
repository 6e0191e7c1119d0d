import type { RemoteIssue } from "#shapes";
import { GitLabClient, type GitLabSettings } from "../gitlab/gitlab.client.js";
import { absentOn } from "../rules/forge.error.js";
import {
  type Absence,
  type CommentPage,
  COMMENTS_PER_PAGE,
  type IssueComment,
  type IssueDraft,
  type IssueEdit,
  type IssuePage,
  type IssueQuery,
  SEARCH_RESULTS,
  type Tracker,
  type TrackerOptions,
} from "./tracker.js";
import { issuesDisabled, shortTitle } from "./tracker.rule.js";

interface GitLabIssue {
  iid: number;
  title: string;
  description?: string | null;
  state: string;
  web_url: string;
  created_at?: string;
  updated_at?: string;
  author?: { username: string } | null;
  labels?: (string | { name: string })[];
  user_notes_count?: number;
  confidential?: boolean;
}

function issueOf(issue: GitLabIssue): RemoteIssue {
  const { iid: number, title, labels = [] } = issue;
  return {
    ...{ number, title, key: String(number), url: issue.web_url },
    body: (issue.description ?? "").replace(/^\u2060(?=\/)/gm, ""),
    state: issue.state === "closed" ? "closed" : "open",
    author: issue.author?.username ?? "",
    createdAt: issue.created_at ?? "",
    updatedAt: issue.updated_at,
    labels: labels.map((one) => (typeof one === "string" ? one : one.name)),
    commentCount: issue.user_notes_count,
    isConfidential: issue.confidential,
    blockersStamp: issue.updated_at,
  };
}

/** GitLab would carry out a line such as `/close`, as the token's user. It drops each `\r` first. */
function withoutQuickActions(text: string): string {
  return text.replace(/^(?=\/\r*\w+(\s|$))/gm, "\u2060");
}

export class GitLabTracker implements Tracker {
  /** A link updates an issue only through its note, and notes do that at most once a minute. */
  readonly stampLagMs = 60_000;
  private readonly api: GitLabClient["api"];
  private readonly projectId: string;

  private constructor(
    readonly settings: GitLabSettings,
    client: GitLabClient,
  ) {
    this.api = client.api;
    this.projectId = settings.repository;
  }

  static async open(
    settings: GitLabSettings,
    { signal }: TrackerOptions,
  ): Promise<Tracker> {
    return new GitLabTracker(
      settings,
      await GitLabClient.open(settings, signal),
    );
  }

  async identify(): Promise<number> {
    const project = await this.api.Projects.show(this.projectId);
    if (project.issues_access_level === "disabled")
      throw issuesDisabled(this.settings);
    return project.id;
  }

  async login(): Promise<string> {
    return (await this.api.Users.showCurrentUser()).username;
  }

  /** GitLab refuses a page beyond 50,000 issues, so the list by creation goes on from a time where it can. */
  async list({ order, since, next = "1" }: IssueQuery): Promise<IssuePage> {
    const [page, from = ""] = next.split(" ");
    const { data, paginationInfo } = await this.api.Issues.all({
      projectId: this.projectId,
      orderBy: `${order}_at`,
      sort: "asc",
      ...(since && { updatedAfter: since }),
      ...(from && { createdAfter: from }),
      page: Number(page),
      perPage: 100,
      showExpanded: true,
    });
    const last = data.at(-1);
    const onward =
      order === "created" && last && last.created_at !== from
        ? `1 ${last.created_at}`
        : `${paginationInfo.next} ${from}`.trim();
    return {
      issues: data.map(issueOf),
      last: last && { number: last.iid, updatedAt: last.updated_at },
      next: paginationInfo.next ? onward : undefined,
    };
  }

  async get(number: number): Promise<RemoteIssue | Absence> {
    const { projectId } = this;
    const issue = await this.api.Issues.show(number, { projectId }).catch(
      absentOn(404),
    );
    if (!issue) return "deleted";
    return issue.moved_to_id ? "transferred" : issueOf(issue);
  }

  async create({ title, body, label }: IssueDraft): Promise<RemoteIssue> {
    const rest = {
      description: withoutQuickActions(body),
      ...(label && { labels: label }),
    };
    return issueOf(
      await this.api.Issues.create(this.projectId, shortTitle(title), rest),
    );
  }

  async update(
    number: number,
    { title, body, state }: IssueEdit,
  ): Promise<RemoteIssue> {
    return issueOf(
      await this.api.Issues.edit(this.projectId, number, {
        title: title && shortTitle(title),
        description: body && withoutQuickActions(body),
        stateEvent: state && (state === "closed" ? "close" : "reopen"),
      }),
    );
  }

  /** Only GitLab's paid tiers have links that block. */
  async blockersOf(number: number): Promise<RemoteIssue[]> {
    const links = await this.api.IssueLinks.all(this.projectId, number);
    const blockers = links.filter((link) => link.link_type === "is_blocked_by");
    const own = blockers.length > 0 ? await this.identify() : undefined;
    return blockers.filter((link) => link.project_id === own).map(issueOf);
  }

  async comments(number: number, page: number): Promise<CommentPage> {
    const { data, paginationInfo } = await this.api.IssueNotes.all(
      this.projectId,
      number,
      {
        ...{ sort: "asc", orderBy: "created_at" },
        ...{ page, perPage: COMMENTS_PER_PAGE },
        showExpanded: true,
      },
    );
    return {
      comments: data
        .filter(({ system, internal }) => !system && !internal)
        .map(({ id, author, body }) => ({
          author: author.username,
          body,
          url: this.noteUrl(number, id),
        })),
      hasMore: Boolean(paginationInfo.next),
    };
  }

  async comment(number: number, body: string): Promise<IssueComment> {
    const { id } = await this.api.IssueNotes.create(
      this.projectId,
      number,
      withoutQuickActions(body),
    );
    return { body, url: this.noteUrl(number, id) };
  }

  async search(words: string[]): Promise<RemoteIssue[]> {
    const found = await this.api.Issues.all({
      projectId: this.projectId,
      search: words.join(" "),
      page: 1,
      perPage: SEARCH_RESULTS,
    });
    return found.map(issueOf);
  }

  close(): Promise<void> {
    return Promise.resolve();
  }

  private noteUrl(number: number, id: number): string {
    return `${this.settings.url}/${this.projectId}/-/issues/${number}#note_${id}`;
  }
}
