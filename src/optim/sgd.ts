import { checkOptions } from "../core/check.js";
import type { Snapshot, State } from "../core/state.js";
import type { Gradient } from "./gradient.js";
import { Optimizer, type OptimizerOptions } from "./optimizer.js";

/**
 * Stochastic gradient descent. `lr` is 0.01.
 *
 *     wᵢ ← wᵢ − lr · gᵢ
 *
 * @example
 * ```ts
 * import { SGD } from "online-newton";
 *
 * console.log(new SGD({ lr: 0.5 }).step([1, 1], [1, 4])); // [ 0.5, -1 ]
 * ```
 * @see Robbins and Monro (1951)
 */
export class SGD extends Optimizer {
  static readonly kind = "SGD";

  constructor(options: OptimizerOptions = {}) {
    const { lr = 0.01, maxFeatures } = checkOptions("SGD", options, ["lr", "maxFeatures"]);
    super({ lr, maxFeatures });
  }

  protected rule(weights: Float64Array, { count, slots, values }: Gradient): void {
    const { learningRate } = this;
    for (let i = 0; i < count; i++) weights[slots[i]] -= learningRate * values[i];
  }

  override snapshot(): Snapshot {
    return { kind: SGD.kind, state: this.baseState() };
  }

  static restore(state: State): SGD {
    const sgd = new SGD(Optimizer.baseOptions(state));
    sgd.restoreBase(state);
    return sgd;
  }
}
