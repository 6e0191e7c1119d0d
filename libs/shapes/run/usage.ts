import type { Problem } from "../errors/error.js";
import type { Agent } from "../settings/settings.js";
import { dollars } from "../text/figures.js";

/** Tokens, as a provider reported them. */
export interface Usage {
  /** Without the cache reads. */
  input: number;
  output: number;
  cacheRead: number;
}

/** What an agent reports of a call, which is all that its price follows from. */
export interface CallUsage extends Usage {
  /** The part of `input` that was written to a cache. */
  cacheWrite?: number;
  /** Missing where the agent does not say. */
  model?: string;
  /** Several calls together, whose size tells nothing of any one's context. */
  isSum?: boolean;
  /** The CLI's own figure, in US dollars. */
  cost?: number;
  /** Earlier tokens that had no price, and that `cost` covers too. */
  covers?: number;
}

/** Stands in for the usage of a call that was made, where none came back. */
export interface Estimate {
  estimated: number;
}

export type Spending = CallUsage | Estimate;

/** What counts against a run's budget. */
export function tokensOf({ input, output }: Usage): number {
  return input + output;
}

/** All that has a price. */
export function paidTokensOf(usage: Usage): number {
  return tokensOf(usage) + usage.cacheRead;
}

export function totalUsage(parts: readonly Usage[]): Usage {
  const total = { input: 0, output: 0, cacheRead: 0 };
  for (const { input, output, cacheRead } of parts) {
    total.input += input;
    total.output += output;
    total.cacheRead += cacheRead;
  }
  return total;
}

/** Whether the agent has any way to report usage or a limit. The others cost no query. */
export function isMetered({ runtime }: Agent): boolean {
  return runtime !== "command" && runtime !== "http";
}

/** An ACP agent is metered where it reports, but nothing obliges it to. */
export function unbudgetedAgents(agents: readonly Agent[]): string[] {
  return agents
    .filter((agent) => !isMetered(agent) || agent.runtime === "acp")
    .map(({ name }) => name);
}

export function budgetProblem(spent: number, limit: number): Problem {
  return {
    code: "token_budget",
    message: `The run has used ${spent} tokens, and its budget is ${limit}. An owner can raise it: resume the run with --tokens N.`,
  };
}

export function costProblem(spent: number, limit: number): Problem {
  return {
    code: "cost_budget",
    message: `The run has cost ${dollars(spent)}, and its budget is ${dollars(limit)}. An owner can raise it: resume the run with --cost N.`,
  };
}

export function monthlyProblem(spent: number, limit: number): Problem {
  return {
    code: "monthly_budget",
    message: `The project has cost ${dollars(spent)} this month, and its budget is ${dollars(limit)}. Resume the run next month, or once an owner has raised that with \`heddle budget N\`.`,
  };
}
