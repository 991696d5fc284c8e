/** Months and weeks in forms that could be codes in any other column, and so are times only in a column of times. */
import { DAY, WEEK, weekdayOf } from "../../models/forecast/calendar.js";

const ISO_WEEK = /^(\d{4})([- ]?W)(\d\d)$/i;

const MONTHS: readonly [form: RegExp, date: string][] = [
  [/^((?:19|20)\d\d)M?(0[1-9]|1[0-2])$/i, "$1-$2-01"],
  [/^(\d\d?)[-/](\d{4})$/, "$2-$1-01"],
  // A spreadsheet's default for months.
  [/^([a-z]{3})-(\d\d)$/i, "1-$1-$2"],
];

/** ISO 8601 gives a week to the year of its Thursday. Day 0 was a Thursday. */
function firstThursday(year: number): number {
  const newYear = Date.UTC(year, 0, 1);
  return newYear + weekdayOf(-newYear / DAY) * DAY;
}

/** A month or week as the date of its first day. Any other cell stays as it is. */
export function spelledOut(cell: string): string {
  const [, year, , week] = ISO_WEEK.exec(cell) ?? [];
  if (week !== undefined) {
    const monday = firstThursday(Number(year)) + (Number(week) - 1) * WEEK - 3 * DAY;
    return writeWeek(cell, monday) === cell ? new Date(monday).toISOString().slice(0, 10) : cell;
  }
  const month = MONTHS.find(([form]) => form.test(cell));
  return month ? cell.replace(...month) : cell;
}

/** The week that starts on `monday`, if `sample` is a week. */
export function writeWeek(sample: string, monday: number): string | undefined {
  const mark = ISO_WEEK.exec(sample)?.[2];
  if (mark === undefined) return undefined;
  const thursday = monday + 3 * DAY;
  const year = new Date(thursday).getUTCFullYear();
  return year + mark + String(1 + Math.floor((thursday - firstThursday(year)) / WEEK)).padStart(2, "0");
}
