import type { Layout } from "../core/layout.js";
import { preload } from "../core/preload.js";
import type { RowBlock } from "../core/row-block.js";
import { isSet } from "../core/sets.js";
import { type Categories, NO_CATEGORY, RARE_CATEGORY } from "./dense.js";
import type { Encoder } from "./encoder.js";
import { CATEGORY } from "./names.js";
import type { FeatureVector } from "./vector.js";

/** V8 would box the other number in a choice with `Number.NaN` that has never been taken. */
const MISSING = Number.NaN;

const NO_SLOTS: Int32Array = /* @__PURE__ */ new Int32Array(0);

/** A packed row begins with its target and its weight. */
const OUTCOME = 2;
/** Rows are packed a column at a time, in tiles that fit the first cache. The first is small, as its first row may not pack. */
const FIRST_TILE = 4;
const LONGEST_TILE = 64;

/** A field that has dense categories: its column or -1, and the slot of each code that has been met. */
interface CodedField {
  readonly column: number;
  readonly categories: Categories;
  slots: Int32Array;
}

/**
 * The encoder's work on rows whose features are dense already, or are rare categories beside dense ones. A dense category
 * goes from its code to its slot, and is never a string. It holds for one shape of block, and until the encoder gains a feature.
 */
export class BlockEncoder {
  /** How far apart the packed rows stand. */
  readonly stride: number;
  /** How many rows were last packed. */
  count = 0;
  private readonly layout: Layout;
  private readonly width: number;
  private readonly texts: readonly number[];
  private readonly words: readonly string[];
  private readonly size: number;
  /** Each dense number's column or -1, and the columns that mean nothing to it, and so must be empty. */
  private readonly numberColumns: Int32Array;
  private readonly otherColumns: number[];
  /** In the order in which a `Row` holds them. Their indicators come first in a packed row. */
  private readonly fields: CodedField[];
  /** Where a packed row says how many indicators follow. */
  private readonly indicators: number;
  /** Where the values of the first packed row begin in the block. */
  private origin = 0;
  /** 1 for each packed row that has a rare category. */
  private rare: Uint8Array = new Uint8Array(0);

  /** Each indicator is packed at `amount`. */
  constructor(
    private readonly encoder: Encoder,
    private block: RowBlock,
    private readonly amount: number,
  ) {
    const { layout, texts, words } = block;
    const { dense, worded } = encoder;
    const columns = new Map(layout.keys.map((key, column) => [key, column]));
    const isText = new Set(texts);
    const columnOf = (field: string, holdsText: boolean): number => {
      const column = columns.get(field) ?? -1;
      return isText.has(column) === holdsText ? column : -1;
    };
    const isCategorical = (field: string): boolean =>
      dense.numbers.get(field) < 0 && (encoder.declaredKind(field) === CATEGORY || worded?.has(field) === true);
    [this.layout, this.texts, this.words, this.size] = [layout, texts, words, dense.size];
    this.width = layout.keys.length;
    this.numberColumns = Int32Array.from(dense.numbers.names, (field) => columnOf(field, false));
    this.fields = dense.categorical.map((categories) => {
      const column = isCategorical(categories.field) ? columnOf(categories.field, true) : -1;
      return { column, categories, slots: NO_SLOTS };
    });
    this.fields.sort((a, b) => layout.find(a.categories.field) - layout.find(b.categories.field));
    const known = new Set([...this.numberColumns, ...this.fields.map(({ column }) => column)]);
    this.otherColumns = layout.identity.filter((column) => !known.has(column));
    this.indicators = OUTCOME + dense.numbers.size;
    const flags = dense.missingSlots.filter((slot) => slot > 0).length + dense.codes.length;
    this.stride = this.indicators + 1 + 2 * (this.fields.length + flags);
  }

  fits({ layout, texts, words }: RowBlock): boolean {
    return (
      layout === this.layout && texts === this.texts && words === this.words && this.size === this.encoder.dense.size
    );
  }

  /**
   * Writes up to `most` of a block's rows from `first` on to `rows`, as the kernel reads them. It stops before a row with
   * anything that is new or imputed.
   */
  pack(block: RowBlock, first: number, most: number, targets: Float64Array, rows: Float64Array): void {
    const { numberColumns, otherColumns, fields } = this;
    this.block = block;
    this.origin = block.offset + first * this.width;
    if (this.rare.length < most) this.rare = new Uint8Array(2 * most);
    this.count = most;
    for (let from = 0, tile = FIRST_TILE; from < this.count; from += tile, tile = Math.min(2 * tile, LONGEST_TILE)) {
      const planned = Math.min(from + tile, most);
      let to = planned;
      preload(block.values, (to - from) * this.width, this.placeOf(from, 0));
      for (let i = 0; i < otherColumns.length; i++) to = this.passEmpty(otherColumns[i], from, to);
      this.packOutcomes(first, targets, rows, from, to);
      for (let i = 0; i < fields.length; i++) to = this.packField(i, rows, from, to);
      for (let i = 0; i < numberColumns.length; i++) to = this.packNumber(i, rows, from, to);
      for (const { index, code, slot } of this.encoder.dense.codes) this.packCode(index, code, slot, rows, from, to);
      if (to < planned) this.count = to;
    }
  }

  /** How many of the packed rows from `first` on come before one with a rare category. */
  plainRows(first: number): number {
    const { rare, count } = this;
    let row = first;
    while (row < count && rare[row] === 0) row++;
    return row - first;
  }

