import { COUNT, NON_NEGATIVE } from "../../core/check.js";
import type { Snapshot, State } from "../../core/state.js";

/** In nats: the most that one row counts, what every row is forgiven, and the sum that proves a change. */
const MOST = 2;
const ALLOWANCE = 0.05;
const THRESHOLD = 30;

/**
 * Tells when the rule has changed: the trees, which were no worse than the model without them, go on doing harm.
 *
 *     sum ← max(0, sum + harm − allowance)
 *
 * @see Page (1954), Continuous Inspection Schemes
 */
export class ChangeTest {
  /** How many rows have come since the sum was last 0, which is the best guess at the change. */
  rows = 0;
  /** For `add`: how much greater a row's log loss was with the trees than without. */
  harm: number = Number.NaN;
  private sum = 0;

  /** Whether the rule has changed. */
  add(): boolean {
    this.sum = Math.max(0, this.sum + Math.min(Math.max(this.harm, -MOST), MOST) - ALLOWANCE);
    this.rows = this.sum > 0 ? this.rows + 1 : 0;
    return this.sum > THRESHOLD;
  }

  state(): Snapshot["state"] {
    return { rows: this.rows, sum: this.sum };
  }

  restore(state: State): void {
    this.rows = state.number("rows", COUNT);
    this.sum = state.number("sum", NON_NEGATIVE);
  }
}
