import { type Contents, Curvature } from "../curvature.js";
import type { Gradient } from "../gradient.js";

/**
 * Brings a matrix back, bit for bit, after a step whose projection failed.
 *
 * The matrix has changed by the time a step is known to leave the domain, and copying it before every step would
 * cost as much as the step. So this keeps an older copy and the gradients since. It copies again once they take as
 * much room as the matrix, which comes to O(d) a step.
 */
export class Journal {
  private readonly eps: number;
  private readonly forgetting: number;
  private copy: Contents;
  /** For each step: the matrix's size, the number of slopes, and each one's slot and value. */
  private entries: number[] = [];

  constructor(curvature: Curvature) {
    this.eps = curvature.eps;
    this.forgetting = curvature.forgetting;
    this.copy = curvature.contents();
  }

  /** Notes a step that succeeded. */
  record({ count, slots, values }: Gradient, curvature: Curvature): void {
    const { entries } = this;
    const { size } = curvature;
    entries.push(size, count);
    for (let i = 0; i < count; i++) entries.push(slots[i], values[i]);
    if (entries.length < size * (size / 2 + 16)) return;
    this.copy = curvature.contents();
    this.entries = [];
  }

  /** The matrix as it was after the last step that succeeded. */
  rebuild(): Curvature {
    const { entries } = this;
    const curvature = new Curvature(this.eps, this.forgetting);
    curvature.fill(this.copy);
    for (let at = 0; at < entries.length; ) {
      const size = entries[at++];
      const count = entries[at++];
      const gradient = { count, slots: new Int32Array(count), values: new Float64Array(count) };
      for (let i = 0; i < count; i++) {
        gradient.slots[i] = entries[at++];
        gradient.values[i] = entries[at++];
      }
      curvature.step(new Float64Array(size), gradient, size, 0);
    }
    return curvature;
  }
}
