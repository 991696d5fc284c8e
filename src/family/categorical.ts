/** Portable. */
import { exp, log } from "../kernel/elementary.js";
import { type int, type Memory, toFloat, toInt } from "../kernel/platform.js";
import { LEAST_PROBABILITY, matchMoments, moderationOf } from "./bernoulli.js";
import { type Family, READING, VARIANCE } from "./family.js";

/** Three or more classes, with a score each, joined by a softmax. */
export class Categorical implements Family {
  isQuantity(): boolean {
    return false;
  }

  hasIdentityLink(): boolean {
    return false;
  }

  hasOneScore(): boolean {
    return false;
  }

  toMeans(m: Memory, at: int, count: int): void {
    let highest = m[at];
    for (let i = at + 1; i < at + count; i++) if (m[i] > highest) highest = m[i];
    let total: number = 0;
    for (let i = at; i < at + count; i++) {
      m[i] = exp(m[i] - highest);
      total += m[i];
    }
    for (let i = at; i < at + count; i++) m[i] /= total;
  }

  link(mean: number): number {
    return log(mean);
  }

  observed(y: number, score: int): number {
    return toInt(y) === score ? 1 : 0;
  }

  variance(mean: number): number {
    return mean * (1 - mean);
  }

  loss(m: Memory, means: int, y: number): number {
    return -log(this.likelihood(m, means, y));
  }

  likelihood(m: Memory, means: int, y: number): number {
    const p = m[means + toInt(y)];
    return p > LEAST_PROBABILITY ? p : LEAST_PROBABILITY;
  }

  /**
   * One factor serves all classes. A softmax ignores what their scores have in common, so nothing holds that part in
   * check. Shrunk by a factor for each class, it would pass for evidence, and feed on itself.
   */
  moderation(m: Memory, readings: int, count: int): number {
    let sum: number = 0;
    for (let score = 0; score < count; score++) sum += moderationOf(m[readings + READING * score + VARIANCE]);
    return sum / toFloat(count);
  }

  /** Each class takes the step of two classes: itself, and all the others. */
  step(m: Memory, readings: int, count: int, means: int, y: number, weight: number): void {
    for (let score = 0, at = readings; score < count; score++, at += READING) {
      matchMoments(m, at, moderationOf(m[at + VARIANCE]), m[means + score], this.observed(y, score), weight);
    }
  }

  advance(means: Float64Array, count: int, leafOf: Int32Array, steps: Float64Array): void {
    for (let i = 0; i < steps.length; i++) steps[i] = exp(steps[i]);
    for (let row = 0, at = 0; row < leafOf.length; row++, at += count) {
      const first = count * leafOf[row];
      let total: number = 0;
      for (let k = 0; k < count; k++) total += means[at + k] * steps[first + k];
      const share = 1 / total;
      for (let k = 0; k < count; k++) means[at + k] = means[at + k] * steps[first + k] * share + 1e-30;
    }
  }
}
