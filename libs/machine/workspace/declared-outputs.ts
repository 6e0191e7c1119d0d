import picomatch from "picomatch";
import { posix } from "node:path";
import { type Bytes, toBytes, toText } from "#process";
import { pathMatcher } from "#shapes";
import type { WorkTree } from "./work-tree.js";

interface Output {
  /** The output less any trailing `/`, `/*` or `/**`. */
  stem: Bytes;
  /** The part before any wildcard. */
  base: Bytes;
  /** Whether the path is the stem itself. */
  is(path: Bytes): boolean;
}

function parse(output: string): Output[] {
  const stem = posix.normalize(output).replace(/(^|\/)(\*+\/?)*$/, "");
  if (stem === "" || stem === ".") return [];
  const matches = picomatch(stem, { dot: true });
  return [
    {
      stem: toBytes(stem),
      base: toBytes(picomatch.scan(stem).base),
      is: (path) => toText(path) === stem || matches(toText(path)),
    },
  ];
}

/**
 * Tells an output that names an ignored file from one that merely covers it: `dist/` names an
 * ignored `dist`, while `src/` does not name `src/__pycache__`.
 */
export class DeclaredOutputs {
  private readonly outputs: Output[];
  readonly covers: (path: Bytes) => boolean;

  constructor(outputs: string[]) {
    this.outputs = outputs.flatMap(parse);
    const covers = pathMatcher(this.outputs.map(({ stem }) => toText(stem)));
    this.covers = (path) => covers(toText(path));
  }

  /** The files that an output names among a scan's ignored entries. */
  async namedAmong(ignored: Bytes[], tree: WorkTree): Promise<Bytes[]> {
    // A rule such as `dist/*` ignores every file of a folder, though not the folder.
    const probeOf = ({ stem }: Output): Bytes => `${stem}/heddle-probe`;
    const holding = this.outputs.filter(({ stem }) =>
      ignored.some((entry) => entry.startsWith(`${stem}/`)),
    );
    const hidden = await tree.ignoredAmong(holding.map(probeOf));
    const named = ignored.filter((entry) =>
      this.outputs.some(
        (output) =>
          output.is(entry.replace(/\/$/, "")) ||
          (entry.endsWith("/") && `${output.base}/`.startsWith(entry)) ||
          (hidden.has(probeOf(output)) && entry.startsWith(`${output.stem}/`)),
      ),
    );
    const files = await Promise.all(named.map((entry) => tree.filesAt(entry)));
    return files.flat().filter((path) => this.covers(path));
  }
}
