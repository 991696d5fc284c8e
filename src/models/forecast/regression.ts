import { withRoom } from "../../core/arrays.js";
import { type Field, type Fields, numbers, type Stored } from "../../core/fields.js";
import { Covariance, Moments, savedFactors } from "../../kernel/covariance.js";

const factored = (): Field<Covariance> => ({
  write: (covariance) => covariance.factors(),
  read: (state, name, current) => Covariance.of(savedFactors(state.part(name), current.size)),
});

/** A Kalman filter for regression weights that drift. Variances are in units of the usual noise's. */
export class Regression implements Stored {
  weights: Float64Array = new Float64Array(0);
  covariance: Covariance = new Covariance();
  private readonly moments: Moments = new Moments();

  /** A weight's variance is `prior` at first, and grows by `drift` in a step. */
  constructor(
    private readonly prior: number,
    private readonly drift: number,
  ) {}

  fields(): Fields<Regression> {
    return { weights: numbers(), covariance: factored() };
  }

  grow(size: number): void {
    this.weights = withRoom(this.weights, size).slice(0, size);
    this.covariance.grow(size, this.prior);
  }

  /** Adds to the variance of weight j, up to a size that leaves the others their digits. */
  doubt(j: number, variance: number): void {
    this.covariance.diffuse(j, j + 1, Math.min(variance, 1e12), Number.POSITIVE_INFINITY);
  }

  /** Lets go of this share of what it knows of every weight, whatever its scale. */
  forget(share: number): void {
    const { covariance, prior } = this;
    for (let j = 0; j < covariance.size; j++) {
      covariance.diffuse(j, j + 1, share * covariance.conditionalVariance(j), prior);
    }
  }

  /** Follows x[j] into a unit `stretch` times as large, in which weight j has the usual prior. */
  stretch(j: number, stretch: number): void {
    this.covariance.substitute(j, 0, stretch);
    this.weights[j] *= stretch;
    const axis = new Float64Array(this.weights.length);
    axis[j] = 1;
    this.update(-this.read(axis).mean, this.prior / (1 - stretch ** -2));
  }

  predict(x: Float64Array): number {
    const { weights } = this;
    let sum = 0;
    for (let i = 0; i < weights.length; i++) sum += weights[i] * x[i];
    return sum;
  }

  /** The mean and variance of wᵀx, in an object that the next call overwrites. */
  read(x: Float64Array): Moments {
    this.covariance.read(x, this.weights, this.moments);
    return this.moments;
  }

  /** Learns that the mean last read fell short by `error`, in an observation of the variance `noise`. */
  update(error: number, noise: number): void {
    const { covariance, moments } = this;
    moments.gain = error / (noise + moments.variance);
    moments.curvature = 1 / noise;
    covariance.update(this.weights, moments);
    covariance.diffuse(0, covariance.size, this.drift, this.prior);
  }
}
