/** Months and weeks in forms that could be codes in any other column, and so are times only in a column of times. */
import { DAY, modulo, WEEK } from "../../models/forecast/calendar.js";

const ISO_WEEK = /^(\d{4})([- ]?W|[-/]?)(\d\d)$/i;
/** Such as 202307 or 2023-07, which is a month unless others in its column are past 12. */
const NUMBERED = /^(?:19|20)\d\d[-/]?(0[1-9]|[1-4]\d|5[0-3])$/;

const MONTHS: readonly [form: RegExp, date: string][] = [
  [/^((?:19|20)\d\d)M?(0[1-9]|1[0-2])$/i, "$1-$2-01"],
  [/^(\d\d?)[-/](\d{4})$/, "$2-$1-01"],
  // A spreadsheet's default for months.
  [/^([a-z]{3})-(\d\d)$/i, "1-$1-$2"],
];

/** ISO 8601 gives a week to the year of its Thursday. Day 0 was a Thursday. */
function firstThursday(year: number): number {
  const newYear = Date.UTC(year, 0, 1);
  return newYear + modulo(-newYear / DAY, 7) * DAY;
}

/** Whether cells such as 202307 are weeks. One alone past 12 is likelier a mistyped month. */
export function areWeeks(cells: readonly string[], isWeekly: boolean): boolean {
  const numbers = cells.flatMap((cell) => NUMBERED.exec(cell)?.[1] ?? []).map(Number);
  return numbers.length > cells.length / 2 && (isWeekly || numbers.filter((number) => number > 12).length > 1);
}

/** A month or week as the date of its first day. Any other cell stays as it is. */
export function spelledOut(cell: string, hasWeeks: boolean): string {
  const [, year, mark, week] = ISO_WEEK.exec(cell) ?? [];
  if (week !== undefined && (hasWeeks || /w/i.test(mark))) {
    const monday = firstThursday(Number(year)) + (Number(week) - 1) * WEEK - 3 * DAY;
    return writeWeek(cell, monday, hasWeeks) === cell ? new Date(monday).toISOString().slice(0, 10) : cell;
  }
  const month = MONTHS.find(([form]) => form.test(cell));
  return month ? cell.replace(...month) : cell;
}

/** The week that starts on `monday`, if `sample` is a week. */
export function writeWeek(sample: string, monday: number, hasWeeks: boolean): string | undefined {
  const mark = ISO_WEEK.exec(sample)?.[2];
  if (mark === undefined || !(hasWeeks || /w/i.test(mark))) return undefined;
  const thursday = monday + 3 * DAY;
  const year = new Date(thursday).getUTCFullYear();
  return year + mark + String(1 + Math.floor((thursday - firstThursday(year)) / WEEK)).padStart(2, "0");
}
