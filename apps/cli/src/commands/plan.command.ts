import { stringify } from "yaml";
import type { PlanInput, RunStatus } from "#contracts";
import { proposedItemsOf, type Workflow } from "#shapes";
import { isConflict } from "../api/api.client.js";
import { refuseIfInterrupted, withServer } from "../api/connection.js";
import { projectIdOf, submitRun } from "../api/project.client.js";
import { RunClient } from "../api/run.client.js";
import { EXIT, type ExitCode } from "../exit.js";
import { readTrustedSetting } from "../files/goal-setting.js";
import type { SubmissionOptions } from "../files/submission.js";
import { watchToRest } from "../follow/follow.js";
import { askAtGate, showGate } from "../follow/gate.js";
import { labelled } from "../terminal/line.js";
import { printJson, printRaw, remark } from "../terminal/output.js";
import { canPrompt } from "../terminal/prompt.js";
import { shortId } from "../views/state.view.js";

interface PlanOptions extends SubmissionOptions {
  goal: string;
  base?: string;
  yes?: boolean;
  trust?: boolean;
  json?: boolean;
}

/** Characters that a terminal acts on. YAML leaves some as they are, even in quotes. */
const UNPRINTABLE = /[^\P{Cc}\n\t]|\p{Bidi_Control}/u;

export async function plan(options: PlanOptions): Promise<ExitCode> {
  const { goal, base } = options;
  const { settings, target } = await readTrustedSetting(goal, options);
  return withServer(async (connection) => {
    const { api, interrupted } = connection;
    const projectId = await projectIdOf(api, target);
    refuseIfInterrupted(interrupted);
    // Nothing in an explicit run starts by itself, even under a standing approval.
    const start = await submitRun(api, projectId, {
      dispatch: "explicit",
      goal,
      base,
      settings,
      unattended: options.yes === true || !canPrompt(),
    });
    const run = new RunClient(api, start);
    try {
      await connection.adopt(run.runId);
      const status = await untilPlanned(run, start, interrupted);
      if (!status.workPlanId) return await explain(run, status, options);
      await printPlan(await planFileOf(run, status), options);
      return EXIT.done;
    } finally {
      await run.steer("cancel").catch((error: unknown) => {
        if (!isConflict(error)) throw error;
      });
    }
  });
}

/** The outcome and the workflow need no confirmation here, since they are printed with the plan. */
async function untilPlanned(
  run: RunClient,
  start: RunStatus,
  interrupted: AbortSignal,
): Promise<RunStatus> {
  for (let status = start; ; status = await run.status()) {
    status = await watchToRest(run, status, interrupted);
    const [gate] = status.pendingGates;
    if (status.workPlanId || !gate || interrupted.aborted) return status;
    if (
      gate.kind === "outcomeConfirmation" ||
      gate.kind === "generatedWorkflowConfirmation"
    )
      await run.answerGate(gate, "approve");
    else if (!canPrompt() || !(await askAtGate(run, gate, interrupted)))
      return status;
  }
}

async function explain(
  run: RunClient,
  status: RunStatus,
  { json }: PlanOptions,
): Promise<ExitCode> {
  const { error, pendingGates, state } = status;
  if (json) printJson(status);
  if (error) remark(labelled(`${error.code}: `, error.message));
  for (const gate of pendingGates) remark((await showGate(run, gate)).lines);
  remark([
    pendingGates.length > 0
      ? "No plan was made. Put the answers into the goal, and plan again."
      : `No plan was made. \`heddle logs ${shortId(run.runId)}\` shows what the coordinator said.`,
  ]);
  return state === "failed" ? EXIT.failed : EXIT.waiting;
}

async function planFileOf(
  run: RunClient,
  { pendingGates: [gate] }: RunStatus,
): Promise<PlanInput> {
  const { outcome, plan: snapshot } = await run.plan();
  const shown = gate && (await run.gate(gate)).content.workflow;
  return {
    goal: outcome.goal,
    ...(outcome.criteria.length > 0 && { criteria: outcome.criteria }),
    rewritesTests: outcome.rewritesTests,
    scope: outcome.scope,
    assumptions: outcome.assumptions,
    workflow:
      shown?.origin === "generated"
        ? definitionOf(shown)
        : snapshot.workflow.id,
    items: proposedItemsOf(snapshot),
  };
}

function definitionOf({
  id,
  revision,
  description,
  steps,
}: Workflow): PlanInput["workflow"] {
  return { id, revision, description, steps };
}

async function printPlan(
  file: PlanInput,
  { json }: PlanOptions,
): Promise<void> {
  const text = stringify(file, { aliasDuplicateObjects: false });
  // JSON is YAML too, and there every such character is spelled out.
  if (json || UNPRINTABLE.test(text)) printJson(file);
  else await printRaw(text);
}
