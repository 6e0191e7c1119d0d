import { Injectable } from "@nestjs/common";
import { InjectRepository } from "@nestjs/typeorm";
import { Repository } from "typeorm";
import type { Project } from "../project/project.js";
import { GitIdentityEntity } from "./git-identity.entity.js";

/** Only the CLI and MCP know a person's git identity, so it is kept for what they start elsewhere. */
@Injectable()
export class GitIdentities {
  constructor(
    @InjectRepository(GitIdentityEntity)
    private readonly identities: Repository<GitIdentityEntity>,
  ) {}

  /** The one that is given, or else the last that this person gave in this project. */
  async of(
    { id: projectId, repository }: Project,
    userId: string,
    given?: string,
  ): Promise<string | undefined> {
    if (repository === undefined) return given;
    const key = { projectId, userId };
    const known = (await this.identities.findOneBy(key))?.identity;
    if (given !== undefined && given !== known)
      await this.identities.upsert({ ...key, identity: given }, [
        "projectId",
        "userId",
      ]);
    return given ?? known;
  }
}
