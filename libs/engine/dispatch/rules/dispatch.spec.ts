import fc from "fast-check";
import { resolveSettings } from "#contracts";
import { usedBy } from "#rules/coordination";
import {
  carryOver,
  compilePlan,
  differenceOf,
  lossOf,
  Progress,
  startFrontier,
} from "#rules/maf-planner";
import {
  DEFAULT_WORKFLOW,
  pathMatcher,
  validatePlan,
  valueOrThrow,
} from "#shapes";
import { activityOf, endingOf } from "./ending.js";
import { join, receive, wake } from "./join.js";

const SEEDED = { seed: 20, numRuns: 200 };
const FILES = ["src/a.ts", "src/b.ts", "docs/a.md"];
const settings = valueOrThrow(
  resolveSettings({
    agents: ["x", "y"].map((name) => ({
      name,
      runtime: "command",
      command: name,
    })),
  }),
  "invalid",
);
const DONE = { status: "completed", evidence: {} };
const FAILED = {
  status: "failed",
  error: { code: "no", message: "No" },
  evidence: {},
};

const plans = fc
  .array(
    fc.record({
      after: fc.array(fc.nat(), { maxLength: 2 }),
      outputs: fc.subarray([...FILES, "src/"], { maxLength: 1 }),
    }),
    { minLength: 1, maxLength: 12 },
  )
  .map((items) =>
    items.map(({ after, outputs }, index) => ({
      id: `i${index}`,
      task: "Work",
      outputs,
      dependsOn:
        index === 0 ? [] : [...new Set(after.map((n) => `i${n % index}`))],
    })),
  );

function graphOf(items, confirmed) {
  return compilePlan(snapshotOf(items, confirmed));
}

function snapshotOf(items, confirmed) {
  const outcome = { goal: "Test", criteria: [] };
  const verdict = validatePlan({
    outcome,
    workflow: DEFAULT_WORKFLOW,
    items,
    settings,
    hasRepository: true,
    confirmed,
  });
  return valueOrThrow(verdict, "invalid");
}

function transitionOf(graph, concurrency = 4) {
  const limits = { ...settings.limits, concurrency };
  const progress = new Progress(graph);
  return {
    runId: "r",
    planId: "p",
    fence: 1,
    limits,
    now: 0,
    sending: true,
    progress,
    effects: [],
  };
}

/** Sends and joins until the run ends, or until `choices` are used up. */
function drive(transition, choices, outcomeOf, look = () => undefined) {
  const { progress } = transition;
  for (const choice of choices) {
    progress.passAutomatic();
    startFrontier(transition, 0);
    const running = [...progress.running];
    look(running);
    if (running.length === 0) return;
    const node = running[choice % running.length];
    join(transition, node, outcomeOf(node));
  }
}

const choices = fc.array(fc.nat(), { minLength: 40, maxLength: 40 });

it("never runs conflicting items together, nor an item before its dependencies, nor too many", () => {
  fc.assert(
    fc.property(
      plans,
      choices,
      fc.integer({ min: 1, max: 6 }),
      (items, order, concurrency) => {
        const transition = transitionOf(graphOf(items), concurrency);
        const { progress } = transition;
        drive(
          transition,
          order,
          () => DONE,
          (running) => {
            expect(running.length).toBeLessThanOrEqual(concurrency);
            const waitedFor = running.flatMap((node) =>
              progress.ancestorsOf(node),
            );
            expect(
              waitedFor.every(
                (node) => progress.of(node).state === "completed",
              ),
            ).toBe(true);
            for (const file of FILES) {
              const writers = running.filter(
                ({ item }) => item && pathMatcher(item.outputs)(file),
              );
              expect(writers.length).toBeLessThanOrEqual(1);
            }
          },
        );
        expect(endingOf(progress, null)).toEqual({ state: "completed" });
      },
    ),
    SEEDED,
  );
});

