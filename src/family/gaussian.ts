/** Portable. */
import { exp } from "../kernel/elementary.js";
import type { int, Memory } from "../kernel/platform.js";
import { CURVATURE, type Family, GAIN, MEAN, VARIANCE } from "./family.js";

/** The normal likelihood, under which a filter is recursive least squares. Its variances are in units of the noise's. */
export class Gaussian implements Family {
  isQuantity(): boolean {
    return true;
  }

  hasIdentityLink(): boolean {
    return true;
  }

  hasOneScore(): boolean {
    return true;
  }

  toMeans(_m: Memory, _at: int, _count: int): void {}

  link(mean: number): number {
    return mean;
  }

  observed(y: number, _score: int): number {
    return y;
  }

  variance(_mean: number): number {
    return 1;
  }

  loss(m: Memory, means: int, y: number): number {
    return 0.5 * (y - m[means]) * (y - m[means]);
  }

  likelihood(m: Memory, means: int, y: number): number {
    return exp(-this.loss(m, means, y));
  }

  moderation(_m: Memory, _readings: int, _count: int): number {
    return 1;
  }

  /** gain = weight·(y − mean) / (1 + weight·variance), and curvature = weight. */
  step(m: Memory, readings: int, _count: int, _means: int, y: number, weight: number): void {
    m[readings + GAIN] = (weight * (y - m[readings + MEAN])) / (1 + weight * m[readings + VARIANCE]);
    m[readings + CURVATURE] = weight;
  }

  advance(means: Float64Array, _count: int, leafOf: Int32Array, steps: Float64Array): void {
    for (let row = 0; row < leafOf.length; row++) means[row] += steps[leafOf[row]];
  }
}
