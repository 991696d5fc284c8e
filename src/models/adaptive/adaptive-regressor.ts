import { checkNumber, checkOptions, FINITE, FRACTION, MAX_MAGNITUDE } from "../../core/check.js";
import { type Influence, Regressor } from "../../core/model.js";
import { type Features, type Row, withRow } from "../../core/row.js";
import type { Snapshot, State } from "../../core/state.js";
import { ADAPTIVE_OPTIONS, type AdaptiveOptions, savedOptions } from "../../features/options.js";
import { Blend } from "../../filter/blend.js";
import { Ensemble } from "../../filter/ensemble.js";
import { borrowEstimate, type Estimate, returnEstimate, withEstimate } from "../../filter/estimate.js";
import type { Prior } from "../../filter/gaussian-filter.js";
import { FALL, Residuals } from "../../filter/residuals.js";
import { Combined, type Explanation, strongestOf } from "./explain.js";

const PRIORS: readonly Prior[] = [
  { weight: 0.1, intercept: 1e6, tail: 0.3, drift: 0, interceptDrift: 0 },
  { weight: 1, intercept: 1e6, tail: 1, drift: 1e-4, interceptDrift: 0.01 },
  { weight: 1, intercept: 1e6, tail: 1, drift: 0, interceptDrift: 100 },
];
const MEMBERS = 3;
const SIGNALS = MEMBERS + 1;

/** A target further than this many expected errors from the prediction is believed only that far. */
const WILD = 8;
/** Nor is one wild within this many times the filters' own disagreement, as when an hour of the day wraps to 0. */
const DISAGREEMENT = 2;
/** So many wild targets in a row on one side are a jump in level. */
const JUMP = 3;
/** Each wild target doubles what is believed, and this halves it over 1,000 rows. Those that recur are the data. */
const FADING = 0.9993;
/** No target is wild until so many errors are known. */
const FIRST_ERRORS = 4;

// A forecast is the blend's signals, the last being the latest error, and then:
const MEAN = SIGNALS;
const PREDICTION = SIGNALS + 1;
const EXPECTED = SIGNALS + 2;
const FORECAST = SIGNALS + 3;

/**
 * A regressor with nothing to tune, for raw rows and targets of any scale or offset. It blends three recursive
 * least-squares filters that expect different speeds of drift.
 *
 * @example
 * ```ts
 * import { AdaptiveRegressor } from "online-newton";
 *
 * const model = new AdaptiveRegressor();
 * for (let i = 0; i < 500; i++) model.learnOne({ area: 40 + (i % 50) }, 3000 * (40 + (i % 50)));
 * console.log(model.predictOne({ area: 70 }).toPrecision(3)); // 2.10e+5
 * ```
 */
export class AdaptiveRegressor extends Regressor {
  static readonly kind = "AdaptiveRegressor";
  private readonly ensemble: Ensemble;
  private readonly blend = new Blend(MEMBERS, SIGNALS);
  private readonly errors = new Residuals(MEMBERS);
  private latestError = 0;
  /** How many targets in a row have been wild: positive if above the prediction, negative if below. */
  private wildRun = 0;
  /** An error up to this size is believed, since wild ones have come close to it. */
  private reach = 0;

  constructor(options: AdaptiveOptions = {}) {
    super();
    this.ensemble = new Ensemble(checkOptions("AdaptiveRegressor", options, ADAPTIVE_OPTIONS), PRIORS);
  }

  /** What one unit of each feature adds to the prediction. */
  get weights(): Map<string, number> {
    return this.combined().weights();
  }

  get intercept(): number {
    return this.combined().intercept();
  }

  /** The range that holds the target with probability `level`. It is unbounded until a few rows are learned. */
  override predictInterval(x: Features, level = 0.9): [low: number, high: number] {
    checkNumber("level", level, FRACTION);
    return withRow(x, (row) => this.intervalRow(row, level)) ?? [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];
  }

  /** Each feature's contribution to the prediction for a row. */
  explainOne(x: Features): Explanation {
    return withRow(x, (row) => this.estimated(row, ({ features }) => this.combined().explain(features)));
  }

  predictRow(row: Row): number {
    const estimate = borrowEstimate();
    try {
      this.estimateRow(row, estimate);
      return estimate.live[0];
    } finally {
      returnEstimate();
    }
  }

  override intervalRow(row: Row, level: number): [low: number, high: number] | undefined {
    const multiple = this.errors.quantile(level);
    if (multiple === undefined) return undefined;
    return this.estimated(row, ({ live, expected }) => [live[0] - multiple * expected, live[0] + multiple * expected]);
  }

  override memoRow(row: Row): Float64Array {
    return this.estimated(row, (estimate) => this.memoOf(estimate));
  }

  learnRow(row: Row, y: number, weight: number, memo?: Float64Array): void {
    if (weight === 0) return;
    const estimate = borrowEstimate();
    try {
      this.estimateRow(row, estimate);
      this.learnEstimate(row, estimate, y, weight, memo);
    } finally {
      returnEstimate();
    }
  }

  /** @internal A prediction made before any row was learned says nothing about the model. */
  memoOf({ signals }: Estimate): Float64Array {
    return signals.slice(0, this.ensemble.encoder.rows > 0 ? FORECAST : 0);
  }

