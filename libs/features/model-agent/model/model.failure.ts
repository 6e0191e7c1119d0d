import { UNIT_MS } from "#contracts";
import { firstBytes, SecretMask } from "#process";
import {
  loginProblem,
  modelAddress,
  modelKey,
  unknownModelProblem,
} from "#runtimes";
import { messageOf, type ModelAgent, type Problem } from "#shapes";

/** Why a model call gave no reply, by what can be done about it. */
type FailureKind =
  /** Wait, and hold the credential back. */
  | "limited"
  /** Try again soon. */
  | "outage"
  /** Nothing was sent. Keep trying, and say so. */
  | "unreachable"
  /** Send less. */
  | "tooLong"
  /** The server could not read what its model wrote. Tell the model. */
  | "malformed"
  /** A person must act, and the work can then go on. */
  | "blocked"
  /** The settings are wrong for every item. */
  | "misconfigured"
  | "rejected";

export class ModelFailure extends Error {
  constructor(
    readonly kind: FailureKind,
    readonly problem: Problem,
    readonly waitMs?: number,
    /** The server had the request and gave no status, so it may charge for it. */
    readonly brokeOff = false,
  ) {
    super(problem.message);
  }
}

const TOO_LONG =
  /context.(length|window|size)|maximum context|too many tokens|request too large|(prompt|input) is too long|exceeds the (maximum|available|limit).{0,30}tokens|reduce the length/i;
/** From llama.cpp, Ollama and Groq. */
const MALFORMED =
  /failed to parse input at pos|error parsing tool call|tool_use_failed/i;
const NO_CREDIT =
  /insufficient_quota|credit_balance_exhausted|_spend_limit_|organization_usage_limit|billing_(hard_limit_reached|not_active)|credit balance is too low/;
const UNKNOWN_MODEL =
  /model_not_found|(invalid|unknown|no such|not a valid) model|\bmodels?\b.{0,120}(not found|does not exist)/i;

const LONGEST_WAIT_MS = 7 * 24 * 3_600_000;

/** Such as `1m30.5s`. */
function spanMs(text: string | null | undefined): number {
  return [...(text ?? "").matchAll(/([\d.]+)(ms|s|m|h)/g)].reduce(
    (sum, [, count, unit = ""]) =>
      sum + Number(count) * (UNIT_MS.get(unit) ?? 0),
    0,
  );
}

function waitOf(
  headers: Headers | undefined,
  said: string,
): number | undefined {
  const after = headers?.get("retry-after") ?? "";
  const resets = ["requests", "tokens"]
    .filter((of) => headers?.get(`x-ratelimit-remaining-${of}`) === "0")
    .map((of) => spanMs(headers?.get(`x-ratelimit-reset-${of}`)));
  const waitMs =
    Number(headers?.get("retry-after-ms")) ||
    (/^[\d.]+$/.test(after)
      ? Number(after) * 1_000
      : Date.parse(after) - Date.now()) ||
    spanMs(/(?:try again|retry) in (\S+)/i.exec(said)?.[1]) ||
    Math.max(0, ...resets);
  return waitMs > 0 ? Math.min(waitMs, LONGEST_WAIT_MS) : undefined;
}

/** The fields of the SDK's `APIError`. An error inside a stream has no status. */
interface ServerError {
  status?: number;
  code?: unknown;
  type?: unknown;
  headers?: Headers;
}

/** OpenRouter gives the status as the code, and OpenAI a name for a request that it will never take. */
function statusInStream({ code, type }: ServerError): number {
  if (typeof code === "number" && code >= 400 && code < 600) return code;
  const isInvalid = [code, type].some((name) =>
    /^invalid_|_policy|image|_mismatch/.test(String(name)),
  );
  return isInvalid ? 400 : 0;
}

export function failureOf(
  error: ServerError,
  agent: ModelAgent,
  model: string,
): ModelFailure {
  const { headers } = error;
  const status = error.status ?? statusInStream(error);
  const mask = new SecretMask([modelKey(agent) ?? ""]);
  const said = firstBytes(mask.apply(messageOf(error)), 600);
  const all = `${String(error.code)} ${String(error.type)} ${messageOf(error).slice(0, 2_000)}`;
  const as = (kind: FailureKind, code: string, remedy = ""): ModelFailure => {
    const message = `${modelAddress(agent)} did not answer for ${model}: ${said}${remedy && `\n${remedy}`}`;
    return new ModelFailure(
      kind,
      { code, message },
      waitOf(headers, said),
      status === 0,
    );
  };

  // First, since these quote the model, which may have written anything.
  if (MALFORMED.test(all)) return as("malformed", "agent_failed");
  if (status === 402 || NO_CREDIT.test(all))
    return as(
      "blocked",
      "quota_exhausted",
      "Add credit or raise the spending limit, then resume the run.",
    );
  if (status === 401 || /invalid_api_key|API key not valid/.test(all))
    return new ModelFailure("blocked", loginProblem(agent));
  // A rate limit can also speak of tokens. Only one that no wait cures says this.
  if (
    status === 429
      ? /too large/i.test(all)
      : TOO_LONG.test(all) || status === 413
  )
    return as(
      "tooLong",
      "context_exceeded",
      "Shorten the task, or use a model with a larger context.",
    );
  if (status === 429 || all.includes("rate_limit"))
    return as("limited", "rate_limited");
  if (status < 500 && UNKNOWN_MODEL.test(all))
    return new ModelFailure("misconfigured", unknownModelProblem(agent, model));
  if (status === 403)
    return as(
      "blocked",
      "login_failed",
      "Give the key access, then resume the run.",
    );
  if (status === 404 || status === 405 || (status >= 300 && status < 400)) {
    const remedy = `Check model, baseUrl (most end in /v1) and api (now ${agent.api}) in agents.${agent.name}.`;
    return as("misconfigured", "model_not_found", remedy);
  }
  return status === 0 || status === 408 || status === 409 || status >= 500
    ? as("outage", "model_unavailable")
    : as("rejected", "agent_failed");
}
