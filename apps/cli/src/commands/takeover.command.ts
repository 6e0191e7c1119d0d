import { mkdir, readdir, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { RunStatus } from "#contracts";
import {
  findCheckout,
  PersonalCheckout,
  requireEmpty,
  resultTooLarge,
} from "#git";
import { HeddleError, LIMITS } from "#shapes";
import { withRun } from "../api/connection.js";
import type { RunClient } from "../api/run.client.js";
import { openWork, submitWork } from "../api/work.client.js";
import { EXIT, type ExitCode } from "../exit.js";
import { type FollowOptions, followChange } from "../follow/follow.js";
import { prepareReport } from "../follow/report.js";
import { styled } from "../terminal/line.js";
import { printResult, remark } from "../terminal/output.js";
import { shellWord } from "../views/command.view.js";
import { shortId } from "../views/state.view.js";

export async function checkout(
  prefix: string,
  folder: string,
  options: { json?: boolean; item?: string },
): Promise<ExitCode> {
  const directory = resolve(folder);
  await requireEmpty(directory);
  return withRun(prefix, async (run) => {
    const made = await checkOut(run, directory, options.item);
    const conflicts = made.conflicts.map((path) => `  conflict: ${path}`);
    printResult(options, { runId: run.runId, directory, ...made }, [
      `${folder} holds the work so far${options.item ? ` of "${options.item}"` : ""}.`,
      ...conflicts,
      [
        "Commit your changes there, then: ",
        styled(
          "cyan",
          `heddle submit ${shortId(run.runId)} --from ${shellWord(folder)}`,
        ),
      ],
    ]);
    return EXIT.done;
  });
}

/** `directory` is missing or empty. A failure leaves it empty. */
export async function checkOut(
  run: RunClient,
  directory: string,
  item?: string,
): ReturnType<PersonalCheckout["create"]> {
  const bundle = await openWork(run, item);
  await mkdir(directory, { recursive: true });
  try {
    return await new PersonalCheckout(directory).create(
      { runId: run.runId, item },
      bundle,
    );
  } catch (error) {
    for (const name of await readdir(directory))
      await rm(join(directory, name), { recursive: true, force: true });
    throw error;
  }
}

export async function submit(
  prefix: string,
  options: FollowOptions & { from: string; item?: string },
): Promise<ExitCode> {
  await prepareReport(options.report);
  const { root, dirty } = await findCheckout(options.from);
  const local = new PersonalCheckout(root);
  const head = await local.firstKnown(["HEAD"]);
  if (dirty && head === (await local.firstKnown(["refs/heddle/given"]))) {
    const message = `${root} has changes, but no commit of yours. Commit them, and submit again.`;
    throw new HeddleError("invalid", "nothing_committed", message);
  }
  if (dirty)
    remark([`${root} has uncommitted changes, which are not submitted.`]);
  return withRun(prefix, async (run, connection) => {
    const before = await run.status();
    // The same command again, after a crash or a gate, only goes on.
    const isTaken = before.submitted?.some(
      ({ commit, id }) => commit === head && id === (options.item ?? id),
    );
    if (isTaken && before.state !== "failed")
      return followChange(run, connection, before, options);
    const { item, bundle } = await packWork(local, before, options.item);
    const status = await submitWork(run, item, await bounded(bundle));
    if (status.runId !== run.runId && (await local.origin()))
      await local.moveTo(status.runId);
    return followChange(run, connection, status, options);
  });
}

/** Names what the person started from, so that the server can tell their changes from the run's. */
async function packWork(
  local: PersonalCheckout,
  status: RunStatus,
  named?: string,
): Promise<{ item?: string; bundle: AsyncIterable<Buffer> }> {
  const { runId, commit, submitted = [] } = status;
  const origin = await local.origin();
  const item = named ?? origin?.item;
  if (origin && (origin.runId !== runId || (origin.item ?? item) !== item)) {
    const what = origin.item === undefined ? "" : `"${origin.item}" of `;
    const message = `${local.root} is a checkout of ${what}the run ${shortId(origin.runId)}. Submit it to that, or check out the other work.`;
    throw new HeddleError("invalid", "wrong_checkout", message);
  }
  const base = origin
    ? await local.firstKnown(["refs/heddle/base"])
    : status.base;
  if (!base || !(await local.headHolds(base))) {
    const message = `The HEAD of ${local.root} does not descend from the run's base. Start with \`heddle checkout ${shortId(runId)} DIR\`.`;
    throw new HeddleError("invalid", "wrong_checkout", message);
  }
  const from = await local.firstKnown([
    ...submitted.map((one) => one.commit).reverse(),
    ...(origin ? ["refs/heddle/given"] : []),
    commit && (await local.headHolds(commit)) ? commit : base,
  ]);
  const start = origin ? await local.firstKnown(["refs/heddle/start"]) : base;
  return { item, bundle: local.bundle(base, { from, start }) };
}

async function bounded(bundle: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of bundle) {
    bytes += chunk.length;
    if (bytes > LIMITS.bundleBytes) throw resultTooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
