import { EMPTY, withRoom } from "../../core/arrays.js";
import { MAX_MAGNITUDE } from "../../core/check.js";
import type { Label } from "../../core/labels.js";
import { Row } from "../../core/row.js";
import type { BlockLearner, RowBlock } from "../../core/row-block.js";
import type { Scores } from "../../core/scores.js";
import { BlockEncoder } from "../../features/block-encoder.js";
import type { Learner } from "../../learner/learner.js";
import { INDICATOR } from "../../learner/linear-score.js";
import type { Classes } from "./classes.js";

/** The most rows of one block, which bounds the memory for their answers. */
const MOST_ROWS = 2048;

/** Hands a learner's kernel whole runs of usual rows, and the learner those between them one by one. */
export class LearnerBlocks implements BlockLearner {
  private encoder: BlockEncoder | undefined = undefined;
  private readonly row: Row = new Row();
  private targets: Float64Array = EMPTY;
  private means: Float64Array = EMPTY;
  private scores = 1;
  private labels: readonly Label[] | undefined = undefined;
  /** For each of a block's `classes`, the index of the model's. */
  private classes: readonly Label[] | undefined = undefined;
  private indexes: number[] = [];

  constructor(
    private readonly learner: Learner,
    private readonly known: Classes | undefined,
  ) {}

  learn(block: RowBlock, wanted: number): number {
    const { learner, known } = this;
    // A new class changes the scores, so until there are two each row may.
    if (known && (known.labels.length < 2 || known.presumed >= 0)) return 0;
    if (learner.order.isSelective || (block.classes === undefined) !== (known === undefined)) return 0;
    const count = this.readTargets(block, Math.min(wanted, MOST_ROWS));
    this.scores = learner.scores;
    this.means = withRoom(this.means, count * this.scores);
    for (let done = 0; done < count; ) done = this.learnRun(block, done, count);
    return count;
  }

  get binary(): Float64Array | undefined {
    const labels = this.known?.labels;
    return labels?.length === 2 && labels[0] === false && labels[1] === true ? this.means : undefined;
  }

  answer(index: number, scores: Scores): void {
    if (this.known) this.known.answer(this.means, scores, index * this.scores);
    else scores.setValue(this.means[index]);
  }

  /** Sets the learner's targets, up to the first row whose label or weight needs more care, and tells how many. */
  private readTargets({ targets, weights, first, classes }: RowBlock, count: number): number {
    if (classes !== this.classes || this.known?.labels !== this.labels) {
      [this.classes, this.labels, this.indexes] = [classes, this.known?.labels, []];
    }
    this.targets = withRoom(this.targets, count);
    const { indexes, targets: out } = this;
    for (let row = 0; row < count; row++) {
      const weight = weights[first + row];
      let target = targets[first + row];
      if (classes !== undefined) {
        if (!(target >= 0)) return row;
        const code = target | 0;
        target = code < indexes.length && indexes[code] >= 0 ? indexes[code] : this.indexOf(code, classes);
        if (target < 0) return row;
      }
      if (!(Math.abs(target) <= MAX_MAGNITUDE && weight > 0 && weight <= MAX_MAGNITUDE)) return row;
      out[row] = target;
    }
    return count;
  }

  /** Learns the usual rows from `from` on, and any other that ends their run. Returns the next row, which is at most `end`. */
  private learnRun(block: RowBlock, from: number, end: number): number {
    const { learner, scores, targets, means } = this;
    if (!this.encoder?.fits(block)) this.encoder = new BlockEncoder(learner.encoder, block, INDICATOR);
    const { encoder } = this;
    const rows = learner.arena.open();
    const room = Math.floor(rows.length / (encoder.stride + scores));
    const wanted = Math.min(end - from, room, learner.blockRoom);
    encoder.pack(block, from, wanted, targets, rows);
    if (encoder.count === 0) return this.learnOther(block, from);
    const out = rows.length - room * scores;
    const done = learner.stepBlock(encoder, out);
    for (let i = 0; i < done * scores; i++) means[from * scores + i] = rows[out + i];
    encoder.learn(rows, done);
    learner.finishRow();
    return done === encoder.count && done < wanted ? this.learnOther(block, from + done) : from + done;
  }

  private learnOther(block: RowBlock, index: number): number {
    const { learner, scores, row } = this;
    learner.prepare(block.read(index, row));
    const means = learner.means();
    for (let score = 0; score < scores; score++) this.means[index * scores + score] = means[score];
    learner.learnRead(row, this.targets[index], block.weights[block.first + index]);
    return index + 1;
  }

  /** -1 for a label that is new. */
  private indexOf(code: number, classes: readonly Label[]): number {
    const { indexes } = this;
    while (indexes.length <= code) indexes.push(-1);
    indexes[code] = (this.known as Classes).find(classes[code]);
    return indexes[code];
  }
}