it("finishes all that does not depend on a failed item, and blocks the rest", () => {
  fc.assert(
    fc.property(plans, choices, fc.nat(), (items, order, pick) => {
      const transition = transitionOf(graphOf(items));
      const { progress } = transition;
      const broken = progress.graph.byId.get(`i${pick % items.length}`);
      drive(transition, order, (node) => (node === broken ? FAILED : DONE));
      const downstream = progress.descendantsOf([broken]);
      for (const node of progress.graph.nodes) {
        const state =
          node === broken
            ? "failed"
            : downstream.has(node)
              ? "blocked"
              : "completed";
        expect(progress.of(node).state).toBe(state);
      }
      expect(endingOf(progress, null).state).toBe("failed");
    }),
    SEEDED,
  );
});

it("restores from its deltas the progress that wrote them", () => {
  fc.assert(
    fc.property(plans, choices, fc.nat(20), (items, order, steps) => {
      const transition = transitionOf(graphOf(items));
      const { progress } = transition;
      const restored = new Progress(progress.graph);
      const store = () =>
        restored.replay(JSON.parse(JSON.stringify(progress.takeDelta())));
      drive(
        transition,
        order.slice(0, steps),
        (node) => (node.index % 5 === 4 ? FAILED : DONE),
        store,
      );
      store();
      const view = (one) =>
        one.graph.nodes.map((node) => [one.of(node), one.isReady(node)]);
      expect(view(restored)).toEqual(view(progress));
      expect(restored.nextReady()).toBe(progress.nextReady());
    }),
    SEEDED,
  );
});

it("keeps through a revision exactly the items that are not downstream of the change", () => {
  fc.assert(
    fc.property(plans, choices, fc.nat(), (items, order, pick) => {
      const transition = transitionOf(graphOf(items));
      drive(transition, order, () => DONE);
      const id = `i${pick % items.length}`;
      const graph = graphOf(
        items.map((item) =>
          item.id === id ? { ...item, task: "Other" } : item,
        ),
      );
      const carried = carryOver(transition, graph);
      const outdated = carried
        .descendantsOf([graph.byId.get(id)])
        .add(graph.byId.get(id));
      for (const node of graph.nodes) {
        expect(carried.of(node).state).toBe(
          outdated.has(node) ? "pending" : "completed",
        );
      }
    }),
    SEEDED,
  );
});

