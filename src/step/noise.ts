/** Portable. What a quantity needs beyond a class: the size of its noise, and which of its targets to believe. */

import { MEAN, VARIANCE } from "../family/family.js";
import { clamp } from "../kernel/elementary.js";
import { panelsFor } from "../kernel/panels.js";
import { dot, type int, type Memory } from "../kernel/platform.js";
import { LOWER, reach, UPPER } from "./ends.js";
import { clippedVariance, noiseFactor, WIDEST_FACTOR } from "./expected-error.js";
import { inflateFilters, priorOf, shiftLevel, WEIGHT_VARIANCE } from "./filters.js";
import {
  CELL,
  CELLS,
  CONSTANT,
  EXCESS,
  FALSE_START,
  FIRST_FILTER,
  FORECAST,
  FORECAST_SCALE,
  FORETOLD,
  FROZEN_RESIDUALS,
  familyOf,
  HIDDEN,
  IS_CLIPPED,
  intAt,
  JUMPED,
  KNOTS,
  LAST_JUMP,
  LATEST_ERRORS,
  LIVE_RESIDUALS,
  MEMBERS,
  meansAt,
  NEEDS_KNOTS,
  NOISE,
  NOISE_FACTOR,
  NUMBERS,
  OUTLIERS,
  OUTPUT_MEANS,
  ROWS,
  raise,
  readingAt,
  SIZE,
  SLOT,
  scratchAt,
  TARGET,
  VECTORS,
  vectorAt,
  WEIGHT,
  WORK,
  X,
} from "./layout.js";
import { believe, RUN, RUN_MEAN, RUN_VARIANCE } from "./outliers.js";
import { addError, ERRORS, followLevel, LEVEL, recentShare, sizeAt } from "./residuals.js";
import { FAR, NEAR } from "./scales.js";
/** The errors so far, and their recent root mean square. */
export const ERROR_COUNT = NOISE;
export const ERROR_SIZE = NOISE + 1;
/** The deviation whose square is the unit of the filters' variances. */
export const UNIT = NOISE + 2;
/** The targets' variance about the constant. */
export const TARGET_VARIANCE = NOISE + 3;
/** The squared error that following far values would have saved, over the noise's variance. */
export const EARNED = NOISE + 4;
/** 1 once a target has been negative, and once one has not been whole. */
export const HAS_NEGATIVE = NOISE + 5;
export const HAS_FRACTION = NOISE + 6;
/** The mean size of the recent errors, whatever their rows foretold. */
export const RECENT_SIZE = NOISE + 7;
/** The least noise that the features have lately foretold. A frozen model foretells no less, however far a feature moves on. */
export const LEAST_FACTOR = NOISE + 8;
/** The range of the first targets, and the ends of the range of those that follow. */
export const FIRST_RANGE = NOISE + 9;
export const LOWEST = NOISE + 10;
export const HIGHEST = NOISE + 11;

/** The size of error to expect follows about so many errors: of the live model, and of its frozen copies. */
export const LIVE_MEMORY: number = 100;
export const FROZEN_MEMORY: number = 2000;
/** The size after so many errors is the first guess at the noise. */
const FIRST_GUESS: number = 12;
/** The noise is guessed anew whenever the mean square has fallen to this many times less. */
const FALL: number = 4;
/** So many outliers in a row on one side move the live prediction, and so many are a jump in level. */
const SUSPECTED_JUMP: number = 3;
const CONFIRMED_JUMP: number = 16;
/** Outliers have undone the last jump if less than this share of it is left. */
const NEAR_OLD_LEVEL = 0.125;
/** The first so many targets were wild if their range is this many times that of the next so many. */
const FIRST_TARGETS: number = 16;
const WILD_RANGE: number = 100;
/** The targets' variance counts as at most so many times the noise's. */
const WIDEST_SPREAD = 1e12;
/** The weights that foretell the noise are trusted by half at so many rows for each. */
const ROWS_FOR_A_WEIGHT: number = 5;
/** To those weights, an error counts as at most so many times its expected size. */
const GREATEST_SURPRISE: number = 10;
/** They compare it with about so many errors before it. */
const NEIGHBOURS: number = 300;
/** The knots are doubled when each has had so many errors, up to a limit. */
const ERRORS_FOR_A_KNOT: number = 128;
const MOST_KNOTS: number = 32;

