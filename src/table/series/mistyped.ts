/** Finds a mistyped time. Sorting would put it last, and every forecast would then start from it. */
import { InputError } from "../../core/errors.js";
import { DAY } from "../../models/forecast/calendar.js";
import type { Stamp, TimeColumn } from "./time-column.js";

/** It takes this many times to tell what is usual. */
const FEWEST = 6;
/** A time stands apart if the gap to it is this many times any other. */
const APART = 5;

/** Whether a row would lie between its neighbours in the file, or just past the only one, with the year of one of them. */
function fitsInAnotherYear(rows: readonly Stamp[], at: number, step: number): boolean {
  const near = [rows[at - 1], rows[at + 1]].filter(Boolean).map(({ wall }) => wall);
  const slack = near.length === 1 ? step : 0;
  return near.some((other) =>
    [-1, 0, 1].some((years) => {
      const moved = new Date(rows[at].wall).setUTCFullYear(new Date(other).getUTCFullYear() + years);
      return moved >= Math.min(...near) - slack && moved <= Math.max(...near) + slack;
    }),
  );
}

/**
 * The rows whose time is the file's first or last, is theirs alone, and stands apart from the rest. Each must also be
 * out of its place in the file, or fit there with another year, or be further off than the whole rest is long.
 */
export function mistypedTimes(series: readonly (readonly Stamp[])[], column: TimeColumn): Map<Stamp, InputError> {
  const counts = new Map<number, number>();
  for (const rows of series) for (const { wall } of rows) counts.set(wall, (counts.get(wall) ?? 0) + 1);
  const times = Float64Array.from(counts.keys()).sort();
  const faults = new Map<Stamp, InputError>();
  if (times.length < FEWEST) return faults;
  const last = times.length - 1;
  const widest = times.subarray(2, last).reduce((most, time, i) => Math.max(most, time - times[i + 1]), 0);
  for (const [time, next] of [
    [times[0], times[1]],
    [times[last], times[last - 1]],
  ]) {
    const gap = Math.abs(time - next);
    if (counts.get(time) !== 1 || gap <= APART * widest) continue;
    const rows = series.find((candidates) => candidates.some(({ wall }) => wall === time)) ?? [];
    const at = rows.findIndex(({ wall }) => wall === time);
    const isRemote = gap > times[last - 1] - times[1];
    const isInside = at > 0 && at < rows.length - 1;
    const isTypo = column.isDate
      ? gap > 200 * DAY && (isRemote || fitsInAnotherYear(rows, at, widest))
      : isRemote && isInside;
    if (!isTypo) continue;
    const [own, other] = [time, next].map((wall) => column.write({ wall, offset: rows[at].offset }));
    const message = `The time ${own} is far from all the others, of which the nearest is ${other}. Fix it if it is mistyped.`;
    faults.set(rows[at], new InputError(message, { code: "stray-time", place: { field: column.name } }));
  }
  return faults;
}
