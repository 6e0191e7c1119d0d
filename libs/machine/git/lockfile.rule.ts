/** A checksum, a commit or a version. */
const PIN = /[A-Za-z\d+/]{40,}|\d+(?:\.\d+)+/g;
/** Only the entry of a package that is fetched has a checksum or an address. */
const FETCHED = /[A-Za-z\d+/]{40,}|:\/\//;

/** For each such line, all that stand with it: as deep or deeper, with no blank line between. */
function entriesOf(lines: string[]): string[] {
  const depths = lines.map((line) => line.search(/\S/));
  const entries: string[] = [];
  for (let at = 0; at < lines.length; at += 1) {
    if (!FETCHED.test(lines[at] ?? "")) continue;
    const depth = depths[at] ?? 0;
    let first = at;
    while ((depths[first - 1] ?? -1) >= depth) first -= 1;
    while ((depths[at + 1] ?? -1) >= depth) at += 1;
    entries.push(lines.slice(first, at + 1).join("\n"));
  }
  return entries;
}

/** What a lockfile says, in any format, and how often. A new package only adds to it. */
function factsOf(text: string): Map<string, number> {
  // A list's last member gets a comma when another follows.
  const lines = text.split("\n").map((line) => line.replace(/,?\r?$/, ""));
  const counts = new Map<string, number>();
  for (const fact of [
    ...(text.match(PIN) ?? []),
    ...lines,
    ...entriesOf(lines),
  ])
    counts.set(fact, (counts.get(fact) ?? 0) + 1);
  return counts;
}

/** Whether a side has altered something that the other side's lockfile still says. */
export function altersLock(
  before: string,
  side: string,
  other: string,
): boolean {
  const [left, kept] = [factsOf(side), factsOf(other)];
  return [...factsOf(before)].some(
    ([fact, count]) =>
      (left.get(fact) ?? 0) < Math.min(count, kept.get(fact) ?? 0),
  );
}
