/** Portable. A row's way through a scaler and a linear model to its gradient. */
import { MAX_MAGNITUDE } from "../core/magnitudes.js";
import { clamp } from "./elementary.js";
import { engineExp, type int, type Memory } from "./platform.js";
import {
  CLIP,
  FACTOR,
  INTERCEPT,
  INTERCEPT_RATE,
  IS_LOGISTIC,
  L2,
  MEAN,
  SCORE,
  STRIDE,
  TARGET,
  WEIGHT,
} from "./scaled-layout.js";
import { includeRow } from "./welford.js";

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
  includeRow(m, size, x, values, from, statistics, staged);
  for (let i = 0, at = STRIDE; i < size; i++, at += STRIDE) {
    before += w[i] * scaled(statistics, at, values[from + i]);
    score += w[i] * m[x + i];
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
