/** Gathers rows into steps, as a list of orders must be before it is a series. */
import { InputError } from "../../core/errors.js";
import { phrase, setting } from "../../core/phrase.js";
import { withThousands } from "../../core/words.js";
import {
  after,
  DAY,
  dateIn,
  fixedStep,
  MINUTE,
  monthOf,
  type Step,
  stepsBetween,
  WEEK,
} from "../../models/forecast/calendar.js";
import { type Entries, NO_ENTRIES } from "../../models/forecast/covariates.js";
import { inferStep } from "../../models/forecast/infer-step.js";
import { parseStep } from "../../models/forecast/options.js";
import type { Zone } from "../../models/forecast/zone.js";
import { loneGap } from "./mistyped.js";
import type { Margins, OpenStep } from "./open-step.js";
import type { FileRow, SeriesInput } from "./read-series.js";
import { timesOf } from "./time-column.js";

export const AGGREGATES = ["sum", "mean", "count"] as const;
export type Aggregate = (typeof AGGREGATES)[number];

/** The most steps of one series, and of all together, once the zeros are in. */
const MOST_STEPS = 1_000_000;
const MOST_IN_ALL = 50_000_000;
/** Weeks begin on a Monday, and day 4 was one. */
const MONDAY = 4 * DAY;

/** The start of the step in which a time lies. A day that the step leaves out counts towards the next. */
function startOf(step: Step, time: number): number {
  const { size, months, open } = step;
  if (months > 0) return dateIn(step, months * Math.floor(monthOf(new Date(time)) / months), 1);
  const origin = size % WEEK === 0 ? MONDAY : 0;
  const start = origin + size * Math.floor((time - origin) / size + 1e-9);
  return open.length > 0 ? after(step, start - size, 1) : start;
}

/** The step that the times stand on, if they are steps already: all are on its grid, and fill half of it. */
export function ownStep(times: readonly number[], isDate: boolean): Step | undefined {
  const step = inferStep(times.slice(-1000), isDate, undefined);
  const isOnGrid = (time: number, i: number): boolean =>
    i === 0 || Math.abs(after(step, times[i - 1], stepsBetween(step, times[i - 1], time)) - time) <= 1e-6 * step.size;
  const isFull = stepsBetween(step, times[0], times[times.length - 1]) < 2 * times.length;
  return times.every(isOnGrid) && (isFull || !isDate) ? step : undefined;
}

export const givenStep = (step: string | number): Step =>
  typeof step === "string" ? parseStep(step) : fixedStep(step);

const ordersIn = (rows: readonly FileRow[]): number => rows.reduce((sum, { orders = 1 }) => sum + orders, 0);

/** Numbers are averaged, and of categories the last one stands. */
function merged(rows: readonly FileRow[]): Entries {
  if (rows.length === 1) return rows[0].entries;
  const cells = new Map<string, { sum: number; count: number; last: number | string }>();
  for (const { entries, orders = 1 } of rows) {
    for (const [name, last] of entries) {
      const { sum = 0, count = 0 } = cells.get(name) ?? {};
      const weight = typeof last === "number" ? orders : 0;
      cells.set(name, { sum: weight > 0 ? sum + weight * Number(last) : sum, count: count + weight, last });
    }
  }
  return [...cells].map(([name, { sum, count, last }]) => [name, count > 0 ? sum / count : last]);
}

const hasValue = ({ value }: FileRow): boolean => !Number.isNaN(value);

export interface Gathering {
  readonly how: Aggregate;
  readonly step: Step;
  /** Whether the rows' times are the steps' own, and not anywhere within them. */
  readonly isExact: boolean;
  readonly zone: Zone | undefined;
}

/** The steps of one file, which all of its series share. */
export class Aggregator {
  /** The file's rows, with those that the saved model held. */
  readonly input: SeriesInput;
  /** The first or last step, if the rows cover only a part of it, so that its sum would look like a slump. */
  readonly partial: readonly number[];
  /** The steps on either side of a long stretch of zeros, which may be a closure, a lost file or a mistyped date. */
  readonly silence: readonly number[];
  /** The last step that has a value. */
  private readonly end: number;

  constructor(
    given: SeriesInput,
    private readonly gathering: Gathering,
    private readonly open: OpenStep,
  ) {
    const { how, isExact } = gathering;
    const valued = [...given.values()].map((rows) => rows.filter(hasValue));
    const own = timesOf(valued.map((rows) => rows.map((row) => ({ wall: this.wallOf(row), offset: undefined }))));
    const [input, times] = open.reopen(given, own);
    this.input = input;
    this.partial = how === "mean" || isExact ? [] : this.partialSteps(times);
    this.silence = (how !== "mean" && loneGap([...new Set(times.map((time) => this.stepOf(time)))])) || [];
    const last = this.stepOf(times[times.length - 1]);
    this.end = this.partial.includes(last) ? after(gathering.step, last, -1) : last;
    if (how !== "mean") this.checkLength(input);
  }

