/**
 * What portable source stands on. Such source is compiled twice: by `tsc` with this file, and by AssemblyScript with
 * assembly/platform.ts in its place. Both give the same bits. It keeps to what the two languages share:
 *
 * - All state is in a `Memory`, and a record is a position in it with named offsets. Nothing is allocated.
 * - `int` is a 32-bit integer and `number` a double. A whole literal is an `int` unless its type is given.
 * - Of `Math` it uses only what IEEE 754 fixes to the last bit. `exp` and `log` are in elementary.ts.
 * - A hot path compares instead of calling `Math.min` or `Math.max`, which are slow in WebAssembly as they mind NaN.
 */
export type int = number;
export type Memory = Float64Array;

export function toInt(value: number): int {
  return value | 0;
}

/** `toInt` of a whole number, which WebAssembly can do more quickly. */
export function wholeOf(value: number): int {
  return value | 0;
}

/** 1 or 0, without a branch. */
export function oneIf(holds: boolean): int {
  return Number(holds);
}

export function toFloat(value: int): number {
  return value;
}

const bits = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** For an exponent from -1022 to 1023. */
export function powerOfTwo(exponent: int): number {
  bits.setInt32(0, (exponent + 1023) << 20);
  bits.setInt32(4, 0);
  return bits.getFloat64(0);
}

/** ⌊log₂ value⌋ of a positive, normal number. */
export function exponentOf(value: number): int {
  bits.setFloat64(0, value);
  return (bits.getInt32(0) >>> 20) - 1023;
}

/** The engine's own, for source that must match a loss written in JavaScript. WebAssembly imports it. */
export const engineExp: (power: number) => number = Math.exp;

export function clear(m: Memory, at: int, length: int): void {
  m.fill(0, at, at + length);
}

// The loops below run on vectors in WebAssembly, over `panels` groups of four. Every sum here keeps that order.

/** Stores f = Uᵀx for `size` weights, and returns xᵀA⁻¹x = Σ D·f². */
export function measure(m: Memory, size: int, d: int, f: int, u: int, x: int): number {
  let even = 0;
  let odd = 0;
  for (let rows = 4; rows < size + 4; rows += 4) {
    for (let column = 0; column < 4; column++) m[f + column] = columnDot(m, u + 2 * column, x, rows);
    even += m[d] * m[f] * m[f] + m[d + 2] * m[f + 2] * m[f + 2];
    odd += m[d + 1] * m[f + 1] * m[f + 1] + m[d + 3] * m[f + 3] * m[f + 3];
    u += 4 * rows;
    d += 4;
    f += 4;
  }
  return even + odd;
}

function columnDot(m: Memory, at: int, x: int, rows: int): number {
  let even = 0;
  let odd = 0;
  for (let i = x; i < x + rows; i += 4, at += 16) {
    even += m[at] * m[i] + m[at + 8] * m[i + 2];
    odd += m[at + 1] * m[i + 1] + m[at + 9] * m[i + 3];
  }
  return even + odd;
}

/** A += h·xxᵀ for the x last measured. Leaves the old A⁻¹x in k, and returns 1 + h·xᵀA⁻¹x. */
export function absorb(m: Memory, size: int, d: int, f: int, u: int, k: int, h: number): number {
  let a = 1;
  for (let rows = 4; rows < size + 4; rows += 4) {
    for (let i = rows - 4; i < rows; i++) m[k + i] = 0;
    for (let column = 0; column < 4; column++, d++, f++) {
      const hf = h * m[f];
      const v = m[d] * m[f];
      const l = hf / a;
      const after = a + hf * v;
      m[d] *= a / after;
      a = after;
      for (let i = k, at = u + 2 * column; i < k + rows; i += 2, at += 8) {
        const first = m[at];
        const second = m[at + 1];
        m[at] = first - l * m[i];
        m[at + 1] = second - l * m[i + 1];
        m[i] += first * v;
        m[i + 1] += second * v;
      }
    }
    u += 4 * rows;
  }
  return a;
}

/** Both of the above, but for one whose `x` or `k` is 0. */
export function measureAndAbsorb(m: Memory, panels: int, d: int, f: int, u: int, x: int, k: int, h: number): number {
  if (x) measure(m, 4 * panels, d, f, u, x);
  return k ? absorb(m, 4 * panels, d, f, u, k, h) : 1;
}

export function dot(m: Memory, panels: int, first: int, second: int): number {
  let even = 0;
  let odd = 0;
  for (let a = first, b = second; a < first + 4 * panels; a += 4, b += 4) {
    even += m[a] * m[b] + m[a + 2] * m[b + 2];
    odd += m[a + 1] * m[b + 1] + m[a + 3] * m[b + 3];
  }
  return even + odd;
}

export function addScaled(m: Memory, panels: int, to: int, from: int, factor: number): void {
  for (let i = 0; i < 4 * panels; i++) m[to + i] += factor * m[from + i];
}
