import {
  conflict,
  type EditSource,
  type Task,
  type TaskContent,
  type TaskEvent,
} from "#shapes";

const FIELDS = ["title", "description", "state", "archived", "export"] as const;

export interface TaskEdit {
  expectedRevision: number;
  changes: Partial<TaskContent>;
  source: EditSource;
  /** The values that lost to an edit made here. The history keeps them. */
  lost?: Partial<TaskContent>;
}

export function requireRevision(task: Task, expected: number): void {
  if (task.revision === expected) return;
  throw conflict(
    "stale_revision",
    `The task is at revision ${task.revision}, not ${expected}. Read it again.`,
  );
}

/** An edit that changes nothing keeps the revision, and has an event only if a value lost. */
export function editTask(
  task: Task,
  { expectedRevision, changes, source, lost }: TaskEdit,
): { task: Task; event?: TaskEvent } {
  requireRevision(task, expectedRevision);
  const changed = FIELDS.filter(
    (field) => changes[field] !== undefined && changes[field] !== task[field],
  );
  const pick = (from: Partial<TaskContent>): Partial<TaskContent> =>
    Object.fromEntries(changed.map((field) => [field, from[field]]));
  const after = pick(changes);
  const hasLoss = Object.keys(lost ?? {}).length > 0;
  const event: TaskEvent = {
    type: "edited",
    source,
    before: pick(task),
    after,
    ...(hasLoss && { lost }),
  };
  if (changed.length === 0) return hasLoss ? { task, event } : { task };
  if (task.archived && after.archived !== false) {
    throw conflict("task_archived", "The task is archived. Restore it first.");
  }
  const revision = task.revision + 1;
  const edited = {
    ...task,
    ...after,
    ...acceptanceAfter(task, after, source),
    revision,
    refusal: null,
  };
  // A task that is to be done after all holds its dependents back again.
  if (edited.state === "open" && !edited.archived) edited.waivedBy = null;
  if (after.state === "open" && task.claim?.state === "completed")
    edited.claim = { ...task.claim, reopened: true };
  return { task: edited, event };
}

function acceptanceAfter(
  { proposedBy, accepted }: Task,
  { title, description }: Partial<TaskContent>,
  source: EditSource,
): Pick<Task, "proposedBy" | "accepted"> {
  switch (source) {
    case "model":
      return { proposedBy: source, accepted: null };
    case "issue": {
      // Those who may edit an issue that Heddle made need not be members.
      const isNewText = (title ?? description) !== undefined;
      return {
        proposedBy: proposedBy ?? (isNewText ? source : null),
        accepted,
      };
    }
    case "member":
      // A member vouches for the field that they wrote, and not for the rest of the text.
      return {
        proposedBy,
        accepted: accepted && {
          ...accepted,
          title: title ?? accepted.title,
          description: description ?? accepted.description,
        },
      };
  }
}
