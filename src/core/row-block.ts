import { EMPTY } from "./arrays.js";
import type { Label } from "./labels.js";
import { Layout } from "./layout.js";
import type { Row } from "./row.js";
import type { Scores } from "./scores.js";

/**
 * Rows that stand one after another as numbers, in the order of the layout's `keys`. NaN is a missing value. In the
 * columns of `texts`, a value c stands for `words[c]`, or if it is negative for `rareWords[~c]`.
 */
export class RowBlock {
  layout: Layout = Layout.of([]);
  texts: readonly number[] = [];
  /** Only ever appended to, so a reader may remember what a code means for as long as the list is the same one. */
  words: readonly string[] = [];
  rareWords: readonly string[] = [];
  values: Float64Array = EMPTY;
  /** Each row's target, or if there are `classes` its index among them. */
  targets: Float64Array = EMPTY;
  classes: readonly Label[] | undefined = undefined;
  weights: Float64Array = EMPTY;
  /** Where the first row stands in `values`, and in `targets` and `weights`. */
  offset = 0;
  first = 0;
  count = 0;

  /** Fills `row` with one of the rows. */
  read(index: number, row: Row): Row {
    const { layout, texts, values } = this;
    const { positions } = layout;
    const offset = this.offset + index * positions.length;
    row.reset(layout);
    const to = row.values;
    for (let i = 0; i < positions.length; i++) to[positions[i]] = values[offset + i];
    for (let i = 0; i < texts.length; i++) {
      const code = values[offset + texts[i]];
      if (!Number.isNaN(code)) row.setAt(positions[texts[i]], this.word(code | 0));
    }
    return row;
  }

  word(code: number): string {
    return code >= 0 ? this.words[code] : this.rareWords[~code];
  }

  /** Of a row that a `BlockLearner` has taken. */
  label(index: number): Label {
    const target = this.targets[this.first + index];
    return this.classes === undefined ? target : this.classes[target | 0];
  }
}

/** Learns a stream's rows many at a time, with the very result of `scoreAndLearn` on each. */
export interface BlockLearner {
  /** Takes up to `count` of the block's first rows, and tells how many. It stops before any row that needs more care. */
  learn(block: RowBlock, count: number): number;
  /** If the classes are false and true, the probability of true in each of the rows last taken. */
  readonly binary?: Float64Array | undefined;
  /** What was predicted for one of the rows last taken, without an interval. */
  answer(index: number, scores: Scores): void;
}
