/** Portable. A standard scaler's sums, and a row's way through a scaler and a linear model to its gradient. */
import { MAX_MAGNITUDE, ROUNDING } from "../core/magnitudes.js";
import { clamp } from "./elementary.js";
import { engineExp, type int, type Memory } from "./platform.js";
import {
  CLIP,
  COUNT,
  FACTOR,
  INTERCEPT,
  INTERCEPT_RATE,
  IS_LOGISTIC,
  L2,
  MEAN,
  SCORE,
  STRIDE,
  TARGET,
  VARIANCE,
  WEIGHT,
} from "./scaled-layout.js";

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

export function scaled(statistics: Memory, at: int, value: number): number {
  return (value - statistics[at + MEAN]) * statistics[at + FACTOR];
}

/**
 * All of a row's step but Newton's: stages the statistics, writes the gradient at `x`, and moves the intercept. False,
 * with nothing changed, if the row has a gap or the model diverges.
 */
export function gradientOf(
  m: Memory,
  size: int,
  x: int,
  values: Memory,
  from: int,
  w: Memory,
  statistics: Memory,
  staged: Memory,
): boolean {
  let before: number = 0;
  let score: number = 0;
  for (let i = 0, at = STRIDE; i < size; i++, at += STRIDE) {
    const value = values[from + i];
    before += w[i] * scaled(statistics, at, value);
    include(statistics, at, value, staged, at);
  }
  for (let i = 0, at = STRIDE; i < size; i++, at += STRIDE) {
    const entry = rescaled(staged, at, values[from + i]);
    m[x + i] = entry;
    score += w[i] * entry;
  }
  before += m[INTERCEPT];
  score += m[INTERCEPT];
  const sign = 2 * m[TARGET] - 1;
  const gradient = m[IS_LOGISTIC] > 0 ? -sign / (1 + engineExp(sign * score)) : 2 * (score - m[TARGET]);
  const slope = clamp(gradient * m[WEIGHT], -m[CLIP], m[CLIP]);
  const l2 = m[L2];
  let total = Math.abs(before) + Math.abs(score) + Math.abs(slope);
  for (let i = 0; i < size; i++) {
    const entry = m[x + i] * slope + l2 * w[i];
    m[x + i] = entry;
    total += Math.abs(entry);
  }
  if (!(total <= MAX_MAGNITUDE)) return false;
  m[INTERCEPT] -= m[INTERCEPT_RATE] * slope;
  m[SCORE] = before;
  return true;
}
