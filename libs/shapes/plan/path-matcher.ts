import {
  alternativesOf,
  foldedNames,
  patternOf,
  patternsMeet,
} from "./path-pattern.js";

/**
 * Whether a file's path is matched by one of the globs, or lies in a folder that is.
 * Dotfiles match, and letter case is ignored.
 */
export function pathMatcher(
  globs: readonly string[],
): (path: string) => boolean {
  const patterns = globs.flatMap(alternativesOf).map(patternOf);
  const plain = new Set(patterns.filter((p) => !p.isGlob).map((p) => p.text));
  const wild = patterns
    .filter((pattern) => pattern.isGlob)
    .map(({ segments }) => ({ segments, isFile: false }));
  return (path) => {
    const names = foldedNames(path);
    for (let depth = 0; depth <= names.length; depth++) {
      if (plain.has(names.slice(0, depth).join("/"))) return true;
    }
    const file = { segments: names.map((text) => ({ text })), isFile: true };
    return wild.some((pattern) => patternsMeet(pattern, file));
  };
}
