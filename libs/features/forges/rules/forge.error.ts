import {
  type ErrorKind,
  FORGE_TITLES,
  type TrackerKind,
  HeddleError,
} from "#shapes";

/**
 * - `definitive`: refused, and the same request would be refused again.
 * - `transient`: nothing was changed, so try later.
 * - `unknown`: a write that may have happened. Look before repeating it.
 */
type ForgeOutcome = "definitive" | "transient" | "unknown";

export type ForgeFault =
  | "app_not_installed"
  | "credential_unusable"
  | "forbidden"
  | "foreign_answer"
  | "gone"
  | "moved"
  | "not_found"
  | "not_modified"
  | "rate_limited"
  | "refused"
  | "unauthorized"
  | "unavailable"
  | "unreachable";

interface Details {
  /** The HTTP status, where there was an answer. */
  status?: number;
  /** The forge's own words. The message also names the repository, so match against these. */
  said?: string;
  /** Set for a rate limit, and only then. */
  retryAfterMs?: number;
}

/**
 * Its code is the forge and the fault, such as `gitea_unauthorized`. It holds no request, header
 * or cause, so it can be logged and stored.
 */
export class ForgeError extends HeddleError {
  readonly status?: number;
  readonly said: string;
  readonly retryAfterMs?: number;

  constructor(
    forge: TrackerKind,
    readonly outcome: ForgeOutcome,
    readonly fault: ForgeFault,
    message: string,
    { status, said = "", retryAfterMs }: Details = {},
  ) {
    super(kindOf(outcome, retryAfterMs), `${forge}_${fault}`, message);
    this.status = status;
    this.said = said;
    this.retryAfterMs = retryAfterMs;
  }
}

function kindOf(outcome: ForgeOutcome, retryAfterMs?: number): ErrorKind {
  if (retryAfterMs !== undefined) return "rate_limited";
  return outcome === "definitive" ? "conflict" : "unavailable";
}

/** The forge will not merge it as things stand. */
export class MergeRefusal extends HeddleError {
  constructor(
    message: string,
    /** What must come first: time, a person, the forge's queue, or the base's newer commits. */
    readonly needs: "time" | "person" | "queue" | "update",
  ) {
    super("conflict", "merge_refused", message);
  }
}

/** The setting that says where the forge is. */
export function addressKey(forge: TrackerKind): string {
  return forge === "github" || forge === "linear"
    ? `${forge}.apiUrl`
    : `${forge}.url`;
}

/** The setting that says which repository or team it is. */
export function placeKey(forge: TrackerKind): string {
  return forge === "linear" ? "linear.team" : `${forge}.repository`;
}

export function rateLimited(
  forge: TrackerKind,
  retryAfterMs: number,
): ForgeError {
  const message = `${FORGE_TITLES[forge]}'s rate limit was reached. Wait ${Math.ceil(retryAfterMs / 1000)} s.`;
  return new ForgeError(forge, "transient", "rate_limited", message, {
    retryAfterMs,
  });
}

export function foreignAnswer(forge: TrackerKind): ForgeError {
  const message = `${FORGE_TITLES[forge]} pointed to another repository or server, which Heddle does not follow. Check ${placeKey(forge)} and ${addressKey(forge)}.`;
  return new ForgeError(forge, "definitive", "foreign_answer", message);
}

export function isRefusal(
  error: unknown,
  ...statuses: number[]
): error is ForgeError {
  return (
    error instanceof ForgeError &&
    error.outcome === "definitive" &&
    statuses.includes(error.status ?? 0)
  );
}

/** For `.catch`, where an answer with one of these statuses means "there is none". */
export function absentOn(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (isRefusal(error, ...statuses)) return undefined;
    throw error;
  };
}
