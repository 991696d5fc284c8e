// What src/kernel/platform.ts stands for in WebAssembly. The build puts this file in its place.
import { absorbPairs, measurePairs, updatePanels } from "./panels";

export type int = i32;

/** Doubles from some address on. Indexing one is a plain load or store. */
@unmanaged
@final
export class Memory {
  @inline
  @operator("[]")
  get(at: i32): f64 {
    return load<f64>(address(this, at));
  }

  @inline
  @operator("[]=")
  set(at: i32, value: f64): void {
    store<f64>(address(this, at), value);
  }
}

/**
 * Where the build lets Binaryen fold constants into loads, a `Memory` is the address of the double before its first.
 * Binaryen moves the field out of `m[at + FIELD]` only if the address has a second constant to add it to.
 */
const LEAD: usize = ASC_MEMORY_BASE > 0 ? 8 : 0;

export function address(m: Memory, at: i32): usize {
  return changetype<usize>(m) + ((<usize>at) << 3) + LEAD;
}

export function toInt(value: f64): i32 {
  return <i32>value;
}

/** Adding 1.5·2⁵² leaves a whole number in the low bits, with none of a conversion's checks. */
export function wholeOf(value: f64): i32 {
  return <i32>reinterpret<i64>(value + 6755399441055744.0);
}

export function oneIf(holds: bool): i32 {
  return <i32>holds;
}

export function toFloat(value: i32): f64 {
  return <f64>value;
}

export function powerOfTwo(exponent: i32): f64 {
  return reinterpret<f64>((<u64>(exponent + 1023)) << 52);
}

export function exponentOf(value: f64): i32 {
  return <i32>(reinterpret<u64>(value) >> 52) - 1023;
}

export declare function engineExp(power: f64): f64;

export function clear(m: Memory, at: i32, length: i32): void {
  memory.fill(address(m, at), 0, (<usize>length) << 3);
}

export function measure(m: Memory, size: i32, d: i32, f: i32, u: i32, x: i32): f64 {
  return measurePairs((size + 1) >> 1, address(m, d), address(m, f), address(m, u), address(m, x));
}

export function absorb(m: Memory, size: i32, d: i32, f: i32, u: i32, k: i32, h: f64): f64 {
  return absorbPairs((size + 1) >> 1, address(m, d), address(m, f), address(m, u), address(m, k), h);
}

export function measureAndAbsorb(m: Memory, panels: i32, d: i32, f: i32, u: i32, x: i32, k: i32, h: f64): f64 {
  const from = x ? address(m, x) : 0;
  return updatePanels(panels, address(m, d), address(m, f), address(m, u), from, k ? address(m, k) : 0, h);
}

export function dot(m: Memory, panels: i32, first: i32, second: i32): f64 {
  let sum = f64x2.splat(0);
  let b = address(m, second);
  for (let a = address(m, first), end = a + (panels << 5); a < end; a += 32, b += 32) {
    const low = f64x2.mul(v128.load(a), v128.load(b));
    sum = f64x2.add(sum, f64x2.add(low, f64x2.mul(v128.load(a, 16), v128.load(b, 16))));
  }
  return f64x2.extract_lane(sum, 0) + f64x2.extract_lane(sum, 1);
}

export function addScaled(m: Memory, panels: i32, to: i32, from: i32, factor: f64): void {
  const factors = f64x2.splat(factor);
  let b = address(m, from);
  for (let a = address(m, to), end = a + (panels << 5); a < end; a += 32, b += 32) {
    v128.store(a, f64x2.add(v128.load(a), f64x2.mul(factors, v128.load(b))));
    v128.store(a, f64x2.add(v128.load(a, 16), f64x2.mul(factors, v128.load(b, 16))), 16);
  }
}
