import { checkNumber, checkOptions, POSITIVE, type Range, refuse } from "../../core/check.js";
import { setting } from "../../core/phrase.js";
import type { State } from "../../core/state.js";
import { DAY, fixedStep, HOUR, MINUTE, monthStep, SECOND, type Step, WEEK, WEEKDAYS } from "./calendar.js";
import { Zone } from "./zone.js";

export interface ForecasterOptions {
  /** How many steps ahead to forecast, from 1 to 2,000. */
  horizon: number;
  /**
   * The time between rows, such as "15 minutes", "business day" or "quarter". A number is in the times' own unit,
   * which for Dates is the millisecond. Default: inferred.
   */
  step?: number | string | undefined;
  /** The lengths of up to three cycles, in steps, such as [24, 168]. Default: inferred. */
  seasons?: readonly number[] | undefined;
  /** The zone whose wall clock the series follows, such as "Europe/Paris". Default: none, and never the machine's. */
  timeZone?: string | undefined;
  /** The columns whose future values `forecast` will be given. Any other is known only so far. */
  knownAhead?: readonly string[] | undefined;
}

const HORIZON: Range = {
  holds: (value) => Number.isInteger(value) && value >= 1 && value <= 2000,
  words: "a whole number from 1 to 2000",
};
export const SEASON: Range = { holds: (value) => value >= 2 && value <= 20_000, words: "from 2 to 20000 steps each" };

const LENGTHS: Record<string, number> = { second: SECOND, minute: MINUTE, hour: HOUR, day: DAY, week: WEEK };
const MONTHS: Record<string, number> = { month: 1, quarter: 3, year: 12 };

/** The step that a text names. */
export function parseStep(text: string): Step {
  const words = text.trim().toLowerCase();
  if (/^(?:1 ?)?business[ -]days?$/.test(words)) return fixedStep(DAY, WEEKDAYS);
  const [, count = "1", unit = ""] = /^([1-9]\d{0,5})? ?([a-z]+?)s?$/.exec(words) ?? [];
  if (Object.hasOwn(MONTHS, unit)) return monthStep(Number(count) * MONTHS[unit]);
  if (Object.hasOwn(LENGTHS, unit)) return fixedStep(Number(count) * LENGTHS[unit]);
  return refuse(setting("step"), text, 'a number, or a length such as "15 minutes", "business day" or "month"');
}

/** A step as `parseStep` reads it, or with how many times a week or a month it has. */
export function describeStep({ size, months, days, open }: Step): string {
  if (size === DAY && open.join() === WEEKDAYS.join()) return "1 business day";
  if (open.length > 0) return `${describeStep(fixedStep(size))}, ${open.length} a week`;
  if (days.length > 1) return `${days.length} a month`;
  const [length, units] = months > 0 ? [months, MONTHS] : [size, LENGTHS];
  const [unit, each] = Object.entries(units)
    .filter(([, each]) => length % each === 0)
    .at(-1) ?? ["second", SECOND];
  return `${length / each} ${unit}${length === each ? "" : "s"}`;
}

/** A checked copy of the options, with the seasons in order. */
export function checkForecasterOptions(options: ForecasterOptions): ForecasterOptions {
  checkOptions("Forecaster", options, ["horizon", "step", "seasons", "timeZone", "knownAhead"]);
  const { horizon, step, seasons, timeZone, knownAhead = [] } = options;
  checkNumber(setting("horizon"), horizon, HORIZON);
  if (typeof step === "string") parseStep(step);
  else if (step !== undefined) checkNumber(setting("step"), step, POSITIVE);
  if (seasons !== undefined && !(Array.isArray(seasons) && seasons.length <= 3)) {
    refuse(setting("seasons"), seasons, "a list of up to three lengths");
  }
  for (const season of seasons ?? []) checkNumber(setting("seasons"), season, SEASON);
  if (timeZone !== undefined) {
    Zone.named(typeof timeZone === "string" ? timeZone : refuse(setting("timeZone"), timeZone, "a string"));
  }
  if (!Array.isArray(knownAhead) || knownAhead.some((name) => typeof name !== "string")) {
    refuse(setting("knownAhead"), knownAhead, "a list of column names");
  }
  const ordered = seasons && [...new Set(seasons)].sort((a, b) => a - b);
  return { horizon, step, seasons: ordered, timeZone, knownAhead: [...new Set(knownAhead)] };
}

/** @internal Reads saved options. The constructor checks them. */
export function savedOptions(state: State): ForecasterOptions {
  const fields = ["horizon", "step", "seasons", "timeZone", "knownAhead"].map((name) => [name, state.raw(name)]);
  return Object.fromEntries(fields);
}
