import { Injectable } from "@nestjs/common";
import { isDeepStrictEqual } from "node:util";
import { Tasks } from "#backlog";
import {
  type IssueLink,
  markersIn,
  type RemoteIssue,
  withMarker,
} from "#shapes";
import { contentOfIssue } from "../rules/issue-text.js";
import {
  baselineOf,
  confirmed,
  type Merge,
  mergeIssue,
} from "../rules/merge.rule.js";
import { blankRecord, isWithheld, type SyncRecord } from "../rules/sync.js";
import { SyncRecordRepository } from "../state/sync-record.repository.js";
import { Blockers } from "./blockers.service.js";
import type { SyncContext } from "./sync-context.js";

/** An issue that changes at every read stays queued for the next cycle. */
const MOST_READS = 5;

/** Brings a linked task and its issue into step. */
@Injectable()
export class Reconciler {
  constructor(
    private readonly records: SyncRecordRepository,
    private readonly tasks: Tasks,
    private readonly blockers: Blockers,
  ) {}

  async reconcile(
    context: SyncContext,
    record: SyncRecord,
    link: IssueLink,
  ): Promise<void> {
    let last: { issue: RemoteIssue; merge: Merge } | undefined;
    // No tracker takes a conditional write, so nothing but a read comes just before one.
    for (let reads = 0; reads < MOST_READS; reads++) {
      const issue = await context.tracker.get(link.number);
      if (typeof issue === "string") {
        const state = issue === "pull" ? "deleted" : issue;
        return this.detach(context, record, { ...link, state });
      }
      if (
        last &&
        isDeepStrictEqual(contentOfIssue(last.issue), contentOfIssue(issue))
      )
        return this.push(context, record.taskId, issue, last.merge);
      const merge = await this.pull(context, record.taskId, issue);
      if (!merge || Object.keys(merge.push).length === 0) return;
      last = { issue, merge };
    }
  }

  /** Takes the issue's edits, and stores the receipt for the task's. A withheld task is left. */
  async pull(
    context: SyncContext,
    taskId: string,
    issue: RemoteIssue,
  ): Promise<Merge | undefined> {
    const { lock, by } = context;
    await this.blockers.follow(context, taskId, issue);
    return lock.write(async (backlog) => {
      const task = await this.tasks.link(
        backlog,
        taskId,
        context.linkTo(issue),
        by,
      );
      const record = (await this.records.of([task], backlog.tx))(taskId);
      if (isWithheld(task)) {
        lock.save(backlog.tx, lock.queued(task, { ...record, behind: true }));
        return undefined;
      }
      const remote = contentOfIssue(issue);
      const merge = mergeIssue(
        task,
        remote,
        record.baseline ?? baselineOf(remote, remote),
      );
      const { pull: changes, lost, baseline } = merge;
      const edit = { expectedRevision: task.revision, changes, lost };
      const edited = await this.tasks.edit(
        backlog,
        taskId,
        { ...edit, source: "issue" },
        by,
      );
      lock.save(
        backlog.tx,
        lock.queued(edited, { ...record, baseline, behind: false }),
      );
      if (edited.revision !== task.revision) {
        backlog.tx.afterCommit(() => context.counts.pulled++);
      }
      return merge;
    });
  }

  private async push(
    { tracker, lock, counts }: SyncContext,
    taskId: string,
    issue: RemoteIssue,
    { push, baseline }: Merge,
  ): Promise<void> {
    const { title, description, state } = push;
    const stored = await tracker.update(issue.number, {
      title,
      body:
        description === undefined
          ? undefined
          : withMarker(description, markersIn(issue.body)[0]),
      state,
    });
    counts.pushed++;
    await lock.note([
      {
        ...blankRecord(taskId),
        baseline: confirmed(baseline, contentOfIssue(stored)),
      },
    ]);
  }

  private async detach(
    context: SyncContext,
    record: SyncRecord,
    link: IssueLink,
  ): Promise<void> {
    await context.lock.write(async (backlog) => {
      await this.tasks.link(backlog, record.taskId, link, context.by);
      const { taskId, baseline } = record;
      context.lock.save(backlog.tx, { ...blankRecord(taskId), baseline });
    });
    context.counts.detached++;
  }
}
