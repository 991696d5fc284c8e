/** Finds the step of a series from its times, through gaps, jitter and the clock's changes. */
import { DAY, fixedStep, HOUR, MINUTE, MONTH, SECOND, type Step, stepsBetween, WEEK } from "./calendar.js";
import { inferDays } from "./infer-days.js";
import { inferHours } from "./infer-hours.js";

/** The share of the intervals that may be stray without changing the step. */
const STRAY = 0.15;

const CLOCK_STEPS: readonly number[] = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 250, 500],
  ...[SECOND, MINUTE].flatMap((unit) => [1, 2, 3, 5, 10, 15, 20, 30].map((count) => count * unit)),
  ...[1, 2, 3, 4, 6, 8, 12].map((count) => count * HOUR),
  ...[DAY, WEEK, 2 * WEEK],
];

const quantile = (sorted: ArrayLike<number>, share: number): number => sorted[Math.floor(share * (sorted.length - 1))];

function areMultiples(intervals: readonly number[], size: number, slack: number, stray: number = STRAY): boolean {
  const strays = intervals.filter((interval) => {
    return Math.abs(interval - size * Math.max(1, Math.round(interval / size))) > slack;
  });
  return strays.length <= stray * intervals.length;
}

const areEqual = (intervals: readonly number[]): boolean => quantile(intervals, 1) - intervals[0] <= 2 * HOUR;

/** A step that follows the months. Equal intervals are weeks or days, unless they are years. */
function monthlyStep(times: readonly number[], intervals: readonly number[]): Step | undefined {
  const months = Math.round(quantile(intervals, STRAY) / MONTH);
  if (intervals.length >= 4 && areEqual(intervals) && (months === 0 || months % 12 !== 0)) return undefined;
  if (months > 0 && areMultiples(intervals, MONTH, 5 * DAY)) return inferDays(times, months, 1).step;
  // A few long intervals are gaps. Many are a series of whole months.
  const short = intervals.filter((interval) => interval < 4 * WEEK);
  const usual = short.length >= (1 - 2 * STRAY) * intervals.length ? short : intervals;
  const count = Math.round((MONTH * usual.length) / usual.reduce((sum, interval) => sum + interval));
  // Weeks with gaps are no days of the month.
  if (count < 2 || count > 3 || intervals.length < 2 * count || areMultiples(intervals, WEEK, HOUR, 0))
    return undefined;
  const { step, missed } = inferDays(times, 1, count);
  return missed <= STRAY && step.days.length === count ? step : undefined;
}

const divisor = (a: number, b: number): number => (b === 0 ? a : divisor(b, a % b));

/** A step of a fixed length, in the part of the week that the series has. */
function weeklyStep(times: readonly number[], intervals: readonly number[]): Step {
  const size = sizeOf(intervals, true);
  if (intervals.every((interval) => Math.round(interval / size) === 1) && areEqual(intervals)) return fixedStep(size);
  // Monday, Wednesday and Friday are days, though they are never one day apart.
  const areDays = intervals[0] > DAY / 2 && areMultiples(intervals, DAY, HOUR);
  const finest = areDays ? DAY : intervals.reduce(divisor);
  if (finest < size && size < WEEK) {
    const step = fixedStep(finest, inferHours(times, finest));
    const isCoarser = areMultiples(intervals, size, size / 10, 0);
    if (step.open.length > 0 && !isCoarser && gapShare(step, times) <= 2 * STRAY) return step;
  }
  return fixedStep(size, inferHours(times, size));
}

/** The share of the intervals that pass over a step. A closure counts once, however long it lasts. */
function gapShare(step: Step, times: readonly number[]): number {
  return times.filter((time, i) => i > 0 && stepsBetween(step, times[i - 1], time) > 1).length / (times.length - 1);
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

/** The step that the times show. A `given` one only has its days of the month filled in. */
export function inferStep(times: readonly number[], isClock: boolean, given: Step | undefined): Step {
  const intervals = intervalsOf(times);
  if (given?.months) return times.length === 0 ? given : inferDays(times, given.months, 1).step;
  if (given) return given;
  if (intervals.length === 0) return fixedStep(isClock ? DAY : 1);
  if (!isClock) return fixedStep(sizeOf(intervals, false));
  return monthlyStep(times, intervals) ?? weeklyStep(times, intervals);
}

/** Whether a step that has served for long must go: rows come much faster, or hardly ever one step apart. */
export function isOutgrown(step: Step, times: readonly number[]): boolean {
  const apart = (from: number, to: number): number =>
    step.open.length > 0 ? stepsBetween(step, from, to) : (to - from) / step.size;
  const steps = Float64Array.from(times.slice(1), (time, i) => apart(times[i], time)).sort();
  return quantile(steps, 0.5) < 0.6 || quantile(steps, 0.05) > 1.4;
}
