import { COUNT } from "../core/check.js";
import { fill, stateOf } from "../core/fields.js";
import type { Layout } from "../core/layout.js";
import type { Row } from "../core/row.js";
import type { RowBlock } from "../core/row-block.js";
import type { Snapshot, State } from "../core/state.js";
import type { ColumnType, Schema } from "../io/schema.js";
import { ColumnProfile, hashCategory } from "./column-profile.js";
import { nextProfiled, WINDOW } from "./column-window.js";

const MOST_COLUMNS = 2048;
/** The feature that stands for a date column. */
const DAYS = /:days$/;

/** The first words of an input are its common ones, and their hashes are worth keeping. */
const REMEMBERED_WORDS = 4096;

function addNumbers(column: ColumnProfile, values: Float64Array, at: number, width: number, count: number): void {
  for (let i = 0; i < count; i++, at += width) if (!Number.isNaN(values[at])) column.addNumber(values[at]);
}

/** What a table's columns held while it was learned, in bounded memory. */
export class TableProfile {
  /** By the name of the feature in a row. */
  readonly columns = new Map<string, ColumnProfile>();
  private rows = 0;
  /** The rows of the open window, and `rows` when the last one closed. */
  private open = 0;
  private closedAt = 0;
  private layout: Layout | undefined = undefined;
  private atPositions: (ColumnProfile | undefined)[] = [];
  private types = new Map<string, ColumnType>();
  private words: readonly string[] = [];
  private hashes: number[] = [];

  /** Whether `add` will look at the next row. */
  get wantsRow(): boolean {
    return nextProfiled(this.rows) === this.rows;
  }

  /** `add` for a block's first rows. */
  addBlock(block: RowBlock, count: number, schema: Schema): void {
    const start = this.rows;
    for (this.rows = nextProfiled(start); this.rows < start + count; this.rows = nextProfiled(this.rows)) {
      const left = WINDOW - Math.max(this.open, this.rows % WINDOW);
      this.addRun(block, this.rows - start, Math.min(start + count - this.rows, left), schema);
    }
    this.rows = start + count;
  }

  add(row: Row, schema: Schema): void {
    const { wantsRow } = this;
    this.rows++;
    if (!wantsRow) return;
    const atPositions = this.columnsOf(row.layout, schema);
    for (let i = 0; i < atPositions.length; i++) {
      const column = atPositions[i];
      if (column === undefined) continue;
      const value = row.values[i];
      const word = Number.isNaN(value) ? row.textAt(i) : undefined;
      if (word !== undefined) column.addWord(hashCategory(word), this.rows);
      else if (!Number.isNaN(value)) column.addNumber(value);
    }
    if (++this.open === WINDOW) this.close();
  }

  /** A copy for a watch to compare with. It holds no row's cell, so a frozen model may carry it. */
  settled(): TableProfile {
    const { rows, open, closedAt } = this;
    const copy = new TableProfile();
    copy.rows = rows;
    copy.closedAt = rows;
    // The shares of a few last rows would widen the range by chance alone.
    const openRows = open >= WINDOW / 2 || closedAt === 0 ? open : 0;
    for (const [name, column] of this.columns) copy.columns.set(name, column.summary(openRows, closedAt / rows));
    return copy;
  }

  /** What the tables of several models held between them, in `distinctRows` rows. */
  static pooled(profiles: readonly TableProfile[], distinctRows: number): TableProfile {
    const pool = new TableProfile();
    const share = Math.min(1, distinctRows / profiles.reduce((sum, { rows }) => sum + rows, 0) || 0);
    for (const { columns, rows } of profiles) {
      pool.rows += Math.round(share * rows);
      for (const [feature, column] of columns) {
        if (!pool.columns.has(feature) && pool.columns.size < MOST_COLUMNS) {
          pool.columns.set(feature, new ColumnProfile(column.name, column.hasValues));
        }
        pool.columns.get(feature)?.absorb(column, share);
      }
    }
    pool.closedAt = pool.rows;
    for (const [feature, column] of pool.columns) {
      if (profiles.some(({ columns }) => !columns.has(feature))) column.mostMissing = 1;
    }
    return pool;
  }

  /** Rows of one window, a column at a time. */
  private addRun(block: RowBlock, first: number, count: number, schema: Schema): void {
    const { layout, texts, values } = block;
    const atPositions = this.columnsOf(layout, schema);
    const isText = new Set(texts);
    const width = layout.keys.length;
    for (let index = 0, at = block.offset + first * width; index < width; index++, at++) {
      const column = atPositions[layout.positions[index]];
      if (column === undefined) continue;
      if (isText.has(index)) this.addWords(column, block, at, width, count);
      else addNumbers(column, values, at, width, count);
    }
    this.rows += count;
    this.open += count;
    if (this.open === WINDOW) this.close();
  }

  /** `hashCategory` of one of a block's words. */
  private hashOf(block: RowBlock, code: number): number {
    if (code < 0 || code >= REMEMBERED_WORDS) return hashCategory(block.word(code));
    if (block.words !== this.words) [this.words, this.hashes] = [block.words, []];
    while (this.hashes.length <= code) this.hashes.push(hashCategory(block.words[this.hashes.length]));
    return this.hashes[code];
  }

  /** Every `width`th of a block's values from `at` on, for the rows that follow `this.rows`. */
  private addWords(column: ColumnProfile, block: RowBlock, at: number, width: number, count: number): void {
    for (let i = 1; i <= count; i++, at += width) {
      const code = block.values[at];
      if (!Number.isNaN(code)) column.addWord(this.hashOf(block, code | 0), this.rows + i);
    }
  }

  private columnsOf(layout: Layout, schema: Schema): readonly (ColumnProfile | undefined)[] {
    if (layout !== this.layout) {
      this.layout = layout;
      this.atPositions = layout.names.map((name) => this.columns.get(name) ?? this.enrol(name, schema));
    }
    return this.atPositions;
  }

  private enrol(feature: string, { columns }: Schema): ColumnProfile | undefined {
    if (this.columns.size === MOST_COLUMNS) return undefined;
    if (this.types.size !== columns.length) this.types = new Map(columns.map(({ name, type }) => [name, type]));
    const name = this.types.has(feature) ? feature : feature.replace(DAYS, "");
    if (!this.types.has(name)) return undefined;
    const column = new ColumnProfile(name, name === feature && this.types.get(name) !== "text");
    // It was missing until now.
    if (this.closedAt > 0) column.mostMissing = 1;
    this.columns.set(feature, column);
    return column;
  }

  private close(): void {
    for (const column of this.columns.values()) column.close(this.open, this.closedAt / this.rows);
    this.open = 0;
    this.closedAt = this.rows;
  }

  state(): Snapshot["state"] {
    const { rows, open, closedAt } = this;
    const columns = [...this.columns].map(([feature, column]) => {
      return { feature, name: column.name, hasValues: column.hasValues, ...stateOf(column) };
    });
    return { rows, open, closedAt, columns };
  }

  static restore(state: State): TableProfile {
    const profile = new TableProfile();
    for (const field of ["rows", "open", "closedAt"] as const) profile[field] = state.number(field, COUNT);
    state.expect("open", profile.open < WINDOW, "fewer than a window's rows");
    for (const column of state.parts("columns")) {
      profile.columns.set(
        column.string("feature"),
        fill(new ColumnProfile(column.string("name"), column.boolean("hasValues")), column),
      );
    }
    state.expect("columns", profile.columns.size === state.list("columns").length, "of different features");
    return profile;
  }
}
