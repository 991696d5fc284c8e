import { COUNT, FINITE } from "../core/check.js";
import type { Snapshot, State } from "../core/state.js";

/** The recent mean square follows about this many errors, and the histogram about this many. */
const RECENT = 100;
const REMEMBERED = 1000;

/** The histogram is of log₂(error ÷ expected size), in thirds, from -8 to 8. */
const BINS = 48;
const PER_OCTAVE = 3;

/** A regressor's errors on rows that it had not yet learned: how large they are lately, and how they are spread. */
export class Errors {
  count = 0;
  /** The recent root mean square. */
  size = 0;
  /** What `add` is to take: an error, the error as far as it is believed, and the size that was expected of it. */
  error = Number.NaN;
  believed = Number.NaN;
  expected = Number.NaN;
  private histogram: Float64Array = new Float64Array(BINS);

  add(): void {
    const { histogram, size } = this;
    if (this.expected > 0) {
      const bin = Math.floor(BINS / 2 + PER_OCTAVE * Math.LOG2E * Math.log(Math.abs(this.error) / this.expected));
      histogram[Math.min(Math.max(bin, 0), BINS - 1)]++;
    }
    // A young model changes fast, so its errors count for an eighth of its age, and fade each time that doubles.
    const share = 1 / Math.min(1 + this.count++ / 8, RECENT);
    this.size = Math.sqrt((1 - share) * size * size + share * this.believed * this.believed);
    const octave = 1 << (31 - Math.clz32(Math.min(this.count, REMEMBERED)));
    const period = Math.max(16, Math.min(octave, REMEMBERED / 2));
    if (this.count % period === 0) for (let bin = 0; bin < BINS; bin++) histogram[bin] /= 2;
  }

  /** The multiple of the expected size that `level` of the errors stay within, if there have been errors enough. */
  quantile(level: number): number | undefined {
    const total = this.histogram.reduce((sum, count) => sum + count);
    if (total === 0) return this.count > RECENT / 10 ? 0 : undefined;
    // As in conformal prediction, the next error counts as one more, of unknown size.
    let wanted = Math.min(level * (total + 1), total);
    let bin = 0;
    for (; bin < BINS - 1 && wanted > this.histogram[bin]; bin++) wanted -= this.histogram[bin];
    return 2 ** ((bin + Math.min(1, wanted / this.histogram[bin] || 0) - BINS / 2) / PER_OCTAVE);
  }

  state(): Snapshot["state"] {
    return { count: this.count, size: this.size, histogram: this.histogram };
  }

  restore(state: State): void {
    this.count = state.number("count", COUNT);
    this.size = Math.abs(state.number("size", FINITE));
    this.histogram = state.numbers("histogram", BINS);
  }
}
