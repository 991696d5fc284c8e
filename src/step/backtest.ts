/**
 * Portable. Chooses the weights for rows that come with no fresh labels. The blend follows the latest labels, which is
 * right for the next row and wrong for later ones, while the steady filter is wrong once the rule has changed. So copies
 * of the steady and the slow weights are frozen along the way, and scored on the rows that follow. The frozen score is
 *
 *     constant + boldness·(steady + mix·(slow − steady) − constant)
 *
 * where `mix` and `boldness` are each the mean of a few candidates under exponential weights on those losses. A
 * boldness of 0 is the constant, so this is the frozen model's floor.
 *
 * @see Tashman (2000), Out-of-Sample Tests of Forecasting Accuracy, for rolling origins
 */
import { TAIL_MEAN } from "../family/family.js";
import { exp } from "../kernel/elementary.js";
import { panelsFor } from "../kernel/panels.js";
import { dot, type int, type Memory, toFloat } from "../kernel/platform.js";
import { readConstant } from "./blend.js";
import {
  BACKTEST,
  CANDIDATES,
  CONSTANT_SCORES,
  FIRST_FILTER,
  FROZEN_RESIDUALS,
  FROZEN_SCORES,
  familyOf,
  HAS_TREES,
  HIDDEN,
  intAt,
  KNOTS,
  MEMBER_SCORES,
  MEMBERS,
  NOISE_FACTOR,
  ROWS,
  readingAt,
  SIZE,
  SLOW_AVERAGE,
  SLOW_COPY,
  SLOW_COPY_SCORES,
  STEADY_COPY,
  STEADY_COPY_SCORES,
  scoresOf,
  scratchAt,
  TARGET,
  USUAL_MODERATIONS,
  vectorAt,
  WEIGHT,
  WORK,
  X,
} from "./layout.js";
import { FROZEN_MEMORY, HAS_NEGATIVE, reliability } from "./noise.js";
import { addError, ERRORS, isDrawn, LEVEL, recentShare } from "./residuals.js";
export const MIX = BACKTEST;
export const BOLDNESS = BACKTEST + 1;
/** The rows from the last copy to the next, and the row count at which that is due. */
export const GAP = BACKTEST + 2;
export const DUE = BACKTEST + 3;
/** Sums that fade with each copy: the weight of the rows scored, and each candidate's loss. */
export const SCORED = BACKTEST + 4;
export const MIX_LOSSES = SCORED + 1;
export const MIXES = 5;
export const BOLDNESS_LOSSES = MIX_LOSSES + MIXES;
export const BOLDNESSES = 9;
export const SUMS = 1 + MIXES + BOLDNESSES;

/** Copies are made each time that the rows grow by this share, and at least every so many rows. */
const GROWTH = 0.125;
const LONGEST_GAP: number = 65_536;
/** Between two copies, about so many rows at most are scored. */
const SAMPLE: number = 2048;
/** What each copy leaves of the losses before it. A rule can change at once, while a rare class takes long to tell. */
const MIX_FADING = 0.6;
const BOLDNESS_FADING = 0.85;
/** One period says little of the next, so a difference of this share of the loss is taken only by half. */
const DOUBT = 0.05;
/** Beside that share, no boldness carries more nats than this into the next period, so that one bad copy is outlived. */
const FURTHEST_BEHIND: number = 20;
/** The candidate whose boldness is 1. */
const PLAIN = 4;
/** Before any loss, the constant is this many times as likely as the others, and a boldness above 1 as many times less. */
const CONSTANT_PRIOR: number = 4;

function mixAt(candidate: int): number {
  return toFloat(candidate) / toFloat(MIXES - 1);
}

/** Evenly up to 1. A classifier may be up to 3, as the steady filter is too timid where classes hardly overlap. */
export function boldnessAt(candidate: int): number {
  if (candidate <= PLAIN) return toFloat(candidate) / toFloat(PLAIN);
  // Steps of e^0.275, written out because a young model asks for each on every row.
  if (candidate < PLAIN + 3) return candidate === PLAIN + 1 ? 1.3165306748676215 : 1.7332530178673953;
  return candidate === PLAIN + 3 ? 2.2818807653293036 : 3.0041660239464334;
}

export function boldnessCount(m: Memory): int {
  return familyOf(m).isQuantity() ? PLAIN + 1 : BOLDNESSES;
}

function slowMember(m: Memory): int {
  return m[MEMBERS] > 1 ? 1 : 0;
}

