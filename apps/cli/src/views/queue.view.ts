import type { QueueView, RunSummary } from "#contracts";
import type { RunLanding } from "#shapes";
import {
  abridged,
  labelled,
  type Line,
  sections,
  type Style,
  styled,
  titled,
} from "../terminal/line.js";
import { shortId } from "./state.view.js";

const STYLES: Record<RunLanding["state"], Style> = {
  queued: "dim",
  checking: "cyan",
  landed: "green",
  ejected: "red",
};

export function queueLines(queues: QueueView[]): Line[] {
  if (queues.length === 0)
    return ["No run waits to land. `heddle land RUN` queues one."];
  return sections(
    ...queues.map(({ target, runs }) => titled(target, landingRows(runs))),
  );
}

/** A reason that several runs share is given once, after the last of them. */
export function landingRows(runs: RunSummary[]): Line[] {
  return runs.flatMap(({ runId, goal = "", landing }, index): Line[] => {
    if (!landing) return [];
    const { error } = landing;
    const isRepeated =
      runs[index + 1]?.landing?.error?.message === error?.message;
    return [
      [
        styled("bold", `  ${shortId(runId)}  `),
        styled(STYLES[landing.state], landingWords(landing)),
        `  ${abridged(goal)}`,
      ],
      ...(error && !isRepeated
        ? labelled(`    ${error.code}: `, error.message)
        : []),
    ];
  });
}

/** For a run's status. */
export function landingLines({
  landing,
  stale,
}: {
  landing?: RunLanding;
  stale?: boolean;
}): Line[] {
  const error = landing?.error;
  const note = "Stale: its target has moved since it was checked.";
  return [
    ...(landing
      ? [["Landing: ", styled(STYLES[landing.state], landingWords(landing))]]
      : []),
    ...(error ? labelled(`${error.code}: `, error.message) : []),
    ...(stale && !landing ? [[styled("yellow", note)]] : []),
  ];
}

function landingWords({ state, target, commit, repair }: RunLanding): string {
  const link = { queued: "for", checking: "on", landed: "on", ejected: "from" };
  const at = commit ? ` at ${commit.slice(0, 10)}` : "";
  const repaired = repair ? `, with the repair ${shortId(repair)}` : "";
  return `${state} ${link[state]} ${target}${at}${repaired}`;
}
