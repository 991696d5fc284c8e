import { MAX_MAGNITUDE, refuse } from "./check.js";
import { type ArrowVector, type Columns, columnsOf } from "./columns.js";
import type { Engine } from "./engine.js";
import { InputError, located, quote } from "./errors.js";
import type { Label } from "./labels.js";
import { Layout } from "./layout.js";
import { borrowRow, type Flattens, type RawRow, type Row, returnRow } from "./row.js";
import type { Scoreboard } from "./scoreboard.js";
import type { Scores } from "./scores.js";

/** Rows of numbers, one after another: row i has `values[i * columns.length + j]` under `columns[j]`. NaN is missing. */
export interface Matrix {
  readonly columns: readonly string[];
  readonly values: ArrayLike<number>;
}

/** Many rows, in any of the forms that programs have them in. */
export type Rows = readonly RawRow[] | Matrix | Columns;

/** A label for each row: an array, a typed array or an Arrow column. */
export type Labels<Target> = ArrayLike<Target | bigint> | ArrowVector;

/** Learns the usual rows of a list by the block, with the very result of `scoreAndLearn` on each. */
export interface ListLearner {
  /** Takes in all the rows before any is learned, and has `verify` check each that is not like an earlier one. */
  gather(many: ManyRows, weights: ArrayLike<number> | undefined, verify: (row: Row, index: number) => void): void;
  /** Learns rows from this one on, and returns the first that it leaves to the general way. */
  takeFrom(first: number): number;
}

/** An entry point may supply this. Without it a list is learned row by row, and a bundle is smaller. */
export const lists: {
  learnerFor?(engine: Engine, labels: ArrayLike<Label>, board: Scoreboard, scores: Scores): ListLearner | undefined;
} = {};

export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
}

/** Refuses a list that has not one item for each row. */
export function checkLength(name: string, list: unknown, count: number): void {
  if (!isList(list)) refuse(name, list, "an array with an item for each row");
  if (list.length === count) return;
  throw new InputError(`${name} must have an item for each row: ${count}, not ${list.length}.`, {
    code: "wrong-length",
  });
}

/** Reads the rows of a `learnMany` or a `predictMany`, in any form. */
export class ManyRows {
  readonly count: number;
  readonly records: readonly object[] | undefined = undefined;
  /** A list for each column, or else the values of a matrix. */
  private readonly lists: readonly ArrayLike<unknown>[] | undefined = undefined;
  readonly values: ArrayLike<unknown> = [];
  private readonly layout: Layout = Layout.of([]);

  constructor(
    private readonly model: Flattens,
    rows: Rows,
  ) {
    if (Array.isArray(rows)) {
      this.records = rows;
      this.count = rows.length;
      return;
    }
    const { columns, values } = Object(rows) as Matrix;
    if (!Array.isArray(columns) || !isList(values)) {
      const entries = columnsOf(Object(rows));
      if (!isList(entries[0]?.[1]))
        refuse("The rows", rows, "an array of rows, an object of columns, or { columns, values }");
      this.count = entries[0][1].length;
      for (const [name, list] of entries) checkLength(`The column ${quote(name)}`, list, this.count);
      this.layout = Layout.of(entries.map(([name]) => name));
      this.lists = entries.map(([, list]) => list);
      return;
    }
    if (columns.length === 0 || columns.some((name) => typeof name !== "string")) {
      refuse("columns", columns, "a list of one or more names");
    }
    if (values.length % columns.length !== 0) {
      throw new InputError(`${values.length} values do not fill rows of ${columns.length} columns.`, {
        code: "wrong-length",
      });
    }
    this.layout = Layout.of(columns);
    this.values = values;
    this.count = values.length / columns.length;
  }

  /** Hands `use` each row in turn, and says in which row an error lies. It skips those that `list` takes. */
  forEach(use: (row: Row, index: number) => void, list?: Pick<ListLearner, "takeFrom">): void {
    const { records, count, model } = this;
    const row = borrowRow();
    let index = 0;
    try {
      for (; ; index++) {
        if (list) index = list.takeFrom(index);
        if (index === count) break;
        if (records === undefined) this.readCells(index, row);
        else row.readFor(model, records[index]);
        use(row, index);
      }
    } catch (error) {
      throw located(error, `Row ${index + 1}`, { row: index + 1 });
    } finally {
      returnRow();
    }
  }

  private readCells(index: number, row: Row): void {
    const { values, lists, layout } = this;
    const { positions } = layout;
    row.reset(layout);
    const into = row.values;
    for (let column = 0, at = index * positions.length; column < positions.length; column++, at++) {
      const value = lists ? lists[column][index] : values[at];
      if (typeof value === "number" && Math.abs(value) <= MAX_MAGNITUDE) {
        into[positions[column]] = value;
      } else if (lists && Object(value) === value) {
        row.readFor(this.model, new Map(layout.keys.map((name, i) => [name, lists[i][index]])));
        return;
      } else {
        row.setAt(positions[column], value);
      }
    }
  }
}
