/** Finds seasons in the values themselves, for times that say nothing of a clock. */

/** How many cycles it takes to believe in one. */
const LEAST_CYCLES = 2.5;

/** The values less their straight line, and then less what each owes to the one before. */
function whitened(values: readonly number[]): number[] {
  const middle = (values.length - 1) / 2;
  const mean = values.reduce((sum, value) => sum + value) / values.length;
  const moment = values.reduce((sum, value, i) => sum + (value - mean) * (i - middle), 0);
  const slope = (12 * moment) / (values.length ** 3 - values.length);
  const flat = values.map((value, i) => value - mean - slope * (i - middle));
  const power = flat.reduce((sum, value) => sum + value * value, 0);
  const carried = flat.reduce((sum, value, i) => sum + value * (flat[i - 1] ?? 0), 0) / power;
  // Taking all of it would leave little of a smooth season but its noise.
  return flat.slice(1).map((value, i) => value - 0.8 * carried * flat[i]);
}

/** Akaike's criterion for small samples, with a higher charge, for a model that gives each phase its own mean. Lower is better. */
function criterion(values: readonly number[], period: number, doubt: number): number {
  const sums = new Float64Array(period);
  let squares = 0;
  for (let i = 0; i < values.length; i++) {
    sums[i % period] += values[i];
    squares += values[i] * values[i];
  }
  let left = squares;
  for (let phase = 0; phase < period; phase++) left -= sums[phase] ** 2 / Math.ceil((values.length - phase) / period);
  return (
    values.length * Math.log(Math.max(left / squares, 1e-6)) +
    (2.5 * period * values.length) / (values.length - period - 1) +
    (period > 1 ? doubt : 0)
  );
}

/** The period that explains the values best and, if one of its divisors explains much too, that one before it. Any period is charged `doubt`. */
export function inferSeasons(values: readonly number[], doubt: number): number[] {
  if (values.length < 2 * LEAST_CYCLES) return [];
  const white = whitened(values);
  const scores = Array.from({ length: Math.floor(white.length / LEAST_CYCLES) }, (_, i) =>
    criterion(white, i + 1, doubt),
  );
  const bestOf = (periods: number[]): number =>
    periods.reduce((best, period) => (scores[period - 1] < scores[best - 1] ? period : best), 1);
  const periods = scores.map((_, i) => i + 1);
  const longer = bestOf(periods);
  const shorter = bestOf(periods.filter((period) => period < longer && longer % period === 0));
  const gain = (period: number): number => scores[0] - scores[period - 1];
  return [...(longer >= 4 * shorter && gain(shorter) > gain(longer) / 3 ? [shorter] : []), longer].filter((p) => p > 1);
}
