import type { Curves } from "./results.js";

const BUCKETS = 400;
/** A rolling window covers about this share of the stream. */
const WINDOW_SHARE = 1 / 12;
/** In a short stream it covers more, or it would show only noise. */
const SHORTEST_WINDOW = 20;

/** Where the curves of a stream of `rows` have their points. The same for every learner, also one that stopped. */
export function curveGrid(rows: number): { width: number; checkpoints: number[]; window: number } {
  let width = 1;
  while (rows > width * BUCKETS) width *= 2;
  const checkpoints = Array.from({ length: Math.ceil(rows / width) }, (_, i) => Math.min((i + 1) * width, rows));
  return { width, checkpoints, window: width * Math.ceil(Math.max(rows * WINDOW_SHARE, SHORTEST_WINDOW) / width) };
}

/** Every row's loss, summed in a fixed number of buckets, which merge in pairs when the stream outgrows them. */
export class LossCurve {
  private readonly sums = new Float64Array(BUCKETS);
  private readonly counts = new Float64Array(BUCKETS);
  private width = 1;

  /** `finish` turns a mean loss into the figure to show, as a square root turns squared errors into RMSE. */
  constructor(private readonly finish: (mean: number) => number) {}

  /** Adds the loss of the row numbered `row`, from 1. */
  add(row: number, loss: number): void {
    while (row > this.width * BUCKETS) this.merge();
    const bucket = Math.floor((row - 1) / this.width);
    this.sums[bucket] += loss;
    this.counts[bucket]++;
  }

  /** The loss over all rows, 0 if there are none. */
  get total(): number {
    return this.over(0, BUCKETS) ?? 0;
  }

  /** The curves on the grid of a stream of `rows`. */
  read(rows: number): Curves {
    const { width, checkpoints, window } = curveGrid(rows);
    while (this.width < width) this.merge();
    const upTo = (last: number, buckets: number): number | null =>
      this.counts[last] > 0 ? this.over(Math.max(0, last + 1 - buckets), last + 1) : null;
    return {
      cumulative: checkpoints.map((_, i) => upTo(i, BUCKETS)),
      rolling: checkpoints.map((_, i) => upTo(i, window / width)),
    };
  }

  /** Summed afresh, because a difference of running totals would lose small losses that follow a huge one. */
  private over(start: number, end: number): number | null {
    let sum = 0;
    let count = 0;
    for (let i = start; i < end; i++) {
      sum += this.sums[i];
      count += this.counts[i];
    }
    return count > 0 ? this.finish(sum / count) : null;
  }

  private merge(): void {
    for (const buckets of [this.sums, this.counts]) {
      for (let i = 0; i < BUCKETS / 2; i++) buckets[i] = buckets[2 * i] + buckets[2 * i + 1];
      buckets.fill(0, BUCKETS / 2);
    }
    this.width *= 2;
  }
}
