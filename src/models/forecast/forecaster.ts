import { BOUNDED, checkNumber, checkOptions, FINITE, refuse } from "../../core/check.js";
import { InputError, quote } from "../../core/errors.js";
import { fill, stateOf } from "../../core/fields.js";
import { phrase, setting } from "../../core/phrase.js";
import { type RawRow, withRow } from "../../core/row.js";
import type { Snapshot, State } from "../../core/state.js";
import { DAY, MONTH, type Step } from "./calendar.js";
import { Clock } from "./clock.js";
import { type Entries, NO_ENTRIES } from "./covariates.js";
import { checkForecasterOptions, describeStep, type ForecasterOptions, savedOptions } from "./options.js";
import {
  answer,
  checkQuestion,
  checkTotalSteps,
  type ForecastOptions,
  type ForecastStep,
  type ForecastTotal,
  type Question,
  sharesOf,
} from "./question.js";
import { isOfMonth } from "./recurrences.js";
import { Timeline } from "./timeline.js";

const entriesOf = (x: RawRow | undefined): Entries =>
  x === undefined ? NO_ENTRIES : withRow(x, (row) => row.entries());

/**
 * Forecasts a series some steps ahead, with intervals, from its times and values. It infers the step and the seasons.
 * For each horizon it blends naive and exponential-smoothing forecasts by their recent errors, and corrects the blend
 * by recursive least squares on the latest values.
 *
 * @example
 * ```ts
 * import { Forecaster } from "online-newton";
 *
 * const forecaster = new Forecaster({ horizon: 7 });
 * for (let day = 1; day <= 56; day++) forecaster.learnOne(new Date(Date.UTC(2024, 0, day)), day % 7 === 6 ? 90 : 40);
 * console.log(Math.round(forecaster.forecast()[5].prediction)); // 90
 * ```
 */
export class Forecaster<Time extends Date | number = Date | number> {
  static readonly kind = "Forecaster";
  private readonly options: ForecasterOptions;
  private started: { readonly clock: Clock; readonly timeline: Timeline } | undefined;
  private last = 0;
  private wasNegative = false;
  /** @internal The step of the series beside this one, which it takes while its own rows are too few to tell. */
  usualStep: Step | undefined = undefined;

  constructor(options: ForecasterOptions) {
    this.options = checkForecasterOptions(options);
  }

  get horizon(): number {
    return this.options.horizon;
  }

  /** The step as it stands: words such as "1 hour" for a clock's times, and a number for plain ones. */
  get step(): string | number | undefined {
    if (this.started === undefined) return this.options.step;
    const { clock, timeline } = this.started;
    return clock.isClock ? describeStep(timeline.step) : timeline.step.size;
  }

  /** The seasons as they stand, in steps. */
  get seasons(): number[] {
    if (this.started === undefined) return [...(this.options.seasons ?? [])];
    const { seasons, recurrences, step } = this.started.timeline;
    const month = (MONTH / DAY) * (step.open.length / 7 || 1);
    return [...seasons, ...(recurrences.some(isOfMonth) ? [month] : [])].sort((a, b) => a - b);
  }

  /** @internal The other columns that it has found room for. */
  get columnNames(): string[] {
    return this.started?.timeline.model.columnNames ?? [];
  }

  /** @internal A step's usual length, in the times' own unit. */
  get stepSize(): number {
    return this.started ? this.started.timeline.step.size / this.started.clock.unit : 0;
  }

  /** @internal Its rows and its grid, once it has had a row. */
  get timeline(): Timeline | undefined {
    return this.started?.timeline;
  }

  /** @internal */
  get knownAhead(): readonly string[] {
    return this.options.knownAhead ?? [];
  }

  /** @internal In whole steps, and 1 if there is none. */
  get shortestSeason(): number {
    return Math.round(this.timeline?.seasons[0] ?? 1);
  }

