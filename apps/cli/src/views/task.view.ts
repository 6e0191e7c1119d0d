import type { TaskHistoryEntry, TaskView } from "#contracts";
import { issueName, type TaskEvent } from "#shapes";
import {
  labelled,
  type Line,
  sections,
  spelledOut,
  type Style,
  styled,
  titled,
} from "../terminal/line.js";
import { localTime } from "./list.view.js";
import { shortId } from "./state.view.js";

function standingOf(task: TaskView): [string, Style] {
  const { run, evidence } = task;
  if (run?.state === "running") return ["running", "cyan"];
  if (task.reopened) return ["reopened", "yellow"];
  if (evidence)
    return [evidence.kind === "verified" ? "done" : evidence.kind, "green"];
  if (task.waivedBy) return ["waived", "dim"];
  if (task.archived) return ["archived", "dim"];
  if (task.state === "closed") return ["closed", "dim"];
  if (run) return [run.state, "red"];
  if (task.startError) return ["refused", "red"];
  if (task.missing[0]?.code === "task_unaccepted")
    return ["to accept", "yellow"];
  return task.ready ? ["ready", "green"] : ["waiting", "yellow"];
}

export function taskLine(task: TaskView): Line {
  const { id, title, issue, missing, run } = task;
  const [standing, style] = standingOf(task);
  const awaited = missing.flatMap(({ taskId }) =>
    taskId ? shortId(taskId) : [],
  );
  const notes = [
    issue &&
      `${issueName(issue)}${issue.state === "linked" ? "" : ` (${issue.state})`}`,
    awaited.length > 0 && `after ${awaited.join(", ")}`,
    run && `run ${shortId(run.runId)}`,
  ];
  return [
    styled("bold", shortId(id)),
    styled(style, `  ${standing.padEnd(9)}  `),
    spelledOut(title),
    styled("dim", `  ${notes.filter(Boolean).join("  ")}`),
  ];
}

/** A person accepts this text, so nothing in it is hidden. */
export function taskLines(
  task: TaskView,
  history: TaskHistoryEntry[] = [],
): Line[] {
  const { title, description, accepted, missing, startError } = task;
  const quote = (text: string): Line[] =>
    text ? labelled("  │ ", spelledOut(text.replaceAll("\r\n", "\n"))) : [];
  const isOutdated =
    accepted &&
    (accepted.title !== title || accepted.description !== description);
  const reasons = [...missing, ...(startError ? [startError] : [])];
  return sections(
    [taskLine(task), ...quote(description)],
    titled(
      "The issue has changed. Its run gets the text that was accepted:",
      isOutdated ? quote(`${accepted.title}\n${accepted.description}`) : [],
    ),
    reasons.flatMap(({ message }) => labelled("  - ", message)),
    titled(
      "History",
      history.map(({ at, by, event }) => [
        styled("dim", `  ${localTime(at)}  ${by}  `),
        summaryOf(event),
      ]),
    ),
  );
}

function summaryOf(event: TaskEvent): string {
  switch (event.type) {
    case "edited": {
      const changed = Object.keys(event.after).join(", ") || "nothing";
      const where = {
        member: "",
        issue: " from the issue",
        model: " through a model",
      }[event.source];
      const lost = event.lost
        ? `; overruled the issue's ${JSON.stringify(event.lost)}`
        : "";
      return `changed ${changed}${where}${lost}`;
    }
    case "linked":
      return `issue ${issueName(event.issue)} ${event.issue.state}`;
    case "dependency":
      return `${event.added ? "waits" : "no longer waits"} for ${shortId(event.on)}`;
    case "waiver":
      return event.waived ? "waived" : "waiver taken back";
    case "run":
      return `run ${shortId(event.runId)} ${event.state}`;
    default:
      return event.type;
  }
}
