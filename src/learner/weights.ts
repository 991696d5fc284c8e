/** What changes the shape of a learner's arena: its start, a new feature, a new class. */

import { CATEGORICAL } from "../family/families.js";
import type { Amounts } from "../features/changes.js";
import type { DenseFeatures } from "../features/dense.js";
import { factorsLength, openWeight } from "../kernel/factors.js";
import { BOLDNESS } from "../step/backtest.js";
import { BLEND_SIGNALS, TO_CONSTANT } from "../step/blend.js";
import { INTERCEPT_VARIANCE, PRIOR, priorOf } from "../step/filters.js";
import { CONSTANT_SHARE, SHARE_CURVATURE, STEADY_SHARE } from "../step/floor.js";
import * as at from "../step/layout.js";
import { priorVariance } from "../step/noise.js";
import { BINS, POSITIONS } from "../step/residuals.js";
import { openScale, SCALE } from "../step/scales.js";
import { COEFFICIENTS, openStacker } from "../step/stacker.js";
import type { Prior } from "./priors.js";
import { layOut } from "./sections.js";

/** The floor's first weights: of the steady filter beside the model, and of the constant beside both. */
const FIRST_STEADY_SHARE = 1 / 3;
const FIRST_CONSTANT_SHARE = 1 / 3;
/** Far rows are few. Their shares start at 0, as sure of that as one row would make them whose members lay ten errors apart. */
const FIRST_FAR_CURVATURE = 100;
/** The filters know little at first, so a quantity starts out this far along the way back to the constant. */
const FIRST_SHRINKAGE = 1 / 3;
const FIRST_KNOTS = 4;
/** Each class starts with half a row (Krichevsky and Trofimov, 1981). */
const HALF_ROW = 0.5;

/** The arena of a learner that knows nothing. */
export function blankArena(family: number, scores: number, priors: readonly Prior[]): Float64Array {
  const header = new Float64Array(at.HEADER);
  header[at.FAMILY] = family;
  header[at.SCORES] = scores;
  header[at.MEMBERS] = priors.length;
  header[at.CAPACITY] = 4;
  for (const [member, { weight, intercept, drift, interceptDrift }] of priors.entries()) {
    header.set([weight, intercept, drift, interceptDrift], at.PRIORS + PRIOR * member);
    header[at.USUAL_MODERATIONS + member] = 1;
  }
  header[STEADY_SHARE] = FIRST_STEADY_SHARE;
  header[CONSTANT_SHARE] = FIRST_CONSTANT_SHARE;
  header.fill(FIRST_FAR_CURVATURE, at.FAR_FLOOR + SHARE_CURVATURE, at.FAR_FLOOR + 2 * SHARE_CURVATURE);
  header[BOLDNESS] = 1;
  openStacker(header, at.BLEND, BLEND_SIGNALS);
  const m = layOut(header);
  if (at.familyOf(m).isQuantity()) {
    m[at.BLEND + COEFFICIENTS + TO_CONSTANT] = FIRST_SHRINKAGE;
  } else {
    m[at.CONSTANT_WEIGHT] = HALF_ROW * Math.max(2, scores);
    m.fill(1 / Math.max(2, scores), m[at.CONSTANT], m[at.CONSTANT] + scores);
  }
  openWeights(m, 0, 1);
  return m;
}

function openWeights(m: Float64Array, firstScore: number, size: number): void {
  for (let score = firstScore; score < m[at.SCORES]; score++) {
    for (let member = 0; member < m[at.MEMBERS]; member++) {
      for (let slot = firstScore > 0 ? 0 : m[at.SIZE]; slot < size; slot++) {
        const variance = slot === 0 ? priorOf(m, member, INTERCEPT_VARIANCE) : priorVariance(m, member);
        openWeight(m, at.factorsAt(m, score, member), m[at.CAPACITY], slot, variance);
      }
    }
  }
  m[at.SIZE] = size;
}

/** The same arena with some fields of its shape raised. */
export function reshaped(m: Float64Array, fields: Readonly<Record<number, number>>): Float64Array {
  return layOut(Object.assign(m.slice(0, at.HEADER), fields), m);
}

