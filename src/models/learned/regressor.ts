import type { Distribution } from "../../core/distribution.js";
import { BuiltInRegressor } from "../../core/model.js";
import { type RawRow, withRow } from "../../core/row.js";
import type { Explanation } from "../../learner/linear-score.js";
import type { RuleEngine } from "./engine.js";

/** What every adaptive and boosted regressor can tell, live or frozen. */
export abstract class LearnedRegressor<Core extends RuleEngine> extends BuiltInRegressor<Core> {
  /** The central range that holds the target with probability `level`. It is unbounded until enough rows are learned. */
  override predictInterval(x: RawRow, level = 0.9): [low: number, high: number] {
    return super.predictInterval(x, level) ?? [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];
  }

  /** The whole distribution of a row's target. */
  override predictDistribution(x: RawRow): Distribution {
    return super.predictDistribution(x) as Distribution;
  }

  /** Each field's contribution to the prediction for a row. */
  explainOne(x: RawRow): Explanation {
    return withRow(x, (row) => this.core.predictor.explain(row, 0, 1), this);
  }
}
