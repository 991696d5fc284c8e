import type { Part } from "./memory.js";
import { phaseOf } from "./profile.js";

const MOST_PHASES = 48;
/** Errors are counted in bins of equal width on the scale of asinh(error / FINEST), half of them on either side. */
const BINS = 48;
const FINEST = 0.25;
const BIN_WIDTH = 0.25;
/** How many errors the histogram remembers, and how many its prior is worth. */
const MEMORY = 1000;
const PRIOR = 15;
/** An error counts for its phase as at most this many times what was expected. */
const LARGEST_RATIO = 10;
/** An error of this many times what was expected shows that nothing was known of the scale. */
const UNFORESEEN = 1e6;

const edge = (bin: number): number => FINEST * Math.sinh((bin - BINS / 2) * BIN_WIDTH);

/** The chance of an error below `x` mean errors, before any is seen: Student's t with 2 degrees of freedom. */
const priorBelow = (x: number): number => 0.5 + x / (2 * Math.sqrt(2 + x * x));
const PRIOR_SHARES: Float64Array = /* @__PURE__ */ Float64Array.from(
  { length: BINS },
  (_, bin) => (bin === BINS - 1 ? 1 : priorBelow(edge(bin + 1))) - (bin === 0 ? 0 : priorBelow(edge(bin))),
);

/**
 * How far off the forecasts at one horizon are. An error is the product of a recent size, a factor for the phase of
 * the season, and a remainder whose distribution is kept as a histogram, so that bounds may be lopsided.
 */
export class Spread implements Part {
  /** How many errors it has seen. */
  count = 0;
  /** The mean absolute error, lately and in the long run. */
  private recent = 0;
  private usual = 0;
  /** The mean factor of the phases that the recent errors fell in, so that a rush hour does not widen the next ones. */
  private recentFactor = 1;
  private readonly byPhase: Float64Array;
  private readonly visits: Float64Array;
  private readonly histogram: Float64Array = new Float64Array(BINS);

  constructor(
    private readonly period: number,
    private readonly overlap: number,
  ) {
    this.byPhase = new Float64Array(Math.min(Math.round(period), MOST_PHASES)).fill(1);
    this.visits = new Float64Array(this.byPhase.length);
  }

  learned(): readonly string[] {
    return ["count", "recent", "usual", "recentFactor", "byPhase", "visits", "histogram"];
  }

  /** The expected size of an error, whatever its phase. While errors are few it leans on `prior`. */
  size(prior: number): number {
    const own = this.count / (this.count + this.overlap);
    return own * this.seen + (1 - own) * prior;
  }

  private get seen(): number {
    return (this.recent / this.recentFactor + this.usual) / 2;
  }

  factorAt(step: number): number {
    // A phase that has never erred may yet.
    return 0.05 + 0.95 * this.byPhase[phaseOf(step, this.period, this.byPhase.length)];
  }

  /** Takes in an error at `step`, for which the size `expected` was foreseen, its phase's factor included. */
  update(step: number, error: number, expected: number): void {
    const { histogram, byPhase, seen } = this;
    const bin = Math.floor(Math.asinh(error / expected / FINEST) / BIN_WIDTH + BINS / 2);
    // While a series stands still its errors have no scale, so neither they nor its first move say anything of their shape.
    if (seen > 0 && Math.abs(error) < UNFORESEEN * expected) histogram[Math.max(0, Math.min(BINS - 1, bin))]++;
    // Forgetting in batches spares a pass over the bins on most rows.
    if (++this.count % 50 === 0) for (let i = 0; i < BINS; i++) histogram[i] *= 1 - 50 / MEMORY;
    const size = Math.abs(error);
    const young = 2 / (this.count + 1);
    // Far forecasts overlap, so it takes more of their errors to show a change.
    const quick = Math.max(young, 1 / Math.max(20, this.period, 3 * this.overlap));
    this.usual += Math.max(young, 1 / Math.max(300, 20 * this.overlap)) * (size - this.usual);
    this.recent += quick * (size - this.recent);
    this.recentFactor += quick * (this.factorAt(step) - this.recentFactor);
    if (byPhase.length === 1 || !(seen > 0)) return;
    const phase = phaseOf(step, this.period, byPhase.length);
    const ratio = Math.min(size / seen, LARGEST_RATIO * Math.max(1, byPhase[phase]));
    byPhase[phase] += Math.max(0.02, 1 / (++this.visits[phase] + 4)) * (ratio - byPhase[phase]);
  }

  /** The error, in expected sizes, that the given share of errors stays below. */
  quantile(share: number): number {
    const { histogram } = this;
    const prior = PRIOR * Math.sqrt(this.overlap);
    let total = prior;
    for (let bin = 0; bin < BINS; bin++) total += histogram[bin];
    let left = share * total;
    for (let bin = 0; bin < BINS; bin++) {
      const mass = histogram[bin] + prior * PRIOR_SHARES[bin];
      if (left <= mass) return edge(bin + left / mass);
      left -= mass;
    }
    return edge(BINS);
  }
}
