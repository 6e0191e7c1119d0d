import type { AttemptView, RunSummary } from "#contracts";
import { dollars, tokensOf } from "#shapes";
import {
  abridged,
  columnWidth,
  counted,
  labelled,
  type Line,
  styled,
} from "../terminal/line.js";
import { shortId, styleOf } from "./state.view.js";

export type ListedRun = RunSummary & { project: string; repository?: string };

export function runListLines(runs: ListedRun[], isFiltered: boolean): Line[] {
  if (runs.length === 0)
    return [
      isFiltered
        ? "No run matches."
        : "No runs yet. `heddle run PLAN` starts one.",
    ];
  const width = columnWidth(runs.map(({ project }) => project));
  return runs.map(
    ({ runId, state, createdAt, project, goal = "", branch, landing }) => [
      styled("bold", shortId(runId)),
      styled(styleOf(state), `  ${state.padEnd(13)}`),
      styled("dim", `  ${localTime(createdAt)}  `),
      styled("cyan", `${project.padEnd(width)}  `),
      abridged(goal),
      styled("dim", branch ? `  ${branch}` : ""),
      landing ? `  ${landing.state}` : "",
    ],
  );
}

export function attemptLines(view: AttemptView): Line[] {
  const { attempt, state, startedAt, error, evidence, usage } = view;
  const tokens = usage ? `  ${counted(tokensOf(usage), "token")}` : "";
  const cost = usage?.cost === undefined ? "" : `  ${dollars(usage.cost)}`;
  return [
    [
      styled("bold", `Attempt ${attempt}${view.repair ? ", a repair" : ""}`),
      `  ${state === "pending" ? "under way" : state}`,
      view.agent ? `  ${view.agent}` : "",
      styled("dim", `  ${localTime(startedAt)}${tokens}${cost}`),
    ],
    ...(error ? labelled(`  ${error.code}: `, error.message) : []),
    ...(evidence?.summary ? labelled("  │ ", evidence.summary) : []),
  ];
}

/** Swedish dates read year-month-day, which sorts and means the same everywhere. */
const LOCAL_TIMES = {
  short: new Intl.DateTimeFormat("sv", {
    dateStyle: "short",
    timeStyle: "short",
  }),
  medium: new Intl.DateTimeFormat("sv", {
    dateStyle: "short",
    timeStyle: "medium",
  }),
};

/** `medium` has the seconds too. */
export function localTime(
  instant: string,
  style: keyof typeof LOCAL_TIMES = "short",
): string {
  return LOCAL_TIMES[style].format(new Date(instant));
}