  /** Fills `out` with a packed row's rare categories alone. */
  encodeRare(row: number, out: FeatureVector): void {
    const { block, encoder } = this;
    out.reset(this.size);
    for (const { column, categories, slots } of this.fields) {
      const code = this.valueAt(row, column);
      if (Number.isNaN(code) || (code >= 0 && code < slots.length && slots[code | 0] > 0)) continue;
      const word = block.word(code | 0);
      if (!categories.slots.has(word)) encoder.push(out, CATEGORY, categories.field, word);
    }
  }

  /** Counts the dense features of the first `count` packed rows. */
  learn(rows: Float64Array, count: number): void {
    const { fields, stride, indicators } = this;
    const { counts } = this.encoder.dense;
    if (stride === indicators + 1) return;
    const flagged = ({ flags }: Categories): number => counts[flags[NO_CATEGORY]] + counts[flags[RARE_CATEGORY]];
    // A field's rows are those that set neither of its flags.
    for (const { categories } of fields) categories.rows += count + flagged(categories);
    countIndicators(rows, indicators, stride, count, counts);
    for (const { categories } of fields) categories.rows -= flagged(categories);
  }

  // Each of these works on the rows from `from` to `to`. One that returns a row has stopped before it.

  private passEmpty(column: number, from: number, to: number): number {
    while (from < to && Number.isNaN(this.valueAt(from, column))) from++;
    return from;
  }

  private packOutcomes(first: number, targets: Float64Array, rows: Float64Array, from: number, to: number): void {
    const { stride, indicators, rare, block } = this;
    const { weights } = block;
    const firstWeight = block.first + first;
    const fields = this.fields.length;
    for (let row = from, at = from * stride; row < to; row++, at += stride) {
      rows[at] = targets[first + row];
      rows[at + 1] = weights[firstWeight + row];
      rows[at + indicators] = fields;
      rare[row] = 0;
    }
  }

  private packField(index: number, rows: Float64Array, from: number, to: number): number {
    const field = this.fields[index];
    const { column } = field;
    const place = this.indicators + 1 + 2 * index;
    for (; ; from++) {
      if (column >= 0) from = this.copySlots(column, field.slots, rows, place, from, to);
      if (from === to) return to;
      const slot = this.slotOf(field, this.valueAt(from, column), from);
      if (slot === 0) return from;
      rows[from * this.stride + place] = slot;
      rows[from * this.stride + place + 1] = this.amount;
    }
  }

  private packNumber(index: number, rows: Float64Array, from: number, to: number): number {
    const column = this.numberColumns[index];
    const missing = this.encoder.dense.missingSlots[index];
    for (; ; from++) {
      if (column >= 0) from = this.copyNumbers(column, rows, OUTCOME + index, from, to);
      if (from === to || missing === 0) return from;
      rows[from * this.stride + OUTCOME + index] = Number.NaN;
      this.indicate(rows, from, missing);
    }
  }

  // These two loops call nothing, so V8 keeps all that they need in registers.

  private copySlots(
    column: number,
    slots: Int32Array,
    rows: Float64Array,
    place: number,
    from: number,
    to: number,
  ): number {
    const { stride, width, amount } = this;
    const { values } = this.block;
    let source = this.placeOf(from, column);
    for (
      let at = (from * stride + place) | 0;
      from < to;
      from++, source = (source + width) | 0, at = (at + stride) | 0
    ) {
      const code = values[source];
      const index = code | 0;
      if (!(code >= 0) || index >= slots.length || slots[index] === 0) break;
      rows[at] = slots[index];
      rows[at + 1] = amount;
    }
    return from;
  }

  private copyNumbers(column: number, rows: Float64Array, place: number, from: number, to: number): number {
    const { stride, width } = this;
    const { values } = this.block;
    let source = this.placeOf(from, column);
    for (
      let at = (from * stride + place) | 0;
      from < to;
      from++, source = (source + width) | 0, at = (at + stride) | 0
    ) {
      const value = values[source];
      if (Number.isNaN(value)) break;
      rows[at] = value;
    }
    return from;
  }

  private packCode(index: number, code: number, slot: number, rows: Float64Array, from: number, to: number): void {
    const { stride } = this;
    for (let at = from * stride + OUTCOME + index; from < to; from++, at += stride) {
      if (rows[at] !== code) continue;
      rows[at] = Number.NaN;
      this.indicate(rows, from, slot);
    }
  }

  /** Where a packed row's cell stands in the block. */
  private placeOf(row: number, column: number): number {
    return (this.origin + row * this.width + column) | 0;
  }

  private valueAt(row: number, column: number): number {
    return column < 0 ? MISSING : this.block.values[this.placeOf(row, column)];
  }

  private indicate(rows: Float64Array, row: number, slot: number): void {
    const count = row * this.stride + this.indicators;
    const at = count + 1 + 2 * (rows[count]++ | 0);
    rows[at] = slot;
    rows[at + 1] = this.amount;
  }

  /** That of a category or of its field's flag, or 0 if the row needs the whole encoder. */
  private slotOf(field: CodedField, code: number, row: number): number {
    const { categories, slots } = field;
    if (Number.isNaN(code)) return categories.flags[NO_CATEGORY];
    const word = this.block.word(code | 0);
    const slot = categories.slots.get(word);
    if (slot === undefined) {
      this.rare[row] = 1;
      return categories.hasHashed || isSet(word) ? 0 : categories.flags[RARE_CATEGORY];
    }
    if (code >= slots.length) {
      field.slots = new Int32Array(2 * code + 1);
      field.slots.set(slots);
    }
    if (code >= 0) field.slots[code] = slot;
    return slot;
  }
}

function countIndicators(rows: Float64Array, first: number, stride: number, count: number, counts: number[]): void {
  for (let row = 0, start = first; row < count; row++, start += stride) {
    for (let at = start + 1, end = at + 2 * (rows[start] | 0); at < end; at += 2) counts[rows[at] | 0]++;
  }
}
