/** Phrases about forecasts that the page and the command line share. */
import { plural } from "../core/words.js";
import type { HorizonError } from "../table/series/backtest.js";
import type { SeriesResult } from "../table/series/results.js";
import { figure } from "./wording.js";

const MOST_LINES = 12;

export const percent = (share: number): string => `${Number((100 * share).toPrecision(4))}%`;

export function naiveName(series: readonly Pick<SeriesResult, "naiveSeason">[]): string {
  return series.some(({ naiveSeason }) => naiveSeason > 1) ? "seasonal naive" : "naive";
}

export function gridOf({ step, seasons }: Pick<SeriesResult, "step" | "seasons">): string {
  const lengths = seasons.map((season) => Number(season.toFixed(2))).join(" and ");
  const cycles =
    seasons.length === 0 ? "no season" : `${seasons.length > 1 ? "seasons" : "a season"} of ${lengths} steps`;
  return `a step of ${step}, with ${cycles}`;
}

function beside(mae: number, naiveMae: number): string {
  if (naiveMae === 0) return "–";
  const change = Math.round(100 * (mae / naiveMae - 1));
  return change === 0 ? "the same" : `${Math.abs(change)}% ${change > 0 ? "worse" : "better"}`;
}

/** The errors by horizon, as a heading and rows. Of many horizons it shows the first few, and then some in even steps. */
export function errorTable(errors: readonly HorizonError[], naive: string): string[][] {
  const stride = errors.length <= MOST_LINES + 2 ? 1 : Math.ceil(errors.length / (MOST_LINES - 4));
  const shown = errors.filter(({ horizon }, i) => i < 3 || horizon % stride === 0 || i === errors.length - 1);
  return [
    ["Horizon", "MAE", naive[0].toUpperCase() + naive.slice(1), "vs naive", "Covered"],
    ...shown.map(({ horizon, mae, naiveMae, coverage }) => {
      return [String(horizon), figure(mae), figure(naiveMae), beside(mae, naiveMae), `${Math.round(100 * coverage)}%`];
    }),
  ];
}

/** How far off the forecasts were at all horizons together, in a sentence. */
export function forecastVerdict(errors: readonly HorizonError[], naive: string): string {
  const count = errors.reduce((sum, { forecasts }) => sum + forecasts, 0);
  if (count === 0) return "There are too few rows yet to say how far off such forecasts are.";
  const [mae, naiveMae] = (["mae", "naiveMae"] as const).map((field) => {
    return errors.reduce((sum, error) => sum + error[field] * error.forecasts, 0) / count;
  });
  return `Such forecasts were off by ${figure(mae)} on average, and the ${naive} one by ${figure(naiveMae)}.`;
}

export function scoredCount(errors: readonly HorizonError[]): string {
  const count = errors.reduce((sum, { forecasts }) => sum + forecasts, 0);
  return plural(count, "past forecast");
}
