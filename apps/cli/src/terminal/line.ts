import { stripVTControlCharacters } from "node:util";
import picocolors from "picocolors";

export type Style = "bold" | "dim" | "green" | "red" | "yellow" | "cyan";
export type Span = string | { text: string; style: Style };

/** Text and style stay apart until `paint`, so no text can bring an escape of its own. */
export type Line = string | Span[];

/** Control characters, less tab and newline, and the marks that reorder text. */
const UNSAFE = /(?![\t\n])[\p{Cc}\p{Bidi_Control}]/gu;

export function styled(style: Style, text: string): Span {
  return { text, style };
}

export function clean(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, "\n")
    .replace(UNSAFE, "");
}

/** For text that a person approves: removing an escape would hide what is written inside it. */
export function spelledOut(text: string): string {
  return text.replace(
    UNSAFE,
    (character) =>
      `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function paint(line: Line, colour: boolean): string {
  const colours = picocolors.createColors(colour);
  const flat = (text: string): string => clean(text).replaceAll("\n", " ");
  return (typeof line === "string" ? [line] : line)
    .map((span) =>
      typeof span === "string"
        ? flat(span)
        : colours[span.style](flat(span.text)),
    )
    .join("")
    .trimEnd();
}

/** Text of several lines after a label, each one indented to the label's end. */
export function labelled(label: string, text: string, style?: Style): Line[] {
  return clean(text)
    .trimEnd()
    .split("\n")
    .map((row, index) => [
      index === 0 ? styled("dim", label) : label.replace(/[^│]/g, " "),
      style ? styled(style, row) : row,
    ]);
}

/** Puts a blank line between the sections that are not empty. */
export function sections(...parts: Line[][]): Line[] {
  return parts
    .filter((part) => part.length > 0)
    .flatMap((part, index) => (index === 0 ? part : ["", ...part]));
}

export function titled(title: string, lines: Line[], style?: Style): Line[] {
  return lines.length > 0 ? [[styled(style ?? "bold", title)], ...lines] : [];
}

/** As much of a text as a row of a list has room for. */
export function abridged(text: string): string {
  const characters = [...text.trim().replace(/\s+/g, " ")];
  return characters.length > 60
    ? `${characters.slice(0, 59).join("")}…`
    : characters.join("");
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

/** The width of a column, which one very long entry does not stretch. */
export function columnWidth(texts: string[]): number {
  const longest = texts.reduce((most, text) => Math.max(most, text.length), 0);
  return Math.min(longest, 32);
}
