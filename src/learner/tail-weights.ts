import { withRoom } from "../core/arrays.js";
import type { Snapshot, State } from "../core/state.js";

const NO_CELLS: Int32Array = /* @__PURE__ */ new Int32Array(0);

/**
 * One score's weight and variance for each entry of the tail. Most words say nothing of most classes, so an entry
 * has a cell of its own only once it is learned. Until then it shares cell 0, which holds the prior.
 */
export class TailWeights {
  /** For each entry, where its weight stands in `values`. Its variance comes next. */
  cells: Int32Array = NO_CELLS;
  values: Float64Array;
  private used = 2;
  /** The first cell that was given back, whose weight is the place of the next, or 0. */
  private spare = 0;

  constructor(variance: number, entries: number) {
    this.values = Float64Array.of(0, variance);
    this.cover(entries);
  }

  weight(entry: number): number {
    return this.values[this.cells[entry]];
  }

  variance(entry: number): number {
    return this.values[this.cells[entry] + 1];
  }

  /** Gives an entry a cell at the prior if it has none, and returns its place. That may replace `values`. */
  own(entry: number): number {
    if (this.cells[entry] > 0) return this.cells[entry];
    const at = this.spare > 0 ? this.spare : this.used;
    if (at === this.spare) this.spare = this.values[at];
    else this.used += 2;
    this.values = withRoom(this.values, this.used);
    this.values[at] = 0;
    this.values[at + 1] = this.values[1];
    this.cells[entry] = at;
    return at;
  }

  set(entry: number, weight: number, variance: number): void {
    const at = this.own(entry);
    this.values[at] = weight;
    this.values[at + 1] = variance;
  }

  /** Puts an entry, which may be new, at the prior. */
  reset(entry: number): void {
    this.cover(entry + 1);
    const at = this.cells[entry];
    if (at === 0) return;
    this.values[at] = this.spare;
    this.spare = at;
    this.cells[entry] = 0;
  }

  /** Makes room for so many entries. */
  cover(entries: number): void {
    if (entries <= this.cells.length) return;
    const cells = new Int32Array(Math.max(entries, Math.ceil(1.5 * this.cells.length)));
    cells.set(this.cells);
    this.cells = cells;
  }

  /** Multiplies the learned variances by `factor`, but raises none past `ceiling`. */
  inflate(factor: number, ceiling: number): void {
    const { values } = this;
    for (let at = 3; at < this.used; at += 2) values[at] = Math.min(factor * values[at], Math.max(values[at], ceiling));
  }

  /** The entries that have a cell are listed unless all do. */
  state(entries: number): Snapshot["state"] {
    const owners: number[] = [];
    for (let entry = 0; entry < entries; entry++) if (this.cells[entry] > 0) owners.push(entry);
    const tail = new Float64Array(2 * owners.length).map((_, i) => this.values[this.cells[owners[i >> 1]] + (i & 1)]);
    return { tail, tailEntries: owners.length < entries ? owners : undefined };
  }

  /** Fills a new one. */
  restore(state: State, entries: number): void {
    const owners = state.has("tailEntries") ? (state.list("tailEntries") as number[]) : undefined;
    const fits = owners?.every(
      (entry, i) => Number.isInteger(entry) && entry > (owners[i - 1] ?? -1) && entry < entries,
    );
    state.expect("tailEntries", fits ?? true, "entries of the tail, in order");
    const tail = state.numbers("tail", 2 * (owners?.length ?? entries));
    state.expect("tail", !tail.some((value, i) => i % 2 === 1 && value < 0), "free of negative variances");
    this.cover(entries);
    this.values = withRoom(this.values, 2 + tail.length);
    for (let i = 0; i < tail.length / 2; i++) this.set(owners?.[i] ?? i, tail[2 * i], tail[2 * i + 1]);
  }
}
