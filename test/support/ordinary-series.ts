/** Random series of the kinds that shops, sites and sensors have, and the naive forecasts that they are held to. */
import { Random } from "./random.js";

const [HOUR, DAY] = [3_600_000, 86_400_000];

interface Calendar {
  readonly name: string;
  /** The shortest season in steps, or 1, and the steps in a year. */
  readonly season: number;
  readonly year: number;
  readonly steps: number;
  readonly horizon: number;
  /** The time of a slot of the clock, and whether the series has it. */
  timeAt(start: number, slot: number): number;
  has?(date: Date): boolean;
}

const daily = (start: number, slot: number): number => start + slot * DAY;
const hourly = (start: number, slot: number): number => start + slot * HOUR;
const isWeekday = (date: Date): boolean => date.getUTCDay() % 6 > 0;
const monthly = (start: number, slot: number, day: number): number =>
  Date.UTC(new Date(start).getUTCFullYear(), new Date(start).getUTCMonth() + slot, day);

const DAYS: Calendar = { name: "days", season: 7, year: 365.25, steps: 900, horizon: 7, timeAt: daily };
const CALENDARS: readonly Calendar[] = [
  DAYS,
  DAYS,
  DAYS,
  { ...DAYS, name: "business days", season: 5, year: 260.9, steps: 700, horizon: 5, has: isWeekday },
  { ...DAYS, name: "three days a week", season: 3, year: 156.5, steps: 450, has: (date) => date.getUTCDay() % 2 === 1 },
  { name: "hours", season: 24, year: 8766, steps: 800, horizon: 12, timeAt: hourly },
  {
    ...{ name: "office hours", season: 8, year: 2087, steps: 600, horizon: 8, timeAt: hourly },
    has: (date) => isWeekday(date) && date.getUTCHours() >= 9 && date.getUTCHours() < 17,
  },
  { name: "weeks", season: 1, year: 52.18, steps: 260, horizon: 4, timeAt: (start, slot) => daily(start, 7 * slot) },
  { name: "month ends", season: 12, year: 12, steps: 130, horizon: 6, timeAt: (start, i) => monthly(start, i + 1, 0) },
  {
    ...{ name: "twice a month", season: 2, year: 24, steps: 160, horizon: 4 },
    timeAt: (start, slot) => monthly(start, slot >> 1, slot % 2 === 0 ? 1 : 15),
  },
];

export interface OrdinarySeries {
  /** What it is made of. */
  readonly name: string;
  readonly season: number;
  readonly horizon: number;
  readonly times: readonly Date[];
  /** NaN at a step that has no row. */
  readonly values: readonly number[];
}

function timesOf({ timeAt, has, steps }: Calendar, start: number): Date[] {
  const times: Date[] = [];
  for (let slot = 0; times.length < steps; slot++) {
    const date = new Date(timeAt(start, slot));
    if (has?.(date) ?? true) times.push(date);
  }
  return times;
}

function poisson(random: Random, mean: number): number {
  let count = 0;
  const wait = (): number => -Math.log(1 - random.uniform());
  for (let time = wait(); time < mean; time += wait()) count++;
  return count;
}

