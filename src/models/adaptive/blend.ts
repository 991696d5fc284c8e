import type { Snapshot, State } from "../../core/state.js";
import { FactoredInverse } from "../../kernel/factored-inverse.js";
import { SCALAR } from "../../kernel/panels.js";
import { SPEEDS } from "./bank.js";

/** How many signals a blend weighs: each filter's distance from the filters' mean, and one of the model's choice. */
export const SIGNALS = SPEEDS + 1;

const PRIOR = 0.1;
const DRIFT = 3e-5;

/**
 * Combines the filters: their mean, plus a correction that a small Kalman filter learns from what they predicted
 * before each label was known. Unlike a weighted average, it can also go beyond them, or trust them all less.
 */
export class Blend {
  coefficients: Float64Array = new Float64Array(SIGNALS);
  /** What `learn` is to do. */
  curvature = Number.NaN;
  gain = Number.NaN;
  private inverse = new FactoredInverse();

  constructor() {
    this.inverse.grow(SIGNALS, PRIOR);
  }

  /** How much one filter's score counts in the result, given how much their mean does. */
  share(speed: number, meanShare: number): number {
    const [first, second, third] = this.coefficients;
    return this.coefficients[speed] + (meanShare - first - second - third) / SPEEDS;
  }

  /** A += curvature·ssᵀ, and the coefficients move by gain·A⁻¹s. */
  learn(signals: Float64Array): void {
    const { inverse, coefficients } = this;
    const { data, input, output } = inverse.open();
    for (let i = 0; i < SIGNALS; i++) data[input + i] = signals[i];
    data[SCALAR] = this.curvature;
    inverse.update();
    const gain = this.gain / data[SCALAR];
    for (let i = 0; i < SIGNALS; i++) coefficients[i] += gain * data[output + i];
  }

  /** Lets the best blend change with time. Call it once a row, after `learn`. */
  drift(): void {
    const { data } = this.inverse.open();
    const { diagonal } = this.inverse;
    for (let at = diagonal; at < diagonal + SIGNALS; at++) if (data[at] < PRIOR) data[at] += DRIFT;
  }

  /** Makes the blend equal to one filter. */
  follow(speed: number): void {
    this.coefficients.fill(0)[speed] = 1;
  }

  state(): Snapshot["state"] {
    return { coefficients: this.coefficients, ...this.inverse.factors() };
  }

  restore(state: State): void {
    this.coefficients = state.numbers("coefficients", SIGNALS);
    this.inverse = FactoredInverse.restore(state, SIGNALS);
  }
}
