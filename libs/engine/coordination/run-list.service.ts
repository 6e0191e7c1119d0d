import { Injectable } from "@nestjs/common";
import { InjectRepository } from "@nestjs/typeorm";
import { Repository } from "typeorm";
import { idRangeOf, type RunSummary } from "#contracts";
import { patternsOf } from "#database";
import type { RunState } from "#shapes";
import { type RunFacts, stateOf } from "./rules/run-facts.js";
import { RunEntity } from "./run.entity.js";

export interface RunFilter {
  projectIds: string[] | "all";
  idPrefix?: string;
  search?: string;
  state?: RunState;
  /** Only runs that go no further until a person acts. */
  waiting?: boolean;
  /** Runs that count as waiting, whatever their state. */
  alsoWaiting?: string[];
  before?: { createdAt: Date; runId: string };
}

export function summaryOf(
  run: { projectId: string; runId: string; createdAt: string },
  facts: RunFacts,
): RunSummary {
  return {
    projectId: run.projectId,
    runId: run.runId,
    createdAt: run.createdAt,
    ...stateOf(facts),
    goal: facts.goal ?? undefined,
    branch: facts.delivered?.branch,
    ...(facts.binding === "promoted" && { promoted: true }),
    pullRequest: facts.pullRequest,
    landing: facts.landing,
  };
}

@Injectable()
export class RunList {
  constructor(
    @InjectRepository(RunEntity)
    private readonly runs: Repository<RunEntity>,
  ) {}

  async countByState(): Promise<Map<RunState, number>> {
    const rows = await this.runs
      .createQueryBuilder()
      .select("state")
      .addSelect("count(*)::int", "runs")
      .groupBy("state")
      .getRawMany<{ state: RunState; runs: number }>();
    return new Map(rows.map(({ state, runs }) => [state, runs]));
  }

  /** Newest first. */
  async find(
    {
      projectIds,
      idPrefix,
      search,
      state,
      waiting,
      alsoWaiting,
      before,
    }: RunFilter,
    take: number,
  ): Promise<RunSummary[]> {
    const query = this.runs
      .createQueryBuilder("run")
      .orderBy({ "run.createdAt": "DESC", "run.id": "DESC" })
      .limit(take);
    if (projectIds !== "all") {
      // Postgres walks the project's index in order only for an equality.
      const [only] = projectIds;
      if (projectIds.length === 1)
        query.andWhere("run.projectId = :only", { only });
      else query.andWhere("run.projectId = ANY (:projectIds)", { projectIds });
    }
    if (idPrefix) {
      const range = idRangeOf(idPrefix);
      if (!range) return [];
      query.andWhere("run.id BETWEEN :first AND :last", range);
    }
    if (search) {
      query.andWhere(
        "concat_ws(' ', run.id, facts->>'goal', facts->'delivered'->>'branch') ILIKE ALL (:patterns)",
        { patterns: patternsOf(search) },
      );
    }
    if (state) query.andWhere("run.state = :state", { state });
    if (waiting) {
      // Spelled as in the partial index, so that Postgres uses it.
      // An idle run waits if something was decided, and it still has no plan.
      const waits = `(run.state IN ('idle', 'blocked', 'suspended', 'failed', 'indeterminate')
        AND (run.state <> 'idle' OR (facts->>'planId' IS NULL AND facts->>'stateVersion' <> '1')))`;
      if (alsoWaiting?.length)
        query.andWhere(`(${waits} OR run.id = ANY (:alsoWaiting))`, {
          alsoWaiting,
        });
      else query.andWhere(waits);
    }
    if (before)
      query.andWhere("(run.createdAt, run.id) < (:createdAt, :runId)", before);
    return (await query.getMany()).map(({ id, projectId, createdAt, facts }) =>
      summaryOf(
        { projectId, runId: id, createdAt: createdAt.toISOString() },
        facts,
      ),
    );
  }
}
