import type { State } from "../../core/state.js";
import { cell } from "../../kernel/panels.js";

/**
 * A covariance as S Sᵀ, with a row of S for each weight. A linear change of the weights is the same change of the
 * rows. Rotating two columns leaves the covariance as it is, and so can make S upper triangular again.
 *
 * @see Givens (1958), Computation of Plane Unitary Rotations Transforming a General Matrix to Triangular Form
 */
export class Root {
  private constructor(private readonly rows: readonly Float64Array[]) {}

  /** From saved factors: D, and U above its diagonal column by column. */
  static saved(state: State, size: number): Root {
    const [diagonal, upper] = [state.numbers("diagonal", size), state.numbers("upper", (size * (size - 1)) / 2)];
    state.expect("diagonal", !diagonal.some((variance) => variance < 0), "free of negative numbers");
    const rows = Array.from(diagonal, () => new Float64Array(size));
    for (let j = 0, next = 0; j < size; j++) {
      for (let i = 0; i <= j; i++) rows[i][j] = Math.sqrt(diagonal[j]) * (i < j ? upper[next++] : 1);
    }
    return new Root(rows);
  }

  /** That of new weights, each a sum of these by its line of `matrix`. There may be no more of them than of these. */
  times(matrix: readonly (readonly number[])[]): Root {
    const { rows } = this;
    const spare = rows.length - matrix.length;
    const sumOf = (line: readonly number[] = []): Float64Array =>
      rows[0].map((_, j) => line.reduce((sum, by, i) => sum + by * rows[i][j], 0));
    const padded = new Root(rows.map((_, i) => sumOf(matrix[i - spare])));
    for (let i = rows.length - 1; i > 0; i--) padded.fold(i);
    return new Root(padded.rows.slice(spare).map((row) => row.subarray(spare)));
  }

  scale(i: number, by: number): void {
    for (let j = i; j < this.rows.length; j++) this.rows[i][j] *= by;
  }

  /** Adds multiples of other weights to weight i, in O(d²). */
  add(i: number, terms: readonly (readonly [weight: number, by: number])[]): void {
    const { rows } = this;
    for (const [other, by] of terms) for (let j = other; j < rows.length; j++) rows[i][j] += by * rows[other][j];
    // With column i empty above row i, folding that row spoils none above it.
    for (let k = i - 1; k >= 0; k--) this.rotate(k, i, k, i);
    this.fold(i);
  }

  /** Writes D and U to factors that stand at `at`. */
  write(m: Float64Array, at: number, capacity: number): void {
    const { rows } = this;
    for (let j = 0; j < rows.length; j++) {
      m[at + j] = rows[j][j] ** 2;
      for (let i = 0; i < j; i++) m[at + 2 * capacity + cell(i, j)] = m[at + j] > 0 ? rows[i][j] / rows[j][j] : 0;
    }
  }

  /** Empties row i left of the diagonal. */
  private fold(i: number): void {
    for (let k = 0; k < i; k++) this.rotate(i, k, i, i);
  }

  /** Moves the `pivot` row's entry in one column into another. Both are empty below the row `last`. */
  private rotate(pivot: number, from: number, to: number, last: number): void {
    const { rows } = this;
    const [moved, kept] = [rows[pivot][from], rows[pivot][to]];
    const length = Math.sqrt(moved * moved + kept * kept);
    if (moved === 0 || length === 0) return;
    const [sine, cosine] = [moved / length, kept / length];
    for (let i = 0; i <= last; i++) {
      const [row, before] = [rows[i], rows[i][from]];
      row[from] = cosine * before - sine * row[to];
      row[to] = sine * before + cosine * row[to];
    }
  }
}
