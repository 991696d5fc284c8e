import { EMPTY, withRoom } from "../../core/arrays.js";
import { MAX_MAGNITUDE } from "../../core/check.js";
import type { Label } from "../../core/labels.js";
import type { BlockLearner, RowBlock } from "../../core/row-block.js";
import type { Scores } from "../../core/scores.js";
import { BlockEncoder } from "../../features/block-encoder.js";
import type { Learner } from "../../learner/learner.js";
import { INDICATOR } from "../../learner/linear-score.js";
import type { Classes } from "./classes.js";

/** A packed row begins with its target and its weight. */
const OUTCOME = 2;

/** Hands a learner's kernel whole blocks of rows. */
export class LearnerBlocks implements BlockLearner {
  private encoder: BlockEncoder | undefined = undefined;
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
    if (!this.encoder?.fits(block)) this.encoder = new BlockEncoder(learner.encoder, block);
    const { encoder } = this;
    const { scores } = learner;
    const rows = learner.arena.open();
    const room = Math.floor(rows.length / (OUTCOME + encoder.longestRow + scores));
    const out = rows.length - room * scores;
    const count = this.pack(block, Math.min(wanted, room, learner.blockRoom), encoder, rows);
    if (count === 0) return 0;
    const done = learner.stepBlock(count, out);
    if (this.means.length < done * scores) this.means = withRoom(this.means, done * scores);
    this.means.set(rows.subarray(out, out + done * scores));
    this.scores = scores;
    encoder.learn(rows, done, OUTCOME);
    learner.finishRow();
    return done;
  }

  get binary(): Float64Array | undefined {
    const labels = this.known?.labels;
    return labels?.length === 2 && labels[0] === false && labels[1] === true ? this.means : undefined;
  }

  answer(index: number, scores: Scores): void {
    if (this.known) this.known.answer(this.means, scores, index * this.scores);
    else scores.setValue(this.means[index]);
  }

  private pack(block: RowBlock, wanted: number, encoder: BlockEncoder, rows: Float64Array): number {
    const { targets, weights, first, classes } = block;
    const numbers = this.learner.encoder.dense.numbers.size;
    if ((classes === undefined) !== (this.known === undefined)) return 0;
    if (classes !== this.classes || this.known?.labels !== this.labels) {
      [this.classes, this.labels, this.indexes] = [classes, this.known?.labels, []];
    }
    const { indexes } = this;
    const count = encoder.pack(block, wanted, rows, OUTCOME, INDICATOR);
    for (
      let row = 0, at = 0;
      row < count;
      row++, at += OUTCOME + numbers + 1 + 2 * (rows[at + OUTCOME + numbers] | 0)
    ) {
      const weight = weights[first + row];
      let target = targets[first + row];
      if (classes !== undefined) {
        if (!(target >= 0)) return row;
        const code = target | 0;
        target = code < indexes.length && indexes[code] >= 0 ? indexes[code] : this.indexOf(code, classes);
        if (target < 0) return row;
      }
      if (!(Math.abs(target) <= MAX_MAGNITUDE && weight > 0 && weight <= MAX_MAGNITUDE)) return row;
      rows[at] = target;
      rows[at + 1] = weight;
    }
    return count;
  }

  /** -1 for a label that is new. */
  private indexOf(code: number, classes: readonly Label[]): number {
    const { indexes } = this;
    while (indexes.length <= code) indexes.push(-1);
    indexes[code] = (this.known as Classes).find(classes[code]);
    return indexes[code];
  }
}
