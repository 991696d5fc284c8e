/**
 * How a factored inverse lies in memory. U is cut into panels of four columns. Panel p holds rows 0 to 4p + 3,
 * two rows at a time: the pair from its first column, then from its second, third and fourth. The unit diagonal
 * and the zeros below it are written out, and padding columns have D = 0, so the loops have no edge cases.
 * A new panel goes on the end, so growing moves nothing within U.
 */

/** Where a heap keeps the one fraction that goes into or comes out of a routine. */
export const SCALAR = 0;

/** The routines, on positions in one heap. assembly/kernel.ts documents them. */
export interface Routines {
  measure(panels: number, d: number, f: number, u: number, x: number): void;
  absorb(panels: number, d: number, f: number, u: number, k: number): void;
  update(panels: number, d: number, f: number, u: number, x: number, k: number): void;
  descend(panels: number, d: number, f: number, u: number, x: number, k: number, w: number): 0 | 1;
}

export function panelsFor(size: number): number {
  return (size + 3) >> 2;
}

/** The doubles in U's first `panels` panels. */
export function triangleLength(panels: number): number {
  return 8 * panels * (panels + 1);
}

/** Where U[row, column] stands within U. */
export function cell(row: number, column: number): number {
  return triangleLength(column >> 2) + 8 * (row >> 1) + 2 * (column & 3) + (row & 1);
}
