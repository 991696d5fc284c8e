import { COUNT } from "../../core/check.js";
import { type Fields, number, numbers, part, type Stored } from "../../core/fields.js";
import { Residuals } from "../../learner/residuals.js";
import { phaseOf } from "./profile.js";
import { within } from "./ranges.js";

/** Once so many errors are known, none counts for more than `LARGEST` expected ones. */
const KNOWN = 10;
const LARGEST = 20;
const LARGEST_STALE = 2;
const MOST_PHASES = 48;
/** How many errors the recent size and the usual size remember, at least. */
const QUICK = 20;
const SLOW = 300;
/** How many errors that do not overlap the prior shape is worth. */
const PRIOR = 10;
/** An error counts for its phase as at most this many times what was expected. */
const LARGEST_RATIO = 10;
/** An error of this many times what was expected shows that nothing was known of the scale. */
const UNFORESEEN = 1e6;

/** The quantile of the prior shape, which is Student's t with 2 degrees of freedom. */
const priorQuantile = (p: number): number => (2 * p - 1) / Math.sqrt(2 * p * (1 - p));

/**
 * How far off the forecasts at one lead time are. An error is the product of a recent size, a factor for the phase of
 * the season, and a remainder, whose distribution is kept in `residuals`.
 */
export class ErrorScale implements Stored {
  /** How many errors it has seen. */
  count = 0;
  /** The mean absolute error, lately and in the long run. */
  recent = 0;
  usual = 0;
  /** The mean factor of the phases that the recent errors fell in, so that a rush hour does not widen the next ones. */
  recentFactor = 1;
  byPhase: Float64Array;
  visits: Float64Array;
  residuals: Residuals;

  /** `overlap` is how many errors in a row amount to one independent error. */
  constructor(
    private readonly period: number,
    private readonly overlap: number,
  ) {
    this.byPhase = new Float64Array(Math.min(Math.round(period), MOST_PHASES)).fill(1);
    this.visits = new Float64Array(this.byPhase.length);
    this.residuals = new Residuals(QUICK);
  }

  fields(): Fields<ErrorScale> {
    return {
      ...{ count: number(COUNT), recent: number(), usual: number(), recentFactor: number() },
      ...{ byPhase: numbers(), visits: numbers(), residuals: part() },
    };
  }

  /** The expected size of an error, whatever its phase. While errors are few it leans on `prior`. */
  size(prior: number): number {
    const own = this.count / (this.count + this.overlap);
    return own * this.seen + (1 - own) * prior;
  }

  private get seen(): number {
    return (this.recent / this.recentFactor + this.usual) / 2;
  }

  factorAt(step: number): number {
    // A phase that has never erred may yet.
    return 0.05 + 0.95 * this.byPhase[phaseOf(step, this.period, this.byPhase.length)];
  }

  /**
   * The errors, in expected sizes, that the given shares of errors stay below. A young series must have intervals too,
   * so the prior has a part in them, and it gives the tails that lie past all the errors so far.
   */
  quantiles(shares: readonly number[]): number[] {
    const { count } = this.residuals;
    if (count < 2) return shares.map(priorQuantile);
    const distribution = this.residuals.distribution(0, 1);
    const own = count / (count + PRIOR * Math.sqrt(this.overlap));
    return shares.map((p) => {
      const known = Math.max(1 / (count + 1), Math.min(count / (count + 1), p));
      // The residuals set aside a chance on either side for errors past all theirs, which here is the prior's part.
      const empirical = distribution.quantile((1 + known * count) / (count + 2));
      return priorQuantile(p) + own * (empirical - priorQuantile(known));
    });
  }

  /**
   * Takes in an error at `step`, for which the size `expected` was foreseen, its phase's factor included.
   * One that `isStale` is of a forecast from before a level shift. It shapes the tails, but says little of the next errors.
   */
  update(step: number, error: number, expected: number, isStale = false): void {
    const largest = isStale ? LARGEST_STALE : LARGEST;
    const { byPhase, seen } = this;
    const size =
      seen > 0 && this.count > KNOWN ? Math.min(Math.abs(error), largest * Math.max(expected, seen)) : Math.abs(error);
    // While a series stands still its errors have no scale, so neither they nor its first move say anything of their shape.
    if (seen > 0 && Math.abs(error) < UNFORESEEN * expected)
      this.residuals.add(0, within(error, -LARGEST * expected, LARGEST * expected), expected);
    const young = 2 / (++this.count + 1);
    // Far forecasts overlap, so it takes more of their errors to show a change.
    const quick = Math.max(young, 1 / Math.max(QUICK, this.period, 3 * this.overlap));
    this.usual += Math.max(young, 1 / Math.max(SLOW, QUICK * this.overlap)) * (size - this.usual);
    this.recent += quick * (size - this.recent);
    this.recentFactor += quick * (this.factorAt(step) - this.recentFactor);
    if (byPhase.length === 1 || !(seen > 0)) return;
    const phase = phaseOf(step, this.period, byPhase.length);
    const ratio = Math.min(size / seen, LARGEST_RATIO * Math.max(1, byPhase[phase]));
    byPhase[phase] += Math.max(0.02, 1 / (++this.visits[phase] + 4)) * (ratio - byPhase[phase]);
  }
}
