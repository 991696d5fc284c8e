import { Layout } from "../core/layout.js";
import { Row } from "../core/row.js";
import { type Block, newBlock } from "./block.js";
import type { Task } from "./schema.js";

/** Turns the good records of successive blocks into one reused row. */
export class Unpacker {
  readonly row: Row = new Row();
  private block: Block = newBlock(0, 0);
  private readonly words: string[] = [];
  private names: readonly string[] = [];
  private texts: readonly number[] = [];
  private layout: Layout | undefined = undefined;
  private offset = 0;

  load(block: Block): void {
    this.block = block;
    this.offset = 0;
    for (const text of block.words) this.words.push(text);
  }

  reshape(names: readonly string[], texts: readonly number[]): void {
    this.names = names;
    this.texts = texts;
    this.layout = undefined;
  }

  /** Fills the row with the next record. Throws if two of its features share a name. */
  next(): void {
    const { row, offset, texts } = this;
    const { length } = this.names;
    this.offset = offset + length;
    this.layout ??= Layout.of(this.names);
    row.reset(this.layout);
    const { positions } = this.layout;
    const from = this.block.values;
    const to = row.values;
    for (let i = 0; i < length; i++) to[positions[i]] = from[offset + i];
    for (let i = 0; i < texts.length; i++) {
      const code = from[offset + texts[i]];
      if (!Number.isNaN(code)) row.setAt(positions[texts[i]], this.text(code | 0));
    }
  }

  label(index: number, task: Task | undefined): boolean | number | string | undefined {
    const value = this.block.labels[index];
    if (Number.isNaN(value)) return undefined;
    return task === "binary" ? value === 1 : task === "regression" ? value : this.text(value | 0);
  }

  private text(code: number): string {
    return code >= 0 ? this.words[code] : this.block.texts[~code];
  }
}
