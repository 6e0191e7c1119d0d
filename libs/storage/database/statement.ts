declare const rowType: unique symbol;

/** SQL that each connection prepares once. Its name states its guard. */
export interface Statement<Row> {
  readonly name: string;
  readonly text: string;
  readonly [rowType]?: Row;
}

/**
 * The order in which a commit sends its writes, and so takes their locks. Writes of one phase go
 * by name. Claims come before the owners' rows, so that an instance that has been replaced is
 * refused before its rows can collide with those of its successor.
 */
const WRITE_PHASES = [
  "assume", // Checks what the transaction believed, and locks a run that it has not read.
  "claim", // Checks that its outbox messages are still its own.
  "send", // Adds outbox messages.
  "recall", // Interrupts or withdraws messages, which may be new.
  "insert", // Adds the owners' rows.
  "update", // Changes the owners' rows, which may be new.
] as const;

type WritePhase = (typeof WRITE_PHASES)[number];

/**
 * A write whose one parameter is a JSON array of rows. A transaction gathers the rows and sends
 * each such write once, with its commit, so a batch of any size costs one round trip.
 *
 * Find rows by `= ANY (ARRAY(…))`, a locking LATERAL or ON CONFLICT. A plain join that was planned
 * while the table was small reads the whole table, and goes on doing so as it grows.
 */
export interface BulkWrite<Row> extends Statement<Row> {
  /** Sorts it by its phase, and then by its name. */
  readonly order: string;
}

/** The SQLSTATE that `require_assumed` raises. */
const WRONG_ASSUMPTION = "HD002";

export function statement<Row = never>(
  name: string,
  text: string,
): Statement<Row> {
  return { name, text };
}

export function bulkWrite<Row>(
  phase: WritePhase,
  name: string,
  text: string,
): BulkWrite<Row> {
  return { name, text, order: `${WRITE_PHASES.indexOf(phase)} ${name}` };
}

/**
 * Spares a transaction a read. It acts on what it believes, and its commit fails
 * (`isWrongAssumption`) unless the SQL `condition` holds for the rows in `$1`.
 */
export function assumption<Row>(
  name: string,
  condition: string,
): BulkWrite<Row> {
  return bulkWrite("assume", name, `SELECT require_assumed(${condition})`);
}

export function isWrongAssumption(error: unknown): boolean {
  return sqlStateOf(error) === WRONG_ASSUMPTION;
}

export function sqlStateOf(error: unknown): unknown {
  return error instanceof Error && "code" in error ? error.code : undefined;
}
