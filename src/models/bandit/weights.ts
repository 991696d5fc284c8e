import { withRoom } from "../../core/arrays.js";
import { COUNT } from "../../core/check.js";
import { type Field, number, numbers, type Stored } from "../../core/fields.js";
import type { State } from "../../core/state.js";
import { Covariance, savedFactors } from "../../kernel/covariance.js";

const COVARIANCE: Field<Covariance> = {
  write: (covariance) => covariance.factors(),
  read(state, name, empty) {
    const { length } = state.part(name).numbers("diagonal");
    const factors = savedFactors(state.part(name), length);
    return length > 0 ? Covariance.of(factors) : empty;
  },
};

/** `array`, with zeros up to this length and no spare room: there is one for each action and member. */
function padded(array: Float64Array, length: number): Float64Array {
  if (length === array.length) return array;
  const longer = new Float64Array(length);
  longer.set(array);
  return longer;
}

/** A Gaussian over weights, which grows as terms appear. The first ones, its head, have a full covariance. */
export class Weights implements Stored {
  means: Float64Array = new Float64Array(0);
  covariance = new Covariance();
  /** Of the weights after the head, which count as independent. */
  variances: Float64Array = new Float64Array(0);

  grow(priors: readonly number[], head: number): void {
    const { covariance, means } = this;
    if (means.length === priors.length) return;
    const size = this.variances.length > 0 ? covariance.size : Math.min(head, priors.length);
    while (covariance.size < size) covariance.grow(covariance.size + 1, priors[covariance.size]);
    this.variances = Float64Array.from([...this.variances, ...priors.slice(Math.max(means.length, covariance.size))]);
    this.means = padded(means, priors.length);
  }

  /** Adds this share of its prior to each variance that is below it. */
  drift(priors: readonly number[], share: number): void {
    const { covariance, variances } = this;
    const { size } = covariance;
    if (share === 0) return;
    for (let j = 0; j < size; j++) covariance.diffuse(j, j + 1, share * priors[j], priors[j]);
    for (let j = size; j < priors.length; j++)
      if (variances[j - size] < priors[j]) variances[j - size] += share * priors[j];
  }

  fields(): object {
    return { means: numbers("any"), covariance: COVARIANCE, variances: numbers("any") };
  }

  restored(state: State): void {
    const { means, covariance, variances } = this;
    state.expect("means", means.length === covariance.size + variances.length, "one for each variance");
    state.expect("variances", !variances.some((variance) => variance < 0), "free of negative numbers");
  }
}

/** Scratch for the row of a coupling. */
let combined: Float64Array = new Float64Array(0);

/** One action's own weights, given the shared ones θ: the mean of its head is `means` − Bθ. */
export class OwnWeights extends Weights {
  /** B, row by row. It has a column for each of the first `width` shared weights that are coupled. */
  coupling: Float64Array = new Float64Array(0);
  width = 0;

  /** Takes Bᵀz off `exposure`. Most of a choice's time goes here, so it takes four rows at once. */
  expose(z: Float64Array, exposure: Float64Array, coupled: readonly number[]): void {
    const { coupling, width } = this;
    const rows = coupling.length / width;
    combined = withRoom(combined, width);
    const sums = combined.fill(0, 0, width);
    let i = 0;
    for (; i + 4 <= rows; i += 4) {
      const a = z[i];
      const b = z[i + 1];
      const c = z[i + 2];
      const d = z[i + 3];
      for (let k = 0, at = i * width; k < width; k++, at++) {
        sums[k] +=
          a * coupling[at] + b * coupling[at + width] + c * coupling[at + 2 * width] + d * coupling[at + 3 * width];
      }
    }
    for (; i < rows; i++) for (let k = 0; k < width; k++) sums[k] += z[i] * coupling[i * width + k];
    for (let k = 0; k < width; k++) exposure[coupled[k]] -= sums[k];
  }

  /** B += pull · direction · exposureᵀ, where B first gains any rows and columns that it lacks. */
  couple(pull: number, direction: Float64Array, exposure: Float64Array, coupled: readonly number[]): void {
    const [rows, width] = [this.covariance.size, coupled.length];
    if (this.coupling.length !== rows * width) this.reshape(rows, [...coupled.keys()]);
    const { coupling } = this;
    for (let i = 0; i < rows; i++) {
      const share = pull * direction[i];
      for (let k = 0; k < width; k++) coupling[i * width + k] += share * exposure[coupled[k]];
    }
  }

  /**
   * Keeps a head of at most this size, and of B only the columns `kept`. The others are folded into the means, as if
   * the shared weights `theta` were known, so no score changes. Weights that leave the head keep their own variances.
   */
  shrink(head: number, kept: readonly number[], theta: readonly number[]): void {
    const { means, coupling, width, covariance } = this;
    const size = Math.min(head, covariance.size);
    const stays = new Set(kept);
    for (let at = 0; at < coupling.length; at++) {
      const [i, k] = [Math.floor(at / width), at % width];
      if (i >= size || !stays.has(k)) means[i] -= coupling[at] * theta[k];
    }
    this.reshape(size, kept);
    if (size === covariance.size) return;
    const leaving = Array.from({ length: covariance.size - size }, (_, j) => covariance.marginal([size + j])[0]);
    for (let j = covariance.size - 1; j >= size; j--) covariance.restart(j, 0);
    const { diagonal, upper } = covariance.factors();
    this.covariance = Covariance.of({ diagonal: diagonal.subarray(0, size), upper });
    this.variances = Float64Array.from([...leaving, ...this.variances]);
  }

  override fields(): object {
    return { ...super.fields(), coupling: numbers("any"), width: number(COUNT) };
  }

  override restored(state: State): void {
    super.restored(state);
    const { coupling, covariance, width } = this;
    state.expect(
      "coupling",
      coupling.length === covariance.size * width && coupling.length > 0,
      "a row for each weight",
    );
  }

  /** Gives B so many rows, and these of its columns. What it lacks is 0. */
  private reshape(rows: number, columns: readonly number[]): void {
    const { coupling, width } = this;
    this.coupling = new Float64Array(rows * columns.length);
    this.width = columns.length;
    for (let i = 0; i < rows && i * width < coupling.length; i++) {
      for (let k = 0; k < columns.length; k++) {
        if (columns[k] < width) this.coupling[i * columns.length + k] = coupling[i * width + columns[k]];
      }
    }
  }
}
