const MEMO_SIZE = 4096;
const LONGEST_MEMO_KEY = 256;

/** The same text with accents composed, in a string of its own: a slice would keep its whole chunk alive. */
export function ownText(cell: string): string {
  return ` ${cell}`.slice(1).normalize();
}

/** What two names or labels have in common when they differ only in letter case or in how accents are stored. */
export function fold(text: string): string {
  return text.trim().normalize().toLowerCase();
}

/** Remembers the results for the first few thousand distinct cells. */
export function memoized<Result>(compute: (cell: string) => Result): (cell: string) => Result {
  const known = new Map<string, Result>();
  return (cell) => {
    let result = known.get(cell);
    if (result !== undefined) return result;
    result = compute(cell);
    if (known.size < MEMO_SIZE && cell.length <= LONGEST_MEMO_KEY) known.set(ownText(cell), result);
    return result;
  };
}

/** How often each value occurs, most frequent first. */
export function tally<Value>(values: Iterable<Value>): Map<Value, number> {
  const counts = new Map<Value, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return new Map([...counts].sort((a, b) => b[1] - a[1]));
}

export function commonest<Value>(values: Iterable<Value>): Value | undefined {
  return tally(values).keys().next().value;
}

/** Finds names among `names`: exactly, or else in another letter case if only one of them fits. */
export function nameFinder(names: readonly string[]): (name: string) => string | undefined {
  const exact = new Set(names);
  const folded = new Map<string, string | undefined>();
  for (const name of exact) folded.set(fold(name), folded.has(fold(name)) ? undefined : name);
  return (name) => (exact.has(name) ? name : folded.get(fold(name)));
}

/** The paths that hold a nested field: "a" and "a.b" for "a.b.c". */
export function parentsOf(name: string): string[] {
  return [...name.matchAll(/\./g)].map(({ index }) => name.slice(0, index));
}
