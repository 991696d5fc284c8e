import { checkOptions, refuse } from "../../core/check.js";

import { BuiltInRegressor, type Regressor } from "../../core/model.js";
import type { Snapshot, State } from "../../core/state.js";
import { RegressionLoss, Squared } from "../../optim/losses.js";
import type { Optimizer } from "../../optim/optimizer.js";

import { LinearEngine } from "./engine.js";
import { FrozenLinearRegression } from "./frozen.js";
import { LINEAR_OPTIONS, Linear, type LinearOptions } from "./linear.js";

const SQUARED: RegressionLoss = /* @__PURE__ */ new Squared();

/**
 * Linear regression, by default on the squared loss. It takes numbers, and works best behind a `StandardScaler`.
 *
 * @example
 * ```ts
 * import { LinearRegression, Newton } from "online-newton";
 *
 * const model = new LinearRegression({ optimizer: new Newton({ lr: 10, eps: 10 }), interceptLr: 0 });
 * for (let i = 0; i < 100; i++) model.learnOne({ size: i % 3 }, 2 * (i % 3));
 * console.log(model.predictOne({ size: 5 }).toFixed(1)); // 10.0
 * ```
 */
export class LinearRegression extends BuiltInRegressor<LinearEngine> {
  static readonly kind = "LinearRegression";

  constructor(options: LinearOptions<RegressionLoss> = {}) {
    const { loss = SQUARED } = checkOptions("LinearRegression", options, LINEAR_OPTIONS);
    if (!(loss instanceof RegressionLoss)) refuse("loss", loss, "a regression loss, such as new Squared()");
    super(new LinearEngine(new Linear(options, loss)));
  }

  get optimizer(): Optimizer {
    return this.core.linear.optimizer;
  }

  /** A copy of the weights. */
  get weights(): Map<string, number> {
    return this.core.linear.namedWeights();
  }

  get intercept(): number {
    return this.core.linear.intercept;
  }

  /** The weights alone, without the optimizer. */
  override freeze(): Regressor {
    return this.engine !== this.core ? super.freeze() : new FrozenLinearRegression(this.core.linear.freeze());
  }

  override snapshot(): Snapshot {
    return { kind: LinearRegression.kind, state: this.core.linear.state() };
  }

  static restore(state: State): LinearRegression {
    const model = new LinearRegression(Linear.options(state, RegressionLoss));
    model.core.linear.restore(state);
    return model;
  }
}
