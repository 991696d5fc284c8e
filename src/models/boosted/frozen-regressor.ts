import { FrozenRegressor, type Influence } from "../../core/model.js";
import { type Flatten, type RawRow, type Row, withRow } from "../../core/row.js";
import { Scores } from "../../core/scores.js";
import type { Snapshot, State } from "../../core/state.js";
import { flattenRecord } from "../../features/records.js";
import { Errors, UNBOUNDED } from "../../filter/intervals.js";
import type { Explanation } from "../../filter/linear-score.js";
import { FrozenAdaptiveRegressor } from "../adaptive/frozen-regressor.js";
import { rank } from "./explain.js";
import { FrozenBooster, linearState } from "./frozen-booster.js";

/** What `BoostedRegressor.freeze` gives: fixed trees over fixed weights. It holds none of your rows. */
export class FrozenBoostedRegressor extends FrozenRegressor {
  static readonly kind = "FrozenBoostedRegressor";
  private readonly errors = new Errors(1);
  private readonly answer = new Scores();

  private constructor(
    private readonly booster: FrozenBooster,
    errors: State,
    private readonly base: FrozenAdaptiveRegressor,
    private readonly steady: FrozenAdaptiveRegressor,
  ) {
    super();
    this.errors.restore(errors);
  }

  /** @internal Without `steady`, the base's weights are the steady ones. */
  static of(
    booster: FrozenBooster,
    errors: State,
    base: FrozenAdaptiveRegressor,
    steady: FrozenAdaptiveRegressor = base,
  ): FrozenBoostedRegressor {
    return new FrozenBoostedRegressor(booster, errors, base, steady);
  }

  /** @internal */
  override get flatten(): Flatten {
    return flattenRecord;
  }

  /** The range that holds the target with probability `level`. It is unbounded if only a few rows were learned. */
  override predictInterval(x: RawRow, level = 0.9): [low: number, high: number] {
    return super.predictInterval(x, level) ?? [...UNBOUNDED];
  }

  /** Each field's contribution to the prediction for a row. */
  explainOne(x: RawRow): Explanation {
    const explain = (row: Row): Explanation => {
      this.predictRow(row);
      return this.booster.explain(row, this.base, this.steady, [0, 1]);
    };
    return withRow(x, explain, this);
  }

  predictRow(row: Row): number {
    return this.booster.score(row, this.base, this.steady, 1)[0];
  }

  override intervalRow(row: Row, level: number): [low: number, high: number] | undefined {
    const { answer } = this;
    answer.level = level;
    this.scoreInto(row, answer);
    return Number.isNaN(answer.low) ? undefined : [answer.low, answer.high];
  }

  /** @internal */
  override scoreInto(row: Row, scores: Scores): void {
    scores.setValue(this.predictRow(row));
    if (scores.level > 0) this.errors.quantiles.bound(scores, this.errors.size);
  }

  /** The fields that count most. A `weight` is that of the adaptive model under the trees. */
  override strongest(count = 10): Influence[] {
    return rank(this.booster, this.base, count);
  }

  override snapshot(): Snapshot {
    const { booster, errors, base, steady } = this;
    const state = { ...booster.state(), errors: errors.state(), ...linearState(base, steady) };
    return { kind: FrozenBoostedRegressor.kind, state };
  }

  static restore(state: State): FrozenBoostedRegressor {
    const base = FrozenAdaptiveRegressor.restore(state.part("base"));
    const steady = state.has("steady") ? FrozenAdaptiveRegressor.restore(state.part("steady")) : base;
    return new FrozenBoostedRegressor(FrozenBooster.restore(state, 1, false), state.part("errors"), base, steady);
  }
}
