/** Puts one series' rows in the order of their instants, through the clock's changes. */
import { HOUR, MINUTE } from "../../models/forecast/calendar.js";
import type { Zone } from "../../models/forecast/zone.js";
import type { FileRow } from "./read-series.js";

export interface SeriesRow extends FileRow {
  /** What puts it in order. */
  readonly instant: number;
  /** What its forecaster is given: the instant if there is a time zone, and else the wall clock, which habits follow. */
  readonly time: number;
  /** Whether the clock may have shown its time before, with nothing in the row to tell. */
  readonly mayRepeat: boolean;
}

export interface Clocks {
  readonly isDate: boolean;
  readonly zone: Zone | undefined;
}

/** Whether clocks are put back at about this time anywhere: in the night to a Sunday, in either hemisphere's autumn. */
function isNightOfChange(wall: number): boolean {
  const date = new Date(wall + HOUR);
  return date.getUTCDay() === 0 && date.getUTCHours() <= 4 && [2, 3, 8, 9, 10].includes(date.getUTCMonth());
}

/** When a zone's clock shows a time, for the first or the second time. */
function instantOf(zone: Zone, wall: number, isSecond: boolean, isTwice: boolean): number {
  const first = zone.instant(wall);
  if (zone.wall(first + HOUR) === wall) return isSecond ? first + HOUR : first;
  // Where a row is named for the end of its hour, the moment at which the clock is put back has the later name.
  return isTwice && !isSecond && zone.wall(first - HOUR - 1) === wall - 1 ? first - HOUR : first;
}

/** How many rows are earlier than the one before them. */
export function fallsIn(rows: readonly FileRow[]): number {
  const instant = ({ wall, offset = 0 }: FileRow): number => wall - offset * MINUTE;
  return rows.filter((row, i) => i > 0 && instant(row) < instant(rows[i - 1]) && !isNightOfChange(row.wall)).length;
}

/** `previous` is the instant of the last row that was learned before these. Of rows at one time, a misplaced one is last. */
export function inOrder(given: readonly FileRow[], { isDate, zone }: Clocks, previous: number): SeriesRow[] {
  const rows = fallsIn(given) > given.length / 2 ? [...given].reverse() : given;
  const isMisplaced = (i: number): boolean =>
    rows[i - 1]?.wall < rows[i + 1]?.wall && (rows[i].wall < rows[i - 1].wall || rows[i].wall > rows[i + 1].wall);
  const places = rows.map((_, i) => i);
  places.sort((a, b) => rows[a].wall - rows[b].wall || Number(isMisplaced(a)) - Number(isMisplaced(b)));
  const wallAt = (i: number): number => rows[places[i]]?.wall;
  const ordered = places.map((place, i): SeriesRow => {
    const { line, wall, offset, value, entries } = rows[place];
    let instant = wall - (offset ?? 0) * MINUTE;
    if (isDate && zone !== undefined && offset === undefined) {
      const isSecond = wallAt(i - 1) === wall || zone.instant(wall) <= previous;
      instant = instantOf(zone, wall, isSecond, wallAt(i + 1) === wall);
    }
    const isUnmarked = isDate && zone === undefined && offset === undefined;
    const mayRepeat = isUnmarked && wallAt(i - 2) !== wall && isNightOfChange(wall);
    return {
      line,
      wall,
      offset,
      value,
      entries,
      instant,
      time: isDate && zone !== undefined ? instant : wall,
      mayRepeat,
    };
  });
  return ordered.sort((a, b) => a.instant - b.instant);
}