  /** @internal The rows that it has kept. */
  keptRows(): { time: number; value: number; entries: Entries }[] {
    if (this.started === undefined) return [];
    const { clock, timeline } = this.started;
    const { times, values, entries } = timeline.rows;
    return times.map((wall, row) => ({ time: clock.instant(wall), value: values[row], entries: entries[row] }));
  }

  /** @internal Learns its rows again, which must be all that it has had. `visit` may forecast from each. */
  replay(visit: (row: number, steps: number) => void): void {
    const [last, rows] = [this.last, this.keptRows()];
    this.timeline?.replay((row, steps) => {
      this.last = row === rows.length - 1 ? last : rows[row].time;
      visit(row, steps);
    });
  }

  /** @internal Up to `count` of the latest steps, with NaN for those that had no value. */
  recent(count: number): { time: number; value: number }[] {
    if (this.started === undefined) return [];
    const { clock, timeline } = this.started;
    return timeline.rows.steps(timeline.step, count).map(([wall, value]) => ({ time: clock.instant(wall), value }));
  }

  /** Learns the value at a time later than the last. `null`, `undefined` and NaN are missing values. */
  learnOne(time: Time, value: number | null | undefined, x?: RawRow): void {
    const at = this.checkTime(time);
    const isMissing = value === null || value === undefined || Number.isNaN(value);
    this.learnAt(
      at,
      time instanceof Date,
      isMissing ? Number.NaN : checkNumber("The value", value, BOUNDED),
      entriesOf(x),
    );
  }

  /** @internal Learns a checked row. Returns how many steps on it is, or -1 if it is passed over. */
  learnAt(time: number, isDate: boolean, value: number, entries: Entries): number {
    const { clock, timeline } = this.started ?? this.start(time, isDate);
    this.last = timeline.count === 0 ? time : Math.max(time, this.last);
    timeline.usualStep = this.usualStep;
    if (value < 0) this.wasNegative = true;
    // The order in which a row lists its columns must not change the result.
    const sorted = entries.length > 1 ? [...entries].sort(([a], [b]) => (a < b ? -1 : 1)) : entries;
    return timeline.learn(clock.wall(time), value, sorted);
  }

  /** The forecasts of the steps after the last time learned. There are none until a value has been. */
  forecast(options: ForecastOptions = {}): ForecastStep<Time>[] {
    const steps = this.estimate(...this.checkOptions("forecast", options));
    return steps.map((step) => ({ ...step, time: this.timeFrom(step.time) }));
  }

  /**
   * The forecast of the total of the next `steps` steps, by default the whole horizon. Its quantiles come from the errors
   * of past totals, so its 0.95 quantile is the stock that lasts 19 times in 20. There is none until a value is learned.
   */
  total(steps: number = this.horizon, options: ForecastOptions = {}): ForecastTotal<Time> | undefined {
    const total = this.estimateTotal(
      checkTotalSteps("steps", steps, this.horizon),
      ...this.checkOptions("total", options),
    );
    return total && { ...total, from: this.timeFrom(total.from), to: this.timeFrom(total.to) };
  }

  /** @internal The times of the next forecasts, as numbers. */
  nextTimes(): number[] {
    return this.next().times;
  }

  /** @internal `forecast` for checked arguments, with times as numbers. */
  estimate(question: Question, future: readonly Entries[]): ForecastStep<number>[] {
    const model = this.started?.timeline.model;
    if (model === undefined || model.series.length === 0) return [];
    const { times, aheads } = this.next();
    const steps = model.forecast(aheads, this.columnsAt(times, future), sharesOf(question), this.wasNegative);
    return steps.map((step, i) => ({ time: times[i], ...answer(step, question) }));
  }

  /** @internal `total` for checked arguments, with times as numbers. */
  estimateTotal(count: number, question: Question, future: readonly Entries[]): ForecastTotal<number> | undefined {
    const model = this.started?.timeline.model;
    if (model === undefined || model.series.length === 0) return undefined;
    const { times, aheads } = this.next();
    const [columns, shares] = [this.columnsAt(times.slice(0, count), future), sharesOf(question)];
    const steps = model.forecast(aheads.slice(0, count), columns, shares, this.wasNegative);
    const total = model.total(steps, columns, shares, this.wasNegative);
    return { from: times[0], to: times[count - 1], ...answer(total, question) };
  }

