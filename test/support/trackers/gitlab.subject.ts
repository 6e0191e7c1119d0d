import { startFront } from "../forges/front.js";
import {
  GITLAB_TOKEN,
  keepForCheck,
  paged,
  PROJECT,
} from "../forges/gitlab.double.js";
import type { ForgeRequest } from "../forges/interceptions.js";
import { refusal, type Reply } from "../github/exchange.js";
import {
  IssueStore,
  type StoredIssue,
  type TrackerSubject,
} from "./subject.js";

const author = { username: "heddle" };
const ok = (body: unknown): Reply => ({ status: 200, body });

const shown = (issue: StoredIssue) => ({
  ...{ iid: issue.number, project_id: 7, author, labels: issue.labels },
  ...{ title: issue.title, description: issue.body || null },
  ...{ created_at: issue.createdAt, updated_at: issue.updatedAt },
  confidential: issue.confidential,
  state: issue.closed ? "closed" : "opened",
  web_url: `https://gitlab.example/${PROJECT}/-/issues/${issue.number}`,
});

/** GitLab's issue routes, written from its documentation. */
function answer(store: IssueStore, request: ForgeRequest): Reply {
  keepForCheck(request);
  const { method, path, query, body, token } = request;
  if (token !== GITLAB_TOKEN) return refusal(401, "401 Unauthorized");
  if (path === "/api/v4/user") return ok(author);
  if (path.endsWith(encodeURIComponent(PROJECT))) return ok({ id: 7 });
  if (body?.title?.length > 255) return refusal(400, "title is too long");
  const [, number, part] = /\/issues(?:\/(\d+))?(.*)/.exec(path) ?? [];
  const fields = {
    title: body?.title,
    body: body?.description?.replace(/^\/close$/m, ""),
    labels: body?.labels?.split(","),
    closed:
      /^\/close$/m.test(body?.description) ||
      (body?.state_event && body.state_event === "close"),
  };
  if (!number) {
    if (method === "POST") return ok(shown(store.add(fields)));
    const order = query.order_by === "updated_at" ? "updatedAt" : "createdAt";
    const found = store.issues
      .filter(
        ({ updatedAt }) =>
          Date.parse(updatedAt) >= Date.parse(query.updated_after ?? "1970"),
      )
      .filter(({ title }) => title.includes(query.search ?? ""))
      .sort((a, b) => a[order].localeCompare(b[order]));
    // A whole page, as sync's pace follows from it.
    return ok(found.map(shown));
  }
  const issue = store.issues[Number(number) - 1];
  if (!issue) return refusal(404, "404 Not found");
  if (part === "/links")
    return ok(
      [...issue.blockers].map((one) => ({
        ...shown(one),
        link_type: "is_blocked_by",
      })),
    );
  if (part === "")
    return ok(shown(method === "PUT" ? store.edit(issue, fields) : issue));
  if (method === "GET")
    return paged(
      issue.comments.map((one) => ({ ...one, author })),
      request,
    );
  const note = {
    id: String(issue.comments.length + 1),
    body: body.body,
    at: "",
  };
  store.edit(issue).comments.push(note);
  return ok(note);
}

export async function gitlabTracker(): Promise<
  TrackerSubject & { store: IssueStore }
> {
  const store = new IssueStore();
  const front = await startFront((request) => answer(store, request));
  process.env.TEST_GITLAB_TOKEN = GITLAB_TOKEN;
  const gitlab = {
    url: front.url,
    repository: PROJECT,
    tokenEnv: "TEST_GITLAB_TOKEN",
  };
  // Within a minute of an edit, a link leaves `updated_at` as it is.
  const block: TrackerSubject["block"] = (number, by, isBlocked) => {
    const issue = store.issues[number - 1];
    const { updatedAt } = issue;
    store.block(number, by, isBlocked);
    if (Date.now() - Date.parse(updatedAt) < 60_000)
      issue.updatedAt = updatedAt;
  };
  return { input: { gitlab }, front, block, store, close: front.close };
}
