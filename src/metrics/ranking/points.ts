/** Portable. A point is a score with the weight of the negative and of the positive rows that stand at it. */
import type { int, Memory } from "../../kernel/platform.js";

export const SCORE = 0;
export const NEGATIVE = 1;
export const POSITIVE = 2;
export const STRIDE = 3;

/** Up to this many rows, a ranking is exact. */
export const MOST_POINTS = 16_384;

/** Of the points at the start of `m`, which end at `end`. */
export function total(m: Memory, end: int, field: int): number {
  let sum: number = 0;
  for (let at = field; at < end; at += STRIDE) sum += m[at];
  return sum;
}

/** Adds the point at `from` to the one at `to`, whose score becomes their weighted mean. */
export function joinPoints(m: Memory, to: int, from: int): void {
  const negative = m[to + NEGATIVE] + m[from + NEGATIVE];
  const positive = m[to + POSITIVE] + m[from + POSITIVE];
  const share = (m[from + NEGATIVE] + m[from + POSITIVE]) / (negative + positive);
  m[to + SCORE] += share * (m[from + SCORE] - m[to + SCORE]);
  m[to + NEGATIVE] = negative;
  m[to + POSITIVE] = positive;
}

export function movePoint(m: Memory, to: int, from: int): void {
  m[to + SCORE] = m[from + SCORE];
  m[to + NEGATIVE] = m[from + NEGATIVE];
  m[to + POSITIVE] = m[from + POSITIVE];
}

/** Writes at `room` how much more of each class a point may take before it holds the limits. */
export function setRoom(m: Memory, room: int, point: int, mostNegative: number, mostPositive: number): void {
  m[room] = mostNegative - m[point + NEGATIVE];
  m[room + 1] = mostPositive - m[point + POSITIVE];
}
