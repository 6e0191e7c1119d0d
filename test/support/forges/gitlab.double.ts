import { createHash } from "node:crypto";
import { appendFileSync } from "node:fs";
import { refusal, type Reply } from "../github/exchange.js";
import { startFront } from "./front.js";
import type { ForgeRequest } from "./interceptions.js";
import type { ForgeSubject, Review } from "./subject.js";

export const GITLAB_TOKEN = "glpat-secretToken0123456789";
export const PROJECT = "shop/team/till";
export const FORK = "stranger/till";

const PROJECT_IDS: Record<string, number> = { [PROJECT]: 7, [FORK]: 8 };
const USERS = {
  member: { id: 2, username: "member" },
  stranger: { id: 3, username: "stranger" },
};
const NOT_FOUND = refusal(404, "404 Not found");
/** Less than Heddle asks for, as a page of discussions can be. */
const PAGE_SIZE = 2;

interface MergeRequest {
  iid: number;
  state: string;
  source_branch: string;
  source_project_id: number;
  sha: string;
  merge_commit_sha?: string;
  reviewers: Map<string, object>;
  discussions: object[];
  versions: { id: number; head_commit_sha: string; created_at: string }[];
}

const ok = (body: unknown, status = 200): Reply => ({ status, body });

/** An empty entry is one that the token may not read, which GitLab takes out of a page that it has cut. */
export function paged(all: unknown[], { query }: ForgeRequest): Reply {
  const page = Number(query.page ?? 1);
  const body = all
    .slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)
    .filter(Boolean);
  const next = page * PAGE_SIZE < all.length ? String(page + 1) : "";
  return { status: 200, body, headers: { "x-next-page": next } };
}

/** The parts of GitLab's REST API that Heddle uses, written from its documentation. It has no git. */
export class GitLabDouble {
  readonly requests: MergeRequest[] = [];
  readonly pipelines = new Map<string, { status: string; log?: string }>();
  /** Fields that take the place of the usual ones. */
  project: object = {};
  request: object = {};
  readonly train: { number: number; commit: string }[] = [];
  private readonly branches = new Map<string, Record<string, string>>([
    ["main", {}],
  ]);
  private clock = 0;

  push(branch: string, files: Record<string, string>): string {
    this.branches.set(branch, { ...this.branches.get(branch), ...files });
    for (const one of this.requests)
      if (one.state === "opened" && one.source_branch === branch)
        this.addVersion(one);
    return this.tipOf(branch);
  }

  tipOf(branch: string): string {
    const content = JSON.stringify([branch, this.branches.get(branch)]);
    return createHash("sha1").update(content).digest("hex");
  }

  review(iid: number, { as, approves, body, comment }: Review): void {
    const request = this.requests[iid - 1];
    const note = (fields: object) => {
      const one = {
        ...this.stamp(),
        author: USERS[as],
        system: false,
        ...fields,
      };
      request.discussions.push({ notes: [one] });
    };
    if (comment) {
      const position = {
        head_sha: request.sha,
        new_path: comment.path,
        new_line: comment.line,
      };
      note({ body: comment.body, position });
    }
    note({ body });
    note({
      system: true,
      body: approves ? "approved this merge request" : "requested changes",
    });
    request.reviewers.set(as, {
      user: USERS[as],
      state: approves ? "approved" : "requested_changes",
    });
  }

  open(
    source_branch: string,
    source_project_id: number,
    fields: object = {},
  ): MergeRequest {
    const request = {
      ...{
        iid: this.requests.length + 1,
        state: "opened",
        sha: "",
        source_branch,
        source_project_id,
      },
      ...{ reviewers: new Map(), discussions: [], versions: [], ...fields },
    };
    this.addVersion(request);
    this.requests.push(request);
    return request;
  }

  readonly answer = (request: ForgeRequest): Reply => {
    keepForCheck(request);
    if (request.token !== GITLAB_TOKEN) return refusal(401, "401 Unauthorized");
    const [, name = "", rest] =
      /^\/api\/v4\/projects\/([^/]+)(.*)/.exec(request.path) ?? [];
    const id = Number(name) || PROJECT_IDS[decodeURIComponent(name)];
    if (!id) return refusal(404, "404 Project Not Found");
    const [, iid, part] = /\/merge_requests\/(\d+)(.*)/.exec(rest) ?? [];
    const found = this.requests[Number(iid) - 1];
    if (!iid) return this.ofProject(request, id, rest);
    if (!found || id !== PROJECT_IDS[PROJECT]) return NOT_FOUND;
    return rest.startsWith("/merge_trains")
      ? this.ofTrain(request, found)
      : this.ofRequest(request, found, part);
  };

