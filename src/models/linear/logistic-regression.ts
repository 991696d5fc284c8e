import { checkOptions, refuse } from "../../core/check.js";
import { asBoolean, type Label } from "../../core/labels.js";
import { Classifier, type Influence } from "../../core/model.js";
import type { Row } from "../../core/row.js";
import type { Scores } from "../../core/scores.js";
import type { Fused, RowCheck } from "../../core/shortcuts.js";
import type { Snapshot, State } from "../../core/state.js";
import type { Transformer } from "../../core/transformer.js";
import { BinaryLoss } from "../../optim/losses.js";
import type { Optimizer } from "../../optim/optimizer.js";
import { classProbabilities, LOG, predictedClass, scoreClasses, strongestOf } from "./answers.js";
import { ANY_PAIR, BinaryLabels, narrowed } from "./binary-labels.js";
import { FrozenLogisticRegression } from "./frozen.js";
import { FusedClassification, ScaledNewton } from "./fused.js";
import { LINEAR_OPTIONS, Linear, type LinearOptions } from "./linear.js";

/**
 * Logistic regression for two classes, labelled true/false, 1/0, 1/-1 or yes/no. It predicts true or false.
 * It takes numbers, and works best behind a `StandardScaler`.
 *
 * @example
 * ```ts
 * import { LogisticRegression, Newton } from "online-newton";
 *
 * const model = new LogisticRegression({ optimizer: new Newton({ lr: 1, eps: 1 }) });
 * model.learnOne({ links: 3 }, "yes");
 * model.learnOne({ links: -2 }, "no");
 * console.log(model.predictOne({ links: 4 })); // true
 * ```
 */
export class LogisticRegression extends Classifier<boolean> {
  static readonly kind = "LogisticRegression";
  private readonly linear: Linear<BinaryLoss>;
  private readonly labels = new BinaryLabels();

  constructor(options: LinearOptions<BinaryLoss> = {}) {
    super();
    const { loss = LOG } = checkOptions("LogisticRegression", options, LINEAR_OPTIONS);
    if (!(loss instanceof BinaryLoss)) refuse("loss", loss, "a binary loss, such as new Log()");
    this.linear = new Linear(options, loss);
  }

  get optimizer(): Optimizer {
    return this.linear.optimizer;
  }

  /** A copy of the weights. */
  get weights(): Map<string, number> {
    return this.linear.namedWeights();
  }

  get intercept(): number {
    return this.linear.intercept;
  }

  /** The weights alone, without the optimizer. */
  override freeze(): Classifier<boolean> {
    return this.isExtended ? super.freeze() : new FrozenLogisticRegression(this.linear.freeze());
  }

  learnRow(row: Row, y: Label, weight: number): void {
    const pairs = narrowed(this.labels.pairs, y);
    this.linear.learn(row, this.linear.score(row), asBoolean(y) ? 1 : 0, weight);
    this.labels.pairs = pairs;
  }

  override predictRow(row: Row): boolean {
    return predictedClass(this.linear.loss, this.linear.score(row));
  }

  predictProbaRow(row: Row): Map<boolean, number> {
    return classProbabilities(this.linear.loss, this.linear.score(row));
  }

  /** @internal */
  override scoreInto(row: Row, scores: Scores): void {
    scoreClasses(this.linear.loss, this.linear.score(row), scores);
  }

  /** @internal */
  override scoreAndLearnInto(row: Row, y: Label, weight: number, scores: Scores): void {
    const score = this.linear.score(row);
    const pairs = narrowed(this.labels.pairs, y);
    scoreClasses(this.linear.loss, score, scores);
    this.linear.learn(row, score, asBoolean(y) ? 1 : 0, weight);
    this.labels.pairs = pairs;
  }

  /** @internal */
  override rowCheck(): RowCheck {
    let { pairs } = this.labels;
    return (row, y) => {
      if (y !== undefined) pairs = narrowed(pairs, y);
      row?.requireNumbers();
    };
  }

  /** @internal */
  override fuse(transformers: readonly Transformer[]): Fused | undefined {
    const steps = ScaledNewton.of(transformers, this.linear);
    return steps && new FusedClassification(steps, this.linear.loss, this.labels);
  }

  override strongest(count = 10): Influence[] {
    return strongestOf(this.weights, count);
  }

  override snapshot(): Snapshot {
    return { kind: LogisticRegression.kind, state: { ...this.linear.state(), pairs: this.labels.pairs } };
  }

  static restore(state: State): LogisticRegression {
    const model = new LogisticRegression(Linear.options(state, BinaryLoss));
    model.linear.restore(state);
    model.labels.pairs = state.number("pairs") & ANY_PAIR;
    return model;
  }
}