/**
 * Sets the copies' scores of the row last read, and the frozen scores before their boldness. Trees were grown on the
 * steady scores of their own rows' time, and so are scored beside the present one.
 */
export function readCopies(m: Memory): void {
  const panels = panelsFor(intAt(m, SIZE));
  const x = intAt(m, X);
  const slow = slowMember(m);
  readConstant(m);
  for (let score = 0; score < scoresOf(m); score++) {
    const steadyCopy = dot(m, panels, vectorAt(m, score, STEADY_COPY), x) + m[readingAt(m, score, 0) + TAIL_MEAN];
    const slowCopy = dot(m, panels, vectorAt(m, score, SLOW_COPY), x) + m[readingAt(m, score, slow) + TAIL_MEAN];
    m[scratchAt(m, STEADY_COPY_SCORES) + score] = m[USUAL_MODERATIONS] * steadyCopy;
    m[scratchAt(m, SLOW_COPY_SCORES) + score] = m[USUAL_MODERATIONS + slow] * slowCopy;
  }
  between(m, m[HAS_TREES] > 0 ? MEMBER_SCORES : STEADY_COPY_SCORES, SLOW_COPY_SCORES, m[MIX], FROZEN_SCORES);
}

function between(m: Memory, from: int, to: int, share: number, out: int): void {
  const start = scratchAt(m, from);
  const end = scratchAt(m, to);
  for (let score = 0; score < scoresOf(m); score++) {
    m[scratchAt(m, out) + score] = m[start + score] + share * (m[end + score] - m[start + score]);
  }
}

/** Adds to the mixes' and the boldnesses' sums, which stand together, the loss of the candidates from `first` to before `end`. */
function addLosses(m: Memory, first: int, end: int): void {
  const family = familyOf(m);
  // In a loop for each stage, the processor overlaps the candidates' long chains.
  for (let i = first; i < end; i++) family.toMeans(m, scratchAt(m, CANDIDATES + i), scoresOf(m));
  for (let i = first; i < end; i++)
    m[MIX_LOSSES + i] += m[WEIGHT] * family.loss(m, scratchAt(m, CANDIDATES + i), m[TARGET]);
}

/** Scores the copies on a sample of the rows, before the row is learned. `y` is its target, believed or not. */
export function scoreCopies(m: Memory, y: number): void {
  if (m[DUE] === 0 || !isDrawn(m[ROWS], SAMPLE / m[GAP])) return;
  if (m[HAS_TREES] === 0) readCopies(m);
  if (familyOf(m).isQuantity()) addFrozenError(m, y);
  m[SCORED] += m[WEIGHT];
  for (let i = 0; i < boldnessCount(m); i++) {
    between(m, CONSTANT_SCORES, FROZEN_SCORES, boldnessAt(i), CANDIDATES + MIXES + i);
  }
  const hasMixes = m[MEMBERS] > 1;
  if (hasMixes) {
    // A mix must beat even the steady filter that went on learning. After a real change it wins by much.
    between(m, MEMBER_SCORES, MEMBER_SCORES, 0, CANDIDATES);
    for (let i = 1; i < MIXES; i++) between(m, STEADY_COPY_SCORES, SLOW_COPY_SCORES, mixAt(i), CANDIDATES + i);
  }
  addLosses(m, hasMixes ? 0 : MIXES, MIXES + boldnessCount(m));
  // The slow weights are averaged over about one gap, to take out the noise of the latest labels.
  const rate = 1 / Math.min(m[GAP], SAMPLE);
  for (let score = 0; score < scoresOf(m); score++) {
    const average = vectorAt(m, score, SLOW_AVERAGE);
    const weights = vectorAt(m, score, FIRST_FILTER + slowMember(m));
    for (let j = 0; j < intAt(m, SIZE); j++) m[average + j] += rate * (m[weights + j] - m[average + j]);
  }
  choose(m);
}

