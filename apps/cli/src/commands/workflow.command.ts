import { HeddleError, topologicalOrder } from "#shapes";
import { all } from "../api/api.client.js";
import { withRun } from "../api/connection.js";
import { withProject } from "../api/project.client.js";
import { PROJECT } from "../api/routes.js";
import { EXIT, type ExitCode } from "../exit.js";
import { columnWidth, type Line, styled } from "../terminal/line.js";
import { printResult } from "../terminal/output.js";

interface WorkflowOptions {
  repo: string;
  project?: string;
  json?: boolean;
}

export function list(options: WorkflowOptions): Promise<ExitCode> {
  return withProject(options, async (api, project) => {
    const items = await all(api.each(`${PROJECT}/workflows`, project));
    const nameOf = ({ id, kept }: (typeof items)[number]): string =>
      kept ? `${id} (kept)` : id;
    const width = columnWidth(items.map(nameOf));
    const lines = items.map((workflow): Line => {
      const steps = topologicalOrder(workflow.steps).map(({ id }) => id);
      return [
        styled("bold", nameOf(workflow).padEnd(width)),
        styled("dim", `  ${steps.join(", ")}`),
      ];
    });
    printResult(options, { items }, lines);
  });
}

export function keep(
  prefix: string,
  options: { json?: boolean },
): Promise<ExitCode> {
  return withRun(prefix, async (run) => {
    const kept = await run.keepWorkflow();
    printResult(options, kept, [
      `The project's catalog now has the workflow ${kept.id}.`,
    ]);
    return EXIT.done;
  });
}

export function remove(
  workflowId: string,
  options: WorkflowOptions,
): Promise<ExitCode> {
  // In an address, a name such as ".." would lead to another route.
  if (!/^\w/.test(workflowId))
    throw new HeddleError("invalid", "invalid_usage", "Give a workflow's id.");
  return withProject(options, async (api, project) => {
    const removed = await api.delete(`${PROJECT}/workflows/{workflowId}`, {
      ...project,
      workflowId,
    });
    printResult(options, removed, [`Removed the workflow ${removed.id}.`]);
  });
}
