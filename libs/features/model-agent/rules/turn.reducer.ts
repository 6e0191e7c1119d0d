import {
  contentHash,
  extractJson,
  type ModelReply,
  type ToolCall,
  type TurnEnding,
  type TurnEntry,
} from "#shapes";

/** All that a turn's next move depends on. Its size does not grow with the history. */
export interface Turn {
  length: number;
  /** The position of the last reply. */
  replyAt: number;
  /** The calls of that reply which have no result yet. */
  open: readonly ToolCall[];
  /** A reply with no calls that nothing has followed. */
  last?: ModelReply;
  /** Replies in a row that could not be used. */
  corrections: number;
  /** The model was told to give its answer again, so it has no more use for tools. */
  mustAnswer: boolean;
  enabled: readonly string[];
  /** The calls of the last reply that had any, and their results so far. */
  step: readonly string[];
  /** The hashes of the last whole steps. */
  recent: readonly string[];
  /** Steps in a row that were among those. */
  repeats: number;
}

export interface TurnRules {
  /** Set where the turn must end in an answer. */
  fitsSchema?: (answer: unknown) => boolean;
  runsAlone: (call: ToolCall) => boolean;
}

export type Move =
  /** Call the model, after telling it `note`. */
  | { kind: "think"; note?: string }
  | { kind: "call"; calls: ToolCall[] }
  | { kind: "end"; ending: TurnEnding };

export const NEW_TURN: Turn = {
  length: 0,
  replyAt: 0,
  open: [],
  corrections: 0,
  mustAnswer: false,
  enabled: [],
  step: [],
  recent: [],
  repeats: 0,
};

const MOST_CORRECTIONS = 3;
const RECENT_STEPS = 20;
const WARNED_REPEATS = 5;
const MOST_REPEATS = 10;
const MOST_CALLS_AT_ONCE = 8;

export function reduceTurn(before: Turn, entry: TurnEntry): Turn {
  const turn = { ...before, length: before.length + 1, last: undefined };
  switch (entry.kind) {
    case "task":
    case "message":
      return { ...turn, recent: [], repeats: 0 };
    case "note":
      return {
        ...turn,
        corrections: turn.corrections + 1,
        // A first call that went wrong may be made again.
        mustAnswer: turn.corrections > 0 || before.last?.ending !== "malformed",
      };
    case "reply": {
      const replied = { ...turn, replyAt: before.length };
      const step = entry.calls.map((call) => call.name + call.arguments);
      return entry.calls.length > 0
        ? {
            ...replied,
            open: entry.calls,
            step,
            corrections: 0,
            mustAnswer: false,
          }
        : { ...replied, last: entry };
    }
    case "result":
      return countRepeats({
        ...turn,
        open: turn.open.filter(({ id }) => id !== entry.callId),
        step: [
          ...turn.step,
          entry.text,
          ...(entry.images ?? []).map(({ data }) => data),
        ],
        enabled: entry.enables
          ? [...new Set([...turn.enabled, ...entry.enables])]
          : turn.enabled,
      });
  }
}

function countRepeats(turn: Turn): Turn {
  if (turn.open.length > 0) return turn;
  const step = contentHash(turn.step.toSorted());
  return {
    ...turn,
    step: [],
    recent: [step, ...turn.recent].slice(0, RECENT_STEPS),
    repeats: turn.recent.includes(step) ? turn.repeats + 1 : 0,
  };
}

export function nextMove(turn: Turn, rules: TurnRules): Move {
  const { open, last } = turn;
  if (open.length === 0) return last ? judge(last, turn, rules) : goOn(turn);
  const batch = open.slice(0, MOST_CALLS_AT_ONCE);
  const alone = batch.findIndex(rules.runsAlone);
  return {
    kind: "call",
    calls: alone < 0 ? batch : batch.slice(0, Math.max(alone, 1)),
  };
}

function failure(code: string, message: string): Move {
  return { kind: "end", ending: { state: "failed", error: { code, message } } };
}

function goOn({ repeats, corrections }: Turn): Move {
  if (repeats >= MOST_REPEATS)
    return failure(
      "agent_failed",
      "The model is going round in circles: ten times in a row it repeated earlier tool calls, with the same results. Use a stronger model, or reword the task.",
    );
  return repeats === WARNED_REPEATS && corrections === 0
    ? { kind: "think", note: REPEATING }
    : { kind: "think" };
}

function judge(reply: ModelReply, turn: Turn, rules: TurnRules): Move {
  const mayAskAgain = turn.corrections < MOST_CORRECTIONS;
  switch (reply.ending) {
    case "refused":
      return failure(
        "agent_failed",
        `The model refused the task: ${reply.text.slice(0, 500)}`,
      );
    case "filtered":
      return failure(
        "agent_failed",
        "The provider's content filter stopped the model's reply. Reword the task, or use another model.",
      );
    case "cutOff":
      return mayAskAgain
        ? { kind: "think", note: CUT_OFF }
        : failure(
            "agent_failed",
            "The model's replies keep reaching its output limit. Raise that limit on its server, or split the task.",
          );
    case "malformed":
      return mayAskAgain
        ? { kind: "think", note: MALFORMED }
        : failure(
            "agent_failed",
            "The model's server could not read four of its replies in a row. Use a stronger model, or check the server's chat template and output limit.",
          );
    case "complete": {
      const ending = { state: "completed", reply: reply.text } as const;
      if (!rules.fitsSchema) return { kind: "end", ending };
      const json = extractJson(reply.text);
      // Whoever asked judges the next answer, and can say more of what is wrong with it.
      if (json.found && !turn.mustAnswer && !rules.fitsSchema(json.value))
        return { kind: "think", note: MISFIT };
      if (json.found)
        return { kind: "end", ending: { ...ending, answer: json.value } };
      return mayAskAgain
        ? { kind: "think", note: json.reason === "cutOff" ? CUT_OFF : NO_JSON }
        : failure(
            "invalid_answer",
            "The model was asked four times, and gave no whole JSON answer. Use a stronger model.",
          );
    }
  }
}

const CUT_OFF =
  "Your reply was cut off, so none of it was used and none of its tool calls ran. Do not continue it. Give it again from its start, shorter; write a long file in several edits.";

const MALFORMED =
  "Your reply could not be read, so none of it was used and none of its tool calls ran. Give it again, with each call in the exact format that you were shown.";

const REPEATING =
  "Your last five replies only repeated earlier calls, with the same results. Do something else, or end with your reply. If you are waiting for something, wait for it within one command.";

const MISFIT =
  "Your answer does not fit the schema. Reply with one JSON object that does, and nothing else.";

const NO_JSON =
  "Your reply holds no valid JSON answer. Reply with one JSON object that fits the schema, and nothing else.";
