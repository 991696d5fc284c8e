/** Portable. A standard scaler's sums, and a row's whole step through a scaler, a linear model and Newton's method. */
import { MAX_MAGNITUDE, ROUNDING } from "../core/magnitudes.js";
import { clamp } from "./elementary.js";
import { panelsFor } from "./panels.js";
import { addScaled, engineExp, type int, type Memory, measureAndAbsorb } from "./platform.js";

// A feature's statistics stand together.
export const COUNT = 0;
export const MEAN = 1;
export const VARIANCE = 2;
export const FACTOR = 3;
export const STRIDE = 4;

// What `stepScaled` reads at the start of the memory.
export const RATE = 1;
export const INTERCEPT = 2;
export const INTERCEPT_RATE = 3;
export const L2 = 4;
export const CLIP = 5;
/** 1 for the logistic loss, and 0 for the squared one. */
export const IS_LOGISTIC = 6;
/** A row has its target and its weight before its values. */
export const OUTCOME = 2;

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
 * Predicts and learns the rows from `row` to `end`, and puts each one's score in the place of its target. Returns how
 * many it took, as it stops before one with a gap or on which the model diverges. The matrix is at `d`, `f` and `u`, and
 * the weights at `w`. The statistics start at `at`, and each row moves them between there and `to`.
 */
export function stepScaled(
  m: Memory,
  size: int,
  d: int,
  f: int,
  u: int,
  x: int,
  k: int,
  w: int,
  at: int,
  to: int,
  row: int,
  end: int,
): int {
  let done = 0;
  for (; row < end; row += OUTCOME + size, done++) {
    let before: number = 0;
    let score: number = 0;
    for (let i = 0; i < size; i++) {
      const value = m[row + OUTCOME + i];
      before += m[w + i] * scaled(m, at + STRIDE * i, value);
      include(m, at + STRIDE * i, value, m, to + STRIDE * i);
    }
    for (let i = 0; i < size; i++) {
      m[x + i] = rescaled(m, to + STRIDE * i, m[row + OUTCOME + i]);
      score += m[w + i] * m[x + i];
    }
    before += m[INTERCEPT];
    score += m[INTERCEPT];
    const sign = 2 * m[row] - 1;
    const gradient = m[IS_LOGISTIC] > 0 ? -sign / (1 + engineExp(sign * score)) : 2 * (score - m[row]);
    const slope = clamp(gradient * m[row + 1], -m[CLIP], m[CLIP]);
    let total = Math.abs(before) + Math.abs(score) + Math.abs(slope);
    for (let i = 0; i < size; i++) {
      const entry = m[x + i] * slope + m[L2] * m[w + i];
      m[x + i] = entry;
      total += Math.abs(entry);
    }
    if (!(total <= MAX_MAGNITUDE)) break;
    addScaled(m, panelsFor(size), w, k, -m[RATE] / measureAndAbsorb(m, panelsFor(size), d, f, u, x, k, 1));
    m[INTERCEPT] -= m[INTERCEPT_RATE] * slope;
    m[row] = before;
    const staged = to;
    to = at;
    at = staged;
  }
  return done;
}
