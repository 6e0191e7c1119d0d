import type { Cost } from "../text/figures.js";
import { paidTokensOf, type Usage } from "./usage.js";

/** Tokens with what is known of their price. */
export interface Priced extends Usage {
  cost: number;
  /** The tokens that `cost` covers. */
  priced: number;
  /** The part of `cost` that is an estimate at list price. */
  listed: number;
}

/** Sums of fractions gather noise, far below the price of a token. */
export function roundedCost(dollars: number): number {
  return Math.round(dollars * 1e10) / 1e10;
}

/** `isWhole` is false where some work reported no tokens at all. */
export function costOf(parts: readonly Priced[], isWhole = true): Cost {
  if (!parts.some(({ priced }) => priced > 0)) return { cost: null };
  const isPartial =
    !isWhole || parts.some((one) => one.priced < paidTokensOf(one));
  return {
    cost: roundedCost(parts.reduce((sum, { cost }) => sum + cost, 0)),
    ...(isPartial && { costIsPartial: true }),
    ...(parts.some(({ listed }) => listed > 0) && { costIsEstimate: true }),
  };
}
