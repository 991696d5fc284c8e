// The factored inverse A⁻¹ = U D Uᵀ on 128-bit vectors. src/kernel/platform.ts does the same sums in the same order,
// and src/kernel/panels.ts describes the memory. Arguments are addresses in bytes.

/** The sum of a's lanes, and that of b's. */
function sums(a: v128, b: v128): v128 {
  return f64x2.add(v128.shuffle<f64>(a, b, 0, 2), v128.shuffle<f64>(a, b, 1, 3));
}

/** f = Uᵀx for the four columns of one panel, whose rows end at `xEnd`. */
function measurePanel(u: usize, x: usize, xEnd: usize, f: usize): void {
  let s0 = f64x2.splat(0);
  let s1 = s0;
  let s2 = s0;
  let s3 = s0;
  do {
    const p = v128.load(x);
    const q = v128.load(x, 16);
    s0 = f64x2.add(s0, f64x2.add(f64x2.mul(v128.load(u), p), f64x2.mul(v128.load(u, 64), q)));
    s1 = f64x2.add(s1, f64x2.add(f64x2.mul(v128.load(u, 16), p), f64x2.mul(v128.load(u, 80), q)));
    s2 = f64x2.add(s2, f64x2.add(f64x2.mul(v128.load(u, 32), p), f64x2.mul(v128.load(u, 96), q)));
    s3 = f64x2.add(s3, f64x2.add(f64x2.mul(v128.load(u, 48), p), f64x2.mul(v128.load(u, 112), q)));
    u += 128;
    x += 32;
  } while (x < xEnd);
  v128.store(f, sums(s0, s1));
  v128.store(f, sums(s2, s3), 16);
}

/** The same for a last panel of which only two columns, and so only two rows of the last four, are in use. */
function measureHalf(u: usize, x: usize, xLast: usize, f: usize): void {
  let s0 = f64x2.splat(0);
  let s1 = s0;
  for (; x < xLast; u += 128, x += 32) {
    const p = v128.load(x);
    const q = v128.load(x, 16);
    s0 = f64x2.add(s0, f64x2.add(f64x2.mul(v128.load(u), p), f64x2.mul(v128.load(u, 64), q)));
    s1 = f64x2.add(s1, f64x2.add(f64x2.mul(v128.load(u, 16), p), f64x2.mul(v128.load(u, 80), q)));
  }
  const p = v128.load(x);
  v128.store(f, sums(f64x2.add(s0, f64x2.mul(v128.load(u), p)), f64x2.add(s1, f64x2.mul(v128.load(u, 16), p))));
}

/** Updates two rows of a column, and returns their gain for the next column. */
function turn(u: usize, gain: v128, l: v128, v: v128): v128 {
  const old = v128.load(u);
  v128.store(u, f64x2.sub(old, f64x2.mul(l, gain)));
  return f64x2.add(gain, f64x2.mul(old, v));
}

/** The gain of the two rows on the diagonal after their own columns, of which the second stands at `u`. */
function turnDiagonal(u: usize, v01: v128, l1: v128, v1: v128): v128 {
  return inline.always(turn(u, v128.shuffle<f64>(v01, f64x2.splat(0), 0, 2), l1, v1));
}

/**
 * Bierman's update of one panel. Takes and returns a = 1 + h·Σ D·f² over the columns done so far. To pass over the zeros
 * below the diagonal is quicker for a small matrix, and takes more code.
 */
function absorbPanel(u: usize, k: usize, kEnd: usize, d: usize, f: usize, h: f64, a: f64, skipsZeros: bool): f64 {
  const hf01 = f64x2.mul(f64x2.splat(h), v128.load(f));
  const hf23 = f64x2.mul(f64x2.splat(h), v128.load(f, 16));
  const v01 = f64x2.mul(v128.load(d), v128.load(f));
  const v23 = f64x2.mul(v128.load(d, 16), v128.load(f, 16));
  const rise01 = f64x2.mul(hf01, v01);
  const rise23 = f64x2.mul(hf23, v23);
  const a1 = a + f64x2.extract_lane(rise01, 0);
  const a2 = a1 + f64x2.extract_lane(rise01, 1);
  const a3 = a2 + f64x2.extract_lane(rise23, 0);
  const a4 = a3 + f64x2.extract_lane(rise23, 1);
  const before01 = f64x2(a, a1);
  const before23 = f64x2(a2, a3);
  const l01 = f64x2.div(hf01, before01);
  const l23 = f64x2.div(hf23, before23);
  v128.store(d, f64x2.mul(v128.load(d), f64x2.div(before01, f64x2(a1, a2))));
  v128.store(d, f64x2.mul(v128.load(d, 16), f64x2.div(before23, f64x2(a3, a4))), 16);

  const l0 = f64x2.splat(f64x2.extract_lane(l01, 0));
  const l1 = f64x2.splat(f64x2.extract_lane(l01, 1));
  const l2 = f64x2.splat(f64x2.extract_lane(l23, 0));
  const l3 = f64x2.splat(f64x2.extract_lane(l23, 1));
  const v0 = f64x2.splat(f64x2.extract_lane(v01, 0));
  const v1 = f64x2.splat(f64x2.extract_lane(v01, 1));
  const v2 = f64x2.splat(f64x2.extract_lane(v23, 0));
  const v3 = f64x2.splat(f64x2.extract_lane(v23, 1));
  if (skipsZeros) {
    for (; k < kEnd - 32; u += 64, k += 16) {
      const gain = inline.always(turn(u + 16, inline.always(turn(u, v128.load(k), l0, v0)), l1, v1));
      v128.store(k, inline.always(turn(u + 48, inline.always(turn(u + 32, gain, l2, v2)), l3, v3)));
    }
    const gain = inline.always(turnDiagonal(u + 16, v01, l1, v1));
    v128.store(k, inline.always(turn(u + 48, inline.always(turn(u + 32, gain, l2, v2)), l3, v3)));
    v128.store(k, inline.always(turnDiagonal(u + 112, v23, l3, v3)), 16);
    return a4;
  }
  // With k zero from the diagonal down, the loop keeps U's ones and zeros as they are and needs no edge case.
  v128.store(kEnd - 32, f64x2.splat(0));
  v128.store(kEnd - 16, f64x2.splat(0));
  do {
    let gain = v128.load(k);
    const t0 = v128.load(u);
    v128.store(u, f64x2.sub(t0, f64x2.mul(l0, gain)));
    gain = f64x2.add(gain, f64x2.mul(t0, v0));
    const t1 = v128.load(u, 16);
    v128.store(u, f64x2.sub(t1, f64x2.mul(l1, gain)), 16);
    gain = f64x2.add(gain, f64x2.mul(t1, v1));
    const t2 = v128.load(u, 32);
    v128.store(u, f64x2.sub(t2, f64x2.mul(l2, gain)), 32);
    gain = f64x2.add(gain, f64x2.mul(t2, v2));
    const t3 = v128.load(u, 48);
    v128.store(u, f64x2.sub(t3, f64x2.mul(l3, gain)), 48);
    v128.store(k, f64x2.add(gain, f64x2.mul(t3, v3)));
    u += 64;
    k += 16;
  } while (k < kEnd);
  return a4;
}

