import { COUNT, FINITE } from "../../core/check.js";
import type { Data, State } from "../../core/state.js";
import { HOUR, MINUTE } from "../../models/forecast/calendar.js";
import type { Entries } from "../../models/forecast/columns.js";
import { Forecaster, type ForecastStep } from "../../models/forecast/index.js";
import type { Zone } from "../../models/forecast/zone.js";
import { Backtest } from "./backtest.js";
import type { Stamp } from "./time-column.js";

export interface SeriesRow extends Stamp {
  readonly line: number;
  /** NaN if it is missing. */
  readonly value: number;
  readonly entries: Entries;
}

/** What all of a table's series share. */
export interface Shared {
  readonly isDate: boolean;
  readonly zone: Zone | undefined;
  readonly knownAhead: readonly string[];
  readonly level: number;
}

/** What became of a row. The last two are faults. */
export type Outcome = "learned" | "same-step" | "clock-change" | "repeated-time" | "earlier-time";

/** Whether clocks are put back at about this time anywhere: in the night to a Sunday, in either hemisphere's autumn. */
function isNightOfChange(wall: number): boolean {
  const date = new Date(wall + HOUR);
  return date.getUTCDay() === 0 && date.getUTCHours() <= 4 && [2, 3, 8, 9, 10].includes(date.getUTCMonth());
}

/**
 * One series of a table. Without a time zone its forecaster is given the wall clock's times, which people's habits
 * follow, and the hour that the clock repeats is learned once. With one it is given instants.
 */
export class OneSeries {
  readonly backtest: Backtest;
  rows = 0;
  /** The latest time learned, with its offset from UTC. */
  last = 0;
  offset: number | undefined;
  /** The time of the latest row, which in the repeated hour is not past `last`. */
  private previous = 0;
  private isRepeating = false;

  constructor(readonly forecaster: Forecaster) {
    this.backtest = new Backtest(forecaster.horizon);
  }

  /** Learns `rows[at]`. The later rows give the columns known ahead to the forecast that is made from it. */
  learn(rows: readonly SeriesRow[], at: number, shared: Shared): Outcome {
    const { forecaster, backtest } = this;
    const row = rows[at];
    const time = this.timeOf(row, shared, this.rows > 0 ? this.last : Number.NEGATIVE_INFINITY);
    if (this.rows > 0 && time <= this.last) return this.turnBack(time, row, shared);
    const steps = forecaster.learnAt(time, shared.isDate, row.value, row.entries);
    this.rows++;
    [this.last, this.previous, this.offset, this.isRepeating] = [time, time, row.offset, false];
    if (steps === 0) return "same-step";
    backtest.observe(time, forecaster.stepSize / 2, steps, row.value, Math.round(forecaster.seasons[0] ?? 1));
    if (!Number.isNaN(row.value) && backtest.isDue) backtest.expect(this.forecast(rows, at + 1, shared));
    return "learned";
  }

  /** The next steps, with the columns known ahead from those of `rows` that stand from `from` on. */
  forecast(rows: readonly SeriesRow[], from: number, shared: Shared): ForecastStep<number>[] {
    const { forecaster } = this;
    const slack = forecaster.stepSize / 2;
    let at = from;
    const future = (shared.knownAhead.length > 0 ? forecaster.nextTimes() : []).map((time): Entries => {
      const distance = (): number => this.timeOf(rows[at], shared, time - slack) - time;
      while (at < rows.length && distance() < -slack) at++;
      return at < rows.length && distance() < slack ? rows[at++].entries : [];
    });
    return forecaster.estimate(shared.level, future);
  }

  state(): Record<string, Data> {
    const { forecaster, rows, last, offset, previous, isRepeating } = this;
    return { forecaster, rows, last, offset, previous, isRepeating, backtest: this.backtest.state() };
  }

  static restore(state: State): OneSeries {
    const series = new OneSeries(state.child("forecaster", Forecaster));
    series.rows = state.number("rows", COUNT);
    series.last = state.number("last", FINITE);
    series.offset = state.has("offset") ? state.number("offset", FINITE) : undefined;
    series.previous = state.number("previous", FINITE);
    series.isRepeating = state.boolean("isRepeating");
    series.backtest.restore(state.part("backtest"));
    return series;
  }

  /** A row's time for the forecaster. Of a wall time that comes twice, it is the second if the first is not past `last`. */
  private timeOf({ wall, offset }: Stamp, { isDate, zone }: Shared, last: number): number {
    if (!isDate || zone === undefined) return wall;
    if (offset !== undefined) return wall - offset * MINUTE;
    const first = zone.instant(wall);
    return first <= last && zone.wall(first + HOUR) === wall ? first + HOUR : first;
  }

  /** Tells the hour that the clock repeats from a fault. */
  private turnBack(time: number, { offset }: Stamp, { isDate, zone }: Shared): Outcome {
    const step = this.forecaster.stepSize;
    const isChange =
      offset !== undefined && this.offset !== undefined
        ? time - offset * MINUTE > this.previous - this.offset * MINUTE
        : this.isRepeating
          ? time > this.previous
          : step <= HOUR && Math.abs(this.last + step - time - HOUR) < step / 2 && isNightOfChange(time);
    if (!isDate || zone !== undefined || !isChange) return time === this.last ? "repeated-time" : "earlier-time";
    [this.previous, this.offset, this.isRepeating] = [time, offset, true];
    return "clock-change";
  }
}
