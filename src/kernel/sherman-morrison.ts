import { BOUNDED, checkNumber, refuse } from "../core/check.js";
import { InputError } from "../core/errors.js";

function checkVector(field: string, vector: ArrayLike<number>, length: number): void {
  if (vector?.length !== length) refuse(field, vector, `an array of ${length} numbers`);
  for (let i = 0; i < length; i++) {
    if (!Number.isFinite(vector[i])) checkNumber(`${field}[${i}]`, vector[i], BOUNDED);
  }
}

/**
 * Turns the inverse of any square matrix M into that of M + uvᵀ, in place, and returns it. `A` is a list of rows.
 *
 *     A ← A − (Au)(vᵀA) / (1 + vᵀAu)
 *
 * An explicit inverse loses accuracy when the vectors are badly scaled, which is why `Newton` keeps factors.
 *
 * @example
 * ```ts
 * import { shermanMorrison } from "online-newton";
 *
 * console.log(JSON.stringify(shermanMorrison([[1, 0], [0, 1]], [1, 0], [1, 2]))); // [[0.5,-1],[0,1]]
 * ```
 * @see Sherman and Morrison (1950)
 */
export function shermanMorrison<Matrix extends readonly (number[] | Float64Array)[]>(
  A: Matrix,
  u: ArrayLike<number>,
  v: ArrayLike<number>,
): Matrix {
  if (!Array.isArray(A)) refuse("A", A, "an array of rows");
  const size = A.length;
  for (let i = 0; i < size; i++) checkVector(`A[${i}]`, A[i], size);
  checkVector("u", u, size);
  checkVector("v", v, size);

  const Au = new Float64Array(size);
  const vA = new Float64Array(size);
  let denominator = 1;
  let magnitude = 1;
  for (let i = 0; i < size; i++) {
    for (let j = 0; j < size; j++) {
      Au[i] += A[i][j] * u[j];
      vA[j] += v[i] * A[i][j];
    }
    denominator += v[i] * Au[i];
    magnitude += Math.abs(v[i] * Au[i]);
  }
  if (Math.abs(denominator) <= Number.EPSILON * magnitude && Number.isFinite(magnitude)) {
    throw new InputError("u and v make the matrix singular: 1 + vᵀAu is 0, so there is no inverse.");
  }
  const left = Au.map((entry) => entry / denominator);
  const largest = (vector: Float64Array): number => vector.reduce((most, entry) => Math.max(most, Math.abs(entry)), 0);
  if (!Number.isFinite(magnitude) || !Number.isFinite(largest(left) * largest(vA))) {
    throw new InputError("u and v are too large: the update would overflow. Scale them down.");
  }
  for (let i = 0; i < size; i++) for (let j = 0; j < size; j++) A[i][j] -= left[i] * vA[j];
  return A;
}
