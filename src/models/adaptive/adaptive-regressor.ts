import { checkNumber, checkOptions, FINITE, FRACTION, MAX_MAGNITUDE } from "../../core/check.js";
import { type Influence, Regressor } from "../../core/model.js";
import { type Features, type Row, withRow } from "../../core/row.js";
import type { Snapshot, State } from "../../core/state.js";
import { Bank, SPEEDS } from "./bank.js";
import { Blend, SIGNALS } from "./blend.js";
import { Errors, FALL } from "./errors.js";
import { Combined, type Explanation, strongestOf } from "./explain.js";
import type { Belief } from "./filter.js";
import { ADAPTIVE_OPTIONS, type AdaptiveOptions, savedOptions } from "./options.js";

const BELIEFS: readonly Belief[] = [
  { prior: 0.1, interceptPrior: 1e6, tailPrior: 0.3, drift: 0, interceptDrift: 0 },
  { prior: 1, interceptPrior: 1e6, tailPrior: 1, drift: 1e-4, interceptDrift: 0.01 },
  { prior: 1, interceptPrior: 1e6, tailPrior: 1, drift: 0, interceptDrift: 100 },
];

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
const forecast: Float64Array = /* @__PURE__ */ new Float64Array(SIGNALS + 3);
const signals: Float64Array = /* @__PURE__ */ new Float64Array(SIGNALS);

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
  private readonly bank: Bank;
  private readonly blend = new Blend();
  private readonly errors = new Errors();
  private latestError = 0;
  /** How many targets in a row have been wild: positive if above the prediction, negative if below. */
  private wildRun = 0;
  /** An error up to this size is believed, since wild ones have come close to it. */
  private reach = 0;

  constructor(options: AdaptiveOptions = {}) {
    super();
    this.bank = new Bank(checkOptions("AdaptiveRegressor", options, ADAPTIVE_OPTIONS), BELIEFS);
  }

  /** What one unit of each feature adds to the prediction. */
  get weights(): Map<string, number> {
    return this.combined().weights();
  }

  get intercept(): number {
    return this.combined().intercept();
  }

  /** The range that holds the target with probability `level`. It is unbounded until a few rows are learned. */
  predictInterval(x: Features, level = 0.9): [low: number, high: number] {
    checkNumber("level", level, FRACTION);
    return withRow(x, (row) => this.intervalRow(row, level)) ?? [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];
  }

  /** Each feature's contribution to the prediction for a row. */
  explainOne(x: Features): Explanation {
    return withRow(x, (row) => this.combined().explain(this.bank.score(row)));
  }

  predictRow(row: Row): number {
    this.bank.score(row);
    this.foresee();
    return forecast[PREDICTION];
  }

  override intervalRow(row: Row, level: number): [low: number, high: number] | undefined {
    const multiple = this.errors.quantile(level);
    if (multiple === undefined) return undefined;
    this.measure(row);
    return [forecast[PREDICTION] - multiple * forecast[EXPECTED], forecast[PREDICTION] + multiple * forecast[EXPECTED]];
  }

  /** A prediction made before any row was learned says nothing about the model. */
  override memoRow(row: Row): Float64Array {
    this.measure(row);
    return forecast.slice(0, this.bank.encoder.rows > 0 ? forecast.length : 0);
  }

  learnRow(row: Row, y: number, weight: number, memo?: Float64Array): void {
    if (weight === 0) return;
    const { bank, errors } = this;
    const { filters } = bank;
    const first = bank.encoder.rows === 0;
    this.measure(row);
    bank.weigh(weight);
    if (first) for (const filter of filters) filter.shiftTo(y);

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
    if (!first && judged.length === forecast.length) {
      errors.error = y - judged[PREDICTION];
      errors.believed = target - judged[PREDICTION];
      errors.expected = judged[EXPECTED];
      this.judge(judged);
    }
    if (Math.abs(this.wildRun) === JUMP) {
      for (const filter of filters) {
        filter.shiftTo(y);
        filter.doubtIntercept();
      }
      target = y;
      trust = 1;
      this.wildRun = 0;
      this.latestError = 0;
    }

    for (let i = 0; i < SPEEDS; i++) {
      const filter = filters[i];
      filter.gain = (bank.weight * (target - filter.mean)) / (1 + bank.weight * filter.variance);
      // A row that is only partly believed leaves the filter open to more of its kind.
      filter.curvature = bank.weight * trust;
    }
    bank.learn(row);
    // Otherwise the priors, and the first rows with their large errors, would hold back a precise stream for long.
    if (errors.hasFallen()) for (const filter of filters) filter.loosen(FALL);
  }

  override strongest(count = 10): Influence[] {
    return strongestOf(this.combined().influences(), count);
  }

  override snapshot(): Snapshot {
    const { bank, blend, errors, latestError, wildRun, reach } = this;
    const state = { ...bank.state(), blend: blend.state(), errors: errors.state(), latestError, wildRun, reach };
    return { kind: AdaptiveRegressor.kind, state };
  }

  static restore(state: State): AdaptiveRegressor {
    const model = new AdaptiveRegressor(savedOptions(state));
    model.bank.restore(state, 1);
    model.blend.restore(state.part("blend"));
    model.errors.restore(state.part("errors"));
    model.latestError = state.number("latestError", FINITE);
    model.wildRun = state.number("wildRun", FINITE);
    model.reach = state.number("reach", FINITE);
    return model;
  }

  /** Fills the forecast from the filters' means. */
  private foresee(): void {
    const { filters } = this.bank;
    const { coefficients } = this.blend;
    const mean = (filters[0].mean + filters[1].mean + filters[2].mean) / SPEEDS;
    for (let i = 0; i < SPEEDS; i++) forecast[i] = filters[i].mean - mean;
    forecast[SPEEDS] = this.latestError;
    let correction = 0;
    for (let i = 0; i < SIGNALS; i++) correction += coefficients[i] * forecast[i];
    forecast[MEAN] = mean;
    forecast[PREDICTION] = Math.min(Math.max(mean + correction, -MAX_MAGNITUDE), MAX_MAGNITUDE);
  }

  /** Also the error to expect, which is larger for a row unlike those learned. */
  private measure(row: Row): void {
    this.bank.measure(row);
    this.foresee();
    forecast[EXPECTED] = this.errors.size * Math.sqrt(1 + Math.min(this.bank.filters[0].variance, 100));
  }

  /** Holds the blend to a forecast that was made without the label. */
  private judge(made: Float64Array): void {
    const { blend, errors } = this;
    for (let i = 0; i < SPEEDS; i++) errors.ofFilters[i] = errors.error + made[PREDICTION] - made[MEAN] - made[i];
    errors.add();
    this.latestError = errors.believed;
    const unit = Math.max(errors.size, this.reach / WILD);
    if (unit < 1e-140) return;
    // The coefficients may have moved since a late label's forecast.
    let residual = errors.believed + made[PREDICTION] - made[MEAN];
    for (let i = 0; i < SIGNALS; i++) {
      residual -= blend.coefficients[i] * made[i];
      signals[i] = made[i] / unit;
    }
    blend.curvature = this.bank.weight;
    blend.gain = (blend.curvature * residual) / unit;
    blend.learn(signals);
    blend.drift();
    const leader = errors.leader();
    if (leader >= 0) blend.follow(leader);
  }

  private combined(): Combined {
    const shares = BELIEFS.map((_, speed) => this.blend.share(speed, 1));
    return new Combined(this.bank, 0, shares, this.blend.coefficients[SPEEDS] * this.latestError);
  }
}