export function noiseUnit(m: Memory): number {
  return m[UNIT] > 0 ? m[UNIT] : 1;
}

/** A new weight's variance. A quantity's effects are as large as its targets' spread allows, however small the noise. */
export function priorVariance(m: Memory, member: int): number {
  const spread = m[TARGET_VARIANCE] / (noiseUnit(m) * noiseUnit(m));
  return priorOf(m, member, WEIGHT_VARIANCE) * (m[UNIT] > 0 ? clamp(spread, 1, WIDEST_SPREAD) : 1);
}

/**
 * How far out a value counts: one further out is taken to stand there, which bounds its leverage. Most effects level
 * off and some far values are faults, yet an amount's effect may be straight all the way. So a model risks only as
 * much as following far values would have earned it: 5 + √earned deviations, and at most 40.
 *
 * @see Mallows (1975), On Some Topics in Robustness
 */
export function clipLimit(m: Memory): number {
  return Math.min(NEAR + Math.sqrt(Math.max(m[EARNED], 0)), FAR);
}

/** How much the steady score would change if the row's far values were clipped at `limit` instead. */
function changeAt(m: Memory, limit: number): number {
  let change: number = 0;
  for (let i = 0, cell = intAt(m, CELLS); i < intAt(m, NUMBERS); i++, cell += CELL) {
    if (m[cell + EXCESS] === 0) continue;
    const slot = intAt(m, cell + SLOT);
    change += m[vectorAt(m, 0, FIRST_FILTER) + slot] * (clamp(m[cell + EXCESS], -limit, limit) - m[intAt(m, X) + slot]);
  }
  return change;
}

function learnClip(m: Memory, error: number): void {
  const ifLevel = (error - changeAt(m, NEAR)) / m[ERROR_SIZE];
  const ifStraight = (error - changeAt(m, FAR)) / m[ERROR_SIZE];
  const gain = ifLevel * ifLevel - ifStraight * ifStraight;
  if (!Number.isNaN(gain)) m[EARNED] = 0.99 * m[EARNED] + clamp(gain, -1e4, 1e4);
}

/** How far the weights that foretell the noise are trusted. They are mostly chance until there are rows enough. */
export function noiseTrust(m: Memory): number {
  return m[ROWS] / (m[ROWS] + ROWS_FOR_A_WEIGHT * m[SIZE]);
}

/** Sets the forecast's scale: larger for a row whose features foretell more noise, and for one unlike those learned. */
export function expectError(m: Memory): void {
  m[FORETOLD] = noiseTrust(m) * dot(m, panelsFor(intAt(m, SIZE)), intAt(m, VECTORS), intAt(m, X));
  m[NOISE_FACTOR] = noiseFactor(m[FORETOLD]);
  m[HIDDEN] = 0;
  for (let i = 0, cell = intAt(m, CELLS); m[IS_CLIPPED] > 0 && i < intAt(m, NUMBERS); i++, cell += CELL) {
    if (m[cell + EXCESS] === 0) continue;
    const slot = intAt(m, cell + SLOT);
    const distance = m[cell + EXCESS] - m[intAt(m, X) + slot];
    m[HIDDEN] += clippedVariance(
      m[vectorAt(m, 0, FIRST_FILTER) + slot],
      m[ERROR_SIZE] / Math.sqrt(m[ROWS] + 1),
      distance,
    );
  }
  const usual = m[intAt(m, LIVE_RESIDUALS) + LEVEL] * m[NOISE_FACTOR] * novelty(m);
  const shift = suspectedShift(m);
  m[intAt(m, FORECAST) + FORECAST_SCALE] = Math.sqrt(usual * usual + m[HIDDEN] + shift * shift);
}

/** The steady filter's variance widens an error only so far, as the first rows' variance says little. */
function novelty(m: Memory): number {
  return Math.sqrt(1 + Math.min(m[readingAt(m, 0, 0) + VARIANCE], 100));
}

/** What the live prediction adds while a run of outliers may be a jump. Nothing is learned from such a run until it is. */
export function suspectedShift(m: Memory): number {
  return m[MEMBERS] > 1 && Math.abs(m[OUTLIERS + RUN]) >= SUSPECTED_JUMP ? m[OUTLIERS + RUN_MEAN] : 0;
}

