import { checkOptions } from "../../core/check.js";
import type { Snapshot, State } from "../../core/state.js";
import { savedOptions } from "../../features/options.js";
import { LearnerEngine } from "../learned/live.js";
import { LearnedRegressor } from "../learned/regressor.js";
import { FrozenBoostedRegressor } from "./frozen-regressor.js";
import { BOOSTED_OPTIONS, type BoostedOptions, boosterOf } from "./options.js";

/**
 * Boosted trees over an `AdaptiveRegressor`, for targets that are not linear in the features. It has nothing to tune.
 * **It keeps up to `maxRows` of your rows, and so does its saved file.** What `freeze` gives keeps none.
 *
 * @example
 * ```ts
 * import { BoostedRegressor } from "online-newton";
 *
 * const model = new BoostedRegressor();
 * for (let i = 0; i < 2000; i++) model.learnOne({ hour: (7 * i) % 24 }, (7 * i) % 24 === 8 ? 50 : 20);
 * console.log(Math.round(model.predictOne({ hour: 8 }))); // 50
 * ```
 */
export class BoostedRegressor extends LearnedRegressor<LearnerEngine> {
  static readonly kind = "BoostedRegressor";

  constructor(options: BoostedOptions = {}) {
    super(LearnerEngine.ofQuantity(checkOptions("BoostedRegressor", options, BOOSTED_OPTIONS), boosterOf(options)));
  }

  override freeze(): FrozenBoostedRegressor;
  /** @internal */
  override freeze(finished: boolean): FrozenBoostedRegressor;
  override freeze(finished = true): FrozenBoostedRegressor {
    if (this.engine !== this.core) return super.freeze() as FrozenBoostedRegressor;
    return new FrozenBoostedRegressor(this.core.freeze(finished));
  }

  override snapshot(): Snapshot {
    return { kind: BoostedRegressor.kind, state: this.core.state() };
  }

  static restore(state: State): BoostedRegressor {
    const model = new BoostedRegressor({ ...savedOptions(state), maxRows: state.part("trees").number("maxRows") });
    model.core.restore(state);
    return model;
  }
}
