import type { Layout } from "../core/layout.js";
import type { RowBlock } from "../core/row-block.js";
import { type Categories, NO_CATEGORY } from "./dense.js";
import type { Encoder } from "./encoder.js";
import { CATEGORY } from "./names.js";

/** V8 would box the other number in a choice with `Number.NaN` that has never been taken. */
const MISSING = Number.NaN;

const NO_SLOTS: Int32Array = /* @__PURE__ */ new Int32Array(0);

/** A field that has dense categories: its column or -1, and the slot of each code that has been met. */
interface CodedField {
  readonly column: number;
  readonly categories: Categories;
  slots: Int32Array;
}

/**
 * The encoder's work on rows whose features are all dense already. A category goes from its code to its slot, and is
 * never a string. It holds for one shape of block, and until the encoder gains a feature.
 */
export class BlockEncoder {
  /** The most numbers that `pack` writes for a row. */
  readonly longestRow: number;
  private readonly layout: Layout;
  private readonly texts: readonly number[];
  private readonly words: readonly string[];
  private readonly size: number;
  /** Each dense number's column or -1, and the columns that mean nothing to it, and so must be empty. */
  private readonly numberColumns: Int32Array;
  private readonly otherColumns: number[];
  private readonly fields: CodedField[];

  constructor(
    private readonly encoder: Encoder,
    { layout, texts, words }: RowBlock,
  ) {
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
    this.numberColumns = Int32Array.from(dense.numbers.names, (field) => columnOf(field, false));
    this.fields = dense.categorical.map((categories) => {
      const column = isCategorical(categories.field) ? columnOf(categories.field, true) : -1;
      return { column, categories, slots: NO_SLOTS };
    });
    const known = new Set([...this.numberColumns, ...this.fields.map(({ column }) => column)]);
    this.otherColumns = layout.identity.filter((column) => !known.has(column));
    this.longestRow = 3 * dense.numbers.size + 2 * this.fields.length + 1;
  }

  fits({ layout, texts, words }: RowBlock): boolean {
    return (
      layout === this.layout && texts === this.texts && words === this.words && this.size === this.encoder.dense.size
    );
  }

  /**
   * Writes a block's rows from `first` on to `rows`, as the kernel reads them, each after a `gap`, and with each indicator
   * at `amount`. It stops before a row with anything that is new, imputed or in the tail, and tells how many it wrote.
   */
  pack(block: RowBlock, first: number, count: number, rows: Float64Array, gap: number, amount: number): number {
    const { values, offset } = block;
    const { numberColumns, otherColumns, fields } = this;
    const { missingSlots, codes } = this.encoder.dense;
    const width = this.layout.keys.length;
    const numbers = numberColumns.length;
    for (let row = 0, from = offset + first * width, end = 0; row < count; row++, from += width) {
      const start = end + gap;
      const pairs = start + numbers + 1;
      end = pairs;
      for (let i = 0; i < otherColumns.length; i++) if (!Number.isNaN(values[from + otherColumns[i]])) return row;
      for (let i = 0; i < numbers; i++) {
        const column = numberColumns[i];
        const value = column < 0 ? MISSING : values[from + column];
        rows[start + i] = value;
        if (!Number.isNaN(value)) continue;
        if (missingSlots[i] === 0) return row;
        rows[end++] = missingSlots[i];
        rows[end++] = amount;
      }
      for (let i = 0; i < codes.length; i++) {
        if (rows[start + codes[i].index] !== codes[i].code) continue;
        rows[start + codes[i].index] = Number.NaN;
        rows[end++] = codes[i].slot;
        rows[end++] = amount;
      }
      for (let i = 0; i < fields.length; i++, end += 2) {
        const { column, slots } = fields[i];
        const code = column < 0 ? MISSING : values[from + column];
        let slot = code >= 0 && code < slots.length ? slots[code | 0] : 0;
        if (slot === 0) slot = this.slotOf(code, fields[i]);
        if (slot === 0) return row;
        rows[end] = slot;
        rows[end + 1] = amount;
      }
      rows[pairs - 1] = (end - pairs) >> 1;
    }
    return count;
  }

  /** `Encoder.learn` for the first `count` rows that were packed, each after `gap` other numbers. */
  learn(rows: Float64Array, count: number, gap: number): void {
    const { encoder, fields } = this;
    const { counts, size, numbers } = encoder.dense;
    encoder.rows += count;
    if (size === numbers.size + 1) return;
    // A field's rows are those that do not set its flag.
    for (const { categories } of fields) categories.rows += count + counts[categories.flags[NO_CATEGORY]];
    for (let row = 0, at = 0; row < count; row++) {
      at += gap + numbers.size + 1;
      for (const end = at + 2 * rows[at - 1]; at < end; at += 2) counts[rows[at] | 0]++;
    }
    for (const { categories } of fields) categories.rows -= counts[categories.flags[NO_CATEGORY]];
  }

  /** 0 for a category that is not dense. */
  private slotOf(code: number, field: CodedField): number {
    const { categories, slots } = field;
    if (Number.isNaN(code)) return categories.flags[NO_CATEGORY];
    const slot = code < 0 ? 0 : (categories.slots.get(this.words[code]) ?? 0);
    if (slot === 0) return 0;
    if (code >= slots.length) {
      field.slots = new Int32Array(2 * code + 1);
      field.slots.set(slots);
    }
    field.slots[code] = slot;
    return slot;
  }
}