describe("a revision", () => {
  const someWay = fc.array(fc.nat(), { maxLength: 14 });
  /** Ids that sort before the plan's own, or after them. */
  const renamed = (items, prefix) =>
    items.map(({ id, dependsOn, ...rest }) => ({
      ...rest,
      id: prefix + id,
      dependsOn: dependsOn.map((other) => prefix + other),
    }));
  const additions = fc
    .tuple(plans, fc.constantFrom("a", "z"))
    .map(([items, prefix]) => renamed(items, prefix));

  it("that only adds items leaves every earlier item's inputs and progress as they are", () => {
    fc.assert(
      fc.property(plans, additions, someWay, (items, added, order) => {
        const confirmed = snapshotOf(items);
        const transition = transitionOf(compilePlan(confirmed));
        drive(transition, order, () => DONE);
        const { progress } = transition;
        const graph = graphOf([...added, ...items], confirmed);
        expect(differenceOf(progress, graph)).toMatchObject({
          changed: [],
          dependents: [],
        });
        const carried = carryOver(transition, graph);
        for (const { id } of items)
          expect(carried.of(graph.byId.get(id))).toEqual(
            progress.of(progress.graph.byId.get(id)),
          );
      }),
      SEEDED,
    );
  });

  it("still orders every overlap, and gives the same plan when it is proposed again", () => {
    fc.assert(
      fc.property(plans, additions, (items, added) => {
        const first = snapshotOf(items);
        expect(snapshotOf(items.toReversed(), first)).toEqual(first);
        const second = snapshotOf([...added, ...items], first);
        expect(snapshotOf([...items, ...added], second)).toEqual(second);
        const progress = new Progress(compilePlan(second));
        const nodes = progress.graph.nodes.filter(({ item }) => item);
        for (const file of FILES) {
          const rivals = nodes.filter(({ item }) =>
            pathMatcher(item.outputs)(file),
          );
          for (let i = 1; i < rivals.length; i++)
            expect(progress.itemsBefore(rivals[i]).has(rivals[i - 1])).toBe(
              true,
            );
        }
      }),
      SEEDED,
    );
  });

  it("names exactly the work that it discards, and discards only what rests on a change", () => {
    fc.assert(
      fc.property(plans, plans, someWay, fc.nat(), (items, other, order, n) => {
        const confirmed = snapshotOf(items);
        const transition = transitionOf(compilePlan(confirmed));
        drive(transition, order, () => DONE);
        const { progress } = transition;
        const at = n % items.length;
        const edited = { ...items[at], outputs: other[0].outputs, task: "New" };
        const graph = graphOf(
          [...items.with(at, edited), ...renamed(other, "a")],
          confirmed,
        );
        const loss = lossOf(progress, graph);
        const before = new Map(progress.nodes);
        const changed = progress.graph.byId.get(edited.id);
        const downstream = progress.descendantsOf([changed]).add(changed);
        const carried = carryOver(transition, graph);
        const lost = (state) =>
          confirmed.items
            .map(({ id }) => id)
            .filter((id) => before.get(id)?.state === state)
            .filter((id) => carried.of(graph.byId.get(id)).state !== state);
        expect(loss).toEqual({
          discarded: lost("completed"),
          stopped: lost("running"),
        });
        for (const id of [...loss.discarded, ...loss.stopped])
          expect(downstream.has(progress.graph.byId.get(id))).toBe(true);
      }),
      SEEDED,
    );
  });

  it("names an item that a merge conflict put after a changed one", () => {
    const items = ["a", "b"].map((id) => ({ id, task: "Work" }));
    const transition = transitionOf(graphOf(items));
    drive(transition, [0, 0], () => DONE);
    const { progress } = transition;
    progress.update(progress.graph.byId.get("b"), { after: ["a"] });
    const graph = graphOf(items.with(0, { id: "a", task: "New" }));
    expect(differenceOf(progress, graph).dependents).toEqual(["b"]);
    expect(lossOf(progress, graph).discarded).toEqual(["a", "b"]);
  });
});

it("stops sending an attempt that loses its host every time", () => {
  const transition = transitionOf(graphOf([{ id: "a", task: "Crash" }]));
  const [node] = startFrontier(transition, 0).started;
  let sends = 1;
  while (receive(transition, node, sends + 1)) sends++;
  expect(sends).toBe(10);
  expect(transition.progress.of(node)).toMatchObject({
    state: "failed",
    error: { code: "too_many_interruptions" },
  });
});

it("charges no wall time for a night asleep, nor for a clock that goes back", () => {
  const clock = { usedMs: 5_000, since: 1_000_000 };
  const hour = 3_600_000;
  expect(usedBy(clock, 1_010_000, hour)).toBe(15_000);
  expect(usedBy(clock, 1_000_000 + 8 * hour, hour)).toBe(125_000);
  expect(usedBy(clock, 0, hour)).toBe(5_000);
});

it("sends an item that is not idempotent whose timer was held by an instance that died", () => {
  const items = [{ id: "a", task: "Pay", idempotent: false }];
  const transition = transitionOf(graphOf(items));
  const [node] = startFrontier(transition, 0).started;
  join(transition, node, { status: "deferred" });
  expect(receive(transition, node, 2)).toBe(true);
  // The same claim comes again where the answer to its commit was lost.
  expect(receive(transition, node, 2)).toBe(true);
  expect(receive(transition, node, 3)).toBe(false);
  expect(transition.progress.of(node).state).toBe("indeterminate");
});

