/**
 * Portable. Ranks points by a radix sort of two digits, which say where a score lies between the lowest and the highest.
 * Points that share both digits are ranked again among themselves, so scores may gather anywhere. Equal ones keep their order.
 */
import { clear, exponentOf, type int, type Memory, toFloat, toInt, wholeOf } from "../../kernel/platform.js";
import { movePoint, NEGATIVE, POSITIVE, SCORE, STRIDE } from "./points.js";

/** A run of up to this many points is sorted by insertion. */
const SHORT_RUN = 16;
const MOST_DIGIT_BITS = 11;

/**
 * Sorts the points that end at `end` by rising score, with equal scores as one point, and returns where they then end.
 * After them it needs as much room again, and 4,096 more.
 */
export function sort(m: Memory, end: int): int {
  rank(m, 0, end, end, 2 * end);
  let last = 0;
  for (let from = STRIDE; from < end; from += STRIDE) {
    if (m[from + SCORE] === m[last + SCORE]) {
      m[last + SCORE] = m[from + SCORE];
      m[last + NEGATIVE] += m[from + NEGATIVE];
      m[last + POSITIVE] += m[from + POSITIVE];
    } else {
      last += STRIDE;
      movePoint(m, last, from);
    }
  }
  return end > 0 ? last + STRIDE : 0;
}

/** There is room for points at `spare`, and for the digits' counts at `counts`. */
function rank(m: Memory, start: int, end: int, spare: int, counts: int): void {
  if (end - start <= STRIDE * SHORT_RUN) {
    insert(m, start, end, spare);
    return;
  }
  let low = m[start + SCORE];
  let high = low;
  for (let at = start; at < end; at += STRIDE) {
    if (m[at + SCORE] < low) low = m[at + SCORE];
    if (m[at + SCORE] > high) high = m[at + SCORE];
  }
  if (!(low < high)) return;
  const bits = toInt(Math.min(exponentOf(toFloat(end - start)) - 1, MOST_DIGIT_BITS));
  deal(m, start, end, spare, counts, low, high - low, bits);
  for (let first = start; first < end; ) {
    const key = keyOf(m[first + SCORE], low, high - low, bits);
    let next = first + STRIDE;
    while (next < end && keyOf(m[next + SCORE], low, high - low, bits) === key) next += STRIDE;
    if (next > first + STRIDE) rank(m, first, next, spare, counts);
    first = next;
  }
}

function keyOf(score: number, low: number, range: number, bits: int): int {
  return toInt(((score - low) / range) * toFloat((1 << (2 * bits)) - 1));
}

/** Orders the points by their lower digit into the spare room, and from there by their upper digit back. */
function deal(m: Memory, start: int, end: int, spare: int, lower: int, low: number, range: number, bits: int): void {
  const digits = 1 << bits;
  const upper = lower + digits;
  clear(m, lower, 2 * digits);
  for (let at = start; at < end; at += STRIDE) {
    const key = keyOf(m[at + SCORE], low, range, bits);
    m[lower + (key & (digits - 1))] += STRIDE;
    m[upper + (key >> bits)] += STRIDE;
  }
  accumulate(m, lower, digits, spare);
  accumulate(m, upper, digits, start);
  for (let at = start; at < end; at += STRIDE) {
    append(m, lower + (keyOf(m[at + SCORE], low, range, bits) & (digits - 1)), at);
  }
  for (let at = spare; at < spare + end - start; at += STRIDE) {
    append(m, upper + (keyOf(m[at + SCORE], low, range, bits) >> bits), at);
  }
}

/** Turns the length of each digit's points into where they begin. */
function accumulate(m: Memory, first: int, digits: int, start: int): void {
  let place = toFloat(start);
  for (let digit = first; digit < first + digits; digit++) {
    const length = m[digit];
    m[digit] = place;
    place += length;
  }
}

function append(m: Memory, digit: int, point: int): void {
  movePoint(m, wholeOf(m[digit]), point);
  m[digit] += STRIDE;
}

function insert(m: Memory, start: int, end: int, held: int): void {
  for (let at = start + STRIDE; at < end; at += STRIDE) {
    movePoint(m, held, at);
    let to = at;
    for (; to > start && m[to - STRIDE + SCORE] > m[held + SCORE]; to -= STRIDE) movePoint(m, to, to - STRIDE);
    movePoint(m, to, held);
  }
}
