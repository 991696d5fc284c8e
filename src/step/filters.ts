/**
 * Portable. Kalman filters over linear weights, each with their mean w and their covariance A⁻¹. A row does
 *
 *     w ← w + gain·A⁻¹x,  A ← A + curvature·xxᵀ
 *
 * where the family gives gain and curvature. Then the weights drift, as a random walk.
 *
 * @see Kalman (1960), A New Approach to Linear Filtering and Prediction Problems
 */
import { CURVATURE, GAIN, MEAN, TAIL_MEAN, TAIL_VARIANCE, VARIANCE } from "../family/family.js";
import { atMost } from "../kernel/elementary.js";
import { addCurvature, diffuse, inflate, varianceAlong } from "../kernel/factors.js";
import { panelsFor } from "../kernel/panels.js";
import { addScaled, dot, type int, type Memory } from "../kernel/platform.js";
import {
  CAPACITY,
  CONSTANT,
  EVENTS,
  FIRST_FILTER,
  factorsAt,
  familyOf,
  HAS_TAIL,
  INFLATED,
  INFLATED_BY,
  IS_POSTPONING,
  intAt,
  K,
  MEMBER_MEANS,
  MEMBER_SCORES,
  MEMBERS,
  MODERATIONS,
  PRIORS,
  ROWS,
  raise,
  readingAt,
  SIZE,
  scoresOf,
  scratchAt,
  TARGET,
  USUAL_MODERATIONS,
  VECTORS,
  vectorAt,
  WEIGHT,
  X,
} from "./layout.js";
import { isSparse, postponeStep, sparseVariance, wake } from "./postponed.js";

// A prior record, of variances in units of the noise's: of a weight and of the intercept before any data, and of their
// change from one row to the next.
export const WEIGHT_VARIANCE = 0;
export const INTERCEPT_VARIANCE = 1;
export const WEIGHT_DRIFT = 2;
export const INTERCEPT_DRIFT = 3;
export const PRIOR = 4;

/** A variance past this holds a weight back no more. */
export const LOOSEST: number = 1000;
/** The usual moderation is that of about so many rows. */
const USUAL_ROWS: number = 50;

export function priorOf(m: Memory, member: int, field: int): number {
  return m[PRIORS + PRIOR * member + field];
}

/** Has each filter read x, and sets the members' moderated scores and the steady one's means. */
export function readFilters(m: Memory): void {
  const family = familyOf(m);
  const scores = scoresOf(m);
  const size = intAt(m, SIZE);
  const x = intAt(m, X);
  const awake = awakeMembers(m);
  for (let member = 0; member < awake; member++) {
    for (let score = 0; score < scores; score++) {
      const reading = readingAt(m, score, member);
      if (m[HAS_TAIL] === 0) {
        m[reading + TAIL_MEAN] = 0;
        m[reading + TAIL_VARIANCE] = 0;
      }
      const factors = factorsAt(m, score, member);
      const isListed = m[IS_POSTPONING] > 0 && isSparse(m);
      const variance = isListed ? sparseVariance(m) : varianceAlong(m, factors, intAt(m, CAPACITY), size, x);
      m[reading + MEAN] =
        dot(m, panelsFor(size), vectorAt(m, score, FIRST_FILTER + member), x) + m[reading + TAIL_MEAN];
      m[reading + VARIANCE] = variance + m[reading + TAIL_VARIANCE];
    }
    const moderation = family.moderation(m, readingAt(m, 0, member), scores);
    const moderated = scratchAt(m, MEMBER_SCORES + member);
    m[MODERATIONS + member] = moderation;
    for (let score = 0; score < scores; score++)
      m[moderated + score] = moderation * m[readingAt(m, score, member) + MEAN];
  }
  for (let member = awake; member < intAt(m, MEMBERS); member++) echoSteady(m, member);
  setMeans(m, 0);
}

export function setMeans(m: Memory, member: int): void {
  const means = scratchAt(m, MEMBER_MEANS + member);
  for (let score = 0; score < scoresOf(m); score++) m[means + score] = m[scratchAt(m, MEMBER_SCORES + member) + score];
  familyOf(m).toMeans(m, means, scoresOf(m));
}

function awakeMembers(m: Memory): int {
  return m[IS_POSTPONING] > 0 ? 1 : intAt(m, MEMBERS);
}

