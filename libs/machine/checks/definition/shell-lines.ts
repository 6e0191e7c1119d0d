import { parse } from "shell-quote";

export interface ShellCommand {
  /** The program and its arguments, without the assignments and wrappers before it. */
  words: string[];
  /** Whether its output is piped, captured or compared, which is what a check does to its subject. */
  observed: boolean;
}

const WRAPPER =
  /^([\w.]+=.*|[!{]|if|elif|then|else|do|while|until|env|cross-env|exec|command|time|timeout|nice|npx|corepack|xvfb-run|c8|nyc|\d+[sm]?|-.*)$/s;
const SEPARATORS = new Set(["&&", "||", ";", ";;", "&", "|", "|&", "(", ")"]);

function unwrapped(words: string[]): string[] {
  const [first = "", second = "", ...rest] = words;
  if (
    /^(uv|poetry|pdm|pipenv) run$|^(npm|pnpm) exec$/.test(`${first} ${second}`)
  ) {
    return unwrapped(rest);
  }
  return WRAPPER.test(first) ? unwrapped(words.slice(1)) : words;
}

function commandsOfLine(line: string): ShellCommand[] {
  const commands: ShellCommand[] = [];
  let current: ShellCommand = { words: [], observed: false };
  commands.push(current);
  for (const token of parse(line, (name) => `$${name}`)) {
    if (typeof token === "string") current.words.push(token);
    else if ("comment" in token) break;
    else if (token.op === "glob") current.words.push(token.pattern);
    else {
      current.observed ||= /^[|<>]&?$|^>>$/.test(token.op);
      if (!SEPARATORS.has(token.op)) continue;
      const captured = current.words.at(-1)?.endsWith("$") ?? false;
      commands.push((current = { words: [], observed: captured }));
    }
  }
  return commands;
}

/** The simple commands of a script. It is an outline: nothing is run, and few words are expanded. */
export function commandsOf(script: string): ShellCommand[] {
  const values = new Map<string, string>();
  const lines = script.replace(/\\\r?\n/g, " ").split(/\r?\n/);
  return lines.flatMap((raw) => {
    const line = raw
      .replace(/\$\(dirname [^)]*\)|\$\{0%\/\*\}/g, ".")
      .replace(/\$\{?(\w+)\}?/g, (all, name: string) => values.get(name) ?? all)
      .replace(/\$\{[^}]*\}?/g, "$$_");
    const [, name, value] = /^\s*(\w+)=["']?([\w./-]+)["']?$/.exec(line) ?? [];
    if (name && value) values.set(name, value);
    return commandsOfLine(line)
      .map(({ words, observed }) => ({ words: unwrapped(words), observed }))
      .filter(({ words }) => words.length > 0);
  });
}
