import { FORGE_TITLES, type ForgeKind, HeddleError } from "#shapes";

const MOST_ENTRIES = 3_000;
const MOST_PAGES = 600;

export interface ListPage<T> {
  entries: T[];
  hasMore: boolean;
}

/**
 * A whole list. Its pages are asked for by number, so no link in an answer is followed. One can be
 * empty, where the forge takes out what the token may not read after it has cut the pages.
 */
export async function allPages<T>(
  forge: ForgeKind,
  what: string,
  read: (page: number) => Promise<ListPage<T>>,
): Promise<T[]> {
  const all: T[] = [];
  for (let page = 1; all.length < MOST_ENTRIES && page <= MOST_PAGES; page++) {
    const { entries, hasMore } = await read(page);
    all.push(...entries);
    if (!hasMore) return all;
  }
  const message = `${FORGE_TITLES[forge]} lists ${MOST_ENTRIES} or more ${what}. Merge the pull request by hand.`;
  throw new HeddleError("too_large", `${forge}_list_too_long`, message);
}
