import { LRUCache } from "lru-cache";
import { closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { isProgram, readableEntriesIn } from "#process";
import { realPath } from "../file-view.js";

/** What a folder on a search path holds. */
interface FolderSurvey {
  /** A scope such as `@shop` stands as its packages. */
  names: string[];
  /** Where each link among them really leads. */
  links: Map<string, string>;
  /** Python, and the scripts installed beside it. */
  pythonPrograms: string[];
}

const PYTHON = /^python[\d.]*$/;
const HEAD_BYTES = 256;

const cache = new LRUCache<string, FolderSurvey>({
  max: 256,
  ttl: 30_000,
  memoMethod: survey,
});

export function surveyOf(folder: string): FolderSurvey {
  return cache.memo(folder);
}

function survey(folder: string): FolderSurvey {
  const entries = readableEntriesIn(folder).flatMap((entry) =>
    entry.isDirectory() && entry.name.startsWith("@")
      ? readableEntriesIn(join(folder, entry.name)).map((inner) => ({
          name: join(entry.name, inner.name),
          isLink: inner.isSymbolicLink(),
        }))
      : { name: entry.name, isLink: entry.isSymbolicLink() },
  );
  const names = entries.map(({ name }) => name);
  const links = new Map<string, string>();
  for (const { name, isLink } of entries) {
    const target = isLink && realPath(join(folder, name));
    if (target) links.set(name, target);
  }
  const pythonPrograms = names.some((name) => PYTHON.test(name))
    ? names.filter((name) => isPythonProgram(folder, name))
    : [];
  return { names, links, pythonPrograms };
}

function isPythonProgram(folder: string, name: string): boolean {
  const file = join(folder, name);
  if (!isProgram(file)) return false;
  // A version manager's shim does not say what it runs.
  if (PYTHON.test(name) || name === "pytest") return true;
  try {
    const [head, descriptor] = [Buffer.alloc(HEAD_BYTES), openSync(file, "r")];
    readSync(descriptor, head);
    closeSync(descriptor);
    return /^#!.*(\n'''exec.*)?python/.test(head.toString("latin1"));
  } catch {
    return false;
  }
}
