import { EMPTY } from "./arrays.js";
import type { Engine } from "./engine.js";
import type { Label } from "./labels.js";
import { Layout } from "./layout.js";
import { MAX_MAGNITUDE } from "./magnitudes.js";
import { isList, type ListLearner, type ManyRows } from "./many.js";
import type { Row } from "./row.js";
import { type BlockLearner, RowBlock } from "./row-block.js";
import type { Scoreboard } from "./scoreboard.js";
import type { Scores } from "./scores.js";

/** Past so many different texts, a row with another goes the general way, so that the codes take bounded memory. */
const MOST_WORDS = 65_536;

/** New memory for each list would keep the collector busy. So the last list's is kept, up to so many doubles. */
const MOST_KEPT = 65_536;
let spare: Float64Array = EMPTY;

/** Gives each value its place in a list that only grows. */
class Codes<T> {
  readonly list: T[] = [];
  private readonly places: Map<T, number> = new Map();

  find(value: T): number | undefined {
    const { list } = this;
    // Two classes are the usual case, and need no look-up.
    if (
      list.length === 2 &&
      typeof value === "boolean" &&
      typeof list[0] === "boolean" &&
      typeof list[1] === "boolean"
    ) {
      return +(value === list[1]);
    }
    return this.places.get(value);
  }

  /** NaN once the list is full. */
  of(value: T): number {
    let code = this.find(value);
    if (code === undefined) {
      if (this.list.length === MOST_WORDS) return Number.NaN;
      code = this.list.push(value) - 1;
      this.places.set(value, code);
    }
    return code;
  }
}

/**
 * Gathers a list's rows into one block of the first row's layout, where a column holds texts if its first value is one.
 * A row that does not fit gets no target there, and goes the general way.
 */
class ListBlocks implements ListLearner {
  private readonly block: RowBlock = new RowBlock();
  private readonly classes: Codes<Label> = new Codes();
  private readonly words: Codes<string> = new Codes();
  /** That of the first row. The block's has the same names, in the order in which a row holds them. */
  private layout: Layout | undefined = undefined;
  /** The columns that have had no value yet. */
  private blank: readonly number[] = [];
  private memory: Float64Array = EMPTY;
  private allNumbers = true;

  constructor(
    private readonly learner: BlockLearner,
    private readonly labels: ArrayLike<Label>,
    private readonly board: Scoreboard,
    private readonly scores: Scores,
  ) {}

  gather(many: ManyRows, weights: ArrayLike<number> | undefined, verify: (row: Row, index: number) => void): void {
    const { values, records } = many;
    const takeFrom = (first: number): number => {
      if (weights !== undefined || !this.isPlain) return first;
      if (records !== undefined) return this.putRecords(records, first);
      return values instanceof Float64Array ? this.putMatrix(values, first) : first;
    };
    many.forEach(
      (row, index) => {
        if (weights === undefined && this.putAlike(index, row)) return;
        verify(row, index);
        this.put(index, row, weights === undefined ? 1 : weights[index]);
      },
      { takeFrom },
    );
  }

  /** Whether the rows so far have had a number in every column, and so have all been judged alike. */
  private get isPlain(): boolean {
    return this.layout !== undefined && this.block.texts.length + this.blank.length === 0;
  }

  /** Gives a row its target and a weight of 1, if its label needs no check: a known class, or an ordinary number. */
  private putOutcome(index: number): boolean {
    const { block } = this;
    const y = this.labels[index];
    const target = block.classes === undefined ? y : this.classes.find(y);
    if (typeof target !== "number" || !(Math.abs(target) <= MAX_MAGNITUDE)) return false;
    block.targets[index] = target;
    block.weights[index] = 1;
    return true;
  }

  private putAlike(index: number, row: Row): boolean {
    if (row.layout !== this.layout || row.textCount > 0 || !this.isPlain || !this.putOutcome(index)) return false;
    const to = this.block.values;
    const from = row.values;
    for (let i = 0, size = row.names.length, at = index * size; i < size; i++) to[at + i] = from[i];
    return true;
  }

  /** Puts records of plain numbers from `first` on, and returns the first that needs a check. */
  private putRecords(records: readonly object[], first: number): number {
    const layout = this.layout as Layout;
    const accessors = layout.accessors();
    if (accessors === undefined) return first;
    const { values } = this.block;
    const size = layout.names.length;
    for (; first < records.length && this.allNumbers; first++) {
      const x = records[first];
      const isRead = !(isList(x) || x instanceof Map) && accessors.readExactly(x, values, this, first * size);
      if (!(isRead && this.allNumbers && this.putOutcome(first))) break;
    }
    return first;
  }

  /** A list that holds anything but numbers is read a row at a time from there on, so that none is read twice. */
  takeAt(): void {
    this.allNumbers = false;
  }

  /** Puts a matrix's rows from `first` on, and returns the first that needs a check. */
  private putMatrix(from: Float64Array, first: number): number {
    const { positions } = this.layout as Layout;
    const size = positions.length;
    const to = this.block.values;
    for (let at = first * size; at < from.length; first++, at += size) {
      for (let i = 0; i < size; i++) {
        const value = from[at + i];
        if (Math.abs(value) > MAX_MAGNITUDE) return first;
        to[at + positions[i]] = value;
      }
      if (!this.putOutcome(first)) break;
    }
    return first;
  }

  private put(index: number, row: Row, weight: number): void {
    const { block } = this;
    if (index === 0) this.open(row);
    if (row.layout !== this.layout) return;
    if (this.blank.length > 0) this.settle(row);
    const { values, texts } = block;
    const size = row.names.length;
    const from = row.values;
    const at = index * size;
    for (let i = 0; i < size; i++) values[at + i] = from[i];
    let left = row.textCount;
    for (let i = 0; i < texts.length; i++) {
      const value = row.valueAt(texts[i]);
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

  takeFrom(first: number): number {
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
    if (first === labels.length && this.memory.length <= MOST_KEPT) spare = this.memory;
    return first;
  }

  private settle(row: Row): void {
    const { block, blank } = this;
    if (blank.every((position) => row.valueAt(position) === undefined)) return;
    block.texts = [...block.texts, ...blank.filter((position) => row.textAt(position) !== undefined)];
    this.blank = blank.filter((position) => row.valueAt(position) === undefined);
  }

  private open(row: Row): void {
    const { block } = this;
    const { names } = row;
    const { length } = this.labels;
    this.layout = row.layout;
    block.layout = Layout.of(names);
    this.blank = block.layout.identity;
    block.words = this.words.list;
    block.classes = this.board.classifies ? this.classes.list : undefined;
    const needed = length * (2 + names.length);
    this.memory = spare.length < needed ? new Float64Array(needed) : spare;
    // A user's code may learn another list meanwhile.
    spare = EMPTY;
    block.targets = this.memory.subarray(0, length).fill(Number.NaN);
    block.weights = this.memory.subarray(length, 2 * length);
    block.values = this.memory.subarray(2 * length, needed);
  }
}

export function listLearnerFor(
  engine: Engine,
  labels: ArrayLike<Label>,
  board: Scoreboard,
  scores: Scores,
): ListLearner | undefined {
  // A block's rows are scored after all are learned, which a user's metric might notice.
  const canWait = board.metrics.every(({ isBuiltIn, needs }) => isBuiltIn && needs !== "distribution");
  const blocks = canWait ? engine.blocks?.() : undefined;
  return blocks && new ListBlocks(blocks, labels, board, scores);
}
