import type OpenAI from "openai";
import {
  causeOf,
  modelAddress,
  modelFetchOptions,
  modelKey,
  unreachableProblem,
} from "#runtimes";
import {
  isRecord,
  type ModelAgent,
  type ModelReply,
  type Spending,
} from "#shapes";
import { estimateTokens } from "../rules/context.window.js";
import { CHAT } from "./chat.api.js";
import { failureOf, ModelFailure } from "./model.failure.js";
import {
  estimateOf,
  type ModelAnswer,
  type ModelRequest,
  usageOf,
} from "./model.request.js";
import { RESPONSES } from "./responses.api.js";

/** For the first byte. After that, the item's own timeout bounds a call. */
const FIRST_BYTE_MS = 20 * 60_000;
const NEVER_SENT =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UNREACH|CONNECT_TIMEOUT|CERT|SSL|TLS/;
const NO_SCHEMA = /schema|grammar|response.format/i;

/** Headers that the SDK takes from the environment are meant for OpenAI. */
function withoutAmbientHeaders(): Record<string, null> {
  const lines = process.env.OPENAI_CUSTOM_HEADERS?.split("\n") ?? [];
  const names = lines.flatMap(
    (line) => /^\s*([\w-]+)\s*:/.exec(line)?.[1] ?? [],
  );
  return Object.fromEntries(names.map((name) => [name, null]));
}

/** The SDK keeps only a body's `error`. Gemini puts that in an array, and other servers leave it out. */
function errorIn(body: unknown): unknown {
  if (Array.isArray(body)) return errorIn(body[0]);
  return (isRecord(body) && body.error) || body;
}

/** One agent's server. It never retries a call that may have cost tokens: the turn does, durably. */
export class ModelClient {
  private plain = false;

  private constructor(
    private readonly agent: ModelAgent,
    private readonly sdk: OpenAI,
  ) {}

  static async of(agent: ModelAgent): Promise<ModelClient> {
    const { default: Sdk } = await import("openai");
    const key = modelKey(agent);
    class AnyServer extends Sdk {
      protected override makeStatusError(
        status: number,
        body: object,
        message: string | undefined,
        headers: Headers,
      ): InstanceType<typeof Sdk.APIError> {
        return super.makeStatusError(
          status,
          { error: errorIn(body) },
          message,
          headers,
        );
      }
    }
    const sdk = new AnyServer({
      baseURL: modelAddress(agent),
      // The SDK insists on a key. The header below decides what is sent.
      apiKey: key ?? "none",
      adminAPIKey: null,
      ...(agent.baseUrl && { organization: null, project: null }),
      defaultHeaders: {
        ...(agent.baseUrl && withoutAmbientHeaders()),
        Authorization: key ? `Bearer ${key}` : null,
      },
      fetch: (url, init) =>
        fetch(url, Object.assign({}, init, modelFetchOptions(agent))),
      timeout: FIRST_BYTE_MS,
      maxRetries: 0,
      logLevel: "off",
    });
    return new ModelClient(agent, sdk);
  }

  /** Rejects with a `ModelFailure`, or with anything once the signal has aborted. */
  async ask(
    request: ModelRequest,
  ): Promise<{ reply: ModelReply; usage: Spending }> {
    const { reply, usage } = await this.answerTo(request);
    const said = { kind: "reply", ...reply } as const;
    return {
      reply,
      usage: usage
        ? { ...usage, model: request.model }
        : estimateOf(request, [...request.entries, said]),
    };
  }

  embed(
    model: string,
    input: string[],
    stop: AbortSignal,
  ): Promise<{ vectors: number[][]; usage: Spending }> {
    return this.classified(model, stop, async (signal) => {
      // The SDK would ask for base64, which compatible servers often ignore.
      const { data, usage } = await this.sdk.embeddings.create(
        { model, input, encoding_format: "float" },
        { signal },
      );
      const ordered = data.toSorted((a, b) => a.index - b.index);
      const counted = usageOf(usage?.prompt_tokens, 0, 0);
      return {
        vectors: ordered.map(({ embedding }) => embedding),
        usage: counted
          ? { ...counted, model }
          : { estimated: estimateTokens(input.join()) },
      };
    });
  }

  /** Asks again without an option that the server refuses, which has cost nothing. */
  private async answerTo(request: ModelRequest): Promise<ModelAnswer> {
    const api = this.agent.api === "chat" ? CHAT : RESPONSES;
    const { plain } = this;
    try {
      return await this.classified(request.model, request.signal, (signal) =>
        api.ask(this.sdk, { ...request, signal }, plain),
      );
    } catch (error) {
      if (!(error instanceof ModelFailure)) throw error;
      const { kind, message } = error;
      if (kind === "malformed") {
        request.onText?.(`\n${message}\n`);
        return { reply: { text: "", calls: [], ending: "malformed" } };
      }
      if (error.brokeOff) throw error;
      if (kind === "rejected" && !plain && api.option.test(message)) {
        this.plain = true;
        return this.answerTo(request);
      }
      if (request.schema && (kind === "rejected" || NO_SCHEMA.test(message)))
        return this.answerTo({ ...request, schema: undefined });
      throw error;
    }
  }

  private async classified<T>(
    model: string,
    signal: AbortSignal,
    call: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    try {
      // The SDK never removes its listener, so it gets a signal that lasts for one call.
      return await call(AbortSignal.any([signal]));
    } catch (error) {
      if (signal.aborted || typeof error !== "object" || !error) throw error;
      const cause = "cause" in error ? (causeOf(error.cause) ?? "") : "";
      throw NEVER_SENT.test(cause)
        ? new ModelFailure("unreachable", unreachableProblem(this.agent, cause))
        : failureOf(error, this.agent, model);
    }
  }
}
