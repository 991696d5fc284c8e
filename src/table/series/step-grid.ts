/** The steps that rows are gathered into, on the wall clock that the series' forecasters follow. */
import { after, DAY, dateIn, MINUTE, monthOf, type Step, stepsBetween, WEEK } from "../../models/forecast/calendar.js";
import type { Clock } from "../../models/forecast/clock.js";
import { inferStep } from "../../models/forecast/infer-step.js";
import type { Zone } from "../../models/forecast/zone.js";
import type { Stamp } from "./time-column.js";

/** Weeks begin on a Monday, and day 4 was one. */
const MONDAY = 4 * DAY;

export interface Grid {
  readonly step: Step;
  /** Whether the rows' times are the steps' own, and not anywhere within them. */
  readonly isExact: boolean;
  readonly clock: Clock;
  readonly zone: Zone | undefined;
}

/** How many rows a series has learned, and its forecaster's time of the last. */
export interface Learned {
  readonly rows: number;
  readonly last: number;
}

/** Steps follow the zone's clock, whatever clock the file has. */
export function wallOf({ wall, offset }: Stamp, clock: Clock, zone: Zone | undefined): number {
  if (!clock.isDate) return clock.wall(wall);
  return zone === undefined || offset === undefined ? wall : zone.wall(wall - offset * MINUTE);
}

/** The different times of the rows on that clock, rising. */
export const wallsOf = (rows: readonly Stamp[], clock: Clock, zone: Zone | undefined): number[] => [
  ...Float64Array.from(new Set(rows.map((row) => wallOf(row, clock, zone)))).sort(),
];

/** The start of the step in which a time lies. A day that the step leaves out counts towards the next. */
export function startOf(step: Step, time: number): number {
  const { size, months, open } = step;
  if (months > 0) return dateIn(step, months * Math.floor(monthOf(new Date(time)) / months), 1);
  const origin = size % WEEK === 0 ? MONDAY : 0;
  const start = origin + size * Math.floor((time - origin) / size + 1e-9);
  return open.length > 0 ? after(step, start - size, 1) : start;
}

export const stepOf = ({ step, isExact }: Grid, wall: number): number => (isExact ? wall : startOf(step, wall));

export const stepAt = (grid: Grid, row: Stamp): number => stepOf(grid, wallOf(row, grid.clock, grid.zone));

export const lastStepOf = (grid: Grid, { rows, last }: Learned): number =>
  rows > 0 ? stepOf(grid, grid.clock.wall(last)) : Number.NEGATIVE_INFINITY;

export const areWholeStepsApart = (step: Step, from: number, to: number): boolean =>
  Math.abs(after(step, from, stepsBetween(step, from, to)) - to) <= 1e-6 * step.size;

export const shownStep = (times: readonly number[], isClock: boolean): Step =>
  inferStep(times.slice(-1000), isClock, undefined);

/** Whether the times are steps already: all are on one grid, and fill half of the part of it that they use. */
export function areSteps(times: readonly number[], isClock: boolean): boolean {
  const step = shownStep(times, isClock);
  const isFull = stepsBetween(step, times[0], times[times.length - 1]) < 2 * times.length;
  return times.every((time, i) => i === 0 || areWholeStepsApart(step, times[i - 1], time)) && (isFull || !isClock);
}
