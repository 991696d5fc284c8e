import type { Label } from "../../core/labels.js";
import { FrozenClassifier, type Influence } from "../../core/model.js";
import { type Flatten, type RawRow, type Row, withRow } from "../../core/row.js";
import { Scores } from "../../core/scores.js";
import type { Snapshot, State } from "../../core/state.js";
import { flattenRecord } from "../../features/records.js";
import { borrowEstimate, returnEstimate } from "../../filter/estimate.js";
import { FrozenRule } from "../../filter/frozen-rule.js";
import type { Explanation, LinearScore } from "../../filter/linear-score.js";
import { softmax } from "../../filter/logistic.js";
import { Classes } from "./classes.js";

/** What `AdaptiveClassifier.freeze` gives: a logistic regression with fixed weights. */
export class FrozenAdaptiveClassifier<L extends Label = Label> extends FrozenClassifier<L | undefined, L> {
  static readonly kind = "FrozenAdaptiveClassifier";
  private readonly answer = new Scores();

  private constructor(
    /** @internal */
    readonly rule: FrozenRule,
    private readonly known: Classes,
  ) {
    super();
  }

  /** @internal */
  static of<L extends Label>(rule: FrozenRule, labels: readonly Label[]): FrozenAdaptiveClassifier<L> {
    return new FrozenAdaptiveClassifier(rule, Classes.just(labels));
  }

  get classes(): L[] {
    return this.known.labels.slice() as L[];
  }

  /** With two classes, `weightsFor` true, 1 or yes, or else for the second of `classes`. */
  get weights(): Map<string, number> {
    return this.linear(this.known.positive()).weights();
  }

  get intercept(): number {
    return this.linear(this.known.positive()).intercept();
  }

  /** @internal */
  override get flatten(): Flatten {
    return flattenRecord;
  }

  /** What one unit of each feature adds to a class's log-odds. */
  weightsFor(label: L): Map<string, number> {
    return this.linear(label).weights();
  }

  interceptFor(label: L): number {
    return this.linear(label).intercept();
  }

  /** Each feature's contribution to a row's log-odds of `label`, which by default is the predicted one. */
  explainOne(x: RawRow, label?: L): Explanation & { readonly label: L } {
    const explain = (row: Row): Explanation & { label: L } => {
      const explained = label ?? this.predictRow(row) ?? (this.known.positive() as L);
      return { label: explained, ...this.rule.explain(row, ...this.known.scoreOf(explained)) };
    };
    return withRow(x, explain, this);
  }

  predictProbaRow(row: Row): Map<L, number> {
    this.scoreInto(row, this.answer);
    return this.answer.toMap() as Map<L, number>;
  }

  override predictRow(row: Row): L | undefined {
    this.scoreInto(row, this.answer);
    return this.answer.label as L | undefined;
  }

  /** @internal */
  override scoreInto(row: Row, scores: Scores): void {
    const { known } = this;
    const { features, probabilities } = borrowEstimate().blank(known.scores);
    try {
      this.rule.score(row, features, probabilities);
      softmax(probabilities, known.scores);
      known.answer(probabilities, scores);
    } finally {
      returnEstimate();
    }
  }

  /** @internal */
  scoresOf(row: Row, out: Float64Array): void {
    const { features } = borrowEstimate().blank(1);
    try {
      this.rule.score(row, features, out);
    } finally {
      returnEstimate();
    }
  }

  /** @internal */
  explainScore(row: Row, score: number): Explanation {
    return this.rule.explain(row, score);
  }

  override strongest(count = 10): Influence[] {
    return this.known.strongest(this.rule, count);
  }

  override snapshot(): Snapshot {
    return { kind: FrozenAdaptiveClassifier.kind, state: { classes: this.known.labels, ...this.rule.state() } };
  }

  static restore(state: State): FrozenAdaptiveClassifier {
    const known = Classes.just(state.list("classes") as Label[]);
    return new FrozenAdaptiveClassifier(FrozenRule.restore(state, known.scores), known);
  }

  private linear(label: Label): LinearScore {
    return this.rule.linear(...this.known.scoreOf(label));
  }
}
