import { type DataSource, MigrationExecutor, type QueryRunner } from "typeorm";
import { HeddleError, messageOf } from "#shapes";
import { isConnectionError } from "./connection.error.js";
import { requireNoServer } from "./live-instances.js";
import { restartOnDisconnect } from "./restart-on-disconnect.js";

/** Not TypeORM's default, which another application in the same database may use. */
export const MIGRATIONS_TABLE = "heddle_migrations";

/** "heddle" in ASCII. */
export const MIGRATION_LOCK = 0x686564646c65;

/** What this process did to the schema as it started. */
export class MigrationReport {
  constructor(
    /** The migrations that it applied, oldest first. */
    readonly applied: string[],
    /** How many this release has, all of which the database now holds. */
    readonly total: number,
  ) {}
}

export async function appliedNames(runner: QueryRunner): Promise<string[]> {
  const [table] = await runner.manager.query<{ id: string | null }[]>(
    "SELECT to_regclass($1) AS id",
    [MIGRATIONS_TABLE],
  );
  if (!table?.id) return [];
  const rows = await runner.manager.query<{ name: string }[]>(
    `SELECT name FROM ${MIGRATIONS_TABLE}`,
  );
  return rows.map(({ name }) => name);
}

async function isCurrent(
  runner: QueryRunner,
  known: string[],
): Promise<boolean> {
  const applied = await appliedNames(runner);
  const unknown = applied.find((name) => !known.includes(name));
  if (unknown) {
    throw new HeddleError(
      "conflict",
      "database_too_new",
      `A newer release of Heddle has changed this database (migration ${unknown}). Upgrade Heddle to use it.`,
    );
  }
  return applied.length === known.length;
}

/** Another encoding would work until the first goal or log with a letter that it lacks. */
export async function requireUtf8(runner: QueryRunner): Promise<void> {
  const [row] = await runner.manager.query<{ server_encoding: string }[]>(
    "SHOW server_encoding",
  );
  if (row?.server_encoding === "UTF8") return;
  throw new HeddleError(
    "invalid",
    "invalid_environment",
    `The database of HEDDLE_DATABASE_URL is in ${row?.server_encoding}. Create one with: CREATE DATABASE heddle ENCODING 'UTF8' TEMPLATE template0`,
  );
}

async function applyPending(
  dataSource: DataSource,
  runner: QueryRunner,
  known: string[],
): Promise<string[]> {
  await requireUtf8(runner);
  await runner.startTransaction();
  try {
    await runner.query(`
      SET LOCAL idle_in_transaction_session_timeout = 0;
      SET LOCAL statement_timeout = 0;
      SET LOCAL enable_seqscan = on;
      SELECT pg_advisory_xact_lock(${MIGRATION_LOCK})`);
    // An instance of an earlier release would go on writing rows of the old shape.
    if (!(await isCurrent(runner, known)))
      await requireNoServer((sql) => runner.manager.query(sql));
    const executor = new MigrationExecutor(dataSource, runner);
    const applied = await executor.executePendingMigrations();
    // A newer release may have held the lock before us.
    await isCurrent(runner, known);
    await runner.commitTransaction();
    return applied.map(({ name }) => name);
  } catch (error) {
    // This fails only on a lost connection, where Postgres rolls back by itself.
    await runner.rollbackTransaction().catch(() => undefined);
    if (error instanceof HeddleError || isConnectionError(error)) throw error;
    throw new HeddleError(
      "unavailable",
      "migration_failed",
      `Could not migrate the database, which is unchanged: ${messageOf(error)}. Heddle needs a database of its own, in which its user may create tables.`,
    );
  }
}

/** Applies all pending migrations or none. Instances that start together go one at a time. */
export function migrate(dataSource: DataSource): Promise<MigrationReport> {
  return restartOnDisconnect(() => migrateOnce(dataSource));
}

async function migrateOnce(dataSource: DataSource): Promise<MigrationReport> {
  const known = dataSource.migrations.map(
    (migration) => migration.name ?? migration.constructor.name,
  );
  const runner = dataSource.createQueryRunner();
  try {
    const applied = (await isCurrent(runner, known))
      ? []
      : await applyPending(dataSource, runner, known);
    return new MigrationReport(applied, known.length);
  } finally {
    await runner.release();
  }
}
