import type { LinearSdk } from "@linear/sdk";
import type { TrackerSettings } from "#shapes";
import { type Dialect, ForgeTransport } from "../http/forge.transport.js";
import { personalToken } from "../http/token.js";

export type LinearTeamSettings = Extract<TrackerSettings, { kind: "linear" }>;

interface Failure {
  extensions?: { code?: string; type?: string; userError?: boolean };
}

/** Its manual names an error by `code`, and its SDK by `type`, which is the same in lower case. */
const STATUSES: Record<string, number> = {
  RATELIMITED: 429,
  AUTHENTICATION_ERROR: 401,
  FORBIDDEN: 403,
  FEATURE_NOT_ACCESSIBLE: 403,
  USAGE_LIMIT_EXCEEDED: 403,
  INVALID_INPUT: 400,
  INTERNAL_ERROR: 500,
  NETWORK_ERROR: 503,
  LOCK_TIMEOUT: 503,
};

const LINEAR: Dialect = {
  forge: "linear",
  headers: { "content-type": "application/json" },
  // An API key goes bare, and an OAuth token as a bearer.
  authorization: (token) =>
    token.startsWith("lin_api_") ? token : `Bearer ${token}`,
  isWrite: (body) => /^\{"query":"(\\n|\s)*mutation\b/.test(String(body)),
  // A rate limit comes as 400, and other errors can come as 200.
  statusOf(status, body) {
    const errors: unknown = Reflect.get(Object(body), "errors");
    if (!Array.isArray(errors) || errors.length === 0) return status;
    const {
      code = "",
      type = "",
      userError,
    } = (errors[0] as Failure).extensions ?? {};
    const named =
      STATUSES[code] ?? STATUSES[type.toUpperCase().replaceAll(" ", "_")];
    return named ?? (status !== 200 ? status : userError ? 400 : 500);
  },
};

/** Calls to Linear. Each is sent once, and fails only with a `ForgeError`. */
export interface LinearClient {
  sdk: LinearSdk;
  /** For issues, whose state and labels the SDK would ask for one issue at a time. */
  ask: <T>(query: string, variables?: object) => Promise<T>;
}

export async function openLinear(
  { apiUrl, tokenEnv }: LinearTeamSettings,
  signal?: AbortSignal,
): Promise<LinearClient> {
  const token = personalToken("linear", tokenEnv);
  const { fetch } = new ForgeTransport(LINEAR, { apiUrl, token, signal });
  const ask = async <T>(query: string, variables?: object): Promise<T> => {
    const body = JSON.stringify({ query, variables });
    const response = await fetch(`${apiUrl}/graphql`, { method: "POST", body });
    return ((await response.json()) as { data: T }).data;
  };
  const { LinearSdk } = await import("@linear/sdk");
  return { sdk: new LinearSdk(ask), ask };
}
