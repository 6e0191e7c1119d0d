import { Injectable } from "@nestjs/common";
import { pipeline } from "node:stream/promises";
import type { Client } from "pg";
import { from as copyFrom } from "pg-copy-streams";
import { DataSource, MigrationExecutor, type QueryRunner } from "typeorm";
import {
  appliedNames,
  MIGRATION_LOCK,
  requireUtf8,
  requireNoServer,
} from "#database";
import { readBackup, tooNew, verifyBackup } from "./backup.file.js";
import {
  advanceCounters,
  COPY_SETTINGS,
  copyTarget,
  readTables,
} from "./catalog.sql.js";
import { lockAll, requireNoData } from "./empty-store.guard.js";
import type { Manifest } from "./frames.js";

interface Loaded {
  rows: number;
  /** Tables of the backed-up database that are not Heddle's. */
  skipped: string[];
}

interface RestoreReport extends Loaded {
  createdAt: string;
  /** The migrations that this release added to the backup's. */
  applied: string[];
}

/** Needs the database as it was found: see `DatabaseOptions.asFound`. */
@Injectable()
export class Restorer {
  constructor(private readonly dataSource: DataSource) {}

  /** One transaction builds the backup's schema, loads its rows, and migrates them. */
  async restore(file: string, signal?: AbortSignal): Promise<RestoreReport> {
    const manifest = await verifyBackup(file);
    const runner = this.dataSource.createQueryRunner();
    try {
      const client = (await runner.connect()) as Client;
      const executor = new MigrationExecutor(this.dataSource, runner);
      await requireUtf8(runner);
      await runner.startTransaction();
      await client.query(COPY_SETTINGS);
      await client.query(`SELECT pg_advisory_xact_lock(${MIGRATION_LOCK})`);
      await requireVacant(client);
      await this.rebuildSchema(runner, executor, manifest);
      const loaded = await load(client, file, signal);
      const applied = await executor.executePendingMigrations();
      await runner.commitTransaction();
      const { createdAt } = manifest;
      return { createdAt, ...loaded, applied: applied.map(({ name }) => name) };
    } catch (error) {
      // This fails only where nothing had begun, or the connection is lost.
      await runner.rollbackTransaction().catch(() => undefined);
      throw error;
    } finally {
      await runner.release();
    }
  }

  private async rebuildSchema(
    runner: QueryRunner,
    executor: MigrationExecutor,
    { migrations }: Manifest,
  ): Promise<void> {
    while ((await appliedNames(runner)).length > 0)
      await executor.undoLastMigration();
    const known = await executor.getPendingMigrations();
    for (const name of migrations) {
      const migration = known.find((one) => one.name === name);
      if (!migration) throw tooNew(`migration ${name}`);
      await executor.executeMigration(migration);
    }
  }
}

async function requireVacant(client: Client): Promise<void> {
  const tables = await readTables(client);
  // The first look takes no lock that would hold up the runs of a store in use.
  await requireNoData(client, tables);
  // A server would go on with the signing secret and the token of the store that was replaced.
  await requireNoServer(
    async (sql) => (await client.query<{ value: string | null }>(sql)).rows,
  );
  await lockAll(client, tables);
  await requireNoData(client, tables);
}

async function load(
  client: Client,
  file: string,
  signal?: AbortSignal,
): Promise<Loaded> {
  const tables = new Map((await readTables(client)).map((t) => [t.name, t]));
  const loaded: Loaded = { rows: 0, skipped: [] };
  const parts = readBackup(file);
  let next = await parts.next();
  async function* rowsOfTable(): AsyncGenerator<Buffer> {
    while (!next.done && next.value.kind === "rows") {
      yield next.value.bytes;
      next = await parts.next();
    }
  }
  try {
    while (!next.done) {
      const part = next.value;
      next = await parts.next();
      if (part.kind !== "table") continue;
      const table = tables.get(part.table.name);
      if (!table) {
        loaded.skipped.push(part.table.name);
        continue;
      }
      const target = copyTarget(part.table);
      const copy = client.query(copyFrom(`COPY ${target} FROM STDIN`));
      await pipeline(rowsOfTable(), copy, { signal });
      loaded.rows += copy.rowCount;
      await advanceCounters(client, table);
    }
    return loaded;
  } finally {
    await parts.return(undefined);
  }
}
