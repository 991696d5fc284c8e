import type { Snapshot, State } from "../core/state.js";
import { Covariance, type Step, savedFactors } from "../kernel/covariance.js";

/** A coefficient's variance before any data, and that of its change from one row to the next. */
const PRIOR = 0.1;
const DRIFT = 3e-5;

/**
 * Combines the filters: their mean, plus a correction that a small Kalman filter learns from what they predicted
 * before each label was known. Unlike a weighted average, it can also go beyond them, or trust them all less.
 * Its signals are each filter's distance from their mean, and then those of the model's choice.
 *
 * @see Granger and Ramanathan (1984), Improved Methods of Combining Forecasts
 */
export class Blend {
  coefficients: Float64Array;
  private readonly covariance = new Covariance();

  /** Of the `size` coefficients, the first `drifting` may change with time. */
  constructor(
    readonly members: number,
    readonly size: number,
    private readonly drifting: number = size,
  ) {
    this.coefficients = new Float64Array(size);
    this.covariance.grow(size, PRIOR);
  }

  /** How much one filter's score counts in the result, given how much their mean does. */
  share(member: number, meanShare: number): number {
    let rest = meanShare;
    for (let i = 0; i < this.members; i++) rest -= this.coefficients[i];
    return this.coefficients[member] + rest / this.members;
  }

  learn(signals: Float64Array, step: Step): void {
    this.covariance.newtonStep(this.coefficients, signals, step);
  }

  /** Lets the best blend change with time. Call it once a row, with the row's weight. */
  drift(weight: number): void {
    this.covariance.diffuse(0, this.drifting, DRIFT * Math.min(weight, 1), PRIOR);
  }

  /** Makes the blend equal to one filter. */
  follow(member: number): void {
    this.coefficients.fill(0)[member] = 1;
  }

  state(): Snapshot["state"] {
    return { coefficients: this.coefficients, ...this.covariance.factors() };
  }

  restore(state: State): void {
    this.coefficients = state.numbers("coefficients", this.size);
    const { diagonal, upper } = savedFactors(state, this.size);
    this.covariance.setFactors(diagonal, upper);
  }
}
