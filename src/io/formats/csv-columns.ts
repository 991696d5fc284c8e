import { quote } from "../../core/errors.js";
import { phrase, setting } from "../../core/phrase.js";
import { surveyDates } from "../cells/dates.js";
import { isPunctuation, Missing } from "../cells/missing.js";
import { plainNumber, writtenNumber } from "../cells/numbers.js";
import { fold } from "../cells/spelling.js";
import { holdsNumbers } from "../infer/column.js";
import type { Notes } from "../notes.js";
import type { TableOptions } from "../options.js";
import { list, ReadError } from "../problems.js";
import type { Header } from "./header.js";
import { reach } from "./header-row.js";

/** How many rows show whether a column holds numbers, for a look at the cell above them. */
const GLANCE = 20;

/** A row of units has no number in the columns of numbers. One bare word could as well be a bad cell. */
export function startsWithUnits([first, ...rest]: string[][], options: TableOptions): "yes" | "maybe" | "no" {
  if (rest.length === 0) return "no";
  const missing = new Missing(options);
  const next = rest.slice(0, GLANCE);
  const below = (index: number): string[] => missing.values(next.map((cells) => cells[index] ?? ""));
  const isGap = (cell: string): boolean => isPunctuation(cell) && !/[%‰([]/.test(cell);
  const above = first.filter((cell, index) => !missing.value(cell) && holdsNumbers(below(index)));
  if (above.every(isGap) || above.some((cell) => writtenNumber(cell))) return "no";
  return above.length > 1 || /^[([].*[)\]]$/.test(above[0]) ? "yes" : "maybe";
}

/** Numbers that name columns are whole, and count up or down, as years and positions do. */
function countsOn(cells: readonly string[]): boolean {
  const numbers = cells.map(plainNumber);
  const steps = new Set(numbers.slice(1).map((number, i) => Math.sign(number - numbers[i])));
  return numbers.every(Number.isInteger) && steps.size <= 1 && !steps.has(0);
}

/** Refuses a header that is a row like the others: numbers above numbers, and words that come again below. */
export function checkHeader({ cells, line }: Header, columns: readonly string[][], options: TableOptions): void {
  if (options.columns !== undefined || options.skipRows !== undefined || options.schema !== undefined) return;
  const missing = new Missing(options);
  const numbers: string[] = [];
  let words = 0;
  let recurring = 0;
  for (const [index, cell] of cells.entries()) {
    const below = missing.values(columns[index].slice(0, GLANCE));
    if (missing.value(cell) || below.length === 0) continue;
    if (!holdsNumbers(below)) {
      words++;
      if (columns[index].includes(cell)) recurring++;
    } else if (writtenNumber(cell)?.unit === "") numbers.push(cell);
    else return;
  }
  if (numbers.length > 0 ? recurring === 0 && countsOn(numbers) : words < 3 || 2 * recurring <= words) return;
  throw new ReadError(
    "no-header",
    phrase`there seems to be no header: ${list(cells, 4)} is a row like the others. Name the ${cells.length} columns with ${setting("columns")}, or use ${setting("skipRows", line - 1)} if these are their names.`,
    { line },
  );
}

/** Whether the cells of an unnamed first column name the rows: each is different, and they are no dates or amounts. */
export function namesRows(cells: readonly string[]): boolean {
  if (cells.length < 2 || cells.includes("") || new Set(cells).size < cells.length) return false;
  const some = cells.slice(0, GLANCE);
  return 2 * surveyDates(some).count <= some.length && !some.every((cell) => /^-?\d*[.,]\d+$/.test(cell));
}

/** Whether the run would read a column of this name, so that two of them cannot be let through. */
function usedNames(options: TableOptions): (name: string) => boolean {
  const { target, weight, by } = options.schema ?? options;
  const features = options.schema?.columns.filter(({ type }) => type !== "ignored").map(({ name }) => name);
  const named = [target, weight, by, ...(options.keep ?? []), ...(features ?? [])];
  const used = new Set(named.flatMap((name) => (name === undefined ? [] : [fold(name)])));
  const dropped = new Set(options.drop?.map(fold));
  return (name) => used.has(fold(name)) || (features === undefined && !dropped.has(fold(name)));
}

function wantsUnnamed({ schema, target, by, weight, keep, drop, categorical, numeric, text }: TableOptions): boolean {
  const known = schema?.columns.map(({ name }) => name);
  return [known, target, by, weight, keep, drop, categorical, numeric, text].flat().includes("");
}

interface ColumnNames {
  /** Each column's name, or undefined for a column that is left out. A trailing separator makes no column. */
  readonly names: (string | undefined)[];
  /** The columns with a blank heading that have been empty so far. One of them may yet become the unnamed column. */
  readonly vacant: number[];
}

/** `headings` are the header's cells, with a blank one above any row names. */
export function nameColumns(
  header: Header,
  headings: readonly string[],
  columns: readonly string[][],
  options: TableOptions,
  notes: Notes,
): ColumnNames {
  const isUsed = usedNames(options);
  const width = reach(headings);
  const wanted = wantsUnnamed(options);
  const blanks = headings.flatMap((cell, index) => (cell === "" ? index : []));
  const mayBeAsked = wanted && !blanks.some((index) => index > 0 && index < width);
  const hasRowNames = header.rowNames || (headings[0] === "" && !mayBeAsked && namesRows(columns[0]));
  if (hasRowNames) notes.add("row-names", "Left out the unnamed first column, which names or numbers the rows.");
  const others = blanks.slice(Number(hasRowNames));
  const asked = wanted ? (others.find((index) => columns[index].some((cell) => cell !== "")) ?? others[0]) : undefined;
  const isFiller = (index: number): boolean => {
    const cells = columns[index];
    const values = cells.filter((cell) => cell !== "").length;
    if (index === 0 && hasRowNames) return true;
    // A few values past the last name may be rows with a cell too many, so each is judged when its row is read.
    return index !== asked && (index < width ? values === 0 : 2 * values <= cells.length);
  };
  const seen = new Map<string, number>();
  const names = headings.map((cell, index) => {
    if (cell === "" && isFiller(index)) return undefined;
    const name = cell.normalize();
    const earlier = seen.get(name);
    seen.set(name, index);
    if (earlier === undefined) return name;
    if (!isUsed(name)) return undefined;
    const anew = phrase`${setting("skipRows", header.lastLine)} and ${setting("columns")}`;
    const drop = options.schema ? "" : phrase`, or leave both out with ${setting("drop", [name])}`;
    throw new ReadError(
      "repeated-column",
      phrase`columns ${earlier + 1} and ${index + 1} are both named ${quote(name)}. Rename one, name all columns anew with ${anew}${drop}.`,
      header.line > 0 ? { line: header.line } : {},
    );
  });
  return {
    names: names.slice(0, Math.max(width, names.findLastIndex((name) => name !== undefined) + 1)),
    vacant: isUsed("") || options.resume ? others.filter((index) => names[index] === undefined) : [],
  };
}
