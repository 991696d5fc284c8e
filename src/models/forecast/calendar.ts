/** The grid of a series' times. Clock times are milliseconds as the wall clock reads, written as if in UTC. */

export const SECOND = 1000;
export const MINUTE = 60_000;
export const HOUR = 3_600_000;
export const DAY = 86_400_000;
export const WEEK = 604_800_000;
/** The mean month of the Gregorian calendar. */
export const MONTH = 2_629_746_000;

/** The longest season that is inferred, in steps. */
const LONGEST_SEASON = 4096;

export interface Step {
  /** Its length, on average if it follows the months. */
  readonly size: number;
  /** If the series leaves out some of the week: the slots that it has, rising. Slot 0 begins a Thursday, as day 0 did. */
  readonly open: readonly number[];
  /** If it follows the months: after how many its days come round again. Else 0. */
  readonly months: number;
  /** Those days, rising, with 31 for the last. */
  readonly days: readonly number[];
  /** Such a day moves by `roll`, 1 or -1, until it is one of `weekdays`. The last Friday is 31, -1 and Friday. */
  readonly roll: number;
  readonly weekdays: readonly number[];
}

/** Monday to Friday, counted from Thursday. */
export const WEEKDAYS: readonly number[] = [0, 1, 4, 5, 6];

export function fixedStep(size: number, open: readonly number[] = []): Step {
  return { size, open, months: 0, days: [], roll: 0, weekdays: [] };
}

export function monthStep(months: number, days: readonly number[] = []): Step {
  return { ...fixedStep((months * MONTH) / Math.max(1, days.length)), months, days };
}

/** Whether the two number a series' rows alike. */
export const isSameGrid = (a: Step, b: Step): boolean => a.size === b.size && a.open.join() === b.open.join();

export const modulo = (value: number, period: number): number => ((value % period) + period) % period;

/** A time's slot. An evening counts towards the next day, so that local midnights east of Greenwich keep their dates. */
export const slotOf = (time: number, size: number): number => Math.floor(time / size + 0.45);

/** How many open slots there are from slot 0 up to and with this one. */
function openUpTo({ size, open }: Step, slot: number): number {
  const [slots, inWeek] = [WEEK / size, modulo(slot, WEEK / size)];
  let [low, high] = [0, open.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (open[middle] <= inWeek) low = middle + 1;
    else high = middle;
  }
  return Math.floor(slot / slots) * open.length + low;
}

/** How many steps lie between two times, to the nearest. */
export function stepsBetween(step: Step, from: number, to: number): number {
  const slots = Math.round((to - from) / step.size);
  if (step.open.length === 0) return slots;
  const first = slotOf(from, step.size);
  return openUpTo(step, first + slots) - openUpTo(step, first);
}

/** The date of a daily or monthly time, whose time of day stays as it is. */
export const dateOf = (time: number): Date => new Date(Math.floor(time / DAY + 0.5) * DAY);

/** The month of a date, counted from the first of 1970. */
export const monthOf = (date: Date): number => 12 * (date.getUTCFullYear() - 1970) + date.getUTCMonth();

/** The midnight at which a step's `day` falls in a month. */
export function dateIn({ roll, weekdays }: Pick<Step, "roll" | "weekdays">, month: number, day: number): number {
  // Day 0 of the month after is the last day of the month.
  let time = Math.min(Date.UTC(1970, month, day), Date.UTC(1970, month + 1, 0));
  if (roll !== 0 && Number.isFinite(time)) while (!weekdays.includes(modulo(time / DAY, 7))) time += roll * DAY;
  return time;
}

function monthsAfter(step: Step, from: number, count: number): number {
  const date = dateOf(from);
  const days = step.days.length > 0 ? step.days : [date.getUTCDate()];
  const dateAt = (turn: number): number =>
    dateIn(step, monthOf(date) + Math.floor(turn / days.length), days[modulo(turn, days.length)]);
  // A day that was moved may stand in the month before or after its own.
  const distance = (turn: number): number => Math.abs(dateAt(turn) - date.getTime());
  let nearest = 0;
  for (let turn = step.roll === 0 ? 1 : -1; turn < days.length + Math.abs(step.roll); turn++) {
    if (distance(turn) < distance(nearest)) nearest = turn;
  }
  return dateAt(nearest + count * step.months) + from - date.getTime();
}

/** The time `count` steps after `from`. */
export function after(step: Step, from: number, count: number): number {
  const { size, open } = step;
  if (step.months > 0) return monthsAfter(step, from, count);
  if (open.length === 0) return from + count * size;
  const first = slotOf(from, size);
  const turn = openUpTo(step, first) + count - 1;
  return from + Math.floor(turn / open.length) * WEEK + (open[modulo(turn, open.length)] - first) * size;
}

/** How many steps an open day has, if they all have the same number. */
function stepsInDay({ size, open }: Step): number {
  if (open.length === 0) return DAY / size;
  const slots = DAY / size;
  const hours = new Set(open.map((slot) => slot % slots)).size;
  const counts = Array.from({ length: 7 }, (_, day) => open.filter((slot) => Math.floor(slot / slots) === day).length);
  return open.length % hours === 0 && counts.every((count) => count <= hours) ? hours : Number.NaN;
}

/** The seasons that a clock gives a step: the two longest of minute, hour, day, week and year that fit. */
export function seasonsOf(step: Step): number[] {
  const { size, open, months, days } = step;
  if (days.length > 1) return [days.length, 12 * days.length];
  if (months > 0) return months <= 6 ? [12 / months] : [];
  const week = open.length || WEEK / size;
  const seasons = [MINUTE / size, HOUR / size, stepsInDay(step), week].filter(Number.isInteger);
  if (size >= DAY) seasons.push((week * 365.25) / 7);
  return [...new Set(seasons)].filter((period) => period >= 2 && period <= LONGEST_SEASON).slice(-2);
}
