/**
 * A vector as a list of its entries, and lower triangles of square matrices that it meets. An entry is its slot, in a
 * form of which WebAssembly makes an address at once, and then its value. assembly/sparse.ts takes this file's place there.
 */
import type { int, Memory } from "./platform.js";

const WHOLE = 6755399441055744;

export function slotAt(m: Memory, entry: int): int {
  return (m[entry] - WHOLE) >> 3;
}

/** Lists the entries of x that are not 0, and tells how many. x has zeros from `size` up to a multiple of four. */
export function listEntries(m: Memory, x: int, size: int, entries: int): int {
  let entry = entries;
  for (let slot = 0; slot < size; slot++) {
    if (m[x + slot] === 0) continue;
    m[entry++] = WHOLE + 8 * slot;
    m[entry++] = m[x + slot];
  }
  return (entry - entries) >> 1;
}

/** xᵀMx. */
export function quadraticForm(m: Memory, matrix: int, width: int, entries: int, count: int): number {
  let total = 0;
  for (let j = entries; j < entries + 2 * count; j += 2) {
    const row = matrix + slotAt(m, j) * width;
    let sum = 0;
    for (let i = entries; i < j; i += 2) sum += m[row + slotAt(m, i)] * m[i + 1];
    total += m[j + 1] * (2 * sum + m[row + slotAt(m, j)] * m[j + 1]);
  }
  return total;
}

/** M += factor·xxᵀ. */
export function addOuterProduct(m: Memory, matrix: int, width: int, entries: int, count: int, factor: number): void {
  for (let j = entries; j < entries + 2 * count; j += 2) {
    const row = matrix + slotAt(m, j) * width;
    const scaled = factor * m[j + 1];
    for (let i = entries; i <= j; i += 2) m[row + slotAt(m, i)] += scaled * m[i + 1];
  }
}
