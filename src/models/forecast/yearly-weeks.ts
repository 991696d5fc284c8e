/**
 * Finds the peaks that a weekly series has every year. A year is not whole weeks, so each is named by the dates that its
 * week has always held. A holiday on a fixed weekday, such as the fourth Thursday of a month, has such a date too.
 */
import { DAY, dateOf, WEEK } from "./calendar.js";

/** About how many sets of weeks a date can stand for, and how many of them may hold peaks by chance. */
const CANDIDATES = 104;
const BY_CHANCE = 0.1;

/** The dates of the week that begins at `time`, but for the one that most years lack. */
function datesOfWeek(time: number): string[] {
  const dates = Array.from({ length: 7 }, (_, day) => dateOf(time + day * DAY));
  return dates.map((date) => `${date.getUTCMonth() + 1}-${date.getUTCDate()}`).filter((date) => date !== "2-29");
}

/** Each peak's chance of coming in the week that begins at `time`, which is the share of its dates that the week holds. */
export function chancesInWeek(peaks: readonly string[], time: number): number[] {
  const held = datesOfWeek(time);
  return peaks.map((peak) => {
    const dates = peak.split(",");
    // The first date settles a tie.
    if (dates.length % 2 === 0) dates.push(dates[0]);
    return dates.filter((date) => held.includes(date)).length / dates.length;
  });
}

/** The places of the weeks that hold a date. `times` are the starts of weeks in a row. */
function weeksOf(date: string, times: readonly number[]): number[] {
  const [month, day] = date.split("-").map(Number);
  const first = dateOf(times[0]);
  const inYear = (year: number): number =>
    new Date(first).setUTCFullYear(first.getUTCFullYear() + year, month - 1, day);
  const weeks = Array.from({ length: times.length / 52 + 2 }, (_, year) => Math.floor((inYear(year) - +first) / WEEK));
  return weeks.filter((week) => week >= 0 && week < times.length);
}

/** `sides` has 1 or -1 for a week that stood far above or below its neighbours, and NaN for one that is unknown. */
export function yearlyWeeks(times: readonly number[], sides: readonly number[]): string[] {
  const dates = times.filter((_, week) => sides[week]).flatMap(datesOfWeek);
  const candidates = [...new Set(dates)]
    .map((date) => {
      const weeks = weeksOf(date, times).filter((week) => !Number.isNaN(sides[week]));
      return { date, years: weeks.length, peaks: peaksAmong(weeks, sides) };
    })
    .filter(({ peaks }) => peaks.length > 1)
    .sort((a, b) => b.peaks.length - a.peaks.length);
  const explained = new Set<number>();
  const found = candidates.filter(({ peaks }) => {
    if (peaks.some((week) => explained.has(week))) return false;
    for (const week of peaks) explained.add(week);
    return true;
  });
  // Where peaks also come at any time, as promotions do, it takes more years to rule out chance.
  const isNoChance = ({ years, peaks: { length } }: (typeof found)[number]): boolean => {
    const recurring = found.flatMap(({ peaks }) => (peaks.length < length ? [] : peaks));
    const share = (sides.filter(Boolean).length - recurring.length) / sides.length;
    return CANDIDATES * years ** (years - length) * share ** length < BY_CHANCE;
  };
  const datesOf = (peaks: readonly number[]): string[] =>
    candidates.filter((other) => other.peaks.join() === peaks.join()).map(({ date }) => date);
  return found.filter(isNoChance).map(({ peaks }) => datesOf(peaks).join());
}

/** The peaks of one date's weeks, if two in three of them had one, and none had it a week early or late instead. */
function peaksAmong(weeks: readonly number[], sides: readonly number[]): number[] {
  const side = Math.sign(weeks.reduce((sum, week) => sum + sides[week], 0));
  const peaks = weeks.filter((week) => sides[week] * side > 0);
  const hasMoved = weeks.some((week) => sides[week] !== side && [sides[week - 1], sides[week + 1]].includes(side));
  return 3 * peaks.length >= 2 * weeks.length && !hasMoved ? peaks : [];
}
