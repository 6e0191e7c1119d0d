import type * as Table from "@pydantic/genai-prices";
import { createRequire } from "node:module";
import { type Agent, type CallUsage, isMetered, type Price } from "#shapes";
import { usesLogin } from "./presets/preset.catalog.js";

const MILLION = 1_000_000;
const ROUNDING = 1e-9;
const SUBSCRIPTION_KEYS = ["CLAUDE_CODE_OAUTH_TOKEN", "CODEX_ACCESS_TOKEN"];

interface Charge {
  /** US dollars. */
  cost: number;
  /** At list price, which a subscription or another server may not charge. */
  isEstimate: boolean;
}

let loaded: typeof Table | undefined;

/** It is a megabyte, so only a process that prices a call loads it. */
function table(): typeof Table {
  return (loaded ??= createRequire(import.meta.url)(
    "@pydantic/genai-prices",
  ) as typeof Table);
}

/** The one that its settings name. A CLI may call it otherwise. */
export function modelOf(agent: Agent): string | undefined {
  return "model" in agent ? agent.model : undefined;
}

/** By the agent's `price`, or else the CLI's own figure, or else the list price. Undefined where none is known. */
export function chargeOf(agent: Agent, call: CallUsage): Charge | undefined {
  if (agent.price)
    return { cost: costAt(agent.price, call), isEstimate: false };
  const listed = listCostOf(agent, call);
  // A CLI guesses the price of a model that it does not know, such as a local one.
  const isGuess = listed === undefined && addressOf(agent) !== undefined;
  const cost = (isGuess ? undefined : call.cost) ?? listed;
  if (cost === undefined) return undefined;
  // Some calls of a sum may have had a long context, which costs more.
  const mayCostMore =
    call.isSum === true &&
    call.cost === undefined &&
    (listCostOf(agent, { ...call, isSum: false }) ?? 0) > cost + ROUNDING;
  return { cost, isEstimate: mayCostMore || !paysByCall(agent) };
}

/** Whether its calls can be expected to have a price, before it has made one. */
export function isPriced(agent: Agent): boolean {
  if (!isMetered(agent) || agent.runtime === "acp") return false;
  // These name their maker's model, or their own figure, as they work.
  if (agent.runtime === "preset" && !agent.baseUrl) return true;
  return chargeOf(agent, { input: 1, output: 1, cacheRead: 0 }) !== undefined;
}

function addressOf(agent: Agent): string | undefined {
  return "baseUrl" in agent ? agent.baseUrl : undefined;
}

function paysByCall(agent: Agent): boolean {
  const providerApiUrl = addressOf(agent);
  if (providerApiUrl)
    return table().findProvider({ providerApiUrl }) !== undefined;
  if (agent.runtime !== "preset") return agent.runtime === "model";
  const { pod, access } = agent;
  const keys = pod?.secrets.map(({ variable }) => variable) ?? access.env;
  if (keys.some((key) => SUBSCRIPTION_KEYS.includes(key))) return false;
  return pod !== undefined || !usesLogin(agent);
}

function costAt(price: Price, call: CallUsage): number {
  const written = Math.min(call.cacheWrite ?? 0, call.input);
  const millionths =
    (call.input - written) * price.input +
    written * (price.cacheWrite ?? price.input) +
    call.cacheRead * (price.cacheRead ?? price.input) +
    call.output * price.output;
  return millionths / MILLION;
}

function listCostOf(agent: Agent, call: CallUsage): number | undefined {
  const model = call.model ?? modelOf(agent);
  const found = model === undefined ? null : lookUp(agent, model, call);
  if (!found) return undefined;
  if (!call.isSum) return found.total_price;
  // A long context costs more, but a long sum of short ones does not.
  const [input, output, cacheRead, cacheWrite] = [
    "input",
    "output",
    "cache_read",
    "cache_write",
  ].map((kind) => {
    const rate = found.model_price[`${kind}_mtok`];
    return typeof rate === "object" ? rate.base : rate;
  });
  return input === undefined || output === undefined
    ? found.total_price
    : costAt({ input, output, cacheRead, cacheWrite }, call);
}

/** At the agent's own provider if that is known, or else at the one that the name gives or implies. */
function lookUp(
  agent: Agent,
  model: string,
  { input, output, cacheRead, cacheWrite = 0 }: CallUsage,
): Table.PriceCalculationResult {
  const { calcPrice, findProvider } = table();
  const usage = {
    input_tokens: input + cacheRead,
    output_tokens: output,
    cache_read_tokens: cacheRead,
    cache_write_tokens: Math.min(cacheWrite, input),
  };
  const isOpenAi = agent.runtime === "model" && !agent.baseUrl;
  const provider = findProvider(
    isOpenAi ? { providerId: "openai" } : { providerApiUrl: addressOf(agent) },
  );
  if (provider) return calcPrice(usage, model, { providerId: provider.id });
  const [, providerId, name = model] = /^([^/]+)\/(.+)$/.exec(model) ?? [];
  return calcPrice(usage, name, { providerId });
}
