import pg, { type Client, type Connection } from "pg";
import type { BoundWrite } from "./write-set.js";

const preparedOn = new WeakMap<Client, Set<string>>();

/**
 * Statements with one Sync after them all, which Postgres runs as one transaction and answers once.
 * `pg` syncs after each statement, which costs both sides a system call every time. That way, the
 * benchmark's chain takes about 20% more processor time.
 */
class ImplicitTransaction extends pg.Query {
  constructor(
    private readonly writes: BoundWrite[],
    private readonly prepared: Set<string>,
    done: (error?: Error | null) => void,
  ) {
    super({ text: "" }, done);
  }

  override submit = (connection: Connection): void => {
    // Megabytes that outlast the wait for the commit would stay until a full garbage collection.
    const writes = this.writes.splice(0);
    connection.stream.cork();
    for (const { name: portal, text, values } of writes) {
      // Not the name under which `pg` prepares it, since each keeps its own record.
      const name = `${portal}!`;
      if (!this.prepared.has(portal)) {
        connection.close({ type: "S", name }, true);
        connection.parse({ name, text, types: [] }, true);
      }
      connection.bind({ portal, statement: name, values }, true);
    }
    // All the data comes first, so a sender that freezes halfway has locked no row.
    for (const { name: portal } of writes) connection.execute({ portal }, true);
    connection.sync();
    connection.stream.uncork();
  };

  /** `pg` calls these two. No write's rows or counts are read. */
  handleDataRow(): void {}
  handleCommandComplete(): void {}
}

/** Commits the writes, all or none, in one round trip. It empties the array. */
export async function commitAtOnce(
  client: Client,
  writes: BoundWrite[],
): Promise<void> {
  const prepared = preparedOn.get(client) ?? new Set();
  preparedOn.set(client, prepared);
  const names = writes.map(({ name }) => name);
  await new Promise<void>((resolve, reject) => {
    client.query(
      new ImplicitTransaction(writes, prepared, (error) =>
        error ? reject(error) : resolve(),
      ),
    );
  });
  for (const name of names) prepared.add(name);
}
