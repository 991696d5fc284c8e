/** Losses by name. An old file predicts by today's rules, so it is these that it must keep, and not its very answers. */
export type Losses = Record<string, number>;

export const PROBE_ROWS = 300;
/** The one wild target would otherwise be most of a mean. */
const CAP = 1000;

/** From the probability that was given to the right class. */
export function classLosses(probability = 0): Losses {
  return { logLoss: -Math.log(Math.max(probability, 1e-3)) };
}

/** The absolute error, and the interval score of a 90% interval (Gneiting and Raftery, 2007). */
export function valueLosses(y: number, prediction: number, interval?: readonly number[]): Losses {
  const error = Math.min(Math.abs(prediction - y), CAP);
  if (interval === undefined) return { error };
  const [low, high] = interval;
  return { error, intervalScore: Math.min(high - low + 20 * Math.max(0, low - y, y - high), 20 * CAP) };
}

export function meanLosses(rows: readonly Losses[]): Losses {
  const mean = (name: string): number => rows.reduce((sum, row) => sum + row[name], 0) / rows.length;
  return Object.fromEntries(Object.keys(rows[0]).map((name) => [name, mean(name)]));
}
