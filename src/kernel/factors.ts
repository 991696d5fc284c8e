/**
 * Portable. What a filter does to its covariance A⁻¹ = U D Uᵀ. The factors stand together from `at` on, with room for
 * `capacity` weights, a multiple of four: D, then f = Uᵀx for the x last measured, then U.
 */
import { cell, triangleLength } from "./panels.js";
import { absorb, type int, type Memory, measure } from "./platform.js";

export function factorsLength(capacity: int): int {
  return 2 * capacity + triangleLength(capacity >> 2);
}

/** Makes weight j, which no row has touched, independent of the others and of this variance. */
export function openWeight(m: Memory, at: int, capacity: int, j: int, variance: number): void {
  m[at + j] = variance;
  m[at + 2 * capacity + cell(j, j)] = 1;
}

/** xᵀA⁻¹x, for an x of `size` entries and then zeros up to a multiple of four. */
export function varianceAlong(m: Memory, at: int, capacity: int, size: int, x: int): number {
  return measure(m, size, at, at + capacity, at + 2 * capacity, x);
}

/** A += curvature·xxᵀ for the x last measured. Leaves the old A⁻¹x at `k`, and returns 1 + curvature·xᵀA⁻¹x. */
export function addCurvature(m: Memory, at: int, capacity: int, size: int, k: int, curvature: number): number {
  return absorb(m, size, at, at + capacity, at + 2 * capacity, k, curvature);
}

/**
 * Adds `variance` to the entries of D from `from` to before `to` that are below `ceiling`. For weight 0 that is
 * exact process noise, and for the others it tracks as well as the exact kind, at O(1) for each.
 */
export function diffuse(m: Memory, from: int, to: int, variance: number, ceiling: number): void {
  for (let at = from; at < to; at++) if (m[at] < ceiling) m[at] += variance;
}

/** Multiplies those entries of D by `factor`, but raises none past `ceiling`. */
export function inflate(m: Memory, from: int, to: int, factor: number, ceiling: number): void {
  for (let at = from; at < to; at++) m[at] = Math.min(factor * m[at], Math.max(m[at], ceiling));
}

/** Follows a change of variables, w₀ += shift·wⱼ and then wⱼ *= stretch, in O(d). */
export function substitute(m: Memory, at: int, capacity: int, size: int, j: int, shift: number, stretch: number): void {
  const u = at + 2 * capacity;
  for (let column = j + 1; column < size; column++) {
    m[u + cell(0, column)] += shift * m[u + cell(j, column)];
    m[u + cell(j, column)] *= stretch;
  }
  // Column j keeps its 1 on the diagonal, and D takes the stretch.
  m[u + cell(0, j)] += shift;
  for (let i = 0; i < j; i++) m[u + cell(i, j)] /= stretch;
  m[at + j] *= stretch * stretch;
}

/**
 * Makes weight j independent of the others, with this variance. Their own covariance stays as it was.
 *
 * @see Agee and Turner (1972), Triangular Decomposition of a Positive Definite Matrix Plus a Symmetric Dyad
 */
export function decouple(m: Memory, at: int, capacity: int, size: int, j: int, variance: number): void {
  const x = at + capacity;
  const u = at + 2 * capacity;
  for (let column = j + 1; column < size; column++) m[u + cell(j, column)] = 0;
  // Column j's part in the weights before it moves into their own columns, as a rank-one update.
  for (let i = 0; i < j; i++) {
    m[x + i] = m[u + cell(i, j)];
    m[u + cell(i, j)] = 0;
  }
  let left = m[at + j];
  m[at + j] = variance;
  for (let k = j - 1; k >= 0 && left > 0; k--) {
    const after = m[at + k] + left * m[x + k] * m[x + k];
    if (after === 0) continue;
    const pull = (left * m[x + k]) / after;
    left *= m[at + k] / after;
    m[at + k] = after;
    for (let i = 0; i < k; i++) {
      m[x + i] -= m[x + k] * m[u + cell(i, k)];
      m[u + cell(i, k)] += pull * m[x + i];
    }
  }
}
