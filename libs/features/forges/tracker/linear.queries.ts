import { type RemoteIssue, withMarker } from "#shapes";

export interface LinearIssue {
  id: string;
  number: number;
  identifier: string;
  url: string;
  title: string;
  description: string | null;
  createdAt: string;
  updatedAt: string;
  trashed: boolean | null;
  state: { type: string };
  team: { key: string };
  creator: { displayName: string } | null;
  labels: { nodes: { name: string }[] };
}

export interface LinearComment {
  id: string;
  body: string;
  url: string;
  createdAt: string;
  user: { displayName: string } | null;
}

export interface Connection<T> {
  nodes: T[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

/** A page of 100 costs about 4,000 of the 10,000 points that Linear allows a query. */
const ISSUE = `id number identifier url title description createdAt updatedAt trashed
  state { type } team { key } creator { displayName } labels(first: 30) { nodes { name } }`;
const PAGE = "pageInfo { hasNextPage endCursor }";

export const TEAM = `query Team($filter: TeamFilter!) { teams(filter: $filter) { nodes { id } } }`;

export const ISSUES = `query Issues($filter: IssueFilter!, $first: Int!, $after: String) {
  issues(filter: $filter, first: $first, after: $after, includeArchived: true) { nodes { ${ISSUE} } ${PAGE} } }`;

export const SEARCH = `query Search($term: String!, $filter: IssueFilter!, $first: Int!) {
  searchIssues(term: $term, filter: $filter, first: $first) { nodes { ${ISSUE} } } }`;

export const RELATIONS = `query Relations($id: String!, $after: String) { issue(id: $id) {
  inverseRelations(first: 25, after: $after) { nodes { type issue { ${ISSUE} } } ${PAGE} } } }`;

export const COMMENTS = `query Comments($id: String!, $after: String) { issue(id: $id) {
  comments(first: 100, after: $after) { nodes { id body url createdAt user { displayName } } ${PAGE} } } }`;

export const LABELS = `query Labels($filter: IssueLabelFilter!, $after: String) {
  issueLabels(filter: $filter, after: $after) { nodes { id isGroup team { id } } ${PAGE} } }`;

export const CREATE = `mutation Create($input: IssueCreateInput!) {
  issueCreate(input: $input) { issue { ${ISSUE} } } }`;

export const UPDATE = `mutation Update($id: String!, $input: IssueUpdateInput!) {
  issueUpdate(id: $id, input: $input) { issue { ${ISSUE} } } }`;

export const COMMENT = `mutation Comment($input: CommentCreateInput!) {
  commentCreate(input: $input) { comment { url } } }`;

const CLOSED = ["completed", "canceled", "duplicate"];

/** Linear has no hidden text, so an id stands for the marker. */
export function issueOf(issue: LinearIssue): RemoteIssue {
  const { number, title, url, createdAt, updatedAt } = issue;
  return {
    ...{ number, title, url, createdAt, updatedAt, key: issue.identifier },
    body: withMarker(issue.description ?? "", issue.id),
    state: CLOSED.includes(issue.state.type) ? "closed" : "open",
    author: issue.creator?.displayName ?? "",
    labels: issue.labels.nodes.map(({ name }) => name),
    blockersStamp: updatedAt,
  };
}
