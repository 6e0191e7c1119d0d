import type { PendingGate, RunStatus } from "#contracts";
import { HeddleError } from "#shapes";
import { withRun } from "../api/connection.js";
import type { RunClient } from "../api/run.client.js";
import { EXIT, type ExitCode } from "../exit.js";
import { approveGate, showGate } from "../follow/gate.js";
import { type Line, sections } from "../terminal/line.js";
import { printResult, remark } from "../terminal/output.js";
import { nextLines } from "../views/next.view.js";
import { shortId } from "../views/state.view.js";
import { requireItem } from "./item.js";

interface Options {
  json?: boolean;
}

export function approve(prefix: string, options: Options): Promise<ExitCode> {
  return withRun(prefix, async (run, { served }) => {
    const { view, lines } = await showGate(run, await waitingGate(run, false));
    remark([...lines, ""]);
    return answered("Approved.", await approveGate(run, view), served, options);
  });
}

export function reject(
  prefix: string,
  feedback: string,
  options: Options,
): Promise<ExitCode> {
  return withRun(prefix, async (run, { served }) => {
    const gate = await waitingGate(run, false);
    const status = await run.answerGate(gate, "reject", { feedback });
    const verdict =
      status.state === "failed"
        ? "Rejected. The run has failed, and keeps its work."
        : "Rejected.";
    return answered(verdict, status, served, options);
  });
}

export function answer(
  prefix: string,
  text: string,
  options: Options,
): Promise<ExitCode> {
  return withRun(prefix, async (run, { served }) => {
    const gate = await waitingGate(run, true);
    const status = await run.answerGate(gate, "answer", { answer: text });
    return answered("Answered.", status, served, options);
  });
}

export function pick(
  prefix: string,
  item: string,
  candidate: string,
  options: Options,
): Promise<ExitCode> {
  return withRun(prefix, async (run, { served }) => {
    const gate = (await run.gates()).find(
      ({ kind, state, content }) =>
        kind === "pick" && state === "pending" && content.holds?.id === item,
    );
    if (!gate) {
      requireItem(await run.status(), item);
      const message = `"${item}" waits for no pick. See \`heddle status ${shortId(run.runId)}\`.`;
      throw new HeddleError("conflict", "no_pending_gate", message);
    }
    const answer =
      gate.content.candidates?.find(({ id }) => id === candidate)?.name ??
      candidate;
    const status = await run.answerGate(gate, "answer", { answer });
    return answered(`Picked ${answer}.`, status, served, options);
  });
}

/** The next `heddle approve` would be for something that has not been shown. */
function answered(
  verdict: string,
  status: RunStatus,
  served: boolean,
  options: Options,
): ExitCode {
  const more = ` Another decision waits: \`heddle status ${shortId(status.runId)}\` shows it.`;
  const waits = status.pendingGates.length > 0;
  return decided(waits ? verdict + more : verdict, status, served, options);
}

/** Prints what a decision has led to. */
export function decided(
  verdict: string,
  status: RunStatus,
  served: boolean,
  options: Options,
): ExitCode {
  const stalled = !served && status.state === "active";
  const hint = `No server is running, so \`heddle resume ${shortId(status.runId)}\` continues the run.`;
  const lines: Line[] = stalled
    ? [`${verdict} ${hint}`]
    : sections([verdict], nextLines(status, served));
  if (stalled && options.json) remark([hint]);
  printResult(options, status, lines);
  return EXIT.done;
}

/** Prefers a gate of the kind that the command answers. The server refuses any other, and says why. */
async function waitingGate(
  run: RunClient,
  question: boolean,
): Promise<PendingGate> {
  const { pendingGates, state } = await run.status();
  const gate =
    pendingGates.find(
      ({ kind }) => kind !== "pick" && (kind === "question") === question,
    ) ?? pendingGates[0];
  if (gate) return gate;
  const id = shortId(run.runId);
  const message = `Run ${id} is ${state}, and waits for no decision. See \`heddle status ${id}\`.`;
  throw new HeddleError("conflict", "no_pending_gate", message);
}
