/** Portable. `Math.exp` and `Math.log` differ between engines in the last bit, and WebAssembly has neither. */
import { exponentOf, powerOfTwo, toFloat, wholeOf } from "./platform.js";

/** ln 2 in two parts, of which the first times an exponent is exact. */
const LN2_HIGH = 0.6931471803691238;
const LN2_LOW = 1.9082149292705877e-10;
/** Past this, eˣ would leave the normal doubles. */
const LARGEST_POWER: number = 700;

export function atMost(value: number, high: number): number {
  return value > high ? high : value;
}

export function clamp(value: number, low: number, high: number): number {
  return value < low ? low : value > high ? high : value;
}

/** eˣ = 2ᵏ·eʳ with |r| ≤ ½·ln 2, and Taylor's series for eʳ, to about 1e-15. */
export function exp(power: number): number {
  const x = clamp(power, -LARGEST_POWER, LARGEST_POWER);
  const k = Math.floor(x * Math.LOG2E + 0.5);
  const r = x - k * LN2_HIGH - k * LN2_LOW;
  const r2 = r * r;
  const r4 = r2 * r2;
  // In Estrin's groups, which a processor works on side by side.
  const low = 1 + r + r2 * (0.5 + r * (1 / toFloat(6)));
  const middle = 1 / toFloat(24) + r * (1 / toFloat(120)) + r2 * (1 / toFloat(720) + r * (1 / toFloat(5040)));
  const high =
    1 / toFloat(40320) +
    r * (1 / toFloat(362880)) +
    r2 * (1 / toFloat(3628800) + r * (1 / toFloat(39916800))) +
    r4 * (1 / toFloat(479001600));
  return (low + r4 * (middle + r4 * high)) * powerOfTwo(wholeOf(k));
}

/** ln x = k·ln 2 + 2·artanh(s), where x = 2ᵏ·(1 + s)/(1 − s) and |s| < 0.18. It takes x as at least 1e-300. */
export function log(value: number): number {
  const x = value > 1e-300 ? value : 1e-300;
  const k = exponentOf(x * Math.SQRT2);
  const fraction = x * powerOfTwo(-k);
  const s = (fraction - 1) / (fraction + 1);
  const s2 = s * s;
  const s4 = s2 * s2;
  const low = 1 + s2 * (1 / toFloat(3)) + s4 * (1 / toFloat(5) + s2 * (1 / toFloat(7)));
  const high =
    1 / toFloat(9) + s2 * (1 / toFloat(11)) + s4 * (1 / toFloat(13) + s2 * (1 / toFloat(15)) + s4 * (1 / toFloat(17)));
  return toFloat(k) * Math.LN2 + 2 * s * (low + s4 * s4 * high);
}
