import { Injectable } from "@nestjs/common";
import type { Role } from "#contracts";
import {
  assumption,
  type Reader,
  statement,
  type Transaction,
} from "#database";
import { type Actor, tokenSql } from "#identity";
import { MemberEntity } from "../member/member.entity.js";
import { type Call, rolesMeeting } from "./call.js";
import { SharedReader } from "./shared-reader.service.js";

interface Held {
  admin: boolean;
  role: Role | null;
}

type Caller = Actor & Held & { projectExists: boolean };
export type Membership = Pick<MemberEntity, "projectId" | "userId">;

const RUNNING_ROLES = rolesMeeting("contributor");

const findCaller = statement<Caller>(
  "find_caller",
  `SELECT actor.*,
     (SELECT role FROM project_members WHERE project_id = $2 AND user_id = actor."userId") AS role,
     EXISTS (SELECT FROM projects WHERE id = $2) AS "projectExists"
   FROM (${tokenSql.actorByHash("$1")}) actor`,
);

const findUser = statement<Actor & Held>(
  "find_user",
  `SELECT actor.*, (SELECT role FROM project_members WHERE project_id = $2 AND user_id = $1) AS role
   FROM (${tokenSql.actorByUser("$1")}) actor`,
);

const readAuthority = statement<Held>(
  "read_authority",
  `SELECT token.admin,
     (SELECT role FROM project_members WHERE project_id = $2 AND user_id = $3) AS role
   FROM (${tokenSql.liveById("$1")}) token
   WHERE $4::text IS NULL OR ${tokenSql.isSignedIn("$4")}`,
);

/** Until the commit, a revocation, a change of role or the project's deletion waits. Null stands for no role. */
const pinAuthority = assumption<{
  tokenId: string;
  projectId?: string;
  userId: string;
  roles: (Role | null)[];
}>(
  "pin_authority",
  `(SELECT bool_and(EXISTS (
      SELECT FROM (${tokenSql.liveById('c."tokenId"')} FOR SHARE) token
      WHERE (token.admin AND (c."projectId" IS NULL
        OR EXISTS (SELECT FROM projects WHERE id = c."projectId" FOR KEY SHARE)))
      OR array_position(c.roles,
        (SELECT role FROM project_members
         WHERE project_id = c."projectId" AND user_id = c."userId" FOR SHARE)) IS NOT NULL))
    FROM (SELECT DISTINCT * FROM json_to_recordset($1)
          AS c("tokenId" uuid, "projectId" uuid, "userId" text, roles text[])) c)`,
);

const assumeStanding = assumption<Membership & { roles: (Role | null)[] }>(
  "assume_standing",
  `(SELECT bool_and(
      (SELECT role = ANY (c.roles) FROM project_members
       WHERE project_id = c."projectId" AND user_id = c."userId") IS TRUE
      OR ${tokenSql.isAdmin('c."userId"')})
    FROM json_to_recordset($1) AS c("projectId" uuid, "userId" text, roles text[]))`,
);

const lockAuthorityChanges = statement(
  "lock_authority_changes",
  "SELECT pg_advisory_xact_lock(hashtextextended('authority changes', 0))",
);

const readStandings = statement<Held>(
  "read_standings",
  `SELECT ${tokenSql.isAdmin("pair.user_id")} AS admin,
     (SELECT role FROM project_members
      WHERE project_id = pair.project_id AND user_id = pair.user_id) AS role
   FROM unnest($1::uuid[], $2::text[]) WITH ORDINALITY pair (project_id, user_id, position)
   ORDER BY pair.position`,
);

/** Every request is judged by these, so each reads a token and a role in one round trip. */
@Injectable()
export class AuthorityRepository {
  constructor(private readonly shared: SharedReader) {}

  async findCaller(
    hash: string,
    projectId?: string,
  ): Promise<Caller | undefined> {
    return (await this.shared.query(findCaller, [hash, projectId]))[0];
  }

  async findUser({
    userId,
    projectId,
  }: Membership): Promise<(Actor & Held) | undefined> {
    return (await this.shared.query(findUser, [userId, projectId]))[0];
  }

  /** Undefined where the token was revoked, or its sign-in has ended. */
  async heldBy(
    reader: Reader,
    { actor, projectId, signIn }: Call,
  ): Promise<Held | undefined> {
    const values = [actor.tokenId, projectId, actor.userId, signIn];
    return (await reader.query(readAuthority, values))[0];
  }

  heldByEach(reader: Reader, pairs: Membership[]): Promise<Held[]> {
    return reader.query(readStandings, [
      pairs.map((pair) => pair.projectId),
      pairs.map((pair) => pair.userId),
    ]);
  }

  pin(
    tx: Transaction,
    { actor: { tokenId, userId }, projectId, need }: Call,
  ): void {
    tx.write(pinAuthority, {
      tokenId,
      projectId,
      userId,
      roles: rolesMeeting(need),
    });
  }

  assumeMayRun(tx: Transaction, pair: Membership): void {
    tx.write(assumeStanding, { roles: RUNNING_ROLES, ...pair });
  }

  async lockChanges(tx: Transaction): Promise<void> {
    await tx.query(lockAuthorityChanges);
  }
}
