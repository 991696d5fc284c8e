import type { FactoredInverse } from "../../kernel/factored-inverse.js";

/**
 * Find the point of a set nearest to y = origin + step, in the norm of A.
 *
 * The sum is kept apart because a step of 1e-12 against a bound of 1 would lose most of its digits
 * in it, and A may turn those digits into a large move of another weight.
 */
export interface Projection {
  /** The U of A⁻¹ = U D Uᵀ, in full and row by row. */
  readonly upper: Float64Array;
  /** D. */
  readonly diagonal: Float64Array;
  readonly origin: Float64Array;
  readonly step: Float64Array;
}

export function projectionOf(inverse: FactoredInverse, origin: Float64Array, step: Float64Array): Projection {
  const { size } = inverse;
  const { diagonal, upper: packed } = inverse.factors();
  const upper = new Float64Array(size * size);
  for (let j = 0, next = 0; j < size; j++) {
    for (let i = 0; i < j; i++) upper[i * size + j] = packed[next++];
    upper[j * size + j] = 1;
  }
  return { upper, diagonal, origin, step };
}

/** A point w of the set, with what it takes to check that it is the nearest. */
export interface Candidate {
  readonly point: Float64Array;
  /** w − y, free of the rounding in w. */
  readonly shift: Float64Array;
  /** The Lagrange multipliers as a vector that points into the set at w. It should be A(w − y). */
  readonly normal: Float64Array;
  /** Whether a multiplier had the wrong sign, and was taken for a rounded 0. */
  readonly adjusted?: boolean;
}

/** The relative change of the data that a projection may be off by. */
const TOLERANCE = 1e-10;

/** The share of the largest move that a weight may be off by besides. */
const FORWARD_TOLERANCE = 1e-9;

/**
 * Whether a candidate is the exact projection for data that differ from the projection's by
 * `TOLERANCE`, entry by entry, so that no feature's scale can hide another's error.
 *
 * The condition is shift = A⁻¹·normal. Either side of it can cancel to nothing, so it is checked in
 * two halves that meet in a vector z: U z = shift and z = D Uᵀ normal. Each zⱼ follows from both.
 * They must agree, and the better determined one is carried on.
 */
export function isOptimal(projection: Projection, { shift, normal }: Candidate): boolean {
  const { upper, diagonal, step } = projection;
  const slack = harmlessDistance(projection, shift);
  const size = diagonal.length;
  const z = new Float64Array(size);
  for (let j = size - 1; j >= 0; j--) {
    let primal = shift[j];
    let primalScale = Math.abs(primal) + Math.abs(step[j]);
    for (let k = j + 1; k < size; k++) {
      const term = upper[j * size + k] * z[k];
      primal -= term;
      primalScale += Math.abs(term);
    }
    let dual = 0;
    let dualScale = 0;
    for (let i = 0; i <= j; i++) {
      const term = diagonal[j] * upper[i * size + j] * normal[i];
      dual += term;
      dualScale += Math.abs(term);
    }
    const allowed = TOLERANCE * (primalScale + dualScale) + slack * Math.sqrt(diagonal[j]);
    if (!(Math.abs(primal - dual) <= allowed && allowed < Infinity)) return false;
    z[j] = primalScale < dualScale ? primal : dual;
  }
  return true;
}

/**
 * Sparse gradients leave entries that should be 0, where rounding is all there is. So y may also be off by this
 * distance in the norm of A. Projecting never widens a distance, and one of δ moves wᵢ by at most δ·√(A⁻¹)ᵢᵢ.
 */
function harmlessDistance({ upper, diagonal, step }: Projection, shift: Float64Array): number {
  const size = diagonal.length;
  let largestMove = 0;
  let largestVariance = 0;
  for (let i = 0; i < size; i++) {
    let variance = 0;
    for (let j = i; j < size; j++) variance += diagonal[j] * upper[i * size + j] * upper[i * size + j];
    largestVariance = Math.max(largestVariance, variance);
    largestMove = Math.max(largestMove, Math.abs(shift[i]), Math.abs(step[i]));
  }
  return (FORWARD_TOLERANCE * largestMove) / Math.sqrt(largestVariance);
}
