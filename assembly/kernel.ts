// The Newton step on a factored inverse. Arguments are positions in doubles. Fractions travel through memory,
// because an engine may allocate to pass one.
import { absorbPanel, measurePanel } from "./panels";

const SCALAR: usize = 0;
const MAX_MAGNITUDE: f64 = 1e100;

/**
 * Stores f = Uᵀx, unless `x` is 0. Then does A += h·xxᵀ for the x last measured, unless `k` is 0, with h in the scalar.
 * That leaves the old A⁻¹x in k, and 1 + h·xᵀA⁻¹x in the scalar. Each panel is updated while it is still in the cache.
 */
export function update(panels: usize, d: usize, f: usize, u: usize, x: usize, k: usize): void {
  d <<= 3;
  f <<= 3;
  u <<= 3;
  x <<= 3;
  k <<= 3;
  const h = load<f64>(SCALAR);
  let a: f64 = 1;
  for (let bytes: usize = 32; bytes <= panels << 5; bytes += 32) {
    if (x) inline.always(measurePanel(u, x, x + bytes, f));
    if (k) a = inline.always(absorbPanel(u, k, k + bytes, d, f, h, a));
    u += bytes << 2;
    d += 32;
    f += 32;
  }
  store<f64>(SCALAR, a);
}

/** A += xxᵀ and w −= rate·A⁻¹x, with the rate in the scalar. Refuses an x or w that is NaN or too large. */
export function descend(panels: usize, d: usize, f: usize, u: usize, x: usize, k: usize, w: usize): bool {
  const bytes = panels << 5;
  let ordinary = i64x2.splat(-1);
  for (let at: usize = 0; at < bytes; at += 16) {
    const size = f64x2.add(f64x2.abs(v128.load((x << 3) + at)), f64x2.abs(v128.load((w << 3) + at)));
    ordinary = v128.and(ordinary, f64x2.le(size, f64x2.splat(MAX_MAGNITUDE)));
  }
  if (!i64x2.all_true(ordinary)) return false;
  const rate = load<f64>(SCALAR);
  store<f64>(SCALAR, 1);
  update(panels, d, f, u, x, k);
  const scale = f64x2.splat(rate / load<f64>(SCALAR));
  for (let at: usize = 0; at < bytes; at += 16) {
    const move = f64x2.mul(scale, v128.load((k << 3) + at));
    v128.store((w << 3) + at, f64x2.sub(v128.load((w << 3) + at), move));
  }
  return true;
}
