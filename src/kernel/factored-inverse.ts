import type { State } from "../core/state.js";
import { Block } from "./block.js";
import type { Heap } from "./heap.js";
import { cell, panelsFor, SCALAR, triangleLength } from "./panels.js";

/** The bytes that a matrix of `size` features takes. */
export function bytesFor(size: number): number {
  return 8 * triangleLength(panelsFor(size));
}

/** A vector by its entries that may not be zero: the first `count` of `slots` and `values`. */
export interface SparseVector {
  readonly count: number;
  readonly slots: ArrayLike<number>;
  readonly values: ArrayLike<number>;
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
export class FactoredInverse {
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

  /** A += ggᵀ, then w −= rate·A⁻¹g. */
  descendSparse(weights: Float64Array, { count, slots, values }: SparseVector, rate: number): void {
    const heap = this.open();
    const { data, input } = heap;
    if (count < this.size) data.fill(0, input, input + this.size);
    for (let i = 0; i < count; i++) data[input + slots[i]] = values[i];
    this.descendInput(heap, weights, rate);
  }

  /** The same for a gradient that stands in the heap's input. */
  descendInput(heap: Heap, weights: Float64Array, rate: number): void {
    const { data, output } = heap;
    data[SCALAR] = 1;
    this.absorbInput(heap);
    const scale = rate / data[SCALAR];
    for (let j = 0; j < this.size; j++) weights[j] -= scale * data[output + j];
  }

  /**
   * `descendSparse` for arrays of just the matrix's size, wholly in the kernel. False, with nothing changed, if they
   * hold anything but ordinary numbers.
   */
  descend(w: Float64Array, g: Float64Array, rate: number): boolean {
    const heap = this.open();
    const { data, memory, routines, input, output, weights } = heap;
    data[SCALAR] = rate;
    data.set(g, input);
    data.set(w, weights);
    for (let i = this.size; i & 3; i++) data[weights + i] = 0;
    const panels = panelsFor(this.size);
    if (!routines.descend(memory, panels, this.diagonal, this.measured, this.triangle, input, output, weights))
      return false;
    w.set(heap.leadingWeights(this.size));
    return true;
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

  /** A *= share. */
  discount(share: number): void {
    const { data } = this.open();
    for (let at = this.diagonal, end = at + this.size; at < end; at++) data[at] /= share;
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

  /** Makes the matrix resident, and zeroes the padding after the input. Positions hold until another is opened. */
  open(): Heap {
    const { block } = this;
    if (block.at < 0) block.enter();
    const { data, input } = block.heap;
    for (let i = this.size; i & 3; i++) data[input + i] = 0;
    return block.heap;
  }

  /** A += h·xxᵀ, with h in the scalar. The new A⁻¹x is then the output over the scalar. */
  protected absorbInput({ memory, routines, input, output }: Heap): void {
    routines.update(memory, panelsFor(this.size), this.diagonal, this.measured, this.triangle, input, output);
  }

  get diagonal(): number {
    return this.block.at;
  }

  get measured(): number {
    return this.block.at + 4 * this.block.capacity;
  }

  get triangle(): number {
    return this.block.at + 8 * this.block.capacity;
  }
}

/** Reads saved `factors` of a matrix of this size. */
export function savedFactors(state: State, size: number): Factors {
  const diagonal = state.numbers("diagonal", size);
  state.expect("diagonal", !diagonal.some((entry) => entry < 0), "free of negative numbers");
  return { diagonal, upper: state.numbers("upper", (size * (size - 1)) / 2) };
}

/** Opens the matrix with `x` as the input. */
export function loadInput(inverse: FactoredInverse, x: Float64Array): Heap {
  const heap = inverse.open();
  const { data, input } = heap;
  for (let j = 0; j < inverse.size; j++) data[input + j] = x[j];
  return heap;
}
