/**
 * Portable. Late in a steady stream one row hardly moves the steady filter, and the drifting ones earn nothing. The
 * model then lets those sleep, predicts with the weights and the covariance P as they stand, and only adds up
 *
 *     g += gradient·x,  H += curvature·xxᵀ,  leverage += curvature·xᵀPx
 *
 * which takes O(k²) for a row of k entries. Now and then it catches up, by A += H and w += A⁻¹g.
 *
 * @see Doikov, Chayti and Jaggi (2023), Second-Order Optimization with Lazy Hessians
 */
import { GAIN, TAIL_VARIANCE, VARIANCE } from "../family/family.js";
import { clamp } from "../kernel/elementary.js";
import { addCurvature, varianceAlong } from "../kernel/factors.js";
import { cell, panelsFor } from "../kernel/panels.js";
import { addScaled, clear, type int, type Memory } from "../kernel/platform.js";
import { addOuterProduct, listEntries, quadraticForm, slotAt } from "../kernel/sparse.js";
import {
  CAPACITY,
  FIRST_FILTER,
  factorsAt,
  familyOf,
  IS_POSTPONING,
  intAt,
  K,
  NUMBERS,
  POSTPONED,
  POSTPONED_WIDTH,
  POSTPONEMENT,
  readingAt,
  SIZE,
  VECTORS,
  vectorAt,
  X,
} from "./layout.js";
import { MAX_SCORE } from "./stacker.js";

/** After the fields of trial.ts: the rows that wait, and their leverage. */
export const WAITING = POSTPONEMENT + 3;
export const LEVERAGE = POSTPONEMENT + 4;
/** 1 while P is the factors' product, and how many entries the row in hand has. Neither is saved. */
const HAS_PRODUCT = POSTPONEMENT + 5;
const ENTRIES = POSTPONEMENT + 6;

// The section is a list of vectors. Those of H come after these, and last those of P. Both keep their lower triangle.
const GRADIENT = 0;
/** The same for the weights that foretell the noise. */
const NOISE_GRADIENT = 1;
/** For the alarm: each weight's gradient over the latest rows that set it, and the sum of its squares, as seen and as expected. */
const RECENT_GRADIENT = 2;
const RECENT_SQUARES = 3;
export const SAVED_VECTORS = 4;
/** For the alarm on errors that come in runs: the last gradient, and the sums of its products with the one before, and of their squares. */
export const RUNS = 4;
export const RUN_SUMS = 3;
/** The row's entries take two. */
const ENTRY_LIST = 5;
const DIRECTION = 7;
export const FIRST_OF_H = 8;

/** Unless its numbers are this many times fewer than its weights, a row is quicker whole than by its entries. */
const SPARSITY: number = 3;
/** It catches up at this leverage, or after so many rows. */
const MOST_LEVERAGE: number = 4;
const MOST_WAITING: number = 8192;
/** What each of a feature's rows leaves of those sums, and the alarm's threshold, which is about five standard errors. */
const FADING = 0.995;
const ALARM: number = 12;
/** Runs that are worth following can be faint, so their sums reach further back. */
const RUN_FADING = 0.999;
/** On a steady stream gᵀA⁻¹g is about the leverage. So many times that is drift. */
const DRIFTING: number = 3;

export function postponedVector(m: Memory, which: int): int {
  return intAt(m, POSTPONED) + which * intAt(m, POSTPONED_WIDTH);
}

export function isSparse(m: Memory): boolean {
  return SPARSITY * m[NUMBERS] < m[SIZE];
}

/** P = U D Uᵀ. */
function multiplyFactors(m: Memory): void {
  const width = intAt(m, POSTPONED_WIDTH);
  const factors = factorsAt(m, 0, 0);
  const u = factors + 2 * intAt(m, CAPACITY);
  const column = postponedVector(m, DIRECTION);
  const product = postponedVector(m, FIRST_OF_H + width);
  clear(m, product, width * width);
  for (let j = 0; j < intAt(m, SIZE); j++) {
    for (let i = 0; i < 4 * panelsFor(j + 1); i++) m[column + i] = m[u + cell(i, j)];
    for (let i = 0; i <= j; i++)
      addScaled(m, panelsFor(i + 1), product + i * width, column, m[factors + j] * m[column + i]);
  }
  m[HAS_PRODUCT] = 1;
}

/** xᵀPx. */
export function sparseVariance(m: Memory): number {
  if (m[HAS_PRODUCT] === 0) multiplyFactors(m);
  const width = intAt(m, POSTPONED_WIDTH);
  const entries = postponedVector(m, ENTRY_LIST);
  const count = listEntries(m, intAt(m, X), intAt(m, SIZE), entries);
  const variance = quadraticForm(m, postponedVector(m, FIRST_OF_H + width), width, entries, count);
  m[ENTRIES] = count;
  return variance > 0 ? variance : 0;
}

/** Whether each error tells of the next, which the blend would make use of. */
function findsRuns(m: Memory, at: int, gradient: number): boolean {
  const product = clamp(gradient * m[at], -MAX_SCORE, MAX_SCORE);
  m[at] = gradient;
  m[at + 1] = RUN_FADING * m[at + 1] + product;
  m[at + 2] = RUN_FADING * RUN_FADING * m[at + 2] + product * product;
  return m[at + 1] * m[at + 1] > 2 * ALARM * m[at + 2];
}

