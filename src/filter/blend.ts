import type { Snapshot, State } from "../core/state.js";
import { Covariance, Step, savedFactors } from "../kernel/covariance.js";

const PRIOR = 0.1;
const DRIFT = 3e-5;

/**
 * Combines the filters: their mean, plus a correction that a small Kalman filter learns from what they predicted
 * before each label was known. Unlike a weighted average, it can also go beyond them, or trust them all less.
 * Its signals are each filter's distance from their mean, and then those of the model's choice.
 */
export class Blend {
  coefficients: Float64Array;
  /** The arguments of `learn`. */
  readonly direction: Float64Array;
  readonly step: Step = new Step();
  private covariance = new Covariance();

  constructor(
    readonly members: number,
    readonly size: number,
  ) {
    this.coefficients = new Float64Array(size);
    this.direction = new Float64Array(size);
    this.covariance.grow(size, PRIOR);
  }

  /** How much one filter's score counts in the result, given how much their mean does. */
  share(member: number, meanShare: number): number {
    let rest = meanShare;
    for (let i = 0; i < this.members; i++) rest -= this.coefficients[i];
    return this.coefficients[member] + rest / this.members;
  }

  learn(direction: Float64Array, step: Step): void {
    this.covariance.newtonStep(this.coefficients, direction, step);
  }

  /** Lets the best blend change with time. Call it once a row, after `learn`. */
  drift(): void {
    this.covariance.diffuse(0, this.size, DRIFT, PRIOR);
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
    this.covariance = Covariance.of(savedFactors(state, this.size));
  }
}
