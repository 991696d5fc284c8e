/** Portable. A row's numbers on their way into x, and what their moving scales do to the weights. */
import { clamp } from "../kernel/elementary.js";
import { addCurvature, decouple, substitute, varianceAlong } from "../kernel/factors.js";
import { panelsFor } from "../kernel/panels.js";
import { addScaled, type int, type Memory, toFloat } from "../kernel/platform.js";
import { LOOSEST } from "./filters.js";
import {
  CAPACITY,
  CELL,
  CELLS,
  EXCESS,
  FIRST_FILTER,
  FOUND_CODE,
  factorsAt,
  IS_CLIPPED,
  IS_POSTPONING,
  intAt,
  K,
  MEMBERS,
  NUMBERS,
  raise,
  SCALES,
  SIZE,
  SLOT,
  scoresOf,
  VALUE,
  VECTORS,
  vectorAt,
  vectorCount,
  X,
} from "./layout.js";
import { clipLimit, noiseUnit, priorVariance } from "./noise.js";
import { observePairs, standardizePairs } from "./pairs.js";
import { catchUp, WAITING, wake } from "./postponed.js";
import {
  BELIED,
  CENTRE,
  CODE,
  COUNT,
  DUE,
  deviations,
  FACTOR,
  FAR,
  GROWTH,
  HORIZON,
  NEAR,
  NOTHING,
  observe,
  openScale,
  renew,
  SCALE,
} from "./scales.js";

/** A weight gets its prior again whenever its feature's deviation has grown this many times. */
const REGROWTH: number = 2;

/** Sets each number's entry of x. A missing one stands at its centre. */
export function standardize(m: Memory): void {
  const numbers = intAt(m, NUMBERS);
  m[IS_CLIPPED] = 0;
  for (let i = 0; i < numbers; i++) {
    i += standardizePairs(m, cellAt(m, i), scaleAt(m, i), numbers - i, intAt(m, X));
    if (i < numbers) standardizeNumber(m, cellAt(m, i), scaleAt(m, i));
  }
}

function cellAt(m: Memory, index: int): int {
  return intAt(m, CELLS) + CELL * index;
}

function scaleAt(m: Memory, index: int): int {
  return intAt(m, SCALES) + SCALE * index;
}

function standardizeNumber(m: Memory, cell: int, scale: int): void {
  let z: number = Number.isNaN(m[cell + VALUE]) ? 0 : deviations(m, scale, m[cell + VALUE]);
  m[cell + EXCESS] = 0;
  if (Math.abs(z) > NEAR) {
    m[IS_CLIPPED] = 1;
    m[cell + EXCESS] = clamp(z, -HORIZON, HORIZON);
    z = clamp(z, -clipLimit(m), clipLimit(m));
  }
  m[intAt(m, X) + intAt(m, cell + SLOT)] = z;
}

/** Takes the row's numbers into their scales, after the weights have learned it. It may spoil x. */
export function learnScales(m: Memory): void {
  const numbers = intAt(m, NUMBERS);
  for (let i = 0; i < numbers; i++) {
    i += observePairs(m, cellAt(m, i), scaleAt(m, i), numbers - i, m[WAITING] > 0);
    if (i < numbers) learnScale(m, cellAt(m, i), scaleAt(m, i));
  }
}

function learnScale(m: Memory, cell: int, scale: int): void {
  const value = m[cell + VALUE];
  const before = m[scale + CENTRE];
  const factor = m[scale + FACTOR];
  let found = NOTHING;
  if (!Number.isNaN(value)) {
    // A new scale would have the steps that wait be taken, so one that is merely due waits with them.
    if (m[WAITING] > 0) m[scale + DUE] = Math.max(m[scale + DUE], m[scale + COUNT] + 2);
    found = observe(m, scale, value);
  } else if (m[IS_POSTPONING] > 0 && m[WAITING] === 0 && m[scale + COUNT] + 1 === m[scale + DUE]) {
    // A number that most rows lack would else miss turn after turn.
    found = renew(m, scale);
  }
  if (found === NOTHING) return;
  if (found === CODE) raise(m, FOUND_CODE);
  else if (found === BELIED) restartNumber(m, cell, scale, value);
  else follow(m, intAt(m, cell + SLOT), scale, (m[scale + CENTRE] - before) * factor, factor / m[scale + FACTOR]);
}

