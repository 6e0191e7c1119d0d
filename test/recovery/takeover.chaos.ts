import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { PersonalCheckout } from "#git";
import { createTestDatabase } from "../support/database.js";
import {
  createRepository,
  removeTempFolders,
  tempFolder,
  TestRepository,
} from "../support/repository.js";
import { freePort } from "../support/port.js";
import { eventually, ok, TestRun } from "../support/run.js";
import { Fleet } from "./fleet.js";
import { around } from "./sweep.js";

afterEach(removeTempFolders);

const KINDS = [
  "steered submit",
  "submitted check",
  "steered comment",
  "repair",
  "plan.bound",
  "preview",
];

/** A request with bytes either way, sent again under its key until an instance answers. */
function transfer(fleet: Fleet, path: string, body?: Buffer) {
  const key = randomUUID();
  return eventually(async () => {
    const [server] = fleet.live;
    const headers = {
      authorization: `Bearer ${server?.admin.token}`,
      "idempotency-key": key,
    };
    const method = body ? "POST" : "GET";
    const answer = await fetch(`${server?.url}/api/v1${path}`, {
      method,
      headers,
      body,
    }).catch(() => undefined);
    if (answer && !answer.ok) throw new Error(await answer.text());
    return answer && Buffer.from(await answer.arrayBuffer());
  }, 240_000);
}

async function takeOver(
  fleet: Fleet,
  run: TestRun,
  files,
  message: string,
  query = "",
) {
  const path = `${run.root}/work/bundle${query}`;
  const work = new TestRepository(tempFolder());
  const local = new PersonalCheckout(work.directory);
  const { base, commit } = await local.create({ runId: run.id }, [
    await transfer(fleet, path),
  ]);
  work.commit(files, message);
  const answer = await transfer(
    fleet,
    path,
    await buffer(local.bundle(base, { from: commit })),
  );
  return new TestRun(
    fleet.client,
    run.project,
    JSON.parse(answer.toString()).runId,
  );
}

const reaches = (run: TestRun, wanted) =>
  eventually(async () => wanted(await run.status()), 240_000);
const fails = (run: TestRun) => reaches(run, ({ state }) => state === "failed");

/** Approves each gate, the preview's too, until the run has completed. */
function completes(run: TestRun) {
  return reaches(run, async (status) => {
    expect(status.state).not.toBe("failed");
    if (status.pendingGates.length > 0) await run.answer();
    return status.state === "completed" && status;
  });
}

it.each(["before", "after"])(
  "a run that people finish takes each of their changes once, with a crash %s every step of theirs",
  async (when) => {
    const points = around(KINDS).filter((point) => point.startsWith(when));
    const [ledger, starts] = ["crashes", "starts"].map((name) =>
      join(tempFolder(), name),
    );
    writeFileSync(ledger, "");
    const database = await createTestDatabase();
    const fleet = new Fleet(database, 1, {
      NODE_OPTIONS: `--import ${new URL("crash-points.js", import.meta.url)}`,
      CRASH_POINTS: points.join(),
      CRASH_LEDGER: ledger,
    });
    try {
      const repository = createRepository();
      const command = `echo $HEDDLE_ITEM_ID >> ${starts}; if [ $HEDDLE_ITEM_ID = comments ]; then echo polished > a.txt; else sh -ec "$HEDDLE_TASK"; fi`;
      const preview = {
        ...{
          id: "look",
          mode: "platform",
          gate: "preview",
          port: await freePort(),
        },
        command: [
          "node",
          "-e",
          "http.createServer((_, out) => out.end()).listen(process.env.PORT)",
        ],
      };
      const steps = [
        { id: "work", mode: "open" },
        { id: "test", mode: "platform", gate: "buildTest" },
        preview,
      ];
      const settings = {
        isolation: "checkout",
        agents: { shell: { runtime: "command", command } },
        check: "test ! -f a.txt",
        limits: { attempts: 1 },
        workflows: [{ id: "shown", steps }],
      };
      const project = ok(
        await fleet.client.post("/projects", {
          name: "Crash",
          repository: repository.directory,
          settings,
        }),
      );
      const items = [
        { id: "a", title: "A", task: "echo rough > a.txt" },
        {
          id: "b",
          title: "B",
          task: "echo bad > b.txt",
          check: "grep -q good b.txt",
        },
      ];
      const run = await TestRun.create(
        fleet.client,
        `/projects/${project.id}`,
        {
          ...{ dispatch: "continuous", confirm: true },
          plan: { goal: "Survive", workflow: "shown", items },
        },
      );
      await fails(run);
      await takeOver(fleet, run, { "b.txt": "good\n" }, "Result", "?item=b");
      await fails(run);
      const { id } = ok(
        await run.post("comments", { path: "a.txt", line: 1, text: "Polish" }),
      );
      ok(await run.post("comments/batches", { ids: [id] }));
      await fails(run);
      await takeOver(fleet, run, { "c.txt": "c\n" }, "Repair");
      await fails(run);
      ok(
        await run.act("revise_work_plan", {
          items,
          settings: { check: "true" },
        }),
      );
      ok(await run.answer());
      ok(await run.retry());
      await completes(run);
      const last = await completes(
        await takeOver(fleet, run, { "d.txt": "d\n" }, "Later"),
      );

      expect(repository.branches()).toEqual([last.branch, "main"]);
      expect(
        repository
          .git("log", "--reverse", "--format=%an: %s", `main..${last.branch}`)
          .split("\n"),
      ).toEqual([
        "Heddle: A",
        "Ada: B",
        "Heddle: Address review comments",
        "Ada: Repair",
        "Ada: Later",
      ]);
      expect(
        ok(await fleet.client.get(`${run.project}/runs`)).items,
      ).toHaveLength(2);
      expect(ok(await run.get("comments")).items).toMatchObject([
        { state: "changed" },
      ]);
      const started = readFileSync(starts, "utf8").trim().split("\n");
      expect(started.filter((one) => one !== "comments").sort()).toEqual([
        "a",
        "b",
      ]);
      expect(readFileSync(ledger, "utf8").trim().split("\n").sort()).toEqual(
        points.toSorted(),
      );
    } finally {
      await fleet.close();
      await database.drop();
    }
  },
  600_000,
);
