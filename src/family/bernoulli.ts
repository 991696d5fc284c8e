/** Portable. */
import { exp, log } from "../kernel/elementary.js";
import type { int, Memory } from "../kernel/platform.js";
import { CURVATURE, type Family, GAIN, VARIANCE } from "./family.js";

/** No class is taken to be less likely than this. */
export const LEAST_PROBABILITY = 1e-15;

/** MacKay's factor κ: how much log-odds of this variance shrink once they are averaged through a sigmoid. */
export function moderationOf(variance: number): number {
  return 1 / Math.sqrt(1 + (Math.PI / 8) * variance);
}

/**
 * Sets a reading's step so that the Gaussian after it has the posterior's first two moments, as far as κ gives them:
 *
 *     gain = κ·(y − p),  curvature = c / (1 − c·variance),  where c = κ²·p·(1 − p)
 *
 * @see MacKay (1992), The Evidence Framework Applied to Classification Networks; Opper (1998), A Bayesian Approach to On-line Learning
 */
export function matchMoments(m: Memory, reading: int, kappa: number, p: number, y: number, weight: number): void {
  const variance = m[reading + VARIANCE];
  const c = kappa * kappa * p * (1 - p);
  const once = c / (1 - c * variance);
  m[reading + GAIN] = kappa * (y - p);
  m[reading + CURVATURE] = once;
  if (weight === 1) return;
  // Beyond the first copy of a row, curvature is kept in step with the miss, which bounds the move.
  const further = Math.max(once, 0.25 * kappa * kappa * Math.abs(y - p));
  const curvature = weight < 1 ? weight * once : once + (weight - 1) * further;
  m[reading + GAIN] *= (weight * (1 + once * variance)) / (1 + curvature * variance);
  m[reading + CURVATURE] = curvature;
}

/** Two classes, with one score: the log-odds of the second. A filter is then Bayesian logistic regression. */
export class Bernoulli implements Family {
  isQuantity(): boolean {
    return false;
  }

  hasIdentityLink(): boolean {
    return false;
  }

  hasOneScore(): boolean {
    return true;
  }

  toMeans(m: Memory, at: int, _count: int): void {
    m[at] = 1 / (1 + exp(-m[at]));
  }

  link(mean: number): number {
    return log(mean / Math.max(1 - mean, LEAST_PROBABILITY));
  }

  observed(y: number, _score: int): number {
    return y;
  }

  variance(mean: number): number {
    return mean * (1 - mean);
  }

  loss(m: Memory, means: int, y: number): number {
    return -log(this.likelihood(m, means, y));
  }

  likelihood(m: Memory, means: int, y: number): number {
    const p = y === 1 ? m[means] : 1 - m[means];
    return p > LEAST_PROBABILITY ? p : LEAST_PROBABILITY;
  }

  moderation(m: Memory, readings: int, _count: int): number {
    return moderationOf(m[readings + VARIANCE]);
  }

  step(m: Memory, readings: int, _count: int, means: int, y: number, weight: number): void {
    matchMoments(m, readings, moderationOf(m[readings + VARIANCE]), m[means], y, weight);
  }

  /** Through the odds, so that `exp` is taken for each leaf and not each row. */
  advance(means: Float64Array, _count: int, leafOf: Int32Array, steps: Float64Array): void {
    for (let leaf = 0; leaf < steps.length; leaf++) steps[leaf] = exp(steps[leaf]);
    for (let row = 0; row < leafOf.length; row++) {
      const moved = (means[row] + LEAST_PROBABILITY) * steps[leafOf[row]];
      means[row] = moved / (moved + (1 + LEAST_PROBABILITY - means[row]));
    }
  }
}
