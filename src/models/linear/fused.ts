import { MAX_MAGNITUDE } from "../../core/check.js";
import type { Layout } from "../../core/layout.js";
import type { Row } from "../../core/row.js";
import { GradientBuffer } from "../../optim/gradient.js";
import type { Loss } from "../../optim/losses.js";
import type { DenseStepper } from "../../optim/optimizer.js";
import { rateAt } from "../../optim/schedulers.js";
import type { DenseScaler } from "../../preprocess/standard-scaler.js";
import type { Linear } from "./linear.js";

/**
 * A scaler, a linear model and Newton's step, for rows whose positions are the slots of all three. It looks up no slot
 * and calls only these classes, so its speed does not depend on what else a program runs.
 */
export class ScaledNewton<L extends Loss> {
  private layout: Layout | undefined = undefined;
  private readonly gradient = new GradientBuffer();

  private constructor(
    private readonly scaler: DenseScaler,
    private readonly linear: Linear<L>,
    private readonly newton: DenseStepper,
  ) {}

  static of<L extends Loss>(transformers: readonly object[], linear: Linear<L>): ScaledNewton<L> | undefined {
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
    const { scaler, linear, newton } = this;
    const { values: gradient, count } = this.gradient;
    const { weights, l2, clipGradient } = linear;
    const score = scaler.stage(row.values, weights, gradient) + linear.intercept;
    if (!(Math.abs(score) <= MAX_MAGNITUDE)) return false;
    const slope = Math.max(-clipGradient, Math.min(clipGradient, linear.loss.gradient(y, score) * weight));
    let total = Math.abs(slope);
    for (let i = 0; i < count; i++) {
      const value = l2 > 0 ? gradient[i] * slope + l2 * (weights[i] + 0) : gradient[i] * slope;
      gradient[i] = value;
      total += Math.abs(value);
    }
    if (!(total <= MAX_MAGNITUDE)) return false;
    const interceptStep = rateAt(linear.interceptLr, newton.steps) * slope;
    if (linear.hasCollapsed(y, score, interceptStep)) return false;
    newton.stepDense(weights, this.gradient);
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
    const zeros = new Float64Array(size);
    this.gradient.readArray(zeros, zeros);
    this.layout = layout;
    return true;
  }
}
