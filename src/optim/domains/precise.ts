import type { FaceMinimum } from "./active-set.js";
import { FixedPoint } from "./fixed-point.js";
import type { Projection } from "./projection.js";
import type { Shrunk } from "./sphere.js";

/**
 * The linear solves of a projection by their textbook formulas, with so many bits that conditioning
 * does not matter. It takes over when doubles gave a point that could not be verified.
 */
export class Precise {
  private readonly math: FixedPoint;
  /** P = A⁻¹. */
  private readonly inverse: bigint[][];
  /** y. */
  private readonly target: bigint[];

  constructor({ upper, diagonal, origin, step }: Projection) {
    const size = diagonal.length;
    const exponent = (most: number, value: number): number =>
      value === 0 ? most : Math.max(most, Math.ceil(Math.abs(Math.log2(Math.abs(value)))));
    const span = [diagonal, origin, step].reduce((most, values) => values.reduce(exponent, most), 0);
    const math = new FixedPoint(256 + 4 * span);
    const D = Array.from(diagonal, (value) => math.from(value));
    const U = D.map((_, i) => D.map((_, j) => math.from(upper[i * size + j])));
    this.math = math;
    this.inverse = U.map((row) => {
      const scaled = row.map((value, j) => math.times(value, D[j]));
      return U.map((other) => math.dot(scaled, other));
    });
    this.target = D.map((_, i) => math.from(origin[i]) + math.from(step[i]));
  }

  /** With the constraints written N w = b: N P Nᵀ λ = b − N y, and w = y + P Nᵀ λ. */
  faceMinimum(current: Float64Array, held: Uint8Array, sumsToOne: boolean): FaceMinimum {
    const [math, y] = [this.math, this.target];
    const indices = [...held.keys()].filter((i) => held[i]);
    const constrained = (vector: readonly bigint[]): bigint[] => [
      ...indices.map((i) => vector[i]),
      ...(sumsToOne ? [vector.reduce((total, value) => total + value)] : []),
    ];
    const wanted = [...indices.map((i) => current[i]), 1];
    const gaps = constrained(y).map((value, k) => math.from(wanted[k]) - value);
    const coupling = this.inverse.map(constrained);
    const lambda = math.solve(
      gaps.map((_, k) => constrained(coupling.map((row) => row[k]))),
      gaps,
    );
    const shift = coupling.map((row) => math.dot(row, lambda));
    const level = sumsToOne ? lambda[indices.length] : 0n;
    const normal = y.map(() => level);
    for (const [k, i] of indices.entries()) normal[i] += lambda[k];
    return {
      point: current.map((value, i) => (held[i] ? value : math.toNumber(y[i] + shift[i]))),
      shift: this.rounded(shift),
      normal: this.rounded(normal),
      level: math.toNumber(level),
    };
  }

  /** (I + μP) w = y, and (A + μI)⁻¹ = (I + μP)⁻¹ P. */
  shrink(mu: number): Shrunk {
    const [math, P, y] = [this.math, this.inverse, this.target];
    const [weight, one] = [math.from(mu), math.from(1)];
    const matrix = P.map((row, i) => row.map((value, j) => math.times(weight, value) + (i === j ? one : 0n)));
    const w = math.solve(matrix, y);
    const pulled = P.map((row) => math.dot(row, w));
    return {
      point: this.rounded(w),
      shift: this.rounded(w.map((value, i) => value - y[i])),
      variance: math.toNumber(math.dot(w, math.solve(matrix, pulled))),
    };
  }

  private rounded(values: readonly bigint[]): Float64Array {
    return Float64Array.from(values, (value) => this.math.toNumber(value));
  }
}
