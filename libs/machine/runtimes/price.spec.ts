import { presetAgent } from "../../../test/support/agent-programs.js";
import { chargeOf } from "./price.js";

const CALL = {
  input: 2_000,
  cacheWrite: 1_000,
  cacheRead: 10_000,
  output: 100,
};
const LOCAL = "http://127.0.0.1:8080/v1";

test.each([
  [
    "each kind of token at its list price",
    { model: "claude-sonnet-4-5" },
    {},
    0.01125,
  ],
  [
    "a name with its provider",
    { model: "anthropic/claude-sonnet-4-5" },
    {},
    0.01125,
  ],
  [
    "the model that answered",
    { model: "sonnet" },
    { model: "claude-sonnet-4-5" },
    0.01125,
  ],
  [
    "a long context at its higher price",
    { model: "gemini-2.5-pro" },
    { input: 1e6, cacheRead: 0, output: 0 },
    2.5,
  ],
  [
    "a long sum of calls at the lower",
    { model: "gemini-2.5-pro" },
    { input: 1e6, cacheRead: 0, output: 0, isSum: true },
    1.25,
  ],
  [
    "the CLI's figure before the list",
    { model: "claude-sonnet-4-5" },
    { cost: 3 },
    3,
  ],
  [
    "the agent's price before both",
    { price: { input: 1, output: 10, cacheRead: 0 } },
    { cost: 3 },
    0.003,
  ],
  ["a price of nothing as nothing", { price: { input: 0, output: 0 } }, {}, 0],
])("prices %s", (_, agent, call, cost) => {
  expect(
    chargeOf(presetAgent("opencode", agent), { ...CALL, ...call })?.cost,
  ).toBeCloseTo(cost, 9);
});

test.each([
  [{}, {}],
  [{ model: "my-own" }, {}],
  [{ model: "nobody/nothing" }, {}],
  [{ model: "my-own", baseUrl: LOCAL }, { cost: 3 }],
])("knows no price for %j with %j", (agent, call) => {
  expect(
    chargeOf(presetAgent("claude", agent), { ...CALL, ...call }),
  ).toBeUndefined();
});

test.each([
  [1e6, true],
  [1e3, false],
])(
  "whether a sum of %d tokens, paid by the call, is an estimate: %s",
  (input, isEstimate) => {
    const agent = presetAgent("gemini", {
      model: "gemini-2.5-pro",
      baseUrl: "https://generativelanguage.googleapis.com",
    });
    expect(
      chargeOf(agent, { input, cacheRead: 0, output: 0, isSum: true }),
    ).toMatchObject({ isEstimate });
  },
);
