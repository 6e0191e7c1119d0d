import { fetch, type Response as Answer } from "undici";
import { SecretMask } from "#process";
import { dispatcherFor } from "#runtimes";
import type { TrackerKind } from "#shapes";
import { errorOfRefusal, errorOfSilence } from "../rules/failure.rule.js";
import { foreignAnswer } from "../rules/forge.error.js";
import { tailOf } from "./log.download.js";
import { writeLineOf } from "./write.line.js";

const SAID_CHARACTERS = 500;
const DEADLINE_MS = 30_000;

/** How one forge's API differs from the others on the wire. */
export interface Dialect {
  forge: TrackerKind;
  headers?: Record<string, string>;
  /** Paths that answer with a log, or with a redirect to one. */
  logs?: RegExp;
  /** Paths whose success has no body. */
  empty?: RegExp;
  /** The least time between bulk writes. */
  gapMs?: (url: URL) => number;
  /** Where the method does not tell, as in GraphQL. */
  isWrite?: (body: unknown) => boolean;
  /** Where an answer's body says more than its status. */
  statusOf?: (status: number, body: unknown) => number;
  /** Default: a bearer token. */
  authorization?: (token: string) => string;
}

export interface TransportOptions {
  /** The token goes only to addresses under this one. */
  apiUrl: string;
  token: string;
  /** For each call. Default 30 seconds. */
  deadlineMs?: number;
  signal?: AbortSignal;
}

export interface Sending {
  method?: string;
  headers?: RequestInit["headers"];
  body?: unknown;
}

/**
 * The `fetch` under each forge's client, which so never sees the token. It sends a request once,
 * follows no redirect, and fails only with a `ForgeError`.
 */
export class ForgeTransport {
  constructor(
    private readonly dialect: Dialect,
    private readonly options: TransportOptions,
  ) {}

  readonly fetch = async (
    address: string | URL | Request,
    init: Sending = {},
  ): Promise<Response> => {
    const { apiUrl, signal } = this.options;
    const { forge, gapMs } = this.dialect;
    const url = new URL(address instanceof Request ? address.url : address);
    if (!url.href.startsWith(`${apiUrl}/`)) throw foreignAnswer(forge);
    const isWrite =
      this.dialect.isWrite?.(init.body) ?? (init.method ?? "GET") !== "GET";
    if (!isWrite) return this.send(url, init, false);
    const write = (): Promise<Response> => this.send(url, init, true);
    return writeLineOf(apiUrl).join(write, gapMs?.(url) ?? 0, signal);
  };

  private async send(
    url: URL,
    init: Sending,
    isWrite: boolean,
  ): Promise<Response> {
    const { forge, logs, empty } = this.dialect;
    const request = `${init.method ?? "GET"} ${url.pathname}`;
    if (this.options.signal?.aborted) {
      throw errorOfSilence(forge, request, "the time was up", false);
    }
    const isLog = logs?.test(url.pathname) ?? false;
    const { response, text } = await this.exchange(url, init, isLog).catch(
      (error: unknown) => {
        throw errorOfSilence(forge, request, reasonOf(error), isWrite);
      },
    );
    const status =
      this.dialect.statusOf?.(response.status, jsonIn(text)) ?? response.status;
    const headers = new Headers([...response.headers]);
    if (status >= 300 && status !== 304 && !(status === 302 && isLog)) {
      const said = new SecretMask([this.options.token])
        .apply(saidIn(text))
        .replace(/\p{Cc}+/gu, " ")
        .slice(0, SAID_CHARACTERS)
        .toWellFormed();
      throw errorOfRefusal({ forge, request, isWrite, status, headers, said });
    }
    // A client would pass a proxy's page, half an answer or an empty one on as a success.
    const isEmpty = status === 204 || (!text && empty?.test(url.pathname));
    if (response.ok && !isEmpty && !isLog && jsonIn(text) === undefined) {
      throw errorOfSilence(forge, request, "what came was not JSON", isWrite);
    }
    return new Response(text || null, { status, headers });
  }

  private async exchange(
    url: URL,
    { method, body, headers }: Sending,
    isLog: boolean,
  ): Promise<{ response: Answer; text: string }> {
    const { token, deadlineMs = DEADLINE_MS, signal } = this.options;
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    const deadline = setTimeout(abort, deadlineMs);
    signal?.addEventListener("abort", abort);
    try {
      const response = await fetch(url, {
        method,
        body: typeof body === "string" ? body : undefined,
        headers: {
          ...Object.fromEntries(new Headers(headers)),
          ...this.dialect.headers,
          authorization:
            this.dialect.authorization?.(token) ?? `Bearer ${token}`,
        },
        redirect: "manual",
        signal: stop.signal,
        dispatcher: dispatcherFor(url),
      });
      const text = await (isLog ? tailOf(response) : response.text());
      return { response, text };
    } finally {
      clearTimeout(deadline);
      signal?.removeEventListener("abort", abort);
    }
  }
}

function field(value: unknown, key: string): unknown {
  return Reflect.get(Object(value), key);
}

/** Never the error's message, which can quote a header. */
function reasonOf(error: unknown): string {
  if (field(error, "name") === "AbortError") return "the time was up";
  const code = field(field(error, "cause"), "code");
  return typeof code === "string" ? code : "the connection failed";
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** GitLab's `message` can be a list or a map, and some of its refusals have only an `error`. Linear explains in an extension. */
function saidIn(text: string): string {
  const body = jsonIn(text);
  return ["message", "errors", "error_description", "error"]
    .flatMap((key) => field(body, key) ?? [])
    .map(
      (one: unknown) =>
        field(field(one, "extensions"), "userPresentableMessage") ??
        field(one, "message") ??
        one,
    )
    .map((one) => (typeof one === "string" ? one : JSON.stringify(one)))
    .join(": ");
}
