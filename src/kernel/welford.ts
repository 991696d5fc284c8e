/** A standard scaler's sums. assembly/welford.ts has `includeRow` with the same bits, for two features at a time. */
import { ROUNDING } from "../core/magnitudes.js";
import type { int, Memory } from "./platform.js";
import { COUNT, FACTOR, MEAN, STRIDE, VARIANCE } from "./scaled-layout.js";

export function factorFor(mean: number, variance: number): number {
  const deviation = Math.sqrt(variance);
  return deviation > ROUNDING * Math.abs(mean) ? 1 / deviation : 0;
}

/** Welford's update of the statistics at `at`, written to `staged` at `to`. */
export function include(statistics: Memory, at: int, value: number, staged: Memory, to: int): void {
  const count = statistics[at + COUNT] + 1;
  const oldMean = statistics[at + MEAN];
  const oldVariance = statistics[at + VARIANCE];
  const mean = oldMean + (value - oldMean) / count;
  staged[to + COUNT] = count;
  staged[to + MEAN] = mean;
  staged[to + VARIANCE] = oldVariance + ((value - oldMean) * (value - mean) - oldVariance) / count;
}

/** Renews the factor at `at`, and scales a value by it. In a loop of their own, several slow roots overlap. */
export function rescaled(staged: Memory, at: int, value: number): number {
  const mean = staged[at + MEAN];
  const factor = factorFor(mean, staged[at + VARIANCE]);
  staged[at + FACTOR] = factor;
  return (value - mean) * factor;
}

/** Stages the statistics of a row without gaps, and writes its scaled values at `x`. */
export function includeRow(
  m: Memory,
  size: int,
  x: int,
  values: Memory,
  from: int,
  statistics: Memory,
  staged: Memory,
): void {
  for (let i = 0, at = STRIDE; i < size; i++, at += STRIDE) include(statistics, at, values[from + i], staged, at);
  for (let i = 0, at = STRIDE; i < size; i++, at += STRIDE) m[x + i] = rescaled(staged, at, values[from + i]);
}