/** A filter that sleeps says what the steady one does, and takes no step. */
function echoSteady(m: Memory, member: int): void {
  const reading = readingAt(m, 0, member);
  m[reading + MEAN] = m[readingAt(m, 0, 0) + MEAN];
  m[reading + VARIANCE] = 0;
  m[reading + GAIN] = 0;
  m[reading + CURVATURE] = 0;
  if (m[HAS_TAIL] === 0) m[reading + TAIL_MEAN] = 0;
  m[scratchAt(m, MEMBER_SCORES + member)] = m[scratchAt(m, MEMBER_SCORES)];
}

/**
 * How many rows' drift follows this row, for one score. Time is counted in Fisher information, so that a rare class,
 * whose rows each tell little, is not forgotten between one case and the next.
 */
export function elapsed(m: Memory, score: int): number {
  return atMost(m[WEIGHT], 1) * atMost(4 * familyOf(m).variance(m[intAt(m, CONSTANT) + score]), 1);
}

/**
 * Steps each filter towards the target. A target of which only the share `belief` was believed leaves the filters open
 * to more of its kind. The weights that foretell the noise share the steady filter's covariance, and step by `surprise`.
 * `dispersion` is the noise's variance.
 */
export function stepFilters(m: Memory, belief: number, surprise: number, dispersion: number): void {
  const family = familyOf(m);
  const scores = scoresOf(m);
  const size = intAt(m, SIZE);
  const k = intAt(m, K);
  const awake = awakeMembers(m);
  const share = m[ROWS] < USUAL_ROWS ? 1 / (m[ROWS] + 1) : 1 / USUAL_ROWS;
  // Each stage is a long chain of operations. In a loop of its own, the processor overlaps the members' chains.
  for (let member = 1; member < awake; member++) setMeans(m, member);
  for (let member = 0; member < awake; member++) {
    family.step(m, readingAt(m, 0, member), scores, scratchAt(m, MEMBER_MEANS + member), m[TARGET], m[WEIGHT]);
    m[USUAL_MODERATIONS + member] += share * (m[MODERATIONS + member] - m[USUAL_MODERATIONS + member]);
  }
  for (let member = 0; member < awake; member++) {
    for (let score = 0; score < scores; score++) {
      const reading = readingAt(m, score, member);
      const factors = factorsAt(m, score, member);
      m[reading + CURVATURE] *= belief;
      // To the weights in the matrix, the tail's uncertainty is noise.
      const whole = m[reading + CURVATURE];
      const curvature = m[HAS_TAIL] === 0 ? whole : whole / (1 + whole * m[reading + TAIL_VARIANCE]);
      if (m[IS_POSTPONING] > 0) {
        postponeStep(m, curvature, surprise, dispersion, elapsed(m, 0));
        // An outlier may be the first row of a new rule.
        if (belief < 1) wake(m);
        return;
      }
      const doubt = addCurvature(m, factors, intAt(m, CAPACITY), size, k, curvature);
      addScaled(m, panelsFor(size), vectorAt(m, score, FIRST_FILTER + member), k, m[reading + GAIN]);
      if (member > 0) drift(m, factors, member, elapsed(m, score));
      else if (surprise !== 0) addScaled(m, panelsFor(size), intAt(m, VECTORS), k, (curvature * surprise) / doubt);
    }
  }
}

function drift(m: Memory, factors: int, member: int, time: number): void {
  const variance = time * priorOf(m, member, WEIGHT_DRIFT);
  m[factors] += time * priorOf(m, member, INTERCEPT_DRIFT);
  if (variance > 0) diffuse(m, factors + 1, factors + intAt(m, SIZE), variance, priorOf(m, member, WEIGHT_VARIANCE));
}

/** Multiplies every variance by `factor`, for when their unit has changed, but raises none past `loosening` priors. */
export function inflateFilters(m: Memory, factor: number, loosening: number): void {
  wake(m);
  for (let score = 0; score < scoresOf(m); score++) {
    for (let member = 0; member < intAt(m, MEMBERS); member++) {
      const factors = factorsAt(m, score, member);
      const ceiling = Math.min(loosening * priorOf(m, member, WEIGHT_VARIANCE), LOOSEST);
      inflate(m, factors, factors + intAt(m, SIZE), factor, ceiling);
    }
  }
  m[INFLATED_BY] = (intAt(m, EVENTS) & INFLATED) === 0 ? factor : factor * m[INFLATED_BY];
  raise(m, INFLATED);
}

/** Moves every score's level by `distance`, and has the filters learn it anew from there. */
export function shiftLevel(m: Memory, distance: number): void {
  wake(m);
  const members = intAt(m, MEMBERS);
  for (let which = 0; which < FIRST_FILTER + members; which++) m[vectorAt(m, 0, which)] += distance;
  for (let member = 0; member < members; member++) m[factorsAt(m, 0, member)] += 1;
}
