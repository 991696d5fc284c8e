import { marginal } from "./cholesky.js";
import { FactoredInverse, type Factors, Step } from "./factored-inverse.js";
import { decouple, diffuse, substitute } from "./factors.js";
import { panelsFor } from "./panels.js";
import { SCALAR } from "./twin.js";

export { type Factors, Step, savedFactors } from "./factored-inverse.js";

/** A score's mean and variance, and the step that it leads to. */
export class Moments extends Step {
  mean = Number.NaN;
  variance = Number.NaN;
}

/** A factored inverse as the covariance of a filter's weights, for a model that has no arena. A bundle with only Newton's step leaves this out. */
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
