import { COUNT, MAX_MAGNITUDE } from "../../core/check.js";
import { type Fields, flag, number, type Stored } from "../../core/fields.js";

/** A shock is an error of this many usual ones. One of `OUTLYING` or more is cut back to a single usual one. */
const FAR = 8;
const OUTLYING = 12;
/** How many errors the usual one remembers. */
const MEMORY = 50;
const FEWEST = 6;
const SHORT_SEASON = 30;
/** The gain of the share of large shocks that lasted, and the share from which none is held back any more. */
const GAIN = 0.2;
const LASTING = 0.7;

/**
 * Tells outliers from shifts of the level. A large shock is held back as an outlier, unless it also came one season
 * ago, or most of this series' have lasted, as in air pollution. A second shock in a row, on the same side, is a shift.
 *
 * @see Tsay (1988), Outliers, level shifts, and variance changes in time series
 */
export class Shocks implements Stored {
  /** The mean absolute error, with none counted as more than `OUTLYING` usual ones. */
  usual = 0;
  count = 0;
  /** The latest error in usual ones, if it was a shock, and whether it was held back. */
  shock = 0;
  isHeld = false;
  /** The recent share of large shocks that the next value confirmed. */
  lasting = 0.5;
  /** How many values have come since the last shift. */
  sinceShift = MEMORY;

  private readonly least: number;

  /** Nothing is a shock until a few errors are known, and a short `season` has been seen twice. */
  constructor(season: number) {
    this.least = Math.max(FEWEST, season <= SHORT_SEASON ? 2 * season : 0);
  }

  fields(): Fields<Shocks> {
    return {
      ...{ usual: number(), count: number(COUNT), shock: number(), isHeld: flag() },
      ...{ lasting: number(), sinceShift: number(COUNT) },
    };
  }

  /** The part of an error that is held back. Its step is `factor` times as hard to forecast as the usual one. */
  hold(error: number, factor: number, recurs: boolean): number {
    const expected = factor * this.usual;
    const scaled =
      this.count < this.least ? 0 : Math.max(-MAX_MAGNITUDE, Math.min(MAX_MAGNITUDE, error / expected || 0));
    const size = Math.abs(scaled);
    const counted = size > OUTLYING && expected > 0 ? OUTLYING * expected : Math.abs(error);
    this.usual += (counted / factor - this.usual) * Math.max(2 / (++this.count + 1), 1 / MEMORY);
    const isShift = size > FAR && this.shock * error > 0;
    if (Math.abs(this.shock) > OUTLYING) {
      // A forecast that has followed a shock errs the other way if that does not last.
      const hasLasted = this.isHeld ? isShift : scaled / this.shock > -0.5;
      this.lasting += GAIN * (Number(hasLasted) - this.lasting);
    }
    this.sinceShift = isShift ? 0 : this.sinceShift + 1;
    this.shock = size > FAR && !recurs && !isShift ? scaled : 0;
    this.isHeld = Math.abs(this.shock) > OUTLYING && this.lasting < LASTING;
    return this.isHeld ? error - Math.sign(error) * expected : 0;
  }
}
