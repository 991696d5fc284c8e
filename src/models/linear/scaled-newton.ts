import { EMPTY, withRoom } from "../../core/arrays.js";
import { MAX_MAGNITUDE } from "../../core/check.js";
import { Engine, type Influence, type RowCheck } from "../../core/engine.js";
import type { Label } from "../../core/labels.js";
import type { Layout } from "../../core/layout.js";
import type { Row } from "../../core/row.js";
import type { Scores } from "../../core/scores.js";
import type { FactoredInverse } from "../../kernel/factored-inverse.js";
import type { Heap } from "../../kernel/heap.js";
import { gradientOf, scaled } from "../../kernel/scaled.js";
import {
  CLIP,
  INTERCEPT,
  INTERCEPT_RATE,
  IS_LOGISTIC,
  L2,
  RATE,
  STRIDE,
  TARGET,
  WEIGHT,
} from "../../kernel/scaled-layout.js";
import { Log, Squared } from "../../optim/losses.js";
import { rateAt } from "../../optim/schedulers.js";
import type { StandardScaler } from "../../preprocess/standard-scaler.js";
import { answer } from "./answers.js";
import type { LinearEngine } from "./engine.js";

/**
 * A scaler, a linear model and Newton's step in one pass, for rows whose positions are the slots of all three.
 * Any other row goes the `general` way, which gives the same bits.
 */
export class ScaledNewton extends Engine {
  /** An entry point may put a quicker subclass here. */
  static Quickest: typeof ScaledNewton | undefined = undefined;
  override isFrozen = false;
  private layout: Layout | undefined = undefined;
  private staged: Float64Array = EMPTY;

  constructor(
    readonly scaler: StandardScaler,
    readonly model: LinearEngine,
    readonly inverse: FactoredInverse,
    protected readonly general: Engine,
  ) {
    super();
  }

  static of(transformers: readonly object[], model: LinearEngine, general: Engine): Engine | undefined {
    const { optimizer, loss } = model.linear;
    const scaler = transformers.length === 1 ? (transformers[0] as Partial<StandardScaler>).asPlain?.() : undefined;
    const inverse = loss.constructor === Log || loss.constructor === Squared ? optimizer.plainInverse() : undefined;
    return scaler && inverse && new (ScaledNewton.Quickest ?? ScaledNewton)(scaler, model, inverse, general);
  }

  score(row: Row, scores: Scores): void {
    const { weights, intercept, loss } = this.model.linear;
    const { statistics } = this.scaler;
    const { values, layout } = row;
    // A missing value or a text makes it NaN too.
    let score = Number.NaN;
    if (this.isSteady(layout)) {
      const { size } = this.inverse;
      score = 0;
      for (let i = 0, at = STRIDE; i < size; i++, at += STRIDE) score += weights[i] * scaled(statistics, at, values[i]);
      score += intercept;
    }
    if (Math.abs(score) <= MAX_MAGNITUDE) answer(loss, score, scores);
    else this.general.score(row, scores);
  }

  override learn(row: Row, y: Label, weight: number): void {
    if (!this.tryRow(row, y, weight)) this.general.learn(row, y, weight);
  }

  override check(): RowCheck | undefined {
    return this.general.check?.();
  }

  override strongest(count: number): Influence[] {
    return this.model.strongest(count);
  }

  /** Slots are only ever appended, so a layout that was aligned stays so while no stage grows. */
  isSteady(layout: Layout): boolean {
    const scales = this.scaler.slots;
    const { slots } = this.model.linear.optimizer;
    const size = layout.names.length;
    if (size === 0 || scales.size !== size || slots.size !== size || this.inverse.size !== size) return false;
    if (layout === this.layout) return true;
    if (scales.locate(layout) !== layout.identity || slots.locate(layout) !== layout.identity) return false;
    this.layout = layout;
    return true;
  }

  /** Learns a row, unless it must go the general way. */
  protected tryRow(row: Row, y: Label, weight: number): boolean {
    const { model } = this;
    const pairs = model.pairsWith(y);
    if (!this.isSteady(row.layout)) return false;
    const heap = this.open();
    heap.data[TARGET] = model.targetOf(y);
    heap.data[WEIGHT] = weight;
    if (!this.step(heap, row.values)) return false;
    model.pairs = pairs;
    this.close(heap, 1);
    return true;
  }

  protected step(heap: Heap, values: Float64Array): boolean {
    const { scaler, inverse } = this;
    const { statistics } = scaler;
    const { weights } = this.model.linear;
    const staged = withRoom(this.staged, statistics.length);
    if (!gradientOf(heap.data, inverse.size, heap.input, values, 0, weights, statistics, staged)) return false;
    inverse.descendInput(heap, weights, heap.data[RATE]);
    scaler.statistics = staged;
    this.staged = statistics;
    return true;
  }

  /** The matrix's heap, with the settings of the next step in it. */
  protected open(): Heap {
    const { linear } = this.model;
    const { lr, steps } = linear.optimizer;
    const rate = rateAt(lr, steps);
    const interceptRate = rateAt(linear.interceptLr, steps);
    const heap = this.inverse.open();
    const { data } = heap;
    data[RATE] = rate;
    data[INTERCEPT_RATE] = interceptRate;
    data[INTERCEPT] = linear.intercept;
    data[L2] = linear.l2;
    data[CLIP] = linear.clipGradient;
    data[IS_LOGISTIC] = Number(linear.loss.constructor === Log);
    return heap;
  }

  protected close({ data }: Heap, rows: number): void {
    const { linear } = this.model;
    linear.intercept = data[INTERCEPT];
    linear.optimizer.steps += rows;
  }
}
