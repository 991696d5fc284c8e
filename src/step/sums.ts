/**
 * Portable. What a row adds up while its step is postponed, and the alarms on those sums. On a steady stream the gradient
 * along any direction averages 0, so each alarm is a score test on the latest rows.
 *
 * @see Rao (1948), Large Sample Tests of Statistical Hypotheses Concerning Several Parameters
 */
import { MEAN, TAIL_MEAN } from "../family/family.js";
import { clamp } from "../kernel/elementary.js";
import type { int, Memory } from "../kernel/platform.js";
import { addOuterProduct, listEntries, slotAt } from "../kernel/sparse.js";
import {
  FIRST_FILTER,
  familyOf,
  HAS_TAIL,
  intAt,
  POSTPONED,
  POSTPONED_WIDTH,
  POSTPONEMENT,
  readingAt,
  SIZE,
  vectorAt,
  X,
} from "./layout.js";

/** How many entries the row in hand has. It is not saved. */
export const ENTRIES = POSTPONEMENT + 6;

// The section is a list of vectors. Those of H come after these, and last those of P. Both keep their lower triangle.
export const GRADIENT = 0;
/** The same for the weights that foretell the noise. */
export const NOISE_GRADIENT = 1;
/** Each weight's gradient over the latest rows that set it, and the sum of its squares, as seen and as expected. */
export const RECENT_GRADIENT = 2;
export const RECENT_SQUARES = 3;
export const SAVED_VECTORS = 4;
/** Two vectors hold such a pair of sums for each of three more directions, and then the last row's gradient. */
export const DIRECTIONS = 4;
export const DIRECTION_SUMS = 7;
/** The row's entries take two. */
export const ENTRY_LIST = 6;
export const SPARE = 8;
export const FIRST_OF_H = 9;

/** The share of its sums that each of a feature's rows forgets. Rows count by their information, so a rare class's sums last longer. */
export const FORGETTING = 0.005;
/** A sudden change shows within a few rows, while runs that are worth following can be faint. */
const QUICK_FORGETTING = 0.02;
const SLOW_FORGETTING = 0.001;
/** About five standard errors. */
export const ALARM: number = 12;
/** Keeps the sums of squares finite. */
const LONGEST = 1e20;

export function postponedVector(m: Memory, which: int): int {
  return intAt(m, POSTPONED) + which * intAt(m, POSTPONED_WIDTH);
}

/** Lists the entries of x, and tells how many there are. */
export function listRow(m: Memory): int {
  const count = listEntries(m, intAt(m, X), intAt(m, SIZE), postponedVector(m, ENTRY_LIST));
  m[ENTRIES] = count;
  return count;
}

/** Takes a row into the sums of one direction, along which it has this value. True for an alarm. */
function watch(
  m: Memory,
  sum: int,
  squares: int,
  fading: number,
  gradient: number,
  square: number,
  value: number,
): boolean {
  const recent = fading * m[sum] + gradient * value;
  const spread = fading * fading * m[squares] + square * value * value;
  m[sum] = recent;
  m[squares] = spread;
  return recent * recent > ALARM * spread;
}

/**
 * Adds up the row last listed. `square` is its gradient's square, as seen plus as expected, and `surprise` the step of the
 * weights that foretell the noise. True for an alarm.
 */
export function addEntries(
  m: Memory,
  gradient: number,
  square: number,
  curvature: number,
  surprise: number,
  fading: number,
): boolean {
  const width = intAt(m, POSTPONED_WIDTH);
  const start = intAt(m, POSTPONED);
  const entries = start + ENTRY_LIST * width;
  const count = intAt(m, ENTRIES);
  let isAlarmed = false;
  addOuterProduct(m, start + FIRST_OF_H * width, width, entries, count, curvature);
  for (let entry = entries; entry < entries + 2 * count; entry += 2) {
    const value = m[entry + 1];
    const at = start + slotAt(m, entry);
    m[at + GRADIENT * width] += gradient * value;
    if (familyOf(m).isQuantity()) m[at + NOISE_GRADIENT * width] += surprise * (curvature * value);
    if (watch(m, at + RECENT_GRADIENT * width, at + RECENT_SQUARES * width, fading, gradient, square, value))
      isAlarmed = true;
  }
  return isAlarmed;
}

/**
 * Watches what no one weight shows: the whole score, which a new rule belies at once; the tail's part of it; and the last
 * row's gradient, as errors may begin to come in runs. True for an alarm.
 */
export function watchDirections(m: Memory, gradient: number, square: number, time: number): boolean {
  const at = postponedVector(m, DIRECTIONS);
  const reading = readingAt(m, 0, 0);
  const score = clamp(m[reading + MEAN] - m[vectorAt(m, 0, FIRST_FILTER)], -LONGEST, LONGEST);
  let isAlarmed = watch(m, at, at + 1, 1 - time * QUICK_FORGETTING, gradient, square, score);
  if (watch(m, at + 2, at + 3, 1 - time * SLOW_FORGETTING, gradient, square, m[at + 6])) isAlarmed = true;
  m[at + 6] = clamp(gradient, -LONGEST, LONGEST);
  if (m[HAS_TAIL] === 0) return isAlarmed;
  const tail = clamp(m[reading + TAIL_MEAN], -LONGEST, LONGEST);
  return watch(m, at + 4, at + 5, 1 - time * FORGETTING, gradient, square, tail) || isAlarmed;
}
