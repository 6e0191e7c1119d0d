import { randomUUID } from "node:crypto";
import { resolveTracker } from "#contracts";
import { findComment, openTracker, type Tracker } from "#forges";
import {
  derivedId,
  trackerOf,
  ViolationList,
  withMarker,
  withoutMarkers,
} from "#shapes";
import type { Interceptor } from "../support/forges/interceptions.js";
import { refusal } from "../support/github/exchange.js";
import { createRepository } from "../support/repository.js";
import { eventually, ok, SHELL_SETTINGS } from "../support/run.js";
import type { TestServer } from "../support/server.js";
import { SyncedProject } from "../support/sync.js";
import type { TrackerSubject } from "../support/trackers/subject.js";

const PLANNER = { runtime: "command", command: `echo '{"goal": "Done"}'` };

/** What holds for every tracker. The tests share a project, and each has issues of its own. */
export function conformance(
  name: string,
  start: () => Promise<TrackerSubject>,
  serverOf: () => TestServer,
) {
  describe(`the tracker of ${name}`, () => {
    let subject: TrackerSubject;
    /** Plays the people who use the tracker. */
    let tracker: Tracker;
    let project: SyncedProject;

    beforeAll(async () => {
      subject = await start();
      const keys = resolveTracker(subject.input, "", new ViolationList());
      const settings = { ...SHELL_SETTINGS, agents: { planner: PLANNER } };
      tracker = await openTracker(trackerOf(keys), { access: "write" });
      const repository = createRepository({ "README.md": "Shop\n" }).directory;
      project = await SyncedProject.with(
        serverOf(),
        subject.input,
        { label: "agent" },
        { repository, settings },
      );
    }, 120_000);
    beforeEach(() => subject.front.reset());
    afterAll(() => subject.close());

    const open = async (title: string, label?: string) =>
      (await tracker.create({ title, body: "Text", label })).number;
    const taskOf = async (number: number) =>
      (await project.tasks()).find(({ issue }) => issue?.number === number);
    const syncUntil = <T>(holds: () => Promise<T>) =>
      eventually(async () => {
        expect(await project.cycle()).toMatchObject({ status: "completed" });
        return holds();
      });

    /** The next write is carried out, and its answer is lost. */
    function loseNextWrite() {
      let isLost = false;
      const lose: Interceptor = async ({ body }, pass) => {
        const reply = await pass();
        if (isLost || /^\s*query/.test(body?.query)) return reply;
        isLost = true;
        return "drop";
      };
      subject.front.intercept(/^POST/, lose, Infinity);
    }

    test("imports only the label's issues, and carries each field to the other side", async () => {
      const [number, other] = [
        await open("Wanted", "agent"),
        await open("Other"),
      ];
      const task = await syncUntil(() => taskOf(number));
      expect(task).toMatchObject({
        title: "Wanted",
        description: "Text",
        issue: { key: `${subject.prefix ?? ""}${number}` },
      });
      expect(await taskOf(other)).toBeUndefined();

      await tracker.update(number, { title: "Renamed there" });
      await project.edit(task.id, {
        description: "Changed here",
        state: "closed",
      });
      await syncUntil(
        async () => (await taskOf(number)).title === "Renamed there",
      );
      expect(await tracker.get(number)).toMatchObject({
        title: "Renamed there",
        body: expect.stringMatching(/^Changed here/),
        state: "closed",
      });
    });

    test("a task keeps its text where the tracker cuts, rewrites or would obey it", async () => {
      const text = {
        title: "t".repeat(300),
        description: "- one\n/close\n- two",
      };
      const { id } = await project.add(text.title, { ...text, export: true });
      const { number } = await syncUntil(
        async () => (await project.task(id)).issue,
      );
      expect(await tracker.get(number)).toMatchObject({
        state: "open",
        labels: ["agent"],
      });
      await tracker.update(number, { state: "closed" });
      await syncUntil(async () => (await project.task(id)).state === "closed");
      expect(await project.task(id)).toMatchObject(text);
    });

    test("a create whose answer is lost is found, and is not repeated", async () => {
      const { id } = await project.add("Lost");
      loseNextWrite();
      expect(await project.cycle()).toMatchObject({
        error: { code: "issue_sync_create_outcome_pending" },
      });
      await eventually(
        async () => (await project.cycle()) && (await project.task(id)).issue,
      );
      const { issues } = await tracker.list({ order: "created" });
      expect(issues.filter(({ title }) => title === "Lost")).toHaveLength(1);
      expect(
        (await project.tasks()).filter(({ title }) => title === "Lost"),
      ).toHaveLength(1);
    });

    test("a blocker becomes a dependency, whatever its label, until the tracker drops it", async () => {
      const [number, blocker] = [
        await open("Blocked", "agent"),
        await open("First"),
      ];
      const dependencies = async () =>
        (await project.task((await taskOf(number)).id)).dependsOn;
      await syncUntil(() => taskOf(number));
      await subject.block(number, blocker, true);
      const first = await syncUntil(() => taskOf(blocker));
      expect(await dependencies()).toEqual([first.id]);
      await subject.block(number, blocker, false);
      await syncUntil(async () => (await dependencies()).length === 0);
    });

    test("gives every blocker, through more than one page", async () => {
      const number = await open("Much blocked");
      const blockers = [];
      for (const title of "abcd") blockers.push(await open(title));
      for (const by of blockers) await subject.block(number, by, true);
      const found = await tracker.blockersOf(number);
      expect(new Set(found.map((one) => one.number))).toEqual(
        new Set(blockers),
      );
    });

    test("an issue is fetched by its key, and told once that its run has started and waits", async () => {
      const number = await open("Run me");
      const fetch = (key: string) =>
        project.client.post(
          `${project.path}/source-control/issues/${key}/fetch`,
        );
      for (const key of [`OPS-${number}`, "9999"])
        expect((await fetch(key)).body).toMatchObject({
          code: "issue_not_found",
        });
      const { taskId, revision } = ok(
        await fetch(`${subject.prefix ?? ""}${number}`),
      );
      const task = `${project.path}/backlog/tasks/${taskId}`;
      ok(
        await project.client.post(`${task}/accept`, {
          expectedRevision: revision,
        }),
      );
      loseNextWrite();
      const { runId } = ok(
        await project.client.post(`${task}/claim`, { base: "main" }),
      );
      const pending =
        "SELECT id FROM outbox_messages WHERE run_id = $1 AND kind = 'issueSync.notice'";
      const told = async () =>
        (await tracker.comments(number, 1)).comments.map(({ body }) =>
          withoutMarkers(body),
        );
      await eventually(
        async () =>
          (await told()).length > 1 &&
          (await serverOf().database.sql(pending, [runId])).length === 0,
      );
      expect(await told()).toEqual([
        expect.stringMatching(/has started/),
        expect.stringMatching(/waits for a person/),
      ]);
    });

    test("a comment is found by its marker, and an issue by its words", async () => {
      const number = await open("Zebra");
      const marker = derivedId("call", name);
      for (const text of ["One", "Two", "Three"])
        await tracker.comment(number, text);
      const { url } = await tracker.comment(number, withMarker("Four", marker));
      expect(await findComment(tracker, number, marker)).toMatchObject({ url });
      expect(await findComment(tracker, number, randomUUID())).toBeUndefined();
      await eventually(async () =>
        (await tracker.search(["Zebra"])).some((one) => one.number === number),
      );
    });

    test.each([
      [401, "unauthorized"],
      [503, "unavailable"],
      [429, "rate_limited"],
    ])("an answer of %d stops the cycle as %s", async (status, fault) => {
      const { kind } = tracker.settings;
      subject.front.intercept(/./, () => refusal(status, "No"), Infinity);
      expect(await project.cycle()).toMatchObject({
        status: "failed",
        error: { code: `${kind}_${fault}` },
      });
    });
  });
}
