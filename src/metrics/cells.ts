import { NEGATIVE, POSITIVE, SCORE, STRIDE } from "./points.js";

const BUCKETS = 16_384;

/**
 * Merged points, in rising order of score, as the cells of a histogram. A new row joins the nearest one while that has
 * room for its class, so a steady stream is seldom sorted.
 */
export class Cells {
  /** Where each cell ends. */
  private readonly ends: Float64Array;
  /** For even steps of the score, the first cell that reaches each. A search starts there. */
  private readonly guide = new Uint16Array(BUCKETS + 2);
  private readonly low: number;
  private readonly scale: number;

  /** `room` has, for each of the first points, the weight of negative and of positive rows that it may still take. */
  constructor(
    points: Float64Array,
    readonly room: Float64Array,
  ) {
    const last = room.length / 2 - 1;
    const score = (cell: number): number => points[STRIDE * cell + SCORE];
    this.ends = new Float64Array(last + 1).fill(Number.POSITIVE_INFINITY);
    this.low = score(0);
    this.scale = Math.min(BUCKETS / (score(last) - this.low), Number.MAX_VALUE);
    for (let cell = 0; cell < last; cell++) {
      this.ends[cell] = (score(cell) + score(cell + 1)) / 2;
      this.guide[this.bucketOf(this.ends[cell]) + 1]++;
    }
    for (let bucket = 1; bucket < this.guide.length; bucket++) this.guide[bucket] += this.guide[bucket - 1];
  }

  /** Adds a row whose `side` is 0 if it is negative and else 1. False if there is no room for it. */
  take(points: Float64Array, score: number, side: number, weight: number): boolean {
    const { ends, guide, room } = this;
    const bucket = this.bucketOf(score);
    let cell = guide[bucket];
    // No branch here depends on the side that a score falls on, which would be mispredicted half of the time.
    for (let left = guide[bucket + 1] - cell; left > 2; left >>= 1) {
      cell += ((left + 1) >> 1) & -+(ends[cell + ((left - 1) >> 1)] < score);
    }
    cell += +(ends[cell] < score);
    cell += +(ends[cell] < score);
    if (room[2 * cell + side] < weight) return false;
    room[2 * cell + side] -= weight;
    points[STRIDE * cell + NEGATIVE + side * (POSITIVE - NEGATIVE)] += weight;
    return true;
  }

  private bucketOf(score: number): number {
    const place = (score - this.low) * this.scale;
    return place > 0 ? (place < BUCKETS ? place | 0 : BUCKETS) : 0;
  }
}
