/** Sorts a table's rows into series. They are all kept, as only the last rows show which columns are known ahead. */

import { InputError } from "../../core/errors.js";
import type { Table } from "../../io/table.js";
import type { TimeReader } from "../../io/time-reader.js";
import type { Entries } from "../../models/forecast/columns.js";
import type { SeriesRow } from "./one-series.js";
import type { TimeColumn } from "./time-column.js";

export interface SeriesRows {
  /** Oldest first. */
  readonly rows: SeriesRow[];
  /** How many of them are the past. The rest come after the last value, and describe the future. */
  readonly past: number;
  readonly isReversed: boolean;
}

/** By key. */
export type SeriesInput = ReadonlyMap<string, SeriesRows>;

const NO_ENTRIES: Entries = [];

function arranged(rows: SeriesRow[]): SeriesRows {
  const falls = rows.filter((row, i) => i > 0 && row.wall < rows[i - 1].wall).length;
  // A newest-first file rises only where the clock was put back.
  const isReversed = falls >= 2 && falls > 0.9 * (rows.length - 1);
  if (isReversed) rows.reverse();
  let past = rows.length;
  while (past > 0 && Number.isNaN(rows[past - 1].value)) past--;
  return { rows, past, isReversed };
}

/** Reads a table whose first kept column is `time`. `onBatch` is told how many rows have been read. */
export async function readSeries(
  table: Table,
  time: TimeColumn,
  onBatch: (rows: number) => void,
): Promise<SeriesInput> {
  const { by } = table.schema;
  const byKey = new Map<string, SeriesRow[]>();
  let reader: TimeReader | undefined;
  const dates = (): TimeReader => {
    reader ??= table.timeReader(0, time.order);
    return reader;
  };
  let count = 0;
  for await (const batch of table.batches()) {
    while (batch.next()) {
      try {
        const { wall, offset } = time.read(batch.kept[0], dates);
        const all = batch.row.entries();
        const key = String(all.find(([name]) => name === by)?.[1] ?? "");
        const others = all.filter(([name]) => name !== by);
        const entries = others.length > 0 ? others : NO_ENTRIES;
        const rows = byKey.get(key) ?? [];
        byKey.set(key, rows);
        rows.push({ line: batch.line, wall, offset, value: Number(batch.label), entries });
        count++;
      } catch (error) {
        // An open order of day and month is the whole column's fault, and skipping rows would not cure it.
        if (error instanceof InputError && error.code === "ambiguous-date") throw error;
        batch.reject(error);
      }
    }
    onBatch(count);
  }
  return new Map([...byKey].map(([key, rows]) => [key, arranged(rows)]));
}

/** The columns that have a value in a row of the future. */
export function columnsAhead(series: Iterable<SeriesRows>): string[] {
  const future = [...series].flatMap(({ rows, past }) => rows.slice(past));
  return [...new Set(future.flatMap(({ entries }) => entries.map(([name]) => name)))];
}