/**
 * Takes out of a feature's weights what all classes share. A softmax ignores that part, so no row holds it in check,
 * and a prior that each class takes by itself would turn it into differences between them.
 */
function centre(m: Memory, slot: int): void {
  for (let which = 0; which < FIRST_FILTER + intAt(m, MEMBERS); which++) {
    let sum: number = 0;
    for (let score = 0; score < scoresOf(m); score++) sum += m[vectorAt(m, score, which) + slot];
    for (let score = 0; score < scoresOf(m); score++) m[vectorAt(m, score, which) + slot] -= sum / toFloat(scoresOf(m));
  }
}

/** A weight keeps its meaning in a new scale by intercept += shift·w, and then w *= stretch. */
function restate(m: Memory, slot: int, shift: number, stretch: number): void {
  catchUp(m);
  if (scoresOf(m) > 1) centre(m, slot);
  const capacity = intAt(m, CAPACITY);
  for (let i = 0, weights = intAt(m, VECTORS); i < vectorCount(m); i++, weights += capacity) {
    m[weights] += shift * m[weights + slot];
    m[weights + slot] *= stretch;
  }
  for (let score = 0; score < scoresOf(m); score++) {
    for (let member = 0; member < intAt(m, MEMBERS); member++) {
      substitute(m, factorsAt(m, score, member), capacity, intAt(m, SIZE), slot, shift, stretch);
    }
  }
}

/**
 * The prior is on the effect of one deviation. Restating stretches it too, so a feature that keeps spreading, as a
 * time does, would soon have none. What has been lost is put back, as an observation that the weight is 0.
 */
function follow(m: Memory, slot: int, scale: int, shift: number, stretch: number): void {
  restate(m, slot, shift, stretch);
  const growth = m[scale + GROWTH] * stretch;
  m[scale + GROWTH] = growth < REGROWTH ? growth : 1;
  if (growth < REGROWTH) return;
  const size = intAt(m, SIZE);
  const capacity = intAt(m, CAPACITY);
  const x = intAt(m, X);
  const k = intAt(m, K);
  for (let j = 0; j < size; j++) m[x + j] = j === slot ? 1 : 0;
  for (let score = 0; score < scoresOf(m); score++) {
    for (let member = 0; member < intAt(m, MEMBERS); member++) {
      const factors = factorsAt(m, score, member);
      const weights = vectorAt(m, score, FIRST_FILTER + member);
      const precision = (1 - 1 / (growth * growth)) / priorVariance(m, member);
      varianceAlong(m, factors, capacity, size, x);
      const doubt = addCurvature(m, factors, capacity, size, k, precision);
      addScaled(m, panelsFor(size), weights, k, (-precision * m[weights + slot]) / doubt);
    }
  }
}

/** Forgets a number's scale and weights. Its values now lie about `location`. */
export function restartNumber(m: Memory, cell: int, scale: int, location: number): void {
  wake(m);
  const slot = intAt(m, cell + SLOT);
  const capacity = intAt(m, CAPACITY);
  const shift = clamp((location - m[scale + CENTRE]) * m[scale + FACTOR], -FAR, FAR);
  restate(m, slot, shift, 1);
  for (let score = 0; score < scoresOf(m); score++) {
    for (let member = 0; member < intAt(m, MEMBERS); member++) {
      const factors = factorsAt(m, score, member);
      // The new weight may be as large as the old, and what the old one added to the score is now in doubt.
      const old = Math.min(Math.abs(m[vectorAt(m, score, FIRST_FILTER + member) + slot]) / noiseUnit(m), LOOSEST);
      const variance = priorVariance(m, member) + old * old;
      decouple(m, factors, capacity, intAt(m, SIZE), slot, variance);
      m[factors] += shift * shift * old * old;
    }
  }
  for (let i = 0; i < vectorCount(m); i++) m[intAt(m, VECTORS) + i * capacity + slot] = 0;
  openScale(m, scale);
}
