import { COUNT } from "../../core/check.js";
import { type Fields, number, numbers, parts, type Stored } from "../../core/fields.js";
import type { State } from "../../core/state.js";
import { ErrorScale } from "./error-scale.js";
import { bracket } from "./lead-times.js";
import { between } from "./ranges.js";

/** Totals that overlap say much the same, so those of n steps are tried only about this many times in n steps. */
const TRIES = 3;
/** Before any is known, the error of a total grows as this power of its length: 0.5 for noise, and 1.5 for a walk. */
const GROWTH = 0.75;

/** Every so many steps a total of this length is tried. Powers of two make one path serve all that are due. */
const strideOf = (length: number): number => 2 ** Math.max(0, Math.floor(Math.log2(length / TRIES)));

const errorsFor = (lengths: readonly number[]): ErrorScale[] =>
  lengths.map((length) => new ErrorScale(1, length / strideOf(length)));

/** The means that were forecast at one step, as they meet their values. */
class Path implements Stored {
  origin = 0;
  means: Float64Array = new Float64Array(0);
  /** The size of error that was expected of each total. */
  scales: Float64Array = new Float64Array(0);
  /** The sum of the errors so far, that of their squared slopes, and how many steps had a value. */
  error = 0;
  squares = 0;
  observed = 0;

  fields(): Fields<Path> {
    return {
      ...{ origin: number(COUNT), means: numbers("any"), scales: numbers("any") },
      ...{ error: number(), squares: number(), observed: number(COUNT) },
    };
  }
}

/** The errors of past forecasts of totals, for each of some lengths. They hold whatever ties one step to the next. */
export class Totals implements Stored {
  errors: ErrorScale[];
  paths: Path[] = [];

  constructor(private readonly lengths: readonly number[]) {
    this.errors = errorsFor(lengths);
  }

  fields(): Fields<Totals> {
    return { errors: parts(), paths: parts(() => new Path()) };
  }

  restored(state: State): void {
    const fit = this.paths.every(({ means, scales }) => means.length === this.lengths[scales.length - 1]);
    state.expect("paths", fit, "a list of forecasts with a scale for each total");
  }

  /** Keeps the means of the totals that are tried from the step `origin`. */
  issue(origin: number, meanAt: (ahead: number) => number, first: number, least: number): void {
    const { lengths } = this;
    let due = 1;
    while (due < lengths.length && origin % strideOf(lengths[due]) === 0) due++;
    const means = new Float64Array(lengths[due - 1]).map((_, i) => meanAt(i + 1));
    this.paths.push(Object.assign(new Path(), { origin, means, scales: this.sizes(due, first, least) }));
  }

  /** For a series that has become another. The totals under way were of the old one, and are not scored. */
  startOver(): void {
    this.errors = errorsFor(this.lengths);
    this.paths = [];
  }

  /** The quantiles of the error of a total of any length. */
  quantiles(length: number, shares: readonly number[], first: number, least: number): number[] {
    const [j, i, share] = bracket(this.lengths, length);
    const sizes = this.sizes(i + 1, first, least);
    const [near, far] = [j, i].map((total) => this.errors[total].quantiles(shares));
    return shares.map((_, k) => between(sizes[j] * near[k], sizes[i] * far[k], share));
  }

  /** Effects that multiplied the value by `slope` did so to its error, which may then outweigh all the others. */
  settle(now: number, value: number, slope: number): void {
    for (const path of this.paths) {
      const length = now - path.origin;
      if (length > path.means.length) continue;
      path.error += slope * (value - path.means[length - 1]);
      path.squares += slope * slope;
      const i = this.lengths.indexOf(length);
      // The steps that had no value are taken to have erred as the others did.
      if (++path.observed > length / 2 && i >= 0) {
        this.errors[i].update(now, (path.error * length) / Math.sqrt(path.observed * path.squares), path.scales[i]);
      }
    }
    this.paths = this.paths.filter(({ origin, means }) => now < origin + means.length);
  }

  /**
   * The expected errors of the first `count` totals, none below `least`. With few errors to go by, each follows from the
   * one before, and the first from the one-step error `first`.
   */
  private sizes(count: number, first: number, least: number): Float64Array {
    const { lengths } = this;
    const sizes = new Float64Array(count);
    for (let i = 0; i < count; i++) {
      const guess = i === 0 ? first : sizes[i - 1] * (lengths[i] / lengths[i - 1]) ** GROWTH;
      sizes[i] = Math.max(this.errors[i].size(guess), least);
    }
    return sizes;
  }
}
