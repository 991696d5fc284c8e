/** Finds what comes back with the calendar and is no smooth season: the day of the month, and peaks on a yearly date. */
import { after, DAY, dateOf, monthOf, type Step, WEEK } from "./calendar.js";
import type { Entries } from "./covariates.js";
import { groups } from "./groups.js";
import { chancesInWeek, yearlyWeeks } from "./yearly-weeks.js";

/** Stands for every day of the month at once. Any other recurrence is one day of the month, one date of the year, or the dates of a week. */
export const MONTH_DAYS = "days";

export const isOfMonth = (recurrence: string): boolean => !recurrence.includes("-");

/** Begins the names of the columns that the forecaster makes itself, and no other's. */
export const DERIVED = "\ufffe";

/** A peak stands this many times as far from its neighbours as all but a fifth of the values do. */
const PEAK = 6;
/** The days of the month count once their pattern is this many standard errors from none. */
const SIGNIFICANT = 4;
const MOST_PEAKS = 16;

const isDaily = ({ size }: Step): boolean => size === DAY;
const isWeekly = ({ size }: Step): boolean => size === WEEK;

/** The first and the last step of a month are its days 1 and 31, whatever their dates. */
function dayOfMonth(step: Step, time: number): string {
  const date = dateOf(time);
  const isEnd = (side: number): boolean => monthOf(dateOf(after(step, time, side))) !== monthOf(date);
  return String(isEnd(-1) ? 1 : isEnd(1) ? 31 : date.getUTCDate());
}

function dateOfYear(step: Step, time: number): string {
  const date = dateOf(time);
  return `${date.getUTCMonth() + 1}-${isDaily(step) ? date.getUTCDate() : ""}`;
}

/** The recurrences that hold at a time, as columns known ahead. A week that may hold a peak has its chance of that. */
export function calendarEntries(found: readonly string[], step: Step, time: number): Entries {
  if (isWeekly(step)) return chancesInWeek(found, time).map((chance, i) => [DERIVED + found[i], chance]);
  const [day, date] = [isDaily(step) ? dayOfMonth(step, time) : "", dateOfYear(step, time)];
  return found.map((one) => [DERIVED + one, one === MONTH_DAYS ? day : Number(one === day || one === date)]);
}

/** Whether a column is that of a peak which may or may not come in its week. */
export const isChance = ([name, value]: Entries[number]): boolean =>
  typeof value === "number" && value % 1 !== 0 && name.startsWith(DERIVED);

/** A row's columns with each chance settled the likelier way and the other, and the chance of the other. */
export function outcomesOf(entries: Entries): { likely: Entries; other: Entries; chance: number } {
  const chances = entries.filter(isChance).map(([, value]) => Math.min(+value, 1 - +value));
  if (chances.length === 0) return { likely: entries, other: entries, chance: 0 };
  const settled = (isLikely: boolean): Entries =>
    entries.map((entry) => (isChance(entry) ? [entry[0], Number(+entry[1] > 0.5 === isLikely)] : entry));
  return { likely: settled(true), other: settled(false), chance: Math.max(...chances) };
}

/**
 * The middle four of each value's `count` nearest neighbours `lag` apart, lowest first. They share its trend and its weekday.
 */
function neighbours(values: readonly number[], lag: number, count: number): number[][] {
  const sides = Array.from({ length: count }, (_, i) => [-i - 1, i + 1]).flat();
  return values.map((_, i) => {
    const near = sides.map((side) => values[i + side * lag]).filter(Number.isFinite);
    const sorted = near.length < count ? [] : near.slice(0, count).sort((a, b) => a - b);
    return sorted.slice(count / 2 - 2, count / 2 + 2);
  });
}

const grouped = (keys: readonly string[], values: readonly number[]): Map<string, number[]> =>
  groups(values, (value, i) => (Number.isNaN(value) ? undefined : keys[i]));