/**
 * Adds up the step that the steady filter's reading asks for, with the `curvature` that is the matrix's share of it.
 * `dispersion` is the noise's variance, and `surprise` the step of the weights that foretell it.
 */
export function postponeStep(m: Memory, curvature: number, surprise: number, dispersion: number): void {
  const reading = readingAt(m, 0, 0);
  const leverage = curvature * (m[reading + VARIANCE] - m[reading + TAIL_VARIANCE]);
  // A gain goes with the covariance before its row, and a gradient with that after.
  const gradient = m[reading + GAIN] * (1 + leverage);
  const square = gradient * gradient + dispersion * curvature;
  const width = intAt(m, POSTPONED_WIDTH);
  const start = intAt(m, POSTPONED);
  const entries = start + ENTRY_LIST * width;
  const h = start + FIRST_OF_H * width;
  const x = intAt(m, X);
  const size = intAt(m, SIZE);
  const count: int = isSparse(m) ? intAt(m, ENTRIES) : listEntries(m, x, size, entries);
  let isAlarmed = findsRuns(m, start + RUNS * width, gradient);
  if (isSparse(m)) addOuterProduct(m, h, width, entries, count, curvature);
  else for (let j = 0; j < size; j++) addScaled(m, panelsFor(j + 1), h + j * width, x, curvature * m[x + j]);
  for (let entry = entries; entry < entries + 2 * count; entry += 2) {
    const value = m[entry + 1];
    const at = start + slotAt(m, entry);
    const recent = FADING * m[at + RECENT_GRADIENT * width] + gradient * value;
    const squares = FADING * FADING * m[at + RECENT_SQUARES * width] + square * value * value;
    m[at + GRADIENT * width] += gradient * value;
    if (familyOf(m).isQuantity()) m[at + NOISE_GRADIENT * width] += surprise * (curvature * value);
    m[at + RECENT_GRADIENT * width] = recent;
    m[at + RECENT_SQUARES * width] = squares;
    if (recent * recent > ALARM * squares) isAlarmed = true;
  }
  m[LEVERAGE] += leverage;
  m[WAITING] += 1;
  if (isAlarmed) {
    wake(m);
  } else if (m[LEVERAGE] > MOST_LEVERAGE || m[WAITING] >= MOST_WAITING) {
    const isCostly = 2 * m[WAITING] < m[SIZE];
    const expected = dispersion * m[LEVERAGE];
    if (catchUp(m) > DRIFTING * expected || isCostly) wake(m);
  }
}

/** A += H, as one term of rank one for each pivot of H's factorization, and H = 0. */
function absorbWaiting(m: Memory): void {
  const size = intAt(m, SIZE);
  const width = intAt(m, POSTPONED_WIDTH);
  const h = postponedVector(m, FIRST_OF_H);
  const direction = postponedVector(m, DIRECTION);
  const factors = factorsAt(m, 0, 0);
  // A field's indicators add up to the intercept, so some pivots are only rounding.
  const least = 1e-10 * m[h];
  for (let j = size - 1; j >= 0; j--) {
    const row = h + j * width;
    const pivot = m[row + j];
    if (pivot <= least) continue;
    for (let i = 0; i < width; i++) m[direction + i] = i <= j ? m[row + i] / pivot : 0;
    for (let i = 0; i < j; i++) {
      if (m[row + i] !== 0) addScaled(m, panelsFor(i + 1), h + i * width, direction, -m[row + i]);
    }
    varianceAlong(m, factors, intAt(m, CAPACITY), size, direction);
    addCurvature(m, factors, intAt(m, CAPACITY), size, intAt(m, K), pivot);
  }
  clear(m, h, width * width);
}

/** w += A⁻¹g, and g = 0. Returns gᵀA⁻¹g. */
function stepBy(m: Memory, gradient: int, weights: int): number {
  const size = intAt(m, SIZE);
  const factors = factorsAt(m, 0, 0);
  const decrement = varianceAlong(m, factors, intAt(m, CAPACITY), size, gradient);
  addCurvature(m, factors, intAt(m, CAPACITY), size, intAt(m, K), 0);
  addScaled(m, panelsFor(size), weights, intAt(m, K), 1);
  clear(m, gradient, size);
  return decrement;
}

/** Takes the steps that wait, and returns gᵀA⁻¹g. Call it before anything else changes the steady filter's factors. */
export function catchUp(m: Memory): number {
  m[HAS_PRODUCT] = 0;
  if (m[WAITING] === 0) return 0;
  m[WAITING] = 0;
  m[LEVERAGE] = 0;
  absorbWaiting(m);
  if (familyOf(m).isQuantity()) stepBy(m, postponedVector(m, NOISE_GRADIENT), intAt(m, VECTORS));
  return stepBy(m, postponedVector(m, GRADIENT), vectorAt(m, 0, FIRST_FILTER));
}

/** Goes back to stepping every filter on every row. */
export function wake(m: Memory): void {
  if (m[IS_POSTPONING] === 0) return;
  catchUp(m);
  m[IS_POSTPONING] = 0;
}
