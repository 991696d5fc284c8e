/** Portable. What it takes to find the point nearest to a score, among ranked points at the start of `m`. */
import { clear, type int, type Memory, toInt } from "../../kernel/platform.js";
import { SCORE, STRIDE } from "./points.js";

export const BUCKETS = 16_384;
export const GUIDE_LENGTH = BUCKETS + 2;

/** Which of the even steps of the score, from `low` on, holds this one. */
export function bucketOf(score: number, low: number, scale: number): int {
  const place = (score - low) * scale;
  return place > 0 ? (place < BUCKETS ? toInt(place) : BUCKETS) : 0;
}

/** Writes after the points where each one's cell ends, and then for each bucket the first cell that reaches it. */
export function drawGuide(m: Memory, count: int, scale: number): void {
  const ends = STRIDE * count;
  const guide = ends + count;
  clear(m, guide, GUIDE_LENGTH);
  for (let cell = 0; cell < count - 1; cell++) {
    m[ends + cell] = (m[STRIDE * cell + SCORE] + m[STRIDE * (cell + 1) + SCORE]) / 2;
    m[guide + bucketOf(m[ends + cell], m[SCORE], scale) + 1] += 1;
  }
  m[ends + count - 1] = Number.POSITIVE_INFINITY;
  for (let bucket = guide + 1; bucket < guide + GUIDE_LENGTH; bucket++) m[bucket] += m[bucket - 1];
}
