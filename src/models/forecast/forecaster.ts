import { BOUNDED, checkNumber, checkOptions, FINITE, FRACTION, refuse } from "../../core/check.js";
import { InputError, quote } from "../../core/errors.js";
import { phrase, setting } from "../../core/phrase.js";
import { type RawRow, withRow } from "../../core/row.js";
import type { Snapshot, State } from "../../core/state.js";
import { Clock } from "./clock.js";
import type { Entries } from "./columns.js";
import { checkForecasterOptions, describeStep, type ForecasterOptions } from "./options.js";
import { Timeline } from "./timeline.js";

/** The forecast of one step, with its interval. */
export interface ForecastStep<Time extends Date | number = Date | number> {
  /** A Date if the times learned were Dates, and a number if they were numbers. */
  time: Time;
  prediction: number;
  lower: number;
  upper: number;
}

export interface ForecastOptions {
  /** The share of values that the intervals should hold. Default: 0.9. */
  level?: number | undefined;
  /** The columns known ahead, for each coming step in turn. A number that is left out is taken to be as usual. */
  future?: readonly RawRow[] | undefined;
}

const NO_ENTRIES: Entries = [];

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
    return [...(this.started?.timeline.seasons ?? this.options.seasons ?? [])];
  }

  /** @internal The other columns that it has found room for. */
  get columnNames(): string[] {
    return this.started?.timeline.series.columnNames ?? [];
  }

  /** @internal A step's usual length, in the times' own unit. */
  get stepSize(): number {
    return this.started ? this.started.timeline.step.size / this.started.clock.unit : 0;
  }

  /** @internal Up to `count` of the latest steps, with NaN for those that had no value. */
  recent(count: number): { time: number; value: number }[] {
    if (this.started === undefined) return [];
    const { clock, timeline } = this.started;
    return timeline.recent.steps(timeline.step, count).map(([wall, value]) => ({ time: clock.instant(wall), value }));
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

  /** @internal Learns a checked row. Returns how many steps on it is: 0 if it is passed over. */
  learnAt(time: number, isDate: boolean, value: number, entries: Entries): number {
    const { clock, timeline } = this.started ?? this.start(time, isDate);
    this.last = time;
    if (value < 0) this.wasNegative = true;
    // The order in which a row lists its columns must not change the result.
    const sorted = entries.length > 1 ? [...entries].sort(([a], [b]) => (a < b ? -1 : 1)) : entries;
    return timeline.learn(clock.wall(time), value, sorted);
  }

  /** The forecasts of the steps after the last time learned. There are none until a value has been. */
  forecast(options: ForecastOptions = {}): ForecastStep<Time>[] {
    const { level = 0.9, future = [] } = checkOptions("forecast", options, ["level", "future"]);
    checkNumber(setting("level"), level, FRACTION);
    if (!Array.isArray(future)) refuse(setting("future"), future, "a list with a row for each step");
    const steps = this.estimate(
      level,
      Array.from(future.slice(0, this.horizon), (x) => this.checkFuture(x)),
    );
    const isDate = this.started?.clock.isDate;
    return steps.map((step) => ({ ...step, time: (isDate ? new Date(step.time) : step.time) as Time }));
  }

  /** @internal The times of the next forecasts, as numbers. */
  nextTimes(): number[] {
    return this.next().times;
  }

  /** @internal `forecast` for checked arguments, with times as numbers. */
  estimate(level: number, future: readonly Entries[]): ForecastStep<number>[] {
    const series = this.started?.timeline.series;
    if (series === undefined || series.length === 0) return [];
    const { times, aheads } = this.next();
    const floor = this.wasNegative ? Number.NEGATIVE_INFINITY : 0;
    return series.forecast(aheads, future, level).map(({ prediction, lower, upper }, i) => ({
      time: times[i],
      prediction: Math.max(floor, prediction),
      lower: Math.max(floor, lower),
      upper: Math.max(floor, upper),
    }));
  }

  snapshot(): Snapshot {
    const { started, last, wasNegative } = this;
    const learned = started && {
      first: started.clock.first,
      isDate: started.clock.isDate,
      timeline: started.timeline.state(),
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
    timeline.restore(learned.part("timeline"));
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
    const { times, aheads } = clock.next(timeline.step, timeline.latest, this.last, this.horizon);
    return { times, aheads: aheads.map((ahead) => ahead + timeline.idle) };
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

/** @internal Reads saved options. The constructor checks them. */
export function savedOptions(state: State): ForecasterOptions {
  const fields = ["horizon", "step", "seasons", "timeZone", "knownAhead"].map((name) => [name, state.raw(name)]);
  return Object.fromEntries(fields);
}
