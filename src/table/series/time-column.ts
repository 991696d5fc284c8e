import { InputError, quote } from "../../core/errors.js";
import type { Data, State } from "../../core/state.js";
import { parseMoment, parseTime } from "../../io/cells/dates.js";
import { DATE_ORDERS, type DateOrder } from "../../io/schema.js";
import type { TimeReader } from "../../io/time-reader.js";
import { MINUTE } from "../../models/forecast/calendar.js";
import { spelledOut, writeWeek } from "./periods.js";
import { noteForm, type TimeForm, writeIso, writeLike } from "./time-form.js";

/** A time as a cell gives it. */
export interface Stamp {
  /** A plain number, or the milliseconds that the wall clock reads. */
  readonly wall: number;
  /** Minutes east of UTC, if the cell says. */
  readonly offset: number | undefined;
}

const NUMBER = /^[-+]?\d+(?:[.,]\d+)?(?:e[-+]?\d+)?$/i;

/** Reads a file's times, and writes later ones in the same form. Its first cell tells dates from plain numbers. */
export class TimeColumn {
  isDate = false;
  order: DateOrder | undefined;
  private readonly form: TimeForm = { sample: "", shortDate: false, shortHour: false };

  constructor(readonly name: string) {}

  read(text: string, dates: () => TimeReader): Stamp {
    const cell = text.trim();
    if (cell === "") throw this.refusal("The time is missing.");
    if (this.form.sample === "") this.isDate = !NUMBER.test(cell) || parseMoment(spelledOut(cell)) !== undefined;
    const stamp = this.isDate ? this.readDate(spelledOut(cell), dates()) : this.readNumber(cell);
    noteForm(this.form, cell);
    return stamp;
  }

  write({ wall, offset }: Stamp): string {
    const { form, order } = this;
    if (!this.isDate) return form.sample.includes(",") ? String(wall).replace(".", ",") : String(wall);
    const text = writeWeek(form.sample, wall) ?? writeLike(form, order, wall, offset ?? 0);
    const isExact = parseTime(spelledOut(text), order) === Math.round(wall) - (offset ?? 0) * MINUTE;
    return isExact ? text : writeIso(wall, offset);
  }

  /** Whether its cells give an offset in figures, and not only "Z" or "UTC". */
  get hasOffsets(): boolean {
    return /:\d\d.*[-+]\d\d(?::?\d\d)?$/.test(this.form.sample);
  }

  state(): Record<string, Data> {
    return { isDate: this.isDate, order: this.order, ...this.form };
  }

  restore(state: State): void {
    this.isDate = state.boolean("isDate");
    this.order = DATE_ORDERS.find((order) => order === state.raw("order"));
    this.form.sample = state.string("sample");
    this.form.shortDate = state.boolean("shortDate");
    this.form.shortHour = state.boolean("shortHour");
  }

  private readNumber(cell: string): Stamp {
    const wall = NUMBER.test(cell) ? Number(cell.replace(",", ".")) : Number.NaN;
    if (Math.abs(wall) < 1e100) return { wall, offset: undefined };
    throw this.refusal(`${quote(cell)} is not a number, as the earlier times are.`);
  }

  private readDate(cell: string, dates: TimeReader): Stamp {
    this.order = dates.order ?? this.order;
    const moment = parseMoment(cell, this.order);
    if (moment !== undefined && moment.day === undefined) throw this.refusal(`${quote(cell)} has no date.`);
    // The reader has the words for a cell that is no time.
    const { time, offset } = moment ?? { time: dates.read(cell) };
    if (Number.isNaN(time)) throw this.refusal("The time is missing.");
    return { wall: Math.round(time + (offset ?? 0) * MINUTE), offset };
  }

  private refusal(message: string): InputError {
    return new InputError(message, { code: "invalid-time", place: { field: this.name } });
  }
}
