import { type Forge, openForge, verdictOf } from "#forges";
import { startFront } from "../support/forges/front.js";
import { githubSubject } from "../support/forges/github.subject.js";
import { FORK, gitlabSubject } from "../support/forges/gitlab.double.js";
import { removeTempFolders } from "../support/repository.js";
import { conformance } from "./conformance.cases.js";

afterAll(removeTempFolders);

conformance("GitHub", githubSubject);
conformance("GitLab", gitlabSubject);

describe("GitLab's own ways", () => {
  const purpose = { kind: "read" as const };
  const draft = { baseBranch: "main", title: "A", body: "" };
  let gitlab: Awaited<ReturnType<typeof gitlabSubject>>;
  let forge: Forge;

  beforeAll(async () => {
    gitlab = await gitlabSubject();
    forge = await openForge(gitlab.settings, { purpose });
  });
  afterEach(() => (gitlab.double.request = {}));
  afterAll(() => gitlab.close());

  async function verdict(branch: string, change: (number: number) => unknown) {
    await gitlab.push(branch, { [branch]: "one" });
    const { number } = await forge.createPull({ ...draft, branch });
    await change(number);
    const commit = gitlab.double.tipOf(branch);
    const pushed = {
      commit,
      previousCommit: "",
      baseBranch: "main",
      pushedAt: new Date(0),
    };
    return verdictOf(await forge.inspect(number, commit), pushed, Date.now());
  }

  it("never takes a fork's branch of the same name for its own, and opens one from its own fork", async () => {
    const fromFork = await openForge(
      { ...gitlab.settings, fork: FORK },
      { purpose },
    );
    const { number } = await fromFork.createPull({ ...draft, branch: "same" });
    expect(gitlab.front.sent(/^POST/)).toMatchObject([
      {
        path: expect.stringContaining("stranger%2Ftill"),
        body: { target_project_id: 7 },
      },
    ]);
    expect(await forge.findPull("same")).toBeUndefined();
    expect(await fromFork.findPull("same")).toMatchObject({ number });
  });

  it.each<[object, object]>([
    [{}, { kind: "ready" }],
    [{ detailed_merge_status: "not_approved" }, { on: "person" }],
    [{ detailed_merge_status: "a_rule_of_next_year" }, { on: "person" }],
    [
      { detailed_merge_status: "merge_time" },
      { reason: "the time that is set for its merge" },
    ],
    [{ detailed_merge_status: "checking" }, { on: "machine" }],
    [{ detailed_merge_status: "need_rebase" }, { kind: "behind" }],
    [{ state: "locked" }, { on: "machine" }],
    [{ user: { can_merge: false } }, { reason: "a maintainer to merge it" }],
    [
      { head_pipeline: { sha: "earlier", ref: "b", status: "failed" } },
      { kind: "ready" },
    ],
  ])("a merge request with %j gives %j", async (fields, expected) => {
    const branch = JSON.stringify(fields);
    expect(
      await verdict(branch, () => (gitlab.double.request = fields)),
    ).toMatchObject(expected);
  });

  it("repairs a request for changes once, and then waits for its reviewer", async () => {
    const repaired = async (number: number) => {
      await gitlab.review(number, {
        as: "member",
        approves: false,
        body: "No",
      });
      await gitlab.push("asked", { asked: "two" });
    };
    expect(await verdict("asked", repaired)).toMatchObject({
      reason: "member to review it again",
    });
  });
});

test.each<[number, object, string]>([
  [404, { message: "not found" }, "time"],
  [405, { message: "Please try again later" }, "time"],
  [405, { message: "User not allowed to merge PR" }, "person"],
  [405, { message: "The head branch is behind the base branch" }, "update"],
  [409, { message: "head out of date" }, "time"],
  [409, { message: "PushRejected without remote error message" }, "person"],
  [409, { Style: "merge", StdOut: "CONFLICT (content)", Err: {} }, "time"],
])(
  "Gitea's %i %j to a merge needs %s, whatever the repository's name",
  async (status, body, needs) => {
    const front = await startFront(({ method }) =>
      method === "GET" ? { status: 200, body: {} } : { status, body },
    );
    process.env.TEST_GITEA_TOKEN = "a-token-for-the-test";
    const forge = await openForge(
      {
        kind: "gitea",
        url: front.url,
        repository: "divergent/conflict",
        tokenEnv: "TEST_GITEA_TOKEN",
      },
      { purpose: { kind: "read" } },
    );
    await expect(
      forge.merge(1, "abc").finally(front.close),
    ).rejects.toMatchObject({ needs });
  },
);
