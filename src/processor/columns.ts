import { COUNT } from "../core/check.js";
import { type Field, type Fields, number, part, type Stored } from "../core/fields.js";
import { isQuantity } from "../core/numerals.js";
import type { Row } from "../core/row.js";
import type { Data } from "../core/state.js";
import { calendarNames } from "../features/dates.js";
import { columnOf } from "../features/names.js";
import { flattenRecord } from "../features/records.js";
import { type Column, type ColumnType, MAX_COLUMNS, parseSchema, type Schema } from "../io/schema.js";
import { type ColumnChange, ColumnWatch } from "../table/column-watch.js";
import { WINDOW } from "../table/column-window.js";
import { TableProfile } from "../table/table-profile.js";
import { LearnedColumns } from "./learned-columns.js";

/** A column that has left its usual range, and when that was last seen. */
export interface Change extends Pick<ColumnChange, "column" | "kind" | "amount" | "message"> {
  readonly time: number;
}

/** The first rows set what is usual. That is brought up to date each time the rows double, and at least this often. */
const FIRST_ROWS = 2 * WINDOW;
const LONGEST_ROUND = 100 * WINDOW;
/** A profile holds every range that it has seen, so it starts again after so many rows, or no fault could show twice. */
const MEMORY_ROWS = 200_000;
/** How long a change stays on the list, in milliseconds. */
const LISTED_FOR = 24 * 60 * 60 * 1000;

const PROFILE: Field<TableProfile> = {
  write: (profile) => profile.state(),
  read: (state, name) => TableProfile.restore(state.part(name)),
};
const SCHEMA: Field<Schema> = {
  write: (schema) => schema as unknown as Data,
  read: (state, name) => parseSchema(state.raw(name)),
};
const CHANGES: Field<Change[]> = {
  write: (changes) => changes.map((change) => ({ ...change })),
  read: (state, name) =>
    state.parts(name).map((change) => ({
      column: change.string("column"),
      kind: change.string("kind") as Change["kind"],
      amount: change.number("amount"),
      message: change.string("message"),
      time: change.number("time"),
    })),
};

/** The columns of an endless stream: their names and types, and which of them have lately changed. */
export class Columns implements Stored {
  schema: Schema;
  profile: TableProfile;
  /** The rows that `profile` has seen of this stream, and their count when the watch is next renewed. */
  rows = 0;
  due: number;
  listed: Change[] = [];
  learned: LearnedColumns = new LearnedColumns();
  private byName: Map<string, Column> = new Map();
  private watch: ColumnWatch | undefined = undefined;
  private readonly isFixed: boolean;

  /** A model from a table brings its columns, and what they held. Otherwise the stream shows both. */
  constructor(table?: { schema: Schema; profile: TableProfile | undefined }) {
    this.isFixed = table !== undefined;
    this.schema = parseSchema(table?.schema ?? { columns: [] });
    this.profile = table?.profile?.settled() ?? new TableProfile();
    this.due = table?.profile ? 0 : FIRST_ROWS;
  }

  /** Takes a row as the model read it, which it may rewrite, and the `features` that it came as. */
  add(row: Row, features: object, time: number): void {
    if (!this.isFixed) this.enrol(row, features);
    if (this.rows >= this.due) this.renew();
    this.profile.add(row, this.schema);
    this.watch?.add(row);
    if (++this.rows % WINDOW !== 0) return;
    for (const { column, kind, amount, message } of this.watch?.news(false) ?? []) {
      const others = this.changes(time).filter((change) => change.column !== column || change.kind !== kind);
      // The watch counts rows from its last renewal, which means nothing to a reader.
      this.listed = [
        ...others,
        { column, kind, amount, message: message.replace(/, from about row [\d,]+/, ""), time },
      ];
    }
  }

  /** Takes a row that was added before, and has now been learned. */
  learn(row: Row): void {
    if (this.isFixed) return;
    this.learned.rows++;
    for (let i = 0; i < row.names.length; i++) {
      const column = this.columnFor(row.names[i]);
      const value = valueAt(row, i);
      if (column !== undefined && value !== undefined) this.learned.count(column.name, value);
    }
  }

  changes(time: number): Change[] {
    return this.listed.filter((change) => time - change.time < LISTED_FOR);
  }

  fields(): Fields<Columns> {
    const counts = { rows: number(COUNT), due: number(COUNT) };
    return { schema: SCHEMA, profile: PROFILE, ...counts, listed: CHANGES, learned: part() };
  }

  restored(): void {
    this.byName = new Map(this.schema.columns.map((column) => [column.name, column]));
    if (this.due > FIRST_ROWS) this.watch = this.newWatch();
  }

  private renew(): void {
    this.watch = this.newWatch();
    if (this.rows >= MEMORY_ROWS) [this.profile, this.rows] = [new TableProfile(), 0];
    this.due = this.rows + (this.rows === 0 ? LONGEST_ROUND : Math.min(this.rows, LONGEST_ROUND));
  }

  private newWatch(): ColumnWatch {
    return new ColumnWatch(this.profile.settled(), this.schema.sparse === true, (row) => row as Row);
  }

  /** The column of a row's feature. A date's is known by its number of days, and its other parts have none. */
  private columnFor(feature: string): Column | undefined {
    const own = this.byName.get(feature);
    if (own !== undefined) return own;
    const date = this.byName.get(columnOf(feature));
    return date && feature === calendarNames(date.name).days ? date : undefined;
  }

  /** Lists the columns, and notes those that have come as dates or as true and false, which a row no longer shows. */
  private enrol(row: Row, features: object): void {
    const { names } = row;
    let given: Map<string, unknown> | undefined;
    const fields = (): Map<string, unknown> => (given ??= fieldsOf(features));
    for (let i = 0; i < names.length; i++) {
      const value = valueAt(row, i);
      if (value === undefined) continue;
      const name = names[i];
      const column = this.byName.get(name);
      if (column === undefined) {
        const whole = columnOf(name);
        if (whole === name || fields().has(name)) this.list(name, typeOf(fields().get(name), value));
        else if (this.byName.get(whole)?.type !== "date") this.list(whole, "date");
      } else if (column.type === "number" || column.type === "category") {
        const type = typeOf(features[name as keyof object], value);
        if (type !== "number") column.type = type;
      }
    }
  }

  private list(name: string, type: ColumnType): void {
    const known = this.byName.get(name);
    if (known !== undefined) known.type = type;
    else if (this.byName.size < MAX_COLUMNS) {
      const column = { name, type };
      this.byName.set(name, column);
      this.schema.columns.push(column);
    }
  }
}

/** Forms and database drivers send numbers as text, and a model learns them as numbers. This rewrites the row so. */
function valueAt(row: Row, position: number): number | string | undefined {
  const text = row.textAt(position);
  if (text !== undefined && isQuantity(text)) row.setAt(position, Number(text));
  return row.valueAt(position);
}

function typeOf(given: unknown, read: number | string): ColumnType {
  return typeof given === "boolean" ? "boolean" : typeof read === "string" ? "category" : "number";
}

function fieldsOf(features: object): Map<string, unknown> {
  const { names, values } = flattenRecord(features);
  return new Map(names.map((name, i) => [name, values[i]]));
}
