import type { Scoreboard } from "#contracts";
import { scoreTable } from "#shapes";
import { columnWidth, counted, type Line, styled } from "../terminal/line.js";

export function scoreboardLines({ days, scores, isCut }: Scoreboard): Line[] {
  const period = `the last ${counted(days, "day")}`;
  if (scores.length === 0)
    return [`No agent has worked on an item in ${period}.`];
  const { head, body: rows } = scoreTable(scores);
  const widths = head.map((name, at) =>
    columnWidth([name, ...rows.map((row) => row[at] ?? "")]),
  );
  const joined = (cells: string[]): string =>
    cells
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join("  ")
      .trimEnd();
  return [
    `${isCut ? "The latest items" : "Items"} in ${period}:`,
    [styled("bold", joined(head))],
    ...rows.map(joined),
  ];
}
