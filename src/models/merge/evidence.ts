import { factorize, invertUnitLower, product } from "../../kernel/cholesky.js";
import type { Factors } from "../../kernel/covariance.js";

/** A feature in terms of others: `scale` times the one in `slot`, plus `offset`. Slot 0 is the constant 1. */
export interface Term {
  readonly slot: number;
  readonly scale: number;
  readonly offset: number;
}

export function constant(offset: number): Term {
  return { slot: 0, scale: 0, offset };
}

/** What some rows say of the weights, as a Gaussian's precision A and information Aw. In this form evidence adds. */
export class Evidence {
  readonly precision: Float64Array;
  readonly information: Float64Array;

  constructor(
    readonly size: number,
    precision: Float64Array = new Float64Array(size * size),
  ) {
    this.precision = precision;
    this.information = new Float64Array(size);
  }

  /** From weights and their covariance U D Uᵀ. Then A = L D⁻¹ Lᵀ, where L is the inverse of Uᵀ. */
  static of(weights: Float64Array, { diagonal, upper }: Factors): Evidence {
    const size = diagonal.length;
    const lower = new Float64Array(size * size);
    for (let j = 0; j < size; j++) {
      lower.set(upper.subarray((j * (j - 1)) / 2, (j * (j + 1)) / 2), j * size);
      lower[j * size + j] = 1 / Math.max(diagonal[j], 1e-150);
    }
    invertUnitLower(lower, size);
    const evidence = new Evidence(size, product(lower, size));
    evidence.information.set(evidence.times(weights));
    return evidence;
  }

  add(other: Evidence, factor: number): this {
    for (let i = 0; i < this.precision.length; i++) this.precision[i] += factor * other.precision[i];
    for (let i = 0; i < this.size; i++) this.information[i] += factor * other.information[i];
    return this;
  }

  /** Adds what is known of the sum of some weights, each times its value. */
  addRow(row: readonly (readonly [slot: number, value: number])[], precision: number, information: number): void {
    for (const [i, first] of row) {
      this.information[i] += information * first;
      for (const [j, second] of row) this.precision[i * this.size + j] += precision * first * second;
    }
  }

  /** The evidence of the same rows on other features. */
  restated(terms: readonly Term[]): Evidence {
    const { precision: A, information, size } = this;
    const restated = new Evidence(terms.length);
    for (const [i, p] of terms.entries()) {
      restated.information[i] = p.scale * information[p.slot] + p.offset * information[0];
      const withConstant = p.scale * A[p.slot] + p.offset * A[0];
      for (let j = 0; j < terms.length; j++) {
        const q = terms[j];
        const withSlot = p.scale * A[p.slot * size + q.slot] + p.offset * A[q.slot];
        restated.precision[i * terms.length + j] = q.scale * withSlot + q.offset * withConstant;
      }
    }
    return restated;
  }

  /** The evidence on the first `size` weights, whatever the others are. Spoils this one. */
  marginal(size: number): Evidence {
    const { precision: A, information, size: stride } = this;
    for (let k = stride - 1; k >= size; k--) {
      for (let i = 0; i < k; i++) {
        const ratio = A[k * stride + i] / A[k * stride + k];
        information[i] -= ratio * information[k];
        for (let j = 0; j < k; j++) A[i * stride + j] -= ratio * A[k * stride + j];
      }
    }
    return this.restated(Array.from({ length: size }, (_, slot) => ({ slot, scale: 1, offset: 0 })));
  }

  /** Whether `factor` times the other's precision can be taken from this one's. */
  holds(other: Evidence, factor: number): boolean {
    const rest = this.precision.map((entry, i) => entry - factor * other.precision[i]);
    factorize(rest, new Float64Array(this.size));
    return this.information.every((_, i) => rest[i * this.size + i] > 0);
  }

  /** The likeliest weights, and their covariance. No weight's precision is taken to be less than `least`. */
  solve(least: number): { weights: Float64Array; factors: Factors } {
    const { size, information } = this;
    const lower = this.precision.slice();
    factorize(lower, new Float64Array(size).fill(least));
    invertUnitLower(lower, size);
    const diagonal = information.map((_, j) => 1 / lower[j * size + j]);
    const upper = new Float64Array((size * (size - 1)) / 2);
    const weights = new Float64Array(size);
    for (let j = 0; j < size; j++) {
      const column = lower.subarray(j * size, j * size + j);
      upper.set(column, (j * (j - 1)) / 2);
      weights[j] = diagonal[j] * column.reduce((sum, entry, i) => sum + entry * information[i], information[j]);
      for (let i = 0; i < j; i++) weights[i] += column[i] * weights[j];
    }
    return { weights, factors: { diagonal, upper } };
  }

  times(vector: Float64Array): Float64Array {
    const { precision, size } = this;
    return this.information.map((_, i) => {
      let sum = 0;
      for (let j = 0; j < size; j++) sum += precision[i * size + j] * vector[j];
      return sum;
    });
  }
}
