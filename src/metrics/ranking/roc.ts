/** Portable. The ROC curve of ranked points, which stand at the start of `m`. */
import type { int, Memory } from "../../kernel/platform.js";
import { joinPoints, movePoint, NEGATIVE, POSITIVE, STRIDE, setRoom, total } from "./points.js";

/** The most that merging puts in a point, as its share of the negatives plus its share of the positives: 1/2048. */
const MERGED_SHARE = 0.00048828125;
/** Later rows may then fill it to this share of each class. */
const FILLED_SHARE: number = 2 * MERGED_SHARE;

/** 0 unless there are both classes. */
export function areaUnderRoc(m: Memory, end: int): number {
  const negatives = total(m, end, NEGATIVE);
  const positives = total(m, end, POSITIVE);
  if (negatives === 0 || positives === 0) return 0;
  let below: number = 0;
  let wins: number = 0;
  for (let at = 0; at < end; at += STRIDE) {
    // As a share of the negatives, since a product of two tiny weights would be 0.
    wins += m[at + POSITIVE] * ((below + m[at + NEGATIVE] / 2) / negatives);
    below += m[at + NEGATIVE];
  }
  return wins / positives;
}

function totalOrOne(m: Memory, end: int, field: int): number {
  const sum = total(m, end, field);
  return sum > 0 ? sum : 1;
}

/** Merges neighbours that hold little of either class. Returns where the points then end, and each one's room follows. */
export function mergeEvenly(m: Memory, end: int): int {
  const negatives = totalOrOne(m, end, NEGATIVE);
  const positives = totalOrOne(m, end, POSITIVE);
  let last = 0;
  for (let from = STRIDE; from < end; from += STRIDE) {
    const negative = m[last + NEGATIVE] + m[from + NEGATIVE];
    const positive = m[last + POSITIVE] + m[from + POSITIVE];
    if (negative / negatives + positive / positives <= MERGED_SHARE) {
      joinPoints(m, last, from);
    } else {
      last += STRIDE;
      movePoint(m, last, from);
    }
  }
  const merged = last + STRIDE;
  const mostNegative = FILLED_SHARE * total(m, merged, NEGATIVE);
  const mostPositive = FILLED_SHARE * total(m, merged, POSITIVE);
  for (let at = 0, room = merged; at < merged; at += STRIDE, room += 2)
    setRoom(m, room, at, mostNegative, mostPositive);
  return merged;
}
