/** A row with a target of each sort. `x` holds numbers, and `words` the rest. */
export interface SampleRow {
  readonly x: Readonly<Record<string, number>>;
  readonly words: { readonly shop: string; readonly note: string };
  readonly amount: number;
  readonly size: string;
}

/** Rows `from` to `to` of a fixed stream. Saved samples are held to it, so it must never change. */
export function sampleRows(from: number, to: number): SampleRow[] {
  return Array.from({ length: to - from }, (_, offset) => {
    const i = from + offset;
    const [a, b] = [((7 * i) % 11) / 4 - 1.25, ((5 * i) % 13) / 4 - 1.5];
    const amount = 2 * a - b + ((3 * i) % 7) / 8 - 0.375;
    const x: SampleRow["x"] = i % 5 === 4 ? { a } : { a, b };
    const words = { shop: i % 3 === 0 ? "north" : "south", note: a > 0 ? "red wool" : "blue wool" };
    return { x, words, amount, size: amount > 1 ? "large" : amount > -1 ? "middle" : "small" };
  });
}

/** What every sample has learned, what it is then asked, and what it goes on to learn. */
export const LEARNED: readonly SampleRow[] = sampleRows(0, 24);
export const ASKED: readonly SampleRow[] = sampleRows(24, 27);
export const LATER: readonly SampleRow[] = sampleRows(27, 40);
