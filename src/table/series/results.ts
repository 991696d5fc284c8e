import type { ForecastStep } from "../../models/forecast/index.js";
import { Backtest, type HorizonError } from "./backtest.js";
import type { TableForecaster } from "./table-forecaster.js";

export interface SeriesResult {
  /** Absent without a key column. */
  readonly key: string | undefined;
  readonly rows: number;
  readonly step: string | number | undefined;
  readonly seasons: readonly number[];
  /** How many steps back the naive forecast looks. */
  readonly naiveSeason: number;
  readonly forecast: readonly { time: string | number; prediction: number; lower: number; upper: number }[];
  readonly errors: readonly HorizonError[];
}

/** What the forecast command prints as JSON. */
export interface ForecastResults {
  readonly time: string;
  readonly target: string;
  readonly by: string | undefined;
  readonly horizon: number;
  readonly level: number;
  readonly knownAhead: readonly string[];
  readonly series: readonly SeriesResult[];
  /** Of all the series together. */
  readonly errors: readonly HorizonError[];
}

export type Forecasts = ReadonlyMap<string, readonly ForecastStep<number>[]>;

export function forecastResults(table: TableForecaster, forecasts: Forecasts, level: number): ForecastResults {
  const { schema, options, time } = table;
  const series = [...table.series].map(([key, one]): SeriesResult => {
    const { forecaster, backtest, rows } = one;
    const forecast = (forecasts.get(key) ?? []).map((step) => {
      return { ...step, time: time.isDate ? table.writeTime(one, step.time) : step.time };
    });
    const { step, seasons } = forecaster;
    const named = schema.by === undefined ? undefined : key;
    return {
      key: named,
      rows,
      step,
      seasons,
      naiveSeason: backtest.season,
      forecast,
      errors: Backtest.errors([backtest]),
    };
  });
  const errors = Backtest.errors([...table.series.values()].map(({ backtest }) => backtest));
  const { horizon, knownAhead = [] } = options;
  return { time: time.name, target: schema.target ?? "", by: schema.by, horizon, level, knownAhead, series, errors };
}
