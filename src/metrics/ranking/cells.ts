import { preload } from "../../core/preload.js";
import { deskWith } from "./desk.js";
import { BUCKETS, bucketOf, GUIDE_LENGTH } from "./guide.js";
import { NEGATIVE, POSITIVE, SCORE, STRIDE } from "./points.js";

let located: Int32Array = /* @__PURE__ */ new Int32Array(0);

/** The cell of a score that lies at most two after `first`. */
function nearby(ends: Float64Array, first: number, score: number): number {
  const next = first + +(ends[first] < score);
  return next + +(ends[next] < score);
}

/**
 * Merged points, in rising order of score, as the cells of a histogram. A new row joins the nearest one while that has
 * room for its class, so a steady stream is seldom sorted.
 */
export class Cells {
  /** Where each cell ends. */
  private readonly ends: Float64Array;
  /** For even steps of the score, the first cell that reaches each. A search starts there. */
  private readonly guide: Uint16Array;
  private readonly low: number;
  private readonly scale: number;

  /** `room` has, for each of the first points, the weight of negative and of positive rows that it may still take. */
  constructor(
    points: Float64Array,
    readonly room: Float64Array,
  ) {
    const count = room.length / 2;
    const { routines, memory, data, end } = deskWith(points.subarray(0, STRIDE * count));
    this.low = points[SCORE];
    this.scale = Math.min(BUCKETS / (points[end - STRIDE + SCORE] - this.low), Number.MAX_VALUE);
    routines.drawGuide(memory, count, this.scale);
    this.ends = data.slice(end, end + count);
    this.guide = new Uint16Array(data.subarray(end + count, end + count + GUIDE_LENGTH));
  }

  cellOf(score: number): number {
    return this.search(bucketOf(score, this.low, this.scale), score);
  }

  /** `cellOf` for many scores, which `takeLocated` is about to add to `points`. */
  locate(points: Float64Array, scores: Float64Array, from: number, to: number): void {
    const { guide, ends, room, low, scale } = this;
    if (located.length < to) located = new Int32Array(scores.length);
    const cells = located;
    if (to - from > ends.length / 8) {
      preload(points, STRIDE * ends.length);
      preload(room, room.length);
      preload(ends, ends.length);
    }
    // Each loop reads one table, so that many rows wait for the memory together.
    for (let i = from; i < to; i++) {
      const bucket = bucketOf(scores[i], low, scale);
      cells[i] = guide[bucket + 1] - guide[bucket] > 2 ? ~bucket : guide[bucket];
    }
    for (let i = from; i < to; i++) {
      cells[i] = cells[i] < 0 ? this.search(~cells[i], scores[i]) : nearby(ends, cells[i], scores[i]);
    }
  }

  /** Adds located rows of weight 1, and returns the first that has no room. A positive row's side is 2 or 3. */
  takeLocated(points: Float64Array, sides: Uint8Array, from: number, to: number): number {
    const cells = located;
    while (from < to && this.take(points, cells[from], sides[from] >> 1, 1)) from++;
    return from;
  }

  /** Adds a row whose `side` is 0 if it is negative and else 1. False if there is no room for it. */
  take(points: Float64Array, cell: number, side: number, weight: number): boolean {
    const { room } = this;
    if (room[2 * cell + side] < weight) return false;
    room[2 * cell + side] -= weight;
    points[STRIDE * cell + NEGATIVE + side * (POSITIVE - NEGATIVE)] += weight;
    return true;
  }

  /** No branch here depends on the side that a score falls on, which would be mispredicted half of the time. */
  private search(bucket: number, score: number): number {
    const { ends, guide } = this;
    let cell = guide[bucket];
    for (let left = guide[bucket + 1] - cell; left > 2; left >>= 1) {
      cell += ((left + 1) >> 1) * +(ends[cell + ((left - 1) >> 1)] < score);
    }
    return nearby(ends, cell, score);
  }
}
