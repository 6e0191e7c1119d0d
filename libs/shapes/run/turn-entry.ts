import type { Problem } from "../errors/error.js";
import type { Image } from "./image.js";
import type { Message } from "./message.js";

export interface ToolCall {
  /** Unique within its reply, also where the server gave none. */
  id: string;
  name: string;
  /** As the model wrote them, so perhaps not JSON. */
  arguments: string;
}

export interface ModelReply {
  text: string;
  calls: ToolCall[];
  /** Only a `complete` reply can be a result. */
  ending: "complete" | "cutOff" | "malformed" | "filtered" | "refused";
  /** What the server wants to see again in later requests, with the fields that Heddle does not know. */
  replay?: object[];
}

export interface ToolResult {
  text: string;
  images?: Image[];
  isError?: boolean;
  /** Names that the turn's tool sources get from now on, so that they can offer more. */
  enables?: string[];
}

/** One row of a turn's history. Rows are only ever added. */
export type TurnEntry =
  | { kind: "task"; text: string; images?: Image[] }
  | ({ kind: "message" } & Message)
  | ({ kind: "reply" } & ModelReply)
  | ({ kind: "result"; callId: string; tool: string } & ToolResult)
  /** Heddle's own word to the model, about a reply that it could not use or that it keeps getting. */
  | { kind: "note"; text: string };

/** `waiting`: it goes on when its dispatch or its overseer is sent again. */
export type TurnState =
  "running" | "waiting" | "completed" | "failed" | "abandoned";

export type TurnEnding =
  | { state: "completed"; reply: string; answer?: unknown }
  | { state: "failed"; error: Problem };
