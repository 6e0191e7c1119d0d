import type { JournalEvent, RunStatus } from "#contracts";
import type { StepState } from "#shapes";
import { columnWidth, type Line, styled } from "../terminal/line.js";
import { isScreen, remark, render } from "../terminal/output.js";
import { rowsOf } from "../views/candidates.view.js";
import { pullRequestLine } from "../views/pull-request.view.js";
import { type Row, rowLine } from "../views/state.view.js";
import { pauseLine } from "../views/usage.view.js";
import { isAtRest, type RunObserver } from "./watch.js";

interface Progress extends RunObserver {
  /** Says something without breaking the display. */
  note(line: Line): void;
  stop(): void;
}

export interface TimedRow extends Row {
  startedAt?: number;
  endedAt?: number;
}

export function startProgress(): Progress {
  return isScreen(process.stderr) ? new LiveProgress() : new PlainProgress();
}

function rowOf(event: JournalEvent): Row | undefined {
  if (event.type !== "item.state" && event.type !== "step.state") return;
  const { id, state, error, waiting, repairing } = event;
  // A step's number counts its repairs too, so it would mislead.
  const attempts = event.type === "item.state" ? event.attempt : undefined;
  return { id, state, attempts, error, waiting, repairing };
}

function newsOf(event: JournalEvent, status: RunStatus): Line | undefined {
  switch (event.type) {
    case "coordinator.state":
      if (event.error)
        return `The coordinator's attempt failed: ${event.error.message.split("\n", 1).join()}`;
      return event.state === "pending"
        ? `The coordinator works on the ${event.phase}.`
        : undefined;
    case "plan.edge":
      return `${event.to} now waits for ${event.from}: ${event.reason}`;
    case "agent.replaced":
      return `${event.item} goes on with ${event.to}: ${event.reason}.`;
    case "setup.wait":
      return event.isWaiting
        ? `${event.id} waits for setup or a first build.`
        : undefined;
    case "agent.paused":
      return pauseLine(event);
    case "coordinator.replied":
      return `The coordinator says: ${event.text.replaceAll(/\s+/g, " ")}`;
    case "run.state":
      // With no work left to finish, the gate itself comes next, or is answered unasked.
      return event.state === "blocked" &&
        !event.error &&
        !isAtRest(status) &&
        status.pendingGates.length > 0
        ? "A decision waits, so nothing new starts."
        : undefined;
    case "pullRequest.state":
      return pullRequestLine(event);
    default:
      return undefined;
  }
}

/** A line for each change, for a log file. */
class PlainProgress implements Progress {
  private width?: number;

  onStatus(status: RunStatus): void {
    const rows = rowsOf(status);
    const first = this.width === undefined;
    const width = (this.width = columnWidth(rows.map((row) => row.id)));
    if (!first) return;
    const started = rows.filter((row) => row.state !== "pending");
    remark(started.map((row) => rowLine(row, width)));
  }

  onEvent(event: JournalEvent, status: RunStatus): void {
    const row = rowOf(event);
    if (row) this.note(rowLine(row, this.width ?? 0));
    const news = newsOf(event, status);
    if (news) this.note(news);
  }

  note(line: Line): void {
    remark([line]);
  }

  stop(): void {}
}

const ERASE_ROW = "\x1b[2K";
const ERASE_BELOW = "\x1b[J";
/** The terminal then cuts long lines, so that each takes exactly one row. */
const NO_WRAP = "\x1b[?7l";
const WRAP = "\x1b[?7h";

/** A table that is drawn again in place. */
class LiveProgress implements Progress {
  private rows = new Map<string, TimedRow>();
  private drawnLines = 0;
  private readonly timer = setInterval(() => this.draw(), 100);

  onStatus(status: RunStatus): void {
    const known = this.rows;
    this.rows = new Map(
      rowsOf(status).map((row) => [
        row.id,
        {
          startedAt: row.state === "running" ? Date.now() : undefined,
          ...known.get(row.id),
          error: undefined,
          waiting: undefined,
          repairing: undefined,
          ...row,
        },
      ]),
    );
  }

  onEvent(event: JournalEvent, status: RunStatus): void {
    const news = newsOf(event, status);
    if (news) this.note(news);
    const row = rowOf(event);
    const known = row && this.rows.get(row.id);
    if (!known) return;
    const at = Date.parse(event.at);
    const running = row.state === "running";
    Object.assign(known, row, running ? { startedAt: at } : { endedAt: at });
  }

  note(line: Line): void {
    this.draw([line]);
  }

  stop(): void {
    clearInterval(this.timer);
    this.draw();
  }

  private draw(above: Line[] = []): void {
    const { stderr } = process;
    const height = (stderr.rows || 24) - 1;
    const frame = frameLines([...this.rows.values()], height, Date.now());
    const up = this.drawnLines > 0 ? `\x1b[${this.drawnLines}A` : "";
    const news = above.length > 0 ? ERASE_BELOW + render(stderr, above) : "";
    // Erasing row by row keeps old frames out of the scrollback of terminals that save a cleared screen.
    const rows = frame.map((line) => ERASE_ROW + render(stderr, [line]));
    const table = NO_WRAP + rows.join("") + WRAP;
    stderr.write(`${up}\r${news}${table}${ERASE_BELOW}`);
    this.drawnLines = frame.length;
  }
}

/** When not every row fits, the first of these get the room. */
const BY_INTEREST: StepState[] = [
  "running",
  "failed",
  "indeterminate",
  "pending",
  "blocked",
  "completed",
  "cancelled",
  "skipped",
];

/** At most `height` lines: the rows that matter most, in the plan's order, and the totals. */
export function frameLines(
  rows: TimedRow[],
  height: number,
  now: number,
): Line[] {
  if (rows.length === 0) return [];
  const groups = BY_INTEREST.map((state) => ({
    state,
    members: rows.filter((row) => row.state === state),
  })).filter(({ members }) => members.length > 0);
  const room = Math.max(height - 1, 0);
  const chosen = new Set(
    groups.flatMap(({ members }) => members.slice(0, room)).slice(0, room),
  );
  const shown = rows.filter((row) => chosen.has(row));
  const width = columnWidth(shown.map((row) => row.id));
  const totals = groups.map(
    ({ state, members }) => `${members.length} ${state}`,
  );
  return [
    ...shown.map((row) => rowLine(row, width, elapsed(row, now))),
    [styled("dim", `  ${totals.join(", ")}`)],
  ];
}

function elapsed({ state, startedAt, endedAt }: TimedRow, now: number): string {
  const end = state === "running" ? now : endedAt;
  if (!startedAt || !end || state === "pending") return "";
  const seconds = Math.max(end - startedAt, 0) / 1000;
  return seconds < 60
    ? `${seconds.toFixed(1)}s`
    : `${Math.floor(seconds / 60)}m ${Math.floor(seconds % 60)}s`;
}
