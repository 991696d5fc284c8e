/** Whether rows were sorted, so that their order is not that of time and would mislead a model. */
import { quote } from "../core/errors.js";
import { type Note, type Phrase, phrase } from "../core/phrase.js";
import type { Row } from "../core/row.js";
import { calendarNames } from "../features/dates.js";
import { orNothing, type Reopen } from "../io/reopen.js";
import { narrowed, type Schema } from "../io/schema.js";
import type { Table, TableLabel } from "../io/table.js";
import { ColumnOrder } from "./column-order.js";
import { LabelOrder } from "./label-order.js";

/** The columns are judged by so many rows. */
const MOST_ROWS = 100_000;
/** Fewer values, or values that are nearly all one, may stand in order by chance. */
export const LEAST_VALUES = 50;
export const LONGEST_RUN_SHARE = 0.95;
/** Categories that stand in runs shorter than this are IDs, of orders or visits. */
export const LEAST_GROUP = 10;
/** Sorted numbers that thin out do not start with so many equal ones. A rare flag does. */
const LONGEST_TIE = 200;
/** A clock may start over this often, as in one series after another. */
const CLOCK_REVERSALS = 0.02;
/** Variance over squared range. Evenly spread values have 1/12, and a bell curve 1/36 or less. */
const LEAST_EVEN_SPREAD = 1 / 24;
const TIME_NAME =
  /(?:^|[^a-z])(?:t|ts|at|when|epoch|step|tick|period|round|elapsed|(?:sec|second|minute|hour|week|month|quarter|year)s?)(?:[^a-z]|$)|time|date|days?(?:[^a-z]|$)/;

/** One column's values, in the order of the rows. */
class Course {
  readonly order = new ColumnOrder();
  private first = 0;
  private lastWord = "";
  private sum = 0;
  private squares = 0;
  private hasDigits = false;
  private readonly isNamedTime: boolean;

  constructor(
    readonly name: string,
    readonly feature: string,
  ) {
    this.isNamedTime = feature !== name || TIME_NAME.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase());
  }

  add(value: number | string): void {
    const { order, lastWord } = this;
    if (typeof value === "string") {
      this.lastWord = value.toLowerCase();
      this.hasDigits ||= /\d/.test(value);
      order.add(order.last + Number(this.lastWord > lastWord) - Number(this.lastWord < lastWord));
      return;
    }
    if (order.values === 0) this.first = value;
    order.add(value);
    this.sum += value - this.first;
    this.squares += (value - this.first) ** 2;
  }

  /** By its type or name, or because it starts with a year or a Unix time. */
  get looksLikeTime(): boolean {
    const { first, order } = this;
    return this.isNamedTime || (!order.hasFractions && first >= 1900 && first <= 2100) || first >= 1e9;
  }

  get isClock(): boolean {
    const { changes, reversals } = this.order;
    return this.looksLikeTime && changes > 0 && reversals <= CLOCK_REVERSALS * changes;
  }

  /** Whether later rows could still show it to be sorted. Phases and batches are numbered in order of time. */
  get isOpen(): boolean {
    const { reversals, changes, values, last } = this.order;
    const isRowNumber = values > LEAST_VALUES && changes === values - 1 && last - this.first === changes;
    const isConstant = this.lastWord === "" && values > LONGEST_TIE && changes === 0;
    return reversals === 0 && !this.looksLikeTime && !this.hasDigits && !isRowNumber && !isConstant;
  }

  /** Words in alphabetical order, or numbers that thin out as a sample's do. A clock or a running total rises evenly. */
  get isSorted(): boolean {
    const { values, changes, longestRun, last } = this.order;
    if (!this.isOpen || values < LEAST_VALUES || longestRun > LONGEST_RUN_SHARE * values || changes < 2) return false;
    if (this.lastWord !== "") return values >= LEAST_GROUP * (changes + 1);
    const variance = this.squares / values - (this.sum / values) ** 2;
    return variance < LEAST_EVEN_SPREAD * (last - this.first) ** 2;
  }
}

class RowOrder {
  private readonly classes: LabelOrder | undefined;
  private readonly target: Course | undefined;
  private columns: Course[];
  private rows = 0;

  constructor({ task, target = "", columns, sparse, by }: Schema) {
    // With a model for each key, the order within a key is what counts.
    const features = sparse || by !== undefined ? [] : columns;
    this.classes = task === "regression" ? undefined : new LabelOrder(false);
    this.target = task === "regression" && by === undefined ? new Course(target, target) : undefined;
    this.columns = features
      .filter(({ type }) => type === "number" || type === "category" || type === "date")
      .map(({ name, type }) => new Course(name, type === "date" ? calendarNames(name).days : name));
  }

  /** The columns that may yet be sorted, or be a clock. */
  get names(): string[] {
    return this.columns.map(({ name }) => name);
  }

  /** False once no later row can change the answer. */
  add(row: Row, label: TableLabel): boolean {
    this.classes?.add(label);
    const mayBeGrouped = this.classes?.hasFewRuns() === true;
    if (++this.rows > MOST_ROWS) return mayBeGrouped;
    this.target?.add(label as number);
    for (const column of this.columns) {
      const position = row.layout.find(column.feature);
      const value = position < 0 ? undefined : row.valueAt(position);
      if (value !== undefined) column.add(value);
    }
    this.columns = this.columns.filter((column) => column.isOpen || column.looksLikeTime);
    return mayBeGrouped || this.target?.isOpen === true || this.columns.some(({ isOpen }) => isOpen);
  }

  key(): string | undefined {
    if (this.classes?.isSorted()) return "their class";
    if (this.columns.some(({ isClock }) => isClock)) return undefined;
    const sorted = [this.target, ...this.columns].find((column) => column?.isSorted);
    return sorted && quote(sorted.name);
  }
}

/** Gives `order` a table's rows. False if it stopped early, because they are in no order. */
async function follow(table: Table, order: RowOrder): Promise<boolean> {
  for await (const batch of table.batches()) {
    while (batch.next()) if (batch.label !== undefined && !order.add(batch.row, batch.label)) return false;
  }
  return true;
}

/**
 * Why a table that is yet to be read should be shuffled: its rows are sorted, and plainly not by time. Rows in no order
 * show it in the table's first block. Only if they do not is the input opened again, for the columns still in doubt.
 */
export async function reasonToShuffle(table: Table, reopen: Reopen, remedy: Phrase): Promise<Note | undefined> {
  const first = new RowOrder(table.schema);
  const preview = await table.preview?.();
  if (preview !== undefined && !(await follow(preview, first))) return undefined;
  const schema = narrowed(table.schema, first.names);
  const order = new RowOrder(schema);
  const read = await reopen(schema)
    .then((again) => follow(again, order))
    .catch(orNothing);
  const key = read === undefined ? undefined : order.key();
  if (key === undefined) return undefined;
  const done = `The rows are sorted by ${key}, so they are learned in a random order.`;
  return { code: "shuffled", phrase: phrase`${done} If their order is that of time, ${remedy}.` };
}
