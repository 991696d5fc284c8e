import { COUNT, UNSIGNED } from "../../core/check.js";
import type { Snapshot, State } from "../../core/state.js";
import { softmax } from "../../filter/logistic.js";
import type { Outliers } from "../../filter/outliers.js";
import { Covariance, Step, savedFactors } from "../../kernel/covariance.js";
import { STAGES } from "../../trees/forest.js";
import type { Outcome } from "../../trees/window.js";
import { combine, LINE } from "./forecast.js";

const SIGNALS = LINE - 1;
/** The variance of each coefficient at first. */
const PRIOR = 0.1;
/** The trees' share at first, spread evenly over the stages. */
const FIRST_SHARE = 0.4;
/** The size of a regressor's errors follows about this many of them. */
const RECENT = 100;
/** A heavier row would overshoot, as the log loss is nearly straight where it is badly wrong, or else overflow. */
const HEAVIEST = 10;

/**
 * Stacking by a small Kalman filter: it learns how much of each signal to add to the base, from forecasts that were
 * made before their labels were known. With coefficients of 0 the model is the adaptive one.
 *
 * @see Wolpert (1992), Stacked Generalization
 */
export class Stack {
  coefficients: Float64Array = new Float64Array(SIGNALS);
  /** A regressor's recent root mean square error. */
  size = 0;
  /** From `learn`: the scores that it judged, or for classes their probabilities. */
  judged: Float64Array = new Float64Array(1);
  private rows = 0;
  private covariance = new Covariance();
  private readonly direction = new Float64Array(2 * SIGNALS);
  private readonly step = new Step();

  /** A regressor passes its `outliers`, or else calm rows would outweigh rare large targets. */
  constructor(
    private readonly classifies: boolean,
    private readonly outliers: Outliers | undefined,
  ) {
    this.covariance.grow(SIGNALS, PRIOR);
    this.coefficients.fill(FIRST_SHARE / STAGES.length, 0, STAGES.length);
  }

  learn(forecast: Float64Array, outcome: Outcome): void {
    const { count } = outcome;
    if (this.judged.length < count) this.judged = new Float64Array(count);
    combine(forecast, count, this.coefficients, this.judged);
    if (!this.classifies) this.learnNumber(forecast, outcome);
    else if (count === 1) this.learnOdds(forecast, outcome);
    else this.learnClasses(forecast, outcome);
    this.rows++;
  }

  /** Adds to each coefficient's variance, since the best ones change with time. */
  drift(variance: number): void {
    this.covariance.diffuse(0, SIGNALS, variance, PRIOR);
  }

  state(): Snapshot["state"] {
    const { coefficients, size, rows } = this;
    return { coefficients, size, rows, ...this.covariance.factors() };
  }

  restore(state: State): void {
    this.coefficients = state.numbers("coefficients", SIGNALS);
    this.size = state.number("size", UNSIGNED);
    this.rows = state.number("rows", COUNT);
    this.covariance = Covariance.of(savedFactors(state, SIGNALS));
  }

  private learnNumber(forecast: Float64Array, { target, weight }: Outcome): void {
    const { direction, step } = this;
    const error = target - this.judged[0];
    // A young model changes fast, so its errors count for an eighth of its age.
    const share = 1 / Math.min(1 + this.rows / 8, RECENT);
    this.size = Math.sqrt((1 - share) * this.size * this.size + share * error * error);
    let unit = this.outliers?.unit(this.size) ?? this.size;
    // Signals far beyond the errors would be squared past what a double holds.
    for (let i = 0; i < SIGNALS; i++) unit = Math.max(unit, 1e-6 * Math.abs(forecast[1 + i]));
    if (unit < 1e-140) return;
    for (let i = 0; i < SIGNALS; i++) direction[i] = forecast[1 + i] / unit;
    step.curvature = Math.min(weight, HEAVIEST);
    step.gain = (step.curvature * error) / unit;
    this.covariance.newtonStep(this.coefficients, direction, step);
  }

  private learnOdds(forecast: Float64Array, { target, weight }: Outcome): void {
    const { direction, step, judged } = this;
    softmax(judged, 1);
    for (let i = 0; i < SIGNALS; i++) direction[i] = forecast[1 + i];
    const share = Math.min(weight, HEAVIEST);
    step.gain = share * (target - judged[0]);
    step.curvature = share * judged[0] * (1 - judged[0]);
    this.covariance.newtonStep(this.coefficients, direction, step);
  }

  /** The Hessian is the signals' covariance over the classes. The true class goes last, and takes the step. */
  private learnClasses(forecast: Float64Array, { count, target, weight }: Outcome): void {
    const { direction, step, judged } = this;
    softmax(judged, count);
    for (let i = 0; i < SIGNALS; i++) {
      let mean = 0;
      for (let score = 0; score < count; score++) mean += judged[score] * forecast[score * LINE + 1 + i];
      direction[SIGNALS + i] = mean;
    }
    const share = Math.min(weight, HEAVIEST);
    for (let turn = 1; turn <= count; turn++) {
      const score = (target + turn) % count;
      if (score !== target && judged[score] < 1e-4) continue;
      for (let i = 0; i < SIGNALS; i++) direction[i] = forecast[score * LINE + 1 + i] - direction[SIGNALS + i];
      step.curvature = share * judged[score];
      step.gain = score === target ? share : 0;
      this.covariance.newtonStep(this.coefficients, direction, step);
    }
  }
}
