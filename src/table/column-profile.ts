import { hashText } from "../core/hash.js";
import type { Snapshot, State } from "../core/state.js";
import { Tally } from "./column-window.js";

/** A category that first came in the last fifth of the rows would be unseen to a model that had stopped before it. */
const SETTLED_SHARE = 0.8;
/** The common categories come early. Those that find no room count as unseen, while learning and after. */
const MOST_CATEGORIES = 2048;
/** A column that hardly ever falls is a counter or a clock, and is bound to outgrow what was learned. */
const COUNTER_FALLS = 0.02;

const FIELDS = ["mostMissing", "novelty", "smallest", "largest", "least", "latest", "rises", "falls"] as const;

/** The range that one column's windows kept to while they were learned. */
export class ColumnProfile {
  readonly total = new Tally();
  readonly window = new Tally();
  /** The highest share of missing values in a window. */
  mostMissing = 0;
  /** The highest share of unseen categories in a window, each weighed by how late it came. */
  novelty = 0;
  /** The range of the windows' `logSize`. */
  smallest = Number.POSITIVE_INFINITY;
  largest = Number.NEGATIVE_INFINITY;
  /** The sizes of the smallest number other than 0, and of the last. */
  least = Number.POSITIVE_INFINITY;
  latest = 0;
  private rises = 0;
  private falls = 0;
  /** The row at which each category's hash first came. */
  private readonly arrivals = new Map<number, number>();

  constructor(
    /** The column's name in the table. */
    readonly name: string,
    /** Whether its values matter, or only whether it has one. Free text and dates are new in every row. */
    readonly hasValues: boolean,
  ) {}

  get isCounter(): boolean {
    return this.rises > 0 && this.falls <= COUNTER_FALLS * this.rises;
  }

  knows(category: string): boolean {
    return this.arrivals.has(hashText(category) >> 1);
  }

  addNumber(value: number): void {
    this.window.addNumber(value);
    if (value === 0) return;
    const size = Math.abs(value);
    if (size < this.latest) this.falls++;
    else if (size > this.latest && this.latest > 0) this.rises++;
    if (size < this.least) this.least = size;
    this.latest = size;
  }

  addWord(category: string, row: number): void {
    // 31 bits are a small integer to V8, which a Map holds without allocating.
    const hash = hashText(category) >> 1;
    const arrival = this.arrivals.get(hash);
    if (arrival === undefined && this.arrivals.size < MOST_CATEGORIES) this.arrivals.set(hash, row);
    this.window.addWord(arrival === undefined || arrival > SETTLED_SHARE * row);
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

  /** Widens the range to take in another's. */
  absorb(other: ColumnProfile): void {
    for (const field of ["mostMissing", "novelty", "largest", "latest"] as const) {
      this[field] = Math.max(this[field], other[field]);
    }
    for (const field of ["smallest", "least"] as const) this[field] = Math.min(this[field], other[field]);
    this.rises += other.rises;
    this.falls += other.falls;
    this.total.absorb(other.total);
    for (const [hash, row] of other.arrivals) {
      if (this.arrivals.size < MOST_CATEGORIES) this.arrivals.set(hash, row);
      else this.novelty = 1;
    }
  }

  /** A copy. Without `categories` it knows none. */
  copy(categories = true): ColumnProfile {
    const copy = new ColumnProfile(this.name, this.hasValues);
    for (const field of FIELDS) copy[field] = this[field];
    copy.total.absorb(this.total);
    copy.window.absorb(this.window);
    if (categories) for (const [hash, row] of this.arrivals) copy.arrivals.set(hash, row);
    return copy;
  }

  state(): Snapshot["state"] {
    const { name, hasValues, total, window, arrivals } = this;
    return {
      name,
      hasValues,
      ...Object.fromEntries(FIELDS.map((field) => [field, this[field]])),
      total: total.state(),
      window: window.state(),
      hashes: Float64Array.from(arrivals.keys()),
      arrivals: Float64Array.from(arrivals.values()),
    };
  }

  static restore(state: State): ColumnProfile {
    const profile = new ColumnProfile(state.string("name"), state.boolean("hasValues"));
    for (const field of FIELDS) profile[field] = state.number(field);
    profile.total.restore(state, "total");
    profile.window.restore(state, "window");
    const hashes = state.numbers("hashes");
    for (const [i, row] of state.numbers("arrivals", hashes.length).entries()) profile.arrivals.set(hashes[i], row);
    state.expect("hashes", profile.arrivals.size === hashes.length, "all different");
    return profile;
  }
}
