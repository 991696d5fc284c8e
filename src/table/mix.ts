import { mixBits } from "../core/hash.js";

/** A number in [0, 1) that looks random and depends only on two 32-bit integers. */
export function mix(value: number, salt: number): number {
  return mixBits(value + Math.imul(salt + 1, 0x9e3779b9)) / 2 ** 32;
}
