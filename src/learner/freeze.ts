/** Makes a learner's rule. */

import type { Encoder } from "../features/encoder.js";
import { factorize, inverseForm, marginal } from "../kernel/cholesky.js";
import { LOWER, limitAt, UPPER } from "../step/ends.js";
import * as at from "../step/layout.js";
import { clipLimit, HAS_FRACTION, HAS_NEGATIVE, LEAST_FACTOR, noiseTrust, noiseUnit } from "../step/noise.js";
import { residualsLength } from "../step/residuals.js";
import { BOTTOM, COUNT, GREATEST, RISES, SCALE, TOP, WARM_UP } from "../step/scales.js";
import type { Support } from "./distribution.js";
import { type RankedWeights, slotsByColumn, UNRANKED } from "./importance.js";
import type { Errors, RuleParts } from "./rule.js";
import { TailWeights } from "./tail-weights.js";
import type { Tails } from "./tails.js";
import { basisOf, linearScore, type Mixture } from "./views.js";

export function supportOf(m: Float64Array): Support {
  const isBlank = m[at.ROWS] === 0;
  return {
    hasNegative: isBlank || m[HAS_NEGATIVE] > 0,
    hasFraction: isBlank || m[HAS_FRACTION] > 0,
    lower: 0 - limitAt(m, LOWER),
    upper: limitAt(m, UPPER),
  };
}

/**
 * The weights of a mixture, on `copy` of the learner's `encoder`. For a passing look, the two may be the same. Without
 * `rank`, no column has a cost.
 */
export function ruleParts(
  m: Float64Array,
  encoder: Encoder,
  copy: Encoder,
  tails: Tails,
  mixture: Mixture,
  rank: boolean,
): RuleParts {
  const basis = basisOf(m, copy);
  const scores = Array.from({ length: m[at.SCORES] }, (_, score): RankedWeights => {
    const linear = linearScore(m, basis, tails, mixture, score, 1);
    const steady = tails.of(score, 0);
    const tail = new TailWeights(steady?.values[1] ?? 1, encoder.tail.size);
    for (let entry = 0; steady && entry < encoder.tail.size; entry++) {
      if (linear.tails.every(([{ cells }]) => cells[entry] === 0)) continue;
      const stretch = copy.tail.scale(entry) / encoder.tail.scale(entry);
      tail.set(entry, stretch * linear.tailWeight(entry), steady.variance(entry));
    }
    const costs = rank ? columnCosts(m, encoder, score, linear.dense) : new Float64Array(m[at.SIZE]);
    return { weights: linear.dense, tail, costs };
  });
  const family = at.familyOf(m);
  return {
    ...basis,
    family,
    scores,
    clip: clipLimit(m),
    noise: noiseUnit(m),
    errors: family.isQuantity() ? errorsOf(m) : undefined,
  };
}

function errorsOf(m: Float64Array): Errors {
  const [weights, residuals, knots] = [m[at.VECTORS], m[at.FROZEN_RESIDUALS], m[at.KNOTS]];
  return {
    ...supportOf(m),
    weights: m.slice(weights, weights + m[at.SIZE]).map((weight) => noiseTrust(m) * weight),
    least: m[LEAST_FACTOR],
    knots,
    residuals: m.slice(residuals, residuals + residualsLength(knots)),
  };
}

/** Whether a number's values are whole and have only risen, as row numbers do. Such a column only says that the target drifts. */
function isCounter(m: Float64Array, index: number): boolean {
  const scale = m[at.SCALES] + SCALE * index;
  const isWhole = Number.isInteger(m[scale + TOP + GREATEST]) && Number.isInteger(m[scale + BOTTOM + GREATEST]);
  return index >= 0 && isWhole && m[scale + COUNT] >= 2 * WARM_UP && m[scale + RISES] === m[scale + COUNT];
}

/**
 * How much the summed loss would rise if a column were lost and the other weights made up for it as far as they can:
 * wᵀP⁻¹w over the column's weights and their covariance, less what chance gives a useless column. Large weights that
 * cancel each other have wide variances and so cost little.
 *
 * @see Wald (1943); Hassibi and Stork (1993), Optimal Brain Surgeon
 */
function columnCosts(m: Float64Array, encoder: Encoder, score: number, weights: Float64Array): Float64Array {
  const costs = new Float64Array(m[at.SIZE]);
  costs[0] = 1 / Math.max(m[at.factorsAt(m, score, 0)], 1e-100);
  for (const [column, slots] of slotsByColumn(encoder)) {
    const block = marginal(m, at.factorsAt(m, score, 0), m[at.CAPACITY], m[at.SIZE], slots);
    factorize(
      block,
      Float64Array.from(slots, (_, i) => 1e-12 * block[i * slots.length + i] + 1e-100),
    );
    const cost = inverseForm(
      block,
      Float64Array.from(slots, (slot) => weights[slot]),
    );
    const chance = (slots.length - 1) * noiseUnit(m) ** 2;
    costs[slots[0]] = isCounter(m, encoder.dense.numbers.get(column)) ? UNRANKED : Math.min(cost - chance, 1e300);
  }
  return costs;
}
