import { BOUNDED, COUNT, FINITE, MAX_MAGNITUDE, refuse } from "../../core/check.js";
import type { Snapshot, State } from "../../core/state.js";
import { Outliers } from "../../filter/outliers.js";
import type { Step } from "../../kernel/covariance.js";

/** A step, and the loss of the forecast that came before it: the negative logarithm of its density. */
export interface Lesson extends Step {
  readonly loss: number;
}

/** The rewards' mean and variance follow about so many. */
const MEMORY = 10_000;
/** The noise is taken to hold at least this share of the rewards' variance. */
const LEAST_NOISE = 1e-3;
/** The first guess at the noise, which is all of the variance, counts as so many errors. */
const FIRST_GUESS = 10;
/** The least slope and deviation. Rewards are divided by them, and must not overflow. */
const SMALLEST = 1e-100;
/** Keeps a rate's log-odds finite. */
const RAREST = 1e-6;

export function checkReward(reward: unknown): number {
  const fits = typeof reward === "boolean" || (typeof reward === "number" && BOUNDED.holds(reward));
  return fits ? Number(reward) : refuse("The reward", reward, `true, false or ${BOUNDED.words}`);
}

/**
 * How rewards relate to scores. While they have had two values, whichever those are, a score is the log-odds of the
 * second to appear, and the likelihood is logistic. From a third value on it is Gaussian, about the line
 *
 *     reward = offset + slope·score
 *
 * which is the logistic curve's tangent at the rate so far, so that what was learned still holds. Neither the rewards'
 * scale nor their offset matters.
 */
export class Rewards {
  count = 0;
  /** The first three different rewards. */
  private values: number[] = [];
  private mean = 0;
  private variance = 0;
  /** The square root of the fourth central moment, which itself could overflow. */
  private tails = 0;
  private offset = 0;
  private slope = 0;
  private readonly outliers = new Outliers();

  /** Whether two rewards have differed. Until then, nothing tells a good one from a bad one. */
  get vary(): boolean {
    return this.values.length > 1;
  }

  /** 1 if a higher score is a higher reward, and else -1. It has a meaning once the rewards vary. */
  get sign(): number {
    return this.values[1] < this.values[0] ? -1 : 1;
  }

  /** What a deviation of 1 is as a score. */
  get unit(): number {
    if (!this.isGaussian) return 1;
    return Math.max(Math.sqrt(this.variance * this.information), SMALLEST) / Math.abs(this.slope);
  }

  /**
   * What a reward tells of a score, if all of its variance is noise: 1 / (kurtosis + 3). For two values that is
   * p·(1 − p), the logistic curvature. So one set of priors suits clicks, ratings and rare large sales alike.
   */
  get information(): number {
    return 1 / (((this.tails / this.variance) ** 2 || 1) + 3);
  }

  private get isGaussian(): boolean {
    return this.values.length > 2;
  }

  /** The reward to expect of a score with this mean and variance. */
  expected(mean: number, variance: number): number {
    if (this.isGaussian) return this.offset + this.slope * mean;
    const [first = 0, second = first] = this.values;
    return first + (second - first) / (1 + Math.exp(-moderation(variance) * mean));
  }

  /** Takes in a reward, and returns as much of it as is believed. */
  add(reward: number): number {
    const { values } = this;
    if (values.length < 3 && !values.includes(reward) && values.push(reward) === 3) this.straighten();
    const error = reward - this.mean;
    const belief = this.outliers.believe(error, Math.sqrt(this.variance), this.count);
    const believed = this.isGaussian && belief < 1 ? this.mean + belief * error : reward;
    const share = 1 / Math.min(++this.count, MEMORY);
    const deviation = believed - this.mean;
    this.mean += share * deviation;
    this.variance += share * (deviation * (believed - this.mean) - this.variance);
    this.tails = Math.hypot(Math.sqrt(1 - share) * this.tails, Math.sqrt(share) * (believed - this.mean) ** 2);
    return believed;
  }

  /** A forecaster's `noise`, the variance that it cannot explain, after a reward that `add` has returned. */
  noiseAfter(noise: number, reward: number, mean: number, variance: number): number {
    if (!this.isGaussian) return this.variance;
    const unexplained = (reward - this.expected(mean, variance)) ** 2 / (1 + this.curvature(noise) * variance);
    // A young model changes fast, so its errors count for half its age.
    return noise + (unexplained - noise) / Math.min(FIRST_GUESS + this.count / 2, MEMORY);
  }

  /** What such a reward teaches of a score. The formulas are those of `logisticSteps` and `gaussianSteps`. */
  lesson(noise: number, reward: number, mean: number, variance: number): Lesson {
    if (!this.isGaussian) {
      const kappa = moderation(variance);
      const p = 1 / (1 + Math.exp(-kappa * mean));
      const miss = (reward === this.values[0] ? 0 : 1) - p;
      const c = kappa * kappa * p * (1 - p);
      const loss = -Math.log(Math.max(1 - Math.abs(miss), 1e-15));
      return { gain: kappa * miss, curvature: c / (1 - c * variance), loss };
    }
    const error = (reward - this.offset) / this.slope - mean;
    const curvature = this.curvature(noise);
    const total = 1 / curvature + variance;
    const square = Math.min((error / this.unit) ** 2, MAX_MAGNITUDE);
    return { gain: error / total, curvature, loss: (Math.log(total) + square / total) / 2 };
  }

  /** The score that is `rise` deviations better than both `mean` and the usual reward's. */
  risen(mean: number, rise: number): number {
    const { sign, rate } = this;
    const usual = this.isGaussian ? (this.mean - this.offset) / this.slope : Math.log(rate / (1 - rate));
    return sign * (Math.max(sign * mean, sign * usual) + rise * this.unit);
  }

  state(): Snapshot["state"] {
    const { count, values, mean, variance, tails, offset, slope } = this;
    return {
      count,
      values: Float64Array.from(values),
      mean,
      variance,
      tails,
      offset,
      slope,
      outliers: this.outliers.state(),
    };
  }

  restore(state: State): void {
    this.count = state.number("count", COUNT);
    this.values = [...state.numbers("values")];
    this.mean = state.number("mean", FINITE);
    this.variance = Math.abs(state.number("variance", FINITE));
    this.tails = Math.abs(state.number("tails", FINITE));
    this.offset = state.number("offset", FINITE);
    this.slope = state.number("slope", FINITE);
    state.expect("slope", this.slope !== 0 || !this.isGaussian, "other than 0");
    this.outliers.restore(state.part("outliers"));
  }

  /** How often the second value has come, while there are two. */
  private get rate(): number {
    const [first, second] = this.values;
    return Math.min(Math.max((this.mean - first) / (second - first), RAREST), 1 - RAREST);
  }

  private curvature(noise: number): number {
    return this.information / Math.min(Math.max(noise / this.variance || 1, LEAST_NOISE), 1);
  }

  private straighten(): void {
    const { values, rate } = this;
    this.slope = this.sign * Math.max(Math.abs(values[1] - values[0]) * rate * (1 - rate), SMALLEST);
    this.offset = this.mean - this.slope * Math.log(rate / (1 - rate));
  }
}

/** MacKay's factor: how much a score with this variance shrinks once it is averaged through a sigmoid. */
function moderation(variance: number): number {
  return 1 / Math.sqrt(1 + (Math.PI / 8) * variance);
}
