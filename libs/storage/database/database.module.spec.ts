import type { INestApplicationContext } from "@nestjs/common";
import { NestFactory } from "@nestjs/core";
import { once } from "node:events";
import { tmpdir } from "node:os";
import type { QueryRunner } from "typeorm";
import { HeddleError } from "#shapes";
import {
  createTestDatabase,
  type TestDatabase,
} from "../../../test/support/database.js";
import { isConnectionError } from "./connection.error.js";
import { DatabaseModule, type DatabaseOptions } from "./database.module.js";
import { Database } from "./database.service.js";
import { DedicatedConnections } from "./dedicated-connections.service.js";
import { leaseSeconds } from "./lease.setting.js";
import { MigrationReport } from "./migration.runner.js";
import { statement } from "./statement.js";

function migration(name: string, sql: string) {
  return class {
    name = name;
    up = (runner: QueryRunner) => runner.query(sql);
    down = () => Promise.resolve();
  };
}

const First = migration("First1700000000001", "CREATE TABLE first ()");
const Second = migration("Second1700000000002", "CREATE TABLE second ()");
const Broken = migration("Broken1700000000003", "SELECT 1 / 0");
const IDLE_TIMEOUT = "SHOW idle_in_transaction_session_timeout";

let database: TestDatabase;
const apps: INestApplicationContext[] = [];

async function boot(options: DatabaseOptions = {}) {
  const app = await NestFactory.createApplicationContext(
    DatabaseModule.forRoot({ url: database.url, migrations: [], ...options }),
    { logger: false, abortOnError: false },
  );
  apps.push(app);
  return app;
}

beforeAll(async () => {
  database = await createTestDatabase({ empty: true });
});
afterEach(async () => {
  delete process.env.HEDDLE_LEASE_SECONDS;
  for (const app of apps.splice(0)) await app.close();
  await database.sql(
    "DROP TABLE IF EXISTS first, second, outbox_instances, heddle_migrations",
  );
});
afterAll(() => database.drop());

test("instances that start together apply each migration once", async () => {
  const booted = await Promise.all(
    [1, 2, 3, 4].map(() => boot({ migrations: [First, Second] })),
  );
  expect(booted.flatMap((app) => app.get(MigrationReport).applied)).toEqual([
    "First1700000000001",
    "Second1700000000002",
  ]);
});

test("a failed migration leaves the database as it was", async () => {
  await expect(boot({ migrations: [First, Broken] })).rejects.toMatchObject({
    code: "migration_failed",
  });
  expect(await database.sql("SELECT to_regclass('first') AS id")).toEqual([
    { id: null },
  ]);
});

test("a database is not migrated under a running instance, but is under a dead one's lease", async () => {
  await boot({ migrations: [First] });
  await database.sql("CREATE TABLE outbox_instances AS SELECT 0 AS beat");
  const upgrade = () => boot({ migrations: [First, Second] });
  let refusal: unknown;
  void upgrade()
    .then(
      () => "migrated",
      (error) => error.code,
    )
    .then((code) => (refusal = code));
  while (!refusal)
    await database.sql(
      "UPDATE outbox_instances SET beat = beat + 1 FROM pg_sleep(0.05)",
    );
  expect(refusal).toBe("store_in_use");
  expect((await upgrade()).get(MigrationReport).applied).toEqual([
    "Second1700000000002",
  ]);
});

test("a database that is not in UTF-8 is refused", async () => {
  await database.sql(
    "CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0",
  );
  const url = new URL("/latin", database.url).href;
  await expect(boot({ url, migrations: [First] })).rejects.toThrow("LATIN1");
});

test("a database from a newer release is refused", async () => {
  await boot({ migrations: [First, Second] });
  await expect(boot({ migrations: [First] })).rejects.toMatchObject({
    code: "database_too_new",
  });
});

test.each([
  ["mysql://me:s3cret@db.invalid/app", "invalid_environment"],
  ["postgres://me:s3cret@db.invalid:port/app", "invalid_environment"],
  ["postgres://me:1/s3cret@db.invalid/app", "invalid_environment"],
  ["postgres://me:1#s3cret@db.invalid/app", "invalid_environment"],
  ["postgres://me:s3cret@/app?host=TMP", "database_unavailable"],
])("%s is one clear error, with no password in it", async (url, code) => {
  const error: unknown = await boot({
    url: url.replace("TMP", tmpdir()),
  }).catch((error: unknown) => error);
  expect(error).toBeInstanceOf(HeddleError);
  expect(error).toMatchObject({
    code,
    message: expect.not.stringContaining("s3cret"),
  });
});

test.each([
  ["", "5s"],
  ["7.5", "3750ms"],
  ["0.5", "2s"],
])("with a lease of %j, idle transactions end in %s", async (lease, limit) => {
  process.env.HEDDLE_LEASE_SECONDS = lease;
  const app = await boot();
  expect(
    await app.get(Database).query(statement("idle", IDLE_TIMEOUT)),
  ).toEqual([{ idle_in_transaction_session_timeout: limit }]);
});

test.each(["0", "-1", "10s", "0x10", "Infinity", "1e9", "999999"])(
  "a lease of %s is refused",
  (lease) => {
    process.env.HEDDLE_LEASE_SECONDS = lease;
    expect(leaseSeconds).toThrow(/HEDDLE_LEASE_SECONDS/);
  },
);

test("losing every connection ends neither the process nor the pool", async () => {
  const app = await boot();
  const own = await app.get(DedicatedConnections).open();
  const lost = once(own, "error");
  await database.sql(`
    SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
    WHERE datname = current_database() AND application_name = 'heddle'`);
  await lost;
  expect(await own.query("SELECT").catch(isConnectionError)).toBe(true);
  expect(
    await app.get(Database).query(statement("one", "SELECT 1 AS n")),
  ).toEqual([{ n: 1 }]);
});

test("an error in a statement is not taken for a lost connection", async () => {
  expect(await database.sql("SELECT 1 / 0").catch(isConnectionError)).toBe(
    false,
  );
});
