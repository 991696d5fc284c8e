import { COUNT } from "../../core/check.js";
import { copyOf } from "../../core/copy.js";
import { child, type Fields, number, optional, part, type Stored, stateOf } from "../../core/fields.js";
import { HOUR } from "../../models/forecast/calendar.js";
import type { Entries } from "../../models/forecast/covariates.js";
import { Forecaster } from "../../models/forecast/index.js";
import type { Question } from "../../models/forecast/question.js";
import { Backtest } from "./backtest.js";
import type { SeriesRow } from "./order-rows.js";

type Row = Pick<SeriesRow, "time" | "value" | "entries">;

/** What became of a row. The last two are faults. */
export type Outcome = "learned" | "same-step" | "repeated-time" | "earlier-time";

/** One series of a table, with the record of how its forecasts did. */
export class OneSeries implements Stored {
  backtest: Backtest;
  rows = 0;
  /** The latest time learned, with its offset from UTC, and the instant of the latest row. */
  last = 0;
  offset: number | undefined = undefined;
  instant = 0;
  /** The series before the steps that a later file may add to, which is what is saved of it. */
  closed: OneSeries | undefined = undefined;

  constructor(public forecaster: Forecaster) {
    this.backtest = new Backtest(forecaster.horizon);
  }

  fields(): Fields<OneSeries> {
    const backtest = part(() => new Backtest(this.forecaster.horizon));
    return {
      ...{ forecaster: child(Forecaster), rows: number(COUNT), last: number(), offset: optional(number()) },
      instant: number(),
      backtest: { ...backtest, write: (own) => stateOf(this.isWhole ? own.scores() : own) },
    };
  }

  /** Whether its forecaster still has every row. Then all else but the scores can be learned again from those. */
  private get isWhole(): boolean {
    return this.forecaster.timeline?.isWhole ?? true;
  }

  /** Sets a copy aside as `closed`. One that has every row holds only those, so it costs little. */
  close(): void {
    const { forecaster, backtest, rows, last, offset, instant } = this;
    const copy = { backtest: backtest.copy(!this.isWhole), rows, last, offset, instant };
    this.closed = Object.assign(new OneSeries(copyOf(forecaster)), copy);
  }

  /** Frees all that `wake` can bring back or, unless the series `isKept`, all that its results do not need. */
  rest(isKept: boolean): void {
    if (isKept && !this.isWhole && this.closed === undefined) return;
    this.backtest = this.backtest.scores();
    if (this.forecaster.timeline) this.forecaster.timeline.learned = undefined;
  }

  /** Makes the forecasts again that were waiting for their values, before the `later` rows are learned. */
  wake(later: readonly Row[], question: Question): void {
    if (!this.isWhole || later.length === 0) return;
    const [scores, { forecaster }] = [this.backtest, this];
    const rows = [...forecaster.keptRows(), ...later];
    const first = rows.length - later.length - forecaster.horizon;
    this.backtest = new Backtest(forecaster.horizon);
    forecaster.replay((at, steps) => this.score(rows, at, steps, at >= first ? question : undefined));
    this.backtest.sums = scores.sums;
  }

  /** Learns `rows[at]`. The later rows give the columns known ahead to the forecast that is made from it. */
  learn(rows: readonly SeriesRow[], at: number, isDate: boolean, question: Question): Outcome {
    const { forecaster } = this;
    const { time, instant, value, entries, offset, mayRepeat } = rows[at];
    if (this.rows > 0 && instant <= this.instant) {
      const isRepeatedHour = mayRepeat && forecaster.stepSize <= HOUR && this.instant - instant < HOUR;
      if (!isRepeatedHour) return instant === this.instant ? "repeated-time" : "earlier-time";
    }
    const steps = forecaster.learnAt(time, isDate, value, entries);
    [this.last, this.instant, this.offset] = [this.rows++ > 0 ? Math.max(time, this.last) : time, instant, offset];
    this.score(rows, at, steps, question);
    return steps < 0 ? "same-step" : "learned";
  }

  /** The columns known ahead at each of the next steps, from those of `rows` that stand from `from` on. */
  future(rows: readonly Row[], from: number): Entries[] {
    const { forecaster } = this;
    const slack = forecaster.stepSize / 2;
    let at = from;
    return (forecaster.knownAhead.length > 0 ? forecaster.nextTimes() : []).map((time): Entries => {
      while (at < rows.length && rows[at].time < time - slack) at++;
      if (!(rows[at]?.time < time + slack)) return [];
      return rows[at++].entries.filter(([name]) => forecaster.knownAhead.includes(name));
    });
  }

  private score(rows: readonly Row[], at: number, steps: number, question: Question | undefined): void {
    const { forecaster, backtest } = this;
    const { time, value } = rows[at];
    if (steps < 1) return;
    backtest.observe(time, forecaster.stepSize / 2, steps, value, forecaster.shortestSeason);
    if (question === undefined || Number.isNaN(value) || !backtest.isDue) return;
    backtest.expect(forecaster.estimate({ level: question.level }, this.future(rows, at + 1)));
  }
}
