/**
 * Portable. An outlying target is believed only up to a bound, which is Huber's rule. The bound grows with each
 * outlier, so that one fault does no harm while large values that recur, such as claims, come to count in full.
 *
 * @see Huber (1964), Robust Estimation of a Location Parameter
 */
import type { int, Memory } from "../kernel/platform.js";

/** An error up to this size is believed, however small the expected one. */
export const BOUND = 0;
/** How many targets in a row have been outliers: positive if above the prediction, negative if below. */
export const RUN = 1;
/** The mean and variance of that run's errors. */
export const RUN_MEAN = 2;
export const RUN_VARIANCE = 3;
export const OUTLIER_RECORD = 4;

/** An outlier lies further than this many expected errors from the prediction. */
const LIMIT: number = 8;
/** No target is one until so many errors are known. */
const FIRST_ERRORS: number = 4;
/** Each outlier makes room for one this many times as large as what was believed of it. */
const GROWTH: number = 3;
/** That room halves as the stream's age doubles, and at first over about so many rows. */
const YOUTH: number = 1000;

/** The share of an error to believe. The size to expect was learned from `count` errors. */
export function believe(m: Memory, at: int, error: number, expected: number, count: number): number {
  const size = Math.abs(error);
  const usual = count < FIRST_ERRORS ? 0 : LIMIT * (1 + 20 / count) * expected;
  const limit = Math.max(usual, m[at + BOUND]);
  const isOutlier = limit > 0 && size > limit;
  if (isOutlier) extendRun(m, at, error);
  else m[at + RUN] = 0;
  const believed = isOutlier ? limit : size;
  m[at + BOUND] -= m[at + BOUND] / Math.max(count, YOUTH);
  // The later outliers of a run may be a jump, and make no more room.
  if (count >= FIRST_ERRORS && believed >= usual && Math.abs(m[at + RUN]) <= 1) {
    m[at + BOUND] = Math.max(m[at + BOUND], GROWTH * believed);
  }
  return isOutlier ? limit / size : 1;
}

function extendRun(m: Memory, at: int, error: number): void {
  const length = error * m[at + RUN] > 0 ? Math.abs(m[at + RUN]) + 1 : 1;
  const offset = error - m[at + RUN_MEAN];
  m[at + RUN] = error > 0 ? length : -length;
  m[at + RUN_MEAN] = length === 1 ? error : m[at + RUN_MEAN] + offset / length;
  m[at + RUN_VARIANCE] += (offset * (error - m[at + RUN_MEAN]) - m[at + RUN_VARIANCE]) / length;
}

/** The size of error in which to weigh rows, given the recent one, so that calm rows do not outweigh outliers. */
export function errorUnit(m: Memory, at: int, recent: number): number {
  return Math.max(recent, m[at + BOUND] / LIMIT);
}
