import type { Label } from "../../core/labels.js";
import type { Row } from "../../core/row.js";
import type { BlockLearner, RowBlock } from "../../core/row-block.js";
import type { Scores } from "../../core/scores.js";
import type { Heap } from "../../kernel/heap.js";
import { OUTCOME, SCORE, TARGET, WEIGHT } from "../../kernel/scaled-layout.js";
import { BinaryLoss } from "../../optim/losses.js";
import { answer } from "./answers.js";
import { pairsOf } from "./binary-labels.js";
import { Lodging } from "./lodging.js";
import { ScaledNewton } from "./scaled-newton.js";

let shared: Lodging | undefined;

function lodging(): Lodging {
  shared ??= new Lodging();
  return shared;
}

/** `ScaledNewton` with its whole step in a kernel of its own, where a row is a block of one. */
export class KernelScaledNewton extends ScaledNewton {
  override scoreAndLearn(row: Row, y: Label, weight: number, scores: Scores): void {
    if (this.tryRow(row, y, weight)) answer(this.model.linear.loss, this.inverse.open().data[SCORE], scores);
    else super.scoreAndLearn(row, y, weight, scores);
  }

  override blocks(): BlockLearner {
    return new ScaledBlocks(this);
  }

  /** Learns up to `wanted` of a block's first rows, and tells how many. Their scores are left in their places. */
  learnBlock(block: RowBlock, wanted: number): number {
    if (!this.isSteady(block.layout) || block.texts.length > 0) return 0;
    const { linear } = this.model;
    const home = lodging();
    const heap = this.open();
    if (heap !== home.heap) return 0;
    // A scheduler gives each row a rate of its own.
    const isConstant = typeof linear.optimizer.lr === "number" && typeof linear.interceptLr === "number";
    const room = isConstant ? Math.floor((heap.start - home.rows) / (OUTCOME + this.inverse.size)) : 1;
    const done = home.step(linear, this.scaler, this.inverse, this.pack(block, Math.min(wanted, room), home));
    this.close(heap, done);
    return done;
  }

  protected override step(heap: Heap, values: Float64Array): boolean {
    const home = lodging();
    // A matrix with a heap of its own is so large that nothing else takes time.
    if (heap !== home.heap) return super.step(heap, values);
    const { data } = heap;
    const { rows } = home;
    const { inverse } = this;
    data[rows] = data[TARGET];
    data[rows + 1] = data[WEIGHT];
    for (let i = 0; i < inverse.size; i++) data[rows + OUTCOME + i] = values[i];
    return home.step(this.model.linear, this.scaler, inverse, 1) > 0;
  }

  /** Puts up to `count` rows in the heap, and tells how many. */
  private pack(block: RowBlock, count: number, { heap: { data }, rows }: Lodging): number {
    const { model } = this;
    const { values, targets, weights, first, classes } = block;
    const { positions } = block.layout;
    const size = positions.length;
    // A label that would narrow the pairs, or be refused, goes the general way.
    const ys = classes?.map((y) => ((pairsOf(y) & model.pairs) === model.pairs ? model.targetOf(y) : Number.NaN));
    for (let row = 0, at = rows, from = block.offset; row < count; row++, at += OUTCOME + size, from += size) {
      const target = targets[first + row];
      if (Number.isNaN(target)) return row;
      data[at] = ys === undefined ? target : ys[target | 0];
      data[at + 1] = weights[first + row];
      for (let i = 0; i < size; i++) data[at + OUTCOME + positions[i]] = values[from + i];
    }
    return count;
  }
}

class ScaledBlocks implements BlockLearner {
  private scores: Float64Array = new Float64Array(0);
  private probabilities: Float64Array = new Float64Array(0);
  private count = 0;
  private hasProbabilities = false;

  constructor(private readonly engine: KernelScaledNewton) {}

  learn(block: RowBlock, wanted: number): number {
    const count = this.engine.learnBlock(block, wanted);
    if (this.scores.length < count)
      [this.scores, this.probabilities] = [new Float64Array(count), new Float64Array(count)];
    const { heap, rows } = lodging();
    const stride = OUTCOME + block.layout.keys.length;
    for (let i = 0; i < count; i++) this.scores[i] = heap.data[rows + stride * i];
    this.count = count;
    this.hasProbabilities = false;
    return count;
  }

  get binary(): Float64Array | undefined {
    const { loss } = this.engine.model.linear;
    if (!(loss instanceof BinaryLoss)) return undefined;
    const { scores, probabilities } = this;
    for (let i = 0; !this.hasProbabilities && i < this.count; i++) probabilities[i] = loss.mean(scores[i]);
    this.hasProbabilities = true;
    return probabilities;
  }

  answer(index: number, scores: Scores): void {
    answer(this.engine.model.linear.loss, this.scores[index], scores);
  }
}
