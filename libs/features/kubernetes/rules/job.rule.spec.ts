import type { V1Pod } from "@kubernetes/client-node";
import { endingOf, START_MS } from "./job.rule.js";

const NOW = Date.UTC(2030, 0);
const job = { metadata: { creationTimestamp: new Date(NOW) } };
const ending = (pod: V1Pod, now = NOW) => endingOf({ job, pods: [pod] }, now);
const inState = (state: object, phase = "Pending"): V1Pod => ({
  status: {
    phase,
    containerStatuses: [
      {
        name: "host",
        image: "i",
        imageID: "",
        ready: false,
        restartCount: 0,
        state,
      },
    ],
  },
});

test("a Job that has no pod yet, or a first failed pull, is waited for", () => {
  expect(endingOf({ job, pods: [] }, NOW)).toBeUndefined();
  expect(
    ending(inState({ waiting: { reason: "ErrImagePull" } })),
  ).toBeUndefined();
});

test("a pod that is being deleted has its grace period to save its work", () => {
  const pod = { metadata: { deletionTimestamp: new Date(NOW + 1_000) } };
  expect(ending(pod)).toBeUndefined();
  expect(ending(pod, NOW + 1_001)?.started?.status).toBe("interrupted");
});

test.each([
  [
    { status: { phase: "Failed", reason: "Evicted", message: "Low on disk" } },
    "(Evicted: Low on disk).",
  ],
  ...[
    "Pod ephemeral local storage usage exceeds the total limit of containers 50Mi. ",
    'Container host exceeded its local ephemeral storage limit "50Mi". ',
  ].map((message): [object, string] => [
    { status: { phase: "Failed", reason: "Evicted", message } },
    "resources.disk",
  ]),
  [
    inState({ terminated: { exitCode: 137, reason: "OOMKilled" } }, "Failed"),
    "resources.memory",
  ],
  [
    inState({ terminated: { exitCode: 1, message: "No module" } }, "Failed"),
    "exit code 1 (No module)",
  ],
  [inState({ terminated: { exitCode: 2 } }, "Running"), "exit code 2"],
])(
  "a lost pod is a cut only if its program had registered (%#)",
  (pod, words) => {
    const message = expect.stringContaining(words);
    expect(ending(pod)).toMatchObject({
      started: { status: "interrupted", error: { code: "pod_lost", message } },
      unstarted: { status: "deferred", blocker: { message } },
    });
  },
);

test("the time to start never ends work that has started", () => {
  const conditions = [
    { type: "PodScheduled", status: "False", message: "Insufficient cpu" },
  ];
  expect(ending({ status: { conditions } }, NOW + START_MS)).toEqual({
    unstarted: expect.objectContaining({
      blocker: {
        code: "pod_not_started",
        message: expect.stringContaining("Insufficient cpu"),
      },
    }),
  });
});