/** The share of an error's variance that is not owed to clipped values. */
export function reliability(m: Memory): number {
  const usual = m[ERROR_SIZE] * m[ERROR_SIZE];
  return m[HIDDEN] > 0 && usual > 0 ? Math.max(usual / (usual + m[HIDDEN]), 1e-100) : 1;
}

/** Notes which values the target takes, whether or not this one is believed. */
export function widenSupport(m: Memory, y: number): void {
  if (y < 0) m[HAS_NEGATIVE] = 1;
  if (y !== Math.floor(y)) m[HAS_FRACTION] = 1;
  reach(m, LOWER, 0 - y, 1);
  reach(m, UPPER, y, 1);
}

/**
 * Moves the target to as much of it as is believed, and returns that share: 0 for a row that is not to be learned.
 *
 * @see West and Harrison (1997), Bayesian Forecasting and Dynamic Models, chapter 11, for the jump
 */
export function screenTarget(m: Memory): number {
  const y = m[TARGET];
  const prediction = m[meansAt(m, intAt(m, FORECAST), OUTPUT_MEANS)] - suspectedShift(m);
  // An error that some filter foresaw is no outlier, as when an hour of the day wraps to 0.
  let expected = m[ERROR_SIZE] * novelty(m);
  if (m[HIDDEN] > 0) expected = Math.sqrt(expected * expected + m[HIDDEN]);
  for (let member = 0; member < intAt(m, MEMBERS); member++) {
    const mean = scratchAt(m, WORK);
    m[mean] = m[readingAt(m, 0, member) + MEAN];
    familyOf(m).toMeans(m, mean, 1);
    expected = Math.max(expected, Math.abs(m[mean] - prediction) / 4);
  }
  const belief = believe(m, OUTLIERS, y - prediction, expected, m[ERROR_COUNT]);
  const run = Math.abs(m[OUTLIERS + RUN]);
  if (run > 1 && m[MEMBERS] > 1) {
    // The end of an outage needs no more proof than that the old level is back.
    const isBack = Math.abs(m[OUTLIERS + RUN_MEAN] + m[LAST_JUMP]) < NEAR_OLD_LEVEL * Math.abs(m[LAST_JUMP]);
    if (isBack || run >= CONFIRMED_JUMP) {
      jump(m, prediction, isBack ? -m[LAST_JUMP] : m[OUTLIERS + RUN_MEAN]);
      m[LAST_JUMP] = isBack ? 0 : m[OUTLIERS + RUN_MEAN];
    }
    return 0;
  }
  if (belief < 1) m[TARGET] = prediction + belief * (y - prediction);
  if (m[IS_CLIPPED] > 0) learnClip(m, m[TARGET] - prediction);
  return belief;
}

function jump(m: Memory, from: number, distance: number): void {
  const spread = Math.sqrt(m[OUTLIERS + RUN_VARIANCE]);
  shiftLevel(m, familyOf(m).link(from + distance) - familyOf(m).link(from));
  m[intAt(m, CONSTANT)] += distance;
  m[OUTLIERS + RUN] = 0;
  m[intAt(m, LATEST_ERRORS)] = 0;
  m[ERROR_SIZE] = Math.max(m[ERROR_SIZE], spread);
  for (let section = LIVE_RESIDUALS; section <= FROZEN_RESIDUALS; section++) {
    m[intAt(m, section) + LEVEL] = Math.max(m[intAt(m, section) + LEVEL], 0.8 * spread);
  }
  raise(m, JUMPED);
}

