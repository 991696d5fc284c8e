import type { Candidate, Projection } from "./projection.js";

/** w(μ) = (A + μI)⁻¹A y, the nearest point to y among those of its own length. */
export interface Shrunk {
  readonly point: Float64Array;
  /** w − y. */
  readonly shift: Float64Array;
  /** wᵀ(A + μI)⁻¹w, which is how fast ½‖w‖² falls with μ. */
  readonly variance: number;
}

const MAX_ROUNDS = 200;

/**
 * Finds the μ at which ‖w(μ)‖ is the radius, by Newton's iteration on 1/‖w(μ)‖. That function is
 * concave and almost straight, so from μ = 0 the iteration rises to the root and never passes it.
 */
export function reachSphere(radius: number, shrink: (mu: number) => Shrunk): Candidate | undefined {
  let mu = 0;
  for (let round = 0; round < MAX_ROUNDS && Number.isFinite(mu); round++) {
    const { point, shift, variance } = shrink(mu);
    const length = norm(point);
    const excess = length / radius - 1;
    if (excess <= 1e-14) {
      // Only an inaccurate w(μ) can have passed the root by more than rounding.
      if (excess < -1e-12) return undefined;
      const normal = point.map((value) => -mu * value);
      // Rounding must not leave the point outside.
      for (let left = length; left > radius; left = norm(point)) {
        const scale = (radius / left) * (1 - Number.EPSILON);
        for (let i = 0; i < point.length; i++) point[i] *= scale;
      }
      return { point, shift, normal };
    }
    mu += (excess * length * length) / variance;
  }
  return undefined;
}

export function norm(values: Float64Array): number {
  let squares = 0;
  for (let i = 0; i < values.length; i++) squares += values[i] * values[i];
  return Math.sqrt(squares);
}

/**
 * w(μ) in doubles. Adding μ to Aᵢᵢ is Bierman's update with the vector eᵢ, and w follows it as a Kalman filter's
 * state would on observing wᵢ = 0. The kernel's update will not do, as it cancels in row i when μ is large.
 */
export function shrink({ upper, diagonal, origin, step }: Projection, mu: number): Shrunk {
  const size = diagonal.length;
  // The loops run down U's columns, so this copy is stored column by column.
  const U = new Float64Array(size * size);
  for (let j = 0; j < size; j++) for (let i = 0; i <= j; i++) U[j * size + i] = upper[i * size + j];
  const D = diagonal.slice();
  const point = origin.map((value, i) => value + step[i]);
  const shift = new Float64Array(size);
  const k = new Float64Array(size);
  for (let seen = 0; mu > 0 && seen < size; seen++) {
    let a = 1;
    k.fill(0);
    for (let j = seen; j < size; j++) {
      const column = j * size;
      const f = U[column + seen];
      const v = D[j] * f;
      const l = (mu * f) / a;
      for (let i = 0; i < j; i++) {
        const t = U[column + i];
        U[column + i] = t - l * k[i];
        k[i] += t * v;
      }
      U[column + seen] = f / a;
      k[j] = v;
      const after = a + mu * f * v;
      D[j] *= a / after;
      a = after;
    }
    const observed = point[seen];
    const gain = (mu / a) * observed;
    for (let i = 0; i < size; i++) {
      point[i] -= gain * k[i];
      shift[i] -= gain * k[i];
    }
    point[seen] = observed / a;
  }
  let variance = 0;
  for (let j = 0; j < size; j++) {
    let f = 0;
    for (let i = 0; i <= j; i++) f += U[j * size + i] * point[i];
    variance += D[j] * f * f;
  }
  return { point, shift, variance };
}
