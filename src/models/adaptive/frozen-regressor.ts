import type { Snapshot, State } from "../../core/state.js";
import { type RuleEngine, restoreRegressor } from "../learned/engine.js";
import { LearnedRegressor } from "../learned/regressor.js";

/** What `AdaptiveRegressor.freeze` gives: fixed weights, and intervals from the errors of earlier such weights. */
export class FrozenAdaptiveRegressor extends LearnedRegressor<RuleEngine> {
  static readonly kind = "FrozenAdaptiveRegressor";

  /** What one unit of each feature adds to the prediction. */
  get weights(): Map<string, number> {
    return this.core.predictor.linear(0, 1).weights();
  }

  get intercept(): number {
    return this.core.predictor.linear(0, 1).intercept();
  }

  override freeze(): this {
    return this;
  }

  override snapshot(): Snapshot {
    return { kind: FrozenAdaptiveRegressor.kind, state: this.core.state() };
  }

  static restore(state: State): FrozenAdaptiveRegressor {
    return new FrozenAdaptiveRegressor(restoreRegressor(state));
  }
}
