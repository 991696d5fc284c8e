import { checkNumber, FRACTION, type Range } from "../core/check.js";
import type { Distribution } from "../core/distribution.js";
import { clamp } from "../kernel/elementary.js";
import { NO_LIMIT } from "../step/ends.js";
import { BINS, ERRORS, knotOf, LEVEL, POOLED, POOLED_ROWS, POSITIONS, scaledAt } from "../step/residuals.js";

const NUMBER: Range = { holds: (value) => !Number.isNaN(value), words: "a number" };

/** The values that a target has been seen to take. */
export interface Support {
  readonly hasNegative: boolean;
  readonly hasFraction: boolean;
  /** The limits that many targets have reached and none has passed. */
  readonly lower: number;
  readonly upper: number;
}

export const ANY_NUMBER: Support = { hasNegative: true, hasFraction: true, lower: -NO_LIMIT, upper: NO_LIMIT };

/** The quantiles that trees may move. Those between two of them keep their place in proportion. */
export const ANCHORS: readonly number[] = [0.05, 0.25, 0.5, 0.75, 0.95];

const UNBENT: readonly number[] = [];

/** The knots' span, in usual errors, below which the shape of all errors counts for more. */
const NARROW_SPAN = 2;

/**
 * The share of all errors, of weight `total`, that each knot adds to its own. Predictions that hardly differ cannot
 * have errors of different shapes, and their knots would only keep chance differences.
 */
function pooledShare(m: Float64Array, at: number, knots: number, total: number): number {
  const span = (m[at + POSITIONS + knots - 1] - m[at + POSITIONS]) / m[at + LEVEL];
  return Math.min((POOLED_ROWS * (Math.max((NARROW_SPAN / span) ** 2, 1) || 1)) / total, 1) || 0;
}

/** The quantiles of the scaled errors at one knot. */
class Shape {
  /** The weight up to the end of each cell. */
  private readonly sums = new Float64Array(BINS);

  /** From the counts at `own`, and `share` of those at `pooled`. */
  set(m: Float64Array, own: number, pooled: number, share: number): void {
    for (let bin = 0, sum = 0; bin < BINS; bin++) {
      sum += m[own + bin] + share * m[pooled + bin];
      this.sums[bin] = sum;
    }
  }

  get total(): number {
    return this.sums[BINS - 1];
  }

  /** The scaled error below which this share of the weight lies. */
  at(share: number): number {
    const { sums, total } = this;
    if (!(total > 0)) return 0;
    const rank = Math.max(share, 1e-12) * total;
    let bin = 0;
    for (let span = BINS >> 1; span > 0; span >>= 1) if (sums[bin + span - 1] < rank) bin += span;
    const before = bin > 0 ? sums[bin - 1] : 0;
    return scaledAt(bin + (rank - before) / (sums[bin] - before));
  }
}

/**
 * A prediction plus its scale times a past error, held to the targets' support. Between two knots, each quantile lies
 * between theirs. The next error is one more of unknown rank, so of n errors the quantile p stands at rank
 * p·(n + 2) − 1, and is infinite where that is past them all.
 */
export class ErrorDistribution implements Distribution {
  mean = 0;
  private scale = 0;
  /** The chance that the next error lies past all those so far, on each side. */
  private unknown = 0.5;
  private support: Support = ANY_NUMBER;
  private readonly below = new Shape();
  private readonly above = new Shape();
  /** How far the prediction stands from the knot below to the one above. */
  private between = 0;
  /** The anchors' values before and after `bend`, or none. */
  private from: readonly number[] = UNBENT;
  private to: readonly number[] = UNBENT;

  /** Copies what it needs of the residuals that stand at `at`. */
  set(m: Float64Array, at: number, knots: number, mean: number, scale: number, support: Support): this {
    const { below, above } = this;
    this.mean = mean;
    this.scale = scale;
    this.unknown = 1 / (m[at + ERRORS] + 2);
    this.support = support;
    this.between = 0;
    this.from = UNBENT;
    below.set(m, at + POOLED, at + POOLED, 0);
    if (knots === 0) return this;
    const place = knotOf(m, at, knots, mean);
    const knot = Math.min(Math.floor(place), knots - 2);
    const [own, share] = [at + POSITIONS + knots + BINS * knot, pooledShare(m, at, knots, below.total)];
    below.set(m, own, at + POOLED, share);
    above.set(m, own + BINS, at + POOLED, share);
    this.between = place - knot;
    return this;
  }

  /** The values of `ANCHORS`, unbent and not yet held to the support. */
  anchors(): number[] {
    return ANCHORS.map((share) => this.plainAt(share));
  }

  /** Moves each anchor by so many times the span of them all. Sorting keeps them from crossing (Chernozhukov et al., 2010). */
  bend(moves: Float64Array): void {
    const from = this.anchors();
    const span = from[ANCHORS.length - 1] - from[0];
    this.from = from;
    this.to = from.map((value, i) => value + span * moves[i]).sort((a, b) => a - b);
  }

  quantile(p: number): number {
    checkNumber("p", p, FRACTION);
    const { unknown, support } = this;
    const unbounded = p < 0.5 ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
    const value = Math.min(p, 1 - p) < unknown ? unbounded : this.valueAt((p - unknown) / (1 - 2 * unknown) || 0);
    // Adding 0 turns -0 into 0.
    return (
      Math.max(support.hasFraction ? value : Math.round(value), support.hasNegative ? Number.NEGATIVE_INFINITY : 0) + 0
    );
  }

  cdf(y: number): number {
    checkNumber("y", y, NUMBER);
    const { unknown, support } = this;
    if (y < 0 && !support.hasNegative) return 0;
    if (!Number.isFinite(y)) return Number(y > 0);
    const value = support.hasFraction ? y : Math.floor(y) + 0.5;
    let share = 0;
    for (let step = 0.5; step > 1e-12; step /= 2) if (this.valueAt(share + step) <= value) share += step;
    return unknown + (1 - 2 * unknown) * share;
  }

  private valueAt(share: number): number {
    const { mean } = this;
    const { lower, upper } = this.support;
    const value = this.bent(this.plainAt(Math.min(share, 1)));
    // A prediction past a limit may be of a new kind of row, so the limit gives way, and twice as far.
    return clamp(value, Math.min(lower, 2 * mean - lower), Math.max(upper, 2 * mean - upper));
  }

  private plainAt(share: number): number {
    const { between } = this;
    const below = this.below.at(share);
    return this.mean + this.scale * (between > 0 ? (1 - between) * below + between * this.above.at(share) : below);
  }

  /** A value past the outer anchors moves as the nearer one did. */
  private bent(value: number): number {
    const { from, to } = this;
    if (from === UNBENT) return value;
    let i = 0;
    while (i < from.length && from[i] < value) i++;
    if (i === 0) return to[0] + (value - from[0]);
    if (i === from.length) return to[i - 1] + (value - from[i - 1]);
    return Math.min(to[i - 1] + ((value - from[i - 1]) / (from[i] - from[i - 1])) * (to[i] - to[i - 1]), to[i]);
  }
}
