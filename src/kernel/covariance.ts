import type { State } from "../core/state.js";
import { Block } from "./block.js";
import type { Heap } from "./heap.js";
import { cell, panelsFor, SCALAR, triangleLength } from "./panels.js";

/** The bytes that a matrix of `size` features takes. */
export function bytesFor(size: number): number {
  return 8 * triangleLength(Math.ceil(size / 4));
}

/** A vector by its entries that may not be zero: the first `count` of `slots` and `values`. */
export interface SparseVector {
  readonly count: number;
  readonly slots: ArrayLike<number>;
  readonly values: ArrayLike<number>;
}

/** What one row asks of a filter: w += gain·A⁻¹x, then A += curvature·xxᵀ. Reuse one, so that no number is boxed. */
export class Step {
  gain = Number.NaN;
  curvature = Number.NaN;
}

/** D, and U above its diagonal column by column: U[i, j] stands at j(j − 1)/2 + i. */
export type Factors = { diagonal: Float64Array; upper: Float64Array };

/**
 * The inverse of a positive definite matrix A, kept as U D Uᵀ with U unit upper triangular and D diagonal.
 * Bierman's form of the Sherman–Morrison update only ever multiplies D by a ratio in (0, 1], so the inverse stays
 * positive definite where an explicit one cancels to noise. Vectors may be longer than `size`.
 *
 * @see Bierman (1977), Factorization Methods for Discrete Sequential Estimation
 */
export class Covariance {
  size = 0;
  private readonly block: Block = new Block();

  /** Adds features, uncoupled from the others and each with this variance, up to `size`. */
  grow(size: number, variance: number): void {
    if (panelsFor(size) > this.block.capacity) this.block.enlarge(panelsFor(size));
    const { data } = this.open();
    for (let j = this.size; j < size; j++) {
      data[this.diagonal + j] = variance;
      // Padding columns have only ever seen x = 0, so they still hold zeros.
      data[this.triangle + cell(j, j)] = 1;
    }
    this.size = size;
  }

  /** xᵀA⁻¹x. The matrix remembers x for `update`, until it next changes or measures. */
  variance(x: Float64Array): number {
    const { data, routines, input } = this.load(x);
    routines.measure(panelsFor(this.size), this.diagonal, this.measured, this.triangle, input);
    return data[SCALAR];
  }

  /** Takes a step along the x whose `variance` was last asked for. */
  update(weights: Float64Array, step: Step): void {
    const { data, routines, output } = this.open();
    const { size } = this;
    const { gain } = step;
    data[SCALAR] = step.curvature;
    routines.absorb(panelsFor(size), this.diagonal, this.measured, this.triangle, output);
    for (let j = 0; j < size; j++) weights[j] += gain * data[output + j];
  }

  /** A += curvature·xxᵀ, then w += gain·A⁻¹x with the new A: a Newton step, in one pass. */
  newtonStep(weights: Float64Array, x: Float64Array, step: Step): void {
    const heap = this.load(x);
    const { data, output } = heap;
    data[SCALAR] = step.curvature;
    this.absorbInput(heap);
    const scale = step.gain / data[SCALAR];
    for (let j = 0; j < this.size; j++) weights[j] += scale * data[output + j];
  }

  /** A += ggᵀ, then w −= rate·A⁻¹g. */
  descendSparse(weights: Float64Array, { count, slots, values }: SparseVector, rate: number): void {
    const heap = this.open();
    const { data, input, output } = heap;
    const { size } = this;
    if (count < size) data.fill(0, input, input + size);
    for (let i = 0; i < count; i++) data[input + slots[i]] = values[i];
    data[SCALAR] = 1;
    this.absorbInput(heap);
    const scale = rate / data[SCALAR];
    for (let j = 0; j < size; j++) weights[j] -= scale * data[output + j];
  }

  /**
   * `descendSparse` for arrays of just the matrix's size, wholly in the kernel. False, with nothing changed, if they
   * hold anything but ordinary numbers.
   */
  descend(w: Float64Array, g: Float64Array, rate: number): boolean {
    const heap = this.open();
    const { data, routines, input, output, weights } = heap;
    data[SCALAR] = rate;
    data.set(g, input);
    data.set(w, weights);
    for (let i = this.size; i & 3; i++) data[weights + i] = 0;
    const panels = panelsFor(this.size);
    if (!routines.descend(panels, this.diagonal, this.measured, this.triangle, input, output, weights)) return false;
    w.set(heap.leadingWeights(this.size));
    return true;
  }

  /** A += precision·xxᵀ. */
  addPrecision(x: Float64Array, precision: number): void {
    const heap = this.load(x);
    heap.data[SCALAR] = precision;
    this.absorbInput(heap);
  }

  /** A[j, j] += precision. */
  addPrecisionAt(j: number, precision: number): void {
    const heap = this.open();
    const { data, input } = heap;
    data.fill(0, input, input + this.size);
    data[input + j] = 1;
    data[SCALAR] = precision;
    this.absorbInput(heap);
  }

  /** A⁻¹b, as a new array. */
  solve(b: Float64Array): Float64Array {
    this.addPrecision(b, 0);
    const { data, output } = this.block.heap;
    return data.slice(output, output + this.size);
  }

  /** A *= share. */
  discount(share: number): void {
    const { data } = this.open();
    for (let at = this.diagonal, end = at + this.size; at < end; at++) data[at] /= share;
  }

  /** The variance of weight j, were the weights after it known: D[j]. */
  conditionalVariance(j: number): number {
    return this.open().data[this.diagonal + j];
  }

