/**
 * Portable. Stacking by a small Kalman filter. Each score has a line: its base, and then signals that may correct it.
 * The filter learns how much of each signal to add, from lines that were made before their labels were known. Unlike a
 * weighted average, it can go beyond the scorers that it combines, or trust them all less.
 *
 * @see Wolpert (1992), Stacked Generalization; Granger and Ramanathan (1984), Improved Methods of Combining Forecasts
 */
import type { Family } from "../family/family.js";
import { atMost, clamp } from "../kernel/elementary.js";
import { addCurvature, diffuse, factorsLength, openWeight, varianceAlong } from "../kernel/factors.js";
import { addScaled, dot, type int, type Memory, wholeOf } from "../kernel/platform.js";
import { recentShare } from "./residuals.js";

/** How many signals a line has: a multiple of four. */
export const SIGNALS = 0;
/** The rows learned, and for a quantity the recent root mean square of its errors. */
export const STACKED_ROWS = 1;
export const STACKED_ERROR = 2;
/** The coefficients, three vectors to work in, and the factors. */
export const COEFFICIENTS = 4;

/** A coefficient's variance before any data. */
const PRIOR = 0.1;
/** A heavier row would overshoot, as the log loss is nearly straight where it is badly wrong. */
export const HEAVIEST: number = 10;
export const MAX_SCORE = 1e100;

export function stackerLength(signals: int): int {
  return COEFFICIENTS + 4 * signals + factorsLength(signals);
}

export function stackerFactors(m: Memory, at: int): int {
  return at + COEFFICIENTS + 4 * wholeOf(m[at + SIGNALS]);
}

/** Makes a stacker that adds nothing to the base. */
export function openStacker(m: Memory, at: int, signals: int): void {
  for (let i = 0; i < stackerLength(signals); i++) m[at + i] = 0;
  m[at + SIGNALS] = signals;
  for (let j = 0; j < signals; j++) openWeight(m, stackerFactors(m, at), signals, j, PRIOR);
}

/** Writes to `out` the scores of `count` lines. */
export function combine(m: Memory, at: int, lines: int, count: int, out: int): void {
  const signals = wholeOf(m[at + SIGNALS]);
  for (let score = 0, line = lines; score < count; score++, line += 1 + signals) {
    m[out + score] = clamp(m[line] + dot(m, signals >> 2, at + COEFFICIENTS, line + 1), -MAX_SCORE, MAX_SCORE);
  }
}

/** Writes to `out` the means of `count` lines. */
export function predictStack(m: Memory, at: int, family: Family, lines: int, count: int, out: int): void {
  combine(m, at, lines, count, out);
  family.toMeans(m, out, count);
}

function newtonStep(m: Memory, at: int, direction: int, gain: number, curvature: number): void {
  const signals = wholeOf(m[at + SIGNALS]);
  const factors = stackerFactors(m, at);
  const k = at + COEFFICIENTS + signals;
  varianceAlong(m, factors, signals, signals, direction);
  addScaled(m, signals >> 2, at + COEFFICIENTS, k, gain / addCurvature(m, factors, signals, signals, k, curvature));
}

/**
 * One Newton step on the loss of `count` lines. What they predict stands at `means`. A quantity's errors
 * count in their recent size, or in `leastUnit` if that is larger.
 */
export function learnStack(
  m: Memory,
  at: int,
  family: Family,
  lines: int,
  count: int,
  means: int,
  y: number,
  sampleWeight: number,
  leastUnit: number,
): void {
  const signals = wholeOf(m[at + SIGNALS]);
  const direction = at + COEFFICIENTS + 2 * signals;
  const centre = direction + signals;
  const weight = atMost(sampleWeight, HEAVIEST);
  m[at + STACKED_ROWS] += 1;
  if (count === 1) {
    const error = y - m[means];
    const unit = family.isQuantity() ? unitOf(m, at, lines, error, leastUnit) : 1;
    if (unit < 1e-140) return;
    for (let i = 0; i < signals; i++) m[direction + i] = m[lines + 1 + i] / unit;
    newtonStep(m, at, direction, (weight * error) / unit, weight * family.variance(m[means]));
    return;
  }
  // The Hessian is the signals' covariance over the classes. The true class goes last, and takes the step.
  for (let i = 0; i < signals; i++) m[centre + i] = 0;
  for (let score = 0; score < count; score++)
    addScaled(m, signals >> 2, centre, lines + score * (1 + signals) + 1, m[means + score]);
  for (let turn = 1; turn <= count; turn++) {
    const score = (wholeOf(y) + turn) % count;
    if (turn < count && m[means + score] < 1e-4) continue;
    for (let i = 0; i < signals; i++) m[direction + i] = m[lines + score * (1 + signals) + 1 + i] - m[centre + i];
    newtonStep(m, at, direction, turn === count ? weight : 0, weight * m[means + score]);
  }
}

function unitOf(m: Memory, at: int, line: int, error: number, leastUnit: number): number {
  const share = recentShare(m[at + STACKED_ROWS] - 1, 100);
  const size = Math.sqrt((1 - share) * m[at + STACKED_ERROR] * m[at + STACKED_ERROR] + share * error * error);
  m[at + STACKED_ERROR] = size;
  let unit = Math.max(size, leastUnit);
  // Signals far beyond the errors would be squared past what a double holds.
  for (let i = 1; i <= wholeOf(m[at + SIGNALS]); i++) unit = Math.max(unit, 1e-6 * Math.abs(m[line + i]));
  return unit;
}

/**
 * Adds to the coefficients' variances, since the best ones change with time. A quantity's last is left as it is. Its signal
 * is the way to the constant, which may be thousands of errors long, so that the least drift in it would be noise.
 */
export function driftStack(m: Memory, at: int, family: Family, variance: number): void {
  const factors = stackerFactors(m, at);
  diffuse(m, factors, factors + wholeOf(m[at + SIGNALS]) - (family.isQuantity() ? 1 : 0), variance, PRIOR);
}
