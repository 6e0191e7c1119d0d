import { rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { isTrial, runTrial, type Trial } from "#checks";
import { homeFolder, outcomeOfRefusal } from "#process";
import {
  type AttemptLog,
  AttemptRunner,
  type AttemptSource,
  type HostAssignment,
  reportOf,
} from "#runtimes";
import { type AttemptOutcome, LIMITS, messageOf, present } from "#shapes";
import { copyDownloads, Repositories } from "#workspace";
import { tellingOfMemory } from "./pod.memory.js";
import { ProgressReporter } from "./progress.reporter.js";
import type { ServerClient } from "./server.client.js";
import { bundlesOf, meterOf, permitsOf } from "./server.ports.js";

/** The home of the image's user. A pod cannot write there, so it has another. */
const IMAGE_HOME = "/home/node";

/** A pod shares no `setup` with another, but it can start from what its image has downloaded. */
async function takeDownloads(log: AttemptLog): Promise<void> {
  await copyDownloads(IMAGE_HOME, homedir()).catch((error: unknown) =>
    log.write(
      `The image's downloads were not all copied: ${messageOf(error)}\n`,
    ),
  );
}

/** Results that a request cannot hold count as unread. */
function reportable(trial: Trial): Trial {
  if (Buffer.byteLength(JSON.stringify(trial)) < LIMITS.bodyBytes / 2)
    return trial;
  const faults = [{ runner: "host", kind: "unread" } as const];
  return { ...trial, results: { ...trial.results, tests: [], faults } };
}

/** Does one Job's work with the code that a server would use, and reports how it ended. */
export class AgentHost {
  private readonly work = new AbortController();
  private readonly repositories = new Repositories();

  constructor(private readonly server: ServerClient) {}

  async run(): Promise<void> {
    const { server } = this;
    const assignment = await server.json<HostAssignment>("PUT", "");
    const log = new ProgressReporter(server, this.work);
    const { task } = assignment;
    const { settings } = task.kind === "check" ? task : task.attempt;
    const outcome = await tellingOfMemory(
      () => this.perform(assignment, log).catch(outcomeOfRefusal),
      settings.limits,
      log,
    ).finally(() => log.close());
    await server.json("PUT", "/report", reportOf(outcome));
  }

  /** Stops the work, and saves it. */
  drain(): void {
    this.work.abort("drain");
  }

  private async perform(
    assignment: HostAssignment,
    log: AttemptLog,
  ): Promise<AttemptOutcome> {
    const { server } = this;
    const { task } = assignment;
    const { signal } = this.work;
    const source = await this.fetchSource(assignment);
    if (source) await takeDownloads(log);
    if (task.kind === "check") {
      const { trial, runId, branch, settings } = task;
      const request = { runId, branch, settings, log, signal };
      const git = present(source, "a repository");
      const end = await runTrial({ ...git, ...request }, trial);
      // The command ran to its end. What that means is for the servers to judge.
      return isTrial(end)
        ? { status: "completed", evidence: { answer: reportable(end) } }
        : end;
    }
    return new AttemptRunner().perform({
      ...task.attempt,
      ...{ source, log, signal },
      // Only an http agent calls back, and none runs here.
      callback: { url: "", token: "" },
      meter: meterOf(server),
      permits: permitsOf(server),
    });
  }

  private async fetchSource({
    source,
    baseRecord,
  }: HostAssignment): Promise<AttemptSource | undefined> {
    if (!source) return undefined;
    const { server, repositories } = this;
    const { base, start, saved } = source;
    const file = join(homeFolder(), "base.bundle");
    await server.call("/base", {}, ({ body }) =>
      writeFile(file, present(body, "a bundle")),
    );
    const date = new Date(source.date);
    const run = { repository: file, base, date, bundles: bundlesOf(server) };
    await repositories.importBase(run, present(baseRecord, "a base"), file);
    await rm(file);
    const isCurrent = async (): Promise<boolean> =>
      (await server.json<{ mayStart: boolean }>("GET", "/clearance")).mayStart;
    const repository = repositories.forRun(run);
    return { repository, base, start, saved, isCurrent };
  }
}
