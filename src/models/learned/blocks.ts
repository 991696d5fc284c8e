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
  private labels: readonly Label[] = [];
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

  private pack(block: RowBlock, count: number, encoder: BlockEncoder, rows: Float64Array): number {
    const { values, targets, weights, first, classes } = block;
    const width = block.layout.keys.length;
    if ((classes === undefined) !== (this.known === undefined)) return 0;
    for (let row = 0, at = 0, from = block.offset; row < count; row++, from += width) {
      const weight = weights[first + row];
      const target = classes === undefined ? targets[first + row] : this.indexOf(targets[first + row], classes);
      if (!(Math.abs(target) <= MAX_MAGNITUDE && weight > 0 && weight <= MAX_MAGNITUDE)) return row;
      rows[at] = target;
      rows[at + 1] = weight;
      at = encoder.pack(values, from, rows, at + OUTCOME, INDICATOR);
      if (at < 0) return row;
    }
    return count;
  }

  /** NaN for a label that is missing or new. */
  private indexOf(code: number, classes: readonly Label[]): number {
    const known = this.known as Classes;
    if (!(code >= 0)) return Number.NaN;
    if (classes !== this.classes || known.labels !== this.labels) {
      [this.classes, this.labels, this.indexes] = [classes, known.labels, []];
    }
    const { indexes } = this;
    const at = code | 0;
    while (indexes.length <= at) indexes.push(-1);
    if (indexes[at] < 0) indexes[at] = known.find(classes[at]);
    return indexes[at] < 0 ? Number.NaN : indexes[at];
  }
}