  snapshot(): Snapshot {
    const { started, last, wasNegative } = this;
    const learned = started && {
      first: started.clock.first,
      isDate: started.clock.isDate,
      timeline: stateOf(started.timeline),
    };
    return { kind: Forecaster.kind, state: { options: { ...this.options }, last, wasNegative, learned } };
  }

  static restore(state: State): Forecaster {
    const forecaster = new Forecaster(savedOptions(state.part("options")));
    forecaster.last = state.number("last", FINITE);
    forecaster.wasNegative = state.boolean("wasNegative");
    if (!state.has("learned")) return forecaster;
    const learned = state.part("learned");
    const { timeline } = forecaster.start(learned.number("first", FINITE), learned.boolean("isDate"));
    fill(timeline, learned.part("timeline"));
    return forecaster;
  }

  private start(first: number, isDate: boolean): { clock: Clock; timeline: Timeline } {
    const clock = new Clock(first, isDate, this.options);
    this.started = { clock, timeline: new Timeline(this.options, clock.isClock, clock.given) };
    return this.started;
  }

  private next(): { times: number[]; aheads: number[] } {
    if (this.started === undefined) return { times: [], aheads: [] };
    const { clock, timeline } = this.started;
    return clock.next(timeline.step, timeline.latest, this.last, this.horizon);
  }

  /** The columns known ahead at each of the times, with those that the calendar adds. */
  private columnsAt(times: readonly number[], future: readonly Entries[]): Entries[] {
    if (this.started === undefined) return [];
    const { clock, timeline } = this.started;
    if (timeline.recurrences.length === 0) return times.map((_, i) => future[i] ?? NO_ENTRIES);
    return times.map((time, i) => timeline.withCalendar(clock.wall(time), future[i] ?? NO_ENTRIES));
  }

  private timeFrom(time: number): Time {
    return (this.started?.clock.isDate ? new Date(time) : time) as Time;
  }

  private checkOptions(method: string, options: ForecastOptions): [Question, Entries[]] {
    const { future = [] } = checkOptions(method, options, ["level", "quantiles", "future"]);
    const question = checkQuestion(options);
    if (!Array.isArray(future)) refuse(setting("future"), future, "a list with a row for each step");
    return [question, Array.from(future.slice(0, this.horizon), (x) => this.checkFuture(x))];
  }

  private checkTime(time: unknown): number {
    const isDate = time instanceof Date;
    const at = isDate ? time.getTime() : time;
    if (typeof at !== "number" || !BOUNDED.holds(at)) {
      return refuse("The time", isDate ? String(time) : time, "a valid Date or a finite number");
    }
    if (this.started === undefined) return at;
    if (isDate !== this.started.clock.isDate) {
      refuse("The time", time, `${isDate ? "a number" : "a Date"}, as the earlier times were`);
    }
    if (at > this.last) return at;
    const [given, last] = [at, this.last].map((value) => (isDate ? new Date(value).toISOString() : value));
    const [fault, code] =
      at === this.last ? ["is repeated", "repeated-time"] : [`is earlier than the last one, ${last}`, "earlier-time"];
    throw new InputError(`The time ${given} ${fault}. A series takes each time once, and in order.`, { code });
  }

  private checkFuture(x: RawRow | undefined): Entries {
    const entries = entriesOf(x);
    const stray = entries.find(([name]) => !this.options.knownAhead?.includes(name));
    if (stray === undefined) return entries;
    throw new InputError(
      phrase`The column ${quote(stray[0])} was not declared to be known ahead. List it in ${setting("knownAhead")}.`,
      { code: "not-known-ahead", place: { field: stray[0] } },
    );
  }
}
