/** Sorts a table's rows into series. They are all kept, as they may come in any order. */
import { InputError } from "../../core/errors.js";
import { isQuantity } from "../../core/numerals.js";
import { packSet } from "../../core/sets.js";
import { Missing } from "../../io/cells/missing.js";
import type { TableOptions } from "../../io/options.js";
import { locate } from "../../io/problems.js";
import type { Table } from "../../io/table.js";
import { type Entries, NO_ENTRIES } from "../../models/forecast/covariates.js";
import { mistypedTimes } from "./mistyped.js";
import type { Stamp, TimeColumn } from "./time-column.js";
import { timeJoiner } from "./time-parts.js";

export interface FileRow extends Stamp {
  readonly line: number;
  /** NaN if it is missing. */
  readonly value: number;
  readonly entries: Entries;
  /** The cell of the column that is counted, which may tell it from rows that are otherwise alike. It is never saved. */
  readonly counted?: string;
  /** A hash of the cells that identify an order. */
  readonly id?: string;
  /** Whether it stands for a step that had no order. */
  readonly isQuiet?: boolean;
}

export const hasValue = ({ value }: FileRow): boolean => !Number.isNaN(value);

/** Each key's rows, in the file's order. */
export type SeriesInput = ReadonlyMap<string, readonly FileRow[]>;

export interface SeriesReading {
  readonly options: TableOptions;
  /** Whether the step is said to be a week. */
  readonly isWeekly: boolean;
  /** Whether the last kept column is one that is only counted, where it is not blank. */
  readonly isCounted: boolean;
  /** The latest times that a saved model has had, from which a short file's may stand apart. */
  readonly earlier: readonly Stamp[];
  onBatch(rows: number): void;
}

type Draft = { -readonly [Name in keyof FileRow]: FileRow[Name] };

/** The reader has settled that such a text is a category, so the model must not take it for a number. */
const asCategory = ([name, value]: Entries[number]): Entries[number] =>
  typeof value === "string" && isQuantity(value) ? [name, packSet([value])] : [name, value];

/** The rows, each with the number of its cell of time in place of the time, and the different cells. */
async function readRows(
  table: Table,
  time: TimeColumn,
  { options, isCounted, onBatch }: SeriesReading,
): Promise<[Map<string, Draft[]>, string[]]> {
  const { by, target } = table.schema;
  const [byKey, cells] = [new Map<string, Draft[]>(), new Map<string, number>()];
  const join = timeJoiner(time.columns);
  const missing = new Missing(options);
  let count = 0;
  for await (const batch of table.batches()) {
    for (; batch.next(); count++) {
      const cell = join(isCounted ? batch.kept.slice(0, -1) : batch.kept);
      if (!cells.has(cell)) cells.set(cell, cells.size);
      const all = batch.row.entries();
      const key = String(all.find(([name]) => name === by)?.[1] ?? "");
      const others = all.filter(([name]) => name !== by);
      const entries = others.length > 0 ? others.map(asCategory) : NO_ENTRIES;
      const rows = byKey.get(key) ?? [];
      byKey.set(key, rows);
      // With no target, it is the rows that are counted.
      const counted = isCounted ? batch.kept[batch.kept.length - 1].trim() : undefined;
      const isBlank = counted !== undefined && missing.word(counted);
      const value = target === undefined ? (isBlank ? Number.NaN : 1) : Number(batch.label);
      const row = { line: batch.line, wall: cells.get(cell) as number, offset: undefined, value, entries };
      rows.push(counted === undefined || isBlank ? row : { ...row, counted });
    }
    onBatch(count);
  }
  return [byKey, [...cells.keys()]];
}

function attempt<Result>(action: () => Result): Result | InputError {
  try {
    return action();
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

/** Rejects the rows that have a fault, in the file's order, and takes them out. */
export function rejectFaulty(
  table: Table,
  byKey: Map<string, readonly FileRow[]>,
  faultOf: (row: FileRow, key: string) => InputError | undefined,
): void {
  const faulty = [...byKey].flatMap(([key, rows]) =>
    rows.filter((row) => faultOf(row, key)).map((row) => ({ key, row })),
  );
  faulty.sort((a, b) => a.row.line - b.row.line);
  for (const { key, row } of faulty) table.rejectAt(faultOf(row, key), row.line, []);
  for (const [key, rows] of faulty.length > 0 ? byKey : []) {
    const good = rows.filter((row) => !faultOf(row, key));
    if (good.length > 0) byKey.set(key, good);
    else byKey.delete(key);
  }
}

/** Reads a table whose kept columns are the time's. What the times mean is settled once all have been seen. */
export async function readSeries(table: Table, time: TimeColumn, reading: SeriesReading): Promise<SeriesInput> {
  const { options, isWeekly } = reading;
  const [byKey, cells] = await readRows(table, time, reading);
  // An open order of day and month is the whole column's fault, and skipping rows would not cure it.
  const open = attempt(() => time.survey(cells, options, isWeekly));
  if (open instanceof InputError) throw locate(open, { file: options.name });
  const stamps = cells.map((cell) => attempt(() => time.read(cell, options)));
  rejectFaulty(table, byKey, ({ wall }) => (stamps[wall] instanceof InputError ? stamps[wall] : undefined));
  for (const rows of byKey.values()) for (const row of rows) Object.assign(row, stamps[row.wall]);
  const mistyped = mistypedTimes([...byKey.values(), reading.earlier], time);
  if (mistyped.size > 0) rejectFaulty(table, byKey, (row) => mistyped.get(row));
  return byKey;
}

/** The time of the last row that has a value. Later rows describe the future. */
export function endOf(rows: readonly FileRow[]): number {
  return rows.reduce((end, { wall, value }) => (Number.isNaN(value) ? end : Math.max(end, wall)), -Infinity);
}

/** The columns that have a value in a row of the future. Series that `endTogether` have none before the file's end. */
export function columnsAhead(input: SeriesInput, endTogether: boolean): string[] {
  const future = (endTogether ? [[...input.values()].flat()] : [...input.values()]).flatMap((rows) => {
    const end = endOf(rows);
    return rows.filter(({ wall }) => wall > end);
  });
  return [...new Set(future.flatMap(({ entries }) => entries.map(([name]) => name)))];
}