/** The keys at which at least `least` values, and two in three of them all, were far out on the same side. */
function peaksOf(byKey: ReadonlyMap<string, number[]>, far: number, least: number): string[] {
  const recurs = (values: number[], side: number): boolean =>
    values.filter((value) => side * value > far).length >= Math.max(least, (2 / 3) * values.length);
  return [...byKey].filter(([, values]) => recurs(values, 1) || recurs(values, -1)).map(([key]) => key);
}

/**
 * How many standard errors the values of one group agree by: the sum of their products in pairs, over its deviation by
 * chance. Bartlett's formula widens that for values that follow on from their neighbours.
 */
function agreement(keys: readonly string[], values: readonly number[], far: number): number {
  const cut = values.map((value) => Math.max(-far, Math.min(far, value)));
  const mean = cut.reduce((sum, value) => sum + (value || 0), 0) / cut.length;
  const centred = cut.map((value) => value - mean);
  let [sum, squares] = [0, 0];
  for (const group of grouped(keys, centred).values()) {
    for (let i = 1; i < group.length; i++) {
      for (let j = 0; j < i; j++) {
        sum += group[i] * group[j];
        squares += (group[i] * group[j]) ** 2;
      }
    }
  }
  const covariance = (lag: number): number => centred.reduce((total, x, i) => total + (x * centred[i - lag] || 0), 0);
  let widening = 1;
  for (let lag = 1; lag <= 7; lag++) widening += 2 * (covariance(lag) / covariance(0)) ** 2;
  return sum / Math.sqrt(squares * widening);
}

/** A running total keeps what a day adds, while the effect of a recurrence is gone the day after. */
const neverFalls = (values: readonly number[]): boolean =>
  values.filter(Number.isFinite).every((value, i, all) => i === 0 || value >= all[i - 1]);

/** `known`, and whatever else has recurred in these steps of a daily or monthly series. Weeks are named anew. */
export function findRecurrences(known: readonly string[], step: Step, steps: readonly [number, number][]): string[] {
  const values = steps.map(([, value]) => value);
  if (neverFalls(values)) return [...known];
  // A holiday may take up to three weeks in a row.
  const near = neighbours(values, isDaily(step) ? step.open.length || 7 : 1, isWeekly(step) ? 8 : 4);
  const departures = values.map((value, i) => value - (near[i][1] + near[i][2]) / 2);
  const excesses = values.map((value, i) => value - Math.max(near[i][0], Math.min(near[i][3], value)));
  const sizes = Float64Array.from(departures.filter(Number.isFinite), Math.abs).sort();
  const usual = sizes[Math.floor(0.8 * sizes.length)];
  // Rare sales are all far from their neighbours, and some fall on the same date by chance.
  const areRare = values.filter((value) => value === 0).length > values.length / 2;
  if (isWeekly(step)) {
    // The top of a long climb is left to the season, which holds the rest of it.
    const far = (i: number): number => Math.max(PEAK * usual, near[i][3] - near[i][0]);
    const sides = excesses.map((excess, i) => Math.sign(excess) * Number(Math.abs(excess) > far(i)));
    const times = steps.map(([time]) => time);
    return areRare ? [] : yearlyWeeks(times, sides).slice(0, MOST_PEAKS);
  }
  const found = new Set(known);
  const addPeaks = (keys: string[], least: number): void => {
    for (const key of peaksOf(grouped(keys, excesses), PEAK * usual, areRare ? 3 * least : least)) {
      if (found.size < MOST_PEAKS) found.add(key);
    }
  };
  if (isDaily(step)) {
    const days = steps.map(([time]) => dayOfMonth(step, time));
    if (!found.has(MONTH_DAYS)) addPeaks(days, 3);
    for (const [i, day] of days.entries()) if (found.has(day)) departures[i] = excesses[i] = Number.NaN;
    if (agreement(days, departures, 2 * usual || Number.POSITIVE_INFINITY) > SIGNIFICANT) found.add(MONTH_DAYS);
  }
  if (excesses.some((excess) => Math.abs(excess) > PEAK * usual)) {
    addPeaks(
      steps.map(([time]) => dateOfYear(step, time)),
      2,
    );
  }
  return [...found];
}
