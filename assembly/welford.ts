// What src/kernel/welford.ts stands for in WebAssembly. Divisions and roots take most of a row's time, so it does two at once.
import { ROUNDING } from "../src/core/magnitudes";
import { STRIDE } from "../src/kernel/scaled-layout";
import type { Memory } from "./platform";

export function includeRow(
  m: Memory,
  size: i32,
  x: i32,
  values: Memory,
  from: i32,
  statistics: Memory,
  staged: Memory,
): void {
  const one = f64x2.splat(1);
  for (let i = 0; i < size; i += 2) {
    // An odd feature out is its own partner.
    const j = i + 1 < size ? i + 1 : i;
    const first = <usize>(8 * STRIDE * (i + 1));
    const second = <usize>(8 * STRIDE * (j + 1));
    const old = changetype<usize>(statistics);
    const value = f64x2(values[from + i], values[from + j]);
    // A record is its count and mean, and then its variance and factor.
    const count = f64x2.add(v128.shuffle<f64>(v128.load(old + first), v128.load(old + second), 0, 2), one);
    const oldMean = v128.shuffle<f64>(v128.load(old + first), v128.load(old + second), 1, 3);
    const oldVariance = v128.shuffle<f64>(v128.load(old + first, 16), v128.load(old + second, 16), 0, 2);
    const offset = f64x2.sub(value, oldMean);
    const mean = f64x2.add(oldMean, f64x2.div(offset, count));
    const centred = f64x2.sub(value, mean);
    const variance = f64x2.add(oldVariance, f64x2.div(f64x2.sub(f64x2.mul(offset, centred), oldVariance), count));
    const deviation = f64x2.sqrt(variance);
    const varies = f64x2.gt(deviation, f64x2.mul(f64x2.splat(ROUNDING), f64x2.abs(mean)));
    const factor = v128.and(f64x2.div(one, deviation), varies);
    const to = changetype<usize>(staged);
    v128.store(to + first, v128.shuffle<f64>(count, mean, 0, 2));
    v128.store(to + first, v128.shuffle<f64>(variance, factor, 0, 2), 16);
    v128.store(to + second, v128.shuffle<f64>(count, mean, 1, 3));
    v128.store(to + second, v128.shuffle<f64>(variance, factor, 1, 3), 16);
    const entries = f64x2.mul(centred, factor);
    m[x + i] = f64x2.extract_lane(entries, 0);
    m[x + j] = f64x2.extract_lane(entries, 1);
  }
}