/** Takes in the error of a forecast that was made without its target `y`. Returns the step of the weights that foretell the noise. */
export function learnNoise(m: Memory, forecast: int, y: number): number {
  const residuals = intAt(m, LIVE_RESIDUALS);
  const prediction = m[meansAt(m, forecast, OUTPUT_MEANS)];
  const scale = m[forecast + FORECAST_SCALE];
  const size = Math.abs(m[TARGET] - prediction) * Math.sqrt(reliability(m));
  const share = recentShare(m[ERROR_COUNT], LIVE_MEMORY);
  m[ERROR_SIZE] = Math.sqrt((1 - share) * m[ERROR_SIZE] * m[ERROR_SIZE] + share * size * size);
  m[ERROR_COUNT] += 1;
  followLevel(m, residuals, size / (m[NOISE_FACTOR] * novelty(m)), LIVE_MEMORY);
  addError(m, residuals, intAt(m, KNOTS), prediction, y - prediction, scale, m[WEIGHT]);
  if (m[KNOTS] < MOST_KNOTS && m[residuals + ERRORS] >= ERRORS_FOR_A_KNOT * Math.max(m[KNOTS], 1))
    raise(m, NEEDS_KNOTS);
  const recovered = m[LEAST_FACTOR] + share * (m[NOISE_FACTOR] - m[LEAST_FACTOR]);
  m[LEAST_FACTOR] = m[NOISE_FACTOR] < recovered ? m[NOISE_FACTOR] : recovered;
  return surpriseOf(m, prediction, size / novelty(m));
}

/**
 * The score of a gamma regression with a log link, of an error's size over that of the recent ones with a like
 * prediction. So the weights learn only how one row differs from its neighbours. What changes with time is left to the
 * level, and a column that keeps rising has no trend in the noise to carry on. What follows the prediction is left to
 * the knots, as weights could only approximate that, and would add noise.
 */
function surpriseOf(m: Memory, prediction: number, size: number): number {
  m[RECENT_SIZE] += recentShare(m[ERROR_COUNT], NEIGHBOURS) * (size - m[RECENT_SIZE]);
  // The first errors say more of the model's youth than of their rows.
  if (m[RECENT_SIZE] === 0 || m[KNOTS] === 0) return 0;
  const ofKnot = sizeAt(m, intAt(m, LIVE_RESIDUALS), intAt(m, KNOTS), prediction, 1 + GREATEST_SURPRISE);
  const surprise = Math.min(size / (m[RECENT_SIZE] * m[NOISE_FACTOR] * ofKnot) - 1, GREATEST_SURPRISE);
  // A large error has more curvature than the weights allow for, and on a novel row its step would overshoot.
  const variance = m[readingAt(m, 0, 0) + VARIANCE];
  const damping = 1 + (Math.max(surprise, 0) * variance) / (1 + variance);
  // Past the widest factor the errors no longer answer to the weights, which are drawn back instead.
  return surprise / damping + clamp(m[FORETOLD], -WIDEST_FACTOR, WIDEST_FACTOR) - m[FORETOLD];
}

/**
 * The variances are in units of the noise, which shows only as the errors fall. So each fall widens them. Otherwise
 * the priors, and the first rows with their large errors, would hold back a precise stream for long.
 *
 * @see West and Harrison (1997), section 4.5, on an unknown variance of the noise
 */
export function followNoise(m: Memory): void {
  const size = m[ERROR_SIZE];
  if (m[ERROR_COUNT] <= FIRST_GUESS) {
    m[UNIT] = size;
  } else if (FALL * size * size < m[UNIT] * m[UNIT]) {
    m[UNIT] = size;
    inflateFilters(m, FALL, 1e100);
  }
  const offset = m[TARGET] - m[intAt(m, CONSTANT)];
  if (m[ROWS] > 0) m[TARGET_VARIANCE] += (offset * offset - m[TARGET_VARIANCE]) / m[ROWS];
  if (m[ROWS] < 2 * FIRST_TARGETS) checkStart(m);
}

/** The first targets have no errors before them by which to be known as wild, so the next ones tell. */
function checkStart(m: Memory): void {
  const isFirst = m[ROWS] === 0 || m[ROWS] === FIRST_TARGETS;
  m[LOWEST] = isFirst ? m[TARGET] : Math.min(m[LOWEST], m[TARGET]);
  m[HIGHEST] = isFirst ? m[TARGET] : Math.max(m[HIGHEST], m[TARGET]);
  const range = m[HIGHEST] - m[LOWEST];
  if (m[ROWS] === FIRST_TARGETS - 1) m[FIRST_RANGE] = range;
  if (m[ROWS] === 2 * FIRST_TARGETS - 1 && range > 0 && m[FIRST_RANGE] > WILD_RANGE * range) raise(m, FALSE_START);
}