  private ofProject(request: ForgeRequest, id: number, rest: string): Reply {
    const { method, query, body = {} } = request;
    const from = (branch: unknown) =>
      this.requests.filter((one) => one.source_branch === branch);
    const commits = [...this.pipelines.keys()];
    const [, key = ""] = /\/([0-9a-f]+)(?=\/|$)/.exec(rest) ?? [];
    switch (`${method} ${rest.replace(`/${key}`, key ? "/*" : "/")}`) {
      case "GET ":
        return ok({ id, default_branch: "main", ...this.project });
      case "GET /merge_requests":
        return paged(
          from(query.source_branch).reverse().map(this.view),
          request,
        );
      case "POST /merge_requests": {
        const isTaken = from(body.source_branch).some(
          (one) => one.state === "opened" && one.source_project_id === id,
        );
        if (isTaken)
          return ok(
            {
              message: [
                "Another open merge request already exists for this source branch",
              ],
            },
            409,
          );
        return ok(
          this.view(this.open(String(body.source_branch), id, body)),
          201,
        );
      }
      case "GET /members/all/*":
        return Number(key) === USERS.member.id
          ? ok({ access_level: 30 })
          : NOT_FOUND;
      case "GET /repository/commits/*/statuses": {
        const job = {
          id: commits.indexOf(key) + 1,
          name: "test",
          status: this.pipelines.get(key)?.status,
        };
        const allowed = {
          id: 999,
          name: "style",
          status: "failed",
          allow_failure: true,
        };
        return paged([allowed, job], request);
      }
      case "GET /jobs/*/trace": {
        const { log } = this.pipelines.get(commits[Number(key) - 1]) ?? {};
        return ok(
          `${log}\nsection_start:1:cleanup_file_variables\r\u001b[0KCleaning up\n`,
        );
      }
      default:
        return NOT_FOUND;
    }
  }

  private ofRequest(
    request: ForgeRequest,
    found: MergeRequest,
    part: string,
  ): Reply {
    switch (`${request.method} ${part}`) {
      case "GET ":
        return ok(this.view(found));
      case "PUT ":
        return ok(this.view(Object.assign(found, request.body)));
      case "GET /reviewers":
        return ok([...found.reviewers.values()]);
      case "GET /discussions":
        return paged([null, null, ...found.discussions], request);
      case "GET /versions":
        return ok(found.versions.toReversed());
      case "PUT /merge":
        if (found.state !== "opened" || this.conflicts(found))
          return refusal(405, "405 Method Not Allowed");
        if (request.body?.sha !== found.sha)
          return refusal(409, "SHA does not match HEAD of source branch");
        found.state = "merged";
        found.merge_commit_sha = this.push(
          "main",
          this.branches.get(found.source_branch) ?? {},
        );
        return ok(this.view(found));
      default:
        return NOT_FOUND;
    }
  }

  private ofTrain(
    { method, body }: ForgeRequest,
    { iid, sha }: MergeRequest,
  ): Reply {
    const car = this.train.find(({ number }) => number === iid);
    if (method === "GET") return car ? ok({ status: "fresh" }) : NOT_FOUND;
    if (body?.sha !== sha)
      return refusal(409, "SHA does not match HEAD of source branch");
    this.train.push({ number: iid, commit: sha });
    return ok([{ status: "idle" }], 201);
  }

  private readonly view = (one: MergeRequest): object => {
    const { sha, source_branch: ref } = one;
    const status = this.pipelines.get(sha)?.status;
    return {
      ...one,
      web_url: `https://gitlab.invalid/${PROJECT}/-/merge_requests/${one.iid}`,
      detailed_merge_status: this.conflicts(one) ? "conflict" : "mergeable",
      has_conflicts: this.conflicts(one),
      head_pipeline: status ? { id: 1, project_id: 7, sha, ref, status } : null,
      user: { can_merge: true },
      ...this.request,
    };
  };

  private conflicts({ source_branch }: MergeRequest): boolean {
    const main = this.branches.get("main") ?? {};
    const files = Object.entries(this.branches.get(source_branch) ?? {});
    return files.some(([path, text]) => (main[path] ?? text) !== text);
  }

  private addVersion(request: MergeRequest): void {
    request.sha = this.tipOf(request.source_branch);
    request.versions.push({ ...this.stamp(), head_commit_sha: request.sha });
  }

  private stamp() {
    return {
      id: ++this.clock,
      created_at: new Date(this.clock * 1000).toISOString(),
    };
  }
}

/** `npm run check:gitlab` compares these with GitLab's description of its API. */
export function keepForCheck({
  method,
  path,
  query,
  body,
}: ForgeRequest): void {
  const file = process.env.GITLAB_REQUESTS_FILE;
  if (file)
    appendFileSync(file, `${JSON.stringify({ method, path, query, body })}\n`);
}

export async function gitlabSubject(): Promise<
  ForgeSubject & { double: GitLabDouble }
> {
  const double = new GitLabDouble();
  const front = await startFront(double.answer);
  process.env.TEST_GITLAB_TOKEN = GITLAB_TOKEN;
  return {
    ...{ double, front },
    settings: {
      kind: "gitlab",
      url: front.url,
      repository: PROJECT,
      tokenEnv: "TEST_GITLAB_TOKEN",
    },
    push: async (branch, files) => double.push(branch, files),
    tipOfMain: async () => double.tipOf("main"),
    report: async (commit, state) =>
      double.pipelines.set(commit, {
        status: state === "passed" ? "success" : "running",
      }),
    failJob: async (commit, log) =>
      double.pipelines.set(commit, { status: "failed", log }),
    review: async (number, review) => double.review(number, review),
    closePull: async (number) => (double.requests[number - 1].state = "closed"),
    async withQueue(use) {
      double.project = {
        merge_trains_enabled: true,
        merge_pipelines_enabled: true,
      };
      await use().finally(() => (double.project = {}));
      return double.train;
    },
    close: async () => front.close(),
  };
}