function addFrozenError(m: Memory, y: number): void {
  const residuals = intAt(m, FROZEN_RESIDUALS);
  between(m, CONSTANT_SCORES, FROZEN_SCORES, m[BOLDNESS], WORK);
  // Trees are scored beside the present steady weights, but an interval must allow for those going stale too.
  const staleness = m[scratchAt(m, STEADY_COPY_SCORES)] - m[scratchAt(m, MEMBER_SCORES)];
  m[scratchAt(m, WORK)] += m[HAS_TREES] * m[BOLDNESS] * (1 - m[MIX]) * staleness;
  familyOf(m).toMeans(m, scratchAt(m, WORK), 1);
  const mean = m[scratchAt(m, WORK)];
  const prediction = m[HAS_NEGATIVE] === 0 && mean < 0 ? 0 : mean;
  const usual = m[residuals + LEVEL] * m[NOISE_FACTOR];
  const size = (Math.abs(m[TARGET] - prediction) * Math.sqrt(reliability(m))) / m[NOISE_FACTOR];
  // A frozen model's level must last, so it looks twice as far back as a live one's does.
  m[residuals + LEVEL] += recentShare(2 * m[residuals + ERRORS], FROZEN_MEMORY) * (size - m[residuals + LEVEL]);
  addError(m, residuals, intAt(m, KNOTS), prediction, y - prediction, Math.sqrt(usual * usual + m[HIDDEN]), m[WEIGHT]);
}

function leastOf(m: Memory, losses: int, count: int): number {
  let least = m[losses];
  for (let i = 1; i < count; i++) least = Math.min(least, m[losses + i]);
  return least;
}

/** The loss that makes a candidate e times less likely: 1 for classes, and for a quantity the noise's variance. */
function dispersionOf(m: Memory, least: number): number {
  return !familyOf(m).isQuantity() ? 1 : least > 0 ? (2 * least) / m[SCORED] : 0;
}

/** How far to follow a candidate that has saved this much beside its loss: wholly from twice `DOUBT` on. */
function trustIn(saved: number, loss: number): number {
  return saved < 2 * DOUBT * loss ? saved / (2 * DOUBT * loss) : 1;
}

export function choose(m: Memory): void {
  const count = boldnessCount(m);
  const least = leastOf(m, BOLDNESS_LOSSES, count);
  const dispersion = dispersionOf(m, least);
  let total: number = 0;
  let sum: number = 0;
  for (let i = 0; i < count; i++) {
    const excess = m[BOLDNESS_LOSSES + i] - least;
    const prior: number = i === 0 ? CONSTANT_PRIOR : i > PLAIN ? 1 / CONSTANT_PRIOR : 1;
    const weight = prior * (excess > 0 ? exp(-excess / dispersion) : 1);
    total += weight;
    sum += weight * boldnessAt(i);
  }
  // In a long stream chance no longer holds the weights back, but one period still says little of the next.
  m[BOLDNESS] =
    1 + (sum / total - 1) * trustIn(m[BOLDNESS_LOSSES + PLAIN] - least + FURTHEST_BEHIND * dispersion, least);
  let best = 0;
  for (let i = 1; i < MIXES; i++) if (m[MIX_LOSSES + i] < m[MIX_LOSSES + best]) best = i;
  const saved = m[MIX_LOSSES] - m[MIX_LOSSES + best];
  m[MIX] = saved > 0 ? (mixAt(best) * saved) / (saved + DOUBT * m[MIX_LOSSES + best]) : 0;
}

/** Makes new copies if that is due. Call it after a row has been learned. */
export function renewCopies(m: Memory): void {
  if (m[ROWS] < m[DUE]) return;
  for (let score = 0; score < scoresOf(m); score++) {
    const average = vectorAt(m, score, SLOW_AVERAGE);
    for (let j = 0; j < intAt(m, SIZE); j++) {
      if (m[DUE] === 0) m[average + j] = m[vectorAt(m, score, FIRST_FILTER + slowMember(m)) + j];
      m[vectorAt(m, score, STEADY_COPY) + j] = m[vectorAt(m, score, FIRST_FILTER) + j];
      m[vectorAt(m, score, SLOW_COPY) + j] = m[average + j];
    }
  }
  const least = leastOf(m, BOLDNESS_LOSSES, boldnessCount(m));
  const worst = least * (1 + DOUBT) + FURTHEST_BEHIND * dispersionOf(m, least);
  m[SCORED] *= BOLDNESS_FADING;
  for (let at = MIX_LOSSES; at < BOLDNESS_LOSSES; at++) m[at] *= MIX_FADING;
  for (let at = BOLDNESS_LOSSES; at < SCORED + SUMS; at++) m[at] = BOLDNESS_FADING * Math.min(m[at], worst);
  m[GAP] = Math.min(Math.ceil(GROWTH * m[ROWS]), LONGEST_GAP);
  m[DUE] = m[ROWS] + m[GAP];
}
