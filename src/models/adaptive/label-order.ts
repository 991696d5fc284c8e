import { withRoom } from "../../core/arrays.js";
import { COUNT } from "../../core/check.js";
import type { Snapshot, State } from "../../core/state.js";

/** A class's usual lag is that of about so many of its labels. */
const MEMORY = 50;
/** Classes are labelled at different speeds if one's usual lag is over this and over twice another's. */
const SHORT_LAG = 32;
/** A run is sorted if it has left out this many rows of other classes, by their share so far. */
const LEFT_OUT = 100;

/** Tells when the order of the labels is the doing of whoever collects them, and so no evidence of drift. */
export class LabelOrder {
  /** Whether some class's labels come much later than another's, as when clicks come at once and the rest in a sweep. */
  isSelective = false;
  /** For each class: its labels so far, and how many others usually came between a prediction and its label. */
  private classes: Float64Array = new Float64Array(4);
  private last = 0;
  private run = 0;

  add(actual: number, lag: number): void {
    if (2 * actual >= this.classes.length) this.classes = withRoom(this.classes, 2 * actual + 2);
    const { classes } = this;
    const count = ++classes[2 * actual];
    this.run = actual === this.last ? this.run + 1 : 1;
    this.last = actual;
    if (lag === classes[2 * actual + 1]) return;
    classes[2 * actual + 1] += (lag - classes[2 * actual + 1]) / Math.min(count, MEMORY);
    this.compareLags();
  }

  /** Whether the last of `rows` labels stands in a run of one class that only sorting makes. */
  isSorted(rows: number): boolean {
    return this.run * (rows - this.classes[2 * this.last]) > LEFT_OUT * rows;
  }

  state(count: number): Snapshot["state"] {
    const classes = withRoom(this.classes, 2 * count).subarray(0, 2 * count);
    return { classes, last: this.last, run: this.run };
  }

  restore(state: State, count: number): void {
    this.classes = state.numbers("classes", 2 * count);
    this.last = state.number("last", COUNT);
    this.run = state.number("run", COUNT);
    this.compareLags();
  }

  private compareLags(): void {
    const { classes } = this;
    let shortest = Number.POSITIVE_INFINITY;
    let longest = 0;
    for (let at = 0; at < classes.length; at += 2) {
      // A class's first few lags may be anything.
      if (classes[at] < MEMORY / 5) continue;
      shortest = Math.min(shortest, classes[at + 1]);
      longest = Math.max(longest, classes[at + 1]);
    }
    this.isSelective = longest > Math.max(SHORT_LAG, 2 * shortest);
  }
}
