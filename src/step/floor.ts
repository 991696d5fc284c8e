/**
 * Portable. Every live prediction ends in two mixtures of two: first of the model with its steady filter, and then of
 * that with a constant. Each has a regret bound against both its members that holds for any labels at all.
 */

import { atMost, clamp, exp, log } from "../kernel/elementary.js";
import type { int, Memory } from "../kernel/platform.js";
import {
  CONSTANT_MEANS,
  FAR_FLOOR,
  FLOOR,
  familyOf,
  HIDDEN,
  LIVE_MEANS,
  meansAt,
  OUTLIERS,
  OUTPUT_MEANS,
  ROWS,
  STEADY_MEANS,
  scoresOf,
  scratchAt,
  TARGET,
  WEIGHT,
  WORK,
} from "./layout.js";
import { ERROR_SIZE } from "./noise.js";
import { errorUnit } from "./outliers.js";
import { HEAVIEST } from "./stacker.js";
/** The share of the steady filter in the first mixture, and of the constant in the second. */
export const STEADY_SHARE = FLOOR;
export const CONSTANT_SHARE = FLOOR + 1;
/** For a quantity, the curvature of the loss in a share stands this far after it. */
export const SHARE_CURVATURE = 2;

/** The weight that is handed back stops falling at this row, before it is lost in rounding. */
const OLDEST = 1e6;
/** What each row leaves of the curvature before it. */
const FADING = 0.9999;

function mix(m: Memory, first: int, second: int, weight: number, out: int): void {
  for (let score = 0; score < scoresOf(m); score++) {
    m[out + score] = m[first + score] + weight * (m[second + score] - m[first + score]);
  }
}

function mixTwice(m: Memory, forecast: int, shares: int, model: int, out: int): void {
  mix(m, model, meansAt(m, forecast, STEADY_MEANS), m[shares], out);
  mix(m, out, meansAt(m, forecast, CONSTANT_MEANS), m[shares + 1], out);
}

/**
 * Whether most of a quantity's error will be owed to clipped values, as just after a column has changed its unit. Such
 * rows say nothing of the others, and their errors would drown those. So they go through two more mixtures, and teach
 * only these.
 *
 * @see Freund, Schapire, Singer and Warmuth (1997), Using and Combining Predictors That Specialize
 */
export function isFar(m: Memory): boolean {
  return m[HIDDEN] > m[ERROR_SIZE] * m[ERROR_SIZE];
}

/** Sets a forecast's output from its members' means. */
export function readFloor(m: Memory, forecast: int): void {
  const output = meansAt(m, forecast, OUTPUT_MEANS);
  mixTwice(m, forecast, FLOOR, meansAt(m, forecast, LIVE_MEANS), output);
  if (isFar(m)) mixTwice(m, forecast, FAR_FLOOR, output, output);
}

export function learnFloor(m: Memory, forecast: int): void {
  const live = meansAt(m, forecast, LIVE_MEANS);
  const steady = meansAt(m, forecast, STEADY_MEANS);
  const constant = meansAt(m, forecast, CONSTANT_MEANS);
  const inner = scratchAt(m, WORK);
  if (familyOf(m).isQuantity()) {
    const shares: int = isFar(m) ? FAR_FLOOR : FLOOR;
    m[inner] = m[live];
    if (isFar(m)) mixTwice(m, forecast, FLOOR, live, inner);
    const model = m[inner];
    mix(m, inner, steady, m[shares], inner);
    fitShare(m, shares, m[steady], model);
    fitShare(m, shares + 1, m[constant], m[inner]);
  } else {
    mix(m, live, steady, m[STEADY_SHARE], inner);
    weighShare(m, STEADY_SHARE, steady, live);
    weighShare(m, CONSTANT_SHARE, constant, inner);
  }
}

/**
 * For classes: Bayes' rule, and then at row t the share αₜ = 1/(t + 10)² of the weight is handed back evenly. The log
 * loss is within ln(1/prior) + Σα of either member's, where Σα < 0.1, and from any row t on within ln(2/αₜ) + Σα.
 *
 * @see Herbster and Warmuth (1998), Tracking the Best Expert
 */
function weighShare(m: Memory, at: int, member: int, other: int): void {
  const family = familyOf(m);
  const once = family.likelihood(m, member, m[TARGET]) / family.likelihood(m, other, m[TARGET]);
  const ratio = m[WEIGHT] === 1 ? once : exp(Math.min(m[WEIGHT], HEAVIEST) * log(once));
  const posterior = (m[at] * ratio) / (m[at] * ratio + (1 - m[at]));
  const age = atMost(m[ROWS], OLDEST) + 11;
  m[at] = posterior + (0.5 - posterior) / (age * age);
}

/**
 * For a quantity: the Online Newton Step on the share, kept from 0 to 1. Let δ be the members' difference and e the
 * mixture's error, both in units of the recent errors' size, and A the faded sum of δ². Then Σe² is within Σ e²·δ²/A of
 * that of the best fixed share. Exponential weights have such a bound too, but learn as slowly as the largest error is
 * large, which a stream of rare claims cannot afford.
 *
 * @see Hazan, Agarwal and Kale (2007), Logarithmic Regret Algorithms for Online Convex Optimization
 */
function fitShare(m: Memory, at: int, member: number, other: number): void {
  // Members far beyond the errors would be squared past what a double holds.
  const unit = Math.max(errorUnit(m, OUTLIERS, m[ERROR_SIZE]), 1e-6 * Math.abs(member - other));
  if (unit < 1e-140) return;
  const difference = (member - other) / unit;
  const error = (m[TARGET] - other) / unit - m[at] * difference;
  const curvature = FADING * m[at + SHARE_CURVATURE] + m[WEIGHT] * difference * difference;
  m[at + SHARE_CURVATURE] = curvature;
  if (curvature > 0) m[at] = clamp(m[at] + (m[WEIGHT] * difference * error) / curvature, 0, 1);
}
