export { costText, dollars, duration, scoreTable } from "#figures";

/** Control characters, and the marks that make text read in another order than it runs. */
// eslint-disable-next-line no-control-regex
const HIDDEN = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const CONTROL_PICTURES = 0x2400;

export function visible(text: string): string {
  return text.replace(HIDDEN, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x20
      ? String.fromCharCode(CONTROL_PICTURES + code)
      : `\\u${code.toString(16).padStart(4, "0")}`;
  });
}

export function uncoloured(text: string): string {
  // eslint-disable-next-line no-control-regex
  return text.replace(/\x1b\[[\d;]*m/g, "");
}

/** A list is shown as one, since joining it would hide where each argument ends. */
export function commandText(command: string | string[]): string {
  return typeof command === "string"
    ? command
    : `[${command.map((word) => JSON.stringify(word)).join(", ")}]`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

export function tokenCount(tokens: number, isLowerBound = false): string {
  return `${isLowerBound ? "at least " : ""}${counted(tokens, "token")}`;
}

const relative = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

export function fromNow(time: string, now: number): string {
  const ms = Date.parse(time) - now;
  const [unit, size] = UNITS.find(([, one]) => Math.abs(ms) >= one) ?? [];
  if (unit) return relative.format(Math.round(ms / size), unit);
  return ms > 5_000 ? "in a moment" : "just now";
}

export function dateIn(time: string, timeZone: string): string {
  const date = new Date(time).toLocaleString(undefined, {
    weekday: "short",
    day: "numeric",
    month: "short",
    hour: "2-digit",
    minute: "2-digit",
    timeZone,
  });
  return `${date} (${timeZone})`;
}

export function shortId(id: string): string {
  return id.slice(0, 8);
}

/** `buildTest` and `token_budget` as `Build test` and `Token budget`. */
export function wordsOf(name: string): string {
  const words = name.replace(/_|(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}
