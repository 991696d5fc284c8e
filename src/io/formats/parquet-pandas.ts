/** What pandas notes in a Parquet file about columns that it stores as plain numbers. */

import type { FileMetaData } from "hyparquet";
import { DAY_MS } from "../../features/dates.js";

export interface PandasColumn {
  readonly isCategorical: boolean;
  /** Whether it is the whole of the table's index. */
  readonly isIndex: boolean;
  /** For a column of periods, which are stored as counts from 1970: when each starts. */
  readonly period: ((count: number | bigint) => string) | undefined;
}

const MILLISECONDS: Readonly<Record<string, number>> = { h: 3.6e6, H: 3.6e6, min: 6e4, T: 6e4, s: 1e3, S: 1e3 };
const WEEK_ENDS = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];

function periodStarts(unit: string, anchor: string): ((count: number) => string) | undefined {
  const clock = (time: number): string => new Date(time).toJSON()?.slice(0, 19) ?? String(time);
  const day = (days: number): string => clock(days * DAY_MS).slice(0, 10);
  if (unit === "Y" || unit === "A") return (years) => `${1970 + years}-01`;
  if (unit === "Q") return (quarters) => `${1970 + Math.floor(quarters / 4)}Q${(quarters & 3) + 1}`;
  if (unit === "M") return (months) => clock(Date.UTC(1970, months)).slice(0, 7);
  if (unit === "W") return (weeks) => day(7 * weeks + WEEK_ENDS.indexOf(anchor) - 10);
  // 1970 began on a Thursday, three working days into its week.
  if (unit === "B") return (days) => day(days + 2 * Math.floor((days + 3) / 5));
  if (unit === "D") return day;
  return Object.hasOwn(MILLISECONDS, unit) ? (count) => clock(count * MILLISECONDS[unit]) : undefined;
}

function periodOf(type: unknown): PandasColumn["period"] {
  const [, unit = "", anchor = "SUN"] = /^period\[\d*(\w+)(?:-(\w+))?\]$/.exec(String(type)) ?? [];
  const start = periodStarts(unit, anchor);
  // The least 64-bit number stands for no time.
  return start && ((count): string => (Number.isSafeInteger(Number(count)) ? start(Number(count)) : ""));
}

/** By the columns' stored names. A note that cannot be understood says nothing, as the file is whole without it. */
export function pandasColumns({ key_value_metadata: entries = [] }: FileMetaData): Map<string, PandasColumn> {
  try {
    const { columns, index_columns: index } = JSON.parse(entries.find(({ key }) => key === "pandas")?.value ?? "");
    return new Map(
      (columns as Record<string, string>[]).map(({ field_name: name, pandas_type: type, numpy_type: stored }) => [
        name,
        {
          isCategorical: type === "categorical",
          isIndex: index.length === 1 && index[0] === name,
          period: periodOf(stored),
        },
      ]),
    );
  } catch {
    return new Map();
  }
}
