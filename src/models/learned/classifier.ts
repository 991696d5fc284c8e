import type { Label } from "../../core/labels.js";
import { BuiltInClassifier } from "../../core/model.js";
import { type RawRow, type Row, withRow } from "../../core/row.js";
import type { Explanation } from "../../learner/linear-score.js";
import type { Classes } from "./classes.js";
import type { RuleEngine } from "./engine.js";

/** What every adaptive and boosted classifier can tell, live or frozen. */
export abstract class LearnedClassifier<L extends Label, Core extends RuleEngine> extends BuiltInClassifier<
  L | undefined,
  L,
  Core
> {
  /** The labels known so far. */
  get classes(): L[] {
    return this.known.labels.slice() as L[];
  }

  /** @internal */
  get known(): Classes {
    return this.core.known as Classes;
  }

  /** Each field's contribution to a row's log-odds of `label`, which by default is the predicted one. */
  explainOne(x: RawRow, label?: L): Explanation & { readonly label: L } {
    const explain = (row: Row): Explanation & { label: L } => {
      const explained = label ?? this.predictRow(row) ?? (this.known.positive() as L);
      return { label: explained, ...this.core.predictor.explain(row, ...this.known.scoreOf(explained)) };
    };
    return withRow(x, explain, this);
  }
}
