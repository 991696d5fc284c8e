import { withRoom } from "../../core/arrays.js";
import { COUNT } from "../../core/check.js";
import { type Fields, number, numbers, part, type Stored } from "../../core/fields.js";
import { Regression } from "./regression.js";

/** The gains of the filter that takes out level and season. */
const LEVEL_GAIN = 0.06;
const SEASON_GAIN = 0.1;
/** How many errors show a trend, and the doubt that puts the bar at about three standard errors. */
const TREND_MEMORY = 50;
const TREND_DOUBT = 14;
/** The prior variance of a standardized column's weight, over that of the series' innovations. */
const PRIOR = 0.08;
/** The share of what is known of the weights that is forgotten in a step. */
const FORGETTING = 1e-3;
/** The noise shrinks as the effects are learned, so its size is followed closely. */
const NOISE_GAIN = 0.1;
/** The largest error that the level takes in whole, in usual errors, as in robust exponential smoothing. */
const LARGEST_ERROR = 2.5;
/** A value has come as expected within the first number of usual errors, and is a shock from the second. */
const [EXPECTED, SHOCK] = [8, 20];
/** An effect is clear from this many standard errors. Any other is expected to be within so many deviations of the noise. */
const CLEAR = 3;
const SMALL_EFFECT = 2;

const [UNSEEN, SEEN, CONFIRMED] = [0, 1, 2];

/** A fixed Holt-Winters filter, which leaves what level and season do not explain. */
export class Prewhitener implements Stored {
  level = 0;
  shape: Float64Array;

  constructor(phases: number) {
    this.shape = new Float64Array(phases);
  }

  fields(): Fields<Prewhitener> {
    return { level: number(), shape: numbers() };
  }

  innovation(phase: number, value: number): number {
    return value - this.level - this.shape[phase];
  }

  update(phase: number, visits: number, innovation: number): void {
    const step = visits === 1 ? 0 : Math.max(LEVEL_GAIN, this.shape.length > 1 ? 0 : 1 / visits) * innovation;
    this.level += step;
    if (visits === 1 || this.shape.length > 1)
      this.shape[phase] += Math.max(SEASON_GAIN, 1 / visits) * (innovation - step);
  }
}

/** The regression of a series on its columns known ahead, on one scale. */
export class ScaleModel implements Stored {
  filter: Prewhitener;
  regression: Regression;
  /** The mean absolute error on this scale, and in the series' own units. */
  noise = 0;
  loss = 0;
  /** The mean absolute innovation, effects and all. */
  spread = 0;
  /** The mean of what the effects leave of the innovations, and how many it rests on. */
  bias = 0;
  count = 0;
  /** For each column that is a rare flag, how far its effect is known. */
  standings: Float64Array = new Float64Array(0);

  constructor(phases: number) {
    this.filter = new Prewhitener(phases);
    this.regression = new Regression(PRIOR, 0);
  }

  fields(): Fields<ScaleModel> {
    return {
      ...{ filter: part(), regression: part(), noise: number(), loss: number(), spread: number() },
      ...{ bias: number(), count: number(COUNT), standings: numbers() },
    };
  }

  grow(size: number): void {
    this.regression.grow(size);
    this.standings = withRoom(this.standings, size).slice(0, size);
  }

  /** The share of the innovations' variance that is noise. */
  private get share(): number {
    return Math.max(1e-3, Math.min(1, this.noise / this.spread || 1)) ** 2;
  }

  /** How far the filter lags behind a trend: the bias, as far as it is more than chance (James and Stein, 1961). */
  private get lag(): number {
    const { bias, noise, count } = this;
    return bias * Math.max(0, 1 - (TREND_DOUBT * (noise / bias) ** 2) / Math.min(count, TREND_MEMORY)) || 0;
  }

  /**
   * The effect of the columns `x`, and its variance over that of the noise. Far from the known columns, the weights'
   * errors would make up a large effect. So it is shrunk to the size of the noise, as far as it is not clearly larger.
   */
  effectOf(x: Float64Array): { mean: number; variance: number } {
    const { mean, variance } = this.regression.read(x);
    // A normal variance is π/2 times the squared mean absolute error.
    const [squared, doubt] = [(2 / Math.PI) * (mean / this.noise) ** 2 || 0, variance / this.share];
    const kept = 1 / (1 + doubt / Math.max(SMALL_EFFECT ** 2, squared - CLEAR ** 2 * doubt));
    return { mean: kept * mean, variance: kept * doubt };
  }

  predict(phase: number, x: Float64Array): number {
    return this.lag + this.regression.predict(x) - this.filter.innovation(phase, 0);
  }

  /** Learns from the columns' innovations `x`, and returns its error. `raised` is the position of a rare flag, or -1. */
  learn(phase: number, visits: number, rate: number, value: number, x: Float64Array, raised: number): number {
    const { filter, regression, lag } = this;
    const innovation = filter.innovation(phase, value);
    if (visits === 1) {
      filter.update(phase, visits, innovation);
      return 0;
    }
    const error = innovation - lag - regression.predict(x);
    const usual = Math.max(this.noise, 1e-3 * this.spread) || Math.abs(error) || 1;
    const noise = this.share;
    if (raised >= 0) {
      // A shock on the day of a rare flag is the flag's effect, however large, so a holiday is learned at once.
      // Only once the effect has come again as it was learned is a shock likelier a glitch.
      const standing = this.standings[raised];
      if (Math.abs(error) > SHOCK * usual && standing !== CONFIRMED)
        regression.doubt(raised, noise * (error / usual / x[raised]) ** 2);
      this.standings[raised] = standing !== UNSEEN && Math.abs(error) < EXPECTED * usual ? CONFIRMED : SEEN;
    }
    const doubt = 1 + regression.read(x).variance / noise;
    // Huber's weight, for the part of the error that the weights' uncertainty does not explain.
    regression.update(error, noise * Math.max(1, Math.abs(error) / (doubt * usual)));
    regression.forget(FORGETTING);
    const effect = lag + regression.predict(x);
    const left = Math.max(-LARGEST_ERROR * usual, Math.min(LARGEST_ERROR * usual, innovation - effect));
    filter.update(phase, visits, effect + left);
    this.bias += (lag + left - this.bias) / Math.min(++this.count, TREND_MEMORY);
    this.noise +=
      Math.max(rate, NOISE_GAIN) * (Math.min(Math.abs(error) / Math.sqrt(doubt), LARGEST_ERROR * usual) - this.noise);
    this.spread += rate * (Math.abs(effect + left) - this.spread);
    return error;
  }
}