/** The arena with a weight at its prior for each dense feature that it lacks. It may be a new array. */
export function withFeatures(old: Float64Array, { size, numberSlots }: DenseFeatures): Float64Array {
  const [known, room] = [old[at.NUMBERS], old[at.CAPACITY]];
  // Growing by a sixteenth keeps copying amortized, and wastes about an eighth of the memory at most.
  const capacity = size <= room ? room : 4 * Math.ceil(Math.max(size, room + room / 16) / 4);
  const fits = capacity === room && numberSlots.length === known;
  const m = fits ? old : reshaped(old, { [at.CAPACITY]: capacity, [at.NUMBERS]: numberSlots.length });
  for (let index = known; index < numberSlots.length; index++) {
    openScale(m, m[at.SCALES] + SCALE * index);
    m[m[at.CELLS] + at.CELL * index + at.SLOT] = numberSlots[index];
    m[m[at.CELLS] + at.CELL * index + at.VALUE] = Number.NaN;
  }
  openWeights(m, 0, size);
  return m;
}

/** Gives a new indicator, in every vector, the weight of what stood in for it. So no prediction changes. */
export function inherit(m: Float64Array, slot: number, standIn: Amounts): void {
  for (let i = 0, weights = m[at.VECTORS]; i < at.vectorCount(m); i++, weights += m[at.CAPACITY]) {
    m[weights + slot] = standIn.reduce((sum, [other, amount]) => sum + amount * m[weights + other], 0);
  }
}

/** The arena with one more class. The one score of two classes is first split evenly between them. */
export function withClass(old: Float64Array): Float64Array {
  const known = Math.max(2, old[at.SCORES]);
  const m = reshaped(old, { [at.FAMILY]: CATEGORICAL, [at.SCORES]: known + 1 });
  const [size, constant] = [m[at.SIZE], m[at.CONSTANT]];
  const vectors = at.FIRST_FILTER + m[at.MEMBERS];
  if (old[at.SCORES] === 1) {
    m.set([1 - m[constant], m[constant]], constant);
    m.copyWithin(
      at.factorsAt(m, 1, 0),
      at.factorsAt(m, 0, 0),
      at.factorsAt(m, 0, 0) + m[at.MEMBERS] * factorsLength(m[at.CAPACITY]),
    );
    for (let from = at.vectorAt(m, 0, 0), to = at.vectorAt(m, 1, 0), end = to; from < end; from++, to++) {
      m[to] = m[from] / 2;
      // The spare room is not saved, so it must stay 0 and not become -0.
      m[from] = 0 - m[to];
    }
  }
  // It starts as the others' mean, and rare, but not so rare that it is slow to learn.
  for (let which = 0; which < vectors; which++) {
    const weights = at.vectorAt(m, known, which);
    for (let score = 0; score < known; score++) {
      for (let slot = 0; slot < size; slot++) m[weights + slot] += m[at.vectorAt(m, score, which) + slot] / known;
    }
    m[weights] -= Math.min(Math.log1p(m[at.ROWS]) / 2, 2);
  }
  openWeights(m, known, size);
  m[at.CONSTANT_WEIGHT] += HALF_ROW;
  const share = HALF_ROW / m[at.CONSTANT_WEIGHT];
  for (let score = 0; score < known; score++) m[constant + score] *= 1 - share;
  m[constant + known] = share;
  m.fill(0, m[at.LATEST_ERRORS], m[at.LATEST_ERRORS] + known);
  return m;
}

/** The arena with its first knots, or with each split in two that share its errors. */
export function withMoreKnots(old: Float64Array): Float64Array {
  const knots = old[at.KNOTS];
  const m = reshaped(old, { [at.KNOTS]: 2 * knots || FIRST_KNOTS });
  for (const section of knots > 0 ? [at.LIVE_RESIDUALS, at.FROZEN_RESIDUALS] : []) {
    const [from, to] = [old[section] + POSITIONS, m[section] + POSITIONS];
    for (let knot = 0; knot < 2 * knots; knot++) {
      const parent = knot >> 1;
      const neighbour = Math.min(Math.max(parent + (knot & 1 ? 1 : -1), 0), knots - 1);
      m[to + knot] = 0.75 * old[from + parent] + 0.25 * old[from + neighbour];
      for (let bin = 0; bin < BINS; bin++)
        m[to + 2 * knots + BINS * knot + bin] = old[from + knots + BINS * parent + bin] / 2;
    }
  }
  return m;
}

/** The arena with its steps postponed from now on, and none waiting. */
export function postponing(old: Float64Array): Float64Array {
  const m = reshaped(old, { [at.POSTPONED_WIDTH]: old[at.CAPACITY] });
  m.fill(0, m[at.POSTPONED]);
  m[at.IS_POSTPONING] = 1;
  return m;
}
