import {
  asVersion4,
  markersIn,
  present,
  type RemoteIssue,
  type TaskState,
  withMarker,
  withoutMarkers,
} from "#shapes";
import { ForgeError } from "../rules/forge.error.js";
import {
  type LinearClient,
  type LinearTeamSettings,
  openLinear,
} from "./linear.client.js";
import {
  COMMENT,
  COMMENTS,
  type Connection,
  CREATE,
  issueOf,
  ISSUES,
  LABELS,
  type LinearComment,
  type LinearIssue,
  RELATIONS,
  SEARCH,
  TEAM,
  UPDATE,
} from "./linear.queries.js";
import {
  type Absence,
  type CommentPage,
  type IssueComment,
  type IssueDraft,
  type IssueEdit,
  type IssuePage,
  type IssueQuery,
  SEARCH_RESULTS,
  type Tracker,
  type TrackerOptions,
} from "./tracker.js";
import { pageOfComments, shortTitle, wholePage } from "./tracker.rule.js";

async function allOf<T>(
  read: (after?: string) => Promise<Connection<T>>,
): Promise<T[]> {
  const all: T[] = [];
  for (let after: string | undefined; ;) {
    const { nodes, pageInfo } = await read(after);
    all.push(...nodes);
    if (!pageInfo.hasNextPage || !pageInfo.endCursor) return all;
    after = pageInfo.endCursor;
  }
}

/** One team's issues. A marker becomes the id of what it marks, so Linear itself refuses a duplicate. */
export class LinearTracker implements Tracker {
  private readonly ofTeam: { team: { key: { eq: string } } };
  private teamId?: string;

  private constructor(
    readonly settings: LinearTeamSettings,
    private readonly client: LinearClient,
  ) {
    this.ofTeam = { team: { key: { eq: settings.repository } } };
  }

  static async open(
    settings: LinearTeamSettings,
    { signal }: TrackerOptions,
  ): Promise<Tracker> {
    return new LinearTracker(settings, await openLinear(settings, signal));
  }

  async identify(): Promise<string> {
    type Answer = { teams: { nodes: { id: string }[] } };
    const filter = this.ofTeam.team;
    this.teamId ??= (await this.client.ask<Answer>(TEAM, { filter })).teams
      .nodes[0]?.id;
    if (this.teamId) return this.teamId;
    const message = `Linear shows no team ${this.settings.repository}. Check linear.team, and that the key can see it.`;
    throw new ForgeError("linear", "definitive", "not_found", message);
  }

