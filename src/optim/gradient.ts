import { MAX_MAGNITUDE } from "../core/check.js";
import type { Row } from "../core/row.js";

/** A gradient on slots: for i below `count`, the weight in `slots[i]` has the slope `values[i]`. Others have none. */
export interface Gradient {
  readonly count: number;
  readonly slots: Int32Array;
  readonly values: Float64Array;
}

/** A gradient that is filled anew for each step. */
export class GradientBuffer implements Gradient {
  count = 0;
  slots: Int32Array = new Int32Array(16);
  values: Float64Array = new Float64Array(16);

  /** Takes a row's numbers, given the slot of each of its positions. */
  readRow(row: Row, located: readonly number[]): void {
    this.reserve(located.length);
    const { slots, values } = this;
    const given = row.values;
    let count = 0;
    for (let i = 0; i < located.length; i++) {
      const value = given[i];
      if (Number.isNaN(value)) continue;
      slots[count] = located[i];
      values[count++] = value;
    }
    this.count = count;
  }

  /** Takes an array whose positions are slots. False if it or the weights hold anything but ordinary numbers. */
  readArray(g: Float64Array, w: Float64Array): boolean {
    const count = g.length;
    this.reserve(count);
    const { slots, values } = this;
    for (let i = 0; i < count; i++) {
      const value = g[i];
      if (!(Math.abs(value) + Math.abs(w[i]) <= MAX_MAGNITUDE)) return false;
      slots[i] = i;
      values[i] = value;
    }
    this.count = count;
    return true;
  }

  private reserve(count: number): void {
    if (count <= this.slots.length) return;
    this.slots = new Int32Array(2 * count);
    this.values = new Float64Array(2 * count);
  }
}
