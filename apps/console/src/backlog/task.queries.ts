import { useQuery } from "@tanstack/react-query";
import { api, bodyOf, PROJECT, type Schema } from "../api/client.js";
import { type List, POLL_MS, useList } from "../api/queries.js";
import { visible } from "../ui/format.js";
import type { State } from "../ui/state.view.js";

export type Task = Schema["TaskView"];

export const TASKS = `${PROJECT}/backlog/tasks`;
export const TASK = `${TASKS}/{taskId}`;

export const COLUMNS = ["Not ready", "Ready", "Started", "Done"] as const;
const STATES = {
  "Not ready": "pending",
  Ready: "idle",
  Started: "running",
  Done: "completed",
} as const;

export function useTasks(
  projectId: string,
  filter: { archived?: boolean; search?: string } = {},
): List<Task> {
  const { archived = false, search = "" } = filter;
  return useList(
    ["tasks", projectId, archived, search],
    (page) =>
      api.GET(TASKS, {
        params: { path: { projectId }, query: { ...page, archived, search } },
      }),
    { whole: true, keepsPrevious: true },
  );
}

export function useBacklog(
  projectId: string,
): Schema["BacklogView"] | undefined {
  const params = { path: { projectId } };
  return useQuery({
    queryKey: ["backlog", projectId],
    queryFn: () => bodyOf(api.GET(`${PROJECT}/backlog`, { params })),
    refetchInterval: POLL_MS,
  }).data;
}

export function choiceOf({ id, title }: Task): {
  value: string;
  label: string;
} {
  return { value: id, label: visible(title) };
}

/** The text that a run would get, where that is not what the task now says. */
export function outdatedTextOf({
  accepted,
  title,
  description,
}: Task): Task["accepted"] {
  return accepted?.title === title && accepted.description === description
    ? undefined
    : accepted;
}

export function columnOf({
  run,
  state,
  ready,
  reopened,
}: Task): (typeof COLUMNS)[number] {
  if (run?.state === "running") return "Started";
  if (ready) return "Ready";
  return state === "closed" || (run?.state === "completed" && !reopened)
    ? "Done"
    : "Not ready";
}

export function stateOfTask(task: Task): State {
  const isSetAside = task.state === "closed" || task.archived;
  if (isSetAside && !task.evidence && task.run?.state !== "running")
    return "closed";
  return task.ready && task.run?.state === "failed"
    ? "failed"
    : STATES[columnOf(task)];
}
