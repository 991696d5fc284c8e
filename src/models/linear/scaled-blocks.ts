import { EMPTY, withRoom } from "../../core/arrays.js";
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
    let taken = 0;
    for (; taken < count; taken++) {
      const target = targets[first + taken];
      if (Number.isNaN(target)) break;
      data[rows + taken] = ys === undefined ? target : ys[target | 0];
    }
    data.set(weights.subarray(first, first + taken), rows + taken);
    const start = rows + OUTCOME * taken;
    const source = values.subarray(block.offset, block.offset + taken * size);
    if (positions.every((position, i) => position === i)) data.set(source, start);
    else for (let i = 0; i < size; i++) scatter(source, i, size, data, start + positions[i]);
    return taken;
  }
}

/** Copies every `stride`th value from `from` on. */
function scatter(source: Float64Array, from: number, stride: number, to: Float64Array, at: number): void {
  for (; from < source.length; from += stride, at += stride) to[at] = source[from];
}

class ScaledBlocks implements BlockLearner {
  private scores: Float64Array = EMPTY;
  private probabilities: Float64Array = EMPTY;
  private count = 0;
  private hasProbabilities = false;

  constructor(private readonly engine: KernelScaledNewton) {}

  learn(block: RowBlock, wanted: number): number {
    const count = this.engine.learnBlock(block, wanted);
    const { heap, rows } = lodging();
    this.scores = withRoom(this.scores, count);
    this.scores.set(heap.data.subarray(rows, rows + count));
    this.count = count;
    this.hasProbabilities = false;
    return count;
  }

  get binary(): Float64Array | undefined {
    const { loss } = this.engine.model.linear;
    if (!(loss instanceof BinaryLoss)) return undefined;
    this.probabilities = withRoom(this.probabilities, this.count);
    const { scores, probabilities } = this;
    for (let i = 0; !this.hasProbabilities && i < this.count; i++) probabilities[i] = loss.mean(scores[i]);
    this.hasProbabilities = true;
    return probabilities;
  }

  answer(index: number, scores: Scores): void {
    answer(this.engine.model.linear.loss, this.scores[index], scores);
  }
}
