/**
 * Portable. The entry points of Newton's kernel, on a factored inverse at `d`, `f` and `u`. Fractions travel through
 * memory, because an engine may allocate to pass one.
 */
import { MAX_MAGNITUDE } from "../core/magnitudes.js";
import { SCALAR } from "./panels.js";
import { addScaled, type int, type Memory, measureAndAbsorb } from "./platform.js";

/**
 * Stores f = Uᵀx, unless `x` is 0. Then does A += h·xxᵀ for the x last measured, unless `k` is 0, with h in the scalar.
 * That leaves the old A⁻¹x in k, and 1 + h·xᵀA⁻¹x in the scalar.
 */
export function update(m: Memory, panels: int, d: int, f: int, u: int, x: int, k: int): void {
  m[SCALAR] = measureAndAbsorb(m, panels, d, f, u, x, k, m[SCALAR]);
}

/** A += xxᵀ and w −= rate·A⁻¹x, with the rate in the scalar. Refuses an x or w that is NaN or too large. */
export function descend(m: Memory, panels: int, d: int, f: int, u: int, x: int, k: int, w: int): boolean {
  for (let i = 0; i < 4 * panels; i++) if (!(Math.abs(m[x + i]) + Math.abs(m[w + i]) <= MAX_MAGNITUDE)) return false;
  addScaled(m, panels, w, k, -m[SCALAR] / measureAndAbsorb(m, panels, d, f, u, x, k, 1));
  return true;
}
