import { checkOptions, MAX_MAGNITUDE } from "../../core/check.js";
import { type Influence, Regressor } from "../../core/model.js";
import { type Flatten, type RawRow, type Row, withRow } from "../../core/row.js";
import type { Scores } from "../../core/scores.js";
import { type Snapshot, State } from "../../core/state.js";
import { clippedVariance } from "../../features/clip.js";
import { ADAPTIVE_OPTIONS, type AdaptiveOptions, savedOptions, withDefaults } from "../../features/options.js";
import { flattenRecord } from "../../features/records.js";
import { Ensemble } from "../../filter/ensemble.js";
import { borrowEstimate, type Estimate, returnEstimate, withEstimate } from "../../filter/estimate.js";
import { FrozenRule, frozenScores } from "../../filter/frozen-rule.js";
import { gaussianSteps, squaredLoss } from "../../filter/gaussian.js";
import type { Prior } from "../../filter/gaussian-filter.js";
import { Errors, UNBOUNDED } from "../../filter/intervals.js";
import { type Explanation, LinearScore } from "../../filter/linear-score.js";
import { followNoise } from "../../filter/noise.js";
import { Outliers } from "../../filter/outliers.js";
import { STEADY } from "../../filter/stale-forecasts.js";
import { FrozenAdaptiveRegressor } from "./frozen-regressor.js";
import { EXPECTED, PREDICTION, RegressionBlend, ROWS } from "./regression-blend.js";

/** A steady stream, slow drift, and a level that follows the last target. */
const PRIORS: readonly Prior[] = [
  { weight: 0.1, intercept: 1e6, tail: 0.3, drift: 0, interceptDrift: 0 },
  { weight: 1, intercept: 1e6, tail: 1, drift: 1e-4, interceptDrift: 0.01 },
  { weight: 1, intercept: 1e6, tail: 1, drift: 0, interceptDrift: 100 },
];

/** The size of error to expect follows about so many errors: of the live model, and of its stale copies. */
export const LIVE_MEMORY = 100;
export const STALE_MEMORY = 2000;
/** A filter's variance widens an interval only this far, as the first rows' variance says little. */
const WIDEST_VARIANCE = 100;

