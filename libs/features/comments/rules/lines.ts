const CONTEXT_LINES = 5;
const LINE_CHARACTERS = 300;

export function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
}

/** A line, marked, among its neighbours. */
export function excerptOf(lines: string[], line: number): string {
  const first = Math.max(1, line - CONTEXT_LINES);
  const shown = lines.slice(first - 1, line + CONTEXT_LINES);
  const width = String(first + shown.length - 1).length;
  return shown
    .map((text, at) => {
      const number = String(first + at).padStart(width);
      const mark = first + at === line ? ">" : " ";
      return `${mark} ${number} | ${text.slice(0, LINE_CHARACTERS).toWellFormed()}`;
    })
    .join("\n");
}

export interface Hunk {
  /** The first old line that it covers, or that follows what it adds. */
  start: number;
  oldLines: number;
  newLines: number;
  text: string;
}

/** The hunks of one file's patch. */
export function hunksOf(patch: string): Hunk[] {
  return patch.split(/(?<=\n)(?=@@ )/).flatMap((text) => {
    const [, start, before = "1", after = "1"] =
      /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(text) ?? [];
    if (start === undefined) return [];
    const [oldLines, newLines] = [Number(before), Number(after)];
    return {
      start: Number(start) + Number(oldLines === 0),
      oldLines,
      newLines,
      text,
    };
  });
}

/** Reads `diff-tree -z --raw --patch`, which names the files and then gives their patches in that order. */
export function hunksByPath(output: string): Map<string, Hunk[]> {
  const end = output.indexOf("\0\0");
  if (end < 0) return new Map();
  const fields = output.slice(0, end).split("\0");
  const patches = output.slice(end + 2).split(/(?<=\n)(?=diff --git )/);
  const found = new Map<string, Hunk[]>();
  for (let at = 0; at < fields.length; at += 2) {
    // A change of type, as from a file to a link, is a removal and an addition.
    const own = patches.splice(0, fields[at]?.endsWith("T") ? 2 : 1);
    found.set(fields[at + 1] ?? "", own.flatMap(hunksOf));
  }
  return found;
}

/** Where a line is after these hunks. One that they replace is where its replacement begins. */
export function lineAfter(hunks: Hunk[], line: number): number {
  let shift = 0;
  for (const { start, oldLines, newLines } of hunks) {
    if (line < start) break;
    if (line < start + oldLines) return start + shift;
    shift += newLines - oldLines;
  }
  return line + shift;
}

/** The hunks that cover `line`, and those to which none of the other commented lines is nearer. */
export function hunksFor(
  hunks: Hunk[],
  line: number,
  others: number[],
): Hunk[] {
  return hunks.filter(({ start, oldLines }) => {
    const distance = (to: number): number =>
      Math.max(0, start - to, to - (start + oldLines - 1));
    return others.every((other) => distance(line) <= distance(other));
  });
}
