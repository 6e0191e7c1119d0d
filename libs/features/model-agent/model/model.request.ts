import type OpenAI from "openai";
import { randomUUID } from "node:crypto";
import type { Estimate, Image, ModelReply, TurnEntry, Usage } from "#shapes";
import { estimateTokens, tokensIn } from "../rules/context.window.js";
import type { ToolSpec } from "../turn/tool.js";

export interface ModelRequest {
  model: string;
  instructions: string;
  entries: TurnEntry[];
  tools: ToolSpec[];
  /** What the reply must fit, where the server can see to that. */
  schema?: object;
  signal: AbortSignal;
  onText?: (text: string) => void;
}

export interface ModelAnswer {
  reply: ModelReply;
  /** Missing where the server reported none. */
  usage?: Usage;
}

/** One of the two ways to ask. `plain` leaves out the option that some servers refuse. */
export interface ModelApi {
  option: RegExp;
  ask(sdk: OpenAI, request: ModelRequest, plain: boolean): Promise<ModelAnswer>;
}

const BOUNDS = ["maxLength", "maxItems", "maximum", "pattern"];

/** llama.cpp silently drops a whole schema if one bound is too large for its grammar. Heddle checks those itself. */
export function answerFormat(schema: object): {
  name: string;
  schema: Record<string, unknown>;
  strict: boolean;
} {
  const unbounded = JSON.stringify(schema, (key, value: unknown) =>
    BOUNDS.includes(key) && typeof value !== "object" ? undefined : value,
  );
  // Strict would make every optional key required.
  return {
    name: "answer",
    schema: JSON.parse(unbounded) as Record<string, unknown>,
    strict: false,
  };
}

const LONGEST_IN_GRAMMAR = 1_000;

/** The same holds for a tool's arguments, whose smaller bounds are worth telling the model. */
export function withoutLongBounds(schema: object): Record<string, unknown> {
  const text = JSON.stringify(schema, (key, value: unknown) =>
    /^max(Length|Items)$/.test(key) &&
    typeof value === "number" &&
    value > LONGEST_IN_GRAMMAR
      ? undefined
      : value,
  );
  return JSON.parse(text) as Record<string, unknown>;
}

export class BrokenStream extends Error {
  constructor() {
    super("its answer broke off");
  }
}

/** A history as both APIs take it: images travel only in a user's message. */
export type Utterance =
  | { role: "user"; text: string; images: Image[] }
  | { role: "assistant"; reply: ModelReply }
  | { role: "tool"; callId: string; text: string };

function utteranceOf(entry: TurnEntry): Utterance {
  const { text } = entry;
  switch (entry.kind) {
    case "task":
      return { role: "user", text, images: entry.images ?? [] };
    case "note":
      return { role: "user", text, images: [] };
    case "message": {
      const { kind, name } = entry.sender;
      const from = kind === "person" ? name : `the ${kind} ${name}`;
      const said = `A message from ${from}:\n\n${text}`;
      return { role: "user", text: said, images: entry.images ?? [] };
    }
    case "reply":
      return { role: "assistant", reply: entry };
    case "result": {
      const said = entry.isError ? `Error: ${text}` : text || "(no output)";
      return { role: "tool", callId: entry.callId, text: said };
    }
  }
}

/** Nothing may come between the results of one reply, so their images follow the last. */
export function utterancesOf(entries: TurnEntry[]): Utterance[] {
  const images: Image[] = [];
  return entries.flatMap((entry, at): Utterance[] => {
    const said = utteranceOf(entry);
    if (entry.kind === "result") images.push(...(entry.images ?? []));
    if (images.length === 0 || entries[at + 1]?.kind === "result")
      return [said];
    const text = "The images from those tool calls:";
    return [said, { role: "user", text, images: images.splice(0) }];
  });
}

export function dataUrl({ mediaType, data }: Image): string {
  return `data:${mediaType};base64,${data}`;
}

/** Some servers give a call no id, or give each the same. */
export function uniqueCallId(given: unknown, taken: Set<string>): string {
  const usable = typeof given === "string" && given && !taken.has(given);
  const id = usable ? given : `call_${randomUUID().slice(-12)}`;
  taken.add(id);
  return id;
}

export function argumentsText(given: unknown): string {
  return typeof given === "string" ? given : JSON.stringify(given ?? {});
}

export function parseArguments(
  text: string,
): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text.trim() || "{}");
    const isObject = typeof value === "object" && !Array.isArray(value);
    return isObject && value ? { ...value } : undefined;
  } catch {
    return undefined;
  }
}

/** Some servers parse the calls in a history, and refuse the request where one is not JSON. */
export function replayableArguments(text: string): string {
  return text.trim() && parseArguments(text) ? text : "{}";
}

export function usageOf(
  input: number | undefined,
  output: number | undefined,
  cached: number | undefined,
): Usage | undefined {
  // No request has no input, so a server that says 0 has not counted.
  if (!input || typeof output !== "number") return undefined;
  const cacheRead = Math.min(cached ?? 0, input);
  return { input: input - cacheRead, output, cacheRead };
}

export function estimateOf(
  { instructions, tools }: Pick<ModelRequest, "instructions" | "tools">,
  entries: TurnEntry[],
): Estimate {
  const fixed = estimateTokens(instructions + JSON.stringify(tools));
  return {
    estimated: entries.reduce((sum, one) => sum + tokensIn(one), fixed),
  };
}

/** Some servers answer a request for a stream with one whole body. */
export function isWhole(response: Response): boolean {
  return /^application\/json/i.test(response.headers.get("content-type") ?? "");
}
