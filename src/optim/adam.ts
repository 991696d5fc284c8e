import { EMPTY, withRoom } from "../core/arrays.js";
import { checkNumber, checkOptions, DECAY, POSITIVE } from "../core/check.js";
import type { Snapshot, State } from "../core/state.js";
import type { Gradient } from "./gradient.js";
import { Optimizer, type OptimizerOptions } from "./optimizer.js";

/**
 * Adam: a moving mean m of each gradient over the root of a moving mean v of its square. `lr` is 0.1, `beta1` 0.9,
 * `beta2` 0.999 and `eps` 1e-8. At step t,
 *
 *     wᵢ ← wᵢ − lr · √(1 − beta2ᵗ)/(1 − beta1ᵗ) · mᵢ / (√vᵢ + eps)
 *
 * @example
 * ```ts
 * import { Adam } from "online-newton";
 *
 * console.log(new Adam().step([0], [250])[0].toFixed(2)); // -0.10
 * ```
 * @see Kingma and Ba (2015)
 */
export class Adam extends Optimizer {
  static readonly kind = "Adam";
  readonly beta1: number;
  readonly beta2: number;
  readonly eps: number;
  private means: Float64Array = EMPTY;
  private squares: Float64Array = EMPTY;

  constructor(options: OptimizerOptions & { beta1?: number; beta2?: number; eps?: number } = {}) {
    checkOptions("Adam", options, ["lr", "beta1", "beta2", "eps", "maxFeatures"]);
    super(options);
    const { beta1 = 0.9, beta2 = 0.999, eps = 1e-8 } = options;
    this.beta1 = checkNumber("beta1", beta1, DECAY);
    this.beta2 = checkNumber("beta2", beta2, DECAY);
    this.eps = checkNumber("eps", eps, POSITIVE);
  }

  protected rule(weights: Float64Array, { count, slots, values }: Gradient): void {
    const { means, squares, beta1, beta2, eps } = this;
    const t = this.steps + 1;
    const rate = (this.learningRate * Math.sqrt(1 - beta2 ** t)) / (1 - beta1 ** t);
    for (let i = 0; i < count; i++) {
      const slot = slots[i];
      means[slot] = beta1 * means[slot] + (1 - beta1) * values[i];
      squares[slot] = beta2 * squares[slot] + (1 - beta2) * (values[i] * values[i]);
      weights[slot] -= (rate * means[slot]) / (Math.sqrt(squares[slot]) + eps);
    }
  }

  protected override grow(size: number): void {
    this.means = withRoom(this.means, size);
    this.squares = withRoom(this.squares, size);
  }

  override snapshot(): Snapshot {
    const { beta1, beta2, eps } = this;
    const means = this.means.subarray(0, this.slots.size);
    const squares = this.squares.subarray(0, this.slots.size);
    return { kind: Adam.kind, state: { ...this.baseState(), beta1, beta2, eps, means, squares } };
  }

  static restore(state: State): Adam {
    const [beta1, beta2, eps] = ["beta1", "beta2", "eps"].map((field) => state.number(field));
    const adam = new Adam({ ...Optimizer.baseOptions(state), beta1, beta2, eps });
    const size = adam.restoreBase(state);
    adam.means = state.numbers("means", size);
    adam.squares = state.numbers("squares", size);
    state.expect("squares", !adam.squares.some((square) => square < 0), "free of negative numbers");
    return adam;
  }
}
