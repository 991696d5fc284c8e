import { MAX_MAGNITUDE } from "../../core/check.js";
import { Engine, type Influence, type RowCheck } from "../../core/engine.js";
import type { Label } from "../../core/labels.js";
import type { Layout } from "../../core/layout.js";
import type { Row } from "../../core/row.js";
import type { BlockLearner, NumberBlock } from "../../core/row-block.js";
import type { Scores } from "../../core/scores.js";
import type { FactoredInverse } from "../../kernel/factored-inverse.js";
import type { Heap } from "../../kernel/heap.js";
import {
  CLIP,
  INTERCEPT,
  INTERCEPT_RATE,
  IS_LOGISTIC,
  L2,
  OUTCOME,
  RATE,
  STRIDE,
  scaled,
} from "../../kernel/scaled.js";
import { Log, Squared } from "../../optim/losses.js";
import { rateAt } from "../../optim/schedulers.js";
import type { StandardScaler } from "../../preprocess/standard-scaler.js";
import { answer } from "./answers.js";
import { pairsOf } from "./binary-labels.js";
import type { LinearEngine } from "./engine.js";

/**
 * A scaler, a linear model and Newton's step in the kernel, for rows whose positions are the slots of all three.
 * Any other row goes the `general` way, which gives the same bits.
 */
export class ScaledNewton extends Engine {
  override isFrozen = false;
  private layout: Layout | undefined = undefined;

  private constructor(
    private readonly scaler: StandardScaler,
    private readonly model: LinearEngine,
    private readonly inverse: FactoredInverse,
    private readonly general: Engine,
  ) {
    super();
  }

  static of(transformers: readonly object[], model: LinearEngine, general: Engine): Engine | undefined {
    const { optimizer, loss } = model.linear;
    const scaler = transformers.length === 1 ? (transformers[0] as Partial<StandardScaler>).asPlain?.() : undefined;
    const inverse = loss.constructor === Log || loss.constructor === Squared ? optimizer.plainInverse() : undefined;
    return scaler && inverse && new ScaledNewton(scaler, model, inverse, general);
  }

  score(row: Row, scores: Scores): void {
    const { weights, intercept, loss } = this.model.linear;
    const { statistics } = this.scaler;
    const { values, layout } = row;
    // A missing value or a text makes it NaN too.
    let score = Number.NaN;
    if (this.isSteady(layout)) {
      score = 0;
      for (let i = 0; i < this.inverse.size; i++) score += weights[i] * scaled(statistics, STRIDE * (i + 1), values[i]);
      score += intercept;
    }
    if (Math.abs(score) <= MAX_MAGNITUDE) answer(loss, score, scores);
    else this.general.score(row, scores);
  }

  override learn(row: Row, y: Label, weight: number): void {
    const { model, inverse } = this;
    const pairs = model.pairsWith(y);
    if (this.isSteady(row.layout)) {
      const heap = inverse.open();
      const { data, rows } = heap;
      const { values } = row;
      data[rows] = model.targetOf(y);
      data[rows + 1] = weight;
      for (let i = 0; i < inverse.size; i++) data[rows + OUTCOME + i] = values[i];
      if (this.step(heap, 1) > 0) {
        model.pairs = pairs;
        return;
      }
    }
    this.general.learn(row, y, weight);
  }

  override blocks(): BlockLearner {
    const { loss } = this.model.linear;
    let scores = new Float64Array(0);
    return {
      learn: (block, wanted): number => {
        if (!this.isSteady(block.layout) || block.texts.length > 0) return 0;
        const heap = this.inverse.open();
        const { data, rows } = heap;
        const stride = OUTCOME + this.inverse.size;
        const done = this.step(heap, this.pack(block, Math.min(wanted, ((heap.start - rows) / stride) | 0), heap));
        if (scores.length < done) scores = new Float64Array(done);
        for (let i = 0; i < done; i++) scores[i] = data[rows + stride * i];
        return done;
      },
      answer: (index, out): void => answer(loss, scores[index], out),
    };
  }

  override check(): RowCheck | undefined {
    return this.general.check?.();
  }

  override strongest(count: number): Influence[] {
    return this.model.strongest(count);
  }

  /** Puts up to `count` rows in the heap, and tells how many. */
  private pack(block: NumberBlock, count: number, { data, rows }: Heap): number {
    const { model } = this;
    const { values, targets, weights, first, classes } = block;
    const { positions } = block.layout;
    // A label that would narrow the pairs, or be refused, goes the general way.
    const ys = classes?.map((y) => ((pairsOf(y) & model.pairs) === model.pairs ? model.targetOf(y) : Number.NaN));
    for (let row = 0, at = rows, from = block.offset; row < count; row++, at += OUTCOME + positions.length) {
      const target = targets[first + row];
      if (Number.isNaN(target)) return row;
      data[at] = ys === undefined ? target : ys[target | 0];
      data[at + 1] = weights[first + row];
      for (let i = 0; i < positions.length; i++) data[at + OUTCOME + positions[i]] = values[from++];
    }
    return count;
  }

  /** Has the kernel take up to `count` rows from the heap, and tells how many it did. */
  private step(heap: Heap, count: number): number {
    const { inverse, scaler } = this;
    const { linear } = this.model;
    const { optimizer, weights, interceptLr } = linear;
    const { size, diagonal, measured, triangle } = inverse;
    const { data, input, output, rows, statistics: at, weights: w } = heap;
    const { statistics } = scaler;
    const to = at + STRIDE * size;
    // A scheduler gives each row a rate of its own.
    const isConstant = typeof optimizer.lr === "number" && typeof interceptLr === "number";
    const end = rows + (OUTCOME + size) * (isConstant ? count : Math.min(count, 1));
    data[INTERCEPT_RATE] = rateAt(interceptLr, optimizer.steps);
    data[RATE] = rateAt(optimizer.lr, optimizer.steps);
    data[INTERCEPT] = linear.intercept;
    data[L2] = linear.l2;
    data[CLIP] = linear.clipGradient;
    data[IS_LOGISTIC] = Number(linear.loss instanceof Log);
    for (let i = 0; i < size; i++) data[w + i] = weights[i];
    for (let i = 0; i < STRIDE * size; i++) data[at + i] = statistics[STRIDE + i];
    const { routines, memory } = heap;
    const done = routines.stepScaled(memory, size, diagonal, measured, triangle, input, output, w, at, to, rows, end);
    for (let i = 0; i < size; i++) weights[i] = data[w + i];
    for (let i = 0, from = done & 1 ? to : at; i < STRIDE * size; i++) statistics[STRIDE + i] = data[from + i];
    linear.intercept = data[INTERCEPT];
    optimizer.steps += done;
    return done;
  }

  /** Slots are only ever appended, so a layout that was aligned stays so while no stage grows. */
  private isSteady(layout: Layout): boolean {
    const scales = this.scaler.slots;
    const { slots } = this.model.linear.optimizer;
    const size = layout.names.length;
    if (size === 0 || scales.size !== size || slots.size !== size || this.inverse.size !== size) return false;
    if (layout === this.layout) return true;
    if (scales.locate(layout) !== layout.identity || slots.locate(layout) !== layout.identity) return false;
    this.layout = layout;
    return true;
  }
}
