import { checkOptions } from "../../core/check.js";
import { type Influence, Regressor } from "../../core/model.js";
import { type Flatten, type RawRow, type Row, withRow } from "../../core/row.js";
import { Scores } from "../../core/scores.js";
import { type Snapshot, State } from "../../core/state.js";
import { flattenRecord } from "../../features/records.js";
import { borrowEstimate, type Estimate, returnEstimate, withEstimate } from "../../filter/estimate.js";
import { Errors, UNBOUNDED } from "../../filter/intervals.js";
import type { Explanation } from "../../filter/linear-score.js";
import { AdaptiveRegressor, LIVE_MEMORY, STALE_MEMORY } from "../adaptive/adaptive-regressor.js";
import { Booster } from "./booster.js";
import { rank } from "./explain.js";
import { FrozenBoostedRegressor } from "./frozen-regressor.js";
import { BOOSTED_OPTIONS, type BoostedOptions, checkMaxRows } from "./options.js";

/** A memo's own numbers are the prediction and the size of error expected, and then the adaptive model's memo. */
const PREDICTION = 0;
const EXPECTED = 1;
const ADAPTIVE = 2;

/**
 * Boosted trees over an `AdaptiveRegressor`, for targets that are not linear in the features. It has nothing to tune.
 * **It keeps up to `maxRows` of your rows, and so does its saved file.** What `freeze` gives keeps none.
 *
 * @example
 * ```ts
 * import { BoostedRegressor } from "online-newton";
 *
 * const model = new BoostedRegressor();
 * for (let i = 0; i < 2000; i++) model.learnOne({ hour: (7 * i) % 24 }, (7 * i) % 24 === 8 ? 50 : 20);
 * console.log(Math.round(model.predictOne({ hour: 8 }))); // 50
 * ```
 */
export class BoostedRegressor extends Regressor {
  static readonly kind = "BoostedRegressor";
  private adaptive: AdaptiveRegressor;
  private booster: Booster;
  /** Of the live model, and of the one that `freeze` would give. */
  private readonly errors = new Errors(LIVE_MEMORY);
  private readonly lastingErrors = new Errors(STALE_MEMORY);
  private readonly answer = new Scores();

  constructor(options: BoostedOptions = {}) {
    super();
    const { maxRows, ...rest } = checkOptions("BoostedRegressor", options, BOOSTED_OPTIONS);
    this.adaptive = new AdaptiveRegressor(rest);
    this.booster = new Booster(this.adaptive, checkMaxRows(maxRows), false);
  }

  /** @internal */
  override get flatten(): Flatten {
    return flattenRecord;
  }

  /** The range that holds the target with probability `level`. It is unbounded until a few rows are learned. */
  override predictInterval(x: RawRow, level = 0.9): [low: number, high: number] {
    return super.predictInterval(x, level) ?? [...UNBOUNDED];
  }

  /** Each field's contribution to the prediction for a row. */
  explainOne(x: RawRow): Explanation {
    return withRow(x, (row) => this.booster.explain(row, [0, 1]), this);
  }

  override freeze(): FrozenBoostedRegressor {
    if (this.isExtended) return super.freeze() as FrozenBoostedRegressor;
    const { adaptive } = this;
    const steady = adaptive.ensemble.stale.isSteady ? undefined : adaptive.freezeSteady();
    const errors = new State(this.lastingErrors.state(), "Errors", []);
    return FrozenBoostedRegressor.of(this.booster.freeze(), errors, adaptive.freeze(), steady);
  }

  predictRow(row: Row): number {
    this.answer.level = 0;
    this.scoreAndLearnInto(row, 0, 0, this.answer);
    return this.answer.value;
  }

  override intervalRow(row: Row, level: number): [low: number, high: number] | undefined {
    const { answer } = this;
    answer.level = level;
    this.scoreAndLearnInto(row, 0, 0, answer);
    return Number.isNaN(answer.low) ? undefined : [answer.low, answer.high];
  }

  override memoRow(row: Row): Float64Array {
    const { adaptive, booster } = this;
    return withEstimate((estimate) => {
      booster.read(row, estimate);
      return booster.memoWith([booster.scores[0], this.expected(estimate), ...adaptive.memoOf(estimate)]);
    });
  }

  learnRow(row: Row, y: number, weight: number, memo?: Float64Array): void {
    if (weight === 0) return;
    const estimate = borrowEstimate();
    try {
      this.booster.read(row, estimate);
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
      this.booster.read(row, estimate);
      scores.setValue(this.booster.scores[0]);
      if (scores.level > 0) this.errors.quantiles.bound(scores, this.expected(estimate));
      if (weight > 0) this.learnEstimate(row, estimate, y, weight, undefined);
    } finally {
      returnEstimate();
    }
  }

  /** The fields that count most in what `freeze` gives. A `weight` is that of the adaptive model under the trees. */
  override strongest(count = 10): Influence[] {
    return rank(this.booster.lastingCorrection, this.adaptive, count);
  }

  override snapshot(): Snapshot {
    const errors = { errors: this.errors.state(), lastingErrors: this.lastingErrors.state() };
    return { kind: BoostedRegressor.kind, state: { adaptive: this.adaptive, ...this.booster.state(), ...errors } };
  }

  static restore(state: State): BoostedRegressor {
    const model = new BoostedRegressor();
    model.adaptive = state.child("adaptive", AdaptiveRegressor);
    model.booster = new Booster(model.adaptive, checkMaxRows(state.number("maxRows")), false);
    model.booster.restore(state, 1);
    model.errors.restore(state.part("errors"));
    model.lastingErrors.restore(state.part("lastingErrors"));
    return model;
  }

  /** The usual size of error, widened as the adaptive model's is for a row unlike those learned. */
  private expected(estimate: Estimate): number {
    const usual = this.adaptive.errors.size;
    return usual > 0 ? this.errors.size * (estimate.expected / usual) : this.errors.size;
  }

  private learnEstimate(row: Row, estimate: Estimate, y: number, weight: number, memo: Float64Array | undefined): void {
    const { adaptive, booster, errors, lastingErrors } = this;
    const own = memo && booster.ownPartOf(memo);
    const isFirst = adaptive.ensemble.encoder.rows === 0;
    const prediction = own ? own[PREDICTION] : booster.scores[0];
    const expected = own ? own[EXPECTED] : this.expected(estimate);
    booster.prepare(estimate);
    adaptive.learnEstimate(row, estimate, y, weight, own?.subarray(ADAPTIVE));
    booster.learn(estimate, weight, memo, true);
    if (isFirst) return;
    const { target, reliability } = estimate;
    const counted = Math.sqrt(reliability);
    // A prediction made before any row was learned left the adaptive model's memo empty, and says nothing.
    if (own === undefined || own.length > ADAPTIVE)
      errors.add(y - prediction, expected, counted * (target - prediction));
    const lasting = booster.lastingScores[0];
    lastingErrors.add(y - lasting, lastingErrors.size / counted, counted * (target - lasting));
  }
}
