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

export function quadraticForm(m: Memory, matrix: i32, width: i32, entries: i32, count: i32): f64 {
  const first = address(m, entries);
  let total: f64 = 0;
  for (let j = first; j < first + 16 * count; j += 16) {
    const row = address(m, matrix) + load<u32>(j) * width;
    let sum: f64 = 0;
    for (let i = first; i < j; i += 16) sum += load<f64>(row + load<u32>(i)) * load<f64>(i, 8);
    total += load<f64>(j, 8) * (2 * sum + load<f64>(row + load<u32>(j)) * load<f64>(j, 8));
  }
  return total;
}

export function addOuterProduct(m: Memory, matrix: i32, width: i32, entries: i32, count: i32, factor: f64): void {
  const first = address(m, entries);
  for (let j = first; j < first + 16 * count; j += 16) {
    const row = address(m, matrix) + load<u32>(j) * width;
    const scaled = factor * load<f64>(j, 8);
    let i = first;
    do {
      const cell = row + load<u32>(i);
      store<f64>(cell, load<f64>(cell) + scaled * load<f64>(i, 8));
      i += 16;
    } while (i <= j);
  }
}
