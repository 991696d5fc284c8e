import { COUNT } from "../core/check.js";
import { fill, stateOf } from "../core/fields.js";
import type { Layout } from "../core/layout.js";
import type { Row } from "../core/row.js";
import type { Snapshot, State } from "../core/state.js";
import type { ColumnType, Schema } from "../io/schema.js";
import { ColumnProfile } from "./column-profile.js";
import { isProfiled, WINDOW } from "./column-window.js";

const MOST_COLUMNS = 2048;
/** The feature that stands for a date column. */
const DAYS = /:days$/;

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

  /** Whether `add` will look at the next row. */
  get wantsRow(): boolean {
    return isProfiled(this.rows);
  }

  /** Counts up to `most` of the next rows, for as long as `add` would not look at them. Tells how many. */
  pass(most: number): number {
    let count = 0;
    while (count < most && !isProfiled(this.rows + count)) count += WINDOW - ((this.rows + count) % WINDOW);
    this.rows += Math.min(count, most);
    return Math.min(count, most);
  }

  add(row: Row, schema: Schema): void {
    if (!isProfiled(this.rows++)) return;
    if (row.layout !== this.layout) {
      this.layout = row.layout;
      this.atPositions = row.names.map((name) => this.columns.get(name) ?? this.enrol(name, schema));
    }
    const { atPositions } = this;
    for (let i = 0; i < atPositions.length; i++) {
      const column = atPositions[i];
      if (column === undefined) continue;
      const value = row.values[i];
      const word = Number.isNaN(value) ? row.textAt(i) : undefined;
      if (word !== undefined) column.addWord(word, this.rows);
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
