/** The most cells that a cache holds, and the most bytes in each. */
const MOST_CELLS = 1 << 14;
const LONGEST = 128;

/** The four bytes at `at`, without those from `end` on. */
function fourAt(view: DataView, at: number, end: number): number {
  const four = view.getInt32(at, true);
  return end - at < 4 ? four << (8 * (4 - (end - at))) : four;
}

function hashOf(view: DataView, start: number, end: number): number {
  let hash = end - start;
  for (let at = start; at < end; at += 4) {
    hash = Math.imul(hash ^ fourAt(view, at, end), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return Math.imul(hash, 0x2c1b3c6d) >>> 8;
}

/** The values of a column's cells by their bytes, so that a cell that repeats becomes a string only once. */
export class CellCache {
  values: Float64Array = new Float64Array(0);
  /** Open addressing. A slot holds 0, or one more than an offset in `keys`. */
  private slots: Int32Array = new Int32Array(1);
  /** For each cell its hash, its index in `values`, its length, and its bytes by fours. */
  private keys: Int32Array = new Int32Array(0);
  private used = 0;
  private size = 0;

  /** The cell's index in `values`, or -1. */
  find(view: DataView, start: number, end: number): number {
    const { slots, keys } = this;
    const mask = slots.length - 1;
    const hash = hashOf(view, start, end);
    for (let slot = hash & mask; slots[slot] !== 0; slot = (slot + 1) & mask) {
      const key = slots[slot] - 1;
      if (keys[key] !== hash || keys[key + 2] !== end - start) continue;
      let at = start;
      for (let i = key + 3; at < end && keys[i] === fourAt(view, at, end); i++) at += 4;
      if (at >= end) return keys[key + 1];
    }
    return -1;
  }

  /** Holds a cell that `find` did not find, if there is room. */
  add(view: DataView, start: number, end: number, value: number): void {
    if (this.size === MOST_CELLS || end - start > LONGEST) return;
    if (this.size === this.values.length) this.grow();
    const needed = this.used + 4 + ((end - start) >> 2);
    if (needed > this.keys.length) {
      const keys = new Int32Array(2 * needed);
      keys.set(this.keys);
      this.keys = keys;
    }
    const key = this.used;
    this.keys.set([hashOf(view, start, end), this.size, end - start], key);
    this.used += 3;
    for (let at = start; at < end; at += 4) this.keys[this.used++] = fourAt(view, at, end);
    this.values[this.size++] = value;
    this.place(key);
  }

  private grow(): void {
    const { values, slots } = this;
    this.values = new Float64Array(Math.max(4, 2 * values.length));
    this.values.set(values);
    this.slots = new Int32Array(4 * this.values.length);
    for (const slot of slots) if (slot !== 0) this.place(slot - 1);
  }

  private place(key: number): void {
    const mask = this.slots.length - 1;
    let slot = this.keys[key] & mask;
    while (this.slots[slot] !== 0) slot = (slot + 1) & mask;
    this.slots[slot] = key + 1;
  }
}
