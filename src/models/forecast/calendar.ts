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
  /** Its length, on average if it is months. */
  readonly size: number;
  /** How many calendar months it is, or 0. */
  readonly months: number;
  /** The day of the month, with 31 for the last, or 0. */
  readonly day: number;
  /** For a daily series, a bit for each weekday that it leaves out. The lowest is Thursday's, as day 0 was one. */
  readonly closed: number;
}

export const WEEKEND = 0b1100;

export const fixedStep = (size: number, closed = 0): Step => ({ size, months: 0, day: 0, closed });
export const monthStep = (months: number, day = 0): Step => ({ size: months * MONTH, months, day, closed: 0 });

/** A time's day. An evening counts towards the next, so that local midnights east of Greenwich keep their dates. */
export const dayOf = (time: number): number => Math.floor(time / DAY + 0.45);

export const weekdayOf = (day: number): number => ((day % 7) + 7) % 7;

function openDays({ closed }: Step, weekdays: number): number {
  let open = 0;
  for (let weekday = 0; weekday < weekdays; weekday++) open += 1 - ((closed >> weekday) & 1);
  return open;
}

/** How many steps lie between two times, to the nearest. */
export function stepsBetween(step: Step, from: number, to: number): number {
  if (step.closed === 0) return Math.round((to - from) / step.size);
  const openUpTo = (day: number): number =>
    Math.floor(day / 7) * openDays(step, 7) + openDays(step, weekdayOf(day) + 1);
  return openUpTo(dayOf(from) + Math.round((to - from) / DAY)) - openUpTo(dayOf(from));
}

/** The date of a monthly time, whose time of day stays as it is. */
export const dateOf = (time: number): Date => new Date(Math.floor(time / DAY + 0.5) * DAY);

/** The time `count` steps after `from`. */
export function after(step: Step, from: number, count: number): number {
  if (step.months > 0) {
    const date = dateOf(from);
    const timeOfDay = from - date.getTime();
    const day = step.day || date.getUTCDate();
    // Day 0 of the month after is the last day of the month.
    date.setUTCMonth(date.getUTCMonth() + count * step.months + 1, 0);
    return date.setUTCDate(Math.min(day, date.getUTCDate())) + timeOfDay;
  }
  if (step.closed === 0) return from + count * step.size;
  const week = openDays(step, 7);
  const weeks = Math.floor((count - 1) / week);
  let time = from + weeks * WEEK;
  for (let left = count - weeks * week; left > 0; ) {
    time += DAY;
    left -= 1 - ((step.closed >> weekdayOf(dayOf(time))) & 1);
  }
  return time;
}

/** The seasons that a clock gives a step: the two longest of minute, hour, day, week and year that fit. */
export function seasonsOf(step: Step): number[] {
  if (step.months > 0) return step.months <= 6 ? [12 / step.months] : [];
  const share = openDays(step, 7) / 7;
  const whole = [MINUTE, HOUR, DAY].map((cycle) => cycle / step.size);
  const seasons = [...whole, (openDays(step, 7) * DAY) / step.size].filter(Number.isInteger);
  if (step.size >= DAY) seasons.push((share * 365.25 * DAY) / step.size);
  return seasons.filter((period) => period >= 2 && period <= LONGEST_SEASON).slice(-2);
}
