import { refuse } from "../core/check.js";
import { asBoolean, checkLabel, type Label, probabilityOf, sameLabel } from "../core/labels.js";
import { FALSE_AND_TRUE, probabilityIn, type Scores } from "../core/scores.js";
import type { Snapshot, State } from "../core/state.js";
import { checkProbability, isPositive, type Prediction, positiveScore, predictedLabel } from "./metric.js";
import { clip, FALSE_NEGATIVE, FALSE_POSITIVE, type Outcomes, TRUE_NEGATIVE, TRUE_POSITIVE } from "./outcomes.js";
import { type BinaryOptions, MeanMetric, positiveOption, SumsMetric, savedPositive } from "./sums.js";

function ratio(part: number, whole: number): number {
  return whole > 0 ? part / whole : 0;
}

/** The share of predictions that were right, for any number of classes. */
export class Accuracy extends SumsMetric {
  static readonly kind = "Accuracy";
  /** @internal */
  static readonly isBuiltIn = true;
  readonly name = Accuracy.kind;
  readonly needs = "label";
  override readonly percent = true;

  get(): number {
    return ratio(this.sums[1], this.sums[0] + this.sums[1]);
  }

  protected add(y: Label, prediction: Prediction, weight: number): void {
    checkLabel(y);
    this.sums[sameLabel(y, predictedLabel(prediction)) ? 1 : 0] += weight;
  }

  /** @internal */
  override updateFrom(y: Label, scores: Scores): void {
    this.sums[sameLabel(y, scores.label as Label) ? 1 : 0]++;
  }

  /** @internal */
  override updateMany({ totals }: Outcomes): void {
    this.sums[0] += totals[FALSE_POSITIVE] + totals[FALSE_NEGATIVE];
    this.sums[1] += totals[TRUE_POSITIVE] + totals[TRUE_NEGATIVE];
  }

  static restore(state: State): Accuracy {
    return new Accuracy().restored(state);
  }
}

abstract class ConfusionMetric extends SumsMetric {
  readonly needs = "label";
  override readonly percent = true;
  readonly positive: Label | undefined;

  constructor(
    readonly name: string,
    options: BinaryOptions,
  ) {
    super();
    this.positive = positiveOption(name, options);
  }

  protected add(y: Label, prediction: Prediction, weight: number): void {
    const actual = isPositive(this.name, y, this.positive);
    const predicted = isPositive(this.name, predictedLabel(prediction), this.positive);
    this.sums[(actual ? 2 : 0) + (predicted ? 1 : 0)] += weight;
  }

  /** @internal */
  override updateFrom(y: Label, scores: Scores): void {
    const { name, positive } = this;
    this.sums[(isPositive(name, y, positive) ? 2 : 0) + (isPositive(name, scores.label as Label, positive) ? 1 : 0)]++;
  }

  /** @internal */
  override updateMany({ totals }: Outcomes): void {
    for (let cell = 0; cell < 4; cell++) this.sums[cell] += totals[cell];
  }

  /** @internal */
  override checkClass(y: Label): void {
    isPositive(this.name, y, this.positive);
  }

  override snapshot(): Snapshot {
    return { kind: this.name, state: { sums: this.sums, positive: this.positive } };
  }
}

/** The share of positive predictions that were right. */
export class Precision extends ConfusionMetric {
  static readonly kind = "Precision";
  /** @internal */
  static readonly isBuiltIn = true;

  constructor(options: BinaryOptions = {}) {
    super(Precision.kind, options);
  }

  get(): number {
    return ratio(this.sums[TRUE_POSITIVE], this.sums[TRUE_POSITIVE] + this.sums[FALSE_POSITIVE]);
  }

  static restore(state: State): Precision {
    return new Precision(savedPositive(state)).restored(state);
  }
}

/** The share of positive rows that were found. */
export class Recall extends ConfusionMetric {
  static readonly kind = "Recall";
  /** @internal */
  static readonly isBuiltIn = true;

  constructor(options: BinaryOptions = {}) {
    super(Recall.kind, options);
  }

  get(): number {
    return ratio(this.sums[TRUE_POSITIVE], this.sums[TRUE_POSITIVE] + this.sums[FALSE_NEGATIVE]);
  }

  static restore(state: State): Recall {
    return new Recall(savedPositive(state)).restored(state);
  }
}

/** The harmonic mean of precision and recall. */
export class F1 extends ConfusionMetric {
  static readonly kind = "F1";
  /** @internal */
  static readonly isBuiltIn = true;

  constructor(options: BinaryOptions = {}) {
    super(F1.kind, options);
  }

  get(): number {
    const found = 2 * this.sums[TRUE_POSITIVE];
    return ratio(found, found + this.sums[FALSE_POSITIVE] + this.sums[FALSE_NEGATIVE]);
  }

  static restore(state: State): F1 {
    return new F1(savedPositive(state)).restored(state);
  }
}

function clipped(probability: unknown): number {
  return clip(checkProbability(probability));
}

/** One row's log loss. A bare number is the probability of true, 1 or yes. */
export function logLoss(y: Label, prediction: Prediction): number {
  checkLabel(y);
  const binary = !(prediction instanceof Map) || (prediction.size === 2 && prediction.has(true));
  if (prediction instanceof Map && (!binary || asBoolean(y) === undefined)) {
    return -Math.log(clipped(probabilityOf(prediction, y)));
  }
  if (asBoolean(y) === undefined) refuse("With a bare probability, the label y", y, "true/false, 1/0, 1/-1 or yes/no");
  const probability = clipped(positiveScore(prediction, undefined));
  return -Math.log(asBoolean(y) ? probability : 1 - probability);
}

/** `logLoss` of a valid label and a classifier's scores. */
export function logLossOf(y: Label, scores: Scores): number {
  const { classes } = scores;
  const binary = classes === FALSE_AND_TRUE || (classes.length === 2 && (classes[0] === true || classes[1] === true));
  const positive = binary ? asBoolean(y) : undefined;
  if (positive === undefined) return -Math.log(clipped(probabilityIn(scores, y)));
  const probability = clipped(scores.probabilities[classes[1] === true ? 1 : 0]);
  return -Math.log(positive ? probability : 1 - probability);
}

/** The mean of −log(the probability given to the true class), for any number of classes, clipped at 1e-15. */
export class LogLoss extends MeanMetric {
  static readonly kind = "LogLoss";
  /** @internal */
  static readonly isBuiltIn = true;
  readonly name = LogLoss.kind;
  readonly needs = "probabilities";

  protected add(y: Label, prediction: Prediction, weight: number): void {
    this.include(logLoss(y, prediction), weight);
  }

  /** @internal */
  override updateFrom(y: Label, scores: Scores): void {
    this.include(logLossOf(y, scores), 1);
  }

  /** @internal */
  override updateMany({ count, losses }: Outcomes): void {
    for (let i = 0; i < count; i++) this.include(losses[i], 1);
  }

  static restore(state: State): LogLoss {
    return new LogLoss().restored(state);
  }
}
