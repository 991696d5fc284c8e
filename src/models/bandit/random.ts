import { mixBits } from "../../core/hash.js";

/** The seed's draw of this number, above 0 and below 1. Counting, unlike a state that steps, keeps seeds' draws apart. */
export function uniform(seed: number, draw: number): number {
  let bits = 0;
  for (const word of [seed, seed / 2 ** 32, draw / 2 ** 32, draw]) bits = mixBits((bits + 0x9e3779b9) ^ word);
  return (bits + 0.5) / 2 ** 32;
}
