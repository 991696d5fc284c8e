import { COUNT, UNSIGNED } from "../core/check.js";
import type { Scores } from "../core/scores.js";
import type { Snapshot, State } from "../core/state.js";

export const UNBOUNDED = [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY] as const;

/** The histogram is of log₂(error ÷ expected size), in thirds, from -8 to 8. */
const BINS = 48;
const PER_OCTAVE = 3;
/** It follows about this many errors. */
const REMEMBERED = 1000;
/** So many errors, all without an expected size, show that the target is constant. */
const CONSTANT = 10;

/**
 * How far errors lie from the size that was expected of them. A quantile of that gives an interval which assumes
 * no distribution.
 *
 * @see Lei et al. (2018), Distribution-Free Predictive Inference for Regression
 */
export class ErrorQuantiles {
  private count = 0;
  private histogram: Float64Array = new Float64Array(BINS);
  /** The level that `bound` was last asked for since the last error, and its quantile. */
  private level = Number.NaN;
  private multiple = Number.NaN;

  /** Takes an error's size over the expected size. NaN, for an error of which nothing was expected, only counts. */
  add(ratio: number): void {
    const { histogram } = this;
    this.level = Number.NaN;
    if (!Number.isNaN(ratio)) {
      const bin = Math.floor(BINS / 2 + PER_OCTAVE * Math.LOG2E * Math.log(ratio));
      histogram[Math.min(Math.max(bin, 0), BINS - 1)]++;
    }
    // A young model changes fast, so its errors fade each time that its age doubles.
    const octave = 1 << (31 - Math.clz32(Math.min(++this.count, REMEMBERED)));
    const period = Math.max(16, Math.min(octave, REMEMBERED / 2));
    if (this.count % period === 0) for (let bin = 0; bin < BINS; bin++) histogram[bin] /= 2;
  }

  /** The multiple of the expected size that `level` of the errors stay within, if there have been errors enough. */
  quantile(level: number): number | undefined {
    const { histogram } = this;
    let total = 0;
    for (let bin = 0; bin < BINS; bin++) total += histogram[bin];
    if (total === 0) return this.count > CONSTANT ? 0 : undefined;
    // The next error counts as one more, of unknown size.
    let wanted = Math.min(level * (total + 1), total);
    let bin = 0;
    for (; bin < BINS - 1 && wanted > histogram[bin]; bin++) wanted -= histogram[bin];
    return 2 ** ((bin + Math.min(1, wanted / histogram[bin] || 0) - BINS / 2) / PER_OCTAVE);
  }

  /** Gives an answer its interval, from the size of error to expect. */
  bound(scores: Scores, expected: number): void {
    if (scores.level !== this.level) {
      this.level = scores.level;
      this.multiple = this.quantile(scores.level) ?? Number.NaN;
    }
    scores.low = scores.value - this.multiple * expected;
    scores.high = scores.value + this.multiple * expected;
  }

  state(): Snapshot["state"] {
    return { count: this.count, histogram: this.histogram };
  }

  restore(state: State): void {
    this.count = state.number("count", COUNT);
    this.histogram = state.numbers("histogram", BINS);
  }
}

/** A regressor's errors on rows that it had not learned: how large they are lately, and how they are spread. */
export class Errors {
  count = 0;
  /** The recent root mean square. */
  size = 0;
  readonly quantiles: ErrorQuantiles = new ErrorQuantiles();

  /** `size` follows about `memory` errors. */
  constructor(private readonly memory: number) {}

  /** Takes an error, the size that was expected of it, and the error as far as it is to count towards `size`. */
  add(error: number, expected: number, counted: number): void {
    this.quantiles.add(expected > 0 ? Math.abs(error) / expected : Number.NaN);
    // A young model changes fast, so its errors count for an eighth of its age.
    const share = 1 / Math.min(1 + this.count++ / 8, this.memory);
    this.size = Math.sqrt((1 - share) * this.size * this.size + share * counted * counted);
  }

  state(): Snapshot["state"] {
    return { size: this.size, ...this.quantiles.state() };
  }

  restore(state: State): void {
    this.count = state.number("count", COUNT);
    this.size = state.number("size", UNSIGNED);
    this.quantiles.restore(state);
  }
}
