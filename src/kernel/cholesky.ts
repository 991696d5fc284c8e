/** Plain symmetric matrices, row by row, for work that is done once and not for every row. */
import { cell } from "./panels.js";

/** The lower half of the block of A⁻¹ that these weights have, from the factors at `at`. The slots must rise. */
export function marginal(
  m: Float64Array,
  at: number,
  capacity: number,
  size: number,
  slots: readonly number[],
): Float64Array {
  const block = new Float64Array(slots.length * slots.length);
  const column = new Float64Array(slots.length);
  for (let k = slots[0]; k < size; k++) {
    for (let i = 0; i < slots.length && slots[i] <= k; i++) {
      column[i] = m[at + 2 * capacity + cell(slots[i], k)];
      for (let j = 0; j <= i; j++) block[i * slots.length + j] += column[i] * m[at + k] * column[j];
    }
  }
  return block;
}

/**
 * Factors a matrix as L E Lᵀ, in place: L below the diagonal, with its ones left out, and E on it. A pivot below
 * its entry of `floors` is raised to that, which makes a matrix that rounding has left indefinite definite.
 */
export function factorize(matrix: Float64Array, floors: Float64Array): void {
  const size = floors.length;
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      let sum = matrix[i * size + j];
      for (let k = 0; k < j; k++) sum -= matrix[i * size + k] * matrix[j * size + k] * matrix[k * size + k];
      matrix[i * size + j] = j < i ? sum / matrix[j * size + j] : Math.max(sum, floors[i]);
    }
  }
}

/** xᵀM⁻¹x, for a matrix that `factorize` has been through. */
export function inverseForm(factors: Float64Array, x: Float64Array): number {
  const size = x.length;
  const solved = x.slice();
  let form = 0;
  for (let i = 0; i < size; i++) {
    for (let k = 0; k < i; k++) solved[i] -= factors[i * size + k] * solved[k];
    form += (solved[i] * solved[i]) / factors[i * size + i];
  }
  return form;
}

/** Inverts the L that `factorize` leaves, in place. The diagonal stays as it is. */
export function invertUnitLower(factors: Float64Array, size: number): void {
  for (let i = 1; i < size; i++) {
    for (let k = 0; k < i; k++) {
      const entry = factors[i * size + k];
      for (let j = 0; j < k; j++) factors[i * size + j] -= entry * factors[k * size + j];
      factors[i * size + k] = -entry;
    }
  }
}

/** The reverse of `factorize`: the whole of L E Lᵀ. */
export function product(factors: Float64Array, size: number): Float64Array {
  const matrix = new Float64Array(size * size);
  const row = new Float64Array(size);
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      row[j] = factors[j * size + j] * (j < i ? factors[i * size + j] : 1);
      let sum = row[j];
      for (let k = 0; k < j; k++) sum += row[k] * factors[j * size + k];
      matrix[i * size + j] = sum;
      matrix[j * size + i] = sum;
    }
  }
  return matrix;
}