/** The same for a last panel of which only two columns are in use. */
function absorbHalf(u: usize, k: usize, kLast: usize, d: usize, f: usize, h: f64, a: f64): f64 {
  const hf01 = f64x2.mul(f64x2.splat(h), v128.load(f));
  const v01 = f64x2.mul(v128.load(d), v128.load(f));
  const rise01 = f64x2.mul(hf01, v01);
  const a1 = a + f64x2.extract_lane(rise01, 0);
  const a2 = a1 + f64x2.extract_lane(rise01, 1);
  const before01 = f64x2(a, a1);
  const l01 = f64x2.div(hf01, before01);
  v128.store(d, f64x2.mul(v128.load(d), f64x2.div(before01, f64x2(a1, a2))));
  const l0 = f64x2.splat(f64x2.extract_lane(l01, 0));
  const l1 = f64x2.splat(f64x2.extract_lane(l01, 1));
  const v0 = f64x2.splat(f64x2.extract_lane(v01, 0));
  const v1 = f64x2.splat(f64x2.extract_lane(v01, 1));
  for (; k < kLast; u += 64, k += 16) {
    v128.store(k, inline.always(turn(u + 16, inline.always(turn(u, v128.load(k), l0, v0)), l1, v1)));
  }
  v128.store(k, inline.always(turnDiagonal(u + 16, v01, l1, v1)));
  v128.store(k, f64x2.splat(0), 16);
  return a2;
}

function weighed(d: usize, f: usize): v128 {
  return f64x2.mul(f64x2.mul(v128.load(d), v128.load(f)), v128.load(f));
}

/** Stores f = Uᵀx over so many pairs of columns, and returns xᵀA⁻¹x = Σ D·f². */
export function measurePairs(pairs: usize, d: usize, f: usize, u: usize, x: usize): f64 {
  let total = f64x2.splat(0);
  let bytes: usize = 32;
  for (; bytes <= pairs << 4; bytes += 32) {
    inline.always(measurePanel(u, x, x + bytes, f));
    total = f64x2.add(total, f64x2.add(inline.always(weighed(d, f)), inline.always(weighed(d + 16, f + 16))));
    u += bytes << 2;
    d += 32;
    f += 32;
  }
  if (pairs & 1) {
    inline.always(measureHalf(u, x, x + bytes - 32, f));
    total = f64x2.add(total, inline.always(weighed(d, f)));
  }
  return f64x2.extract_lane(total, 0) + f64x2.extract_lane(total, 1);
}

/** A += h·xxᵀ for the x last measured. Leaves the old A⁻¹x in k, and returns 1 + h·xᵀA⁻¹x. */
export function absorbPairs(pairs: usize, d: usize, f: usize, u: usize, k: usize, h: f64): f64 {
  let a: f64 = 1;
  let bytes: usize = 32;
  for (; bytes <= pairs << 4; bytes += 32) {
    a = inline.always(absorbPanel(u, k, k + bytes, d, f, h, a, true));
    u += bytes << 2;
    d += 32;
    f += 32;
  }
  return pairs & 1 ? inline.always(absorbHalf(u, k, k + bytes - 32, d, f, h, a)) : a;
}

/** Both of the above over whole panels, but for one whose `x` or `k` is 0. Each panel is updated while it is still in the cache. */
export function updatePanels(panels: usize, d: usize, f: usize, u: usize, x: usize, k: usize, h: f64): f64 {
  let a: f64 = 1;
  for (let bytes: usize = 32; bytes <= panels << 5; bytes += 32) {
    if (x) inline.always(measurePanel(u, x, x + bytes, f));
    if (k) a = inline.always(absorbPanel(u, k, k + bytes, d, f, h, a, false));
    u += bytes << 2;
    d += 32;
    f += 32;
  }
  return a;
}
