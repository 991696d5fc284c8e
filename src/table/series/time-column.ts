import { InputError, quote } from "../../core/errors.js";
import { type Field, type Fields, flag, names, type Stored, text } from "../../core/fields.js";
import { notADate, openDateOrder } from "../../io/cells/calendar.js";
import { parseMoment, parseTime, surveyDates } from "../../io/cells/dates.js";
import { Missing } from "../../io/cells/missing.js";
import type { TableOptions } from "../../io/options.js";
import { DATE_ORDERS, type DateOrder } from "../../io/schema.js";
import { DAY, MINUTE } from "../../models/forecast/calendar.js";
import { areWeeks, spelledOut, writeWeek } from "./periods.js";
import { noteForm, withoutClock, writeIso, writeLike } from "./time-form.js";

/** A time as a cell gives it. */
export interface Stamp {
  /** A plain number, or the milliseconds that the wall clock reads. */
  readonly wall: number;
  /** Minutes east of UTC, if the cell says. */
  readonly offset: number | undefined;
}

/** The different times of all the rows, rising. */
export function timesOf(series: Iterable<readonly Stamp[]>): number[] {
  const times = new Set<number>();
  for (const rows of series) for (const { wall } of rows) times.add(wall);
  return [...Float64Array.from(times).sort()];
}

const NUMBER = /^[-+]?\d+(?:[.,]\d+)?(?:e[-+]?\d+)?$/i;
const UTC = /\d ?(?:Z|UTC|GMT)$/i;
/** The end of a day, as meters write it. */
const MIDNIGHT = /(?<=[T ])24(?=:00(?::00)?(?!:))/;
/** Dates are regular if no gap between them is this many times another. */
const UNEVEN = 4;

const savedOrder = (): Field<DateOrder | undefined> => ({
  write: (order) => order,
  read: (state, name) => DATE_ORDERS.find((order) => order === state.raw(name)),
});

function isRegular(cells: readonly string[], order: DateOrder): boolean {
  const days = cells.map((cell) => parseMoment(cell, order)?.day ?? Number.NaN).filter(Number.isFinite);
  const sorted = [...new Set(days)].sort((a, b) => a - b);
  const gaps = sorted.slice(1).map((day, i) => day - sorted[i]);
  gaps.sort((a, b) => a - b);
  return gaps.length >= 3 && gaps[gaps.length - 1] < UNEVEN * gaps[0];
}

/** Reads a file's times, and writes later ones in the same form. */
export class TimeColumn implements Stored {
  isDate = false;
  order: DateOrder | undefined = undefined;
  /** Whether a cell such as 202307 is a week. */
  hasWeeks = false;
  sample = "";
  shortDate = false;
  shortHour = false;
  /** Whether the rows are gathered into whole days, so that no time of day is written. */
  inDays = false;
  /** Whether they are gathered into months, which a week's number cannot name. */
  inMonths = false;
  private isOrderShown = false;

  /** There are several `columns` if the time is spread over them. */
  constructor(public columns: string[]) {}

  fields(): Fields<TimeColumn> {
    return {
      ...{ columns: names(), isDate: flag(), order: savedOrder(), hasWeeks: flag() },
      ...{ sample: text(), shortDate: flag(), shortHour: flag(), inDays: flag() },
    };
  }

  get name(): string {
    return this.columns.join(" ");
  }

  /** Whether its cells give an offset in figures, and not only "Z" or "UTC". */
  get hasOffsets(): boolean {
    return /:\d\d.*[-+]\d\d(?::?\d\d)?$/.test(this.sample);
  }

  /** Settles what a column's different cells mean. The first tells dates from plain numbers. */
  survey(all: readonly string[], options: TableOptions, isWeekly: boolean): void {
    const missing = new Missing(options);
    const cells = all.filter((cell) => cell !== "" && !missing.value(cell));
    if (this.sample === "" && cells.length > 0) {
      this.hasWeeks = areWeeks(cells, isWeekly);
      this.isDate = !NUMBER.test(cells[0]) || parseMoment(spelledOut(cells[0], this.hasWeeks)) !== undefined;
    }
    const { orders } = surveyDates(this.isDate ? cells.map((cell) => spelledOut(cell, this.hasWeeks)) : []);
    this.isOrderShown = orders.length === 1 && (options.dateOrder ?? orders[0]) === orders[0];
    this.order = options.dateOrder ?? (orders.length === 1 ? orders[0] : this.order);
    if (this.order !== undefined || orders.length === 0) return;
    // 1/1, 2/1 and so on to 12/1, year after year, are months. Nobody keeps only the first twelve days of January.
    const regular = orders.filter((order) => isRegular(cells, order));
    if (regular.length !== 1) throw openDateOrder(this.name, orders);
    this.order = regular[0];
  }

  read(cell: string, options: TableOptions): Stamp {
    const stamp = this.isDate ? this.readDate(cell) : this.readNumber(cell);
    if (stamp !== undefined) {
      noteForm(this, cell);
      return stamp;
    }
    if (cell === "" || new Missing(options).value(cell)) throw this.refusal("The time is missing.");
    if (this.isDate) throw notADate(this.name, cell, this.isOrderShown, []);
    throw this.refusal(`${quote(cell)} is not a number, as the earlier times are.`);
  }

  write({ wall, offset }: Stamp): string {
    const { order, hasWeeks, sample } = this;
    if (!this.isDate) return sample.includes(",") ? String(wall).replace(".", ",") : String(wall);
    const week = writeWeek(sample, wall, hasWeeks);
    if (week !== undefined && this.inMonths) return writeIso(wall, undefined).slice(0, 10);
    const form = this.inDays ? withoutClock(this) : this;
    const text = week ?? writeLike(form, order, wall, offset ?? 0);
    const isExact = parseTime(spelledOut(text, hasWeeks), order) === Math.round(wall) - (offset ?? 0) * MINUTE;
    return isExact ? text : writeIso(wall, offset);
  }

  private readNumber(cell: string): Stamp | undefined {
    const wall = NUMBER.test(cell) ? Number(cell.replace(",", ".")) : Number.NaN;
    return Math.abs(wall) < 1e100 ? { wall, offset: undefined } : undefined;
  }

  private readDate(cell: string): Stamp | undefined {
    const moment = parseMoment(spelledOut(cell, this.hasWeeks).replace(MIDNIGHT, "00"), this.order);
    if (moment === undefined) return undefined;
    if (moment.day === undefined) throw this.refusal(`${quote(cell)} has no date.`);
    const offset = moment.offset ?? (UTC.test(cell) ? 0 : undefined);
    return { wall: Math.round(moment.time + (offset ?? 0) * MINUTE) + (MIDNIGHT.test(cell) ? DAY : 0), offset };
  }

  private refusal(message: string): InputError {
    return new InputError(message, { code: "invalid-time", place: { field: this.name } });
  }
}
