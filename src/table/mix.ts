/** A number in [0, 1) that looks random and depends only on two 32-bit integers, by MurmurHash3's final mix. */
export function mix(value: number, salt: number): number {
  let bits = value + Math.imul(salt + 1, 0x9e3779b9);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}
