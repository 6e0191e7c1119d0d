import { Injectable } from "@nestjs/common";
import { Coordination, type Run } from "#coordination";
import { Database } from "#database";
import { RunRepositories } from "#dispatch";
import { conflict, HeddleError, present } from "#shapes";
import type { Approver } from "./landing.authority.js";
import type { LandingOrder } from "./queue.entity.js";

/** Works out what landing a run means. It asks git, so it runs in no transaction. */
@Injectable()
export class LandingOrders {
  constructor(
    private readonly database: Database,
    private readonly coordination: Coordination,
    private readonly repositories: RunRepositories,
  ) {}

  /** The run to queue for this id. A repair stands for the run that it repairs. */
  async runOf(projectId: string, runId: string): Promise<Run> {
    const { coordination, database } = this;
    const named = await coordination.read(database, { runId, projectId });
    const run = named.selection.repairs
      ? await coordination.read(database, named.selection.repairs)
      : named;
    if (run.facts.pullRequest) {
      const message = `The run ${runId} has a pull request, and queues by itself once its merge is approved. If the run has ended, merge that on the forge.`;
      throw conflict("lands_on_forge", message);
    }
    for (const { id, state } of [named, run]) {
      if (state === "completed") continue;
      const message = `The run ${id} is ${state}. Only a completed run can land. \`heddle status ${id.slice(0, 8)}\` says what it needs.`;
      throw conflict("wrong_run_state", message);
    }
    if (run.facts.delivered) return run;
    const message = `The run ${runId} delivered no branch, so it has nothing to land.`;
    throw conflict("nothing_to_land", message);
  }

  /** The branch that the run started from, or else that the work under it did. */
  async defaultTargetOf(run: Run): Promise<string> {
    const { landing } = run.facts;
    if (landing && landing.state !== "ejected") return landing.target;
    const { base } = run.selection;
    if (base?.branch) return base.branch;
    const [parent] = await this.parentsOf(run);
    if (parent) return this.defaultTargetOf(parent);
    const branch = await this.repositories.defaultBranchOf(run.selection);
    if (branch) return branch;
    const message = `The run ${run.id} started from no branch. Name one with --onto.`;
    throw new HeddleError("invalid", "no_target", message);
  }

  /** The last run that has delivered onto this one's branch after it, other than a repair. */
  async latestFollowUpOf({
    id,
    selection,
    facts,
  }: Run): Promise<Run | undefined> {
    const { branch } = present(facts.delivered, "a delivery");
    const runs = await this.coordination.onBranch(selection.projectId, branch);
    return runs
      .slice(runs.findIndex((one) => one.id === id) + 1)
      .findLast(
        (one) =>
          one.state === "completed" &&
          one.facts.delivered &&
          !one.selection.repairs,
      );
  }

  async of(
    run: Run,
    target: string,
    approver: Approver,
  ): Promise<LandingOrder> {
    const { delivered, caughtUp } = run.facts;
    const { branch, commit } = present(delivered, "a delivery");
    const holds = await this.heldBy(run, target);
    return {
      ...approver,
      commit: caughtUp?.commit ?? commit,
      message: `Land ${branch}`,
      sign: run.settings.commits?.sign,
      holds: [...holds, ...(caughtUp?.repairs ?? [])],
      repairedBy: caughtUp?.repairs.at(-1),
      repairsLeft: run.settings.repair ? run.limits.repairs : 0,
    };
  }

  private async heldBy(run: Run, name: string): Promise<Set<string>> {
    const target = this.repositories.targetOf(run.selection, name);
    const held = new Map([[run.id, run]]);
    for (const child of held.values()) {
      for (const parent of await this.parentsOf(child)) {
        const { commit } = present(parent.facts.delivered, "a delivery");
        if (held.has(parent.id)) continue;
        if ((await target.relationTo(commit)) !== "holds")
          held.set(parent.id, parent);
      }
    }
    held.delete(run.id);
    return new Set(held.keys());
  }

  private async parentsOf({ selection }: Run): Promise<Run[]> {
    const { commit, merged = [commit] } = present(selection.base, "a base");
    return this.coordination.thatDelivered(selection.projectId, merged);
  }
}
