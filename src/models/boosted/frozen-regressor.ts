import type { Snapshot, State } from "../../core/state.js";
import { FrozenForests } from "../../trees/frozen-forests.js";
import { type RuleEngine, restoreRegressor } from "../learned/engine.js";
import { LearnedRegressor } from "../learned/regressor.js";

/** What `BoostedRegressor.freeze` gives: fixed trees over fixed weights. It holds none of your rows. */
export class FrozenBoostedRegressor extends LearnedRegressor<RuleEngine> {
  static readonly kind = "FrozenBoostedRegressor";

  override freeze(): this {
    return this;
  }

  override snapshot(): Snapshot {
    return { kind: FrozenBoostedRegressor.kind, state: this.core.state() };
  }

  static restore(state: State): FrozenBoostedRegressor {
    return new FrozenBoostedRegressor(restoreRegressor(state, FrozenForests.restore(state.part("trees"), 1)));
  }
}
