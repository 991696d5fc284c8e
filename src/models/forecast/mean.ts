import { COUNT } from "../../core/check.js";
import { type Fields, number, numbers, type Stored } from "../../core/fields.js";
import type { Arrival } from "./arrival.js";
import { between, within } from "./ranges.js";

/** How many steps the sums remember, and how many steps' worth of doubt holds back what they show. */
const MEMORY = 300;
const DOUBT = 5;
/** The gains of the smoothers of rare sales. */
const GAINS = [0.1, 0.2, 0.3];
/** An error counts as at most this many expected ones. */
const LARGEST_ERROR = 10;
/** The smoothers have taken over once this share of the values are 0. */
const ZEROS = 1 / 3;
/** The same doubt for the phases, which rare sales show far more slowly. */
const PHASE_DOUBT = 40;
/** The gain of the level that a steady rate of sales settles on, and the doubt that the rate is steady. */
const SLOW_GAIN = 0.02;
const DRIFT_DOUBT = 8;
/** Sales are rare from this share of zeros, while the smoothers have at most this many times the medians' squared error. */
const RARE_ZEROS = 0.25;
const RARE_LOSS = 1.1;
/** A run of sales that is less likely than this shows that they are rare no more. */
const RARE_RUN = 1e-4;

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
  zeros = 0;
  /** How many values have come since the last 0. */
  run = 0;
  levels: Float64Array = new Float64Array(GAINS.length);
  /** The smoothers' mean squared error. */
  smoothedLoss = 0;
  /** The moments of a regression of the smoothers' errors on what the phase would have added. */
  phaseCovariance = 0;
  phaseVariance = 0;
  /** A slow level, and the moments of a regression of its errors on how far the smoothers are from it. */
  slow = 0;
  driftCovariance = 0;
  driftVariance = 0;

  fields(): Fields<Mean> {
    return {
      ...{ count: number(COUNT), skew: number(), squared: number(), zeros: number() },
      ...{ run: number(COUNT), levels: numbers(), smoothedLoss: number() },
      ...{ phaseCovariance: number(), phaseVariance: number() },
      ...{ slow: number(), driftCovariance: number(), driftVariance: number() },
    };
  }

  /** Whether zeros are common and have not stopped, and the medians foresee them no better than the smoothers do. */
  get isOfRareSales(): boolean {
    const { zeros, run } = this;
    return zeros > RARE_ZEROS && (1 - zeros) ** run > RARE_RUN && this.smoothedLoss <= RARE_LOSS * this.squared;
  }

  /** At a step whose errors are `factor` times the usual ones, while those are of the size `size`. */
  of(median: number, factor: number, size: number, least: number): number {
    const { count } = this;
    const trust = count / (count + DOUBT);
    // Half of the values are at the median or above, and none is under the least (Markov's inequality).
    const skewed = Math.max((least + median) / 2, median + trust * this.skew * factor * size);
    const share = within(this.zeros / ZEROS, 0, 1) * within(2 - (this.smoothedLoss / this.squared) ** 2 || 0, 0, 1);
    return skewed + share * (trust * this.rate(factor) - skewed);
  }

  /** `value` is what is believed of the one that came. */
  update(value: number, { isZero, hindsight }: Arrival, median: number, factor: number, size: number): void {
    const { levels, level } = this;
    const rate = 1 / Math.min(++this.count, MEMORY);
    const [error, miss] = [value - median, value - this.rate(factor)];
    this.skew += rate * (within((error + hindsight) / (factor * size) || 0, -LARGEST_ERROR, LARGEST_ERROR) - this.skew);
    this.squared += rate * (error * error - this.squared);
    this.zeros += rate * (Number(isZero) - this.zeros);
    this.run = isZero ? 0 : this.run + 1;
    this.smoothedLoss += rate * (miss * miss - this.smoothedLoss);
    this.phaseCovariance += rate * ((value - level) * level * (factor - 1) - this.phaseCovariance);
    this.phaseVariance += rate * ((level * (factor - 1)) ** 2 - this.phaseVariance);
    const drift = this.quick - this.slow;
    this.driftCovariance += rate * ((value - this.slow) * drift - this.driftCovariance);
    this.driftVariance += rate * (drift * drift - this.driftVariance);
    this.slow += Math.max(SLOW_GAIN, rate) * (value - this.slow);
    for (let i = 0; i < levels.length; i++) levels[i] += Math.max(GAINS[i], rate) * (value - levels[i]);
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

  /** The errors of rare sales are the sales themselves, so a phase's factor is its share of them, as far as it has held. */
  private rate(factor: number): number {
    const noise = (PHASE_DOUBT * this.smoothedLoss) / this.count;
    return this.level * (1 + within(this.phaseCovariance / (this.phaseVariance + noise) || 0, 0, 1) * (factor - 1));
  }
}
