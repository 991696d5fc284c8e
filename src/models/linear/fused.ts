import { EMPTY } from "../../core/arrays.js";
import { MAX_MAGNITUDE } from "../../core/check.js";
import { asBoolean, type Label } from "../../core/labels.js";
import type { Layout } from "../../core/layout.js";
import type { Row } from "../../core/row.js";
import type { Scores } from "../../core/scores.js";
import type { Fused } from "../../core/shortcuts.js";
import type { Transformer } from "../../core/transformer.js";
import type { BinaryLoss, Loss, RegressionLoss } from "../../optim/losses.js";
import type { DenseStepper } from "../../optim/optimizer.js";
import { rateAt } from "../../optim/schedulers.js";
import type { DenseScaler } from "../../preprocess/standard-scaler.js";
import { predictedClass, predictedValue, scoreClasses } from "./answers.js";
import { type BinaryLabels, narrowed } from "./binary-labels.js";
import type { Linear } from "./linear.js";

/**
 * A scaler, a linear model and Newton's step, for rows whose positions are the slots of all three. It looks up no slot
 * and calls only these classes, so its speed does not depend on what else a program runs.
 */
export class ScaledNewton<L extends Loss> {
  private layout: Layout | undefined = undefined;
  private gradient: Float64Array = EMPTY;

  private constructor(
    private readonly scaler: DenseScaler,
    private readonly linear: Linear<L>,
    private readonly newton: DenseStepper,
  ) {}

  static of<L extends Loss>(transformers: readonly Transformer[], linear: Linear<L>): ScaledNewton<L> | undefined {
    const scaler = transformers.length === 1 ? (transformers[0] as Partial<DenseScaler>).asDense?.() : undefined;
    const newton = linear.optimizer.asDense();
    return scaler && newton && new ScaledNewton(scaler, linear, newton);
  }

  /** NaN for a row that needs the general path. A missing value or a text makes it so by itself. */
  score(row: Row): number {
    if (!this.isSteady(row.layout)) return Number.NaN;
    const score = this.scaler.scaledDot(row.values, this.linear.weights) + this.linear.intercept;
    return Math.abs(score) <= MAX_MAGNITUDE ? score : Number.NaN;
  }

  /** The sums of `Linear.learn`, in its order. */
  learn(row: Row, y: number, weight: number): boolean {
    if (!this.isSteady(row.layout)) return false;
    const { scaler, linear, newton, gradient } = this;
    const { weights, l2, clipGradient } = linear;
    const score = scaler.stage(row.values, weights, gradient) + linear.intercept;
    if (!(Math.abs(score) <= MAX_MAGNITUDE)) return false;
    const slope = Math.max(-clipGradient, Math.min(clipGradient, linear.loss.gradient(y, score) * weight));
    let total = Math.abs(slope);
    for (let i = 0; i < gradient.length; i++) {
      const value = l2 > 0 ? gradient[i] * slope + l2 * (weights[i] + 0) : gradient[i] * slope;
      gradient[i] = value;
      total += Math.abs(value);
    }
    if (!(total <= MAX_MAGNITUDE)) return false;
    const interceptStep = rateAt(linear.interceptLr, newton.steps) * slope;
    if (linear.hasCollapsed(y, score, interceptStep)) return false;
    newton.stepDense(weights, gradient);
    linear.intercept -= interceptStep;
    scaler.commitStaged();
    return true;
  }

  /** Slots are only ever appended, so a layout that was aligned stays so while no stage grows. */
  private isSteady(layout: Layout): boolean {
    const { scaler, newton } = this;
    const size = layout.names.length;
    if (scaler.slots.size !== size || newton.slots.size !== size) return false;
    if (layout === this.layout) return true;
    if (scaler.slots.locate(layout) !== layout.identity || newton.slots.locate(layout) !== layout.identity)
      return false;
    if (this.gradient.length !== size) this.gradient = new Float64Array(size);
    this.layout = layout;
    return true;
  }
}

export class FusedRegression implements Fused {
  constructor(
    private readonly steps: ScaledNewton<RegressionLoss>,
    private readonly loss: RegressionLoss,
  ) {}

  predict(row: Row): number | undefined {
    const score = this.steps.score(row);
    return Number.isNaN(score) ? undefined : predictedValue(this.loss, score);
  }

  score(row: Row, scores: Scores): boolean {
    const score = this.steps.score(row);
    if (Number.isNaN(score)) return false;
    scores.setValue(predictedValue(this.loss, score));
    return true;
  }

  learn(row: Row, y: Label, weight: number): boolean {
    return this.steps.learn(row, y as number, weight);
  }
}

export class FusedClassification implements Fused {
  constructor(
    private readonly steps: ScaledNewton<BinaryLoss>,
    private readonly loss: BinaryLoss,
    private readonly labels: BinaryLabels,
  ) {}

  predict(row: Row): boolean | undefined {
    const score = this.steps.score(row);
    return Number.isNaN(score) ? undefined : predictedClass(this.loss, score);
  }

  score(row: Row, scores: Scores): boolean {
    const score = this.steps.score(row);
    if (Number.isNaN(score)) return false;
    scoreClasses(this.loss, score, scores);
    return true;
  }

  learn(row: Row, y: Label, weight: number): boolean {
    const pairs = narrowed(this.labels.pairs, y);
    if (!this.steps.learn(row, asBoolean(y) ? 1 : 0, weight)) return false;
    this.labels.pairs = pairs;
    return true;
  }
}
