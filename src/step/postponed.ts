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
import { addCurvature, varianceAlong } from "../kernel/factors.js";
import { cell, panelsFor } from "../kernel/panels.js";
import { addScaled, clear, type int, type Memory } from "../kernel/platform.js";
import { quadraticForm } from "../kernel/sparse.js";
import {
  CAPACITY,
  FIRST_FILTER,
  factorsAt,
  familyOf,
  IS_POSTPONING,
  intAt,
  K,
  NUMBERS,
  POSTPONED_WIDTH,
  POSTPONEMENT,
  readingAt,
  SIZE,
  VECTORS,
  vectorAt,
} from "./layout.js";
import { addPairs } from "./pairs.js";
import {
  addEntries,
  ENTRY_LIST,
  FIRST_OF_H,
  FORGETTING,
  GRADIENT,
  listRow,
  NOISE_GRADIENT,
  postponedVector,
  SPARE,
  watchDirections,
} from "./sums.js";

/** After the fields of trial.ts: the rows that wait, and their leverage. */
export const WAITING = POSTPONEMENT + 3;
export const LEVERAGE = POSTPONEMENT + 4;
/** 1 while P is the factors' product. It is not saved. */
const HAS_PRODUCT = POSTPONEMENT + 5;

/** Unless its numbers are this many times fewer than its weights, a row is quicker whole than by its entries. */
const SPARSITY: number = 3;
/** It catches up at this leverage, or after so many rows. */
const MOST_LEVERAGE: number = 4;
const MOST_WAITING: number = 8192;
/** On a steady stream gᵀA⁻¹g is about the leverage. So many times that is drift. */
const DRIFTING: number = 3;

export function isSparse(m: Memory): boolean {
  return SPARSITY * m[NUMBERS] < m[SIZE];
}

/** P = U D Uᵀ. */
function multiplyFactors(m: Memory): void {
  const width = intAt(m, POSTPONED_WIDTH);
  const factors = factorsAt(m, 0, 0);
  const u = factors + 2 * intAt(m, CAPACITY);
  const column = postponedVector(m, SPARE);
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
  const product = postponedVector(m, FIRST_OF_H + width);
  const variance = quadraticForm(m, product, width, postponedVector(m, ENTRY_LIST), listRow(m));
  return variance > 0 ? variance : 0;
}

/**
 * Adds up the step that the steady filter's reading asks for, with the `curvature` that is the matrix's share of it.
 * `dispersion` is the noise's variance, `surprise` the step of the weights that foretell it, and `time` how many rows
 * this one counts as.
 */
export function postponeStep(m: Memory, curvature: number, surprise: number, dispersion: number, time: number): void {
  const reading = readingAt(m, 0, 0);
  const leverage = curvature * (m[reading + VARIANCE] - m[reading + TAIL_VARIANCE]);
  // A gain goes with the covariance before its row, and a gradient with that after.
  const gradient = m[reading + GAIN] * (1 + leverage);
  const square = gradient * gradient + dispersion * curvature;
  const fading = 1 - time * FORGETTING;
  const isAlarmed = isSparse(m)
    ? addEntries(m, gradient, square, curvature, surprise, fading)
    : addPairs(m, gradient, square, curvature, surprise, fading);
  m[LEVERAGE] += leverage;
  m[WAITING] += 1;
  if (watchDirections(m, gradient, square, time) || isAlarmed) {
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
  const direction = postponedVector(m, SPARE);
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
