import { mixBits } from "../core/hash.js";

/** Seeded draws, so that a forest is the same on every run: a Weyl sequence through MurmurHash3's finalizer. */
export class Random {
  private state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed, 0x2c1b3c6d);
  }

  /** From 0 to below 1. */
  next(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    return (mixBits(this.state) >>> 2) / 2 ** 30;
  }

  /** Each number below `size` with probability `share`, ascending. */
  subset(size: number, share: number): Int32Array {
    const chosen = new Int32Array(size);
    let count = 0;
    for (let i = 0; i < size; i++) {
      chosen[count] = i;
      count += Number(this.next() < share);
    }
    return chosen.subarray(0, count);
  }
}
