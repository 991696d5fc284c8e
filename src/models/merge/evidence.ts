import type { Amounts } from "../../features/changes.js";
import { factorize, invertUnitLower, product } from "../../kernel/cholesky.js";
import { cell } from "../../kernel/panels.js";
import { CAPACITY, SIZE } from "../../step/layout.js";

/** For each feature, how much of other features one unit of it is. Feature 0 is the constant 1. */
export type Images = readonly Amounts[];

/**
 * What some rows say of the weights, as a Gaussian's precision A and information Aw. In this form evidence adds.
 * Several vectors w may share one precision, and each has its own information.
 */
export class Evidence {
  readonly information: Float64Array[];

  constructor(
    readonly size: number,
    vectors: number,
    readonly precision: Float64Array = new Float64Array(size * size),
  ) {
    this.information = Array.from({ length: vectors }, () => new Float64Array(size));
  }

  /** From the covariance U D Uᵀ whose factors stand at `at`. Then A = L D⁻¹ Lᵀ, where L is the inverse of Uᵀ. */
  static of(m: Float64Array, at: number, vectors: readonly Float64Array[]): Evidence {
    const size = m[SIZE];
    const lower = new Float64Array(size * size);
    for (let j = 0; j < size; j++) {
      for (let i = 0; i < j; i++) lower[j * size + i] = m[at + 2 * m[CAPACITY] + cell(i, j)];
      lower[j * size + j] = 1 / Math.max(m[at + j], 1e-150);
    }
    invertUnitLower(lower, size);
    const evidence = new Evidence(size, 0, product(lower, size));
    evidence.information.push(...vectors.map((weights) => evidence.times(weights)));
    return evidence;
  }

  add(other: Evidence, factor: number): this {
    const theirs = [other.precision, ...other.information];
    for (const [k, own] of [this.precision, ...this.information].entries()) {
      for (let i = 0; i < own.length; i++) own[i] += factor * theirs[k][i];
    }
    return this;
  }

  /** Adds what is known of a sum of weights: its precision, and for each vector its information. */
  observe(row: Amounts, precision: number, information: readonly number[] = []): void {
    for (const [i, first] of row) {
      for (const [k, amount] of information.entries()) this.information[k][i] += amount * first;
      for (const [j, second] of row) this.precision[i * this.size + j] += precision * first * second;
    }
  }

  /** Moves each vector's intercept by its distance. */
  shift(distances: readonly number[]): void {
    for (const [k, distance] of distances.entries()) {
      for (let i = 0; i < this.size; i++) this.information[k][i] += distance * this.precision[i];
    }
  }

  /** The evidence of the same rows on `size` other features. */
  restated(images: Images, size: number): Evidence {
    const restated = new Evidence(size, this.information.length);
    const row = new Float64Array(size);
    for (const [i, image] of images.entries()) {
      row.fill(0);
      for (let j = 0; j < this.size; j++) {
        for (const [slot, amount] of images[j]) row[slot] += amount * this.precision[i * this.size + j];
      }
      for (const [slot, amount] of image) {
        for (let j = 0; j < size; j++) restated.precision[slot * size + j] += amount * row[j];
        for (const [k, own] of this.information.entries()) restated.information[k][slot] += amount * own[i];
      }
    }
    return restated;
  }

  /** The evidence on the first `size` weights, whatever the others are. Spoils this one. */
  marginal(size: number): Evidence {
    const { precision: A, size: stride } = this;
    for (let k = stride - 1; k >= size; k--) {
      for (let i = 0; i < k; i++) {
        const ratio = A[k * stride + i] / A[k * stride + k];
        for (const information of this.information) information[i] -= ratio * information[k];
        for (let j = 0; j < k; j++) A[i * stride + j] -= ratio * A[k * stride + j];
      }
    }
    return this.restated(
      Array.from({ length: stride }, (_, slot) => (slot < size ? [[slot, 1]] : [])),
      size,
    );
  }

  /** Whether `factor` times the other's precision can be taken from this one's. */
  holds(other: Evidence, factor: number): boolean {
    const rest = this.precision.map((entry, i) => entry - factor * other.precision[i]);
    factorize(rest, new Float64Array(this.size));
    return this.information[0].every((_, i) => rest[i * this.size + i] > 0);
  }

  /** Returns the likeliest weights, and puts their covariance's factors at `at`. No precision counts as less than `least`. */
  solve(m: Float64Array, at: number, least: number): Float64Array[] {
    const { size } = this;
    const lower = this.precision.slice();
    factorize(lower, new Float64Array(size).fill(least));
    invertUnitLower(lower, size);
    const vectors = this.information.map(() => new Float64Array(size));
    for (let j = 0; j < size; j++) {
      const column = lower.subarray(j * size, j * size + j);
      m[at + j] = 1 / lower[j * size + j];
      for (let i = 0; i < j; i++) m[at + 2 * m[CAPACITY] + cell(i, j)] = column[i];
      for (const [k, weights] of vectors.entries()) {
        const information = this.information[k];
        weights[j] = m[at + j] * column.reduce((sum, entry, i) => sum + entry * information[i], information[j]);
        for (let i = 0; i < j; i++) weights[i] += column[i] * weights[j];
      }
    }
    return vectors;
  }

  times(vector: Float64Array): Float64Array {
    return vector.map((_, i) => vector.reduce((sum, entry, j) => sum + this.precision[i * this.size + j] * entry, 0));
  }
}
