import { FINITE } from "../core/check.js";
import type { State } from "../core/state.js";
import type { FeatureVector } from "./vector.js";

/** In deviations from the mean: where a value begins to be far, and the least and the most that `Clip` may be. */
export const NEAR = 3;
const NEAREST = 5;
export const FARTHEST = 40;

/** Each far row leaves this share of the evidence before it. */
const FADING = 0.99;

/** How much the score would change if the row's far values were clipped at `limit` deviations instead. */
function changeAt(limit: number, { farCount, farSlots, farValues, z }: FeatureVector, weights: Float64Array): number {
  let change = 0;
  for (let i = 0; i < farCount; i++) {
    change += weights[farSlots[i]] * (Math.min(Math.max(farValues[i], -limit), limit) - z[farSlots[i]]);
  }
  return change;
}

/** The variance that clipping hides: each weight, give or take `uncertainty`, may go on to the value's true place. */
export function clippedVariance(features: FeatureVector, weights: Float64Array, uncertainty: number): number {
  const { farCount, farSlots, farValues, z } = features;
  let variance = 0;
  for (let i = 0; i < farCount; i++) {
    variance += (weights[farSlots[i]] ** 2 + uncertainty ** 2) * (farValues[i] - z[farSlots[i]]) ** 2;
  }
  return variance;
}

/**
 * How far out a value counts: one further out is taken to stand there, which bounds its leverage. Most effects level
 * off and some far values are faults, yet an amount's effect may be straight all the way. So a model risks only as
 * much as following far values would have earned it, in squared error over the noise's variance:
 *
 *     limit = 5 + √earned, at most 40 deviations
 *
 * @see Mallows (1975), On Some Topics in Robustness, for bounding leverage
 */
export class Clip {
  limit: number = NEAREST;
  private earned = 0;

  /** Takes in a regressor's error on a row that has far values. */
  learn(features: FeatureVector, weights: Float64Array, error: number, noise: number): void {
    const ifLevel = (error - changeAt(NEAR, features, weights)) / noise;
    const ifStraight = (error - changeAt(FARTHEST, features, weights)) / noise;
    const gain = ifLevel * ifLevel - ifStraight * ifStraight;
    if (Number.isFinite(gain)) this.earned = FADING * this.earned + Math.min(Math.max(gain, -1e4), 1e4);
    this.settle();
  }

  /** Sets the limit by what has been earned. */
  settle(): void {
    this.limit = Math.min(NEAREST + Math.sqrt(Math.max(this.earned, 0)), FARTHEST);
  }

  imitate(other: Clip): void {
    this.earned = other.earned;
    this.settle();
  }

  state(): { limit: number; earned: number } {
    return { limit: this.limit, earned: this.earned };
  }

  restore(state: State): void {
    this.limit = state.number("limit", { holds: (limit) => limit >= NEAR && limit < 1e6, words: "3 or more" });
    this.earned = state.number("earned", FINITE);
  }
}
