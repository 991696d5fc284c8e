import { DAY_MS } from "../../features/dates.js";
import { DATE_ORDERS, type DateOrder } from "../schema.js";
import { monthNamed } from "./month-names.js";

/** A date, a time of day, or both, as the clock read where it was written. */
export interface Moment {
  /** Days since 1970-01-01. */
  day?: number;
  month?: number;
  /** Hours since midnight, with a fraction. */
  hours?: number;
  /** Minutes ahead of UTC, if the cell says so. */
  offset?: number;
  /** Milliseconds since 1970, or since midnight for a bare time. A clock with no offset is taken as UTC. */
  time: number;
}

const WEEKDAY_NAME = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i;
const TIME =
  /(?:^|T|,? )(\d{1,2}):([0-5]\d)(?::([0-5]\d|60)(?:[.,](\d+))?)? ?([ap]m)? ?(?:Z|UTC|[A-Z]{1,3}T)? ?(?:([-+])(\d\d)(?::?(\d\d))?)?$/i;
/** ISO 8601's basic form, as in 20240131T180000Z, with the groups of `TIME`. */
const COMPACT_TIME = /(?<=\d)T(\d\d)([0-5]\d)?(?:([0-5]\d|60)(?:[.,](\d+))?)?()Z?(?:([-+])(\d\d)(?::?(\d\d))?)?$/i;
const YEAR_FIRST = /^(\d{4})([-/.])(\d\d?)\2(\d\d?)$/;
const COMPACT = /^((?:19|20)\d\d)(\d\d)(\d\d)$/;
const YEAR_MONTH = /^((?:1[6-9]|20)\d\d)[-/](\d\d)$/;
const NAME_THEN_YEAR = /^([\p{L}\p{M}]+)\.?[- ](\d{4})$/u;
const QUARTER = /^(\d{4})[- ]?Q([1-4])$|^Q([1-4])[- /](\d{4})$/i;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)$/;
const DAY_THEN_NAME = /^(\d\d?)\.?[- ](?:de )?([\p{L}\p{M}]+)\.?,?[- ](?:de )?(\d{4}|\d\d)$/u;
const NAME_THEN_DAY = /^([a-z]+)\.? (\d\d?),? (\d{4})$/i;
const YEAR_MONTH_DAY = /^(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]$/;
/** As C's `asctime` and the `date` command write it, with the time before the year. */
const YEAR_AFTER_TIME = /^((?:[a-z]{3} )?[a-z]{3}) +(\d\d?) (\d\d:.+) (\d{4})$/i;
/** JavaScript's `Date` prints its zone's name after the offset. */
const ZONE_NAME = /(?<=\d{4}) \([^()]+\)$/;
const LONGEST = 96;

type Parts = [year: string | undefined, month: string | undefined, day: string | undefined];

function dateParts(text: string, order: DateOrder | undefined): Parts | undefined {
  let match = YEAR_FIRST.exec(text);
  if (match) return [match[1], match[3], match[4]];
  match = COMPACT.exec(text) ?? YEAR_MONTH_DAY.exec(text) ?? YEAR_MONTH.exec(text);
  if (match) return [match[1], match[2], match[3] ?? "1"];
  match = QUARTER.exec(text);
  if (match) return [match[1] ?? match[4], String(3 * Number(match[2] ?? match[3]) - 2), "1"];
  match = NAME_THEN_YEAR.exec(text);
  if (match) return [match[2], match[1], undefined];
  match = DAY_THEN_NAME.exec(text);
  if (match) return [match[3], match[2], match[1]];
  match = NAME_THEN_DAY.exec(text);
  if (match) return [match[3], match[1], match[2]];
  const [, first, separator, second, third] = YEAR_LAST.exec(text) ?? [];
  // 1.2.10 is a version number.
  if (third === undefined || (separator === "." && text.length < 8)) return undefined;
  if (order === "ymd") return third.length === 2 && first?.length === 2 ? [first, second, third] : undefined;
  return order && (order === "dmy" ? [third, second, first] : [third, first, second]);
}

function calendarDay([yearText = "", monthText = "", dayText]: Parts): Moment | undefined {
  const month = /^\d/.test(monthText) ? Number(monthText) - 1 : monthNamed(monthText, dayText !== undefined);
  const day = Number(dayText ?? 1);
  let year = Number(yearText);
  // As in POSIX strptime, 69 is 1969 and 68 is 2068.
  if (yearText.length === 2) year += year < 69 ? 2000 : 1900;
  const date = new Date(0);
  date.setUTCFullYear(year, month, day);
  if (date.getUTCMonth() !== month || date.getUTCDate() !== day) return undefined;
  return { day: date.getTime() / DAY_MS, month, time: date.getTime() };
}

/** Sets a moment's time of day, if the clock can show it. */
function atClock(moment: Moment, clock: RegExpExecArray): Moment | undefined {
  const [, hourText, minutes = "0", secondText = "0", fraction = "0", half, sign, zoneHours, zoneMinutes = "0"] = clock;
  let hour = Number(hourText);
  if (hour > (half ? 12 : 23)) return undefined;
  if (half) hour = (hour % 12) + (half.toLowerCase() === "pm" ? 12 : 0);
  const seconds = Math.min(Number(secondText), 59);
  moment.hours = hour + Number(minutes) / 60 + seconds / 3600;
  if (sign !== undefined) moment.offset = (sign === "-" ? -1 : 1) * (60 * Number(zoneHours) + Number(zoneMinutes));
  const milliseconds = Number(fraction.slice(0, 3).padEnd(3, "0"));
  moment.time += 1000 * (60 * (60 * hour + Number(minutes) - (moment.offset ?? 0)) + seconds) + milliseconds;
  return moment;
}

/** Reads a date or time. One like 01/02/2024 is read only when `order` is given. */
export function parseMoment(text: string, order?: DateOrder): Moment | undefined {
  if (text.length > LONGEST) return undefined;
  const cell = text.charCodeAt(0) < 65 ? text : text.replace(ZONE_NAME, "").replace(YEAR_AFTER_TIME, "$1 $2 $4 $3");
  const clock = TIME.exec(cell) ?? COMPACT_TIME.exec(cell);
  const parts = dateParts(cell.slice(0, clock?.index).replace(WEEKDAY_NAME, ""), order);
  const moment = clock?.index === 0 ? { time: 0 } : parts && calendarDay(parts);
  return moment && clock ? atClock(moment, clock) : moment;
}

/** The milliseconds since 1970 of a date, with or without a time and a UTC offset. NaN for anything else. */
export function parseTime(cell: string, order?: DateOrder): number {
  const moment = parseMoment(cell, order);
  return moment?.day === undefined ? Number.NaN : moment.time;
}

export interface DateSurvey {
  /** How many cells are dates or times. */
  count: number;
  /** The orders that read the most cells, or none if the order makes no difference. */
  orders: DateOrder[];
}

export function surveyDates(cells: readonly string[]): DateSurvey {
  const open = cells.filter((cell) => !parseMoment(cell));
  const counts = DATE_ORDERS.map((order) => open.filter((cell) => parseMoment(cell, order)).length);
  const most = Math.max(...counts);
  const orders = DATE_ORDERS.filter((_, index) => most > 0 && counts[index] === most);
  // No country writes the month first with points.
  const dotted = orders.includes("dmy") && open.every((cell) => /^\d+\.\d+\.\d{4}/.test(cell));
  return { count: cells.length - open.length + most, orders: dotted ? ["dmy"] : orders };
}
