import { pathOf } from "./paths.js";

export const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
export const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
export const HOURS = /* @__PURE__ */ Array.from({ length: 24 }, (_, hour) => String(hour).padStart(2, "0"));
export const DAY_MS = 86_400_000;

/** 1970-01-01 was a Thursday. */
const FIRST_WEEKDAY = 3;

/** The names of the features that a date gives: a number, and three categories. */
export function calendarNames(field: string): { days: string; month: string; weekday: string; hour: string } {
  const nameOf = (part: string): string => pathOf(field, ":", part);
  return { days: nameOf("days"), month: nameOf("month"), weekday: nameOf("weekday"), hour: nameOf("hour") };
}

/** The place in `WEEKDAYS` of a day counted from 1970-01-01. */
export function weekdayOf(day: number): number {
  return (((day + FIRST_WEEKDAY) % 7) + 7) % 7;
}

export type Calendar = [name: string, value: number | string][];

/** The features of a day counted from 1970-01-01, in a month counted from 0, at so many `hours` if those are known. */
export function calendarFeatures(field: string, day: number, month: number, hours: number | undefined): Calendar {
  const names = calendarNames(field);
  const features: Calendar = [
    [names.days, day + (hours ?? 0) / 24],
    [names.month, MONTHS[month]],
    [names.weekday, WEEKDAYS[weekdayOf(day)]],
  ];
  if (hours !== undefined) features.push([names.hour, HOURS[Math.floor(hours)]]);
  return features;
}

/** A valid Date's features. They are taken in UTC and to the second, as a file's reader takes its ISO text. */
export function dateFeatures(field: string, date: Date): Calendar {
  const hours = date.getUTCHours() + date.getUTCMinutes() / 60 + date.getUTCSeconds() / 3600;
  return calendarFeatures(field, Math.floor(date.getTime() / DAY_MS), date.getUTCMonth(), hours);
}
