import { COUNT, NON_NEGATIVE } from "../core/check.js";
import { type Fields, number, type Stored } from "../core/fields.js";
import { clamp } from "../kernel/elementary.js";

/** In nats: the most that one row counts, what every row is forgiven, and the sum that proves a change. */
const MOST = 2;
const ALLOWANCE = 0.05;
const THRESHOLD = 30;
/** The correlation between one row's harm and the next is that of about so many rows, and counts up to a limit. */
const MEMORY = 2000;
const GREATEST_CORRELATION = 0.9;

/**
 * Tells when the rule has changed: the trees, which were no worse than the model without them, go on doing harm.
 *
 *     sum ← max(0, sum + harm − allowance)
 *
 * Where neighbouring rows err alike, as the hours of one storm do, a long run of harm may be one event. So with a
 * correlation ρ the sum must be (1 + ρ) / (1 − ρ) times as great, which is how much more it then varies by chance.
 *
 * @see Page (1954), Continuous Inspection Schemes
 */
export class ChangeTest implements Stored {
  /** How many rows have come since the sum was last 0, which is the best guess at the change. */
  rows = 0;
  sum = 0;
  /** The harms' mean, the last one's distance from it, their variance, and their covariance with the one before. */
  mean = 0;
  last = 0;
  variance = 0;
  covariance = 0;
  seen = 0;

  /** Takes how much greater a row's log loss was with the trees than without. Tells whether the rule has changed. */
  add(harm: number): boolean {
    const counted = clamp(harm, -MOST, MOST);
    this.sum = Math.max(0, this.sum + counted - ALLOWANCE);
    this.rows = this.sum > 0 ? this.rows + 1 : 0;
    this.follow(counted);
    const correlation = clamp(this.covariance / this.variance || 0, 0, GREATEST_CORRELATION);
    return this.sum * (1 - correlation) > THRESHOLD * (1 + correlation);
  }

  /** Begins a new sum. How alike the rows are stays known. */
  restart(): void {
    this.rows = 0;
    this.sum = 0;
  }

  fields(): Fields<ChangeTest> {
    const moments = { mean: number(), last: number(), variance: number(NON_NEGATIVE), covariance: number() };
    return { rows: number(COUNT), sum: number(NON_NEGATIVE), ...moments, seen: number(COUNT) };
  }

  private follow(harm: number): void {
    this.seen = Math.min(this.seen + 1, MEMORY);
    const distance = harm - this.mean;
    this.mean += distance / this.seen;
    this.variance += (distance * distance - this.variance) / this.seen;
    this.covariance += (distance * this.last - this.covariance) / this.seen;
    this.last = distance;
  }
}
