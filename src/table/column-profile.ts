import type { Range } from "../core/check.js";
import { type Field, type Fields, number, part } from "../core/fields.js";
import { hashText } from "../core/hash.js";
import { ColumnOrder } from "./column-order.js";
import { TALLY, Tally } from "./column-window.js";

/** A category that first came in the last fifth of the rows would be unseen to a model that had stopped before it. */
const SETTLED_SHARE = 0.8;
/** The common categories come early. Those that find no room count as unseen, while learning and after. */
const MOST_CATEGORIES = 2048;
/** A category in fewer rows than this may be one row's own, as an ID or an address is. */
const COMMON_ROWS = 3;
/** Past this novelty no window can stand out, so a summary need not carry the column's categories. */
const HOPELESS_NOVELTY = 0.75;
/** A column that hardly ever turns back is a counter or a clock, and is bound to outgrow what was learned. */
const COUNTER_REVERSALS = 0.02;

/** A column without numbers has infinite bounds. */
const ANY: Range = { holds: (value) => !Number.isNaN(value), words: "a number" };

/** The row at which a category first came, and its rows, counted up to `COMMON_ROWS`. */
interface Sightings {
  readonly first: number;
  rows: number;
}

const CATEGORIES: Field<Map<number, Sightings>> = {
  write: (categories) => Float64Array.from([...categories].flatMap(([hash, { first, rows }]) => [hash, first, rows])),
  read(state, name) {
    const saved = state.numbers(name);
    const categories = new Map<number, Sightings>();
    for (let i = 0; i < saved.length; i += 3) categories.set(saved[i], { first: saved[i + 1], rows: saved[i + 2] });
    state.expect(name, 3 * categories.size === saved.length, "three numbers for each of different categories");
    return categories;
  },
};

/** 31 bits are a small integer to V8, which a Map holds without allocating. */
export function hashCategory(category: string): number {
  return hashText(category) >> 1;
}

/** The logarithm of the nearest power of 2. */
function magnitude(log: number): number {
  return Math.LN2 * Math.round(log / Math.LN2);
}

/** The range that one column's windows kept to while they were learned. */
export class ColumnProfile {
  readonly total: Tally = new Tally();
  readonly window: Tally = new Tally();
  readonly order: ColumnOrder = new ColumnOrder();
  /** The highest share of missing values in a window. */
  mostMissing = 0;
  /** The highest share of unseen categories in a window, each weighed by how late it came. */
  novelty = 0;
  /** The range of the windows' `logSize`. */
  smallest: number = Number.POSITIVE_INFINITY;
  largest: number = Number.NEGATIVE_INFINITY;
  /** The size of the smallest number other than 0. */
  least: number = Number.POSITIVE_INFINITY;
  /** By their hashes. */
  readonly categories: Map<number, Sightings> = new Map();

  constructor(
    /** The column's name in the table. */
    readonly name: string,
    /** Whether its values matter, or only whether it has one. Free text and dates are new in every row. */
    readonly hasValues: boolean,
  ) {}

  fields(): Fields<ColumnProfile> {
    const sizes = { smallest: number(ANY), largest: number(ANY), least: number(ANY) };
    const shares = { mostMissing: number(), novelty: number() };
    return { total: TALLY, window: TALLY, order: part(), ...shares, ...sizes, categories: CATEGORIES };
  }

  get isCounter(): boolean {
    const { changes, reversals } = this.order;
    return changes > 0 && reversals <= COUNTER_REVERSALS * changes;
  }

  addNumber(value: number): void {
    this.order.add(value);
    if (!this.hasValues) {
      this.window.present++;
      return;
    }
    this.window.addNumber(value);
    if (value !== 0) this.least = Math.min(this.least, Math.abs(value));
  }

  /** Takes a category by its `hashCategory`. */
  addWord(hash: number, row: number): void {
    if (!this.hasValues) {
      this.window.present++;
      return;
    }
    const seen = this.categories.get(hash);
    if (seen !== undefined) seen.rows = Math.min(seen.rows + 1, COMMON_ROWS);
    else if (this.categories.size < MOST_CATEGORIES) this.categories.set(hash, { first: row, rows: 1 });
    this.order.add(hash);
    this.window.addWord(seen === undefined || seen.first > SETTLED_SHARE * row);
  }

  /** Ends a window of `rows` rows. `fade` is the share of all rows so far that came before the last window's end. */
  close(rows: number, fade: number): void {
    const { window } = this;
    window.rows = rows;
    this.mostMissing = Math.max(this.mostMissing, window.missingShare);
    this.novelty = Math.max(fade * this.novelty, window.words > 0 ? window.unseenShare : 0);
    if (window.numbers > 0) {
      this.smallest = Math.min(this.smallest, window.logSize);
      this.largest = Math.max(this.largest, window.logSize);
    }
    this.total.absorb(window);
    window.clear();
  }

  /** Widens the range to take in that of another's closed windows, of whose rows `share` count. */
  absorb(other: ColumnProfile, share = 1): void {
    for (const field of ["mostMissing", "novelty", "largest"] as const)
      this[field] = Math.max(this[field], other[field]);
    for (const field of ["smallest", "least"] as const) this[field] = Math.min(this[field], other[field]);
    this.order.absorb(other.order, share);
    this.total.absorb(other.total, share);
    for (const [hash, seen] of other.categories) {
      if (this.categories.size < MOST_CATEGORIES) this.categories.set(hash, { ...seen });
      else if (!this.categories.has(hash)) this.novelty = 1;
    }
  }

  /**
   * What a watch needs, and no row's cell: sizes as powers of 2, and only the categories that many rows share.
   * The open window counts as one of `openRows` rows, or for 0 is left out.
   */
  summary(openRows: number, fade: number): ColumnProfile {
    const summary = new ColumnProfile(this.name, this.hasValues);
    summary.absorb(this);
    if (openRows > 0) {
      summary.window.absorb(this.window);
      summary.close(openRows, fade);
    }
    summary.total.coarsen();
    summary.smallest = magnitude(summary.smallest);
    summary.largest = magnitude(summary.largest);
    summary.least = 2 ** Math.round(Math.log2(summary.least));
    for (const [hash, { rows }] of summary.categories) {
      if (rows >= COMMON_ROWS) continue;
      summary.categories.delete(hash);
      // Their share of the rows will now seem new.
      summary.novelty += rows / this.order.values;
    }
    if (summary.novelty >= HOPELESS_NOVELTY) summary.categories.clear();
    return summary;
  }
}
