import { Injectable } from "@nestjs/common";
import { InjectRepository } from "@nestjs/typeorm";
import { Repository } from "typeorm";
import type { CommentView } from "#contracts";
import { Coordination, type RunAddress } from "#coordination";
import { Database } from "#database";
import { Intents } from "#dispatch";
import { git, type GitContext } from "#git";
import { firstBytes, toText } from "#process";
import { Checkouts, type RunWork } from "#runs";
import { type Change, HeddleError, LIMITS } from "#shapes";
import { CommentEntity } from "./comment.entity.js";
import { resultOfBatch } from "./rules/batch-result.js";
import { type Hunk, hunksByPath, hunksFor, lineAfter } from "./rules/lines.js";

export function draftView(comment: CommentEntity): CommentView {
  const { id, runId, author, via, path, line, side, commit, text, excerpt } =
    comment;
  return {
    ...{ id, runId, author, path, line, side, commit, text, excerpt },
    via: via ?? undefined,
    createdAt: comment.createdAt.toISOString(),
    state: "draft",
    sentTo: comment.sentTo ?? undefined,
  };
}

/** Shows each comment with what changed for it. */
@Injectable()
export class CommentViews {
  constructor(
    @InjectRepository(CommentEntity)
    private readonly comments: Repository<CommentEntity>,
    private readonly database: Database,
    private readonly coordination: Coordination,
    private readonly checkouts: Checkouts,
    private readonly intents: Intents,
  ) {}

  /** Oldest first. A follow-up run also has those that it took up. */
  async of(address: RunAddress): Promise<CommentView[]> {
    const { id, selection } = await this.coordination.read(
      this.database,
      address,
    );
    const amended = selection.amends
      ? [{ runId: selection.amends.runId, sentTo: id }]
      : [];
    const all = await this.comments.find({
      where: [{ runId: id }, ...amended],
      order: { createdAt: "ASC", id: "ASC" },
    });
    const views = new Map(all.map((one) => [one.id, draftView(one)]));
    for (const batchId of new Set(all.flatMap((one) => one.batchId ?? []))) {
      const batch = all.filter((one) => one.batchId === batchId);
      for (const view of await this.ofBatch(batchId, batch))
        views.set(view.id, view);
    }
    return [...views.values()];
  }

  private async ofBatch(
    batchId: string,
    batch: CommentEntity[],
  ): Promise<CommentView[]> {
    const [{ runId, sentTo }] = batch as [CommentEntity];
    const each = (rest: Partial<CommentView>): CommentView[] =>
      batch.map((one) => ({ ...draftView(one), ...rest }));
    const work = await this.checkouts
      .read({ runId: sentTo ?? runId })
      .catch(unlessGone);
    if (!work)
      return each({
        state: "failed",
        reply: "The run that took it up has been pruned.",
      });
    const result = resultOfBatch(work.lineage, batchId, sentTo !== runId);
    if (result.state === "sent") return each(result);
    if (result.state === "failed")
      return each({ state: "failed", reply: result.reason });
    const { change, dispatchId } = result;
    const evidence = await this.intents.evidenceOf(
      this.database,
      dispatchId ? [dispatchId] : [],
    );
    const reply = evidence.get(dispatchId ?? "")?.summary?.trim() || undefined;
    const patches = await this.patchesOf(work, change, batch);
    return each({ reply }).map((view) => {
      const patch = patches.get(view.id);
      return patch
        ? { ...view, state: "changed", patch }
        : { ...view, state: "unchanged" };
    });
  }

  private async patchesOf(
    work: RunWork,
    { start, commit }: Change,
    batch: CommentEntity[],
  ): Promise<Map<string, string>> {
    // The commits that were commented on are stored with the run that they belong to.
    const seen = await this.checkouts.read({
      runId: batch[0]?.runId ?? work.run.id,
    });
    await seen.git.repository.using(
      batch.map((one) => one.commit),
      () => undefined,
    );
    return work.git.repository.using([start, commit], async ({ context }) => {
      const patches = new Map<string, string>();
      const paths = [...new Set(batch.map((one) => one.path))];
      const changed = await hunksBetween(context, start, commit, paths, 3);
      const since = new Map<string, Map<string, Hunk[]>>();
      for (const from of new Set(batch.map((one) => one.commit)))
        since.set(from, await hunksBetween(context, from, start, paths, 0));
      for (const [path, hunks] of changed) {
        const lines = new Map<string, number>();
        for (const one of batch.filter((other) => other.path === path)) {
          const moves = since.get(one.commit)?.get(path) ?? [];
          lines.set(one.id, lineAfter(moves, one.line));
        }
        for (const [id, line] of lines) {
          const own = hunksFor(hunks, line, [...lines.values()]);
          patches.set(
            id,
            firstBytes(
              own.map(({ text }) => text).join(""),
              LIMITS.summaryBytes,
            ),
          );
        }
      }
      return patches;
    });
  }
}

function unlessGone(error: unknown): undefined {
  if (error instanceof HeddleError && error.kind === "not_found")
    return undefined;
  throw error;
}

/** One process for all the files. */
async function hunksBetween(
  context: GitContext,
  from: string,
  to: string,
  paths: string[],
  around: number,
): Promise<Map<string, Hunk[]>> {
  if (from === to) return new Map();
  const args = [
    ...["diff-tree", "-r", "-z", "--raw", "--patch", `-U${around}`],
    ...[from, to, "--", ...paths.map((path) => `:(literal)${path}`)],
  ];
  return hunksByPath(toText(await git(context, args)));
}
