/** Finds a mistyped time. Sorting would put it last, and every forecast would then start from it. */
import { InputError } from "../../core/errors.js";
import { DAY } from "../../models/forecast/calendar.js";
import { type Stamp, type TimeColumn, timesOf } from "./time-column.js";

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

/** The rows of one time that break into a series' order: those on either side are far nearer to each other. */
function outOfPlace(rows: readonly Stamp[]): Stamp[] {
  const starts = rows.flatMap(({ wall }, i) => (wall === rows[i - 1]?.wall ? [] : [i]));
  return starts.slice(1, -1).flatMap((start, run) => {
    const [before, own, after] = [start - 1, start, starts[run + 2]].map((i) => rows[i].wall);
    const isFar = Math.min(Math.abs(own - before), Math.abs(own - after)) > APART * Math.abs(after - before);
    return isFar ? rows.slice(start, starts[run + 2]) : [];
  });
}

/** The two times about a gap that stands apart from all the others, if there is one. */
export function loneGap(times: readonly number[]): [from: number, to: number] | undefined {
  const gaps = Float64Array.from(times.slice(1), (time, i) => time - times[i]);
  const [second, widest] = gaps.toSorted().slice(-2);
  const at = gaps.indexOf(widest);
  return times.length >= FEWEST && widest > APART * second ? [times[at], times[at + 1]] : undefined;
}

const widestGap = (times: readonly number[]): number =>
  times.slice(1).reduce((most, time, i) => Math.max(most, time - times[i]), 0);

/** Each row with the nearest of the times that it stands apart from. */
type Strays = [row: Stamp, nearest: number][];

/** The rows that are out of place, and lie far outside the times of all the others. */
function misplacedStrays(series: readonly (readonly Stamp[])[]): Strays {
  const misplaced = new Set(series.flatMap(outOfPlace));
  if (misplaced.size === 0) return [];
  const times = timesOf(series.map((rows) => rows.filter((row) => !misplaced.has(row))));
  if (times.length < FEWEST - 1) return [];
  const reach = APART * widestGap(times);
  return [...misplaced].flatMap((row): Strays => {
    const nearest = Math.max(times[0], Math.min(times[times.length - 1], row.wall));
    return Math.abs(row.wall - nearest) > reach ? [[row, nearest]] : [];
  });
}

/**
 * A row whose time is the file's first or last, is its alone, and stands apart from the rest. It must also be further off
 * than the whole rest is long, or fit its place with another year. At the file's edge, it may just follow an outage.
 */
function loneStrays(series: readonly (readonly Stamp[])[], isDate: boolean): Strays {
  const times = timesOf(series);
  if (times.length < FEWEST) return [];
  const last = times.length - 1;
  const widest = widestGap(times.slice(1, last));
  return [0, last].flatMap((end): Strays => {
    const [time, next] = [times[end], times[end === 0 ? 1 : last - 1]];
    const gap = Math.abs(time - next);
    if (gap <= APART * widest) return [];
    const [rows, ...others] = series.filter((candidates) => candidates.some(({ wall }) => wall === time));
    const at = rows.findIndex(({ wall }) => wall === time);
    if (others.length > 0 || rows.findLastIndex(({ wall }) => wall === time) > at) return [];
    const isRemote = gap > times[last - 1] - times[1];
    const hasWrongYear = isDate && gap > 200 * DAY && (isRemote || fitsInAnotherYear(rows, at, widest));
    return hasWrongYear || (isRemote && at > 0 && at < rows.length - 1) ? [[rows[at], next]] : [];
  });
}

export function mistypedTimes(series: readonly (readonly Stamp[])[], column: TimeColumn): Map<Stamp, InputError> {
  const strays = [...misplacedStrays(series), ...loneStrays(series, column.isDate)];
  return new Map(
    strays.map(([row, nearest]) => {
      const [own, other] = [row.wall, nearest].map((wall) => column.write({ wall, offset: row.offset }));
      const message = `The time ${own} is far from all the others, of which the nearest is ${other}. Fix it if it is mistyped.`;
      return [row, new InputError(message, { code: "stray-time", place: { field: column.name } })];
    }),
  );
}