/** An error that some filter foresaw is no outlier, as when an hour of the day wraps to 0. */
function disagreement({ readings, live }: Estimate, members: number): number {
  let widest = 0;
  for (let i = 0; i < members; i++) widest = Math.max(widest, Math.abs(readings[i].mean - live[0]));
  return widest / 4;
}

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
  /** @internal */
  readonly ensemble: Ensemble;
  private readonly blend: RegressionBlend | undefined;
  /** @internal */
  readonly errors: Errors = new Errors(LIVE_MEMORY);
  private readonly staleErrors = new Errors(STALE_MEMORY);
  /** @internal */
  readonly outliers: Outliers = new Outliers();

  constructor(options: AdaptiveOptions = {}) {
    super();
    const settled = withDefaults(checkOptions("AdaptiveRegressor", options, ADAPTIVE_OPTIONS));
    this.ensemble = new Ensemble(settled, PRIORS, squaredLoss);
    this.blend = settled.drift ? new RegressionBlend(PRIORS.length) : undefined;
  }

  /** What one unit of each feature adds to the prediction. */
  get weights(): Map<string, number> {
    return this.linear("live").weights();
  }

  get intercept(): number {
    return this.linear("live").intercept();
  }

  /** @internal */
  override get flatten(): Flatten {
    return flattenRecord;
  }

  /** The range that holds the target with probability `level`. It is unbounded until a few rows are learned. */
  override predictInterval(x: RawRow, level = 0.9): [low: number, high: number] {
    return super.predictInterval(x, level) ?? [...UNBOUNDED];
  }

  /** Each feature's contribution to the prediction for a row. */
  explainOne(x: RawRow): Explanation {
    return withRow(x, (row) => this.estimated(row, (estimate) => this.explainEstimate(estimate, 0, "live")), this);
  }

  override freeze(): FrozenAdaptiveRegressor {
    if (this.isExtended) return super.freeze() as FrozenAdaptiveRegressor;
    return FrozenAdaptiveRegressor.of(FrozenRule.of(this.ensemble, this.ensemble.stale), this.staleErrors);
  }

  /** @internal */
  freezeSteady(): FrozenAdaptiveRegressor {
    return FrozenAdaptiveRegressor.of(FrozenRule.of(this.ensemble, STEADY), this.staleErrors);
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
    const multiple = this.errors.quantiles.quantile(level);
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
      if (!this.ensemble.recalls(row, estimate)) this.estimateAnew(row, estimate);
      this.learnEstimate(row, estimate, y, weight, memo);
    } finally {
      returnEstimate();
    }
  }

  /** @internal */
  override scoreInto(row: Row, scores: Scores): void {
    this.scoreAndLearnInto(row, 0, 0, scores);
  }

  /** @internal */
  override scoreAndLearnInto(row: Row, y: number, weight: number, scores: Scores): void {
    const estimate = borrowEstimate();
    try {
      this.estimateAnew(row, estimate);
      scores.setValue(estimate.live[0]);
      if (scores.level > 0) this.errors.quantiles.bound(scores, estimate.expected);
      if (weight > 0) this.learnEstimate(row, estimate, y, weight);
    } finally {
      returnEstimate();
    }
  }

  /** By the weights of `freeze`. */
  override strongest(count = 10): Influence[] {
    const { ensemble } = this;
    return FrozenRule.of(ensemble, ensemble.stale, ensemble.encoder).strongest(count);
  }

  /** @internal */
  estimateRow(row: Row, estimate: Estimate): void {
    if (this.ensemble.recalls(row, estimate)) return;
    this.estimateAnew(row, estimate);
    this.ensemble.remember(row, estimate);
  }

  /** @internal */
  frozenScores(estimate: Estimate, out: Float64Array): void {
    frozenScores(this.ensemble, estimate, out);
  }

  /** @internal */
  explainEstimate({ features }: Estimate, _score: number, view: "live" | "steady"): Explanation {
    return this.linear(view).explain(features);
  }

  /** @internal A prediction made before any row was learned says nothing about the model. */
  memoOf({ signals }: Estimate): Float64Array {
    return signals.slice(0, this.ensemble.encoder.rows > 0 ? RegressionBlend.lengthFor(this.ensemble.members) : 0);
  }

  /** @internal Learns the row last estimated, whose weight is above 0. */
  learnEstimate(row: Row, estimate: Estimate, y: number, weight: number, memo?: Float64Array): void {
    const { ensemble, errors, outliers } = this;
    const { encoder, members } = ensemble;
    ensemble.weigh(estimate, weight);
    estimate.target = y;
    let belief = 1;
    if (encoder.rows === 0) {
      this.jumpTo(estimate);
    } else {
      const error = y - estimate.live[0];
      belief = outliers.believe(error, Math.max(estimate.expected, disagreement(estimate, members)), errors.count);
      if (belief < 1) estimate.target = estimate.live[0] + belief * error;
      this.assess(estimate, y, memo);
      if (outliers.takeJump() && members > 1) {
        estimate.target = y;
        belief = 1;
        this.jumpTo(estimate);
      }
    }
    estimate.weight *= estimate.reliability;
    gaussianSteps(estimate, members, belief);
    ensemble.learn(row, estimate);
    followNoise(ensemble, errors);
  }

  /** @internal The size of error to expect without fresh labels. */
  get frozenError(): number {
    return this.staleErrors.size;
  }

  /** @internal For a merged model: takes the shape of another's errors, at this size, and its bound on outliers. */
  succeed(other: AdaptiveRegressor, size: number): void {
    for (const errors of [this.errors, this.staleErrors]) {
      errors.restore(new State({ ...other.staleErrors.state(), size }, "Errors", []));
    }
    this.outliers.bound = other.outliers.bound;
    this.blend?.startAt(this.ensemble.filters[0].weights[0]);
  }

  override snapshot(): Snapshot {
    const { ensemble, blend, errors, staleErrors, outliers } = this;
    const parts = { errors: errors.state(), staleErrors: staleErrors.state(), outliers: outliers.state() };
    return { kind: AdaptiveRegressor.kind, state: { ...ensemble.state(), blend: blend?.state(), ...parts } };
  }

  static restore(state: State): AdaptiveRegressor {
    const model = new AdaptiveRegressor(savedOptions(state));
    model.ensemble.restore(state, 1);
    model.blend?.restore(state.part("blend"));
    model.errors.restore(state.part("errors"));
    model.staleErrors.restore(state.part("staleErrors"));
    model.outliers.restore(state.part("outliers"));
    return model;
  }

  private estimateAnew(row: Row, estimate: Estimate): void {
    const { ensemble, blend } = this;
    const { encoder, members } = ensemble;
    estimate.reset(1, members, RegressionBlend.lengthFor(members));
    ensemble.read(row, estimate);
    const { readings, features, signals: forecast } = estimate;
    const steady = Math.min(Math.max(readings[0].mean, -MAX_MAGNITUDE), MAX_MAGNITUDE);
    estimate.steady[0] = steady;
    estimate.live[0] = blend ? blend.predict(estimate) : steady;
    // The error to expect is larger for a row unlike those learned.
    const usual = this.errors.size * Math.sqrt(1 + Math.min(readings[0].variance, WIDEST_VARIANCE));
    estimate.expected = usual;
    estimate.reliability = 1;
    if (features.farCount > 0 && usual > 0 && !encoder.asVersion1) {
      const hidden = clippedVariance(features, ensemble.filters[0].weights, usual / Math.sqrt(encoder.rows));
      estimate.expected = Math.sqrt(usual * usual + hidden);
      estimate.reliability = (usual / estimate.expected) ** 2;
    }
    forecast[PREDICTION] = estimate.live[0];
    forecast[EXPECTED] = estimate.expected;
    forecast[ROWS] = encoder.rows;
  }

  private estimated<Result>(row: Row, use: (estimate: Estimate) => Result): Result {
    return withEstimate((estimate) => {
      this.estimateRow(row, estimate);
      return use(estimate);
    });
  }

  /** Holds the errors, the blend, the clip and the stale copies to forecasts that were made without the label. */
  private assess(estimate: Estimate, y: number, memo: Float64Array | undefined): void {
    const { ensemble, errors, staleErrors, outliers } = this;
    const { encoder, stale, members } = ensemble;
    const { target, features } = estimate;
    const counted = Math.sqrt(estimate.reliability);
    if (features.farCount > 0) {
      encoder.clip.learn(features, ensemble.filters[0].weights, target - estimate.live[0], errors.size);
    }
    if (memo === undefined || memo.length === RegressionBlend.lengthFor(members)) {
      const forecast = memo ?? estimate.signals;
      errors.add(y - forecast[PREDICTION], forecast[EXPECTED], counted * (target - forecast[PREDICTION]));
      this.blend?.learn(forecast, estimate, outliers.unit(errors.size) / counted, encoder.rows);
    }
    if (stale.samples(encoder.rows)) {
      const forecast = stale.score(estimate, ensemble.moderations);
      staleErrors.add(y - forecast, staleErrors.size / counted, counted * (target - forecast));
    }
  }

  /** Moves every filter's level to the estimate's target, and has it learned anew from there. */
  private jumpTo({ target, readings, live }: Estimate): void {
    const { filters, encoder } = this.ensemble;
    for (const [i, filter] of filters.entries()) {
      filter.shiftTo(target, readings[i]);
      if (encoder.rows > 0) filter.restartIntercept(readings[i]);
    }
    this.blend?.jump(target - live[0]);
  }

  private linear(view: "live" | "steady"): LinearScore {
    const { encoder, filters } = this.ensemble;
    const { blend } = this;
    if (view === "steady" || blend === undefined) return new LinearScore(encoder, [[filters[0], 1]]);
    const terms = filters.map((filter, member) => [filter, blend.share(member)] as const);
    return new LinearScore(encoder, terms, blend.offset);
  }
}
