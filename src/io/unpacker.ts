import { Layout } from "../core/layout.js";
import { Row } from "../core/row.js";
import { RowBlock } from "../core/row-block.js";
import { FALSE_AND_TRUE } from "../core/scores.js";
import type { Block } from "./block.js";
import type { Task } from "./schema.js";

/** Turns the good records of successive blocks into one reused row, or into runs of rows. */
export class Unpacker {
  /** Its first row is the next record. */
  private readonly rows = new RowBlock();
  private readonly words: string[] = [];
  /** Of a shape whose layout has yet to be made. */
  private names: readonly string[] | undefined = [];
  readonly row: Row = new Row();

  load({ values, labels, weights, words, texts }: Block): void {
    const { rows } = this;
    rows.values = values;
    rows.targets = labels;
    rows.weights = weights;
    rows.words = this.words;
    rows.rareWords = texts;
    rows.offset = 0;
    for (const text of words) this.words.push(text);
  }

  reshape(names: readonly string[], texts: readonly number[]): void {
    this.names = names;
    this.rows.texts = texts;
  }

  /** Fills the row with the next record. Throws if two of its features share a name. */
  next(): void {
    const { rows, names } = this;
    const { offset } = rows;
    if (names !== undefined) {
      // The record is passed over even if it is refused.
      rows.offset += names.length;
      rows.layout = Layout.of(names);
      rows.offset = offset;
      this.names = undefined;
    }
    rows.read(0, this.row);
    this.skip(1);
  }

  /** The next `count` records, which bring no change. The first is the block's record `first`. */
  ahead(first: number, count: number, task: Task | undefined): RowBlock | undefined {
    const { rows } = this;
    rows.first = first;
    rows.count = count;
    rows.classes = task === "regression" ? undefined : task === "binary" ? FALSE_AND_TRUE : this.words;
    return this.names === undefined ? rows : undefined;
  }

  skip(count: number): void {
    this.rows.offset += count * this.rows.layout.keys.length;
  }

  label(index: number, task: Task | undefined): boolean | number | string | undefined {
    const value = this.rows.targets[index];
    if (Number.isNaN(value)) return undefined;
    return task === "binary" ? value === 1 : task === "regression" ? value : this.rows.word(value | 0);
  }
}
