/** Keeps IDs and free text out of a forecaster. They tell it nothing, and it would save them with its rows. */
import { type Fields, names, optional, type Stored } from "../../core/fields.js";
import { isSet, membersOf } from "../../core/sets.js";
import type { Schema } from "../../io/schema.js";
import { DAY } from "../../models/forecast/calendar.js";
import { type Entries, NO_ENTRIES } from "../../models/forecast/covariates.js";
import { type FileRow, hasValue, type SeriesInput } from "./read-series.js";

/** A forecaster has room for no more categories than these from one column, and from all that are known ahead. */
const MOST_CATEGORIES = 32;
const MOST_AHEAD = 104;
/** Fewer values than this may all differ by chance. */
const ENOUGH = 10;
/** Whole numbers from these on are codes, such as a telephone's. A step's amounts run higher than an order's. */
const LONG_IN_ORDERS = 1e8;
const LONG_IN_STEPS = 1e9;
const NEAR_MOMENT = 366 * DAY;

type Row = Pick<FileRow, "wall" | "entries">;

/** What is known of a file's columns, besides their cells. */
export interface Evidence {
  /** The rows that a saved model holds. */
  readonly earlier: readonly Row[];
  readonly texts: readonly string[];
  /** The columns that the user has asked for by name. */
  readonly chosen: readonly string[];
  /** The columns that have values in rows of the future. A rare event's name is worth learning there. */
  readonly ahead: readonly string[];
  /** Whether the rows are orders, whose IDs may be serial numbers. */
  readonly areOrders: boolean;
}

/** For each column of categories, the times at which each came. The lines of one order share their time. */
function timesOfCategories(lists: readonly (readonly Row[])[]): Map<string, Map<string, Set<number>>> {
  const columns = new Map<string, Map<string, Set<number>>>();
  for (const rows of lists) {
    for (const { wall, entries } of rows) {
      for (const [name, cell] of entries) {
        if (typeof cell !== "string") continue;
        const categories = columns.get(name) ?? new Map<string, Set<number>>();
        columns.set(name, categories);
        if (categories.size > MOST_AHEAD) continue;
        for (const category of isSet(cell) ? membersOf(cell) : [cell]) {
          const times = categories.get(category) ?? new Set();
          if (times.size <= 2 * MOST_AHEAD) categories.set(category, times.add(wall));
        }
      }
    }
  }
  return columns;
}

/** A column's numbers in the order of the rows, and the days of those rows. */
interface Numbers {
  readonly cells: number[];
  readonly days: Set<number>;
}

function numbersOf(rows: readonly Row[]): Map<string, Numbers> {
  const columns = new Map<string, Numbers>();
  for (const { wall, entries } of rows) {
    for (const [name, cell] of entries) {
      if (typeof cell !== "number") continue;
      const column = columns.get(name) ?? { cells: [], days: new Set<number>() };
      columns.set(name, column);
      column.cells.push(cell);
      column.days.add(Math.floor(wall / DAY));
    }
  }
  return columns;
}

/**
 * Whether a column's different values are long whole numbers, but for a few slips or the 0 that stands for an unknown
 * telephone. Whole thousands are amounts.
 */
function areLong(cells: readonly number[], least: number): boolean {
  const values = [...new Set(cells)];
  const others = values.filter((value) => value < least || !Number.isInteger(value)).length;
  const areFew = others <= Math.max(1, values.length / ENOUGH) && 2 * others <= values.length;
  return areFew && values.some((value) => value % 1000 !== 0);
}

/** An order's number is new on nearly every day, while a price that is marked down holds for some. */
function areSerial({ cells, days }: Numbers): boolean {
  const rises = cells.filter((cell, i) => cell > cells[i - 1]).length;
  const falls = cells.filter((cell, i) => cell < cells[i - 1]).length;
  const [most, fewest] = [Math.max(rises, falls), Math.min(rises, falls)];
  const least = Math.max(ENOUGH, cells.length / ENOUGH, days.size / 2);
  return most + 1 >= least && fewest * ENOUGH <= most && new Set(cells).size > most && cells.every(Number.isInteger);
}

/** The columns of whole numbers that are long, or that count orders up or down, in the held rows and the file's together. */
function numberCodes(rows: readonly FileRow[], { earlier, areOrders }: Evidence): string[] {
  const all = [...earlier.toSorted((a, b) => a.wall - b.wall), ...rows.toSorted((a, b) => a.line - b.line)];
  const areCodes = (numbers: Numbers): boolean =>
    areLong(numbers.cells, areOrders ? LONG_IN_ORDERS : LONG_IN_STEPS) || (areOrders && areSerial(numbers));
  return [...numbersOf(all)].flatMap(([name, numbers]) => (areCodes(numbers) ? [name] : []));
}

/** The columns of free text. One whose first text came late is no text to the schema, and gives sets of words. */
export function textColumns({ columns }: Schema, input: SeriesInput): string[] {
  const holdsSet = (column: string): boolean =>
    [...input.values()].some((rows) => rows.some((row) => membersIn(cellOf(row, column)) > 1));
  return columns
    .filter(({ name, type, words }) => type === "text" || (words && holdsSet(name)))
    .map(({ name }) => name);
}

