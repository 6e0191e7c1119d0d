import { openTracker } from "#forges";
import { startFront } from "../support/forges/front.js";
import { keepForCheck, paged } from "../support/forges/gitlab.double.js";
import { removeTempFolders } from "../support/repository.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { SyncedProject } from "../support/sync.js";
import { githubTracker } from "../support/trackers/github.subject.js";
import { gitlabTracker } from "../support/trackers/gitlab.subject.js";
import {
  linearError,
  linearTracker,
} from "../support/trackers/linear.subject.js";
import { conformance } from "./conformance.cases.js";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(async () => {
  await server.close();
  removeTempFolders();
});

conformance("GitHub", githubTracker, () => server);
conformance("GitLab", gitlabTracker, () => server);
conformance("Linear", linearTracker, () => server);

test("on GitLab, what is confidential is left out, and a link counts though the issue seems unchanged", async () => {
  const { input, store, block, close } = await gitlabTracker();
  const updatedAt = new Date(Date.now() - 30_000).toISOString();
  for (const title of ["Blocked", "First"])
    Object.assign(store.add({ title }), { updatedAt });
  store.add({ title: "A hole", confidential: true });
  const project = await SyncedProject.with(server, input, {}, {});
  await project.cycle();
  await project.cycle();
  for (const by of [2, 3]) block(1, by, true);
  await project.cycle();
  const tasks = await project.tasks();
  const [blocked, first] = ["Blocked", "First"].map((title) =>
    tasks.find((one) => one.title === title),
  );
  expect(tasks).toHaveLength(2);
  expect((await project.task(blocked.id)).dependsOn).toEqual([first.id]);

  const note = { id: "1", at: "", body: "For staff", internal: true };
  store.issues[0].comments.push(note);
  const tracker = await openTracker(
    { kind: "gitlab", ...input.gitlab },
    { access: "write" },
  );
  await tracker.comment(1, "/\rclose");
  expect((await tracker.comments(1, 1)).comments).toMatchObject([
    { body: "\u2060/\rclose" },
  ]);
  close();
});

test("GitLab's issues are all listed, though it refuses a deep page and some share a time", async () => {
  const all = Array.from({ length: 40 }, (_, at) => ({
    iid: at + 1,
    created_at: new Date(Math.floor(at / 5) * 1000).toISOString(),
  }));
  const front = await startFront((request) => {
    keepForCheck(request);
    const { page, created_after = "" } = request.query;
    if (Number(page) > 4) return { status: 405, body: {} };
    return paged(
      all.filter((one) => one.created_at >= created_after),
      request,
    );
  });
  process.env.TEST_GITLAB_TOKEN = "a-token-for-the-test";
  const tracker = await openTracker(
    {
      kind: "gitlab",
      url: front.url,
      repository: "a/b",
      tokenEnv: "TEST_GITLAB_TOKEN",
    },
    { access: "write" },
  );
  const seen = new Set<number>();
  try {
    let next: string | undefined;
    do {
      const page = await tracker.list({ order: "created", next });
      for (const { number } of page.issues) seen.add(number);
      next = page.next;
    } while (next);
  } finally {
    front.close();
  }
  expect([...seen]).toEqual(all.map(({ iid }) => iid));
});

test("Linear's errors are told by their codes, whatever the status", async () => {
  const { input, front, close } = await linearTracker();
  const { apiUrl, tokenEnv } = input.linear;
  const tracker = await openTracker(
    { kind: "linear", repository: "ENG", apiUrl, tokenEnv },
    { access: "write" },
  );
  front.intercept(/./, () => linearError("RATELIMITED"));
  await expect(tracker.get(1)).rejects.toMatchObject({
    code: "linear_rate_limited",
    outcome: "transient",
  });
  const now = Date.parse("2026-01-01T00:00:00Z");
  const headers = {
    date: new Date(now).toUTCString(),
    "x-ratelimit-requests-remaining": "7",
    "x-ratelimit-requests-reset": String(now + 900_000),
    "x-ratelimit-complexity-remaining": "0",
    "x-ratelimit-complexity-reset": String(now + 300_000),
  };
  front.intercept(/./, () => ({ ...linearError("RATELIMITED"), headers }));
  await expect(tracker.get(1)).rejects.toMatchObject({ retryAfterMs: 301_000 });
  for (const [type, status, code] of [
    ["lock timeout", 400, "linear_unavailable"],
    ["network error", 400, "linear_unavailable"],
    ["usage limit exceeded", 200, "linear_forbidden"],
  ] as const) {
    const extensions = { type, userPresentableMessage: "The reason" };
    front.intercept(/./, () => ({
      status,
      body: { errors: [{ message: "Error", extensions }] },
    }));
    await expect(tracker.get(1)).rejects.toMatchObject({
      code,
      message: expect.stringContaining("The reason"),
    });
  }
  front.intercept(/./, () => ({ ...linearError("INTERNAL"), status: 200 }), 2);
  await expect(tracker.get(1)).rejects.toMatchObject({ outcome: "transient" });
  await expect(tracker.comment(1, "Hi")).rejects.toMatchObject({
    outcome: "unknown",
  });
  close();
});
