import type { ForecastStep, ForecastTotal, ForecastValue } from "../../models/forecast/index.js";
import type { Question } from "../../models/forecast/question.js";
import { Backtest, type HorizonError } from "./backtest.js";
import type { OneSeries } from "./one-series.js";
import type { TableForecaster } from "./table-forecaster.js";

/** What is asked of every series. */
export interface Wanted extends Question {
  /** The number of steps whose total is wanted. */
  readonly total?: number | undefined;
  /** Whether the steps of the sum over all series are to be written. */
  readonly sum?: boolean | undefined;
}

/** A series' forecasts, with its forecaster's times. */
export interface Projection {
  readonly steps: readonly ForecastStep<number>[];
  readonly total: ForecastTotal<number> | undefined;
}

export interface Projections {
  readonly series: ReadonlyMap<string, Projection>;
  /** Its times are those of the series `like`. */
  readonly sum: (Projection & { readonly like: string }) | undefined;
}

export type Forecasts = ReadonlyMap<string, readonly ForecastStep<number>[]>;

/** A series' forecasts, with times as its file writes them. */
export interface WrittenProjection {
  readonly forecast: readonly (ForecastValue & { readonly time: string | number })[];
  readonly total?: (ForecastValue & { readonly from: string | number; readonly to: string | number }) | undefined;
}

export interface SeriesResult extends WrittenProjection {
  /** Absent without a key column. */
  readonly key: string | undefined;
  readonly rows: number;
  readonly step: string | number | undefined;
  readonly seasons: readonly number[];
  /** How many steps back the naive forecast looks. */
  readonly naiveSeason: number;
  readonly errors: readonly HorizonError[];
}

/** What the forecast command prints as JSON. */
export interface ForecastResults {
  readonly time: string;
  readonly target: string;
  readonly by: string | undefined;
  readonly horizon: number;
  readonly level: number;
  /** The shares that each forecast's `quantiles` are of. */
  readonly quantiles?: readonly number[] | undefined;
  readonly knownAhead: readonly string[];
  readonly series: readonly SeriesResult[];
  /** The sum over all the series, if there is a key column and they have the same step. */
  readonly sum?: WrittenProjection | undefined;
  /** Of all the series together. */
  readonly errors: readonly HorizonError[];
}

export function forecastResults(
  table: TableForecaster,
  projections: Projections,
  { level, quantiles }: Wanted,
): ForecastResults {
  const { schema, options, time } = table;
  // Series mostly share their times, and writing one is slow.
  const texts = new Map<string, string>();
  const written = (one: OneSeries, { steps, total }: Projection): WrittenProjection => {
    const write = (at: number): string | number => {
      if (!time.isDate) return at;
      const id = `${at} ${one.offset}`;
      if (!texts.has(id)) texts.set(id, table.writeTime(one, at));
      return texts.get(id) as string;
    };
    const forecast = steps.map((step) => ({ ...step, time: write(step.time) }));
    return { forecast, total: total && { ...total, from: write(total.from), to: write(total.to) } };
  };
  const series = [...table.series].map(([key, one]): SeriesResult => {
    const { forecaster, backtest, rows } = one;
    const { step, seasons } = forecaster;
    const projection = written(one, projections.series.get(key) as Projection);
    const named = schema.by === undefined ? undefined : key;
    return {
      key: named,
      rows,
      step,
      seasons,
      naiveSeason: backtest.season,
      ...projection,
      errors: Backtest.errors([backtest]),
    };
  });
  const sum = projections.sum && written(table.seriesOf(projections.sum.like), projections.sum);
  const errors = Backtest.errors([...table.series.values()].map(({ backtest }) => backtest));
  const { horizon, knownAhead = [] } = options;
  const target = schema.target ?? "rows";
  return { time: time.name, target, by: schema.by, horizon, level, quantiles, knownAhead, series, sum, errors };
}
