import { checkNumber, FRACTION, type Range } from "../core/check.js";
import type { Distribution } from "../core/distribution.js";
import { BINS, binOf, ERRORS, knotOf, POOLED, POSITIONS, scaledAt } from "../step/residuals.js";

/** The shape of all errors counts as so many at each knot, which steadies those that have few of their own. */
const POOLED_ROWS = 20;

const NUMBER: Range = { holds: (value) => !Number.isNaN(value), words: "a number" };

/** The values that a target has been seen to take. */
export interface Support {
  readonly hasNegative: boolean;
  readonly hasFraction: boolean;
}

export const ANY_NUMBER: Support = { hasNegative: true, hasFraction: true };

/**
 * A prediction plus its scale times a past error, held to the targets' support. The next error is one more of unknown
 * rank, so of n errors the quantile p stands at rank p·(n + 2) − 1, and is infinite where that is past them all.
 */
export class ErrorDistribution implements Distribution {
  mean = 0;
  private scale = 0;
  private errors = 0;
  private total = 0;
  private support: Support = ANY_NUMBER;
  private readonly counts = new Float64Array(BINS);

  /** Copies what it needs of the residuals that stand at `at`. */
  set(m: Float64Array, at: number, knots: number, mean: number, scale: number, support: Support): this {
    const { counts } = this;
    [this.mean, this.scale, this.errors, this.support] = [mean, scale, m[at + ERRORS], support];
    let total = 0;
    for (let bin = 0; bin < BINS; bin++) {
      counts[bin] = m[at + POOLED + bin];
      total += counts[bin];
    }
    if (knots > 0) {
      const place = knotOf(m, at, knots, mean);
      const knot = Math.min(Math.floor(place), knots - 2);
      const pooled = POOLED_ROWS / total || 0;
      total = 0;
      for (let bin = 0, own = at + POSITIONS + knots + BINS * knot; bin < BINS; bin++, own++) {
        counts[bin] = pooled * counts[bin] + m[own] + (place - knot) * (m[own + BINS] - m[own]);
        total += counts[bin];
      }
    }
    this.total = total;
    return this;
  }

  quantile(p: number): number {
    checkNumber("p", p, FRACTION);
    const { hasNegative, hasFraction } = this.support;
    const value = this.mean + this.errorAt(p);
    // Adding 0 turns -0 into 0.
    return Math.max(hasFraction ? value : Math.round(value), hasNegative ? Number.NEGATIVE_INFINITY : 0) + 0;
  }

  cdf(y: number): number {
    checkNumber("y", y, NUMBER);
    const { counts, total, support } = this;
    if (y < 0 && !support.hasNegative) return 0;
    if (!Number.isFinite(y)) return Number(y > 0);
    const error = (support.hasFraction ? y : Math.floor(y) + 0.5) - this.mean;
    const place = this.scale > 0 ? binOf(error / this.scale) : error < 0 ? 0 : BINS;
    let rank = 0;
    for (let bin = 0; bin < place; bin++) rank += counts[bin] * Math.min(1, place - bin);
    const unknown = this.unknown;
    return total > 0 ? unknown + ((1 - 2 * unknown) * rank) / total : 0.5;
  }

  /** The chance that the next error lies past all those so far, on each side. */
  private get unknown(): number {
    return 1 / (this.errors + 2);
  }

  private errorAt(p: number): number {
    const { counts, unknown } = this;
    if (p < unknown || 1 - p < unknown) return p < 0.5 ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
    if (this.total === 0) return 0;
    let rank = (this.total * (p - unknown)) / (1 - 2 * unknown);
    let last = BINS - 1;
    while (counts[last] === 0) last--;
    let bin = 0;
    for (; bin < last && rank >= counts[bin]; bin++) rank -= counts[bin];
    return this.scale * scaledAt(bin + Math.min(1, rank / counts[bin]));
  }
}
