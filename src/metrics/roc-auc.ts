import type { State } from "../core/state.js";
import type { Desk } from "./ranking/desk.js";
import { RankingMetric } from "./ranking-metric.js";
import { type BinaryOptions, savedPositive } from "./sums.js";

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
    const { routines, memory, end } = this.ranked();
    return routines.areaUnderRoc(memory, end);
  }

  /** @internal */
  protected merge({ routines, memory, end }: Desk): number {
    return routines.mergeEvenly(memory, end);
  }

  static restore(state: State): ROCAUC {
    return new ROCAUC(savedPositive(state)).restored(state);
  }
}
