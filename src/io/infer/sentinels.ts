import { quote } from "../../core/errors.js";
import { phrase, setting } from "../../core/phrase.js";
import { plural } from "../../core/words.js";
import { plainNumber } from "../cells/numbers.js";
import { tally } from "../cells/spelling.js";
import type { Notes } from "../notes.js";
import { list } from "../problems.js";

/** Fewer different values than this are codes, among which none is far. */
const LEAST_DISTINCT = 8;
const LEAST_REPEATS = 3;
/** Amounts have long tails of their own, so a high value must lie this many ranges above the rest. */
const HIGH_RANGES = 3;
/** -1 and -2 are as often real as not, and do little harm. */
const HIGHEST_NEGATIVE = -7;

/**
 * The cell that seems to stand for a missing value: the lowest or highest, which repeats exactly and lies further from
 * the rest than they spread. Below amounts that are never negative, any gap of a tenth of their range will do.
 */
function sentinelOf(cells: readonly string[]): string | undefined {
  const values = cells.map((cell) => plainNumber(cell.replace(",", ".")));
  const counts = tally(values.filter((value) => !Number.isNaN(value)));
  const sorted = Float64Array.from(counts.keys()).sort();
  const last = sorted.length - 1;
  if (last < LEAST_DISTINCT) return undefined;
  const repeats = (value: number): boolean => (counts.get(value) as number) >= LEAST_REPEATS;
  const [low, high] = [sorted[0], sorted[last]];
  const lowRanges = (sorted[1] - low) / (high - sorted[1]);
  if (low <= HIGHEST_NEGATIVE && repeats(low) && lowRanges > (sorted[1] >= 0 ? 0.1 : 1))
    return cells[values.indexOf(low)];
  const highRanges = (high - sorted[last - 1]) / (sorted[last - 1] - low);
  return high > 0 && repeats(high) && highRanges > HIGH_RANGES ? cells[values.indexOf(high)] : undefined;
}

/** Points out codes such as -999 among the sampled values of columns of numbers, with one note for each code. */
export function noteSentinels(columns: ReadonlyMap<string, readonly string[]>, notes: Notes): void {
  const found = new Map<string, string[]>();
  for (const [name, cells] of columns) {
    const code = sentinelOf(cells)?.replace(/[.,]00?$/, "");
    if (code !== undefined) found.set(code, [...(found.get(code) ?? []), name]);
  }
  for (const [code, names] of found) {
    const where =
      names.length === 1
        ? `Column ${quote(names[0])} holds`
        : `${plural(names.length, "column")} (${list(names)}) hold`;
    const message = phrase`${where} ${code} again and again, far from the other values. If it stands for a missing value, use ${setting("missing", [code])}.`;
    notes.add("sentinel", message, names.length === 1 ? names[0] : undefined);
  }
}
