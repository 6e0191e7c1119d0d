import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { startFront } from "../forges/front.js";
import type { ForgeRequest } from "../forges/interceptions.js";
import type { Reply } from "../github/exchange.js";
import {
  IssueStore,
  type StoredIssue,
  type TrackerSubject,
} from "./subject.js";

const KEY = "lin_api_secret0123456789";
const UUID_4 = /^.{14}4.{4}[89ab]/;
const PAGE_SIZE = 3;

export const linearError = (code: string): Reply => ({
  status: 400,
  body: { errors: [{ message: code, extensions: { code } }] },
});

const shown = (issue: StoredIssue) => ({
  ...{ id: issue.id, number: issue.number, identifier: `ENG-${issue.number}` },
  // Linear stores a document, and gives Markdown of its own making.
  ...{
    title: issue.title,
    description: issue.body.replace(/^- /gm, "* ") || null,
  },
  ...{ createdAt: issue.createdAt, updatedAt: issue.updatedAt },
  url: `https://linear.example/issue/ENG-${issue.number}`,
  state: { type: issue.closed ? "completed" : "unstarted" },
  team: { key: "ENG" },
  creator: { displayName: "heddle" },
  labels: { nodes: issue.labels.map((name) => ({ name })) },
});

function connection(all: unknown[], after = "0") {
  const end = Number(after) + PAGE_SIZE;
  const pageInfo = { hasNextPage: end < all.length, endCursor: String(end) };
  return { nodes: all.slice(Number(after), end), pageInfo };
}

/** Linear's operations by name, written from its schema. `npm run check:linear` holds the requests to that. */
function answer(store: IssueStore, { body, headers }: ForgeRequest): Reply {
  const file = process.env.LINEAR_REQUESTS_FILE;
  if (file) appendFileSync(file, `${JSON.stringify(body)}\n`);
  if (headers.authorization !== KEY) return linearError("AUTHENTICATION_ERROR");
  const {
    filter,
    after,
    term,
    input = {},
    id = input.issueId,
  } = body.variables;
  const issue = store.issues.find(({ number }) => `ENG-${number}` === id);
  const ids = store.issues
    .flatMap((one) => [one, ...one.comments])
    .map((one) => one.id);
  if (
    (id && !issue) ||
    ids.includes(input.id) ||
    (input.id && !UUID_4.test(input.id))
  )
    return linearError("INPUT_ERROR");
  const fields = {
    ...{ title: input.title, body: input.description, labels: input.labelIds },
    closed: input.stateId && input.stateId === "completed",
  };
  const made = { id: input.id ?? randomUUID() };
  const operations = {
    Team: () => ({
      teams: connection(filter.key.eq === "ENG" ? [{ id: "team" }] : []),
    }),
    workflowStates: () => ({
      workflowStates: connection([{ id: filter.type.eq, position: 1 }]),
    }),
    Labels: () => ({
      issueLabels: connection(
        [
          ...["ops", "web"].map((id) => ({ id, team: { id } })),
          { id: "group", isGroup: true },
          { id: filter.name.eqIgnoreCase },
        ],
        after,
      ),
    }),
    Issues: () => ({
      issues: connection(
        store.issues
          .filter(({ number }) => number === (filter.number?.eq ?? number))
          .filter(
            ({ updatedAt }) =>
              Date.parse(updatedAt) >=
              Date.parse(filter.updatedAt?.gte ?? "1970"),
          )
          .map(shown)
          .reverse(),
        after,
      ),
    }),
    Search: () => ({
      searchIssues: connection(
        store.issues.filter(({ title }) => title.includes(term)).map(shown),
      ),
    }),
    Relations: () => ({
      issue: {
        inverseRelations: connection(
          [...issue.blockers].map((one) => ({
            type: "blocks",
            issue: shown(one),
          })),
          after,
        ),
      },
    }),
    Comments: () => ({
      issue: {
        comments: connection(
          issue.comments
            .map((one) => ({ ...one, createdAt: one.at, url: one.id }))
            .reverse(),
          after,
        ),
      },
    }),
    Create: () => ({
      issueCreate: { issue: shown(store.add({ ...fields, ...made })) },
    }),
    Update: () => ({
      issueUpdate: { issue: shown(store.edit(issue, fields)) },
    }),
    Comment: () => {
      issue.comments.push({
        ...made,
        body: input.body,
        at: store.edit(issue).updatedAt,
      });
      return { commentCreate: { comment: { url: made.id } } };
    },
  };
  const [, name] = /(?:query|mutation) (\w+)/.exec(body.query);
  return { status: 200, body: { data: operations[name]() } };
}

export async function linearTracker(): Promise<TrackerSubject> {
  const store = new IssueStore();
  const front = await startFront((request) => answer(store, request));
  process.env.TEST_LINEAR_KEY = KEY;
  const linear = {
    team: "ENG",
    apiUrl: front.url,
    tokenEnv: "TEST_LINEAR_KEY",
  };
  return {
    input: { linear },
    front,
    prefix: "ENG-",
    block: store.block,
    close: front.close,
  };
}
