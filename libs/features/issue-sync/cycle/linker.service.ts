import { Injectable } from "@nestjs/common";
import { type LockedBacklog, Tasks } from "#backlog";
import { present, type RemoteIssue, type Task } from "#shapes";
import { contentOfIssue } from "../rules/issue-text.js";
import { baselineOf, hasChanged } from "../rules/merge.rule.js";
import { answersReceipt } from "../rules/receipt.rule.js";
import {
  blankRecord,
  hasLabel,
  hasNewBlockers,
  type SyncRecord,
} from "../rules/sync.js";
import { SyncRecordRepository } from "../state/sync-record.repository.js";
import type { SyncContext } from "./sync-context.js";

/** An issue with no task yet. With a record, it is the one that Heddle made for that task. */
interface Arrival {
  issue: RemoteIssue;
  record?: SyncRecord;
}

/** Gives issues their tasks. */
@Injectable()
export class Linker {
  constructor(
    private readonly records: SyncRecordRepository,

    private readonly tasks: Tasks,
  ) {}

  /** Of the issues that Heddle did not make, it leaves out the closed, the confidential and those without `label`. */
  async arrivals(
    context: SyncContext,
    issues: RemoteIssue[],
    label?: string,
  ): Promise<Arrival[]> {
    if (issues.length === 0) return [];
    const open = new Set(await this.records.withReceipts(context.projectId));
    return issues
      .toSorted((a, b) => a.number - b.number)
      .flatMap((issue) => {
        const record = [...open].find(
          ({ receipt }) => receipt && answersReceipt(issue, receipt),
        );
        if (record) open.delete(record);
        const isWanted =
          issue.state === "open" &&
          !issue.isConfidential &&
          hasLabel(issue, label);
        return record || isWanted ? [{ issue, record }] : [];
      });
  }

  async admit(
    context: SyncContext,
    backlog: LockedBacklog,
    arrivals: Arrival[],
  ): Promise<Task[]> {
    const drafts = [];
    const issues = new Map(arrivals.map(({ issue }) => [issue.number, issue]));
    const attached: Task[] = [];
    for (const { issue, record } of arrivals) {
      if (record)
        attached.push(
          (await this.attach(context, backlog, record, issue)).task,
        );
      else
        drafts.push({ ...contentOfIssue(issue), issue: context.linkTo(issue) });
    }
    const made = await this.tasks.createAll(backlog, drafts, context.by);
    for (const task of made) {
      const issue = present(issues.get(task.issue?.number ?? 0), "its issue");
      const record = {
        ...blankRecord(task.id),
        baseline: baselineOf(task, task),
      };
      const behind = hasNewBlockers(issue, record);
      context.lock.save(
        backlog.tx,
        context.lock.queued(task, { ...record, behind }),
      );
    }
    backlog.tx.afterCommit(() => {
      context.counts.imported += drafts.length;
      context.counts.recovered += arrivals.length - drafts.length;
    });
    return [...attached, ...made];
  }

  /** Closes a receipt. Its baseline is what was sent, so edits on either side since then count. */
  async attach(
    context: SyncContext,
    backlog: LockedBacklog,
    record: SyncRecord,
    issue: RemoteIssue,
  ): Promise<{ task: Task; record: SyncRecord }> {
    const task = await this.tasks.link(
      backlog,
      record.taskId,
      context.linkTo(issue),
      context.by,
    );
    const baseline = present(record.baseline, "a receipt's baseline");
    const linked = context.lock.queued(task, {
      ...blankRecord(task.id),
      baseline,
      behind: hasChanged("remote", contentOfIssue(issue), baseline),
    });
    context.lock.save(backlog.tx, linked);
    return { task, record: linked };
  }
}
