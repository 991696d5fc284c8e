import { quote } from "../core/errors.js";
import { declaredMissing, fold, missingTest } from "./cells.js";
import { type Header, reach } from "./header.js";
import { holdsNumbers } from "./infer-column.js";
import { writtenNumber } from "./numbers.js";
import type { TableOptions } from "./options.js";
import { Problem } from "./problems.js";

/** A row of units has no number in the columns of numbers. One bare word could as well be a bad cell. */
export function startsWithUnits([first, ...rest]: string[][], options: TableOptions): "yes" | "maybe" | "no" {
  if (rest.length === 0) return "no";
  const isMissing = missingTest(declaredMissing(options));
  const next = rest.slice(0, 20);
  const below = (index: number): string[] => next.map((cells) => cells[index] ?? "").filter((cell) => !isMissing(cell));
  const above = first.filter((cell, index) => !isMissing(cell) && holdsNumbers(below(index)));
  if (above.length === 0 || above.some((cell) => writtenNumber(cell))) return "no";
  return above.length > 1 || /^[([].*[)\]]$/.test(above[0]) ? "yes" : "maybe";
}

function numbersRows(cells: readonly string[]): boolean {
  return cells.length > 2 && cells.every((cell, row) => cell === String(Number(cells[0]) + row));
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

/** Each column's name, or undefined for a column that is left out. A trailing separator makes no column. */
export function nameColumns(
  header: Header,
  columns: readonly string[][],
  options: TableOptions,
  notes: Set<string>,
): (string | undefined)[] {
  const isUsed = usedNames(options);
  const width = reach(header.cells);
  const expectsUnnamed = options.schema?.columns.some(({ name }) => name === "");
  const isFiller = (index: number): boolean => {
    const cells = columns[index];
    const values = cells.filter((cell) => cell !== "").length;
    if (index === 0 && !expectsUnnamed && numbersRows(cells)) {
      notes.add("Left out the unnamed first column, which numbers the rows.");
      return true;
    }
    // A few values past the last name are rows with a cell too many.
    return index < width ? values === 0 && !expectsUnnamed : 2 * values <= cells.length;
  };
  const seen = new Map<string, number>();
  const names = header.cells.map((cell, index) => {
    if (cell === "" && isFiller(index)) return undefined;
    const name = cell.normalize();
    const earlier = seen.get(name);
    seen.set(name, index);
    if (earlier === undefined) return name;
    if (!isUsed(name)) return undefined;
    const anew = `--skip-rows ${header.lastLine} --columns A,B,…`;
    throw new Problem(
      `columns ${earlier + 1} and ${index + 1} are both named ${quote(name)}. ` +
        `Rename one, name all columns anew with ${anew}, or leave both out with --drop.`,
      undefined,
      header.line || undefined,
    );
  });
  return names.slice(0, Math.max(width, names.findLastIndex((name) => name !== undefined) + 1));
}
