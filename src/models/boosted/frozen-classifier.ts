import type { Label } from "../../core/labels.js";
import { FrozenClassifier, type Influence } from "../../core/model.js";
import { type Flatten, type RawRow, type Row, withRow } from "../../core/row.js";
import { Scores } from "../../core/scores.js";
import type { Snapshot, State } from "../../core/state.js";
import { flattenRecord } from "../../features/records.js";
import type { Explanation } from "../../filter/linear-score.js";
import { softmax } from "../../filter/logistic.js";
import { Classes } from "../adaptive/classes.js";
import { FrozenAdaptiveClassifier } from "../adaptive/frozen-classifier.js";
import { rank } from "./explain.js";
import { FrozenBooster, linearState } from "./frozen-booster.js";

/** What `BoostedClassifier.freeze` gives: fixed trees over fixed weights. It holds none of your rows. */
export class FrozenBoostedClassifier<L extends Label = Label> extends FrozenClassifier<L | undefined, L> {
  static readonly kind = "FrozenBoostedClassifier";
  private readonly known: Classes;
  private readonly answer = new Scores();

  private constructor(
    private readonly booster: FrozenBooster,
    private readonly base: FrozenAdaptiveClassifier<L>,
    private readonly steady: FrozenAdaptiveClassifier<L>,
  ) {
    super();
    this.known = Classes.just(base.classes);
  }

  /** @internal Without `steady`, the base's weights are the steady ones. */
  static of<L extends Label>(
    booster: FrozenBooster,
    base: FrozenAdaptiveClassifier<L>,
    steady: FrozenAdaptiveClassifier<L> = base,
  ): FrozenBoostedClassifier<L> {
    return new FrozenBoostedClassifier(booster, base, steady);
  }

  get classes(): L[] {
    return this.base.classes;
  }

  /** @internal */
  override get flatten(): Flatten {
    return flattenRecord;
  }

  /** Each field's contribution to a row's log-odds of `label`, which by default is the predicted one. */
  explainOne(x: RawRow, label?: L): Explanation & { readonly label: L } {
    const { booster, base, steady, known } = this;
    const explain = (row: Row): Explanation & { label: L } => {
      const explained = label ?? this.predictRow(row) ?? (known.positive() as L);
      booster.score(row, base, steady, known.scores);
      return { label: explained, ...booster.explain(row, base, steady, known.scoreOf(explained)) };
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
    const probabilities = this.booster.score(row, this.base, this.steady, known.scores);
    softmax(probabilities, known.scores);
    known.answer(probabilities, scores);
  }

  /** The fields that count most. A `weight` is that of the adaptive model under the trees. */
  override strongest(count = 10): Influence[] {
    return rank(this.booster, this.base, count);
  }

  override snapshot(): Snapshot {
    const { booster, base, steady } = this;
    return { kind: FrozenBoostedClassifier.kind, state: { ...booster.state(), ...linearState(base, steady) } };
  }

  static restore(state: State): FrozenBoostedClassifier {
    const base = FrozenAdaptiveClassifier.restore(state.part("base"));
    const steady = state.has("steady") ? FrozenAdaptiveClassifier.restore(state.part("steady")) : base;
    state.expect("steady", steady.classes.length === base.classes.length, "of the same classes");
    return new FrozenBoostedClassifier(
      FrozenBooster.restore(state, Classes.just(base.classes).scores, true),
      base,
      steady,
    );
  }
}
