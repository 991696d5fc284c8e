import { FINITE } from "../core/check.js";
import type { Snapshot, State } from "../core/state.js";

/** An outlier lies further than this many expected errors from the prediction. */
const LIMIT = 8;
/** No target is one until so many errors are known. */
const FIRST_ERRORS = 4;
/** Each outlier makes room for one this many times as large as what was believed of it. */
const GROWTH = 3;
/** That room halves as the stream's age doubles, and at first over about so many rows. */
const YOUTH = 1000;
/** So many outliers in a row on one side are a jump in level. */
const JUMP = 3;

/**
 * An outlying target is believed only up to a bound, which is Huber's rule. The bound grows with each outlier, so
 * that one fault does no harm while large values that recur, such as claims, come to count in full.
 *
 * @see Huber (1964), Robust Estimation of a Location Parameter; West and Harrison (1997), chapter 11, for the jump
 */
export class Outliers {
  /** An error up to this size is believed, however small the expected one. */
  bound = 0;
  /** How many targets in a row have been outliers: positive if above the prediction, negative if below. */
  private run = 0;

  /** The share of an error to believe. The size to expect was learned from `count` errors. */
  believe(error: number, expected: number, count: number): number {
    const usual = count < FIRST_ERRORS ? 0 : LIMIT * (1 + 20 / count) * expected;
    const limit = Math.max(usual, this.bound);
    const isOutlier = limit > 0 && Math.abs(error) > limit;
    this.run = isOutlier ? (error * this.run > 0 ? this.run : 0) + Math.sign(error) : 0;
    const believed = isOutlier ? limit : Math.abs(error);
    this.bound -= this.bound / Math.max(count, YOUTH);
    // The later outliers of a run may be a jump, and make no more room.
    if (count >= FIRST_ERRORS && believed >= usual && Math.abs(this.run) <= 1)
      this.bound = Math.max(this.bound, GROWTH * believed);
    return isOutlier ? limit / Math.abs(error) : 1;
  }

  /** Whether the last error has completed a jump. Those errors were then no outliers, and are forgotten. */
  takeJump(): boolean {
    if (Math.abs(this.run) < JUMP) return false;
    this.run = 0;
    this.bound = 0;
    return true;
  }

  /** The size of error in which to weigh rows, given the recent one, so that calm rows do not outweigh outliers. */
  unit(recent: number): number {
    return Math.max(recent, this.bound / LIMIT);
  }

  state(): Snapshot["state"] {
    return { bound: this.bound, run: this.run };
  }

  restore(state: State): void {
    this.bound = state.number("bound", FINITE);
    this.run = state.number("run", FINITE);
  }
}
