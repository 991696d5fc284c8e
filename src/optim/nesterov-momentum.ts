import { EMPTY, withRoom } from "../core/arrays.js";
import { checkNumber, checkOptions, DECAY } from "../core/check.js";
import type { Snapshot, State } from "../core/state.js";
import type { Gradient } from "./gradient.js";
import { Optimizer, type OptimizerOptions } from "./optimizer.js";

/**
 * Nesterov's momentum, which takes the gradient where the weights are heading, at w − rho·s. Call `lookAhead`
 * before each `step`, as the linear models do. `lr` is 0.1 and `rho` 0.9.
 *
 *     sᵢ ← rho·sᵢ + lr·gᵢ,  wᵢ ← wᵢ − sᵢ
 *
 * @example
 * ```ts
 * import { NesterovMomentum } from "online-newton";
 *
 * const nesterov = new NesterovMomentum({ lr: 1, rho: 0.5 });
 * console.log(nesterov.lookAhead(nesterov.step([0], [2]))); // [ -3 ]
 * ```
 * @see Nesterov (1983)
 */
export class NesterovMomentum extends Optimizer {
  static readonly kind = "NesterovMomentum";
  readonly rho: number;
  private velocities: Float64Array = EMPTY;

  constructor(options: OptimizerOptions & { rho?: number } = {}) {
    const { rho = 0.9 } = checkOptions("NesterovMomentum", options, ["lr", "rho", "maxFeatures"]);
    super(options);
    this.rho = checkNumber("rho", rho, DECAY);
  }

  override lead(slot: number): number {
    return -this.rho * this.velocities[slot];
  }

  protected rule(weights: Float64Array, { count, slots, values }: Gradient): void {
    const { learningRate, velocities, rho } = this;
    for (let i = 0; i < count; i++) {
      const slot = slots[i];
      velocities[slot] = rho * velocities[slot] + learningRate * values[i];
      weights[slot] -= velocities[slot];
    }
  }

  protected override grow(size: number): void {
    this.velocities = withRoom(this.velocities, size);
  }

  override snapshot(): Snapshot {
    const velocities = this.velocities.subarray(0, this.slots.size);
    return { kind: NesterovMomentum.kind, state: { ...this.baseState(), rho: this.rho, velocities } };
  }

  static restore(state: State): NesterovMomentum {
    const nesterov = new NesterovMomentum({ ...Optimizer.baseOptions(state), rho: state.number("rho") });
    nesterov.velocities = state.numbers("velocities", nesterov.restoreBase(state));
    return nesterov;
  }
}
