import { Injectable } from "@nestjs/common";
import { Tasks } from "#backlog";
import { Database } from "#database";
import type { Task } from "#shapes";
import { contentOfIssue } from "../rules/issue-text.js";
import { hasChanged } from "../rules/merge.rule.js";
import { hasNewBlockers, importShare, type SyncRecord } from "../rules/sync.js";
import { SyncRecordRepository } from "../state/sync-record.repository.js";
import { Binder } from "./binder.service.js";
import type { Listing } from "./issue-list.reader.js";
import { Linker } from "./linker.service.js";
import type { SyncContext } from "./sync-context.js";

const TASKS_PER_READ = 500;
const READS_PER_CYCLE = 20;
/** Each costs a request to look up, and a page that is out of order can seem to lack many. */
const MISSING_PER_PAGE = 100;

/** Finds what has changed on each side, and queues the tasks that it concerns. */
@Injectable()
export class ChangeFinder {
  constructor(
    private readonly records: SyncRecordRepository,
    private readonly database: Database,
    private readonly tasks: Tasks,
    private readonly binder: Binder,
    private readonly linker: Linker,
  ) {}

  async queueChangedTasks({
    lock,
    projectId,
  }: SyncContext): Promise<{ more: boolean }> {
    const policy = lock.options.export;
    for (let read = 0; read < READS_PER_CYCLE; read++) {
      const { scanned } = lock.progress;
      const after = scanned?.policy === policy ? scanned.change : 0;
      const tasks = await this.tasks.changedSince(
        projectId,
        after,
        TASKS_PER_READ,
      );
      const last = tasks.at(-1);
      if (!last) return { more: false };
      const recordOf = await this.records.of(tasks);
      const moved = tasks
        .map((task) => lock.queued(task, recordOf(task.id)))
        .filter(
          (record) => record.queuePlace !== recordOf(record.taskId).queuePlace,
        );
      await lock.note(moved, { scanned: { change: last.change, policy } });
      if (tasks.length < TASKS_PER_READ) return { more: false };
    }
    return { more: true };
  }

  /** The cursor moves only with the last import of its page, and in the same transaction. */
  async queueChangedIssues(
    context: SyncContext,
    listing: Listing,
  ): Promise<{ more: boolean }> {
    const { lock, projectId } = context;
    const numbers = listing.issues.map(({ number }) => number);
    const linked = await this.tasks.byIssueNumbers(
      this.database,
      projectId,
      context.repository,
      numbers,
    );
    const taken = new Set(linked.map((task) => task.issue?.number));
    const behind = await this.behind(context, listing, linked);
    const arrivals = await this.linker.arrivals(
      context,
      listing.issues.filter(({ number }) => !taken.has(number)),
      lock.options.label,
    );
    if (
      arrivals.length === 0 &&
      behind.every((one) => one.queuePlace === null)
    ) {
      await lock.note(behind, listing.progress);
      return listing;
    }
    const { binding } = lock.progress;
    await this.binder.check(context);
    if (lock.progress.binding !== binding) return { more: true };
    await lock.note(behind);
    const { maxItems } = lock.options;
    const queue = await this.records.queued(projectId, maxItems);
    const share = importShare(maxItems, queue.length, lock.progress.cycles);
    const fits = arrivals.length <= share;
    await lock.write(
      (backlog) =>
        this.linker.admit(context, backlog, arrivals.slice(0, share)),
      fits ? listing.progress : undefined,
    );
    return { more: listing.more || !fits };
  }

  /** The list can lag, so it only says which issues to look up. */
  private async behind(
    context: SyncContext,
    listing: Listing,
    linked: Task[],
  ): Promise<SyncRecord[]> {
    const shown = new Map(listing.issues.map((issue) => [issue.number, issue]));
    const tasks = [...linked, ...(await this.missing(context, listing))];
    const recordOf = await this.records.of(tasks);
    return tasks.flatMap((task) => {
      const record = recordOf(task.id);
      const issue = shown.get(task.issue?.number ?? 0);
      const isInStep =
        issue &&
        record.baseline &&
        task.issue?.state === "linked" &&
        !hasNewBlockers(issue, record) &&
        !hasChanged("remote", contentOfIssue(issue), record.baseline);
      if (isInStep || record.behind) return [];
      return [context.lock.queued(task, { ...record, behind: true })];
    });
  }

  private async missing(
    { projectId }: SyncContext,
    { issues, covers }: Listing,
  ): Promise<Task[]> {
    if (!covers) return [];
    const shown = new Set(issues.map(({ number }) => number));
    const missing: Task[] = [];
    let { after } = covers;
    while (after < covers.upTo && missing.length < MISSING_PER_PAGE) {
      const tasks = await this.tasks.linked(projectId, after, 100);
      missing.push(
        ...tasks.filter(
          ({ issue, archived }) =>
            issue?.state === "linked" &&
            !archived &&
            issue.number <= covers.upTo &&
            !shown.has(issue.number),
        ),
      );
      after = tasks.at(-1)?.issue?.number ?? Infinity;
    }
    return missing;
  }
}
