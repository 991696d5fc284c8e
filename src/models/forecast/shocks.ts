import { type Fields, number, part, type Stored } from "../../core/fields.js";
import { Outliers } from "../../learner/outliers.js";

/** A shock is an error of this many expected ones. */
export const FAR = 8;
/** How many errors it takes to know what to expect. */
const FEWEST = 6;
/** An early jump would pass for a trend. So fewer will do, unless the jump is wild or may be the first peak of a short season. */
const FEWEST_WITHOUT_SEASON = 2;
/** The gain of the share of shocks that lasted. A series with many spikes soon stops following them. */
const GAIN = 0.2;
/** A shock is followed this many times as far as its chance of lasting: a naive forecast never misses a shift. */
const HEDGE = 1.5;
/** A value that is this many times its forecast, or as many times less, is no likely new level. */
const WILD = 4;

/** How likely a new level is, from 1 for one near the old down to 0 for a wild one. */
export const plausibility = (from: number, to: number): number =>
  Math.max(0, 1 - (Math.log(to / from) / Math.log(WILD)) ** 2) || 0;

/** What was expected of a value. */
export interface Expectation {
  readonly forecast: number;
  /** The expected size of its error, and how many errors that was learned from. */
  readonly size: number;
  readonly count: number;
  readonly hasShortSeason: boolean;
  /** How many steps have passed since the last value. */
  readonly steps: number;
  /** Whether the value is of a kind that is never a shock. */
  readonly isOrdinary: boolean;
  /** Whether it is the forecast that is in doubt. Then the value is no glitch either. */
  readonly isDoubtful: boolean;
  /** Whether a like error came one season ago. */
  readonly recurs: boolean;
}

/** What to make of a value. */
export interface Verdict {
  /** How far the level has moved, if this value confirms a shift, and else 0. */
  readonly shift: number;
  /** A value at the new level, by which the shift's proportion is known. */
  readonly level: number;
  /** Whether the shift is the end of an outage. */
  readonly isBack: boolean;
  /** The value, cut back if it is a glitch. Intervals and means learn from this. */
  readonly believed: number;
  /** The same with a shock held back. Medians learn from this. */
  readonly cleaned: number;
}

/**
 * Tells additive outliers from level shifts. A shock is held back as an outlier. It was a shift if the next value has
 * moved at least half as far, by amount or in proportion.
 *
 * @see Tsay (1988), Outliers, level shifts, and variance changes in time series
 */
export class Shocks implements Stored {
  outliers: Outliers = new Outliers();
  /** The latest forecast, and its error if that was a shock. */
  forecast = 0;
  held = 0;
  /** The part of the held shock that forecasts follow until the next value tells. */
  suspected = 0;
  /** The recent share of plausible shocks that lasted. */
  lasting = 0.5;
  /** While a wild shift lasts, as an outage does: the level before it, and its amount. */
  normal = 0;
  outage = 0;
  /** The mean size of a young series' changes over one season, and how many it rests on. */
  seasonal = 0;
  seasonals = 0;

  fields(): Fields<Shocks> {
    return {
      ...{ outliers: part(), forecast: number(), held: number(), suspected: number(), lasting: number() },
      ...{ normal: number(), outage: number(), seasonal: number(), seasonals: number() },
    };
  }

  judge(value: number, expectation: Expectation): Verdict {
    const { forecast, size, count, hasShortSeason, steps, isOrdinary, isDoubtful, recurs } = expectation;
    // The return from an outage needs no second value.
    const isBack =
      this.outage !== 0 &&
      !recurs &&
      !isOrdinary &&
      plausibility(this.normal, value) > 0.5 + plausibility(forecast, value);
    const shift = isBack ? -this.outage : this.confirm(value - forecast, forecast);
    if (isBack) {
      this.outage = this.held = this.suspected = 0;
      return { shift, isBack, level: this.normal, believed: value, cleaned: value };
    }
    if (shift !== 0) {
      // A second value that goes far past the first confirms only the first. The rest is a shock of its own.
      const rest = value - forecast - shift;
      this.held = Math.abs(rest) > Math.max(FAR * size, Math.abs(shift)) ? rest : 0;
      const level = this.held === 0 ? value : forecast + shift;
      [this.forecast, this.normal, this.suspected] = [level, level - shift, 0];
      this.outage = plausibility(this.normal, level) > 0 ? 0 : shift;
      return { shift, isBack, level, believed: level, cleaned: level };
    }
    const error = value - forecast;
    const belief = this.outliers.believe(error, size, count);
    const isBelieved = belief === 1 || isDoubtful || recurs || Math.abs(this.outliers.run) > 1;
    const believed = isBelieved ? value : forecast + belief * error;
    const fewest = hasShortSeason || plausibility(forecast, value) === 0 ? FEWEST : FEWEST_WITHOUT_SEASON;
    const isShock = count >= fewest && Math.abs(error) > FAR * size && !isOrdinary;
    this.forecast = forecast;
    this.held = isShock ? error : 0;
    const share = recurs ? 0 : Math.min(1, HEDGE * this.lasting) * plausibility(forecast, value);
    // A shift may have come at any step of a gap, and an outlier only at its end, so the odds grow with its length.
    this.suspected = ((steps * share) / (1 + (steps - 1) * share)) * this.held;
    return { shift, isBack, level: value, believed, cleaned: isShock ? forecast + Math.sign(error) * size : believed };
  }

  /** Takes in how far a value is from that of one season before. */
  compare(change: number): void {
    this.seasonal += (Math.abs(change) - this.seasonal) / ++this.seasonals;
  }

  /**
   * The size of error to judge a value by. A young series' errors are mostly those from before its season was known,
   * which would hide a shift. Its changes over one season are free of them, and count as far as they are many.
   */
  expected(size: number): number {
    const { seasonal, seasonals } = this;
    return seasonal > 0 ? Math.min(size, seasonal * (1 + FEWEST / seasonals)) : size;
  }

  /** What a suspected shift adds to the quantile of a share. The quantiles on the old level's side stay there. */
  offsetAt(share: number): number {
    return (share - 0.5) * this.suspected < 0 ? 0 : this.suspected;
  }

  /** The shift that the next error shows the held shock to have been, or 0. */
  private confirm(error: number, forecast: number): number {
    const { held } = this;
    if (held === 0) return 0;
    const weight = plausibility(this.forecast, this.forecast + held);
    const scaled = weight > 0 && forecast > 0 ? (held * forecast) / this.forecast : held;
    const hasLasted = error / held > 0.5 || error / scaled > 0.5;
    this.lasting += GAIN * weight * (Number(hasLasted) - this.lasting);
    return hasLasted ? Math.sign(held) * Math.min(Math.abs(error), Math.max(Math.abs(held), Math.abs(scaled))) : 0;
  }
}
