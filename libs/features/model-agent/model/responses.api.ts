import type {
  Response as ModelResponse,
  ResponseInputItem,
  ResponseOutputItem,
  ResponseOutputMessage,
} from "openai/resources/responses/responses";
import type { ModelReply, ToolCall } from "#shapes";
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
} from "./model.request.js";

/** An error that came inside a stream, with the fields of one that comes as a status. */
class StreamedError extends Error {
  readonly code: unknown;

  constructor(error: { code: string | null; message: string }) {
    super(error.message);
    this.code = error.code;
  }
}

function itemsOf(utterance: Utterance): ResponseInputItem[] {
  switch (utterance.role) {
    case "assistant": {
      const { text, replay } = utterance.reply;
      // These are the server's own items, stored as they came.
      const items = replay as ResponseInputItem[] | undefined;
      return items ?? [{ role: "assistant", content: text || "(empty)" }];
    }
    case "tool": {
      const { callId, text } = utterance;
      return [{ type: "function_call_output", call_id: callId, output: text }];
    }
    case "user": {
      const { text, images } = utterance;
      const parts = images.map((image) => ({
        type: "input_image" as const,
        image_url: dataUrl(image),
        detail: "auto" as const,
      }));
      const content = [{ type: "input_text" as const, text }, ...parts];
      return [{ role: "user", content }];
    }
  }
}

function textOf({ content }: ResponseOutputMessage): string {
  return content
    .map((part) => (part.type === "refusal" ? part.refusal : part.text))
    .join("");
}

function replyOf(
  { status, incomplete_details: details }: ModelResponse,
  output: ResponseOutputItem[],
): ModelReply {
  const messages = output.filter((item) => item.type === "message");
  // Commentary on the way to an answer is no part of that answer.
  const answers = messages.filter(({ phase }) => phase === "final_answer");
  const text = (answers.length > 0 ? answers : messages)
    .map(textOf)
    .join("\n\n");
  const parts = messages.flatMap(({ content }) => content);
  if (parts.some(({ type }) => type === "refusal"))
    return { text, calls: [], ending: "refused" };
  if (status === "incomplete") {
    const filtered = details?.reason === "content_filter";
    return { text, calls: [], ending: filtered ? "filtered" : "cutOff" };
  }

  const taken = new Set<string>();
  const calls: ToolCall[] = [];
  // The server keeps nothing, so reasoning that is only an id cannot be sent back. The ids of the
  // other items would then make it ask for that reasoning. It also refuses reasoning that nothing follows.
  const lastSaid = output.findLastIndex(({ type }) => type !== "reasoning");
  const kept = output
    .slice(0, lastSaid + 1)
    .filter(
      (item) =>
        item.type !== "reasoning" ||
        item.encrypted_content ||
        item.content?.length,
    );
  const unlinked = kept.length < output.length && { id: undefined };
  const replay = kept.map((item): object => {
    if (item.type === "reasoning") return item;
    if (item.type !== "function_call") return { ...item, ...unlinked };
    const id = uniqueCallId(item.call_id, taken);
    const written = argumentsText(item.arguments);
    calls.push({ id, name: item.name, arguments: written });
    return {
      ...item,
      ...unlinked,
      call_id: id,
      arguments: replayableArguments(written),
    };
  });
  return { text, calls, ending: "complete", replay };
}

function answerOf(
  response: ModelResponse | undefined,
  streamed: ResponseOutputItem[],
): ModelAnswer {
  if (response?.error) throw new StreamedError(response.error);
  const { status = "completed", usage } = response ?? {};
  if (!response?.output || !["completed", "incomplete"].includes(status))
    throw new BrokenStream();
  const output = response.output.length > 0 ? response.output : streamed;
  const cached = usage?.input_tokens_details?.cached_tokens;
  return {
    reply: replyOf(response, output),
    usage: usageOf(usage?.input_tokens, usage?.output_tokens, cached),
  };
}

/** Heddle keeps the history, so it asks the server to store none. */
export const RESPONSES: ModelApi = {
  option: /encrypted.content|\binclude\b/i,

  async ask(sdk, request, plain) {
    const { model, instructions, entries, schema, signal, onText } = request;
    // Strict is the default here, and it would make every optional argument required.
    const tools = request.tools.map(({ name, description, parameters }) => ({
      type: "function" as const,
      ...{ name, description, parameters, strict: false },
    }));
    const { data, response } = await sdk.responses
      .create(
        {
          model,
          instructions,
          input: utterancesOf(entries).flatMap(itemsOf),
          ...(tools.length > 0 && { tools }),
          ...(schema && {
            text: { format: { type: "json_schema", ...answerFormat(schema) } },
          }),
          store: false,
          stream: true,
          ...(!plain && { include: ["reasoning.encrypted_content"] }),
        },
        { signal },
      )
      .withResponse();

    if (isWhole(response)) {
      const answer = answerOf((await response.json()) as ModelResponse, []);
      onText?.(answer.reply.text);
      return answer;
    }
    const items: ResponseOutputItem[] = [];
    let last: ModelResponse | undefined;
    for await (const event of data) {
      const { type } = event;
      if (type === "error") throw new StreamedError(event);
      if (type === "response.output_item.done") items.push(event.item);
      if (type === "response.output_text.delta") onText?.(event.delta);
      if (
        type === "response.completed" ||
        type === "response.incomplete" ||
        type === "response.failed"
      )
        last = event.response;
    }
    return answerOf(last, items);
  },
};
