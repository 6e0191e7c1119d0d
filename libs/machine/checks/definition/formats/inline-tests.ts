import type { Graft } from "../format.js";
import { applySplices, type Span, type Splice, squeezed } from "./splice.js";

/** Test code inside a source file. */
export interface Region extends Span {
  /** The module or type that holds it. */
  container: string;
  /** Tells it from the other regions there. */
  name: string;
  /** Its tests and helpers, without its imports. */
  members: Span[];
  /** Where another member can go. */
  tail?: number;
}

/** The place of an item's documentation, which is empty where it has none. */
export interface DocSlot extends Span {
  /** The examples that are run, without the prose around them. */
  examples: string;
  /** Goes after documentation that is put into an empty slot. */
  separator: string;
}

export interface Outline {
  regions: Region[];
  /** Where each container ends. */
  ends: Map<string, number>;
  docs: Map<string, DocSlot>;
}

type Outliner = (source: string) => Promise<Outline>;

function textOf(source: string, { start, end }: Span): string {
  return source.slice(start, end);
}

function membersOf(source: string, regions: Region[]): string[] {
  return regions.flatMap(({ members }) =>
    members.map((member) => squeezed(textOf(source, member))),
  );
}

const pools = new WeakMap<string[], Promise<string[]>>();

/** The members of all changed files on one side. */
function poolOf(sources: string[], outline: Outliner): Promise<string[]> {
  const pool =
    pools.get(sources) ??
    Promise.all(
      sources.map(async (text) =>
        membersOf(text, (await outline(text)).regions),
      ),
    ).then((lists) => lists.flat());
  pools.set(sources, pool);
  return pool;
}

function graftDocs(graft: Graft, was: Outline, now: Outline): Splice[] {
  return [...was.docs].flatMap(([key, old]) => {
    const slot = now.docs.get(key);
    // An example that is only new runs by itself, and can hide nothing.
    if (!slot || !old.examples || slot.examples === old.examples) return [];
    const separator = slot.start === slot.end ? slot.separator : "";
    return { ...slot, text: textOf(graft.standard, old) + separator };
  });
}

/** Tests that moved with their code stay where they went, since only there do they compile. */
async function graftRegions(
  graft: Graft,
  [was, now]: [Outline, Outline],
  outline: Outliner,
): Promise<Splice[]> {
  const { standard, code, changed } = graft;
  const [before, after] = await Promise.all([
    poolOf(changed.standard, outline),
    poolOf(changed.code, outline),
  ]);
  const count = (list: string[], member: string): number =>
    list.filter((other) => other === member).length;
  const all = [...was.regions, ...now.regions];
  const containers = new Set(all.map(({ container }) => container));
  return [...containers].flatMap((name): Splice[] => {
    const old = was.regions.filter(({ container }) => container === name);
    const own = now.regions.filter(({ container }) => container === name);
    const texts = old.map((region) => textOf(standard, region));
    const ownTexts = own.map((region) => textOf(code, region));
    if (squeezed(texts.join()) === squeezed(ownTexts.join())) return [];
    const [had, has] = [membersOf(standard, old), membersOf(code, own)];
    const left = (m: string): boolean =>
      !has.includes(m) && count(after, m) >= count(before, m);
    const came = (m: string): boolean =>
      !had.includes(m) && count(before, m) >= count(after, m);
    const moved = graft.whose === "base" && (had.some(left) || has.some(came));
    const tail = own.findLast((region) => region.tail)?.tail;
    const end = own[0]?.start ?? now.ends.get(name);
    const lost = old
      .flatMap(({ members }) => members.map((span) => textOf(standard, span)))
      .filter((text) => !has.includes(squeezed(text)) && !left(squeezed(text)));
    if (moved && (tail || lost.length === 0)) {
      const added = own
        .flatMap(({ members }) => members)
        .filter((span) => !before.includes(squeezed(textOf(code, span))));
      const at = tail ?? 0;
      return [
        ...added.map((span) => ({ ...span, text: "" })),
        ...lost.map((text) => ({ start: at, end: at, text: `${text}\n` })),
      ];
    }
    if (end === undefined) return [];
    // Each region takes the place of its counterpart, which keeps the layout that formatters want.
    const waiting = [...old];
    const places = own.map((region) => {
      const at = waiting.findIndex((other) => other.name === region.name);
      const [match] = at < 0 ? [] : waiting.splice(at, 1);
      if (match) return { ...region, text: textOf(standard, match) };
      const start = code.slice(0, region.start).trimEnd().length;
      return { start, end: region.end, text: "" };
    });
    const last = own.at(-1)?.end ?? end;
    const rest = waiting.map((region) => `\n${textOf(standard, region)}\n`);
    return [...places, { start: last, end: last, text: rest.join("") }];
  });
}

export async function graftInline(
  graft: Graft,
  outline: Outliner,
): Promise<string> {
  const sides = await Promise.all([
    outline(graft.standard),
    outline(graft.code),
  ]);
  const hasRegions = sides.some(({ regions }) => regions.length > 0);
  const regions = hasRegions ? await graftRegions(graft, sides, outline) : [];
  return applySplices(graft.code, [...graftDocs(graft, ...sides), ...regions]);
}
