import { EMPTY, withRoom } from "../core/arrays.js";
import { MAX_MAGNITUDE, type Range, SIZE } from "../core/check.js";
import type { State } from "../core/state.js";
import { FactoredInverse, savedFactors } from "../kernel/factored-inverse.js";
import type { Gradient } from "./gradient.js";

export const DEFAULT_EPS = 1e-5;

/** Below this, the largest gradient's square over eps would overflow. */
export const EPS: Range = {
  holds: (eps) => eps >= 1e-50 && eps <= MAX_MAGNITUDE,
  words: "a number from 1e-50 to 1e100",
};

/** A WebAssembly memory ends at 4 GiB. */
export const FEATURES: Range = {
  holds: (size) => SIZE.holds(size) && size <= 20_000,
  words: "a whole number from 1 to 20000",
};

/** The least share of eps that forgetting leaves on A's diagonal. */
const THINNEST_RIDGE = 1 / 16;

/** A copy of all that a `Curvature` has learned. `ridge` is there only with forgetting. */
export type Contents = { diagonal: Float64Array; upper: Float64Array; ridge: Float64Array | undefined };

/** Newton's matrix, A = eps·I + Σ λᵗ⁻ˢ gₛgₛᵀ, where λ is the forgetting factor. */
export class Curvature extends FactoredInverse {
  /** With forgetting, the share of eps that each feature has left on A's diagonal. */
  private ridge: Float64Array = EMPTY;

  constructor(
    readonly eps: number,
    readonly forgetting: number,
  ) {
    super();
  }

  /** Takes in one gradient over `size` features, and moves the weights by −rate times the new A⁻¹g. */
  step(weights: Float64Array, gradient: Gradient, size: number, rate: number): void {
    if (size > this.size) this.extend(size);
    if (this.forgetting < 1) this.forget();
    this.descendSparse(weights, gradient, rate);
  }

  extend(size: number): void {
    if (this.forgetting < 1) this.ridge = withRoom(this.ridge, size).fill(1, this.size, size);
    this.grow(size, 1 / this.eps);
  }

  contents(): Contents {
    return { ...this.factors(), ridge: this.forgetting < 1 ? this.ridge.slice(0, this.size) : undefined };
  }

  /** Fills a new matrix with another's `contents`. */
  fill({ diagonal, upper, ridge }: Contents): void {
    this.extend(diagonal.length);
    this.setFactors(diagonal, upper);
    if (ridge) this.ridge.set(ridge);
  }

  /** Fills a new matrix with saved `contents`. */
  read(state: State, size: number): void {
    const ridge = this.forgetting < 1 ? state.numbers("ridge", size) : undefined;
    state.expect("ridge", !ridge?.some((share) => share < THINNEST_RIDGE || share > 1), "between 1/16 and 1");
    this.fill({ ...savedFactors(state, size), ridge });
  }

  /**
   * A ← λA would let eps·I fade too, and the inverse would overflow along a feature that has gone silent.
   * Putting it all back takes O(d³), so each step restores the thinnest entry, and any that cannot wait its turn.
   */
  private forget(): void {
    const { size, ridge, forgetting } = this;
    this.discount(forgetting);
    let thinnest = 0;
    for (let j = 0; j < size; j++) {
      ridge[j] *= forgetting;
      if (ridge[j] < ridge[thinnest]) thinnest = j;
    }
    for (let j = 0; j < size; j++) {
      if (j !== thinnest && ridge[j] >= THINNEST_RIDGE) continue;
      this.addPrecisionAt(j, this.eps * (1 - ridge[j]));
      ridge[j] = 1;
    }
  }
}