  /** @internal Learns the row last estimated, whose weight is above 0. */
  learnEstimate(row: Row, estimate: Estimate, y: number, sampleWeight: number, memo?: Float64Array): void {
    const { ensemble, errors } = this;
    const { filters } = ensemble;
    const { readings, signals: forecast } = estimate;
    const first = ensemble.encoder.rows === 0;
    const weight = ensemble.weigh(sampleWeight);
    if (first) for (const [i, filter] of filters.entries()) filter.shiftTo(y, readings[i]);

    const error = first ? 0 : y - forecast[PREDICTION];
    const spread = DISAGREEMENT * Math.max(Math.abs(forecast[0]), Math.abs(forecast[1]), Math.abs(forecast[2]));
    const usual =
      errors.count < FIRST_ERRORS ? 0 : Math.max(WILD * (1 + 20 / errors.count) * forecast[EXPECTED], spread);
    const patience = Math.max(usual, this.reach);
    const wild = patience > 0 && Math.abs(error) > patience;
    this.wildRun = wild ? (error * this.wildRun > 0 ? this.wildRun : 0) + (error > 0 ? 1 : -1) : 0;
    this.reach = Math.abs(this.wildRun) === 1 ? 2 * patience : FADING * this.reach;
    let trust = wild ? patience / Math.abs(error) : 1;
    let target = wild ? forecast[PREDICTION] + trust * error : y;

    const judged = memo ?? forecast;
    if (!first && (memo === undefined || memo.length === FORECAST)) {
      errors.error = y - judged[PREDICTION];
      errors.believed = target - judged[PREDICTION];
      errors.expected = judged[EXPECTED];
      this.judge(judged, weight);
    }
    if (Math.abs(this.wildRun) === JUMP) {
      for (const [i, filter] of filters.entries()) {
        filter.shiftTo(y, readings[i]);
        filter.restartIntercept(readings[i]);
      }
      target = y;
      trust = 1;
      this.wildRun = 0;
      this.latestError = 0;
    }

    for (let i = 0; i < MEMBERS; i++) {
      const step = readings[i];
      step.gain = (weight * (target - step.mean)) / (1 + weight * step.variance);
      // A row that is only partly believed leaves the filter open to more of its kind.
      step.curvature = weight * trust;
    }
    estimate.weight = weight;
    estimate.target = target;
    ensemble.learn(row, estimate);
    // Otherwise the priors, and the first rows with their large errors, would hold back a precise stream for long.
    if (errors.hasFallen()) for (const filter of filters) filter.inflate(FALL);
  }

  override strongest(count = 10): Influence[] {
    return strongestOf(this.combined().influences(), count);
  }

  override snapshot(): Snapshot {
    const { ensemble, blend, errors, latestError, wildRun, reach } = this;
    const state = { ...ensemble.state(), blend: blend.state(), errors: errors.state(), latestError, wildRun, reach };
    return { kind: AdaptiveRegressor.kind, state };
  }

  static restore(state: State): AdaptiveRegressor {
    const model = new AdaptiveRegressor(savedOptions(state));
    model.ensemble.restore(state, 1);
    model.blend.restore(state.part("blend"));
    model.errors.restore(state.part("errors"));
    model.latestError = state.number("latestError", FINITE);
    model.wildRun = state.number("wildRun", FINITE);
    model.reach = state.number("reach", FINITE);
    return model;
  }

  /** @internal */
  estimateRow(row: Row, estimate: Estimate): void {
    if (this.ensemble.recalls(row, estimate)) return;
    estimate.reset(1, MEMBERS, FORECAST);
    this.ensemble.read(row, estimate);
    const { readings, signals: forecast } = estimate;
    const { coefficients } = this.blend;
    const mean = (readings[0].mean + readings[1].mean + readings[2].mean) / MEMBERS;
    for (let i = 0; i < MEMBERS; i++) forecast[i] = readings[i].mean - mean;
    forecast[MEMBERS] = this.latestError;
    let correction = 0;
    for (let i = 0; i < SIGNALS; i++) correction += coefficients[i] * forecast[i];
    forecast[MEAN] = mean;
    forecast[PREDICTION] = Math.min(Math.max(mean + correction, -MAX_MAGNITUDE), MAX_MAGNITUDE);
    // The error to expect is larger for a row unlike those learned.
    forecast[EXPECTED] = this.errors.size * Math.sqrt(1 + Math.min(readings[0].variance, 100));
    estimate.live[0] = forecast[PREDICTION];
    estimate.steady[0] = readings[0].mean;
    estimate.expected = forecast[EXPECTED];
  }

  private estimated<Result>(row: Row, use: (estimate: Estimate) => Result): Result {
    return withEstimate((estimate) => {
      this.estimateRow(row, estimate);
      return use(estimate);
    });
  }

  /** Holds the blend to a forecast that was made without the label. */
  private judge(made: Float64Array, weight: number): void {
    const { blend, errors } = this;
    for (let i = 0; i < MEMBERS; i++) errors.ofFilters[i] = errors.error + made[PREDICTION] - made[MEAN] - made[i];
    errors.add();
    this.latestError = errors.believed;
    const unit = Math.max(errors.size, this.reach / WILD);
    if (unit < 1e-140) return;
    // The coefficients may have moved since a late label's forecast.
    let residual = errors.believed + made[PREDICTION] - made[MEAN];
    for (let i = 0; i < SIGNALS; i++) {
      residual -= blend.coefficients[i] * made[i];
      blend.direction[i] = made[i] / unit;
    }
    blend.step.curvature = weight;
    blend.step.gain = (blend.step.curvature * residual) / unit;
    blend.learn(blend.direction, blend.step);
    blend.drift();
    const leader = errors.leader();
    if (leader >= 0) blend.follow(leader);
  }

  private combined(): Combined {
    const shares = PRIORS.map((_, speed) => this.blend.share(speed, 1));
    return new Combined(this.ensemble, 0, shares, this.blend.coefficients[MEMBERS] * this.latestError);
  }
}
