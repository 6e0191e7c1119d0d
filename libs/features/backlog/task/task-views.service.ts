import { Injectable } from "@nestjs/common";
import { InjectRepository } from "@nestjs/typeorm";
import { MoreThan, Repository } from "typeorm";
import type { TaskHistoryEntry, TaskQuery, TaskView } from "#contracts";
import { Database, type Reader } from "#database";
import type { Task } from "#shapes";
import { Claims, type TaskWithPrerequisites } from "../claim/claims.service.js";
import { obstaclesOf } from "../rules/readiness.rule.js";
import { TaskHistoryEntity } from "./task.entity.js";
import { TaskRepository } from "./task.repository.js";
import { Tasks } from "./tasks.service.js";

const SHOWN_OBSTACLES = 20;

interface Range {
  after?: string;
  limit: number;
}

/** Tasks as people see them, with their readiness. */
@Injectable()
export class TaskViews {
  constructor(
    @InjectRepository(TaskHistoryEntity)
    private readonly entries: Repository<TaskHistoryEntity>,
    private readonly repository: TaskRepository,
    private readonly database: Database,
    private readonly tasks: Tasks,
    private readonly claims: Claims,
  ) {}

  async of(reader: Reader, task: Task): Promise<TaskView> {
    return viewOf(await this.claims.withPrerequisites(reader, task));
  }

  async get(projectId: string, id: string): Promise<TaskView> {
    return this.of(
      this.database,
      await this.tasks.get(this.database, projectId, id),
    );
  }

  /** Oldest first. */
  async list(
    projectId: string,
    query: TaskQuery,
    { after = "0", limit }: Range,
  ): Promise<TaskView[]> {
    const tasks = await this.repository.page(
      projectId,
      query,
      Number(after),
      limit,
    );
    return (
      await this.claims.allWithPrerequisites(this.database, projectId, tasks)
    ).map(viewOf);
  }

  /** Oldest first. */
  async history(
    projectId: string,
    id: string,
    { after = "0", limit }: Range,
  ): Promise<TaskHistoryEntry[]> {
    await this.tasks.get(this.database, projectId, id);
    const rows = await this.entries.find({
      where: { taskId: id, position: MoreThan(after) },
      order: { position: "ASC" },
      take: limit,
    });
    return rows.map(({ taskId: _, actor, at, ...row }) => ({
      ...row,
      by: actor,
      at: at.toISOString(),
    }));
  }
}

function viewOf({ task, prerequisites }: TaskWithPrerequisites): TaskView {
  const { id, position, title, description, state, archived, revision } = task;
  const { origin, claim, refusal, createdBy, createdAt } = task;
  const obstacles = obstaclesOf(task, prerequisites);
  return {
    ...{ id, position, title, description, state, archived, revision },
    export: task.export,
    issue: task.issue ?? undefined,
    accepted: task.accepted ?? undefined,
    ...(origin && {
      origin: {
        promotionId: origin.promotionId,
        runId: origin.runId,
        itemId: origin.itemId,
      },
    }),
    dependsOn: prerequisites.map((one) => one.id),
    ready: obstacles.length === 0,
    missing: obstacles.slice(0, SHOWN_OBSTACLES),
    ...(claim && { run: { runId: claim.runId, state: claim.state } }),
    evidence: claim?.evidence,
    reopened: state === "open" && claim?.evidence ? claim.reopened : undefined,
    waivedBy: task.waivedBy ?? undefined,
    ...(refusal && {
      startError: { code: refusal.code, message: refusal.message },
    }),
    createdBy,
    createdAt,
  };
}
