import type { State } from "../core/state.js";
import type { Desk } from "./ranking/desk.js";
import { CURVE_STRIDE, F1, PRECISION, RECALL, THRESHOLD } from "./ranking/precision.js";
import { RankingMetric } from "./ranking-metric.js";
import { type BinaryOptions, savedPositive } from "./sums.js";

/** What calling every score from `threshold` up positive would give. */
export interface PrecisionRecall {
  readonly threshold: number;
  readonly precision: number;
  readonly recall: number;
  readonly f1: number;
}

function pointAt(curve: Float64Array, at: number): PrecisionRecall {
  const [threshold, precision, recall, f1] = [THRESHOLD, PRECISION, RECALL, F1].map((field) => curve[at + field]);
  return { threshold, precision, recall, f1 };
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
    const curve = this.trace();
    let area = 0;
    for (let at = 0, before = 0; at < curve.length; before = curve[at + RECALL], at += CURVE_STRIDE) {
      area += (curve[at + RECALL] - before) * curve[at + PRECISION];
    }
    return area;
  }

  /** @internal A point for each score that a positive row has, from the highest down. */
  curve(): PrecisionRecall[] {
    const curve = this.trace();
    return Array.from({ length: curve.length / CURVE_STRIDE }, (_, i) => pointAt(curve, CURVE_STRIDE * i));
  }

  /** @internal The point with the best F1, once a positive row has been seen. */
  bestF1(): PrecisionRecall | undefined {
    const curve = this.trace();
    let best = 0;
    for (let at = 0; at < curve.length; at += CURVE_STRIDE) if (curve[at + F1] > curve[best + F1]) best = at;
    return curve.length > 0 ? pointAt(curve, best) : undefined;
  }

  /** @internal */
  protected merge({ routines, memory, end }: Desk): number {
    return routines.mergeDownwards(memory, end);
  }

  private trace(): Float64Array {
    const { routines, memory, data, end } = this.ranked();
    return data.subarray(end, routines.traceCurve(memory, end));
  }

  static restore(state: State): AveragePrecision {
    return new AveragePrecision(savedPositive(state)).restored(state);
  }
}
