import type {
  ChatCompletion,
  ChatCompletionChunk,
  ChatCompletionMessageParam,
} from "openai/resources/chat/completions";
import { isRecord, type ModelReply, type ToolCall } from "#shapes";
import {
  answerFormat,
  argumentsText,
  BrokenStream,
  dataUrl,
  isWhole,
  type ModelAnswer,
  type ModelApi,
  replayableArguments,
  uniqueCallId,
  usageOf,
  type Utterance,
  utterancesOf,
  withoutLongBounds,
} from "./model.request.js";

type Fields = Record<string, unknown>;

/** The fields that a stream sends in pieces. Any other comes whole, perhaps again and again. */
const PIECEWISE = /^(content|refusal|arguments|reasoning.*|thinking)$/;

/** Compatible servers have finish reasons of their own, such as `abort` and `MALFORMED_FUNCTION_CALL`. */
const BROKEN = /error|abort|insufficient|malformed/i;
const CUT_OFF = /length|max_tokens|context/i;
const FILTERED = /filter|safety|recitation|prohibited|sensitive|refusal/i;

function merge(whole: Fields, piece: object): void {
  for (const [key, value] of Object.entries(piece)) {
    if (value === null || value === "" || key === "__proto__") continue;
    const old = whole[key];
    if (typeof old === "string" && PIECEWISE.test(key))
      whole[key] = old + value;
    else if (Array.isArray(old)) whole[key] = old.concat(value);
    else if (isRecord(old) && isRecord(value)) merge(old, value);
    else whole[key] = value;
  }
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

/** Builds the assistant's message from its pieces. The SDK's own helper throws on a call with no id. */
class Assembly {
  finish?: string | null;
  usage?: ChatCompletionChunk["usage"];
  private readonly message: Fields = {};
  private readonly calls: Fields[] = [];
  private readonly byIndex = new Map<unknown, Fields>();

  add({
    tool_calls: calls,
    ...fields
  }: {
    tool_calls?: object[] | null;
  }): void {
    merge(this.message, fields);
    for (const piece of calls ?? []) this.addCall({ ...piece });
  }

  answer(): ModelAnswer {
    if (!this.finish) throw new BrokenStream();
    const { prompt_tokens, completion_tokens, prompt_tokens_details } =
      this.usage ?? {};
    const cached = prompt_tokens_details?.cached_tokens;
    const usage = usageOf(prompt_tokens, completion_tokens, cached);
    return { reply: this.reply(), usage };
  }

  /** Some servers number every call 0, or none at all, so a new id or a second name starts one too. */
  private addCall({ index, ...piece }: Fields): void {
    const open = this.byIndex.get(index);
    const named = isRecord(piece.function) && piece.function.name;
    const isNew = piece.id ? piece.id !== open?.id : named;
    if (open && !(isNew && named)) return merge(open, piece);
    this.byIndex.set(index, piece);
    this.calls.push(piece);
  }

  private reply(): ModelReply {
    const text = textOf(this.message.content);
    const refusal = textOf(this.message.refusal);
    if (refusal) return { text: refusal, calls: [], ending: "refused" };
    const finish = this.finish ?? "";
    const lostCalls = finish === "tool_calls" && this.calls.length === 0;
    if (lostCalls || BROKEN.test(finish)) throw new BrokenStream();
    if (CUT_OFF.test(finish)) return { text, calls: [], ending: "cutOff" };
    if (FILTERED.test(finish)) return { text, calls: [], ending: "filtered" };

    const taken = new Set<string>();
    const calls: ToolCall[] = [];
    const replayed = this.calls.map((raw) => {
      const given = isRecord(raw.function) ? raw.function : {};
      const id = uniqueCallId(raw.id, taken);
      const name = textOf(given.name) || "unnamed";
      const written = argumentsText(given.arguments);
      calls.push({ id, name, arguments: written });
      const sent = { ...given, name, arguments: replayableArguments(written) };
      return { ...raw, id, type: "function", function: sent };
    });
    const message = {
      ...this.message,
      role: "assistant",
      content: calls.length > 0 ? text || null : text || "(empty)",
      ...(calls.length > 0 && { tool_calls: replayed }),
    };
    return { text, calls, ending: "complete", replay: [message] };
  }
}

function messageOf(utterance: Utterance): ChatCompletionMessageParam {
  switch (utterance.role) {
    case "assistant": {
      const { text, replay } = utterance.reply;
      return { role: "assistant", content: text || "(empty)", ...replay?.[0] };
    }
    case "tool": {
      const { callId, text } = utterance;
      return { role: "tool", tool_call_id: callId, content: text };
    }
    case "user": {
      const { text, images } = utterance;
      if (images.length === 0) return { role: "user", content: text };
      const parts = images.map((image) => ({
        type: "image_url" as const,
        image_url: { url: dataUrl(image) },
      }));
      return { role: "user", content: [{ type: "text", text }, ...parts] };
    }
  }
}

/** It names no output limit, since servers differ on that option's name. */
export const CHAT: ModelApi = {
  option: /stream_options|include_usage/,

  async ask(sdk, request, plain) {
    const { model, instructions, entries, schema, signal, onText } = request;
    const tools = request.tools.map(({ name, description, parameters }) => ({
      type: "function" as const,
      function: {
        name,
        description,
        parameters: withoutLongBounds(parameters),
      },
    }));
    const { data, response } = await sdk.chat.completions
      .create(
        {
          model,
          messages: [
            { role: "system", content: instructions },
            ...utterancesOf(entries).map(messageOf),
          ],
          ...(tools.length > 0 && { tools }),
          ...(schema && {
            response_format: {
              type: "json_schema",
              json_schema: answerFormat(schema),
            },
          }),
          stream: true,
          ...(!plain && { stream_options: { include_usage: true } }),
        },
        { signal },
      )
      .withResponse();

    const assembly = new Assembly();
    if (isWhole(response)) {
      const whole = (await response.json()) as Partial<ChatCompletion>;
      const [choice] = whole.choices ?? [];
      if (!choice) throw new BrokenStream();
      const { tool_calls: calls, ...fields } = choice.message;
      const numbered = calls?.map((call, index) => ({ ...call, index }));
      assembly.add({ ...fields, tool_calls: numbered });
      assembly.finish = choice.finish_reason ?? "stop";
      assembly.usage = whole.usage;
      onText?.(textOf(fields.content));
      return assembly.answer();
    }
    for await (const chunk of data) {
      const [choice] = chunk.choices ?? [];
      assembly.usage = chunk.usage ?? assembly.usage;
      assembly.finish ||= choice?.finish_reason;
      assembly.add(choice?.delta ?? {});
      onText?.(textOf(choice?.delta?.content));
    }
    return assembly.answer();
  },
};
