import { marginal } from "./cholesky.js";
import { FactoredInverse, type Factors, loadInput } from "./factored-inverse.js";
import { decouple, diffuse, substitute } from "./factors.js";
import type { Heap } from "./heap.js";
import { panelsFor, SCALAR } from "./panels.js";

export { type Factors, savedFactors } from "./factored-inverse.js";

/** What one row asks of a filter: w += gain·A⁻¹x, then A += curvature·xxᵀ. Reuse one, so that no number is boxed. */
export class Step {
  gain = Number.NaN;
  curvature = Number.NaN;
}

/** A score's mean and variance, and the step that it leads to. */
export class Moments extends Step {
  mean = Number.NaN;
  variance = Number.NaN;
}

/** A factored inverse as the covariance of a filter's weights, for a model that has no arena. A bundle with only Newton's step leaves this out. */
export class Covariance extends FactoredInverse {
  /** xᵀA⁻¹x. The matrix remembers x for `update`, until it next changes or measures. */
  variance(x: Float64Array): number {
    return this.measure(loadInput(this, x));
  }

  /** `variance`, and in the same pass the mean wᵀx. */
  read(x: Float64Array, weights: Float64Array, moments: Moments): void {
    const heap = this.open();
    const { data, input } = heap;
    const { size } = this;
    let mean = 0;
    for (let j = 0; j < size; j++) {
      const value = x[j];
      data[input + j] = value;
      mean += weights[j] * value;
    }
    moments.mean = mean;
    moments.variance = this.measure(heap);
  }

  /** Takes a step along the x whose `variance` was last asked for. */
  update(weights: Float64Array, step: Step): void {
    const { data, memory, routines, output } = this.open();
    const { size } = this;
    const { gain } = step;
    data[SCALAR] = step.curvature;
    routines.update(memory, panelsFor(size), this.diagonal, this.measured, this.triangle, 0, output);
    for (let j = 0; j < size; j++) weights[j] += gain * data[output + j];
  }

  /** The variance of weight j, were the weights after it known: D[j]. */
  conditionalVariance(j: number): number {
    return this.open().data[this.diagonal + j];
  }

  /** @see marginal */
  marginal(slots: readonly number[]): Float64Array {
    return marginal(this.open().data, this.diagonal, this.capacity, this.size, slots);
  }

  /** @see diffuse */
  diffuse(from: number, to: number, variance: number, ceiling: number): void {
    diffuse(this.open().data, this.diagonal + from, this.diagonal + to, variance, ceiling);
  }

  /** @see decouple */
  restart(j: number, variance: number): void {
    decouple(this.open().data, this.diagonal, this.capacity, this.size, j, variance);
  }

  /** @see substitute */
  substitute(j: number, shift: number, stretch: number): void {
    substitute(this.open().data, this.diagonal, this.capacity, this.size, j, shift, stretch);
  }

  /** Σ D·f² for the heap's input, in the order of the learners' kernel. */
  private measure({ data, memory, routines, input }: Heap): number {
    const { diagonal, measured } = this;
    const panels = panelsFor(this.size);
    routines.update(memory, panels, diagonal, measured, this.triangle, input, 0);
    let even = 0;
    let odd = 0;
    for (let d = diagonal, f = measured; d < diagonal + 4 * panels; d += 4, f += 4) {
      even += data[d] * data[f] * data[f] + data[d + 2] * data[f + 2] * data[f + 2];
      odd += data[d + 1] * data[f + 1] * data[f + 1] + data[d + 3] * data[f + 3] * data[f + 3];
    }
    return even + odd;
  }

  private get capacity(): number {
    return this.measured - this.diagonal;
  }

  static of({ diagonal, upper }: Factors): Covariance {
    const covariance = new Covariance();
    covariance.grow(diagonal.length, 0);
    covariance.setFactors(diagonal, upper);
    return covariance;
  }
}
