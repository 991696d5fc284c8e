/** Finds the days of the month that a series has, such as the 1st and the 15th, or the last weekday. */
import { DAY, dateIn, dateOf, modulo, monthOf, monthStep, type Step, WEEKDAYS } from "./calendar.js";

type Roll = Pick<Step, "roll" | "weekdays">;

/** Where several days fit alike, the likeliest: the month's ends, its middle, and the starts of its weeks. */
const LIKELY = [31, 1, 15, 8, 22];
const DAYS: readonly number[] = [...new Set([...LIKELY, ...Array.from({ length: 30 }, (_, i) => 30 - i)])];

/** The `count` days that most of the dates fit, and how many fit none of them. */
function bestDays(dates: readonly Date[], count: number, rule: Roll): { days: number[]; misses: number } {
  const fitting = dates.map((date) => {
    const months = rule.roll === 0 ? [monthOf(date)] : [monthOf(date), monthOf(date) - rule.roll];
    const near = rule.roll === 0 ? DAYS.filter((day) => modulo(day - date.getUTCDate(), 32) <= 3) : DAYS;
    return near.filter((day) => months.some((month) => dateIn(rule, month, day) === date.getTime()));
  });
  const days: number[] = [];
  let left = fitting;
  while (days.length < count && left.length > 0) {
    const votes = new Array<number>(32).fill(0);
    for (const fits of left) for (const day of fits) votes[day]++;
    const best = DAYS.reduce((most, day) => (votes[day] > votes[most] ? day : most));
    days.push(best);
    left = left.filter((fits) => !fits.includes(best));
  }
  return { days: [...new Set(days)].sort((a, b) => a - b), misses: left.length };
}

/** The step with `count` days in every `months` months that fits the times best, and the share that it misses. */
export function inferDays(times: readonly number[], months: number, count: number): { step: Step; missed: number } {
  const dates = times.map(dateOf);
  const plain = { roll: 0, weekdays: [] };
  let best = { ...bestDays(dates, count, plain), rule: plain as Roll };
  if (best.misses > 0) {
    const seen = [...new Set(dates.map((date) => modulo(date.getTime() / DAY, 7)))];
    const isBusiness = seen.every((weekday) => WEEKDAYS.includes(weekday));
    const choices = [...(isBusiness ? [WEEKDAYS] : []), ...(seen.length === 1 ? [seen] : [])];
    for (const rule of choices.flatMap((weekdays) => [-1, 1].map((roll) => ({ roll, weekdays })))) {
      const found = bestDays(dates, count, rule);
      const isLikelier = best.rule.roll !== 0 && DAYS.indexOf(found.days[0]) < DAYS.indexOf(best.days[0]);
      if (found.misses < best.misses || (found.misses === best.misses && isLikelier)) best = { ...found, rule };
    }
  }
  return { step: { ...monthStep(months, best.days), ...best.rule }, missed: best.misses / times.length };
}
