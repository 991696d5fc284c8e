import { COUNT, FINITE } from "../core/check.js";
import type { Snapshot, State } from "../core/state.js";

/** The recent mean square follows about this many errors, and the histogram about this many. */
const RECENT = 100;
const REMEMBERED = 1000;

/** A filter leads once, after so many errors, the blend's mean square is this many times its own. */
const FIRST_LEAD = 20;
const LEAD = 2;

/** The size after so many errors is the first guess at the noise. */
const FIRST_NOISE = 12;
/** The noise is guessed anew whenever the mean square has fallen to this many times less. */
export const FALL = 4;

/** The histogram is of log₂(error ÷ expected size), in thirds, from -8 to 8. */
const BINS = 48;
const PER_OCTAVE = 3;

/** A regressor's errors on rows that it had not yet learned: how large they are lately, and how they are spread. */
export class Residuals {
  count = 0;
  /** The recent root mean square. */
  size = 0;
  /** What `add` is to take: an error, the error as far as it is believed, and the size that was expected of it. */
  error = Number.NaN;
  believed = Number.NaN;
  expected = Number.NaN;
  /** Also for `add`: each filter's error on the same row. */
  readonly ofFilters: Float64Array;
  /** Each filter's recent mean square. */
  private squares: Float64Array;
  /** The size that the filters take the noise to be. */
  private noise = 0;
  private histogram: Float64Array = new Float64Array(BINS);

  constructor(private readonly members: number) {
    this.ofFilters = new Float64Array(members);
    this.squares = new Float64Array(members);
  }

  add(): void {
    const { histogram, size } = this;
    if (this.expected > 0) {
      const bin = Math.floor(BINS / 2 + PER_OCTAVE * Math.LOG2E * Math.log(Math.abs(this.error) / this.expected));
      histogram[Math.min(Math.max(bin, 0), BINS - 1)]++;
    }
    // A young model changes fast, so its errors count for an eighth of its age, and fade each time that doubles.
    const share = 1 / Math.min(1 + this.count++ / 8, RECENT);
    this.size = Math.sqrt((1 - share) * size * size + share * this.believed * this.believed);
    // A wild target counts against no filter for more than against the blend.
    const most = this.error === this.believed ? Number.POSITIVE_INFINITY : Math.abs(this.believed);
    for (let i = 0; i < this.members; i++) {
      const error = Math.min(Math.abs(this.ofFilters[i]), most);
      this.squares[i] += share * (error * error - this.squares[i]);
    }
    const octave = 1 << (31 - Math.clz32(Math.min(this.count, REMEMBERED)));
    const period = Math.max(16, Math.min(octave, REMEMBERED / 2));
    if (this.count % period === 0) for (let bin = 0; bin < BINS; bin++) histogram[bin] /= 2;
  }

  /** The filter that has lately done far better than the blend, or -1. A blend misled early is slow to recover. */
  leader(): number {
    const { squares } = this;
    let best = 0;
    for (let i = 1; i < this.members; i++) if (squares[i] < squares[best]) best = i;
    return this.count > FIRST_LEAD && this.size * this.size > LEAD * squares[best] ? best : -1;
  }

  /** Whether the errors have fallen by `FALL` since this was last true. Ask once after each `add`. */
  hasFallen(): boolean {
    const young = this.count <= FIRST_NOISE;
    const fallen = !young && FALL * this.size * this.size < this.noise * this.noise;
    if (young || fallen) this.noise = this.size;
    return fallen;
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
    const { count, size, noise, squares, histogram } = this;
    return { count, size, noise, squares, histogram };
  }

  restore(state: State): void {
    this.count = state.number("count", COUNT);
    this.size = Math.abs(state.number("size", FINITE));
    this.noise = state.number("noise", FINITE);
    this.squares = state.numbers("squares", this.members);
    this.histogram = state.numbers("histogram", BINS);
  }
}
