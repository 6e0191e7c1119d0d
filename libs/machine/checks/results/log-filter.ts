import { stripVTControlCharacters } from "node:util";

const LINE_CHARACTERS = 4096;
const KEPT_CHARACTERS = 32 * 2 ** 20;

/** Keeps the lines of a stream that match a pattern, so a log of any length takes bounded memory. */
export class LogFilter {
  /** Whether there were too many such lines to keep. */
  overflowed = false;
  private readonly kept = new Map<RegExp, string[]>();
  private size = 0;
  private partial = "";

  constructor(patterns: RegExp[]) {
    for (const pattern of patterns) this.kept.set(pattern, []);
  }

  write(text: string): void {
    const lines = (this.partial + text).split("\n");
    this.partial = (lines.pop() ?? "").slice(0, LINE_CHARACTERS);
    for (const line of lines) this.take(line.slice(0, LINE_CHARACTERS));
  }

  end(): void {
    if (this.partial) this.write("\n");
  }

  linesOf(pattern: RegExp): string[] {
    return this.kept.get(pattern) ?? [];
  }

  private take(raw: string): void {
    const line = plainLine(raw);
    for (const [pattern, lines] of this.kept) {
      if (!pattern.test(line)) continue;
      this.size += line.length + 1;
      this.overflowed = this.size > KEPT_CHARACTERS;
      // A slice of a string keeps the whole chunk alive, and a copy does not.
      if (!this.overflowed) lines.push(Buffer.from(line).toString());
    }
  }
}

function plainLine(line: string): string {
  const coloured = line.includes("\x1b");
  return (coloured ? stripVTControlCharacters(line) : line).trimEnd();
}

export function plainLines(text: string): string[] {
  return text.split("\n").map(plainLine);
}
