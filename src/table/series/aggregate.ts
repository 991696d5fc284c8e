/** Gathers rows into steps, as a list of orders must be before it is a series. */
import { InputError } from "../../core/errors.js";
import { phrase, setting } from "../../core/phrase.js";
import { withThousands } from "../../core/words.js";
import { after, DAY, stepsBetween } from "../../models/forecast/calendar.js";
import { type Entries, NO_ENTRIES } from "../../models/forecast/covariates.js";
import { groups } from "../../models/forecast/groups.js";
import { Rows } from "../../models/forecast/rows.js";
import { FIRST_STEPS } from "./coverage.js";
import { loneGap } from "./mistyped.js";
import type { OpenSteps } from "./open-steps.js";
import { type FileRow, hasValue, type SeriesInput } from "./read-series.js";
import { type Grid, type Learned, lastStepOf, stepAt, stepOf, wallsOf } from "./step-grid.js";

export const AGGREGATES = ["sum", "mean", "count"] as const;
export type Aggregate = (typeof AGGREGATES)[number];

/** Whether a step with no row is 0, so that every series runs to the file's end. */
export const addsUp = (how: Aggregate | undefined): boolean => how === "sum" || how === "count";

/** The most steps of one series, and of all together, once the zeros are in. */
const MOST_STEPS = 1_000_000;
const MOST_IN_ALL = 50_000_000;
/** More rows than this are not all kept open, once they have enough steps to show their length. */
const MOST_OPEN = 20_000;
const FEWEST_STEPS = 3;

/** Numbers are averaged, and of categories the last one stands. */
function merged(rows: readonly FileRow[]): Entries {
  if (rows.length === 1) return rows[0].entries;
  const cells = new Map<string, { sum: number; count: number; last: number | string }>();
  for (const { entries } of rows) {
    for (const [name, last] of entries) {
      const { sum = 0, count = 0 } = cells.get(name) ?? {};
      cells.set(name, typeof last === "number" ? { sum: sum + last, count: count + 1, last } : { sum, count, last });
    }
  }
  return [...cells].map(([name, { sum, count, last }]) => [name, count > 0 ? sum / count : last]);
}

export interface Gathering extends Grid {
  readonly how: Aggregate;
}

/** A series' rows, one for each step. */
export interface Steps {
  readonly rows: readonly FileRow[];
  /** How many of them no later file can add to. */
  readonly closed: number;
}

/** The steps of one file, which all of its series share. Their times are the file's, with no offset from UTC. */
export class Aggregator {
  /** The first or last step, if the rows cover only a part of it, so that its sum would look like a slump. */
  readonly partial: readonly number[];
  /** The steps on either side of a long stretch of zeros, which may be a closure, a lost file or a mistyped date. */
  readonly silence: readonly number[];
  /** Whether the steps are still too few to judge their length and the first one by, so that all stay open. */
  readonly isYoung: boolean;
  /** The offset from UTC of the latest row, unless the steps are whole days. */
  readonly offset: number | undefined;
  /** How many steps of a sum have had rows, but none with a value. */
  blankSteps = 0;
  /** The last step that has a row with a value, and the last that is to be learned. */
  private readonly last: number;
  private readonly end: number;
  private readonly leftOut: readonly number[];

  /** `input` has the file's rows and those that were open. If it `isAll`, no step has been closed before. */
  constructor(
    readonly input: SeriesInput,
    readonly gathering: Gathering,
    private readonly open: OpenSteps,
    isAll: boolean,
  ) {
    const { how, isExact, step, clock, zone } = gathering;
    const { coverage } = open;
    const valued = [...input.values()].flatMap((rows) => rows.filter(hasValue));
    const times = wallsOf(valued, clock, zone);
    const known = coverage.times.at(-1) ?? Number.NEGATIVE_INFINITY;
    const starts = coverage.add(times, (time) => stepOf(gathering, time));
    const isJudged = how !== "mean" && !isExact;
    if (isJudged && isAll) coverage.judgeStart(step, times);
    this.leftOut = isJudged ? coverage.partialSteps(step) : [];
    this.last = starts[starts.length - 1];
    this.end = this.leftOut.includes(this.last) ? after(step, this.last, -1) : this.last;
    const gap = how === "mean" ? undefined : loneGap(starts);
    this.silence = gap && gap[1] > known ? gap.map((start) => this.timeOf(start)) : [];
    this.partial = this.leftOut.filter((start) => isAll || start === this.last).map((start) => this.timeOf(start));
    this.isYoung = isAll && starts.length <= (valued.length > MOST_OPEN ? FEWEST_STEPS - 1 : FIRST_STEPS);
    const latest = valued.reduce((most, row) => (row.wall > most.wall ? row : most), valued[0]);
    this.offset = step.size >= DAY && !isExact ? undefined : latest?.offset;
    if (how !== "mean" || isExact) this.checkLength(input);
  }

