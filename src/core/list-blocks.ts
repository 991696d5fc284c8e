import type { Label } from "./labels.js";
import type { ListLearner } from "./many.js";
import type { Row } from "./row.js";
import { type BlockLearner, RowBlock } from "./row-block.js";
import type { Scoreboard } from "./scoreboard.js";
import type { Scores } from "./scores.js";

/** Past so many different texts, a row with another goes the general way, so that the codes take bounded memory. */
const MOST_WORDS = 65_536;

/** Gives each value its place in a list that only grows. */
class Codes<T> {
  readonly list: T[] = [];
  private readonly places: Map<T, number> = new Map();
  private last: T | undefined = undefined;
  private lastCode = Number.NaN;

  /** NaN once the list is full. */
  of(value: T): number {
    if (value === this.last) return this.lastCode;
    let code = this.places.get(value);
    if (code === undefined) {
      if (this.list.length === MOST_WORDS) return Number.NaN;
      code = this.list.push(value) - 1;
      this.places.set(value, code);
    }
    this.last = value;
    this.lastCode = code;
    return code;
  }
}

/**
 * Gathers a list's rows into one block, of the first row's layout and with its texts in the same columns. Any other row
 * gets no target there, and goes the general way.
 */
export class ListBlocks implements ListLearner {
  private readonly block: RowBlock = new RowBlock();
  private readonly classes: Codes<Label> = new Codes();
  private readonly words: Codes<string> = new Codes();

  constructor(
    private readonly learner: BlockLearner,
    private readonly labels: ArrayLike<Label>,
    private readonly board: Scoreboard,
    private readonly scores: Scores,
  ) {}

  put(index: number, row: Row, weight: number): void {
    const { block } = this;
    if (index === 0) this.open(row);
    if (row.layout !== block.layout) return;
    const { values, texts } = block;
    const { positions } = row.layout;
    const from = row.values;
    const at = index * positions.length;
    for (let i = 0; i < positions.length; i++) values[at + i] = from[positions[i]];
    let left = row.textCount;
    for (let i = 0; i < texts.length; i++) {
      const value = row.valueAt(positions[texts[i]]);
      if (value === undefined) continue;
      values[at + texts[i]] = typeof value === "string" ? this.words.of(value) : Number.NaN;
      if (Number.isNaN(values[at + texts[i]])) return;
      left--;
    }
    if (left > 0) return;
    const y = this.labels[index];
    block.targets[index] = block.classes === undefined ? (y as number) : this.classes.of(y);
    block.weights[index] = weight;
  }

  learnFrom(first: number): number {
    const { block, learner, labels, board, scores } = this;
    while (first < labels.length && !Number.isNaN(block.targets[first])) {
      block.first = first;
      block.offset = first * block.layout.keys.length;
      block.count = labels.length - first;
      const done = learner.learn(block, block.count);
      if (done === 0) break;
      for (let i = 0; i < done && board.metrics.length > 0; i++) {
        learner.answer(i, scores);
        board.add(labels[first + i], scores);
      }
      first += done;
    }
    return first;
  }

  private open(row: Row): void {
    const { block } = this;
    const { positions } = row.layout;
    const { length } = this.labels;
    block.layout = row.layout;
    block.texts = [...positions.keys()].filter((column) => row.textAt(positions[column]) !== undefined);
    block.words = this.words.list;
    block.classes = this.board.classifies ? this.classes.list : undefined;
    block.values = new Float64Array(length * positions.length);
    block.targets = new Float64Array(length).fill(Number.NaN);
    block.weights = new Float64Array(length);
  }
}
