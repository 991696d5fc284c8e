/**
 * Portable. All that a ranking metric keeps, in one array. Its first points have been merged, stand in rising order of
 * score, and are the cells of a histogram. A new row joins the nearest one while that has room for its class, and else
 * becomes a point of its own after them. So a steady stream is seldom sorted.
 */
import { clear, type int, type Memory, oneIf, toInt, wholeOf } from "../../kernel/platform.js";
import { NEGATIVE, POSITIVE, SCORE, STRIDE } from "./points.js";

export const CELLS = 0;
/** Where the points start and end, and from where on no more may be added. */
export const START = 1;
export const END = 2;
export const LIMIT = 3;
/** The lowest cell's score, and the buckets in one unit of score. */
const LOW = 4;
const SCALE = 5;
/**
 * For each cell, the weight of negative and of positive rows that it may still take. Then comes the score at which each
 * cell ends, and then a guide: for even steps of the score, the first cell that reaches each.
 */
export const ROOM = 6;

const BUCKETS = 16_384;

export function pointsStart(cells: int): int {
  return cells > 0 ? ROOM + 3 * cells + BUCKETS + 2 : ROOM;
}

function bucketOf(m: Memory, score: number): int {
  const place = (score - m[LOW]) * m[SCALE];
  return place > 0 ? (place < BUCKETS ? toInt(place) : BUCKETS) : 0;
}

/** Works out the cells' ends and their guide. */
export function drawCells(m: Memory): void {
  const cells = wholeOf(m[CELLS]);
  const start = wholeOf(m[START]);
  const ends = ROOM + 2 * cells;
  const guide = ends + cells;
  m[LOW] = m[start + SCORE];
  m[SCALE] = Math.min(BUCKETS / (m[start + STRIDE * (cells - 1) + SCORE] - m[LOW]), Number.MAX_VALUE);
  clear(m, guide, start - guide);
  for (let cell = 0, at = start; cell < cells - 1; cell++, at += STRIDE) {
    m[ends + cell] = (m[at + SCORE] + m[at + STRIDE + SCORE]) / 2;
    m[guide + bucketOf(m, m[ends + cell]) + 1] += 1;
  }
  m[guide - 1] = Number.POSITIVE_INFINITY;
  for (let bucket = guide + 1; bucket < start; bucket++) m[bucket] += m[bucket - 1];
}

/** The first cell that a score may be in, or for a bucket of more than three cells the complement of its place. */
function firstCell(m: Memory, guide: int, score: number): int {
  const bucket = guide + bucketOf(m, score);
  return m[bucket + 1] - m[bucket] > 2 ? ~bucket : wholeOf(m[bucket]);
}

/** No branch here depends on the side that a score falls on, which would be mispredicted half of the time. */
function cellFrom(m: Memory, ends: int, first: int, score: number): int {
  let cell = first;
  if (first < 0) {
    cell = wholeOf(m[~first]);
    for (let left = wholeOf(m[~first + 1]) - cell; left > 2; left >>= 1) {
      cell += ((left + 1) >> 1) * oneIf(m[ends + cell + ((left - 1) >> 1)] < score);
    }
  }
  cell += oneIf(m[ends + cell] < score);
  return cell + oneIf(m[ends + cell] < score);
}

/** False if the cell has no room for the row. `side` is 0 if that is negative, and else 1. */
function join(m: Memory, start: int, cell: int, side: int, weight: number): boolean {
  if (m[ROOM + 2 * cell + side] < weight) return false;
  m[ROOM + 2 * cell + side] -= weight;
  m[start + STRIDE * cell + NEGATIVE + side * (POSITIVE - NEGATIVE)] += weight;
  return true;
}

/** False if that would take a point past the limit. */
export function addRow(m: Memory, score: number, side: int, weight: number): boolean {
  const cells = wholeOf(m[CELLS]);
  const ends = ROOM + 2 * cells;
  if (
    cells > 0 &&
    join(m, wholeOf(m[START]), cellFrom(m, ends, firstCell(m, ends + cells, score), score), side, weight)
  ) {
    return true;
  }
  if (m[END] >= m[LIMIT]) return false;
  addPoint(m, score, side, weight);
  return true;
}

export function addPoint(m: Memory, score: number, side: int, weight: number): void {
  const end = wholeOf(m[END]);
  m[end + SCORE] = score;
  m[end + NEGATIVE] = (1 - side) * weight;
  m[end + POSITIVE] = side * weight;
  m[END] = end + STRIDE;
}

/**
 * Adds rows of weight 1 from `from` on, and returns the first that it could not. `rows` has `count` scores, then each
 * row's cell of the confusion matrix, and then room for as many numbers.
 */
export function addRows(m: Memory, rows: Memory, from: int, count: int): int {
  const cells = wholeOf(m[CELLS]);
  const start = wholeOf(m[START]);
  const ends = ROOM + 2 * cells;
  const found = 2 * count;
  // Reading the tables into the processor's cache in order is far quicker than at random. The sum only keeps the reads.
  let sum: number = 0;
  for (let at = 0; at < start + STRIDE * cells; at += 8) sum += m[at];
  rows[found] = sum;
  // Each loop reads one table, so that many rows wait for the memory together.
  for (let i = from; i < count && cells > 0; i++) rows[found + i] = firstCell(m, ends + cells, rows[i]);
  for (let i = from; i < count && cells > 0; i++)
    rows[found + i] = cellFrom(m, ends, wholeOf(rows[found + i]), rows[i]);
  for (let i = from; i < count; i++) {
    const side = wholeOf(rows[count + i]) >> 1;
    if (cells > 0 && join(m, start, wholeOf(rows[found + i]), side, 1)) continue;
    if (m[END] >= m[LIMIT]) return i;
    addPoint(m, rows[i], side, 1);
  }
  return count;
}
