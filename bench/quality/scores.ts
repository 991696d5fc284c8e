/** Scores that are computed here from a predictions file, and owe nothing to the product's metrics. */

/** One line of `learn --predictions`. */
export interface Forecast {
  readonly actual: string | number | null;
  readonly prediction: string | number | null;
  readonly probabilities?: Readonly<Record<string, number>>;
  readonly lower?: number | null;
  readonly upper?: number | null;
}

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(mean(values.map(Math.log)));
}

/** Log loss where there are probabilities, and otherwise RMSE. */
export function lossOf(forecasts: readonly Forecast[]): number {
  if (forecasts[0].probabilities === undefined) {
    return Math.sqrt(mean(forecasts.map(({ actual, prediction }) => (Number(actual) - Number(prediction)) ** 2)));
  }
  const given = forecasts.map(({ actual, probabilities }) => probabilities?.[String(actual)] ?? 0);
  return mean(given.map((probability) => -Math.log(Math.max(probability, 1e-15))));
}

export function f1Of(forecasts: readonly Forecast[], positive: string): number {
  const actual = forecasts.filter((row) => row.actual === positive);
  const hits = actual.filter((row) => row.prediction === positive).length;
  return (2 * hits) / (actual.length + forecasts.filter((row) => row.prediction === positive).length);
}

/** The indices of the rows for which two runs predicted differently, in any bit. */
export function differing(first: readonly Forecast[], second: readonly Forecast[]): number[] {
  if (first.length !== second.length) throw new Error(`One run has ${first.length} rows, the other ${second.length}.`);
  const said = ({ actual, ...forecast }: Forecast): string => JSON.stringify(forecast);
  return [...first.keys()].filter((row) => said(first[row]) !== said(second[row]));
}
