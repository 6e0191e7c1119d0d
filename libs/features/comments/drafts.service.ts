import { Injectable } from "@nestjs/common";
import { InjectRepository } from "@nestjs/typeorm";
import { randomUUID } from "node:crypto";
import { posix } from "node:path";
import { IsNull, Repository } from "typeorm";
import { type CommentRequest, type CommentView, isId } from "#contracts";
import { Coordination, type RunAddress } from "#coordination";
import { insertIfMissing, type Transaction } from "#database";
import { isFile, listTree, objectOf, readBlobs } from "#git";
import { toBytes, toText } from "#process";
import { Authority, type Call } from "#projects";
import { changeOf, Checkouts, nodeOf, type RunWork, wholeOf } from "#runs";
import { conflict, derivedId, HeddleError, LIMITS, quoted } from "#shapes";
import { draftView } from "./comment-views.service.js";
import { CommentEntity } from "./comment.entity.js";
import { excerptOf, linesOf } from "./rules/lines.js";

const FILE_BYTES = 16 * 1024 * 1024;

/** A line comment that someone wrote on a forge. */
interface ForgeComment extends Pick<
  CommentRequest,
  "path" | "line" | "side" | "text"
> {
  /** The forge's name, and the comment's id there. */
  via: string;
  externalId: string;
  author: string;
  /** The run's commit in which the line has that number. Default: the latest. */
  commit?: string;
}

/** Keeps comments until a person sends them. Nothing here reaches an agent. */
@Injectable()
export class CommentDrafts {
  constructor(
    @InjectRepository(CommentEntity)
    private readonly comments: Repository<CommentEntity>,
    private readonly authority: Authority,
    private readonly checkouts: Checkouts,
    private readonly coordination: Coordination,
  ) {}

  async add(
    call: Call,
    address: RunAddress,
    request: CommentRequest,
  ): Promise<CommentView> {
    const saved = await this.authority.savedResult<CommentView>(call);
    if (saved) return saved.value;
    const comment = {
      ...(await anchored(await this.checkouts.read(address), request)),
      id: randomUUID(),
      author: call.actor.userId,
      via: request.byModel ? "model" : null,
    };
    return this.authority.write(call, async (tx) => {
      await this.save(tx, comment);
      return draftView(comment);
    });
  }

  /** Slow, so call it in no transaction, and then `save`. Undefined where the work has no such line. */
  async fromForge(
    runId: string,
    given: ForgeComment,
  ): Promise<CommentEntity | undefined> {
    const { via, externalId, author } = given;
    const text = given.text
      .replaceAll("\0", "")
      .slice(0, LIMITS.commentCharacters)
      .toWellFormed();
    try {
      const comment = await anchored(await this.checkouts.read({ runId }), {
        ...given,
        text,
      });
      return {
        ...comment,
        id: derivedId("comment", via, externalId),
        author,
        via,
      };
    } catch (error) {
      if (error instanceof HeddleError && error.kind !== "unavailable")
        return undefined;
      throw error;
    }
  }

  /** A comment that is already there stays as it is, sent or not. */
  async save(tx: Transaction, comment: CommentEntity): Promise<void> {
    const comments = tx.use(this.comments);
    if ((await comments.countBy({ runId: comment.runId })) >= LIMITS.comments)
      throw conflict(
        "too_many_comments",
        `A run can have ${LIMITS.comments} comments. Remove some drafts.`,
      );
    await insertIfMissing(comments, comment);
  }

  remove(call: Call, address: RunAddress, id: string): Promise<void> {
    return this.authority.change(call, async (tx) => {
      await this.coordination.read(tx, address);
      const draft = { runId: address.runId, id, batchId: IsNull() };
      if (isId(id) && (await tx.use(this.comments).delete(draft)).affected)
        return;
      throw new HeddleError(
        "not_found",
        "comment_not_found",
        "The run has no such draft. A comment that was sent stays.",
      );
    });
  }
}

/** Ties a comment to a commit, with the lines around it. */
async function anchored(
  { run, git, lineage }: RunWork,
  {
    line,
    side = "new",
    text,
    item,
    blob,
    ...given
  }: CommentRequest & { commit?: string },
): Promise<Omit<CommentEntity, "id" | "author" | "via">> {
  const change =
    (item !== undefined && changeOf(lineage, nodeOf(lineage, item))) ||
    (await wholeOf(run, git, lineage));
  const commit =
    side === "old" ? change.start : (given.commit ?? change.commit);
  const path = posix.normalize(given.path);
  const lines = await git.repository.using([commit], async ({ context }) => {
    const isInside = !/^(\/|\.\.(\/|$))/.test(path);
    const entry = isInside
      ? (await listTree(context, commit, [path])).get(toBytes(path))
      : undefined;
    if (!isFile(entry)) {
      const message = `The work has no file ${quoted(path)}. Give its path from the repository's root.`;
      throw new HeddleError("invalid", "no_such_line", message);
    }
    const id = objectOf(entry);
    if (blob && !id.startsWith(blob))
      throw conflict(
        "stale_diff",
        `${quoted(path)} has changed since you read it. Read the diff again.`,
      );
    const content = (await readBlobs(context, [id], FILE_BYTES)).get(id);
    if (content !== undefined && !content.includes("\0"))
      return linesOf(toText(content));
    const message = `${quoted(path)} is not text of at most ${FILE_BYTES / 2 ** 20} MiB, so it has no lines to comment on.`;
    throw new HeddleError("invalid", "no_such_line", message);
  });
  if (line > lines.length) {
    const message = `${quoted(path)} ends at line ${lines.length}. Name one of its lines.`;
    throw new HeddleError("invalid", "no_such_line", message);
  }
  return {
    ...{ runId: run.id, path, line, side, commit, text },
    excerpt: excerptOf(lines, line),
    createdAt: new Date(),
    batchId: null,
    sentTo: null,
  };
}
