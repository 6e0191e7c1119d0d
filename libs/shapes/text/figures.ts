// Costs, times and scores as people read them. The console bundles this file too, so it imports nothing.

export interface Cost {
  /** US dollars. Null where no call had a known price. */
  cost: number | null;
  /** Some work has no known price, so `cost` is a lower bound. */
  costIsPartial?: boolean;
  /** Some of it is at list price, which a subscription or another server may not charge. */
  costIsEstimate?: boolean;
}

/** A small amount keeps two significant digits, so that it never reads as nothing. */
export function dollars(amount: number): string {
  return amount.toLocaleString("en-US", {
    style: "currency",
    currency: "USD",
    ...(amount > 0 && amount < 0.1 && { maximumSignificantDigits: 2 }),
  });
}

export function costText({
  cost,
  costIsPartial,
  costIsEstimate,
}: Cost): string {
  if (cost === null) return "cost unknown";
  const bound = costIsPartial ? "at least " : "";
  return `${bound}${dollars(cost)}${costIsEstimate ? " at list price" : ""}`;
}

export function duration(ms: number): string {
  if (ms < 1_000) return `${Math.max(0, Math.round(ms))}ms`;
  if (ms < 10_000) return `${(ms / 1_000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1_000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes}m ${seconds % 60}s`;
  const rest = minutes % 60 > 0 ? ` ${minutes % 60}m` : "";
  return `${Math.floor(minutes / 60)}h${rest}`;
}

interface ScoreFigures extends Cost {
  agent: string;
  model: string | null;
  firstPassed: number;
  firstAttempts: number;
  withFindings: number;
  attempts: number;
  medianMs: number | null;
  landed: number;
  costPerLanded: number | null;
}

const NONE = "–";

function rate(count: number, of: number): string {
  return of === 0
    ? NONE
    : `${count} of ${of} (${Math.round((100 * count) / of)}%)`;
}

const SCORE_COLUMNS: Record<string, (score: ScoreFigures) => string> = {
  Agent: ({ agent }) => agent,
  Model: ({ model }) => model ?? NONE,
  "First attempt passed": (one) => rate(one.firstPassed, one.firstAttempts),
  "With findings": (one) => rate(one.withFindings, one.attempts),
  "Median time": ({ medianMs }) =>
    medianMs === null ? NONE : duration(medianMs),
  Landed: ({ landed }) => String(landed),
  Each: ({ costPerLanded: cost, costIsPartial }) =>
    cost === null ? NONE : costText({ cost, costIsPartial }),
  "In all": costText,
};

export function scoreTable(scores: ScoreFigures[]): {
  head: string[];
  body: string[][];
} {
  const cells = Object.values(SCORE_COLUMNS);
  return {
    head: Object.keys(SCORE_COLUMNS),
    body: scores.map((score) => cells.map((cellOf) => cellOf(score))),
  };
}
