import { jest } from "@jest/globals";
import { Logger } from "@nestjs/common";
import fc from "fast-check";
import { Database } from "#database";
import { contentOfIssue } from "#issue-sync";
import { markersIn, withMarker } from "#shapes";
import {
  type GitHubDouble,
  lostAnswer,
  lostRequest,
  rateLimit,
  refusal,
  startLightGitHub,
} from "../support/github.js";
import type { LightBackend } from "../support/github/light.backend.js";
import { SyncedProject, WRITE } from "../support/sync.js";
import { expectIdle, server } from "./fixture.js";

const FAULTS = {
  lostAnswer,
  lostRequest,
  limit: rateLimit(0),
  outage: () => refusal(502, ""),
};
const ROUTES = { create: /^POST/, edit: /^PATCH/, read: /^GET/ };

const side = fc.constantFrom("here", "there");
const field = fc.constantFrom("title", "description", "state");
const edit = fc.record({
  kind: fc.constant("edit"),
  side,
  field,
  pick: fc.nat(5),
});
const cycle = fc.record({
  kind: fc.constant("cycle"),
  fault: fc.constantFrom(...Object.keys(FAULTS)),
  route: fc.constantFrom(...Object.keys(ROUTES)),
  /** The transaction after which the cycle dies. A cycle often has fewer. */
  crash: fc.integer({ min: 2, max: 24 }),
  meanwhile: fc.option(edit),
});
const step = fc.oneof(
  fc.record({ kind: fc.constant("add"), side }),
  edit,
  cycle,
);
type Edit = typeof edit extends fc.Arbitrary<infer Value> ? Value : never;

/** Both sides, and what a person may expect of them. */
class World {
  made = 0;
  /** By task and field: the texts that were last written on each side. */
  readonly expected = new Map<string, string[]>();
  private texts = 0;

  constructor(
    readonly project: SyncedProject,
    readonly github: GitHubDouble<LightBackend>,
  ) {}

  async add(where: string): Promise<void> {
    const title = `Item ${++this.made}`;
    if (where === "here") await this.project.add(title);
    else this.github.backend.add({ title });
  }

  async edit({ side, field, pick }: Edit): Promise<void> {
    const [tasks, issues] = [
      await this.project.tasks(),
      await this.github.issues(),
    ];
    const issue = side === "there" ? issues[pick % issues.length] : undefined;
    const task =
      side === "here"
        ? tasks[pick % tasks.length]
        : tasks.find((t) => issue && t.issue?.number === issue.number);
    const state = (issue ?? task)?.state === "open" ? "closed" : "open";
    const value = field === "state" ? state : `Text ${++this.texts}`;
    if (issue) {
      const body = withMarker(value, markersIn(issue.body)[0]).replaceAll(
        "\n",
        "\r\n",
      );
      await this.github.api(
        "PATCH",
        `/issues/${issue.number}`,
        field === "description" ? { body } : { [field]: value },
      );
    } else if (task) await this.project.edit(task.id, { [field]: value });
    if (field === "state") return;
    if (!task) return void (issue && this.expected.clear());
    // An edit on GitHub loses only to one made here that had not been confirmed.
    const key = `${task.id} ${field}`;
    const rival = issue ? (this.expected.get(key)?.[0] ?? "") : value;
    this.expected.set(key, [rival, value]);
  }

  /** An owner looks on GitHub for each pending create, and finds none. */
  async settle(): Promise<void> {
    for (const { taskId } of (await this.project.status()).problems) {
      await this.project.settle(taskId, { outcome: "not_created" });
    }
  }
}

async function crashingCycle(world: World, after: number): Promise<boolean> {
  const { transaction } = Database.prototype;
  let left = after;
  const logged: string[] = [];
  jest
    .spyOn(Logger.prototype, "error")
    .mockImplementation((text) => void logged.push(String(text)));
  jest
    .spyOn(Database.prototype, "transaction")
    .mockImplementation(async function (this: Database, work) {
      // The worker's poll for due projects can come at any moment.
      const { stack = "" } = new Error();
      const inCycle =
        stack.includes("libs/features/issue-sync") &&
        !stack.includes("issue-sync.worker");
      const result = await transaction.call(this, work);
      if (inCycle && --left === 0) throw new Error("Crashed");
      return result;
    });
  const { status } = await server.admin.post(
    `${world.project.path}/issue-sync/cycles`,
  );
  jest.restoreAllMocks();
  expect(logged.filter((text) => !text.includes("Crashed"))).toEqual([]);
  expect(status).toBe(left === 0 ? 500 : 200);
  return left === 0;
}

test("after edits on both sides, lost answers, limits and crashes, the sides agree and stay quiet", async () => {
  const steps = fc.array(step, { minLength: 12, maxLength: 24 });
  let crashes = 0;
  await fc.assert(
    fc.asyncProperty(
      steps,
      fc.constantFrom(1, 3, 50),
      async (steps, maxItems) => {
        const github = await startLightGitHub();
        Object.assign(process.env, github.env);
        try {
          const project = await SyncedProject.create(server, github.settings, {
            maxItems,
          });
          const world = new World(project, github);
          for (const where of ["here", "there", "here"]) await world.add(where);
          for (const step of steps) {
            if (step.kind === "add") await world.add(step.side);
            else if (step.kind === "edit") await world.edit(step);
            else {
              const { route, fault, meanwhile } = step;
              github.reset();
              github.intercept(
                Reflect.get(ROUTES, route),
                Reflect.get(FAULTS, fault),
              );
              if (meanwhile)
                github.intercept(WRITE, (_, pass) =>
                  world.edit(meanwhile).then(pass),
                );
              if (await crashingCycle(world, step.crash)) crashes++;
            }
          }
          github.reset();
          await project.catchUp(60);
          await world.settle();
          await project.catchUp(60);

          const [tasks, issues] = [
            await project.tasks(),
            await github.issues(),
          ];
          expect(issues).toHaveLength(world.made);
          const known = issues.filter(
            ({ number, state, user }) =>
              state === "open" ||
              user.login !== "stranger" ||
              tasks.some((t) => t.issue?.number === number),
          );
          expect(
            tasks
              .map(({ issue, title, description, state }) => ({
                number: issue?.number ?? 0,
                title,
                description,
                state,
              }))
              .sort((a, b) => a.number - b.number),
          ).toEqual(
            known.map((issue) => ({
              number: issue.number,
              ...contentOfIssue(issue),
            })),
          );
          for (const task of tasks) {
            for (const field of ["title", "description"] as const) {
              expect(
                world.expected.get(`${task.id} ${field}`) ?? [task[field]],
              ).toContain(task[field]);
            }
          }
          await expectIdle(project, github);
        } finally {
          await github.close();
        }
      },
    ),
    {
      seed: 5,
      numRuns: Number(process.env.SYNC_RUNS ?? 8),
      endOnFailure: true,
    },
  );
  expect(crashes).toBeGreaterThan(0);
}, 600_000);
