import type { State } from "../core/state.js";
import { NEGATIVE, POSITIVE, STRIDE, total } from "./points.js";
import { joinPoints, movePoint, RankingMetric } from "./ranking.js";
import { type BinaryOptions, savedPositive } from "./sums.js";

/** The most that merging puts in a point, as its share of the negatives plus its share of the positives. */
const MERGED_SHARE = 1 / 2048;
/** Later rows may then fill it to this share of each class. */
const FILLED_SHARE = 1 / 1024;

/**
 * The area under the ROC curve: how often a positive row outscores a negative one. In long streams, neighbouring
 * scores are merged while they hold little of either class, wherever on the scale they lie. That bounds the memory
 * under 600 kB and keeps the result within 0.001 of exact.
 */
export class ROCAUC extends RankingMetric {
  static readonly kind = "ROCAUC";
  /** @internal */
  static readonly isBuiltIn = true;
  readonly name = ROCAUC.kind;

  constructor(options: BinaryOptions = {}) {
    super(ROCAUC.kind, options);
  }

  /** 0 until both classes have been seen. */
  get(): number {
    const points = this.ranked();
    const negatives = total(points, NEGATIVE);
    const positives = total(points, POSITIVE);
    if (negatives === 0 || positives === 0) return 0;
    let below = 0;
    let wins = 0;
    for (let at = 0; at < points.length; at += STRIDE) {
      // As a share of the negatives, since a product of two tiny weights would be 0.
      wins += points[at + POSITIVE] * ((below + points[at + NEGATIVE] / 2) / negatives);
      below += points[at + NEGATIVE];
    }
    return wins / positives;
  }

  /** @internal */
  protected merge(points: Float64Array): Float64Array {
    const negatives = total(points, NEGATIVE) || 1;
    const positives = total(points, POSITIVE) || 1;
    let last = 0;
    for (let from = STRIDE; from < points.length; from += STRIDE) {
      const negative = points[last + NEGATIVE] + points[from + NEGATIVE];
      const positive = points[last + POSITIVE] + points[from + POSITIVE];
      if (negative / negatives + positive / positives <= MERGED_SHARE) {
        joinPoints(points, last, from);
      } else {
        last += STRIDE;
        movePoint(points, last, from);
      }
    }
    return points.subarray(0, last + STRIDE);
  }

  /** @internal */
  protected limits(points: Float64Array): Float64Array {
    const totals = [total(points, NEGATIVE), total(points, POSITIVE)];
    return new Float64Array((2 * points.length) / STRIDE).map((_, i) => FILLED_SHARE * totals[i & 1]);
  }

  static restore(state: State): ROCAUC {
    return new ROCAUC(savedPositive(state)).restored(state);
  }
}
