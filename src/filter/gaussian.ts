/** The Gaussian likelihood, under which a filter is recursive least squares. */
import type { Estimate } from "./estimate.js";

export function squaredLoss(scores: Float64Array, _count: number, target: number): number {
  return (scores[0] - target) ** 2;
}

/**
 * Sets each filter's step towards the estimate's target:
 *
 *     gain = weight·(target − mean) / (1 + weight·variance),  curvature = weight
 *
 * A target of which only the share `belief` was believed leaves the filter open to more of its kind.
 */
export function gaussianSteps({ readings, weight, target }: Estimate, members: number, belief: number): void {
  for (let i = 0; i < members; i++) {
    const step = readings[i];
    step.gain = (weight * (target - step.mean)) / (1 + weight * step.variance);
    step.curvature = weight * belief;
    step.isTelling = true;
  }
}
