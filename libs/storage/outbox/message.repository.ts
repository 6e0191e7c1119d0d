import { Injectable } from "@nestjs/common";
import { bulkWrite, Database, statement, type Transaction } from "#database";
import type { Demand } from "./allowance.js";
import {
  type Claim,
  type ClaimedMessage,
  type Load,
  LOADS,
} from "./message.js";

type NewMessage = Omit<ClaimedMessage, "epoch"> & {
  claimedBy: string | null;
  party: string;
  delayMs: number;
};

type Turn = ClaimedMessage & { party: string };

export interface StoredFigures {
  load: Load;
  waiting: number;
  /** How long the oldest of those has been due. */
  lagSeconds: number;
  claimed: number;
  parked: number;
}

const CLAIMED = `m.id, m.epoch, m.kind, m.run_id AS "runId", m.payload, m.load`;

/** This and the next fail the whole transaction unless every claim is still current. */
const KEEP_IF_CURRENT = bulkWrite<Claim>(
  "claim",
  "outbox_keep_if_current",
  `SELECT require_claims(count(*) = json_array_length($1))
   FROM json_to_recordset($1) AS c(id text, epoch int),
     LATERAL (SELECT FROM outbox_messages WHERE id = c.id AND epoch = c.epoch FOR SHARE) kept`,
);

const SETTLE_IF_CURRENT = bulkWrite<Claim>(
  "claim",
  "outbox_settle_if_current",
  `WITH claims AS (SELECT * FROM json_to_recordset($1) AS c(id text, epoch int)),
     settled AS (
       DELETE FROM outbox_messages WHERE id = ANY (ARRAY(SELECT id FROM claims)) RETURNING id, epoch)
   SELECT require_claims(NOT EXISTS (TABLE claims EXCEPT ALL TABLE settled))`,
);

const INSERT = bulkWrite<NewMessage>(
  "send",
  "outbox_insert",
  `INSERT INTO outbox_messages (id, kind, run_id, payload, load, party, due_at, claimed_by, epoch)
   SELECT id, kind, "runId", payload, load, party, now() + "delayMs" * interval '1 ms', "claimedBy",
          ("claimedBy" IS NOT NULL)::int
   FROM json_to_recordset($1) AS m(
     id text, kind text, "runId" uuid, payload json, load text, party text,
     "delayMs" float8, "claimedBy" uuid)`,
);

/** A send that waits for a place needs none in order to stop, so it leaves the queue. */
const INTERRUPT = bulkWrite<string>(
  "recall",
  "outbox_interrupt",
  `UPDATE outbox_messages SET interrupted = true, load = 'control'
   WHERE id = ANY (ARRAY(SELECT json_array_elements_text($1)))`,
);

const WITHDRAW = bulkWrite<string>(
  "recall",
  "outbox_withdraw",
  `DELETE FROM outbox_messages WHERE id = ANY (ARRAY(SELECT json_array_elements_text($1)))`,
);

const DUE = `load = l.load AND claimed_by IS NULL AND NOT parked AND due_at <= now()
  AND ($2::uuid[] IS NULL OR run_id = ANY ($2))`;

interface Line extends Demand {
  load: Load;
  /** More than one party waits, or may do so past the end of what was counted. */
  isMixed: boolean;
}

const MOST_COUNTED = 10_000;

/** Other instances' claims are counted only where there are any ($3). Late is three polls old. */
const READ_DEMAND = statement<Line>(
  "outbox_read_demand",
  `SELECT l.load, waiting.*,
     (SELECT count(*)::int FROM outbox_messages
      WHERE $3 AND claimed_by IS NOT NULL AND load = l.load) AS claimed
   FROM unnest($1::text[]) l(load), LATERAL (
     SELECT count(*)::int AS due,
       count(*) FILTER (WHERE due_at < now() - interval '600 ms')::int AS late,
       count(*) = ${MOST_COUNTED}
         OR coalesce(min(party COLLATE "C") <> max(party COLLATE "C"), false) AS "isMixed"
     FROM (
       SELECT due_at, party FROM outbox_messages WHERE ${DUE}
       ORDER BY due_at LIMIT ${MOST_COUNTED}) d) waiting`,
);

/** Rows are found by their state, never by `id > last`, so a late commit is still found. */
const CLAIM_DUE = statement<Turn>(
  "outbox_claim_due",
  `UPDATE outbox_messages m SET claimed_by = $1, epoch = epoch + 1
   WHERE id = ANY (ARRAY(
     SELECT id FROM unnest($3::text[], $4::int[]) l(load, wanted), LATERAL (
       SELECT id FROM outbox_messages WHERE ${DUE}
       ORDER BY due_at LIMIT l.wanted FOR UPDATE SKIP LOCKED) due))
   RETURNING ${CLAIMED}, m.party`,
);

/**
 * The same where there are too few places. Each goes to the party that then holds the fewest, and
 * among equals to the one that was served longest ago ($5). A plain join would let Postgres
 * number the whole line again for each message.
 */
const CLAIM_IN_TURN = statement<Turn>(
  "outbox_claim_in_turn",
  `UPDATE outbox_messages m SET claimed_by = $1, epoch = epoch + 1
   WHERE id = ANY (ARRAY(
     SELECT id FROM unnest($3::text[], $4::int[]) l(load, wanted), LATERAL (
       SELECT free.id FROM (
         SELECT id FROM (
           SELECT id, party, due_at, claimed_by IS NULL AS waits,
             row_number() OVER (PARTITION BY party ORDER BY claimed_by IS NULL, due_at) AS turn
           FROM outbox_messages
           WHERE (${DUE}) OR (load = l.load AND claimed_by IS NOT NULL)) turns
         WHERE waits ORDER BY turn, array_position($5::text[], party) NULLS FIRST, due_at) line,
       LATERAL (
         SELECT id FROM outbox_messages WHERE id = line.id AND ${DUE} FOR UPDATE SKIP LOCKED) free
       LIMIT l.wanted) due))
   RETURNING ${CLAIMED}, m.party`,
);

