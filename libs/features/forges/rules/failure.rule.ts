import { FORGE_TITLES, type TrackerKind } from "#shapes";
import {
  addressKey,
  ForgeError,
  type ForgeFault,
  placeKey,
  rateLimited,
} from "./forge.error.js";

const MINUTE_MS = 60_000;
const LONGEST_WAIT_MS = 24 * 60 * MINUTE_MS;

interface Refusal {
  forge: TrackerKind;
  /** Such as `POST /repos/o/r/issues`. */
  request: string;
  isWrite: boolean;
  status: number;
  headers: Headers;
  /** What the forge said, with no credential in it. */
  said: string;
}

function faultOf({ forge, status }: Refusal): [ForgeFault, advice: string] {
  const credential = forge === "github" ? "token or App" : "token";
  if (status < 400)
    return [
      "moved",
      `If the repository was renamed, update ${placeKey(forge)}.`,
    ];
  switch (status) {
    case 401:
      return [
        "unauthorized",
        `Give the server a valid ${credential}${forge === "github" ? " key" : ""}.`,
      ];
    case 403:
      return ["forbidden", `Check the permissions of the ${credential}.`];
    case 404:
      return [
        "not_found",
        `Check ${placeKey(forge)}, and that the ${credential} can see it.`,
      ];
    case 410:
      return ["gone", ""];
    default:
      return ["refused", ""];
  }
}

/** Each limit's headers, and the milliseconds in a unit of its reset. The last three are Linear's. */
const LIMITS = Object.entries({
  "x-ratelimit": 1000,
  "x-ratelimit-requests": 1,
  "x-ratelimit-endpoint-requests": 1,
  "x-ratelimit-complexity": 1,
});

/** The time that a rate limit asks for, or undefined if this is no rate limit. */
function waitOf({ status, headers, said }: Refusal): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const bounded = (ms: number): number =>
    Number.isFinite(ms)
      ? Math.min(Math.max(ms, 0), LONGEST_WAIT_MS)
      : MINUTE_MS;
  const retryAfter = headers.get("retry-after");
  if (retryAfter !== null) return bounded(Number(retryAfter) * 1000);
  const resets = LIMITS.filter(
    ([name]) => headers.get(`${name}-remaining`) === "0",
  ).map(([name, unit]) => Number(headers.get(`${name}-reset`) ?? NaN) * unit);
  if (resets.length > 0) {
    // By the forge's clock, as ours may differ.
    const now = Date.parse(headers.get("date") ?? "") || Date.now();
    return bounded(Math.max(...resets) - now + 1000);
  }
  return status === 429 || /rate limit|abuse/i.test(said)
    ? MINUTE_MS
    : undefined;
}

export function errorOfRefusal(refusal: Refusal): ForgeError {
  const { forge, request, isWrite, status, said } = refusal;
  const retryAfterMs = waitOf(refusal);
  if (retryAfterMs !== undefined) return rateLimited(forge, retryAfterMs);
  const answered = `${FORGE_TITLES[forge]} answered ${request} with ${status}${said && ` (${said})`}.`;
  if (status >= 500 || status === 408) {
    const outcome = isWrite ? "unknown" : "transient";
    const message = `${answered} Try again later.`;
    return new ForgeError(forge, outcome, "unavailable", message, { status });
  }
  const [fault, advice] = faultOf(refusal);
  const message = `${answered} ${advice}`.trim();
  return new ForgeError(forge, "definitive", fault, message, { status, said });
}

/** Failures that come before the first byte of a request leaves. */
const NEVER_SENT =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT|ERR_TLS_CERT_ALTNAME_INVALID|UNABLE_TO_\w+|\w*SELF_SIGNED_\w+|CERT_\w+)$/;

/** `reason` is a system error's code, or a few words of ours. */
export function errorOfSilence(
  forge: TrackerKind,
  request: string,
  reason: string,
  mayHaveWritten: boolean,
): ForgeError {
  return new ForgeError(
    forge,
    mayHaveWritten && !NEVER_SENT.test(reason) ? "unknown" : "transient",
    "unreachable",
    `${FORGE_TITLES[forge]} did not answer ${request} (${reason}). Check ${addressKey(forge)} and the network.`,
  );
}
