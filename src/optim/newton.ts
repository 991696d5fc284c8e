import { checkNumber, checkOptions, MAX_MAGNITUDE, type Range, SIZE } from "../core/check.js";
import type { Snapshot, State } from "../core/state.js";
import { bytesFor, FactoredInverse } from "../kernel/factored-inverse.js";
import { SCALAR } from "../kernel/panels.js";
import type { Gradient } from "./gradient.js";
import { Optimizer, type OptimizerOptions } from "./optimizer.js";

export interface NewtonOptions extends OptimizerOptions {
  /** A starts as eps·I. A larger one makes the first steps smaller. */
  eps?: number;
}

/** Below this, the largest gradient's square over eps would overflow. */
const EPS: Range = { holds: (eps) => eps >= 1e-50 && eps <= MAX_MAGNITUDE, words: "a number from 1e-50 to 1e100" };

/** A WebAssembly memory ends at 4 GiB. */
const FEATURES: Range = {
  holds: (size) => SIZE.holds(size) && size <= 20_000,
  words: "a whole number from 1 to 20000",
};

/**
 * The Online Newton Step: gradients are scaled by the inverse of their own running outer product.
 *
 *     A ← A + ggᵀ,  w ← w − lr · A⁻¹g,  starting from A = eps·I
 *
 * A step takes O(d²) time, and the matrix 4·d² bytes, for the d features seen so far. `maxFeatures` is 4096.
 *
 * @example
 * ```ts
 * import { Newton } from "online-newton";
 *
 * const newton = new Newton({ lr: 1, eps: 1 });
 * console.log(newton.step({ a: 1 }, { a: 2 })); // { a: 0.6 }
 * ```
 * @see Hazan, Agarwal and Kale (2007), Logarithmic Regret Algorithms for Online Convex Optimization
 */
export class Newton extends Optimizer {
  static readonly kind = "Newton";
  readonly eps: number;
  protected override readonly movesAll = true;
  private inverse: FactoredInverse = new FactoredInverse();

  constructor(options: NewtonOptions = {}) {
    const { lr, eps = 1e-5, maxFeatures = 4096 } = checkOptions("Newton", options, ["lr", "eps", "maxFeatures"]);
    super({ lr, maxFeatures: checkNumber("maxFeatures", maxFeatures, FEATURES) });
    this.eps = checkNumber("eps", eps, EPS);
  }

  protected rule(weights: Float64Array, { count, slots, values }: Gradient): void {
    const { inverse, learningRate } = this;
    const { size } = inverse;
    const { data, input, output } = inverse.open();
    if (count < size) data.fill(0, input, input + size);
    for (let i = 0; i < count; i++) data[input + slots[i]] = values[i];
    data[SCALAR] = 1;
    inverse.update();
    const scale = learningRate / data[SCALAR];
    for (let slot = 0; slot < size; slot++) weights[slot] -= scale * data[output + slot];
  }

  protected override grow(size: number): void {
    this.inverse.grow(size, 1 / this.eps);
  }

  protected override bytesFor(size: number): number {
    return bytesFor(size);
  }

  override snapshot(): Snapshot {
    return { kind: Newton.kind, state: { ...this.baseState(), eps: this.eps, inverse: this.inverse.factors() } };
  }

  static restore(state: State): Newton {
    const newton = new Newton({ ...Optimizer.baseOptions(state), eps: state.number("eps") });
    newton.inverse = FactoredInverse.restore(state.part("inverse"), newton.restoreBase(state));
    return newton;
  }
}
