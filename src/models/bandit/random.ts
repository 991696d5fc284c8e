/** MurmurHash3's finalizer: each bit of the result depends on all 32 of the argument. Saved files rely on it. */
export function scramble(bits: number): number {
  const once = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}

/** The seed's draw of this number, above 0 and below 1. Counting, unlike a state that steps, keeps seeds' draws apart. */
export function uniform(seed: number, draw: number): number {
  let bits = 0;
  for (const word of [seed, seed / 2 ** 32, draw / 2 ** 32, draw]) bits = scramble((bits + 0x9e3779b9) ^ word);
  return (bits + 0.5) / 2 ** 32;
}
