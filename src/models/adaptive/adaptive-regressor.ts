import { checkOptions } from "../../core/check.js";
import type { Snapshot, State } from "../../core/state.js";
import { ADAPTIVE_OPTIONS, type AdaptiveOptions, savedOptions } from "../../features/options.js";
import { LearnerEngine } from "../learned/live.js";
import { LearnedRegressor } from "../learned/regressor.js";
import { FrozenAdaptiveRegressor } from "./frozen-regressor.js";

/**
 * A regressor with nothing to tune, for raw rows and targets of any scale or offset. It blends three recursive
 * least-squares filters that expect different speeds of drift.
 *
 * @example
 * ```ts
 * import { AdaptiveRegressor } from "online-newton";
 *
 * const model = new AdaptiveRegressor();
 * for (let i = 0; i < 500; i++) model.learnOne({ area: 40 + (i % 50) }, 3000 * (40 + (i % 50)));
 * console.log(model.predictOne({ area: 70 }).toPrecision(3)); // 2.10e+5
 * ```
 */
export class AdaptiveRegressor extends LearnedRegressor<LearnerEngine> {
  static readonly kind = "AdaptiveRegressor";

  constructor(options: AdaptiveOptions = {}) {
    super(LearnerEngine.ofQuantity(checkOptions("AdaptiveRegressor", options, ADAPTIVE_OPTIONS)));
  }

  /** What one unit of each feature adds to the prediction. */
  get weights(): Map<string, number> {
    return this.core.predictor.linear(0, 1).weights();
  }

  get intercept(): number {
    return this.core.predictor.linear(0, 1).intercept();
  }

  override freeze(): FrozenAdaptiveRegressor;
  /** @internal */
  override freeze(finished: boolean): FrozenAdaptiveRegressor;
  override freeze(finished = true): FrozenAdaptiveRegressor {
    if (this.engine !== this.core) return super.freeze() as FrozenAdaptiveRegressor;
    return new FrozenAdaptiveRegressor(this.core.freeze(finished));
  }

  override snapshot(): Snapshot {
    return { kind: AdaptiveRegressor.kind, state: this.core.state() };
  }

  static restore(state: State): AdaptiveRegressor {
    const model = new AdaptiveRegressor(savedOptions(state));
    model.core.restore(state);
    return model;
  }
}
