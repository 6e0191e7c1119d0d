import { Injectable } from "@nestjs/common";
import { InjectRepository } from "@nestjs/typeorm";
import { Repository } from "typeorm";
import { bulkInsert, Memo, type Reader, type Transaction } from "#database";
import { contentHash, derivedId, type PlanRef } from "#shapes";
import { type PlanContent, WorkPlanEntity } from "./work-plan.entity.js";

export type WorkPlan = PlanRef & PlanContent;

/** More than a small plan takes, so that a few thousand are kept, and few of runs long over. */
const LEAST_BYTES = 16_384;

/** Roughly the bytes that a plan takes in memory. */
function bytesOf({ snapshot: { items } }: WorkPlan): number {
  return items.reduce(
    (sum, item) => sum + 512 + item.task.length + 16 * item.dependsOn.length,
    LEAST_BYTES,
  );
}

@Injectable()
export class WorkPlans {
  private readonly memo = new Memo(48, bytesOf);

  constructor(
    @InjectRepository(WorkPlanEntity)
    private readonly plans: Repository<WorkPlanEntity>,
  ) {}

  /** Names a plan that is to be proposed at this decision version. */
  identify(
    runId: string,
    stateVersion: number,
    content: PlanContent,
  ): WorkPlan {
    const hash = contentHash(content);
    return {
      id: derivedId("plan", runId, stateVersion, hash),
      hash,
      ...content,
    };
  }

  save(tx: Transaction, runId: string, plan: WorkPlan): void {
    const { id, hash, ...content } = plan;
    tx.write(bulkInsert(this.plans), { id, runId, hash, content });
    tx.afterCommit(() => this.memo.set(id, plan));
  }

  /** A plan from the database must still be, to the letter, the one that was validated. */
  async get(reader: Reader, id: string): Promise<WorkPlan> {
    const known = this.memo.get(id);
    if (known) return known;
    const pending = reader
      .pending(bulkInsert(this.plans))
      .find((row) => row.id === id);
    if (pending) return { id, hash: pending.hash, ...pending.content };
    const { hash, content } = await reader
      .use(this.plans)
      .findOneByOrFail({ id });
    if (contentHash(content) !== hash)
      throw new Error(`The stored plan ${id} is damaged`);
    const plan = { id, hash, ...content };
    this.memo.set(id, plan);
    return plan;
  }
}
