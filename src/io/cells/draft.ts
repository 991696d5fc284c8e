import { MAX_MAGNITUDE } from "../../core/check.js";
import { type Block, type Change, type Memory, newBlock } from "../block.js";
import { BadRow } from "../problems.js";

/** The most texts that keep their code from block to block, and the most characters in each. */
const MOST_WORDS = 1 << 16;
const LONGEST_WORD = 128;

/** Returns a number that a model can take. */
export function bounded(value: number, column: string): number {
  if (!(Math.abs(value) > MAX_MAGNITUDE)) return value;
  throw new BadRow("number-too-large", `${value} is past the limit of ${MAX_MAGNITUDE}`, ["Fix the cell"], column);
}

/** One of a row's features. Records that add the same objects in the same order share a shape. */
export interface Feature {
  readonly name: string;
  readonly isText: boolean;
}

/** The record that is being written at the end of a block. Nothing of it counts until `commit`. */
export class Draft {
  block: Block = newBlock(0, 0);
  /** NaN until a cell gives them. */
  label = Number.NaN;
  weight = Number.NaN;
  hasKey = false;
  readonly kept: string[];
  /** What the record teaches the schema, held back until the whole record has proved good. */
  readonly lessons: (() => void)[] = [];
  /** The block's values, which `add` may replace by a larger array, and where the record's start. */
  values: Float64Array = this.block.values;
  start = 0;
  private count = 0;
  /** How many features every record starts with. */
  private fixed = 0;
  private readonly features: Feature[] = [];
  /** How many of `features` the last good record had, or -1 if they have changed since. */
  private shapeSize = -1;
  private readonly codes = new Map<string, number>();

  constructor(keptCount: number) {
    this.kept = new Array<string>(keptCount).fill("");
  }

  /** Whether the block has no room for another record like the last. */
  get full(): boolean {
    const { count, labels } = this.block;
    return count === labels.length || (count > 0 && this.start + this.count > this.values.length);
  }

  /** How many records with the fixed features alone would fit, if the last good one was of that shape. */
  get plainRoom(): number {
    const { block, fixed } = this;
    if (this.shapeSize !== fixed || fixed === 0) return 0;
    return Math.min(block.labels.length - block.count, Math.floor((this.values.length - this.start) / fixed));
  }

  /** Adds so many good records of that shape, which weigh 1 and stand on the lines from `line` on. */
  addPlain(values: Float64Array, labels: Float64Array, count: number, line: number): void {
    const { block, fixed } = this;
    const first = block.count;
    this.values.set(values.subarray(0, count * fixed), this.start);
    block.labels.set(labels.subarray(0, count), first);
    block.weights.fill(1, first, first + count);
    for (let i = 0; i < count; i++) block.lines[first + i] = line + i;
    this.start += count * fixed;
    block.count += count;
  }

  /** Empties a block, and goes on in it. */
  open(block: Block): void {
    block.count = 0;
    block.kept = [];
    block.words = [];
    block.texts = [];
    block.changes = [];
    this.block = block;
    this.values = block.values;
    this.start = 0;
  }

  /** Gives a feature a place in every record, for the reader to fill at `start` plus the offset that is returned. */
  fix(feature: Feature): number {
    this.features[this.fixed] = feature;
    return this.fixed++;
  }

  clear(): void {
    this.count = this.fixed;
    while (this.start + this.fixed > this.values.length) this.grow();
    this.label = Number.NaN;
    this.weight = Number.NaN;
    this.hasKey = false;
    if (this.lessons.length > 0) this.lessons.length = 0;
    for (let i = 0; i < this.kept.length; i++) this.kept[i] = "";
  }

  /** Adds a number or the code of a text. A missing value is added as NaN, so that the row keeps its layout. */
  add(feature: Feature, value: number): void {
    const index = this.count++;
    if (index === this.features.length || this.features[index] !== feature) {
      this.features[index] = feature;
      this.shapeSize = -1;
    }
    if (this.start + index === this.values.length) this.grow();
    this.values[this.start + index] = value;
  }

  /** The code of a text that is likely to come again. It is negative, and good for this block only, if there is no room. */
  wordCode(text: string): number {
    const known = this.codes.get(text);
    if (known !== undefined) return known;
    if (this.codes.size === MOST_WORDS || text.length > LONGEST_WORD) return this.textCode(text);
    this.block.words.push(text);
    return this.codes.set(text, this.codes.size).size - 1;
  }

  textCode(text: string): number {
    return -this.block.texts.push(text);
  }

  report(change: Change): void {
    this.block.changes.push({ at: this.block.count, change });
  }

  /** Takes the record's values as good. */
  commit(): void {
    const { count, lessons } = this;
    if (count !== this.shapeSize) {
      const features = this.features.slice(0, count);
      const texts = features.flatMap(({ isText }, index) => (isText ? index : []));
      this.report({ kind: "shape", names: features.map(({ name }) => name), texts });
      this.shapeSize = count;
    }
    this.start += count;
    for (let i = 0; i < lessons.length; i++) lessons[i]();
  }

  /** Ends the record, good or bad. */
  close(line: number): void {
    const { block, kept } = this;
    const index = block.count++;
    block.labels[index] = this.label;
    block.weights[index] = this.weight;
    block.lines[index] = line;
    for (let i = 0; i < kept.length; i++) block.kept.push(kept[i]);
  }

  private grow(): void {
    const memory = this.values.buffer.constructor as Memory;
    const larger = new Float64Array(new memory(16 * (this.values.length + 8)));
    larger.set(this.values);
    this.values = larger;
    this.block.values = larger;
  }
}
