import type { ForecastResults, Forecasts, SeriesResult } from "../table/series/results.js";
import type { TableForecaster } from "../table/series/table-forecaster.js";
import { CODE } from "./forecast.generated.js";
import { forecastVerdict, naiveName } from "./forecast-wording.js";
import { renderPage } from "./shell.js";

/** A page with more series than this would be slow to open, and its list no use. */
const MOST_SERIES = 500;

export interface DrawnSeries extends SeriesResult {
  /** The times of the recent steps, and then of the forecast. */
  readonly labels: readonly string[];
  /** The recent steps' values. */
  readonly values: readonly (number | null)[];
}

export interface ForecastPage extends ForecastResults {
  readonly series: readonly DrawnSeries[];
  readonly seriesCount: number;
  readonly notes: readonly string[];
}

/** One self-contained HTML page with each series' recent past, its forecast and the band around it. */
export function renderForecastReport(
  model: TableForecaster,
  forecasts: Forecasts,
  results: ForecastResults,
  title: string,
  notes: readonly string[],
): string {
  const series = [...model.series].slice(0, MOST_SERIES).map(([key, one], i): DrawnSeries => {
    const { forecaster, backtest } = one;
    const past = forecaster.recent(Math.max(36, 4 * results.horizon, 3 * backtest.season));
    const times = [...past, ...(forecasts.get(key) ?? [])].map(({ time }) => time);
    const values = past.map(({ value }) => (Number.isNaN(value) ? null : value));
    return { ...results.series[i], labels: times.map((time) => model.writeTime(one, time)), values };
  });
  const data: ForecastPage = { ...results, series, seriesCount: results.series.length, notes };
  return renderPage({ ...CODE, title, data, fallback: forecastVerdict(results.errors, naiveName(results.series)) });
}