export function without(entries: Entries, columns: ReadonlySet<string>): Entries {
  if (!entries.some(([name]) => columns.has(name))) return entries;
  const rest = entries.filter(([name]) => !columns.has(name));
  return rest.length > 0 ? rest : NO_ENTRIES;
}

/** Stands for the column that is counted, whose cell is no entry. No header is blank. */
const COUNTED = "";

const cellOf = ({ entries, counted }: FileRow, column: string): string | number | undefined =>
  column === COUNTED ? counted : entries.find(([name]) => name === column)?.[1];

const membersIn = (cell: unknown): number => (typeof cell === "string" && isSet(cell) ? membersOf(cell).length : 0);

/** Whether a number is a moment near the row's own, in seconds or milliseconds, as that of an order's last change is. */
function isMoment(cell: unknown, { wall }: FileRow): boolean {
  return (
    typeof cell === "number" &&
    cell >= LONG_IN_ORDERS &&
    [1000 * cell, cell].some((moment) => Math.abs(moment - wall) < NEAR_MOMENT)
  );
}

/** Whether no two rows of a series have the same mark, of those that have one. */
function allDiffer(series: Iterable<readonly FileRow[]>, markOf: (row: FileRow) => unknown): boolean {
  return [...series].every((rows) => {
    const marks = rows.map(markOf).filter((mark) => mark !== undefined);
    return new Set(marks).size === marks.length;
  });
}

export class Withheld implements Stored {
  /** The columns that have shown themselves to be IDs or free text, and those that the user wants all the same. */
  columns: string[] = [];
  chosen: string[] = [];
  /** The columns that together identify an order. Undefined until a file has had enough rows to tell. */
  ids: string[] | undefined = undefined;

  fields(): Fields<Withheld> {
    return { columns: names(), chosen: names(), ids: optional(names()) };
  }

  /** The columns to leave out of this file. Those with too few values to tell are left out, and judged again with the next. */
  judge(input: SeriesInput, evidence: Evidence): Set<string> {
    const { earlier, texts, chosen, ahead, areOrders } = evidence;
    const rows = [...input.values()].flat();
    // Among orders, what looks like a row of the future may be an order whose amount is blank.
    const unforeseen = texts.filter((name) => areOrders || !ahead.includes(name));
    const sure = [...this.columns, ...unforeseen, ...numberCodes(rows, evidence)];
    const unsure: string[] = [];
    const allTimes = ahead.length > 0 ? new Set(rows.map(({ wall }) => wall)).size : 0;
    for (const [name, categories] of timesOfCategories([earlier, rows])) {
      const isAhead = ahead.includes(name);
      const times = [...categories.values()].reduce((sum, { size }) => sum + size, 0);
      const isMostlyNew = 2 * categories.size > (isAhead ? Math.max(times, allTimes) : times);
      if (categories.size > (isAhead ? MOST_AHEAD : MOST_CATEGORIES)) sure.push(name);
      else if (isMostlyNew) (categories.size >= ENOUGH ? sure : unsure).push(name);
    }
    this.chosen = [...new Set([...this.chosen, ...chosen])];
    const isUnasked = (name: string): boolean => !this.chosen.includes(name);
    this.columns = [...new Set(sure)].filter(isUnasked);
    return new Set([...this.columns, ...unsure.filter(isUnasked)]);
  }

  /** Gives each order one hash of all its IDs, which is harder to guess from than one of each. */
  identified(input: SeriesInput, texts: readonly string[], hash: (text: string) => string): SeriesInput {
    const isLater = this.ids !== undefined;
    this.ids ??= this.idsOf(input, texts);
    const { ids = [] } = this;
    // A number that begins again at 1 only counts a file's rows.
    const isFirst = (row: FileRow): boolean => ids.some((name) => String(cellOf(row, name)) === "1");
    if (ids.length === 0 || (isLater && [...input.values()].some((rows) => rows.some(isFirst)))) return input;
    const withId = (key: string, row: FileRow): FileRow => {
      const cells = ids.map((name) => cellOf(row, name));
      return cells.includes(undefined) ? row : { ...row, id: hash(JSON.stringify([key, ...cells])) };
    };
    const marked = new Map([...input].map(([key, rows]) => [key, rows.map((row) => withId(key, row))]));
    if (allDiffer(marked.values(), ({ id }) => id)) return marked;
    this.ids = [];
    return input;
  }

  /** The columns that every order fills, with values that all differ within a series. */
  private idsOf(input: SeriesInput, texts: readonly string[]): string[] | undefined {
    const series = [...input.values()].map((rows) => rows.filter(hasValue));
    const orders = series.flat();
    if (orders.length < ENOUGH) return undefined;
    return [COUNTED, ...this.columns].filter((name) => {
      if (texts.includes(name) || orders.every((row) => isMoment(cellOf(row, name), row))) return false;
      const cells = new Set(orders.map((row) => cellOf(row, name)));
      return !cells.has(undefined) && cells.size >= ENOUGH && allDiffer(series, (row) => cellOf(row, name));
    });
  }
}

export function inputWithout(input: SeriesInput, columns: ReadonlySet<string>): Map<string, FileRow[]> {
  const rest = (row: FileRow): FileRow => {
    const entries = without(row.entries, columns);
    return entries === row.entries ? row : { ...row, entries };
  };
  return new Map([...input].map(([key, rows]) => [key, rows.map(rest)]));
}
