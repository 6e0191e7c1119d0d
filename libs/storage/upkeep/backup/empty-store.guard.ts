import pg, { type Client } from "pg";
import { conflict } from "#shapes";
import type { Table } from "./catalog.sql.js";

/** What merely starting Heddle writes. Each condition finds the rows that are more than that. */
const BEYOND_A_START = new Map([
  ["outbox_instances", "false"],
  ["signing_secrets", "false"],
  ["sign_ins", "false"],
  ["users", "id <> 'local'"],
  ["tokens", "user_id <> 'local'"],
]);

export async function requireNoData(
  client: Client,
  tables: Table[],
): Promise<void> {
  for (const { name } of tables) {
    const { rowCount } = await client.query(
      `SELECT FROM ${pg.escapeIdentifier(name)} WHERE ${BEYOND_A_START.get(name) ?? "true"} LIMIT 1`,
    );
    if (rowCount === 0) continue;
    throw conflict(
      "store_not_empty",
      `This store has data (in ${name}), and was not changed. Restore into a new HEDDLE_HOME, or an empty database.`,
    );
  }
}

/** Nothing can be written between the last look and the restore. */
export async function lockAll(client: Client, tables: Table[]): Promise<void> {
  if (tables.length === 0) return;
  const names = tables.map(({ name }) => pg.escapeIdentifier(name));
  await client.query(`LOCK ${names.join(", ")}`);
}
