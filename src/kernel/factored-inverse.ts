import type { State } from "../core/state.js";
import { Block } from "./block.js";
import type { Heap } from "./heap.js";
import { cell, panelsFor, triangleLength } from "./panels.js";

/** The bytes that a matrix of `size` features takes. */
export function bytesFor(size: number): number {
  return 8 * triangleLength(Math.ceil(size / 4));
}

/**
 * The inverse of a positive definite matrix A, kept as U D Uᵀ with U unit upper triangular and D diagonal.
 * Bierman's form of the Sherman–Morrison update only ever multiplies D by a ratio in (0, 1], so the inverse stays
 * positive definite where an explicit one cancels to noise.
 *
 * Vectors are not copied: the caller gets the heap from `open`, writes x at `heap.input` and h at `SCALAR`, runs a
 * routine and reads `heap.output` and `SCALAR`. Matrices share these places, so read them before using another.
 *
 * @see Bierman (1977), Factorization Methods for Discrete Sequential Estimation
 */
export class FactoredInverse {
  size = 0;
  private readonly block: Block = new Block();

  /** Adds features, uncoupled from the others and with `variance` on the inverse's diagonal, up to `size`. */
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

  /** Makes the matrix resident, and zeroes the padding after the input. Positions hold until another is opened. */
  open(): Heap {
    const { block } = this;
    if (block.at < 0) block.enter();
    const { data, input } = block.heap;
    for (let i = this.size; i & 3; i++) data[input + i] = 0;
    return block.heap;
  }

  /** Where D stands in the open heap. */
  get diagonal(): number {
    return this.block.at;
  }

  private get measured(): number {
    return this.block.at + 4 * this.block.capacity;
  }

  private get triangle(): number {
    return this.block.at + 8 * this.block.capacity;
  }

  /** Leaves xᵀA⁻¹x in the scalar. The matrix remembers Uᵀx for `absorb`, until it next grows or updates. */
  measure(): void {
    const { routines, input } = this.block.heap;
    routines.measure(panelsFor(this.size), this.diagonal, this.measured, this.triangle, input);
  }

  /**
   * A += h·xxᵀ for the x last measured. Leaves the old A⁻¹x in the output and 1 + h·xᵀA⁻¹x in the scalar; their
   * quotient is the new A⁻¹x. With h = 0 it only solves.
   */
  absorb(): void {
    const { routines, output } = this.block.heap;
    routines.absorb(panelsFor(this.size), this.diagonal, this.measured, this.triangle, output);
  }

  /** `measure` and `absorb` in one pass, for when h is known beforehand. */
  update(): void {
    const { routines, input, output } = this.block.heap;
    routines.update(panelsFor(this.size), this.diagonal, this.measured, this.triangle, input, output);
  }

  /**
   * A += ggᵀ and w −= rate·A⁻¹g, with the rate in the scalar. Both arrays have the matrix's size. False, with nothing
   * changed, if they hold anything but ordinary numbers.
   */
  descend(w: Float64Array, g: Float64Array): boolean {
    const { heap } = this.block;
    const { data, routines, input, output, weights } = heap;
    data.set(g, input);
    data.set(w, weights);
    for (let i = this.size; i & 3; i++) data[weights + i] = 0;
    const panels = panelsFor(this.size);
    if (!routines.descend(panels, this.diagonal, this.measured, this.triangle, input, output, weights)) return false;
    w.set(heap.leadingWeights(this.size));
    return true;
  }

  /** Follows a change of variables, w₀ += change[0]·wⱼ and then wⱼ *= change[1], in O(d). */
  substitute(j: number, change: Float64Array): void {
    const { data } = this.open();
    const { triangle, size } = this;
    const shift = change[0];
    const stretch = change[1];
    for (let column = j + 1; column < size; column++) {
      data[triangle + cell(0, column)] += shift * data[triangle + cell(j, column)];
      data[triangle + cell(j, column)] *= stretch;
    }
    // Column j keeps its 1 on the diagonal, and D takes the stretch.
    data[triangle + cell(0, j)] += shift;
    for (let i = 0; i < j; i++) data[triangle + cell(i, j)] /= stretch;
    data[this.diagonal + j] *= stretch * stretch;
  }

  /** Copies of D and of U above its diagonal, column by column: U[i, j] stands at j(j − 1)/2 + i. */
  factors(): { diagonal: Float64Array; upper: Float64Array } {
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

  /** Restores saved `factors`. */
  static restore(state: State, size: number): FactoredInverse {
    const diagonal = state.numbers("diagonal", size);
    const upper = state.numbers("upper", Math.abs(size * (size - 1)) / 2);
    state.expect("diagonal", !diagonal.some((entry) => entry < 0), "free of negative numbers");
    const inverse = new FactoredInverse();
    inverse.grow(size, 0);
    inverse.setFactors(diagonal, upper);
    return inverse;
  }
}
