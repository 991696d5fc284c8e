/**
 * How a factored inverse lies in memory. U is cut into panels of four columns. Panel p holds rows 0 to 4p + 3,
 * two rows at a time: the pair from its first column, then from its second, third and fourth. The unit diagonal
 * and the zeros below it are written out, and padding columns have D = 0, so the loops have no edge cases.
 * A new panel goes on the end, so growing moves nothing within U.
 */
import type { int } from "./platform.js";

/** Where the one fraction that goes into or comes out of one of Newton's routines stands. */
export const SCALAR = 0;

export function panelsFor(size: int): int {
  return (size + 3) >> 2;
}

/** The doubles in U's first `panels` panels. */
export function triangleLength(panels: int): int {
  return 8 * panels * (panels + 1);
}

/** Where U[row, column] stands within U. */
export function cell(row: int, column: int): int {
  return triangleLength(column >> 2) + 8 * (row >> 1) + 2 * (column & 3) + (row & 1);
}
