import type { State } from "../core/state.js";
import { NEGATIVE, POSITIVE, SCORE, STRIDE, total } from "./points.js";
import { joinPoints, MOST_POINTS, movePoint, RankingMetric } from "./ranking.js";
import { type BinaryOptions, savedPositive } from "./sums.js";

/** What calling every score from `threshold` up positive would give. */
export interface PrecisionRecall {
  readonly threshold: number;
  readonly precision: number;
  readonly recall: number;
  readonly f1: number;
}

/** The most that a merged point may hold, as a share of all the positives, and of the rows that outscore it. */
const MERGED_POSITIVES = 1 / 2048;
const MERGED_ROWS = 1 / 256;
/** Later rows may then fill it to so many times that. */
const FILLED = 2;

/** Merges from the highest score down, as precision depends on the rows above a point and on none below. */
function mergeDownwards(points: Float64Array, looseness: number): Float64Array {
  const mostPositive = Math.min(1, looseness * MERGED_POSITIVES) * total(points, POSITIVE);
  let last = points.length - STRIDE;
  let above = 0;
  for (let from = last - STRIDE; from >= 0; from -= STRIDE) {
    const positive = points[last + POSITIVE] + points[from + POSITIVE];
    const rows = positive + points[last + NEGATIVE] + points[from + NEGATIVE];
    if (positive <= mostPositive && rows <= looseness * MERGED_ROWS * above) {
      joinPoints(points, last, from);
    } else {
      above += points[last + POSITIVE] + points[last + NEGATIVE];
      last -= STRIDE;
      movePoint(points, last, from);
    }
  }
  return points.subarray(last);
}

/**
 * The area under the precision-recall curve, which tells more than `ROCAUC` where the positive class is rare.
 *
 *     AP = Σ (recallₙ − recallₙ₋₁) · precisionₙ,  over the scores from the highest down
 *
 * It is exact up to 16,384 rows. In longer streams, neighbouring scores are merged while they are few beside the rows
 * that outscore them, wherever on the scale they lie. That bounds the memory under 600 kB.
 *
 * @example
 * ```ts
 * import { AveragePrecision } from "online-newton";
 *
 * const metric = new AveragePrecision();
 * for (const [y, score] of [[true, 0.8], [false, 0.4], [true, 0.35], [false, 0.1]] as const) metric.update(y, score);
 * console.log(String(metric)); // AveragePrecision: 83.33%
 * ```
 */
export class AveragePrecision extends RankingMetric {
  static readonly kind = "AveragePrecision";
  /** @internal */
  static readonly isBuiltIn = true;
  readonly name = AveragePrecision.kind;

  constructor(options: BinaryOptions = {}) {
    super(AveragePrecision.kind, options);
  }

  /** 0 until a positive row has been seen. */
  get(): number {
    let area = 0;
    let before = 0;
    for (const { precision, recall } of this.curve()) {
      area += (recall - before) * precision;
      before = recall;
    }
    return area;
  }

  /**
   * @internal A point for each score that a positive row has, from the highest down. Its threshold lies halfway to the
   * next score below, so that rounding it does not change which rows pass.
   */
  curve(): PrecisionRecall[] {
    const points = this.ranked();
    let positives = 0;
    for (let at = points.length - STRIDE; at >= 0; at -= STRIDE) positives += points[at + POSITIVE];
    const curve: PrecisionRecall[] = [];
    let found = 0;
    let alarms = 0;
    for (let at = points.length - STRIDE; at >= 0; at -= STRIDE) {
      found += points[at + POSITIVE];
      alarms += points[at + NEGATIVE];
      if (points[at + POSITIVE] === 0) continue;
      const score = points[at + SCORE];
      const below = at > 0 ? points[at - STRIDE + SCORE] : score;
      const halfway = (score + below) / 2;
      curve.push({
        threshold: halfway > below ? halfway : score,
        precision: found / (found + alarms),
        recall: found / positives,
        f1: (2 * found) / (found + alarms + positives),
      });
    }
    return curve;
  }

  /** @internal The point with the best F1, once a positive row has been seen. */
  bestF1(): PrecisionRecall | undefined {
    let best: PrecisionRecall | undefined;
    for (const point of this.curve()) if (best === undefined || point.f1 > best.f1) best = point;
    return best;
  }

  /** @internal */
  protected merge(points: Float64Array): Float64Array {
    let merged = mergeDownwards(points, 1);
    for (let looseness = 2; merged.length > STRIDE * MOST_POINTS; looseness *= 2) {
      merged = mergeDownwards(merged, looseness);
    }
    return merged;
  }

  /** @internal */
  protected limits(points: Float64Array): Float64Array {
    const mostPositive = FILLED * MERGED_POSITIVES * total(points, POSITIVE);
    const limits = new Float64Array((2 * points.length) / STRIDE);
    for (let at = points.length - STRIDE, i = limits.length - 2, above = 0; at >= 0; at -= STRIDE, i -= 2) {
      limits[i] = FILLED * MERGED_ROWS * above;
      limits[i + 1] = Math.min(mostPositive, limits[i]);
      above += points[at + NEGATIVE] + points[at + POSITIVE];
    }
    return limits;
  }

  static restore(state: State): AveragePrecision {
    return new AveragePrecision(savedPositive(state)).restored(state);
  }
}
