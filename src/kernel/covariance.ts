import { FactoredInverse, type Factors, Step } from "./factored-inverse.js";
import { cell, panelsFor, SCALAR } from "./panels.js";

export { type Factors, Step, savedFactors } from "./factored-inverse.js";

/** A score's mean and variance, and the step that it leads to. */
export class Moments extends Step {
  mean = Number.NaN;
  variance = Number.NaN;
}

/** The variances of the weights' change from one row to the next: of the first, and of the others up to `weight`. */
export interface RandomWalk {
  readonly interceptDrift: number;
  readonly drift: number;
  readonly weight: number;
}

/** A factored inverse as the covariance of a filter's weights. A bundle with only Newton's step leaves this out. */
export class Covariance extends FactoredInverse {
  /** xᵀA⁻¹x. The matrix remembers x for `update`, until it next changes or measures. */
  variance(x: Float64Array): number {
    const { data, routines, input } = this.load(x);
    routines.measure(panelsFor(this.size), this.diagonal, this.measured, this.triangle, input);
    return data[SCALAR];
  }

  /** `variance`, and in the same pass the mean wᵀx. */
  read(x: Float64Array, weights: Float64Array, moments: Moments): void {
    const { data, routines, input } = this.open();
    const { size } = this;
    let mean = 0;
    for (let j = 0; j < size; j++) {
      const value = x[j];
      data[input + j] = value;
      mean += weights[j] * value;
    }
    routines.measure(panelsFor(size), this.diagonal, this.measured, this.triangle, input);
    moments.mean = mean;
    moments.variance = data[SCALAR];
  }

  /** Takes a step along the x whose `variance` was last asked for. */
  update(weights: Float64Array, step: Step): void {
    const { data, routines, output } = this.open();
    const { size } = this;
    const { gain } = step;
    data[SCALAR] = step.curvature;
    routines.absorb(panelsFor(size), this.diagonal, this.measured, this.triangle, output);
    for (let j = 0; j < size; j++) weights[j] += gain * data[output + j];
  }

  /** `diffuse` by so many rows of a random walk. Fractions come in objects, since an engine may allocate to pass one. */
  walk({ interceptDrift, drift, weight }: RandomWalk, { elapsed }: { readonly elapsed: number }): void {
    const { data } = this.open();
    const { diagonal } = this;
    data[diagonal] += elapsed * interceptDrift;
    if (drift === 0) return;
    for (let at = diagonal + 1, end = diagonal + this.size; at < end; at++) {
      if (data[at] < weight) data[at] += elapsed * drift;
    }
  }

  /** The variance of weight j, were the weights after it known: D[j]. */
  conditionalVariance(j: number): number {
    return this.open().data[this.diagonal + j];
  }

  /** Multiplies D by `factor`, but raises no entry past `ceiling`. */
  inflate(factor: number, ceiling: number): void {
    const { data } = this.open();
    for (let at = this.diagonal, end = at + this.size; at < end; at++) {
      data[at] = Math.min(factor * data[at], Math.max(data[at], ceiling));
    }
  }

  /** The lower half of the block of A⁻¹ that these weights have, row by row. Their numbers must rise. */
  marginal(slots: readonly number[]): Float64Array {
    const { data } = this.open();
    const { diagonal, triangle, size } = this;
    const block = new Float64Array(slots.length * slots.length);
    const column = new Float64Array(slots.length);
    for (let k = slots[0]; k < size; k++) {
      for (let i = 0; i < slots.length && slots[i] <= k; i++) {
        column[i] = data[triangle + cell(slots[i], k)];
        for (let j = 0; j <= i; j++) block[i * slots.length + j] += column[i] * data[diagonal + k] * column[j];
      }
    }
    return block;
  }

  /**
   * Adds `variance` to the entries of D from `from` to before `to` that are below `ceiling`. For weight 0 that is
   * exact process noise, and for the others it tracks as well as the exact kind, at O(1) for each.
   */
  diffuse(from: number, to: number, variance: number, ceiling: number): void {
    const { data } = this.open();
    for (let at = this.diagonal + from, end = this.diagonal + to; at < end; at++) {
      if (data[at] < ceiling) data[at] += variance;
    }
  }

  /**
   * Makes weight j independent of the others, with this variance. Their own covariance stays as it was.
   *
   * @see Agee and Turner (1972), Triangular Decomposition of a Positive Definite Matrix Plus a Symmetric Dyad
   */
  restart(j: number, variance: number): void {
    const { data } = this.open();
    const { diagonal, triangle } = this;
    for (let column = j + 1; column < this.size; column++) data[triangle + cell(j, column)] = 0;
    // Column j's part in the weights before it moves into their own columns, as a rank-one update.
    const x = new Float64Array(j).map((_, i) => data[triangle + cell(i, j)]);
    let left = data[diagonal + j];
    for (let i = 0; i < j; i++) data[triangle + cell(i, j)] = 0;
    data[diagonal + j] = variance;
    for (let k = j - 1; k >= 0 && left > 0; k--) {
      const after = data[diagonal + k] + left * x[k] * x[k];
      if (after === 0) continue;
      const pull = (left * x[k]) / after;
      left *= data[diagonal + k] / after;
      data[diagonal + k] = after;
      for (let i = 0; i < k; i++) {
        x[i] -= x[k] * data[triangle + cell(i, k)];
        data[triangle + cell(i, k)] += pull * x[i];
      }
    }
  }

  /** Follows a change of variables, w₀ += shift·wⱼ and then wⱼ *= stretch, in O(d). */
  substitute(j: number, shift: number, stretch: number): void {
    const { data } = this.open();
    const { triangle, size } = this;
    for (let column = j + 1; column < size; column++) {
      data[triangle + cell(0, column)] += shift * data[triangle + cell(j, column)];
      data[triangle + cell(j, column)] *= stretch;
    }
    // Column j keeps its 1 on the diagonal, and D takes the stretch.
    data[triangle + cell(0, j)] += shift;
    for (let i = 0; i < j; i++) data[triangle + cell(i, j)] /= stretch;
    data[this.diagonal + j] *= stretch * stretch;
  }

  static of({ diagonal, upper }: Factors): Covariance {
    const covariance = new Covariance();
    covariance.grow(diagonal.length, 0);
    covariance.setFactors(diagonal, upper);
    return covariance;
  }
}
