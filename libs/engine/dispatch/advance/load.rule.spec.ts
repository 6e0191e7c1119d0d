import { isOneRequest } from "./load.rule.js";

const agents = [
  { name: "far", runtime: "http" },
  { name: "near", runtime: "command" },
];

function orderWith({ settings, node, item, progress = {} } = {}) {
  return {
    run: { settings: { agents, ...settings } },
    node: { kind: "item", item: { agent: "far", ...item }, ...node },
    progress,
  };
}

test("an item for an http agent is one request", () => {
  expect(isOneRequest(orderWith())).toBe(true);
});

test.each([
  ["another runtime", { item: { agent: "near" } }],
  [
    "a fallback to one",
    { progress: { fallback: { planned: "far", agent: "near" } } },
  ],
  ["a check", { item: { check: "true" } }],
  ["a setup", { settings: { setup: "true" } }],
  ["a choice", { node: { candidates: [] } }],
  ["a person's unchecked work", { progress: { unchecked: {} } }],
  ["a platform step", { node: { kind: "platform" } }],
])("a send with %s is more, so it gets a real signal", (_, difference) => {
  expect(isOneRequest(orderWith(difference))).toBe(false);
});