const CLAIM_IF_FREE = statement<ClaimedMessage>(
  "outbox_claim_if_free",
  `UPDATE outbox_messages m SET claimed_by = $1, epoch = epoch + 1
   WHERE id = ANY ($2) AND claimed_by IS NULL AND NOT parked
   RETURNING ${CLAIMED}`,
);

const HELD_BY = statement<Claim & { interrupted: boolean }>(
  "outbox_held_by",
  `SELECT id, epoch, interrupted FROM outbox_messages WHERE claimed_by = $1`,
);

/** With the doubling pause, a message is tried six times in about eight seconds, and then parks. */
const BACK_OFF_IF_CURRENT = statement<{ parked: boolean }>(
  "outbox_back_off_if_current",
  `UPDATE outbox_messages
   SET claimed_by = NULL, failures = failures + 1, parked = failures + 1 >= 6, last_error = $3,
       due_at = now() + 2 ^ failures * interval '250 ms'
   WHERE id = $1 AND epoch = $2 AND claimed_by IS NOT NULL
   RETURNING parked`,
);

/** Also finds what an instance committed, already claimed, after it had lost its lease. */
export const RELEASE_IF_LEASE_GONE = statement<{ id: string }>(
  "outbox_release_if_lease_gone",
  `UPDATE outbox_messages SET claimed_by = NULL
   WHERE id = ANY (ARRAY(
     SELECT id FROM outbox_messages m
     WHERE claimed_by IS NOT NULL
       AND NOT EXISTS (SELECT FROM outbox_instances i WHERE i.id = m.claimed_by)
     FOR UPDATE OF m SKIP LOCKED))
   RETURNING id`,
);

const UNPARK = statement<{ runId: string | null }>(
  "outbox_unpark",
  `UPDATE outbox_messages SET parked = false, failures = 0, due_at = now()
   WHERE parked AND ($1::uuid IS NULL OR run_id = $1)
   RETURNING run_id AS "runId"`,
);

const COUNT_BY_LOAD = statement<StoredFigures>(
  "outbox_count_by_load",
  `SELECT l.load, due.*,
     (SELECT count(*)::int FROM outbox_messages WHERE claimed_by IS NOT NULL AND load = l.load) AS claimed,
     (SELECT count(*)::int FROM outbox_messages WHERE parked AND load = l.load) AS parked
   FROM unnest($1::text[]) l(load), LATERAL (
     SELECT count(*)::int AS waiting,
       coalesce(extract(epoch FROM now() - min(due_at)), 0)::float8 AS "lagSeconds"
     FROM outbox_messages
     WHERE load = l.load AND claimed_by IS NULL AND NOT parked AND due_at <= now()) due`,
);

/** The outbox's statements for each step and each poll, and those that TypeORM cannot say. */
@Injectable()
export class MessageRepository {
  constructor(private readonly database: Database) {}

  insert(tx: Transaction, message: NewMessage): void {
    tx.write(INSERT, message);
  }

  keepIfCurrent(tx: Transaction, { id, epoch }: Claim): void {
    tx.write(KEEP_IF_CURRENT, { id, epoch });
  }

  settleIfCurrent(tx: Transaction, { id, epoch }: Claim): void {
    tx.write(SETTLE_IF_CURRENT, { id, epoch });
  }

  interrupt(tx: Transaction, id: string): void {
    tx.write(INTERRUPT, id);
  }

  withdraw(tx: Transaction, id: string): void {
    tx.write(WITHDRAW, id);
  }

  readDemand(runIds: string[] | null, hasPeers: boolean): Promise<Line[]> {
    return this.database.query(READ_DEMAND, [LOADS, runIds, hasPeers]);
  }

  /** Oldest first, unless it is told which parties were `served` lately, the latest last. */
  claimDue(
    by: string,
    runIds: string[] | null,
    loads: Load[],
    counts: number[],
    served?: string[],
  ): Promise<Turn[]> {
    const values = [by, runIds, loads, counts];
    return served
      ? this.database.query(CLAIM_IN_TURN, [...values, served])
      : this.database.query(CLAIM_DUE, values);
  }

  claimIfFree(by: string, ids: string[]): Promise<ClaimedMessage[]> {
    return this.database.query(CLAIM_IF_FREE, [by, ids]);
  }

  heldBy(instanceId: string): Promise<(Claim & { interrupted: boolean })[]> {
    return this.database.query(HELD_BY, [instanceId]);
  }

  /** Resolves to whether that parked the message. */
  async backOffIfCurrent(
    tx: Transaction,
    { id, epoch }: Claim,
    reason: string,
  ): Promise<boolean> {
    const [row] = await tx.query(BACK_OFF_IF_CURRENT, [id, epoch, reason]);
    return row?.parked ?? false;
  }

  async unpark(tx: Transaction, runId?: string): Promise<(string | null)[]> {
    return (await tx.query(UNPARK, [runId])).map((row) => row.runId);
  }

  countByLoad(): Promise<StoredFigures[]> {
    return this.database.query(COUNT_BY_LOAD, [LOADS]);
  }
}
