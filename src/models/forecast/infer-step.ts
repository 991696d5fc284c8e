/** Finds the step of a series from its times, through gaps, jitter and the clock's changes. */
import {
  DAY,
  dateOf,
  dayOf,
  fixedStep,
  HOUR,
  MINUTE,
  MONTH,
  monthStep,
  SECOND,
  type Step,
  WEEK,
  WEEKEND,
  weekdayOf,
} from "./calendar.js";

/** The share of the intervals that may be stray without changing the step. */
const STRAY = 0.15;

const CLOCK_STEPS: readonly number[] = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 250, 500],
  ...[SECOND, MINUTE].flatMap((unit) => [1, 2, 3, 5, 10, 15, 20, 30].map((count) => count * unit)),
  ...[1, 2, 3, 4, 6, 8, 12].map((count) => count * HOUR),
  ...[DAY, WEEK, 2 * WEEK],
];

const quantile = (sorted: readonly number[], share: number): number => sorted[Math.floor(share * (sorted.length - 1))];

function areMultiples(intervals: readonly number[], size: number, slack: number): boolean {
  const strays = intervals.filter((interval) => {
    return Math.abs(interval - size * Math.max(1, Math.round(interval / size))) > slack;
  });
  return strays.length <= STRAY * intervals.length;
}

/** The calendar months in a step, or 0. Equal intervals are weeks or days, unless they are years. */
function monthsIn(intervals: readonly number[]): number {
  if (!areMultiples(intervals, MONTH, 4 * DAY)) return 0;
  const months = Math.round(quantile(intervals, STRAY) / MONTH);
  const equal = intervals.length >= 4 && quantile(intervals, 1) - intervals[0] <= 2 * HOUR;
  return equal && months % 12 !== 0 ? 0 : months;
}

/** The day of the month that most of the times fit, a shorter month's last day standing for any later one. */
function dayOfMonth(times: readonly number[]): number {
  const votes = new Array<number>(32).fill(0);
  for (const time of times) {
    const date = dateOf(time);
    const isLast = new Date(date.getTime() + DAY).getUTCDate() === 1;
    for (let day = date.getUTCDate(); day <= (isLast ? 31 : date.getUTCDate()); day++) votes[day]++;
  }
  return votes.lastIndexOf(Math.max(...votes));
}

/** The weekdays that a daily series leaves out. A weekend shows in one week, and anything else in three. */
function closedDays(times: readonly number[]): number {
  const counts = new Array<number>(7).fill(0);
  for (const time of times) counts[weekdayOf(dayOf(times[0]) + Math.round((time - times[0]) / DAY))]++;
  const most = Math.max(...counts);
  const closed = counts.reduce((bits, count, weekday) => (count <= most / 10 ? bits | (1 << weekday) : bits), 0);
  return most >= (closed === WEEKEND ? 2 : 4) ? closed : 0;
}

function sizeOf(intervals: readonly number[], isClock: boolean): number {
  const short = quantile(intervals, STRAY);
  // With gaps the step is among the shortest intervals, and with jitter it is in the middle.
  const rough = areMultiples(intervals, short, short / 10) ? short : quantile(intervals, 0.5);
  const single = intervals.filter((interval) => Math.round(interval / rough) === 1);
  const median = quantile(single, 0.5);
  const exact = single.filter((interval) => Math.abs(interval / median - 1) < 1e-6).length > single.length / 2;
  const mean = single.reduce((sum, interval) => sum + interval) / single.length;
  const size = exact ? Number(median.toPrecision(12)) : Number(mean.toPrecision(3));
  if (exact && (single.length >= 3 || !isClock)) return size;
  const rounds = isClock ? CLOCK_STEPS : [Number(size.toPrecision(1))];
  const slack = Math.max(0.045, (quantile(single, 1) - single[0]) / size / Math.sqrt(single.length));
  const distance = (round: number): number => Math.abs(size / round - 1);
  const nearest = rounds.reduce((best, round) => (distance(round) < distance(best) ? round : best));
  return distance(nearest) <= (isClock ? slack : slack / 2) ? nearest : size;
}

function intervalsOf(times: readonly number[]): number[] {
  const intervals = times.slice(1).map((time, i) => time - times[i]);
  return intervals.filter((interval) => interval > 0).sort((a, b) => a - b);
}

/** The step that the times show. A `given` one only has its day of the month filled in. */
export function inferStep(times: readonly number[], isClock: boolean, given: Step | undefined): Step {
  if (given) return given.months > 0 ? monthStep(given.months, dayOfMonth(times)) : given;
  const intervals = intervalsOf(times);
  if (intervals.length === 0) return fixedStep(isClock ? DAY : 1);
  const months = isClock ? monthsIn(intervals) : 0;
  if (months > 0) return monthStep(months, dayOfMonth(times));
  const size = sizeOf(intervals, isClock);
  return fixedStep(size, isClock && size === DAY ? closedDays(times) : 0);
}

/** Whether a step that has served for long must go: rows come much faster, or hardly ever one step apart. */
export function isOutgrown({ size }: Step, times: readonly number[]): boolean {
  const intervals = intervalsOf(times);
  return quantile(intervals, 0.5) < 0.6 * size || quantile(intervals, 0.05) > 1.4 * size;
}
