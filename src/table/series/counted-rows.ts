/** A count with no target has no blank to tell the rows of the future by, so it would take them for orders. */
import { InputError, quote } from "../../core/errors.js";
import { phrase, setting } from "../../core/phrase.js";
import { plural } from "../../core/words.js";
import type { FileRow, SeriesInput } from "./read-series.js";

/** Blanks at a file's end are taken for chance unless the earlier blanks make them less likely than this. */
const UNLIKELY = 0.001;

/** A column that the last rows leave blank while they give another, and how many rows those are. */
function blankAtEnd(rows: readonly FileRow[]): [name: string, count: number] | undefined {
  const columns = new Map<string, { filled: number; end: number }>();
  for (const { wall, entries } of rows) {
    for (const [name] of entries) {
      const { filled = 0, end = wall } = columns.get(name) ?? {};
      columns.set(name, { filled: filled + 1, end: Math.max(end, wall) });
    }
  }
  for (const [name, { filled, end }] of columns) {
    const later = rows.filter(({ wall }) => wall > end);
    const chance = (1 - filled / (rows.length - later.length)) ** later.length;
    if (chance < UNLIKELY && later.some(({ entries }) => entries.length > 0)) return [name, later.length];
  }
  return undefined;
}

/** Refuses to count every row if some may be of the future. They may also be orders that have yet to be shipped. */
export function checkAllAreOrders(input: SeriesInput, knownAhead: readonly string[]): void {
  const blank = blankAtEnd([...input.values()].flat());
  if (blank !== undefined) {
    const [name, count] = blank;
    const cause = `${quote(name)} is blank in the last ${plural(count, "row")}, which may be no orders but only give future values.`;
    const message = phrase`${cause} Count the rows that fill it with ${setting("target", name)}, or every row with ${setting("drop", [name])}.`;
    throw new InputError(message, { code: "missing-setting" });
  }
  if (knownAhead.length === 0) return;
  const message = phrase`Rows that only give future values for ${setting("knownAhead")} would be counted as orders. With ${setting("target")}, name a column that the orders fill and such rows leave blank.`;
  throw new InputError(message, { code: "missing-setting" });
}
