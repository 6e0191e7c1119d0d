import { stringify } from "yaml";
import type { Schema } from "../api/client.js";
import { refusal } from "../api/error.js";
import { type NewRun, sendFile } from "../editor/file.js";

type PlanInput = NonNullable<NewRun["plan"]>;
export type Proposal = Pick<Schema["PlanView"], "outcome" | "plan">;

/** A revision has no place for settings or a workflow. They are refused, since they would be lost. */
export function sendRevision<Result>(
  text: string,
  send: (plan: PlanInput) => Promise<Result>,
): Promise<Result> {
  return sendFile("plan", text, ({ plan, settings }) => {
    const message = "A revision takes no settings and no workflow.";
    const issues = Object.keys({
      ...settings,
      ...(plan?.workflow && { workflow: true }),
    }).map((path) => ({ code: "unknown_key", path, message }));
    if (!plan || issues.length > 0) throw refusal(message, issues);
    return send(plan);
  });
}

/** Whether Heddle made the title from the start of the task, and would make it again. */
function isDerived({ title, task }: Schema["PlanItem"]): boolean {
  const [first = ""] = task.trimStart().split("\n", 1);
  const line = first.replace(/\p{Cc}+/gu, " ").trim();
  return title.endsWith("…")
    ? line.startsWith(title.slice(0, -1))
    : line === title;
}

function unlessEmpty<Entry>(list: Entry[]): Entry[] | undefined {
  return list.length > 0 ? list : undefined;
}

/** The items as their proposer would write them, without what Heddle added. */
export function itemsOf(plan: Proposal["plan"]): PlanInput["items"] {
  const added = new Set(
    plan.addedEdges.map(({ from, to }) => `${from}\n${to}`),
  );
  const open = new Set(
    plan.steps.filter(({ mode }) => mode === "open").map(({ id }) => id),
  );
  return plan.items
    .filter(({ step }) => open.has(step))
    .map((item) => ({
      ...item,
      title: isDerived(item) ? undefined : item.title,
      outputs: unlessEmpty(item.outputs),
      dependsOn: unlessEmpty(
        item.dependsOn.filter((id) => !added.has(`${id}\n${item.id}`)),
      ),
      idempotent: item.idempotent ? undefined : false,
    }));
}

export function fileOf({ outcome, plan }: Proposal): string {
  return stringify({
    goal: outcome.goal,
    criteria: unlessEmpty(outcome.criteria),
    rewritesTests: outcome.rewritesTests,
    items: itemsOf(plan),
  });
}
