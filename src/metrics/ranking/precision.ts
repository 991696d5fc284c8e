/** Portable. The precision-recall curve of ranked points, which stand at the start of `m`. */
import { atMost } from "../../kernel/elementary.js";
import type { int, Memory } from "../../kernel/platform.js";
import { joinPoints, MOST_POINTS, movePoint, NEGATIVE, POSITIVE, SCORE, STRIDE, setRoom, total } from "./points.js";

// A point of the curve.
export const THRESHOLD = 0;
export const PRECISION = 1;
export const RECALL = 2;
export const F1 = 3;
export const CURVE_STRIDE = 4;

/** A merged point may hold one in so many of all the positives, and one in so many of the rows that outscore it. */
const POSITIVES_PER_POINT: number = 2048;
const ROWS_PER_POINT: number = 256;
/** Later rows may then fill it to so many times that. */
const FILLED: number = 2;
/** Merging leaves at most this many points. With their cells' room, they must leave space for many rows to come. */
const MOST_MERGED = MOST_POINTS >> 1;

/**
 * Writes after the points a point of the curve for each score that a positive row has, from the highest down, and
 * returns where those end. A threshold lies halfway to the next score below, so that rounding it does not change which rows pass.
 */
export function traceCurve(m: Memory, end: int): int {
  let positives: number = 0;
  for (let at = end - STRIDE; at >= 0; at -= STRIDE) positives += m[at + POSITIVE];
  let found: number = 0;
  let alarms: number = 0;
  let out = end;
  for (let at = end - STRIDE; at >= 0; at -= STRIDE) {
    found += m[at + POSITIVE];
    alarms += m[at + NEGATIVE];
    if (m[at + POSITIVE] === 0) continue;
    const score = m[at + SCORE];
    const below = at > 0 ? m[at - STRIDE + SCORE] : score;
    const halfway = (score + below) / 2;
    m[out + THRESHOLD] = halfway > below ? halfway : score;
    m[out + PRECISION] = found / (found + alarms);
    m[out + RECALL] = found / positives;
    m[out + F1] = (2 * found) / (found + alarms + positives);
    out += CURVE_STRIDE;
  }
  return out;
}

function mergeOnce(m: Memory, end: int, looseness: number): int {
  const mostPositive = atMost(looseness / POSITIVES_PER_POINT, 1) * total(m, end, POSITIVE);
  let last = end - STRIDE;
  let above: number = 0;
  for (let from = last - STRIDE; from >= 0; from -= STRIDE) {
    const positive = m[last + POSITIVE] + m[from + POSITIVE];
    const rows = positive + m[last + NEGATIVE] + m[from + NEGATIVE];
    if (positive <= mostPositive && rows <= (looseness / ROWS_PER_POINT) * above) {
      joinPoints(m, last, from);
    } else {
      above += m[last + POSITIVE] + m[last + NEGATIVE];
      last -= STRIDE;
      movePoint(m, last, from);
    }
  }
  for (let at = last; at < end; at += STRIDE) movePoint(m, at - last, at);
  return end - last;
}

/**
 * Merges from the highest score down, as precision depends on the rows above a point and on none below. Returns where
 * the points then end, and each one's room follows.
 */
export function mergeDownwards(m: Memory, end: int): int {
  let merged = mergeOnce(m, end, 1);
  for (let looseness: number = 2; merged > STRIDE * MOST_MERGED; looseness *= 2)
    merged = mergeOnce(m, merged, looseness);
  const mostPositive = (FILLED / POSITIVES_PER_POINT) * total(m, merged, POSITIVE);
  let above: number = 0;
  for (let at = merged - STRIDE; at >= 0; at -= STRIDE) {
    const most = (FILLED / ROWS_PER_POINT) * above;
    setRoom(m, merged + 2 * (at / STRIDE), at, most, atMost(most, mostPositive));
    above += m[at + NEGATIVE] + m[at + POSITIVE];
  }
  return merged;
}
