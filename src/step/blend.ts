/** Portable. The stacker over a score's three filters. Its base is their mean. */
import { atMost } from "../kernel/elementary.js";
import type { int, Memory } from "../kernel/platform.js";
import { elapsed } from "./filters.js";
import {
  BLEND,
  CONSTANT,
  CONSTANT_SCORES,
  FORECAST,
  FORECAST_ROWS,
  familyOf,
  HAS_TREES,
  IS_POSTPONING,
  IS_SELECTIVE,
  intAt,
  JUDGES,
  JUDGES_FORECAST,
  LATEST_ERRORS,
  LINES,
  LIVE_MEANS,
  LIVE_SCORES,
  MEMBER_SCORES,
  MEMBERS,
  meansAt,
  OUTLIERS,
  ROWS,
  scoresOf,
  scratchAt,
  TARGET,
  WEIGHT,
  WORK,
} from "./layout.js";
import { errorUnit } from "./outliers.js";
import { combine, driftStack, learnStack, predictStack } from "./stacker.js";
// A line's signals. Two contrasts span the ways in which three filters can differ.
export const SLOW_OVER_STEADY = 0;
export const FAST_OVER_BOTH = 1;
/** This tells when errors come in runs. */
export const LATEST_ERROR = 2;
/** The way back to the constant, which is the best forecast while there are many features and few rows. */
export const TO_CONSTANT = 3;
export const BLEND_SIGNALS = 4;

/** The variance of a coefficient's change from one row to the next. */
const DRIFT = 3e-5;

/** They make both contrasts vectors of length 1. */
export const FIRST_CONTRAST = Math.SQRT1_2;
export const SECOND_CONTRAST = 0.408248290463863;

export function isBlending(m: Memory): boolean {
  return m[MEMBERS] > 1 && m[IS_SELECTIVE] === 0 && m[IS_POSTPONING] === 0;
}

export function readConstant(m: Memory): void {
  for (let score = 0; score < scoresOf(m); score++) {
    m[scratchAt(m, CONSTANT_SCORES) + score] = familyOf(m).link(m[intAt(m, CONSTANT) + score]);
  }
}

function fillLines(m: Memory, lines: int, members: int): void {
  const scores = scoresOf(m);
  const isAwake = m[IS_POSTPONING] === 0;
  if (isAwake) readConstant(m);
  for (let score = 0; score < scores; score++) {
    const line = lines + score * (1 + BLEND_SIGNALS);
    const steady = m[members + score];
    const slow = m[members + scores + score] - steady;
    const fast = m[members + 2 * scores + score] - steady;
    m[line] = steady + (slow + fast) / 3;
    m[line + 1 + SLOW_OVER_STEADY] = FIRST_CONTRAST * slow;
    m[line + 1 + FAST_OVER_BOTH] = SECOND_CONTRAST * (2 * fast - slow);
    m[line + 1 + TO_CONSTANT] = isAwake ? m[scratchAt(m, CONSTANT_SCORES) + score] - m[line] : 0;
    m[line + 1 + LATEST_ERROR] = m[intAt(m, LATEST_ERRORS) + score];
  }
}

/** Fills the forecast's lines, and sets the live scores. */
export function readBlend(m: Memory): void {
  const scores = scoresOf(m);
  const lines = meansAt(m, intAt(m, FORECAST), LINES);
  const members = scratchAt(m, MEMBER_SCORES);
  const live = scratchAt(m, LIVE_SCORES);
  if (m[MEMBERS] > 1) fillLines(m, lines, members);
  if (isBlending(m)) combine(m, BLEND, lines, scores, live);
  else for (let score = 0; score < scores; score++) m[live + score] = m[members + score];
}

/** How many rows' drift a stacker takes after this row. A label that comes late tells less of the present. */
export function stackElapsed(m: Memory, forecast: int): number {
  let time: number = 0;
  for (let score = 0; score < scoresOf(m); score++) time += elapsed(m, score);
  const late = m[ROWS] - m[forecast + FORECAST_ROWS];
  return late > 0 ? atMost(time, 1) / (1 + late) : atMost(time, 1);
}

export function learnBlend(m: Memory, forecast: int): void {
  const family = familyOf(m);
  const scores = scoresOf(m);
  const lines = meansAt(m, forecast, LINES);
  // Unless the forecast is an old one, or was corrected, it has the means of its lines already.
  const isKnown = m[JUDGES] === JUDGES_FORECAST && m[HAS_TREES] === 0 && !family.isQuantity();
  const means: int = isKnown ? meansAt(m, forecast, LIVE_MEANS) : scratchAt(m, WORK);
  if (!isKnown) predictStack(m, BLEND, family, lines, scores, means);
  learnStack(m, BLEND, family, lines, scores, means, m[TARGET], m[WEIGHT], errorUnit(m, OUTLIERS, 0));
  driftStack(m, BLEND, family, DRIFT * stackElapsed(m, forecast));
  for (let score = 0; score < scores; score++) {
    m[intAt(m, LATEST_ERRORS) + score] = family.observed(m[TARGET], score) - m[means + score];
  }
}
