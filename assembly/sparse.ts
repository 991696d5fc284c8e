// What src/kernel/sparse.ts stands for in WebAssembly. It does the same sums in the same order.
import { address, type Memory } from "./platform";

/** Added to a whole number, it leaves that in the low bits of the double. */
const WHOLE = 6755399441055744.0;

export function slotAt(m: Memory, entry: i32): i32 {
  return load<i32>(address(m, entry)) >> 3;
}

export function listEntries(m: Memory, x: i32, size: i32, entries: i32): i32 {
  const zero = f64x2.splat(0);
  const start = address(m, x);
  const first = address(m, entries);
  let entry = first;
  for (let from = 0; from < size; from += 32) {
    let found = 0;
    for (let i = 0, end = min(size - from, 32), at = start + 8 * from; i < end; i += 4, at += 32) {
      const isSet = v128.shuffle<i32>(f64x2.ne(v128.load(at), zero), f64x2.ne(v128.load(at, 16), zero), 0, 2, 4, 6);
      found |= i32x4.bitmask(isSet) << i;
    }
    for (; found !== 0; found &= found - 1, entry += 16) {
      const offset = 8 * (from + ctz(found));
      store<u64>(entry, reinterpret<u64>(WHOLE) | <u32>offset);
      store<f64>(entry, load<f64>(start + offset), 8);
    }
  }
  return <i32>((entry - first) >> 4);
}

// Both loops take two rows of the matrix at a time, which share each entry's loads. An odd first row goes alone.

function rowOf(matrix: usize, width: i32, entry: usize): usize {
  return matrix + load<u32>(entry) * width;
}

/** The cells of two rows that an entry's slot names. */
function cellsOf(upper: usize, lower: usize, entry: usize): v128 {
  return v128.load_lane<f64>(lower + load<u32>(entry), v128.load_zero<f64>(upper + load<u32>(entry)), 1);
}

/** What a row adds to xᵀMx, given the sum over its cells before the diagonal. */
function termOf(row: usize, entry: usize, sum: f64): f64 {
  return load<f64>(entry, 8) * (2 * sum + load<f64>(row + load<u32>(entry)) * load<f64>(entry, 8));
}

export function quadraticForm(m: Memory, matrix: i32, width: i32, entries: i32, count: i32): f64 {
  const first = address(m, entries);
  const start = address(m, matrix);
  let total: f64 = 0;
  if (count & 1) total += termOf(rowOf(start, width, first), first, 0);
  for (let j = first + 16 * (count & 1); j < first + 16 * count; j += 32) {
    const upper = rowOf(start, width, j);
    const lower = rowOf(start, width, j + 16);
    let sums = f64x2.splat(0);
    for (let i = first; i < j; i += 16) {
      sums = f64x2.add(sums, f64x2.mul(cellsOf(upper, lower, i), v128.load_splat<f64>(i, 8)));
    }
    total += termOf(upper, j, f64x2.extract_lane(sums, 0));
    total += termOf(lower, j + 16, f64x2.extract_lane(sums, 1) + load<f64>(lower + load<u32>(j)) * load<f64>(j, 8));
  }
  return total;
}

function addToCell(row: usize, entry: usize, scaled: f64): void {
  const cell = row + load<u32>(entry);
  store<f64>(cell, load<f64>(cell) + scaled * load<f64>(entry, 8));
}

export function addOuterProduct(m: Memory, matrix: i32, width: i32, entries: i32, count: i32, factor: f64): void {
  const first = address(m, entries);
  const start = address(m, matrix);
  if (count & 1) addToCell(rowOf(start, width, first), first, factor * load<f64>(first, 8));
  for (let j = first + 16 * (count & 1); j < first + 16 * count; j += 32) {
    const upper = rowOf(start, width, j);
    const lower = rowOf(start, width, j + 16);
    const ofUpper = factor * load<f64>(j, 8);
    const ofLower = factor * load<f64>(j, 24);
    let i = first;
    do {
      const slot = load<u32>(i);
      const value = load<f64>(i, 8);
      store<f64>(upper + slot, load<f64>(upper + slot) + ofUpper * value);
      store<f64>(lower + slot, load<f64>(lower + slot) + ofLower * value);
      i += 16;
    } while (i <= j);
    addToCell(lower, j + 16, ofLower);
  }
}
