/**
 * Portable. A row's whole step, and the entry points of the learners' kernel. A row is `read`, `concluded` to a
 * prediction, and `learned`. Between the first two, trees may correct its scores.
 */
import { MEAN } from "../family/family.js";
import { clamp } from "../kernel/elementary.js";
import { clear, type int, type Memory, wholeOf } from "../kernel/platform.js";
import { readCopies, renewCopies, scoreCopies } from "./backtest.js";
import { isBlending, learnBlend, readBlend } from "./blend.js";
import { inflateFilters, readFilters, setMeans, stepFilters } from "./filters.js";
import { learnFloor, readFloor } from "./floor.js";
import {
  CELL,
  CELLS,
  CONSTANT,
  CONSTANT_MEANS,
  CONSTANT_WEIGHT,
  EVENTS,
  FIRST_FILTER,
  FORECAST,
  FORECAST_ROWS,
  familyOf,
  HAS_TREES,
  IS_POSTPONING,
  intAt,
  JUDGES,
  JUDGES_FORECAST,
  JUDGES_MEMO,
  JUDGES_NOTHING,
  LIVE_MEANS,
  LIVE_SCORES,
  MEMBER_MEANS,
  MEMBER_SCORES,
  MEMBERS,
  MEMO,
  meansAt,
  NUMBERS,
  OUTPUT_MEANS,
  ROWS,
  readingAt,
  SAMPLE_WEIGHTS,
  SIZE,
  STEADY_MEANS,
  scoresOf,
  scratchAt,
  TARGET,
  VALUE,
  vectorAt,
  WEIGHT,
  X,
} from "./layout.js";
import {
  ERROR_SIZE,
  expectError,
  followNoise,
  HAS_NEGATIVE,
  learnNoise,
  reliability,
  screenTarget,
  suspectedShift,
  widenSupport,
} from "./noise.js";
import { learnScales, standardize } from "./numbers.js";
import { addSampleWeight, WEIGHT_UNIT } from "./sample-weights.js";
import { MAX_SCORE } from "./stacker.js";
import { tryPostponing } from "./trial.js";

/**
 * Predicts and learns up to `count` rows that stand `stride` apart from `at` on, each with its target and its weight
 * before it, and writes their means from `out` on. Returns how many it took, which is fewer if the last of them left an event.
 */
export function stepBlock(m: Memory, rows: Memory, at: int, stride: int, count: int, out: int): int {
  const scores = scoresOf(m);
  const output = meansAt(m, intAt(m, FORECAST), OUTPUT_MEANS);
  let done = 0;
  m[JUDGES] = JUDGES_FORECAST;
  for (; done < count && m[EVENTS] === 0; done++, at += stride) {
    m[TARGET] = rows[at];
    m[WEIGHT] = rows[at + 1];
    read(m, rows, at + 2);
    conclude(m);
    for (let score = 0; score < scores; score++) rows[out++] = m[output + score];
    learn(m);
  }
  return done;
}

/**
 * Reads the row that starts at `at` in `rows`. A row is the value of each number, or NaN, then
 * how many indicators it sets, and the slot and value of each.
 */
export function read(m: Memory, rows: Memory, at: int): void {
  const x = intAt(m, X);
  const numbers = intAt(m, NUMBERS);
  const cells = intAt(m, CELLS);
  const end = at + numbers + 1 + 2 * wholeOf(rows[at + numbers]);
  if (numbers + 1 < intAt(m, SIZE)) clear(m, x, intAt(m, SIZE));
  m[x] = 1;
  for (let i = 0; i < numbers; i++) m[cells + CELL * i + VALUE] = rows[at + i];
  for (let pair = at + numbers + 1; pair < end; pair += 2) m[x + wholeOf(rows[pair])] = rows[pair + 1];
  standardize(m);
  readFilters(m);
  readBlend(m);
  if (m[HAS_TREES] > 0) readCopies(m);
}

