import { checkOptions } from "../../core/check.js";
import type { Label } from "../../core/labels.js";
import { Classifier, type Influence } from "../../core/model.js";
import { type Flatten, type RawRow, type Row, withRow } from "../../core/row.js";
import { Scores } from "../../core/scores.js";
import type { Snapshot, State } from "../../core/state.js";
import { flattenRecord } from "../../features/records.js";
import { borrowEstimate, returnEstimate, withEstimate } from "../../filter/estimate.js";
import type { Explanation } from "../../filter/linear-score.js";
import { softmax } from "../../filter/logistic.js";
import { AdaptiveClassifier, type AdaptiveClassifierOptions } from "../adaptive/adaptive-classifier.js";
import { Booster } from "./booster.js";
import { rank } from "./explain.js";
import { FrozenBoostedClassifier } from "./frozen-classifier.js";
import { BOOSTED_OPTIONS, type BoostedOptions, checkMaxRows } from "./options.js";

export interface BoostedClassifierOptions<L extends Label = Label>
  extends AdaptiveClassifierOptions<L>,
    BoostedOptions {}

/**
 * Boosted trees over an `AdaptiveClassifier`, for classes that no line divides. It has nothing to tune.
 * **It keeps up to `maxRows` of your rows, and so does its saved file.** What `freeze` gives keeps none.
 *
 * @example
 * ```ts
 * import { BoostedClassifier } from "online-newton";
 *
 * const model = new BoostedClassifier();
 * for (let i = 0; i < 500; i++) {
 *   const celsius = (7 * i) % 40;
 *   model.learnOne({ celsius }, celsius > 15 && celsius < 25 ? "walk" : "bus");
 * }
 * console.log(model.predictMany([{ celsius: 5 }, { celsius: 20 }, { celsius: 35 }]).join()); // bus,walk,bus
 * ```
 */
export class BoostedClassifier<L extends Label = Label> extends Classifier<L | undefined, L> {
  static readonly kind = "BoostedClassifier";
  private adaptive: AdaptiveClassifier<L>;
  private booster: Booster;
  private readonly answer = new Scores();

  constructor(options: BoostedClassifierOptions<L> = {}) {
    super();
    checkOptions("BoostedClassifier", options, ["classes", "maxClasses", ...BOOSTED_OPTIONS]);
    const { maxRows, ...rest } = options;
    this.adaptive = new AdaptiveClassifier<L>(rest);
    this.booster = new Booster(this.adaptive, checkMaxRows(maxRows), true);
  }

  /** The labels known so far. */
  get classes(): L[] {
    return this.adaptive.classes;
  }

  /** @internal */
  override get flatten(): Flatten {
    return flattenRecord;
  }

  /** Each field's contribution to a row's log-odds of `label`, which by default is the predicted one. */
  explainOne(x: RawRow, label?: L): Explanation & { readonly label: L } {
    const { adaptive, booster } = this;
    const explain = (row: Row): Explanation & { label: L } => {
      const explained = label ?? this.predictRow(row) ?? (adaptive.known.positive() as L);
      return { label: explained, ...booster.explain(row, adaptive.known.scoreOf(explained)) };
    };
    return withRow(x, explain, this);
  }

  override freeze(): FrozenBoostedClassifier<L> {
    if (this.isExtended) return super.freeze() as FrozenBoostedClassifier<L>;
    const { adaptive } = this;
    const steady = adaptive.ensemble.stale.isSteady ? undefined : adaptive.freezeSteady();
    return FrozenBoostedClassifier.of(this.booster.freeze(), adaptive.freeze(), steady);
  }

  override predictRow(row: Row): L | undefined {
    this.scoreInto(row, this.answer);
    return this.answer.label as L | undefined;
  }

  predictProbaRow(row: Row): Map<L, number> {
    this.scoreInto(row, this.answer);
    return this.answer.toMap() as Map<L, number>;
  }

  override memoRow(row: Row): Float64Array {
    const { adaptive, booster } = this;
    return withEstimate((estimate) => {
      booster.read(row, estimate);
      return booster.memoWith(adaptive.memoOf(estimate));
    });
  }

  learnRow(row: Row, y: L, weight: number, memo?: Float64Array): void {
    if (weight > 0) this.learnLabel(row, y, weight, memo);
  }

  /** @internal */
  override scoreInto(row: Row, scores: Scores): void {
    const { adaptive, booster } = this;
    const estimate = borrowEstimate();
    try {
      booster.read(row, estimate);
      const { probabilities } = booster;
      probabilities.set(booster.scores);
      softmax(probabilities, estimate.count);
      adaptive.known.answer(probabilities, scores);
    } finally {
      returnEstimate();
    }
  }

  /** @internal */
  override scoreAndLearnInto(row: Row, y: L, weight: number, scores: Scores): void {
    this.scoreInto(row, scores);
    if (weight > 0) this.learnLabel(row, y, weight, undefined);
  }

  /** @internal */
  override rowCheck(): (row: Row | undefined, y: Label | undefined) => void {
    return this.adaptive.rowCheck();
  }

  /** The fields that count most in what `freeze` gives. A `weight` is that of the adaptive model under the trees. */
  override strongest(count = 10): Influence[] {
    return rank(this.booster.lastingCorrection, this.adaptive, count);
  }

  override snapshot(): Snapshot {
    return { kind: BoostedClassifier.kind, state: { adaptive: this.adaptive, ...this.booster.state() } };
  }

  static restore(state: State): BoostedClassifier {
    const model = new BoostedClassifier();
    model.adaptive = state.child<AdaptiveClassifier>("adaptive", AdaptiveClassifier);
    model.booster = new Booster(model.adaptive, checkMaxRows(state.number("maxRows")), true);
    model.booster.restore(state, model.adaptive.known.scores);
    return model;
  }

  private learnLabel(row: Row, y: L, weight: number, memo: Float64Array | undefined): void {
    const { adaptive, booster } = this;
    const actual = adaptive.admit(y);
    booster.grove.widen(adaptive.known.scores);
    const estimate = borrowEstimate();
    try {
      booster.read(row, estimate);
      booster.prepare(estimate);
      adaptive.learnEstimate(row, estimate, actual, weight, memo && booster.ownPartOf(memo));
      booster.learn(estimate, weight, memo, !adaptive.order.isSelective);
    } finally {
      returnEstimate();
    }
  }
}
