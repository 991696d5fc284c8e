import { quote } from "../../core/errors.js";
import { type Phrase, phrase, setting } from "../../core/phrase.js";
import { isSet } from "../../core/sets.js";
import { DAY_MS } from "../../features/dates.js";
import { parseMoment, surveyDates } from "../cells/dates.js";
import { isPunctuation } from "../cells/missing.js";
import { arePlain, writtenNumber } from "../cells/numbers.js";
import { dateOrders } from "../cells/remedies.js";
import { commonest, fold } from "../cells/spelling.js";
import type { Declared } from "../cells/survey.js";
import type { Notes } from "../notes.js";
import type { TableOptions } from "../options.js";
import { list, type Wording } from "../problems.js";
import type { Column, ColumnType, DateOrder } from "../schema.js";

/** What calculations leave in a column of numbers. */
const FAILED_NUMBER = /^(?:[-+]?(?:inf|infinity|∞|[\d.]+e\+?\d{3,})|#[A-Z/0]+[!?])$/i;
const TRUE_OR_FALSE = /^(?:true|false)$/i;
const YES_OR_NO = /^(?:yes|no)$/i;
/** A quick test that every form of date and time passes, and no plain number but one like 20240131. */
const MAYBE_DATE = /\d\.\d+\.\d|\d[-/:]\d|\d\.?[- ][a-z]|[a-z]\.? \d|^\d{8}(?:$|T\d)|\d[年년]/i;
/** How dates start in forms that are not read, such as "31 января 2024" and "Jan 31 10:00:00". */
const OTHER_DATE =
  /^(?:\p{L}+\.?,? )?(?:\d\d?\.? (?:de )?\p{L}{3,}\.? (?:de )?\d{4}|\d{4}(?:[-/]\d\d[-/]\d\d[T ]\d|年)|\p{L}{3} +\d\d? \d\d:)/u;
/** A number with a mark or two beside it, such as <5, 1.2k or '12. */
const NEARLY_NUMBER = /^[^\p{L}\d]{0,2}\d[\d.,]*(?:\p{L}|[^\p{L}\d]*)$/u;
const DIGITS = /^\d+$/;
const CODE = /^\p{L}.*\d$/u;
const GRADE = /^\d\d?-$/;
const DOTTED_TIME = /^[0-2]\d\.[0-5]\d\.[0-5]\d$/;
/** A column of numbers has at most this many different words, for a missing value or by a slip. */
const FEW_WORDS = 3;
/** So few different numbers may be labels. */
const FEW_VALUES = 20;
/** Free text has at least this many words in a cell. */
export const TEXT_WORDS = 3;
const EFFECTS = {
  drop: "leaves it out",
  numeric: "reads it as numbers",
  categorical: "reads it as categories",
  text: "reads it word by word",
} as const;

/** A column's type, and what the user should know about the choice. */
export interface Inferred extends Column {
  remark?: { code: string; phrase: Phrase };
  /** The orders that its dates may have, if they leave that open. */
  orders?: DateOrder[];
}

/** A type with a remark, which may end with the option that chooses another. */
export function remarked(
  name: string,
  type: ColumnType,
  code: string,
  remark: Wording,
  option?: keyof typeof EFFECTS,
): Inferred {
  const advice = option === undefined ? "" : phrase`. ${setting(option, [name])} ${EFFECTS[option]}`;
  return { name, type, remark: { code, phrase: phrase`Column ${quote(name)} ${remark}${advice}.` } };
}

/** Takes an inferred column into a schema, and its remark into the notes. */
export function adopt({ remark, orders, ...column }: Inferred, notes: Notes): Column {
  if (remark !== undefined) notes.add(remark.code, remark.phrase, column.name);
  return column;
}

export function holdsWords(column: Column): boolean {
  return column.type === "category" || column.type === "text";
}

function share(cells: readonly string[], test: (cell: string) => unknown): number {
  return cells.filter(test).length / cells.length;
}

function isNumber(cell: string): boolean {
  return writtenNumber(cell) !== undefined || FAILED_NUMBER.test(cell);
}

/**
 * Whether cells that are not missing are numbers, stray words aside. Many different numbers beside a
 * few words are numbers too, however often those words stand in for a missing value. Many different words are codes.
 */
export function holdsNumbers(cells: readonly string[]): boolean {
  if (arePlain(cells)) return true;
  const different = new Set(cells);
  const words = [...different].filter((cell) => !isNumber(cell));
  const isWord = new Set(words);
  const numbers = cells.filter((cell) => !isWord.has(cell));
  if (numbers.length === 0) return false;
  // "1st", "2nd" and "3rd" are labels, where "5 kg" and "300 g" are a mistake.
  const units = new Set(numbers.map((cell) => writtenNumber(cell)?.unit ?? ""));
  const distinct = different.size - words.length;
  const worded = [...units].filter((unit) => /^\p{L}/u.test(unit)).length;
  if (worded > 4 || (worded > 1 && distinct <= FEW_VALUES && 2 * distinct <= numbers.length)) return false;
  // Among few values "2-" is a grade, and among many an accountant's -2.
  if (distinct <= FEW_VALUES && numbers.some((cell) => GRADE.test(cell))) return false;
  if (distinct > 1 && words.every(isPunctuation)) return true;
  if (words.length > FEW_WORDS) {
    // Slips are rare, and are not whole numbers behind a letter, as C536379 is among invoices.
    const coded =
      words.filter((cell) => CODE.test(cell)).length > FEW_WORDS && numbers.every((cell) => DIGITS.test(cell));
    return !coded && 50 * words.length < cells.length && 2 * numbers.length >= cells.length;
  }
  return 2 * numbers.length >= cells.length || distinct > 3 * words.length;
}

/** The sign or word that stands beside at least half of the numbers, or "". */
export function unitOf(cells: readonly string[]): string {
  if (arePlain(cells)) return "";
  const units = cells.flatMap((cell) => writtenNumber(cell)?.unit ?? []);
  const marked = units.filter((unit) => unit !== "");
  return (2 * marked.length >= units.length && commonest(marked)) || "";
}

function whyCodes(cells: readonly string[]): string | undefined {
  // A 64-bit hash is as often negative as not.
  const isLong = (cell: string): boolean => /^-?\d{16,}$/.test(cell);
  if (!cells.every((cell) => DIGITS.test(cell) || isLong(cell))) return undefined;
  const padded = share(cells, (cell) => cell.length > 1 && cell.startsWith("0"));
  const fixedWidth = cells.every((cell) => cell.length === cells[0].length);
  if (padded > (fixedWidth ? 0 : 0.05)) return "codes with leading zeros";
  return share(cells, isLong) > 0.5 ? "codes too long to be exact as numbers" : undefined;
}

/** Whether every date is the first of a month, for over a year. The other reading has only a few days of each January. */
function isMonthly(cells: readonly string[], order: DateOrder): boolean {
  const dates = cells.flatMap((cell) => parseMoment(cell, order)?.day ?? []).map((day) => new Date(day * DAY_MS));
  const count = (part: (date: Date) => number): number => new Set(dates.map(part)).size;
  const areFirsts = dates.every((date) => date.getUTCDate() === 1);
  return areFirsts && count((date) => date.getUTCFullYear()) > 1 && count((date) => date.getUTCMonth()) > 2;
}

function inferDates(name: string, cells: readonly string[], options: TableOptions): Inferred | undefined {
  if (share(cells, (cell) => MAYBE_DATE.test(cell)) <= 0.5) return undefined;
  const { count, orders } = surveyDates(cells);
  const compact = cells.every((cell) => DIGITS.test(cell));
  if (count <= cells.length * (compact ? 0.95 : 0.5)) return undefined;
  if (orders.length === 0) return { name, type: "date" };
  const dateOrder =
    options.dateOrder ?? (orders.length === 1 ? orders[0] : orders.find((order) => isMonthly(cells, order)));
  if (dateOrder !== undefined) return { name, type: "date", dateOrder };
  const open = cells.find((cell) => !parseMoment(cell) && parseMoment(cell, orders[0]));
  const remark = phrase`is left out: its dates, such as ${quote(open)}, do not show which part is the day. Use ${dateOrders(orders)} to use them`;
  return { ...remarked(name, "ignored", "ambiguous-date", remark), orders };
}

/** Dates that leave their order open take that of the table's other dates, if those agree. */
export function withDateOrder(column: Inferred, others: readonly Column[]): Inferred {
  if (column.orders === undefined) return column;
  const [dateOrder, another] = new Set(others.flatMap((other) => other.dateOrder ?? []));
  return another === undefined && column.orders.includes(dateOrder)
    ? { name: column.name, type: "date", dateOrder }
    : column;
}

/** Says how a column of categories that holds numbers can be read as numbers, if there is a way. */
function remarkOnNumbers(name: string, example: string, distinct: readonly string[]): Inferred {
  if (distinct.every((cell) => DOTTED_TIME.test(cell))) {
    const remark = `is read as categories. If ${quote(example)} is a time, write it with colons to give the hour`;
    return remarked(name, "category", "numbers-as-categories", remark, "drop");
  }
  const words = distinct.filter((cell) => writtenNumber(cell)?.unit !== "");
  const few = words.length <= 2 * FEW_WORDS && words.every((cell) => cell.length < 32 && !/\d/.test(cell));
  const advice = few
    ? phrase`. ${setting("numeric", [name])} with ${setting("missing", words)} reads it as numbers`
    : "";
  const remark = phrase`is read as categories, though it holds numbers such as ${quote(example)}${advice}`;
  return remarked(name, "category", "numbers-as-categories", remark);
}

/** `stated` says that the file itself calls these cells words. */
function inferWords(name: string, cells: readonly string[], stated = false): Inferred {
  const distinct = [...new Set(cells)];
  const words = cells.reduce((sum, cell) => sum + cell.split(/\s+/, 50).length, 0);
  if (words >= TEXT_WORDS * cells.length && 2 * distinct.length > cells.length) return { name, type: "text" };
  const number = stated ? undefined : distinct.find((cell) => cell.length < 32 && NEARLY_NUMBER.test(cell));
  if (number !== undefined) return remarkOnNumbers(name, number, distinct);
  if (distinct.length === cells.length && cells.length >= 100) {
    return remarked(name, "category", "id-column", "has a new value in every row, like an ID", "drop");
  }
  const spellings = new Map(distinct.map((cell) => [fold(cell), cell]));
  const twin = distinct.find((cell) => spellings.get(fold(cell))?.normalize() !== cell.normalize());
  if (twin === undefined) return { name, type: "category" };
  const remark = `holds ${list([twin, spellings.get(fold(twin)) as string])}, which count as different categories`;
  return remarked(name, "category", "letter-case", remark);
}

/** A column of numbers, with the unit that most of them have. */
export function numberColumn(name: string, cells: readonly string[]): Inferred {
  const unit = unitOf(cells);
  return unit === "" ? { name, type: "number" } : { name, type: "number", unit };
}

/** Infers a column's type from cells that are not missing, as far as the file has not declared it. */
export function inferColumn(
  name: string,
  cells: readonly string[],
  options: TableOptions,
  declared?: Declared,
): Inferred {
  const stated = declared?.type;
  if (stated === "number" || stated === "boolean" || stated === "date") return { name, type: stated };
  if (stated === "index")
    return remarked(
      name,
      "ignored",
      "row-names",
      "is left out: it is the index that pandas wrote",
      holdsNumbers(cells) ? "numeric" : "categorical",
    );
  if (cells.length === 0) return { name, type: stated === undefined ? "unknown" : "category" };
  if (cells.some(isSet)) return { name, type: "category" };
  const isBoolean = (cell: string): boolean =>
    TRUE_OR_FALSE.test(cell) || (!!options.numbersOnly && YES_OR_NO.test(cell));
  if ((declared?.values ?? cells).every(isBoolean)) return { name, type: "boolean" };
  if (stated === "category") return { name, type: "category" };
  const dates = inferDates(name, cells, options);
  if (dates !== undefined) return dates;
  if (share(cells, (cell) => cell.length < 48 && OTHER_DATE.test(cell)) > 0.5) {
    const remark = `is left out: its dates, such as ${quote(cells[0])}, are in an unknown form. Write them as 2024-01-31`;
    return remarked(name, "ignored", "unknown-dates", remark, "categorical");
  }
  if (stated !== undefined || !holdsNumbers(cells)) return inferWords(name, cells, stated !== undefined);
  const codes = options.numbersOnly ? undefined : whyCodes(cells);
  if (codes !== undefined) {
    return remarked(name, "category", "numbers-as-categories", `is read as categories: it holds ${codes}`, "numeric");
  }
  const column = numberColumn(name, cells);
  if (!/(?:^|[^a-z])(?:date|timestamp)(?:[^a-z]|$)/i.test(name)) return column;
  const remark = "is read as plain numbers. Dates written as 2024-01-31 would give calendar features";
  return { ...column, ...remarked(name, "number", "dates-as-numbers", remark) };
}