it("does not retry by itself an item that is not idempotent, however it failed", () => {
  const items = [{ id: "a", task: "Pay", idempotent: false }];
  const transition = transitionOf(graphOf(items));
  const [node] = startFrontier(transition, 0).started;
  join(transition, node, FAILED);
  expect(transition.progress.of(node).state).toBe("failed");
});

describe("work that is to be tried later", () => {
  const LATER = { status: "deferred" };
  const item = (id, agent) => ({ id, task: "Work", agent });
  const startedBy = (transition) =>
    startFrontier(transition, 0).started.map(({ id }) => id);

  it("leaves its place to other items, but a busy agent is not flooded", () => {
    const items = ["a", "b", "c"].map((id) => item(id, "x"));
    const transition = transitionOf(graphOf([...items, item("z", "y")]), 1);
    const { byId } = transition.progress.graph;
    for (const id of ["a", "b"]) {
      expect(startedBy(transition)).toEqual([id]);
      join(transition, byId.get(id), LATER);
    }
    expect(startedBy(transition)).toEqual(["z"]);

    expect(receive(transition, byId.get("a"), 1)).toBe(false);
    join(transition, byId.get("z"), DONE);
    expect(startedBy(transition)).toEqual(["a"]);
    expect(transition.progress.of(byId.get("a")).attempts).toBe(1);
  });

  it("keeps within the concurrency, and finishes, whatever waits and wakes", () => {
    const BLOCKED = { status: "blocked", blocker: FAILED.error };
    fc.assert(
      fc.property(plans, choices, fc.nat(2), (items, order, more) => {
        const transition = transitionOf(graphOf(items), more + 1);
        const { progress } = transition;
        for (let turn = 0; !progress.isComplete; turn++) {
          expect(turn).toBeLessThan(200);
          progress.passAutomatic();
          startFrontier(transition, 0);
          expect(activityOf(progress).working).toBeLessThanOrEqual(more + 1);
          const choice = order[turn] ?? 0;
          const running = [...progress.running];
          const node = running[choice % running.length];
          if (!node) continue;
          const { waiting } = progress.of(node).open;
          if (waiting === "timer") receive(transition, node, 1);
          else if (waiting) wake(transition, "person");
          else join(transition, node, [DONE, LATER, BLOCKED][choice % 3]);
        }
      }),
      { ...SEEDED, numRuns: 50 },
    );
  });

  it("is not sent again by a resume, once its agent has come up and accepted it", () => {
    const transition = transitionOf(graphOf([item("a")]));
    const [node] = startFrontier(transition, 0).started;
    const blocker = FAILED.error;
    join(transition, node, { ...LATER, blocker, isLasting: true });
    receive(transition, node, 1);
    join(transition, node, { status: "accepted" });
    transition.effects.length = 0;
    wake(transition, "person");
    expect(transition.effects).toEqual([]);
  });

  function refusalsUntilBlocked(deferral) {
    const transition = transitionOf(graphOf([item("a")]));
    const [node] = startFrontier(transition, 0).started;
    for (let count = 1; count < 1_000; count++) {
      join(transition, node, deferral);
      const { waiting, blocker } = transition.progress.of(node).open;
      if (waiting === "person") return [count, blocker.code];
      receive(transition, node, 1);
    }
  }

  it("waits for a person once its agent has refused it for the whole wall time", () => {
    const inAnHour = { ...LATER, retryAt: 3_600_000 };
    // Eight pauses that double, and then one a minute for eight hours.
    expect(refusalsUntilBlocked(LATER)).toEqual([488, "agent_busy"]);
    expect(refusalsUntilBlocked({ ...inAnHour, isRefusal: true })).toEqual([
      11,
      "agent_busy",
    ]);
    expect(refusalsUntilBlocked(inAnHour)).toBeUndefined();
  });
});
