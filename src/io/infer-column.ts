import { quote } from "../core/errors.js";
import { commonest, fold } from "./cells.js";
import { parseMoment, surveyDates } from "./dates.js";
import { writtenNumber } from "./numbers.js";
import type { TableOptions } from "./options.js";
import { list } from "./problems.js";
import type { Column } from "./schema.js";

/** What calculations leave in a column of numbers. */
const FAILED_NUMBER = /^(?:[-+]?(?:inf|infinity|∞|[\d.]+e\+?\d{3,})|#[A-Z/0]+[!?])$/i;
const TRUE_OR_FALSE = /^(?:true|false)$/i;
const YES_OR_NO = /^(?:yes|no)$/i;
/** A quick test that every form of date and time passes, and no plain number but one like 20240131. */
const MAYBE_DATE = /\d\.\d+\.\d|\d[-/:]\d|\d\.?[- ][a-z]|[a-z]\.? \d|^\d{8}$/i;
/** How dates start in forms that are not read, such as "31 janv. 2024" and "Jan 31 10:00:00". */
const OTHER_DATE =
  /^(?:\p{L}+\.?,? )?(?:\d\d?\.? (?:de )?\p{L}{3,}\.? (?:de )?\d{4}|\d{4}(?:[-/]\d\d[-/]\d\d[T ]\d|年)|\p{L}{3} +\d\d? \d\d:)/u;
/** A number with a mark or two beside it, such as <5, 1.2k or '12. */
const NEARLY_NUMBER = /^[^\p{L}\d]{0,2}\d[\d.,]*(?:\p{L}|[^\p{L}\d]*)$/u;
const DIGITS = /^\d+$/;

export const LIKE_AN_ID = "has a new value in every row, like an ID. --drop leaves it out";

/** A column's type, and what the user should know about the choice. */
export interface Inferred extends Column {
  remark?: string;
}

function share(cells: readonly string[], test: (cell: string) => unknown): number {
  return cells.filter(test).length / cells.length;
}

function isNumber(cell: string): boolean {
  return writtenNumber(cell) !== undefined || FAILED_NUMBER.test(cell);
}

/**
 * Whether cells that are not missing are numbers, stray words aside. Many different numbers beside a
 * few words are numbers too, however often those words stand in for a missing value.
 */
export function holdsNumbers(cells: readonly string[]): boolean {
  const numbers = cells.filter(isNumber);
  if (numbers.length === 0) return false;
  // "1st", "2nd" and "3rd" are labels, where "5 kg" and "300 g" are a mistake.
  const units = new Set(numbers.map((cell) => writtenNumber(cell)?.unit ?? ""));
  const distinct = new Set(numbers).size;
  const worded = [...units].filter((unit) => /^\p{L}/u.test(unit)).length;
  if (worded > 4 || (worded > 1 && distinct <= 20 && 2 * distinct <= numbers.length)) return false;
  const words = new Set(cells).size - distinct;
  return 2 * numbers.length >= cells.length || (words <= 3 && distinct > 3 * words);
}

/** The sign or word that stands beside at least half of the numbers, or "". */
export function unitOf(cells: readonly string[]): string {
  const units = cells.flatMap((cell) => writtenNumber(cell)?.unit ?? []);
  const marked = units.filter((unit) => unit !== "");
  return (2 * marked.length >= units.length && commonest(marked)) || "";
}

function whyCodes(cells: readonly string[]): string | undefined {
  if (!cells.every((cell) => DIGITS.test(cell))) return undefined;
  const padded = share(cells, (cell) => cell.length > 1 && cell.startsWith("0"));
  const fixedWidth = cells.every((cell) => cell.length === cells[0].length);
  if (padded > (fixedWidth ? 0 : 0.05)) return "codes with leading zeros";
  return share(cells, (cell) => cell.length > 15) > 0.5 ? "codes too long to be exact as numbers" : undefined;
}

function inferDates(name: string, cells: readonly string[], options: TableOptions): Inferred | undefined {
  if (share(cells, (cell) => MAYBE_DATE.test(cell)) <= 0.5) return undefined;
  const { count, orders } = surveyDates(cells);
  const compact = cells.every((cell) => DIGITS.test(cell));
  if (count <= cells.length * (compact ? 0.95 : 0.5)) return undefined;
  if (orders.length === 0) return { name, type: "date" };
  const dateOrder = options.dateOrder ?? (orders.length === 1 ? orders[0] : undefined);
  if (dateOrder !== undefined) return { name, type: "date", dateOrder };
  const open = cells.find((cell) => !parseMoment(cell) && parseMoment(cell, orders[0]));
  const remark = `is left out: its dates, such as ${quote(open)}, do not show which part is the day. Pass --date-order ${orders.join(" or ")} to use them`;
  return { name, type: "ignored", remark };
}

function inferWords(name: string, cells: readonly string[]): Inferred {
  const distinct = [...new Set(cells)];
  const words = cells.reduce((sum, cell) => sum + cell.split(/\s+/, 50).length, 0);
  if (words >= 3 * cells.length && 2 * distinct.length > cells.length) return { name, type: "text" };
  const column: Inferred = { name, type: "category" };
  const numbers = distinct.filter((cell) => cell.length < 32 && NEARLY_NUMBER.test(cell));
  const spellings = new Map(distinct.map((cell) => [fold(cell), cell]));
  const twin = distinct.find((cell) => spellings.get(fold(cell))?.normalize() !== cell.normalize());
  if (numbers.length > 0) {
    column.remark = `is read as categories, though it holds numbers such as ${quote(numbers[0])}. --numeric reads it as numbers`;
  } else if (distinct.length === cells.length && cells.length >= 100) {
    column.remark = LIKE_AN_ID;
  } else if (twin !== undefined) {
    column.remark = `holds ${list([twin, spellings.get(fold(twin)) as string])}, which count as different categories`;
  }
  return column;
}

/** A column of numbers, with the unit that most of them have. */
export function numberColumn(name: string, cells: readonly string[]): Inferred {
  const unit = unitOf(cells);
  return unit === "" ? { name, type: "number" } : { name, type: "number", unit };
}

/** Infers a column's type from cells that are not missing. */
export function inferColumn(name: string, cells: readonly string[], options: TableOptions): Inferred {
  if (cells.length === 0) return { name, type: "unknown" };
  if (cells.every((cell) => TRUE_OR_FALSE.test(cell) || (options.numbersOnly && YES_OR_NO.test(cell)))) {
    return { name, type: "boolean" };
  }
  const dates = inferDates(name, cells, options);
  if (dates !== undefined) return dates;
  if (share(cells, (cell) => cell.length < 48 && OTHER_DATE.test(cell)) > 0.5) {
    const remark = `is left out: its dates, such as ${quote(cells[0])}, are in an unknown form. Write them as 2024-01-31, or pass --categorical`;
    return { name, type: "ignored", remark };
  }
  if (!holdsNumbers(cells)) return inferWords(name, cells);
  const codes = options.numbersOnly ? undefined : whyCodes(cells);
  if (codes !== undefined) {
    return {
      name,
      type: "category",
      remark: `is read as categories: it holds ${codes}. --numeric reads it as numbers`,
    };
  }
  const column = numberColumn(name, cells);
  if (/(?:^|[^a-z])(?:date|timestamp)(?:[^a-z]|$)/i.test(name)) {
    column.remark = "is read as plain numbers. Dates written as 2024-01-31 would give calendar features";
  }
  return column;
}