  /** A row for each step. Where rows are added up, a step with none is 0, from `previous` or the first row to the file's end. */
  gather(key: string, previous: number | undefined): FileRow[] {
    const { how, step, zone } = this.gathering;
    const rows = this.input.get(key) ?? [];
    const byStep = new Map<number, FileRow[]>();
    for (const row of rows) {
      const wall = this.stepOf(this.wallOf(row));
      byStep.get(wall)?.push(row) ?? byStep.set(wall, [row]);
    }
    const first = previous ?? timesOf([[...byStep.keys()].map((wall) => ({ wall, offset: undefined }))])[0];
    const openStep = this.open.span.length > 0 ? this.stepOf(this.open.span[0]) : undefined;
    const gathered = [...byStep].map(([wall, own]): FileRow => {
      const valued = own.filter(hasValue);
      const sum = valued.reduce((total, { value }) => total + value, valued.length > 0 ? 0 : Number.NaN);
      if (valued.length > 0 && wall === openStep) {
        this.open.keep(key, { ...valued[0], value: sum, orders: ordersIn(valued), entries: merged(valued) });
      }
      const value = this.partial.includes(wall) ? Number.NaN : how === "mean" ? sum / valued.length : sum;
      return { line: own[own.length - 1].line, wall, offset: this.offsetAt(wall, own[0]), value, entries: merged(own) };
    });
    const taken = new Set([...byStep.keys(), ...this.partial].map((wall) => stepsBetween(step, first, wall)));
    for (let count = how === "mean" ? 0 : stepsBetween(step, first, this.end); count > 0; count--) {
      const wall = after(step, first, count);
      const isSkipped = zone !== undefined && step.size < DAY && zone.wall(zone.instant(wall)) !== wall;
      if (taken.has(count) || isSkipped) continue;
      gathered.push({ line: 0, wall, offset: this.offsetAt(wall, rows[0]), value: 0, orders: 0, entries: NO_ENTRIES });
    }
    return gathered.sort((a, b) => a.wall - b.wall);
  }

  private stepOf(wall: number): number {
    return this.gathering.isExact ? wall : startOf(this.gathering.step, wall);
  }

  /** Steps follow the zone's clock, whatever clock the file has. */
  private wallOf({ wall, offset }: FileRow): number {
    const { zone } = this.gathering;
    return zone === undefined || offset === undefined ? wall : zone.wall(wall - offset * MINUTE);
  }

  private offsetAt(wall: number, like: FileRow | undefined): number | undefined {
    const { zone, step, isExact } = this.gathering;
    if (like?.offset === undefined || (step.size >= DAY && !isExact)) return undefined;
    return zone === undefined ? like.offset : (wall - zone.instant(wall)) / MINUTE;
  }

  /** The first step is partial if its rows begin unusually late in it, and the last, which stays open, if they end early. */
  private partialSteps(times: readonly number[]): number[] {
    const { step } = this.gathering;
    // In a week or a month, a day that has a row counts as covered.
    const isLong = step.size > DAY;
    const margins = new Map<number, Margins>();
    for (const time of times) {
      const start = this.stepOf(time);
      const from = isLong ? DAY * Math.floor(time / DAY) : time;
      margins.set(start, [margins.get(start)?.[0] ?? from - start, after(step, start, 1) - from - (isLong ? DAY : 0)]);
    }
    if (margins.size === 0) return [];
    const [starts, all] = [[...margins.keys()], [...margins.values()]];
    const [last, slack, usual] = [all.length - 1, step.size / 50, isLong ? 0 : Number.POSITIVE_INFINITY];
    const isLate = this.open.isWide(0, all[0][0] - slack, all.slice(1), usual);
    const isOpen = this.open.isWide(1, all[last][1] - slack, all.slice(0, last), usual);
    const partial = starts.filter((_, i) => (i === 0 && isLate) || (i === last && isOpen));
    this.open.remember(all.filter((_, i) => !partial.includes(starts[i])));
    if (isOpen) {
      const within = times.filter((time) => this.stepOf(time) === starts[last]);
      this.open.span = Float64Array.of(within[0], within[within.length - 1]);
    }
    return partial;
  }

  private checkLength(input: SeriesInput): void {
    const lengths = [...input.values()].map((rows) => {
      const first = rows.reduce((least, { wall }) => Math.min(least, wall), Number.POSITIVE_INFINITY);
      return stepsBetween(this.gathering.step, first, this.end);
    });
    const total = lengths.reduce((sum, length) => sum + length, 0);
    if (!(total > MOST_IN_ALL || lengths.some((length) => length > MOST_STEPS))) return;
    const limits = `${withThousands(MOST_STEPS)} for a series and ${withThousands(MOST_IN_ALL)} in all`;
    const message = phrase`With zeros, the rows make ${withThousands(total)} steps. The limit is ${limits}. Give a longer ${setting("step")}.`;
    throw new InputError(message, { code: "too-many-steps" });
  }
}
