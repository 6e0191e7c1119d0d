import { Injectable } from "@nestjs/common";
import { Dependencies, type LockedBacklog, Tasks } from "#backlog";
import { Database } from "#database";
import { HeddleError, type RemoteIssue, type Task } from "#shapes";
import { hasNewBlockers } from "../rules/sync.js";
import { SyncRecordRepository } from "../state/sync-record.repository.js";
import { Linker } from "./linker.service.js";
import type { SyncContext } from "./sync-context.js";

/** Some trackers count whole seconds, so a change that follows a read at once keeps the stamp. */
const SETTLING_MS = 2_000;

/** Makes an issue's "blocked by" its task's dependencies. It removes only those that it added. */
@Injectable()
export class Blockers {
  constructor(
    private readonly records: SyncRecordRepository,
    private readonly database: Database,
    private readonly tasks: Tasks,
    private readonly dependencies: Dependencies,
    private readonly linker: Linker,
  ) {}

  /** An open blocker gets a task whatever its labels, or nothing would hold this one back. */
  async follow(
    context: SyncContext,
    taskId: string,
    issue: RemoteIssue,
  ): Promise<void> {
    const { tracker, lock, projectId, repository } = context;
    const record = (await this.records.of([{ id: taskId }]))(taskId);
    if (!hasNewBlockers(issue, record)) return;
    const { blockersStamp, updatedAt } = issue;
    const ageMs = Date.now() - Date.parse(updatedAt ?? "");
    const isSettled = ageMs > SETTLING_MS + (tracker.stampLagMs ?? 0);
    const stamp = blockersStamp && (isSettled ? blockersStamp : "");
    const blockers = blockersStamp
      ? await tracker.blockersOf(issue.number)
      : [];
    const numbers = blockers.map(({ number }) => number);
    const linked = await this.tasks.byIssueNumbers(
      this.database,
      projectId,
      repository,
      numbers,
    );
    const arrivals = await this.linker.arrivals(
      context,
      blockers.filter(
        ({ number }) => !linked.some((task) => task.issue?.number === number),
      ),
    );
    const before = record.blockers?.taskIds ?? [];
    const isOpen = ({ issue: link }: Task): boolean =>
      blockers.some(
        ({ number, state }) => number === link?.number && state === "open",
      );
    await lock.write(async (backlog) => {
      const admitted =
        arrivals.length > 0
          ? await this.linker.admit(context, backlog, arrivals)
          : [];
      // One that is closed holds back nothing new, but its run's work may still be needed.
      const wanted = [...linked, ...admitted].filter(
        (on) => isOpen(on) || before.includes(on.id),
      );
      const taskIds = await this.replace(
        context,
        backlog,
        taskId,
        before,
        wanted,
      );
      await this.records.saveBlockers(backlog.tx, taskId, { stamp, taskIds });
    });
  }

  /** Resolves to the dependencies that are now the tracker's. */
  private async replace(
    { projectId, by }: SyncContext,
    backlog: LockedBacklog,
    taskId: string,
    before: string[],
    wanted: Task[],
  ): Promise<string[]> {
    const get = (id: string): Promise<Task> =>
      this.tasks.get(backlog.tx, projectId, id);
    const task = await get(taskId);
    const kept = before.filter((id) => wanted.some((on) => on.id === id));
    for (const id of before.filter((one) => !kept.includes(one)))
      await this.dependencies.remove(backlog, task, await get(id), by);
    for (const on of wanted.filter(({ id }) => !before.includes(id))) {
      if (await this.dependencies.add(backlog, task, on, by).catch(skipCycle))
        kept.push(on.id);
    }
    return kept;
  }
}

/** Trackers allow issues to block each other, which would let none of them start. */
function skipCycle(error: unknown): false {
  if (error instanceof HeddleError && error.code === "dependency_cycle")
    return false;
  throw error;
}
