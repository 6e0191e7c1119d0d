import { isTestFile } from "../definition-paths.js";

/** A statement, rule or section. The blocks of a file add up to its text. */
export interface Block {
  /** The same in both versions of the file. */
  key: string;
  text: string;
  defines: boolean;
}

const SOURCE_WORD =
  /(?<=^|[\s("])([\w./${}()-]*\.(c|cc|cpp|cxx|h|hpp|o|a|s|java)|-[lLI][\w./+-]+)(?=$|[\s)";])/g;

function sourcesIn(text: string): string[] {
  return text.match(SOURCE_WORD) ?? [];
}

function isProduct(word: string): boolean {
  return !isTestFile(word) && !/^-I.*tests?\b/.test(word);
}

function outlineOf(line: string): string {
  return line.replace(SOURCE_WORD, "").replace(/[\s\\]+/g, "");
}

/** A line that compiles the tests must follow the code's source files as they come and go. */
function withSourcesOf(standard: string, code: string): string {
  const [was, now] = [sourcesIn(standard), sourcesIn(code)];
  const added = now.filter((word) => isProduct(word) && !was.includes(word));
  let left = was.length;
  return standard.replace(SOURCE_WORD, (word) => {
    const kept = now.includes(word) || !isProduct(word) ? [word] : [];
    left -= 1;
    return [...kept, ...(left === 0 ? added : [])].join(" ");
  });
}

/** The standard's script, in which only the lists of source files follow the code's. */
export function withSourceLines(standard: string, code: string): string {
  const linesOf = (text: string): string[] => text.split(/(?<=(?<!\\\r?)\n)/);
  const compiles = (line: string): boolean =>
    /(^|[\s/@])(cc|gcc|g\+\+|c\+\+|clang\S*|javac|\$[({]?(CC|CXX)[)}]?)\s|^[^\t#]+[:=]/.test(
      line,
    );
  const waiting = linesOf(code);
  const lines = linesOf(standard).map((line) => {
    const at = waiting.findIndex(
      (other) => outlineOf(other) === outlineOf(line),
    );
    const [other = line] = at < 0 ? [] : waiting.splice(at, 1);
    return compiles(line) ? follow(line, other) : line;
  });
  return lines.join("");
}

/** `code` itself where it differs only in its source files. */
export function follow(standard: string, code: string): string {
  const tests = (text: string): string =>
    sourcesIn(text)
      .filter((word) => !isProduct(word))
      .sort()
      .join();
  const alike = outlineOf(standard) === outlineOf(code);
  return alike && tests(standard) === tests(code)
    ? code
    : withSourcesOf(standard, code);
}

function numbered(blocks: Block[]): Block[] {
  const counts = new Map<string, number>();
  return blocks.map((block) => {
    const count = (counts.get(block.key) ?? 0) + 1;
    counts.set(block.key, count);
    return { ...block, key: `${block.key}\0${count}` };
  });
}

/** The code's blocks, with those that define the checks replaced, dropped or put back. */
export function graftBlocks(
  standardBlocks: Block[],
  codeBlocks: Block[],
  merge: (standard: string, code: string) => string = (standard) => standard,
): string {
  const standard = numbered(standardBlocks);
  const byKey = new Map(standard.map((block) => [block.key, block]));
  const blocks = numbered(codeBlocks).flatMap((block) => {
    const old = byKey.get(block.key);
    if (!block.defines && !old?.defines) return block;
    if (old?.text.trim() === block.text.trim()) return block;
    return old ? { ...block, text: merge(old.text, block.text) } : [];
  });
  let at = 0;
  for (const block of standard) {
    const found = blocks.findIndex(({ key }) => key === block.key);
    if (found >= 0 && block.text.trim()) at = found + 1;
    else if (found < 0 && block.defines) blocks.splice(at++, 0, block);
  }
  const last = blocks.length - 1;
  return blocks
    .map(({ text }, i) =>
      i < last && !text.endsWith("\n") ? `${text}\n` : text,
    )
    .join("");
}
