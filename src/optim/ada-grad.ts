import { EMPTY, withRoom } from "../core/arrays.js";
import { checkNumber, checkOptions, POSITIVE } from "../core/check.js";
import type { Snapshot, State } from "../core/state.js";
import type { Gradient } from "./gradient.js";
import { Optimizer, type OptimizerOptions } from "./optimizer.js";

/**
 * AdaGrad: each weight's step shrinks with the gradients that it has seen. `lr` is 0.1 and `eps` 1e-8.
 *
 *     wᵢ ← wᵢ − lr · gᵢ / √(Σ gᵢ² + eps)
 *
 * @example
 * ```ts
 * import { AdaGrad } from "online-newton";
 *
 * console.log(new AdaGrad({ lr: 1, eps: 16 }).step([0], [3])[0].toFixed(2)); // -0.60
 * ```
 * @see Duchi, Hazan and Singer (2011)
 */
export class AdaGrad extends Optimizer {
  static readonly kind = "AdaGrad";
  readonly eps: number;
  private squares: Float64Array = EMPTY;

  constructor(options: OptimizerOptions & { eps?: number } = {}) {
    const { eps = 1e-8 } = checkOptions("AdaGrad", options, ["lr", "eps", "maxFeatures"]);
    super(options);
    this.eps = checkNumber("eps", eps, POSITIVE);
  }

  protected rule(weights: Float64Array, { count, slots, values }: Gradient): void {
    const { learningRate, squares, eps } = this;
    for (let i = 0; i < count; i++) {
      const slot = slots[i];
      squares[slot] += values[i] * values[i];
      weights[slot] -= (learningRate / Math.sqrt(squares[slot] + eps)) * values[i];
    }
  }

  protected override grow(size: number): void {
    this.squares = withRoom(this.squares, size);
  }

  override snapshot(): Snapshot {
    const squares = this.squares.subarray(0, this.slots.size);
    return { kind: AdaGrad.kind, state: { ...this.baseState(), eps: this.eps, squares } };
  }

  static restore(state: State): AdaGrad {
    const adaGrad = new AdaGrad({ ...Optimizer.baseOptions(state), eps: state.number("eps") });
    adaGrad.squares = state.numbers("squares", adaGrad.restoreBase(state));
    state.expect("squares", !adaGrad.squares.some((square) => square < 0), "free of negative numbers");
    return adaGrad;
  }
}
