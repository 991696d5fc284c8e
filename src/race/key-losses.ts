import type { KeyResult, KeyResults } from "./results.js";

/** How many keys stand at each end of the ranking. */
const SHOWN = 5;
const FEWEST_ROWS = 20;

/** The loss of each key's model. */
export class KeyLosses {
  private readonly tallies = new Map<string, { rows: number; sum: number }>();

  /** `finish` turns a mean loss into the figure to show. */
  constructor(private readonly finish: (mean: number) => number) {}

  add(key: string, loss: number): void {
    const tally = this.tallies.get(key) ?? { rows: 0, sum: 0 };
    if (tally.rows++ === 0) this.tallies.set(key, tally);
    tally.sum += loss;
  }

  rowsOf(key: string): number {
    return this.tallies.get(key)?.rows ?? 0;
  }

  /** The key with the most rows. */
  get largest(): string | undefined {
    let [largest, most]: [string | undefined, number] = [undefined, 0];
    for (const [key, { rows }] of this.tallies) if (rows > most) [largest, most] = [key, rows];
    return largest;
  }

  read(by: string, nameOf: (key: string) => string): KeyResults {
    const all = [...this.tallies].map(([key, { rows, sum }]) => ({ key, rows, loss: this.finish(sum / rows) }));
    const settled = all.filter(({ rows }) => rows >= FEWEST_ROWS);
    const ranked = (all.length > 2 * SHOWN && settled.length > 1 ? settled : all).sort((a, b) => a.loss - b.loss);
    const named = (keys: KeyResult[]): KeyResult[] => keys.map((one) => ({ ...one, key: nameOf(one.key) }));
    const few = ranked.length <= 2 * SHOWN;
    return {
      by,
      count: all.length,
      largest: nameOf(this.largest ?? ""),
      fewestRows: ranked.length < all.length ? FEWEST_ROWS : 1,
      best: named(few ? ranked : ranked.slice(0, SHOWN)),
      worst: named(few ? [] : ranked.slice(-SHOWN).reverse()),
    };
  }
}
