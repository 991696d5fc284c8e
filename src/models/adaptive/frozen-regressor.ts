import { MAX_MAGNITUDE } from "../../core/check.js";
import { FrozenRegressor, type Influence } from "../../core/model.js";
import { type Flatten, type RawRow, type Row, withRow } from "../../core/row.js";
import { Scores } from "../../core/scores.js";
import { type Snapshot, State } from "../../core/state.js";
import { clippedVariance } from "../../features/clip.js";
import { flattenRecord } from "../../features/records.js";
import { borrowEstimate, returnEstimate } from "../../filter/estimate.js";
import { FrozenRule } from "../../filter/frozen-rule.js";
import { Errors, UNBOUNDED } from "../../filter/intervals.js";
import type { Explanation } from "../../filter/linear-score.js";

/** What `AdaptiveRegressor.freeze` gives: fixed weights, and intervals from the errors of earlier such weights. */
export class FrozenAdaptiveRegressor extends FrozenRegressor {
  static readonly kind = "FrozenAdaptiveRegressor";
  private readonly errors = new Errors(1);
  private readonly answer = new Scores();

  private constructor(
    /** @internal */
    readonly rule: FrozenRule,
    errors: State,
  ) {
    super();
    this.errors.restore(errors);
  }

  /** @internal */
  static of(rule: FrozenRule, errors: Errors): FrozenAdaptiveRegressor {
    return new FrozenAdaptiveRegressor(rule, new State(errors.state(), "Errors", []));
  }

  /** What one unit of each feature adds to the prediction. */
  get weights(): Map<string, number> {
    return this.rule.linear(0).weights();
  }

  get intercept(): number {
    return this.rule.linear(0).intercept();
  }

  /** @internal */
  override get flatten(): Flatten {
    return flattenRecord;
  }

  /** The range that holds the target with probability `level`. It is unbounded if only a few rows were learned. */
  override predictInterval(x: RawRow, level = 0.9): [low: number, high: number] {
    return super.predictInterval(x, level) ?? [...UNBOUNDED];
  }

  /** Each feature's contribution to the prediction for a row. */
  explainOne(x: RawRow): Explanation {
    return withRow(x, (row) => this.explainScore(row, 0), this);
  }

  predictRow(row: Row): number {
    this.answer.level = 0;
    this.scoreInto(row, this.answer);
    return this.answer.value;
  }

  override intervalRow(row: Row, level: number): [low: number, high: number] | undefined {
    const { answer } = this;
    answer.level = level;
    this.scoreInto(row, answer);
    return Number.isNaN(answer.low) ? undefined : [answer.low, answer.high];
  }

  /** @internal */
  override scoreInto(row: Row, scores: Scores): void {
    const { rule, errors } = this;
    const { features, live } = borrowEstimate().blank(1);
    try {
      rule.score(row, features, live);
      scores.setValue(Math.min(Math.max(live[0], -MAX_MAGNITUDE), MAX_MAGNITUDE));
      if (scores.level === 0) return;
      const { size } = errors;
      const hidden =
        features.farCount > 0 && clippedVariance(features, rule.scores[0].weights, size / Math.sqrt(rule.encoder.rows));
      errors.quantiles.bound(scores, hidden ? Math.sqrt(size * size + hidden) : size);
    } finally {
      returnEstimate();
    }
  }

  /** @internal */
  scoresOf(row: Row, out: Float64Array): void {
    out[0] = this.predictRow(row);
  }

  /** @internal */
  explainScore(row: Row, score: number): Explanation {
    return this.rule.explain(row, score);
  }

  override strongest(count = 10): Influence[] {
    return this.rule.strongest(count);
  }

  override snapshot(): Snapshot {
    return { kind: FrozenAdaptiveRegressor.kind, state: { ...this.rule.state(), errors: this.errors.state() } };
  }

  static restore(state: State): FrozenAdaptiveRegressor {
    return new FrozenAdaptiveRegressor(FrozenRule.restore(state, 1), state.part("errors"));
  }
}
