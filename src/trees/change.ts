import { COUNT, NON_NEGATIVE } from "../core/check.js";
import { type Fields, number, type Stored } from "../core/fields.js";
import { clamp } from "../kernel/elementary.js";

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
export class ChangeTest implements Stored {
  /** How many rows have come since the sum was last 0, which is the best guess at the change. */
  rows = 0;
  sum = 0;

  /** Takes how much greater a row's log loss was with the trees than without. Tells whether the rule has changed. */
  add(harm: number): boolean {
    this.sum = Math.max(0, this.sum + clamp(harm, -MOST, MOST) - ALLOWANCE);
    this.rows = this.sum > 0 ? this.rows + 1 : 0;
    return this.sum > THRESHOLD;
  }

  fields(): Fields<ChangeTest> {
    return { rows: number(COUNT), sum: number(NON_NEGATIVE) };
  }
}