  /** Multiplies D by `factor`, but raises no entry past `ceiling`. */
  inflate(factor: number, ceiling: number): void {
    const { data } = this.open();
    for (let at = this.diagonal, end = at + this.size; at < end; at++) {
      data[at] = Math.min(factor * data[at], Math.max(data[at], ceiling));
    }
  }

  /** The lower half of the block of A⁻¹ that these weights have, row by row. Their numbers must rise. */
  marginal(slots: readonly number[]): Float64Array {
    const { data } = this.open();
    const { diagonal, triangle, size } = this;
    const block = new Float64Array(slots.length * slots.length);
    const column = new Float64Array(slots.length);
    for (let k = slots[0]; k < size; k++) {
      for (let i = 0; i < slots.length && slots[i] <= k; i++) {
        column[i] = data[triangle + cell(slots[i], k)];
        for (let j = 0; j <= i; j++) block[i * slots.length + j] += column[i] * data[diagonal + k] * column[j];
      }
    }
    return block;
  }

  /**
   * Adds `variance` to the entries of D from `from` to before `to` that are below `ceiling`. For weight 0 that is
   * exact process noise, and for the others it tracks as well as the exact kind, at O(1) for each.
   */
  diffuse(from: number, to: number, variance: number, ceiling: number): void {
    const { data } = this.open();
    for (let at = this.diagonal + from, end = this.diagonal + to; at < end; at++) {
      if (data[at] < ceiling) data[at] += variance;
    }
  }

  /**
   * Makes weight j independent of the others, with this variance. Their own covariance stays as it was.
   *
   * @see Agee and Turner (1972), Triangular Decomposition of a Positive Definite Matrix Plus a Symmetric Dyad
   */
  restart(j: number, variance: number): void {
    const { data } = this.open();
    const { diagonal, triangle } = this;
    for (let column = j + 1; column < this.size; column++) data[triangle + cell(j, column)] = 0;
    // Column j's part in the weights before it moves into their own columns, as a rank-one update.
    const x = new Float64Array(j).map((_, i) => data[triangle + cell(i, j)]);
    let left = data[diagonal + j];
    for (let i = 0; i < j; i++) data[triangle + cell(i, j)] = 0;
    data[diagonal + j] = variance;
    for (let k = j - 1; k >= 0 && left > 0; k--) {
      const after = data[diagonal + k] + left * x[k] * x[k];
      if (after === 0) continue;
      const pull = (left * x[k]) / after;
      left *= data[diagonal + k] / after;
      data[diagonal + k] = after;
      for (let i = 0; i < k; i++) {
        x[i] -= x[k] * data[triangle + cell(i, k)];
        data[triangle + cell(i, k)] += pull * x[i];
      }
    }
  }

  /** Follows a change of variables, w₀ += shift·wⱼ and then wⱼ *= stretch, in O(d). */
  substitute(j: number, shift: number, stretch: number): void {
    const { data } = this.open();
    const { triangle, size } = this;
    for (let column = j + 1; column < size; column++) {
      data[triangle + cell(0, column)] += shift * data[triangle + cell(j, column)];
      data[triangle + cell(j, column)] *= stretch;
    }
    // Column j keeps its 1 on the diagonal, and D takes the stretch.
    data[triangle + cell(0, j)] += shift;
    for (let i = 0; i < j; i++) data[triangle + cell(i, j)] /= stretch;
    data[this.diagonal + j] *= stretch * stretch;
  }

  /** Copies of the factors. */
  factors(): Factors {
    const { size } = this;
    const { data } = this.open();
    const upper = new Float64Array((size * (size - 1)) / 2);
    for (let j = 1, next = 0; j < size; j++) {
      for (let i = 0; i < j; i++) upper[next++] = data[this.triangle + cell(i, j)];
    }
    return { diagonal: data.slice(this.diagonal, this.diagonal + size), upper };
  }

  /** The reverse of `factors`, for a matrix of the same size. */
  setFactors(diagonal: Float64Array, upper: Float64Array): void {
    const { data } = this.open();
    data.set(diagonal, this.diagonal);
    for (let j = 1, next = 0; j < this.size; j++) {
      for (let i = 0; i < j; i++) data[this.triangle + cell(i, j)] = upper[next++];
    }
  }

  static of({ diagonal, upper }: Factors): Covariance {
    const covariance = new Covariance();
    covariance.grow(diagonal.length, 0);
    covariance.setFactors(diagonal, upper);
    return covariance;
  }

  /** Makes the matrix resident, and zeroes the padding after the input. Positions hold until another is opened. */
  private open(): Heap {
    const { block } = this;
    if (block.at < 0) block.enter();
    const { data, input } = block.heap;
    for (let i = this.size; i & 3; i++) data[input + i] = 0;
    return block.heap;
  }

  private load(x: Float64Array): Heap {
    const heap = this.open();
    const { data, input } = heap;
    for (let j = 0; j < this.size; j++) data[input + j] = x[j];
    return heap;
  }

  /** A += h·xxᵀ, with h in the scalar. The new A⁻¹x is then the output over the scalar. */
  private absorbInput({ routines, input, output }: Heap): void {
    routines.update(panelsFor(this.size), this.diagonal, this.measured, this.triangle, input, output);
  }

  private get diagonal(): number {
    return this.block.at;
  }

  private get measured(): number {
    return this.block.at + 4 * this.block.capacity;
  }

  private get triangle(): number {
    return this.block.at + 8 * this.block.capacity;
  }
}

/** Reads saved `factors` of a matrix of this size. */
export function savedFactors(state: State, size: number): Factors {
  const diagonal = state.numbers("diagonal", size);
  state.expect("diagonal", !diagonal.some((entry) => entry < 0), "free of negative numbers");
  return { diagonal, upper: state.numbers("upper", Math.abs(size * (size - 1)) / 2) };
}
