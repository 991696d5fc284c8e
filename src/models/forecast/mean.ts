import { COUNT } from "../../core/check.js";
import { type Fields, number, numbers, part, type Stored } from "../../core/fields.js";
import type { Arrival } from "./arrival.js";
import { between, within } from "./ranges.js";
import { Rhythm } from "./rhythm.js";
import { Zeros } from "./zeros.js";

/** How many steps the sums remember, and how many steps' worth of doubt holds back what they show. */
const MEMORY = 300;
const DOUBT = 5;
/** The gains of the smoothers of rare sales. */
const GAINS = [0.1, 0.2, 0.3];
/** An error counts as at most this many expected ones. */
const LARGEST_ERROR = 10;
/** The smoothers have taken over once this share of the values are 0. */
const ZEROS = 1 / 3;
/** The gain of the level that a steady rate of sales settles on, and the doubt that the rate is steady. */
const SLOW_GAIN = 0.02;
const DRIFT_DOUBT = 8;
/** Sales are rare only while the smoothers have at most this many times the medians' squared error. */
const RARE_LOSS = 1.1;

/** A level after a value from a step that has `index` times the usual sales. A step that sells nothing tells nothing. */
const smoothed = (level: number, value: number, index: number, gain: number): number =>
  level + (gain * (value - index * level)) / (1 + gain * (index - 1) || 1);

/**
 * The mean of a series, from forecasts that aim at its median. With e for their one-step errors, it is
 *
 *     median + the expected size of e × the mean of e over its expected size
 *
 * Rare sales have the median 0 whatever their rate, so theirs comes from exponential smoothing of the values. The
 * smoothers take over as zeros become common, unless their squared errors are larger, as for a shop that closes at night.
 *
 * @see Teunter, Syntetos and Babai (2011), Intermittent demand: linking forecasting to inventory obsolescence
 */
export class Mean implements Stored {
  count = 0;
  /** The mean of the errors, each over its expected size, and the mean squared error. */
  skew = 0;
  squared = 0;
  zeros: Zeros;
  levels: Float64Array = new Float64Array(GAINS.length);
  /** The smoothers' mean squared error. */
  smoothedLoss = 0;
  rhythm: Rhythm;
  /** A slow level, and the moments of a regression of its errors on how far the smoothers are from it. */
  slow = 0;
  driftCovariance = 0;
  driftVariance = 0;

  constructor(season: number) {
    this.zeros = new Zeros(season);
    this.rhythm = new Rhythm(season);
  }

  fields(): Fields<Mean> {
    return {
      ...{ count: number(COUNT), skew: number(), squared: number(), zeros: part() },
      ...{ levels: numbers(), smoothedLoss: number() },
      ...{ rhythm: part() },
      ...{ slow: number(), driftCovariance: number(), driftVariance: number() },
    };
  }

  /** Whether zeros are common, fall by chance and have not stopped, and the medians foresee them no better than the smoothers do. */
  get isOfRareSales(): boolean {
    const { areCommon, chance, haveStopped } = this.zeros;
    return areCommon && chance === 1 && !haveStopped && this.smoothedLoss <= RARE_LOSS * this.squared;
  }

  /** At a step whose errors are `factor` times the usual ones, while those are of the size `size`. */
  of(step: number, median: number, factor: number, size: number, least: number): number {
    const { count, zeros } = this;
    const trust = count / (count + DOUBT);
    // Half of the values are at the median or above, and none is under the least (Markov's inequality).
    const skewed = Math.max((least + median) / 2, median + trust * this.skew * factor * size);
    const share = within(zeros.share / ZEROS, 0, 1) * within(2 - (this.smoothedLoss / this.squared) ** 2 || 0, 0, 1);
    // A young series of chance sales has mostly begun with one, which overstates their rate.
    return between(skewed, between(1, trust, zeros.chance) * this.level * this.rhythm.at(step).amount, share);
  }

  /** `value` is what is believed of the one that came. */
  update(
    step: number,
    value: number,
    { isZero, hindsight }: Arrival,
    median: number,
    factor: number,
    size: number,
  ): void {
    const [{ levels }, index] = [this, this.rhythm.at(step).amount];
    const rate = 1 / Math.min(++this.count, MEMORY);
    const [error, miss] = [value - median, value - index * this.level];
    this.skew += rate * (within((error + hindsight) / (factor * size) || 0, -LARGEST_ERROR, LARGEST_ERROR) - this.skew);
    this.squared += rate * (error * error - this.squared);
    this.smoothedLoss += rate * (miss * miss - this.smoothedLoss);
    const drift = index * (this.quick - this.slow);
    this.driftCovariance += rate * ((value - index * this.slow) * drift - this.driftCovariance);
    this.driftVariance += rate * (drift * drift - this.driftVariance);
    this.slow = smoothed(this.slow, value, index, Math.max(SLOW_GAIN, rate));
    for (let i = 0; i < levels.length; i++) levels[i] = smoothed(levels[i], value, index, Math.max(GAINS[i], rate));
    this.rhythm.update(step, value, isZero);
  }

  /** The smoothers are followed until their moves have shown themselves to be chance. */
  private get level(): number {
    const noise = (DRIFT_DOUBT * this.smoothedLoss) / this.count;
    const share = (this.driftCovariance + noise) / (this.driftVariance + noise);
    return between(this.slow, this.quick, within(share || 0, 0, 1));
  }

  private get quick(): number {
    return (this.levels[0] + this.levels[1] + this.levels[2]) / GAINS.length;
  }
}
