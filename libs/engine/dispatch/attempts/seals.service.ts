import { Injectable } from "@nestjs/common";
import { InjectRepository } from "@nestjs/typeorm";
import { Repository } from "typeorm";
import type { Run } from "#coordination";
import { Database, insertIfMissing } from "#database";
import { CommitSealer, type SignatureStore } from "#git";
import type { RunGit } from "./run-git.js";
import { MergeSignatureEntity, SignatureEntity } from "./signature.entity.js";

/** Seals a commit before any step sees it, so that the checked commit is the delivered one. */
@Injectable()
export class Seals {
  constructor(
    @InjectRepository(SignatureEntity)
    private readonly signatures: Repository<SignatureEntity>,
    @InjectRepository(MergeSignatureEntity)
    private readonly merges: Repository<MergeSignatureEntity>,
    private readonly database: Database,
  ) {}

  async apply(run: Run, git: RunGit, commit: string): Promise<string> {
    const { author, settings } = run.selection;
    if (author === undefined || commit === git.base) return commit;
    const { database, signatures } = this;
    const runId = run.id;
    const rows = settings.commits?.sign
      ? await database.retryOnDisconnect(() => signatures.findBy({ runId }))
      : [];
    const known = new Map(rows.map((row) => [row.plain, row]));
    const store: SignatureStore = {
      find: (plain) => Promise.resolve(known.get(plain)),
      keep: (plain, signed) =>
        database.retryOnDisconnect(async () => {
          await insertIfMissing(signatures, { runId, plain, ...signed });
          return signatures.findOneByOrFail({ runId, plain });
        }),
    };
    const signed = new Set(rows.map((row) => row.commit));
    return git.repository.using([commit], (mirror) =>
      new CommitSealer(mirror, { ...settings.commits, author }, store).seal(
        commit,
        signed,
      ),
    );
  }

  ofMerges(projectId: string): SignatureStore {
    const { database, merges } = this;
    return {
      find: async (plain) =>
        (await database.retryOnDisconnect(() =>
          merges.findOneBy({ projectId, plain }),
        )) ?? undefined,
      keep: (plain, signed) =>
        database.retryOnDisconnect(async () => {
          await insertIfMissing(merges, { projectId, plain, ...signed });
          return merges.findOneByOrFail({ projectId, plain });
        }),
    };
  }
}