/** Turns the scores of the row last read into the forecast. */
export function conclude(m: Memory): void {
  const family = familyOf(m);
  const scores = scoresOf(m);
  const forecast = intAt(m, FORECAST);
  const steady = meansAt(m, forecast, STEADY_MEANS);
  const live = meansAt(m, forecast, LIVE_MEANS);
  const isSteady = !isBlending(m) && m[HAS_TREES] === 0;
  m[forecast + FORECAST_ROWS] = m[ROWS];
  for (let score = 0; score < scores; score++) {
    m[meansAt(m, forecast, CONSTANT_MEANS) + score] = m[intAt(m, CONSTANT) + score];
    m[steady + score] = m[scratchAt(m, MEMBER_MEANS) + score];
    m[live + score] = isSteady ? m[steady + score] : m[scratchAt(m, LIVE_SCORES) + score];
  }
  if (!isSteady) family.toMeans(m, live, scores);
  if (!family.isQuantity()) {
    readFloor(m, forecast);
    return;
  }
  const least = m[HAS_NEGATIVE] > 0 ? -MAX_SCORE : 0;
  const output = meansAt(m, forecast, OUTPUT_MEANS);
  m[steady] = clamp(m[steady], least, MAX_SCORE);
  m[live] = clamp(m[live], least, MAX_SCORE);
  expectError(m);
  readFloor(m, forecast);
  m[output] = clamp(m[output] + suspectedShift(m), least, MAX_SCORE);
}

/**
 * Learns the row last concluded, from the header's target and sample weight. It leaves there the target as far as it was
 * believed, and the weight that the row had beside the usual one, which is 0 if it was passed over.
 */
export function learn(m: Memory): void {
  const family = familyOf(m);
  const y = m[TARGET];
  const isFirstQuantity = family.isQuantity() && m[ROWS] === 0;
  weigh(m);
  if (family.isQuantity()) widenSupport(m, y);
  if (isFirstQuantity) startAt(m, y);
  const belief: number = family.isQuantity() && !isFirstQuantity ? screenTarget(m) : 1;
  if (belief > 0) {
    learnTarget(m, y, belief);
  } else {
    m[WEIGHT] = 0;
  }
  learnScales(m);
  m[ROWS] += 1;
  renewCopies(m);
}

function learnTarget(m: Memory, y: number, belief: number): void {
  const family = familyOf(m);
  const forecast = intAt(m, m[JUDGES] === JUDGES_MEMO ? MEMO : FORECAST);
  const weight = m[WEIGHT];
  let surprise: number = 0;
  const share = reliability(m);
  // A quantity that was predicted before any row says nothing about the model.
  const isJudged = m[JUDGES] !== JUDGES_NOTHING && (m[forecast + FORECAST_ROWS] > 0 || !family.isQuantity());
  if (isJudged && family.isQuantity()) surprise = learnNoise(m, forecast, y);
  if (isJudged) learnFloor(m, forecast);
  scoreCopies(m, y);
  // The floor and the backtest have judged the whole loss. What fits weights counts a row as far as it is reliable.
  m[WEIGHT] *= share;
  if (isJudged && isBlending(m)) learnBlend(m, forecast);
  if (isJudged && m[IS_POSTPONING] === 0) tryPostponing(m, forecast);
  stepFilters(m, belief, surprise, family.isQuantity() ? m[ERROR_SIZE] * m[ERROR_SIZE] : 1);
  if (family.isQuantity()) followNoise(m);
  m[CONSTANT_WEIGHT] += weight;
  for (let score = 0, mean = intAt(m, CONSTANT); score < scoresOf(m); score++, mean++) {
    m[mean] += (weight / m[CONSTANT_WEIGHT]) * (family.observed(m[TARGET], score) - m[mean]);
  }
}

/** Puts the sample weight in the usual one's unit. If that has moved, the variances follow, and the prior does not fade. */
function weigh(m: Memory): void {
  const growth = addSampleWeight(m, SAMPLE_WEIGHTS, m[WEIGHT]);
  m[WEIGHT] /= m[SAMPLE_WEIGHTS + WEIGHT_UNIT];
  if (growth === 1) return;
  m[CONSTANT_WEIGHT] = Math.min(m[CONSTANT_WEIGHT] / growth, MAX_SCORE);
  inflateFilters(m, growth, 1);
  readFilters(m);
}

/** A quantity's prior has no level of its own, and takes that of the first target. */
function startAt(m: Memory, y: number): void {
  const score = familyOf(m).link(y);
  for (let member = 0; member < intAt(m, MEMBERS); member++) {
    m[vectorAt(m, 0, FIRST_FILTER + member)] = score;
    m[readingAt(m, 0, member) + MEAN] = score;
    m[scratchAt(m, MEMBER_SCORES + member)] = score;
  }
  setMeans(m, 0);
}
