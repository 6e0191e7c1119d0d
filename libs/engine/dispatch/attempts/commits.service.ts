import { Injectable } from "@nestjs/common";
import { Checkpoints } from "#checkpoint";
import type { Run } from "#coordination";
import { Database } from "#database";
import type { Combined, ItemChange } from "#git";
import {
  agentNameOf,
  type GraphNode,
  isItem,
  type Lineage,
  MafPlanner,
} from "#maf-planner";
import type { Change } from "#shapes";
import { Intents } from "../intents/intents.repository.js";
import { Regenerations } from "./regenerations.service.js";
import type { RunGit } from "./run-git.js";

export function repairTitle(stepId: string): string {
  return `Repair what ${stepId} found`;
}

function credit(agent: string | undefined): string {
  return agent === undefined ? "" : `\nAssisted-by: ${agent}`;
}

export function repairTrailers(
  stepId: string,
  runId: string,
  agent?: string,
): string {
  return `Heddle-Run: ${runId}\nHeddle-Repair: ${stepId}${credit(agent)}`;
}

export function itemTrailers(itemId: string, runId: string): string {
  return `Heddle-Run: ${runId}\nHeddle-Item: ${itemId}`;
}

export function repairMessage(
  stepId: string,
  runId: string,
  agent?: string,
): string {
  return `${repairTitle(stepId)}\n\n${repairTrailers(stepId, runId, agent)}`;
}

/** The results of these items and the repairs of their work, in the order in which they merge. */
export function changesOf(
  { id: runId, selection }: Pick<Run, "id" | "selection">,
  lineage: Lineage,
  items: Set<GraphNode>,
  resultOf = (node: GraphNode): Change | undefined => lineage.of(node).change,
): ItemChange[] {
  const placed: [number, ItemChange][] = [];
  for (const node of items) {
    const change = resultOf(node);
    if (!change || !isItem(node)) continue;
    const { start, commit } = change;
    const { submitted } = lineage.of(node);
    const author = submitted?.author ?? selection.author;
    const agent =
      selection.author && !submitted
        ? agentNameOf(node, lineage.of(node))
        : undefined;
    // No one planned the item of a submitted follow-up, so its title is only a stand-in.
    const hasOwnSubject = selection.submitted && submitted?.message;
    const parts = new Set([
      hasOwnSubject ? undefined : node.item.title,
      submitted?.message,
      itemTrailers(node.id, runId) + credit(agent),
    ]);
    const message = [...parts].filter(Boolean).join("\n\n");
    placed.push([
      node.index,
      { start, commit, itemId: node.id, message, author },
    ]);
  }
  for (const { step, start, commit, submitted, request } of lineage.repairs(
    items,
  )) {
    const after = [...lineage.itemsBefore(step)].at(-1)?.index ?? -1;
    const title =
      submitted?.message || (request?.title ?? repairTitle(step.id));
    const helper =
      !request && step.kind === "platform" ? step.step.repairAgent : undefined;
    const agent = selection.author && !submitted ? helper : undefined;
    const message = `${title}\n\n${repairTrailers(step.id, runId, agent)}`;
    const author = submitted?.author ?? selection.author;
    placed.push([after, { start, commit, itemId: step.id, message, author }]);
  }
  return placed.sort(([a], [b]) => a - b).map(([, change]) => change);
}

/** Finds the commit that a node works on. */
@Injectable()
export class Commits {
  constructor(
    private readonly database: Database,
    private readonly checkpoints: Checkpoints,
    private readonly planner: MafPlanner,
    private readonly intents: Intents,
    private readonly regenerations: Regenerations,
  ) {}

  lineageOf(run: Run): Promise<Lineage> {
    return this.database.retryOnDisconnect(async () => {
      const { graph } = await this.planner.planOf(this.database, run);
      return this.checkpoints.read(this.database, run, graph);
    });
  }

  /** The base, merged with the results of the item's dependencies. */
  async startOf(run: Run, git: RunGit, node: GraphNode): Promise<Combined> {
    const lineage = await this.lineageOf(run);
    const heads = lineage.headsOf(node);
    const merged =
      heads.length === 0
        ? { commit: git.base }
        : await git.repository.merge(heads);
    // Replaying the results one by one is slower, but names the items that conflict.
    return merged
      ? { merged: true, ...(await this.regenerations.known(run.id, merged)) }
      : this.combine(run, git, lineage, node);
  }

  /** The commit that a step checks or delivers: the very one that an earlier step saw, if any. */
  async candidateOf(run: Run, git: RunGit, node: GraphNode): Promise<Combined> {
    const lineage = await this.lineageOf(run);
    const commit = lineage.combinedBefore(node);
    return commit
      ? { merged: true, commit }
      : this.combine(run, git, lineage, node);
  }

  /** What the agents of the items before a step, and of their repairs, wrote, and `commit` lacks. */
  async droppedBefore(
    run: Run,
    { repository, base }: RunGit,
    node: GraphNode,
    commit: string,
  ): Promise<string[]> {
    const lineage = await this.lineageOf(run);
    const items = lineage.itemsBefore(node);
    const joined = [...items].flatMap((item) => lineage.of(item).joined ?? []);
    const results = await this.database.retryOnDisconnect(() =>
      this.intents.evidenceOf(this.database, joined),
    );
    const dropped = [
      ...lineage.repairs(items),
      ...joined.map((id) => results.get(id)),
    ].flatMap((work) => work?.dropped ?? []);
    if (dropped.length === 0) return [];
    const changed = await repository.changedPaths(base, commit);
    const stored = new Set(changed.map(({ path }) => path));
    return dropped.filter((path) => !stored.has(path));
  }

  private async combine(
    run: Run,
    git: RunGit,
    lineage: Lineage,
    node: GraphNode,
  ): Promise<Combined> {
    const changes = changesOf(run, lineage, lineage.itemsBefore(node));
    if (changes.length === 0) return { merged: true, commit: git.base };
    const combined = await git.repository.combine(changes);
    if (!combined.merged) return combined;
    return {
      merged: true,
      ...(await this.regenerations.known(run.id, combined)),
    };
  }
}
