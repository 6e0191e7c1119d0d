import { setTimeout as sleep } from "node:timers/promises";
import { conflict } from "#shapes";

/** Longer than three heartbeats. */
const WATCH_MS = 1_600;
const LOOK_MS = 100;

type Query = (sql: string) => Promise<{ value: string | null }[]>;

/** Watches the heartbeats, as a dead instance leaves its lease behind. The schema may be of any release. */
export async function requireNoServer(query: Query): Promise<void> {
  const valueOf = async (sql: string): Promise<unknown> =>
    (await query(sql))[0]?.value;
  if (!(await valueOf("SELECT to_regclass('outbox_instances') AS value")))
    return;
  const beats = (): Promise<unknown> =>
    valueOf("SELECT sum(beat) AS value FROM outbox_instances");
  const before = await beats();
  if (!before) return;
  for (let waited = 0; waited < WATCH_MS; waited += LOOK_MS) {
    await sleep(LOOK_MS);
    if ((await beats()) === before) continue;
    throw conflict(
      "store_in_use",
      "Heddle is running on this database, so it cannot be migrated or restored. Stop every server and command, and try again.",
    );
  }
}
