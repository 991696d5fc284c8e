import { DENSE_CATEGORY, type DenseFeatures } from "../features/dense.js";
import type { FeatureVector } from "../features/vector.js";
import { INDICATOR } from "./linear-score.js";

/**
 * The variance that imputing hides. A row that lacks a value, where that is too rare to have been learned as a fact of
 * its own, may be like any of the rows that had one.
 */
export function imputedVariance(
  dense: DenseFeatures,
  { absent, held }: FeatureVector,
  weights: ArrayLike<number>,
): number {
  let variance = 0;
  for (const index of absent) variance += weights[dense.numberSlots[index]] ** 2;
  for (const categories of dense.categorical) {
    if (held[categories.index] === DENSE_CATEGORY) continue;
    const amounts = dense.standIn(categories, held[categories.index]);
    // The shares of a set's members, and those from a file of format 2, may add up to more than 1.
    const total = Math.max(
      1,
      amounts.reduce((sum, [, amount]) => sum + amount, 0),
    );
    const mean = amounts.reduce((sum, [slot, amount]) => sum + amount * weights[slot], 0) / total;
    for (const [slot, amount] of amounts) variance += (amount / total) * (INDICATOR * (weights[slot] - mean)) ** 2;
  }
  return variance;
}