  login(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  /** Linear's public API lists only newest first. */
  async list(query: IssueQuery): Promise<IssuePage> {
    const date = new Date().toUTCString();
    const all = await this.issues(
      query.since ? { updatedAt: { gte: query.since } } : {},
    );
    return wholePage(all.map(issueOf), query, date);
  }

  /** One that was moved to another team has another key, and counts as deleted. */
  async get(number: number): Promise<RemoteIssue | Absence> {
    const [issue] = await this.issues({ number: { eq: number } }, 1);
    return issue ? issueOf(issue) : "deleted";
  }

  async create({ title, body, label }: IssueDraft): Promise<RemoteIssue> {
    const teamId = await this.identify();
    const input = {
      id: markersIn(body).at(-1),
      teamId,
      title: shortTitle(title),
      description: withoutMarkers(body),
      labelIds: label ? await this.idsOf(label, teamId) : undefined,
    };
    type Answer = { issueCreate: { issue: LinearIssue } };
    return issueOf(
      (await this.client.ask<Answer>(CREATE, { input })).issueCreate.issue,
    );
  }

  async update(
    number: number,
    { title, body, state }: IssueEdit,
  ): Promise<RemoteIssue> {
    const input = {
      title: title && shortTitle(title),
      description: body && withoutMarkers(body),
      stateId: state && (await this.stateIdOf(state)),
    };
    type Answer = { issueUpdate: { issue: LinearIssue } };
    const variables = { id: this.keyOf(number), input };
    return issueOf(
      (await this.client.ask<Answer>(UPDATE, variables)).issueUpdate.issue,
    );
  }

  async blockersOf(number: number): Promise<RemoteIssue[]> {
    type Answer = {
      issue: {
        inverseRelations: Connection<{ type: string; issue: LinearIssue }>;
      };
    };
    const id = this.keyOf(number);
    const relations = await allOf(
      async (after) =>
        (await this.client.ask<Answer>(RELATIONS, { id, after })).issue
          .inverseRelations,
    );
    return relations
      .filter(
        ({ type, issue }) =>
          type === "blocks" &&
          !issue.trashed &&
          issue.team.key === this.settings.repository,
      )
      .map(({ issue }) => issueOf(issue));
  }

  async comments(number: number, page: number): Promise<CommentPage> {
    type Answer = { issue: { comments: Connection<LinearComment> } };
    const id = this.keyOf(number);
    const all = await allOf(
      async (after) =>
        (await this.client.ask<Answer>(COMMENTS, { id, after })).issue.comments,
    );
    const comments = all
      .toSorted((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt))
      .map((one) => ({
        author: one.user?.displayName,
        body: withMarker(one.body, one.id),
        url: one.url,
      }));
    return pageOfComments(comments, page);
  }

  async comment(number: number, body: string): Promise<IssueComment> {
    const marker = markersIn(body).at(-1);
    const input = {
      id: marker && asVersion4(marker),
      issueId: this.keyOf(number),
      body: withoutMarkers(body),
    };
    type Answer = { commentCreate: { comment: { url: string } } };
    const { commentCreate } = await this.client.ask<Answer>(COMMENT, { input });
    return { body, url: commentCreate.comment.url };
  }

  async search(words: string[]): Promise<RemoteIssue[]> {
    type Answer = { searchIssues: { nodes: LinearIssue[] } };
    const variables = {
      term: words.join(" "),
      filter: this.ofTeam,
      first: SEARCH_RESULTS,
    };
    return (
      await this.client.ask<Answer>(SEARCH, variables)
    ).searchIssues.nodes.map(issueOf);
  }

  close(): Promise<void> {
    return Promise.resolve();
  }

  private keyOf(number: number): string {
    return `${this.settings.repository}-${number}`;
  }

  private async issues(where: object, first = 100): Promise<LinearIssue[]> {
    type Answer = { issues: Connection<LinearIssue> };
    const filter = { ...this.ofTeam, ...where };
    const all = await allOf(
      async (after) =>
        (await this.client.ask<Answer>(ISSUES, { filter, first, after }))
          .issues,
    );
    return all.filter(({ trashed }) => !trashed);
  }

  /** The team's first state of that sort. Every team has one of each. */
  private async stateIdOf(state: TaskState): Promise<string> {
    const type = { eq: state === "closed" ? "completed" : "unstarted" };
    const { nodes } = await this.client.sdk.workflowStates({
      filter: { ...this.ofTeam, type },
    });
    const [first] = nodes.toSorted((a, b) => a.position - b.position);
    return present(first, `a ${type.eq} state`).id;
  }

  /** A label is the team's or the workspace's. A group of labels cannot be put on an issue. */
  private async idsOf(label: string, teamId: string): Promise<string[]> {
    const filter = { name: { eqIgnoreCase: label } };
    type Label = { id: string; isGroup: boolean; team: { id: string } | null };
    type Answer = { issueLabels: Connection<Label> };
    const all = await allOf(
      async (after) =>
        (await this.client.ask<Answer>(LABELS, { filter, after })).issueLabels,
    );
    return all
      .filter(
        ({ isGroup, team }) => !isGroup && (team?.id ?? teamId) === teamId,
      )
      .map(({ id }) => id)
      .slice(0, 1);
  }
}