  /** A row for each step since those that the series has learned. */
  gather(key: string, series: Learned): Steps {
    const inOrder = (this.input.get(key) ?? []).toSorted((a, b) => a.wall - b.wall);
    const byStep = groups(inOrder, (row) => stepAt(this.gathering, row));
    const starts = [...byStep.keys()];
    const first = series.rows > 0 ? lastStepOf(this.gathering, series) : starts[0];
    const lastOrder = starts.findLast((start) => byStep.get(start)?.some(hasValue)) ?? first;
    const steps = [...byStep].map(([wall, own]): FileRow => {
      const value = this.valueOf(wall, own);
      return { line: own[own.length - 1].line, wall, offset: undefined, value, entries: merged(own) };
    });
    const all = [...steps, ...this.emptySteps(first, lastOrder, starts)].sort((a, b) => a.wall - b.wall);
    const open = this.firstOpen(lastOrder);
    const closed = all.filter(({ wall }) => wall < open).length;
    return { rows: all.map((row) => ({ ...row, wall: this.timeOf(row.wall) })), closed };
  }

  /** Keeps the rows that the series has yet to learn for the next file, which gives its own rows of the future. */
  keepOpen(key: string, series: Learned): void {
    const closed = lastStepOf(this.gathering, series);
    const rows = (this.input.get(key) ?? []).filter((row) => {
      const start = stepAt(this.gathering, row);
      return start > closed && (hasValue(row) || start < this.last);
    });
    if (rows.length > 0) this.open.rows.set(key, rows);
    else this.open.rows.delete(key);
  }

  private valueOf(start: number, rows: readonly FileRow[]): number {
    const { how } = this.gathering;
    const valued = rows.filter(hasValue);
    const sum = valued.reduce((total, { value }) => total + value, 0);
    if (this.leftOut.includes(start) || start > this.last) return Number.NaN;
    // To a count, a blank is no order. To a sum, it is an amount that is not known.
    if (valued.length > 0 || how === "count") return how === "mean" ? sum / valued.length : sum;
    if (how === "sum" && start < this.last) this.blankSteps++;
    return Number.NaN;
  }

  /**
   * The steps after `first` that have no row. A sum's are 0, to the file's end. A mean's have no value, and are only there
   * so that a series with few rows does not seem to have a longer step than the file.
   */
  private emptySteps(first: number, lastOrder: number, starts: readonly number[]): FileRow[] {
    const { how, step, isExact, zone } = this.gathering;
    const [value, end] = how === "mean" ? [Number.NaN, isExact ? lastOrder : first] : [0, this.end];
    const taken = new Set([...starts, ...this.leftOut].map((wall) => stepsBetween(step, first, wall)));
    const steps: FileRow[] = [];
    for (let count = stepsBetween(step, first, end); count > 0; count--) {
      const wall = after(step, first, count);
      const isSkipped = zone !== undefined && step.size < DAY && zone.wall(zone.instant(wall)) !== wall;
      if (taken.has(count) || isSkipped) continue;
      steps.push({ line: 0, wall, offset: undefined, value, isQuiet: value === 0, entries: NO_ENTRIES });
    }
    return steps;
  }

  /** The zeros after a series' last order stay open too, but not for ever, as each file would learn them all again. */
  private firstOpen(lastOrder: number): number {
    const { how, step } = this.gathering;
    if (this.isYoung) return Number.NEGATIVE_INFINITY;
    const isLongQuiet = how !== "mean" && stepsBetween(step, lastOrder, this.last) > Rows.KEPT;
    return isLongQuiet ? this.last : lastOrder;
  }

  private timeOf(start: number): number {
    const { clock } = this.gathering;
    return clock.isDate ? start : clock.instant(start);
  }

  private checkLength(input: SeriesInput): void {
    const lengths = [...input.values()]
      .filter(({ length }) => length > 0)
      .map((rows) => {
        const first = rows.reduce((least, { wall }) => Math.min(least, wall), Number.POSITIVE_INFINITY);
        return stepsBetween(this.gathering.step, stepAt(this.gathering, { wall: first, offset: undefined }), this.end);
      });
    const total = lengths.reduce((sum, length) => sum + length, 0);
    if (!(total > MOST_IN_ALL || lengths.some((length) => length > MOST_STEPS))) return;
    const limits = `${withThousands(MOST_STEPS)} for a series and ${withThousands(MOST_IN_ALL)} in all`;
    const message = phrase`With zeros, the rows make ${withThousands(total)} steps. The limit is ${limits}. Give a longer ${setting("step")}.`;
    throw new InputError(message, { code: "too-many-steps" });
  }
}