export function ordinarySeries(seed: number): OrdinarySeries {
  const random = new Random(seed);
  const calendar = CALENDARS[random.below(CALENDARS.length)];
  const { season, year, steps, horizon } = calendar;
  const traits = [calendar.name];
  const has = (trait: string, chance: number): boolean => random.uniform() < chance && traits.push(trait) > 0;
  const between = (low: number, high: number): number => low + (high - low) * random.uniform();
  const times = timesOf(calendar, Date.UTC(2015, 0, 1 + random.below(1500)));

  const isRare = has("rare sales", 0.15);
  const level = isRare ? between(0.1, 1.5) : 10 ** between(1, 5);
  const noise = 10 ** between(-2.5, -0.8);
  const growth = has("trend", 0.5) ? between(-0.5, 3) / steps : 0;
  const depth = has("short season", 0.65) ? between(0.02, 0.3) : 0;
  const shape = Array.from({ length: season }, () => depth * random.normal());
  const [swing, peakAt] = [has("yearly season", 0.35) ? between(0.05, 0.4) : 0, random.uniform()];
  const payday = calendar.year > 250 && calendar.year < 400 && has("first of the month", 0.15) ? between(0.3, 2) : 0;
  const stride = has("walk", 0.25) ? noise * between(0.2, 1) : 0;
  const shifts = has("shifts", 0.3) ? 2 / steps : 0;
  const outliers = has("outliers", 0.25) ? 0.006 : 0;
  const gaps = has("gaps", 0.3) ? between(0.005, 0.05) : 0;
  const multiplies = has("multiplies", 0.5);
  const isTotal = has("running total", 0.15);

  let [wander, shift, total, absent] = [0, 1, 0, 0];
  const values = times.map((time, i) => {
    wander += stride * random.normal();
    if (random.uniform() < shifts) shift *= 2 ** between(-1, 1);
    const base = shift * (1 + growth * i) * Math.exp(wander);
    const isFirst = i > 0 && time.getUTCMonth() !== times[i - 1].getUTCMonth();
    const cycles = shape[i % season] + swing * Math.cos(2 * Math.PI * (i / year - peakAt)) + (isFirst ? payday : 0);
    const rest = cycles + (isRare ? 0 : noise * random.normal());
    const usual = level * Math.max(0, multiplies ? base * (1 + rest) : base + rest);
    const value = (isRare ? poisson(random, usual) : usual) * (random.uniform() < outliers ? [0, 3, 10][i % 3] : 1);
    total += value;
    if (absent === 0 && i > 0 && random.uniform() < gaps) absent = random.uniform() < 0.1 ? 1 + random.below(15) : 1;
    if (absent === 0) return isTotal ? total : value;
    absent--;
    return Number.NaN;
  });
  return { name: traits.join(", "), season, horizon, times, values };
}

export const STRETCH = 50;

interface Learner {
  learnOne(time: Date, value: number): void;
  forecast(): { time: Date; prediction: number }[];
}

/**
 * Over every stretch after the first two short seasons, the highest ratio of a forecaster's absolute error to that of
 * the better naive forecast, which repeats the last value or the last at the same phase. The errors are those of all
 * the steps up to the horizon. A step that was not forecast, as while a young series' calendar is unknown, is left out.
 */
export function worstStretch(
  { season, horizon, times, values }: OrdinarySeries,
  learner: Learner,
): { ratio: number; from: number } {
  const errors = values.map(() => [0, 0, 0]);
  const byPhase: number[] = [];
  for (const [now, value] of values.entries()) {
    if (Number.isNaN(value)) continue;
    learner.learnOne(times[now], value);
    byPhase[now % season] = value;
    if (now < 2 * season) continue;
    const byTime = new Map(learner.forecast().map(({ time, prediction }) => [time.getTime(), prediction]));
    for (let step = now + 1; step <= now + horizon && step < values.length; step++) {
      const own = byTime.get(times[step].getTime());
      if (own === undefined || Number.isNaN(values[step])) continue;
      for (const [k, forecast] of [own, value, byPhase[step % season] ?? value].entries()) {
        errors[step][k] += Math.abs(values[step] - forecast);
      }
    }
  }
  let worst = { ratio: 0, from: 0 };
  for (let from = 2 * season + 1; from + STRETCH <= values.length; from++) {
    const [own, last, seasonal] = [0, 1, 2].map((k) =>
      errors.slice(from, from + STRETCH).reduce((sum, error) => sum + error[k], 0),
    );
    const ratio = own / Math.min(last, seasonal);
    if (ratio > worst.ratio) worst = { ratio, from };
  }
  return worst;
}
