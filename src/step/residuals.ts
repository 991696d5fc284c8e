/**
 * Portable. The distribution of past errors, each over the scale that was expected of it. It assumes no shape, and
 * keeps only counts in cells. One histogram holds all errors. With knots, each error also goes to the
 * knot whose prediction is nearest to its own, so that small and large predictions get shapes of their own.
 *
 * @see Lei et al. (2018), Distribution-Free Predictive Inference for Regression; Boström et al. (2021), Mondrian Conformal Predictive Distributions
 */
import { atMost, clamp, exp, log } from "../kernel/elementary.js";
import { type int, type Memory, toFloat, toInt } from "../kernel/platform.js";

/** Cells are even in log(1 + |error| ÷ FINEST) on each side of 0, and reach to about 80 scales. */
export const BINS = 64;
const FINEST = 0.2;
const PER_UNIT = 5.3;

export const ERRORS = 0;
/** The recent mean size of the errors, for a row of usual noise. */
export const LEVEL = 1;
/** How many errors the knots have seen. */
export const KNOT_ERRORS = 2;
export const POOLED = 3;
/** The knots' predictions, ascending, and then a histogram for each. */
export const POSITIONS = POOLED + BINS;

/** The shape of all errors counts as so many at each knot, which steadies those that have few of their own. */
export const POOLED_ROWS: number = 4;

/** Counts are halved each time that the errors double, and at least after so many. */
const HALF_LIFE = 4096;

/** Knots that have been moved so often follow about that many moves, and are moved by one error in four. */
const SETTLED: number = 500;

/** Whether the row of this number is in a sample of this share. Multiples of the golden ratio fall in step with no season. */
export function isDrawn(row: number, share: number): boolean {
  const draw = row * 0.6180339887498949;
  return draw - Math.floor(draw) < share;
}

export function residualsLength(knots: int): int {
  return POSITIONS + knots * (1 + BINS);
}

/** Where a scaled error lies among the cells: from 0 to `BINS`. */
export function binOf(scaled: number): number {
  const distance = Math.min(PER_UNIT * log(1 + Math.abs(scaled) / FINEST), toFloat(BINS >> 1));
  return toFloat(BINS >> 1) + (scaled < 0 ? -distance : distance);
}

export function scaledAt(bin: number): number {
  const distance = bin - toFloat(BINS >> 1);
  const size = FINEST * (exp(Math.abs(distance) / PER_UNIT) - 1);
  return distance < 0 ? -size : size;
}

/** Where a prediction lies among the knots: from 0 to `knots` − 1. */
export function knotOf(m: Memory, at: int, knots: int, prediction: number): number {
  const positions = at + POSITIONS;
  let above = 0;
  for (let span = knots; span > 0; span >>= 1) {
    const half = (span + 1) >> 1;
    above += m[positions + above + half - 1] < prediction ? half : 0;
  }
  if (above === 0 || above === knots) return above === 0 ? 0 : toFloat(knots - 1);
  const low = m[positions + above - 1];
  return toFloat(above - 1) + clamp((prediction - low) / (m[positions + above] - low), 0, 1);
}

/** The mean size of the scaled errors at the knot nearest to a prediction, where none counts as more than `most`. */
export function sizeAt(m: Memory, at: int, knots: int, prediction: number, most: number): number {
  const middle = histogramAt(m, at, knots, prediction) + (BINS >> 1);
  const halfStep = exp(0.5 / PER_UNIT);
  let sum = POOLED_ROWS;
  let total = POOLED_ROWS;
  for (let cell = 0, place = FINEST * halfStep; cell < BINS >> 1; cell++, place *= halfStep * halfStep) {
    const weight = m[middle + cell] + m[middle - 1 - cell];
    sum += weight * atMost(place - FINEST, most);
    total += weight;
  }
  return sum / total;
}

function histogramAt(m: Memory, at: int, knots: int, prediction: number): int {
  return at + POSITIONS + knots + BINS * toInt(knotOf(m, at, knots, prediction) + 0.5);
}

export function addError(
  m: Memory,
  at: int,
  knots: int,
  prediction: number,
  error: number,
  scale: number,
  weight: number,
): void {
  // An error of which nothing was expected has no size to compare.
  if (scale === 0 && error !== 0) return;
  const bin = toInt(Math.min(binOf(error === 0 ? 0 : error / scale), toFloat(BINS - 1)));
  m[at + POOLED + bin] += weight;
  if (knots > 0) {
    if (m[at + KNOT_ERRORS] < SETTLED || isDrawn(m[at + ERRORS], 0.25)) moveKnots(m, at, knots, prediction, scale);
    m[histogramAt(m, at, knots, prediction) + bin] += weight;
  }
  m[at + ERRORS] += 1;
  // A young model changes fast, so its errors fade as it ages.
  const count = toInt(m[at + ERRORS] < HALF_LIFE ? m[at + ERRORS] : m[at + ERRORS] % HALF_LIFE);
  if (count > 0 && (m[at + ERRORS] > HALF_LIFE || count < 16 || (count & (count - 1)) !== 0)) return;
  for (let cell = at + POOLED; cell < at + POSITIONS; cell++) m[cell] *= 0.5;
  for (let cell = at + POSITIONS + knots; cell < at + residualsLength(knots); cell++) m[cell] *= 0.5;
}

/**
 * Keeps the knots at even quantiles of the recent predictions. The gap to its neighbours tells each how far to move.
 *
 * @see Tierney (1983), A Space-Efficient Recursive Procedure for Estimating a Quantile of an Unknown Distribution
 */
function moveKnots(m: Memory, at: int, knots: int, prediction: number, scale: number): void {
  const first = at + POSITIONS;
  const last = first + knots - 1;
  if (m[at + KNOT_ERRORS] === 0) for (let knot = first; knot <= last; knot++) m[knot] = prediction;
  m[at + KNOT_ERRORS] += 1;
  const rate = 1 / Math.min(16 + m[at + KNOT_ERRORS] / 2, SETTLED);
  // Without this, knots that have bunched together would stay so.
  const least = m[last] - m[first] + scale;
  let below = m[first];
  for (let knot = first; knot <= last; knot++) {
    const even = (toFloat(knot - first) + 0.5) / toFloat(knots);
    // They stand closer at both ends, where the errors change fastest with the prediction.
    const share = even + 0.6 * even * (1 - even) * (2 * even - 1);
    const position = m[knot];
    const step = rate * (0.5 * toFloat(knots) * (m[knot < last ? knot + 1 : last] - below) + least);
    const moved = position + step * (prediction < position ? share - 1 : share);
    m[knot] = knot > first && moved < m[knot - 1] ? m[knot - 1] : moved;
    below = position;
  }
}

/** The share that the latest of `count` errors gets in a mean of about `memory`. A young model's count for an eighth of its age. */
export function recentShare(count: number, memory: number): number {
  return 1 / Math.min(1 + count / 8, memory);
}

/** Takes an error's size, for a row of usual noise, into the level. Call it before `addError`. */
export function followLevel(m: Memory, at: int, size: number, memory: number): void {
  m[at + LEVEL] += recentShare(m[at + ERRORS], memory) * (size - m[at + LEVEL]);
}
