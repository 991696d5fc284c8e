import { BOUNDED, COUNT, MAX_MAGNITUDE, refuse, UNSIGNED } from "../../core/check.js";
import { flag, number, part, type Stored } from "../../core/fields.js";
import type { State } from "../../core/state.js";
import { BERNOULLI, family, GAUSSIAN } from "../../family/families.js";
import { CURVATURE, type Family, GAIN, MEAN, READING, VARIANCE } from "../../family/family.js";
import type { Step } from "../../kernel/covariance.js";
import { Outliers } from "../../learner/outliers.js";
import { FirstRewards } from "./first-rewards.js";

/** A step, and the loss of the forecast that came before it: the negative logarithm of its density. */
export interface Lesson extends Step {
  readonly loss: number;
}

/** The rewards' mean and variance follow about so many. */
const MEMORY = 10_000;
/** The noise is taken to hold at least this share of the rewards' variance, so that fixed rewards leave some doubt. */
const LEAST_NOISE = 1e-3;
/** The least slope and deviation. Rewards are divided by them, and must not overflow. */
const SMALLEST = 1e-100;

/** What a family works on: one reading, and after it the mean that it gives. */
const scratch: Float64Array = /* @__PURE__ */ new Float64Array(READING + 1);

/** The family's mean for a score of this mean and variance. It leaves both in `scratch`. */
function forecast(likelihood: Family, mean: number, variance: number): number {
  scratch[MEAN] = mean;
  scratch[VARIANCE] = variance;
  scratch[READING] = likelihood.moderation(scratch, 0, 1) * mean;
  likelihood.toMeans(scratch, READING, 1);
  return scratch[READING];
}

export function checkReward(reward: unknown): number {
  const fits = typeof reward === "boolean" || (typeof reward === "number" && BOUNDED.holds(reward));
  return fits ? Number(reward) : refuse("The reward", reward, `true, false or ${BOUNDED.words}`);
}

/**
 * How rewards relate to scores. At first a score is the log-odds of a hit: a reward that differs from the first one in
 * the direction that the second value did. That suits any two values, and gives no reward more say than a click has.
 * Once there are more values, and their size is known, the likelihood is Gaussian about the line
 *
 *     reward = offset + slope·score
 *
 * which is the logistic curve's tangent at the rate so far, so that what was learned still holds. Neither the rewards'
 * scale nor their offset matters.
 */
export class Rewards implements Stored {
  count = 0;
  private readonly first = new FirstRewards();
  private isGaussian = false;
  private mean = 0;
  private variance = 0;
  /** The square root of the fourth central moment, which itself could overflow. */
  private tails = 0;
  /** The share of hits, while the likelihood is logistic. */
  private rate = 0;
  private offset = 0;
  private slope = 0;
  private readonly outliers = new Outliers();

  /** Whether two rewards have differed. Until then, nothing tells a good one from a bad one. */
  get vary(): boolean {
    return this.first.values.length > 1;
  }

  /** 1 if a higher score is a higher reward, and else -1. It has a meaning once the rewards vary. */
  get sign(): number {
    const { values } = this.first;
    return values[1] < values[0] ? -1 : 1;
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

  /** The reward to expect of a score with this mean and variance. */
  expected(mean: number, variance: number): number {
    if (this.isGaussian) return this.offset + this.slope * mean;
    if (!this.vary) return this.mean;
    // With two values, this runs from the one at a chance of 0 to the other at 1.
    const [chance, rate] = [forecast(family(BERNOULLI), mean, variance), this.rate];
    return this.mean + (this.slope * (chance - rate)) / (rate * (1 - rate));
  }

  /** Takes in a reward, and returns as much of it as is believed. */
  add(reward: number): number {
    if (!this.isGaussian && this.first.areEnough) {
      this.isGaussian = true;
      // Rare sales lie many deviations out, and are no outliers.
      this.outliers.believe(this.first.summary().reach, 0, Number.MAX_VALUE);
    }
    if (!this.isGaussian) {
      this.count++;
      this.first.add(reward);
      this.followFirst();
      return reward;
    }
    const error = reward - this.mean;
    const belief = this.outliers.believe(error, Math.sqrt(this.variance), this.count);
    const believed = belief < 1 ? this.mean + belief * error : reward;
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
    return noise + (unexplained - noise) / Math.min(this.count / 2, MEMORY);
  }

  /** What such a reward teaches of a score. */
  lesson(noise: number, reward: number, mean: number, variance: number): Lesson {
    const likelihood = family(this.isGaussian ? GAUSSIAN : BERNOULLI);
    const y = this.isGaussian ? (reward - this.offset) / this.slope : Number(this.isHit(reward));
    const weight = this.isGaussian ? this.curvature(noise) : 1;
    forecast(likelihood, mean, variance);
    likelihood.step(scratch, 0, 1, READING, y, weight);
    let loss = likelihood.loss(scratch, READING, y);
    if (this.isGaussian) {
      // The family's loss is in a noise of variance 1, and this forecast has a variance of its own.
      const total = 1 / weight + variance;
      loss = Math.log(total) / 2 + Math.min(loss / this.unit / this.unit, MAX_MAGNITUDE) / total;
    }
    return { gain: scratch[GAIN], curvature: scratch[CURVATURE], loss };
  }

  /** The score that is `rise` deviations better than both `mean` and the usual reward's. */
  risen(mean: number, rise: number): number {
    const { sign } = this;
    const usual = (this.mean - this.offset) / this.slope;
    return sign * (Math.max(sign * mean, sign * usual) + rise * this.unit);
  }

  fields(): object {
    const moments = { mean: number(), variance: number(UNSIGNED), tails: number(UNSIGNED) };
    const line = { isGaussian: flag(), offset: number(), slope: number() };
    return { count: number(COUNT), first: part(), ...moments, ...line, outliers: part() };
  }

  restored(state: State): void {
    if (!this.isGaussian && this.first.values.length > 0) this.followFirst();
    state.expect("slope", this.slope !== 0 || !this.isGaussian, "other than 0");
  }

  private isHit(reward: number): boolean {
    return this.sign * (reward - this.first.values[0]) > 0;
  }

  private curvature(noise: number): number {
    return this.information / Math.min(Math.max(noise / this.variance || 1, LEAST_NOISE), 1);
  }

  /** Sets the moments and the tangent from the tally. */
  private followFirst(): void {
    ({ mean: this.mean, variance: this.variance, tails: this.tails } = this.first.summary());
    if (!this.vary) return;
    const rate = this.first.share((reward) => this.isHit(reward));
    this.rate = rate;
    this.slope = this.sign * Math.max(Math.sqrt(this.variance * rate * (1 - rate)), SMALLEST);
    this.offset = this.mean - this.slope * family(BERNOULLI).link(rate);
  }
}
