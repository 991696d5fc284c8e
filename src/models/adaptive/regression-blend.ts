import { FINITE, MAX_MAGNITUDE } from "../../core/check.js";
import type { Snapshot, State } from "../../core/state.js";
import { Blend } from "../../filter/blend.js";
import type { Estimate } from "../../filter/estimate.js";

/** A forecast is these numbers, then the blend's signals. It is also a late label's memo. */
export const PREDICTION = 0;
export const EXPECTED = 1;
export const ROWS = 2;
const MEAN = 3;
const SIGNALS = 4;

/** The targets' mean follows about this many. */
const MEMORY = 10_000;
/** The filters know little at first, so predictions start out this far along the way back to that mean. */
const FIRST_SHRINKAGE = 1 / 3;

/**
 * A regressor's blend. Besides the filters it weighs the latest error, which tells when errors come in runs, and the
 * way back to the targets' mean, which is the best forecast while there are many features and few rows.
 */
export class RegressionBlend {
  private readonly blend: Blend;
  private latestError = 0;
  private targetMean = 0;

  constructor(private readonly members: number) {
    this.blend = new Blend(members, members + 2, members + 1);
    this.blend.coefficients[members + 1] = FIRST_SHRINKAGE;
  }

  /** The length of a forecast by so many filters. */
  static lengthFor(members: number): number {
    return SIGNALS + members + 2;
  }

  /** Completes the forecast in the estimate's `signals`, and returns its prediction. */
  predict({ readings, signals: forecast }: Estimate): number {
    const { members } = this;
    const { coefficients } = this.blend;
    let mean = 0;
    for (let i = 0; i < members; i++) mean += readings[i].mean;
    mean /= members;
    for (let i = 0; i < members; i++) forecast[SIGNALS + i] = readings[i].mean - mean;
    forecast[SIGNALS + members] = this.latestError;
    forecast[SIGNALS + members + 1] = this.targetMean - mean;
    let correction = 0;
    for (let i = 0; i < members + 2; i++) correction += coefficients[i] * forecast[SIGNALS + i];
    forecast[MEAN] = mean;
    return Math.min(Math.max(mean + correction, -MAX_MAGNITUDE), MAX_MAGNITUDE);
  }

  /** Learns from a forecast that was made without the estimate's target. Errors count in this `unit`. */
  learn(forecast: Float64Array, estimate: Estimate, unit: number, rows: number): void {
    const { blend } = this;
    const { direction, step, target, weight } = estimate;
    this.latestError = target - forecast[PREDICTION];
    this.targetMean += Math.min(1, weight / Math.min(rows + 1, MEMORY)) * (target - this.targetMean);
    if (unit < 1e-140) return;
    // The coefficients may have moved since a late label's forecast.
    let residual = target - forecast[MEAN];
    for (let i = 0; i < blend.size; i++) {
      residual -= blend.coefficients[i] * forecast[SIGNALS + i];
      direction[i] = forecast[SIGNALS + i] / unit;
    }
    step.curvature = weight;
    step.gain = (weight * residual) / unit;
    blend.learn(direction, step);
    blend.drift(weight / (1 + Math.max(0, rows - forecast[ROWS])));
  }

  /** Follows a jump of the filters by `distance`. */
  jump(distance: number): void {
    this.targetMean += distance;
    this.latestError = 0;
  }

  /** Starts as the plain mean of filters that already know this level. */
  startAt(level: number): void {
    this.blend.coefficients.fill(0);
    this.targetMean = level;
  }

  share(member: number): number {
    return this.blend.share(member, 1 - this.blend.coefficients[this.members + 1]);
  }

  /** What the prediction holds besides each filter's `share`. */
  get offset(): number {
    const { coefficients } = this.blend;
    return coefficients[this.members] * this.latestError + coefficients[this.members + 1] * this.targetMean;
  }

  state(): Snapshot["state"] {
    return { ...this.blend.state(), latestError: this.latestError, targetMean: this.targetMean };
  }

  restore(state: State): void {
    this.blend.restore(state);
    this.latestError = state.number("latestError", FINITE);
    this.targetMean = state.number("targetMean", FINITE);
  }
}
