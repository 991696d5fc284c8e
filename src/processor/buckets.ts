import { SIZE } from "../core/check.js";
import { type Fields, number, numbers, type Stored } from "../core/fields.js";

/**
 * Sums over equal stretches of an axis, such as time or the count of rows, in fixed memory. When the axis outgrows the
 * buckets, they either slide along it and forget its start, or widen to keep all of it.
 */
export class Buckets implements Stored {
  /** The number of the first bucket, which starts at `first * width`. */
  first = 0;
  sums: Float64Array;

  constructor(
    private readonly growth: "slide" | "widen",
    public width: number,
    private readonly count: number,
    private readonly columns: number,
  ) {
    this.sums = new Float64Array(count * columns);
  }

  add(position: number, column: number, amount: number): void {
    this.sums[this.reach(position) * this.columns + column] += amount;
  }

  /** The sums of the buckets up to the one that holds `position`, each after the place where its bucket starts. */
  upTo(position: number): number[][] {
    const { width, count, columns } = this;
    const last = Math.floor(position / width);
    const from = Math.max(0, last - count + 1);
    return Array.from({ length: last - from + 1 }, (_, i) => {
      const at = (from + i - this.first) * columns;
      return [(from + i) * width, ...Array.from({ length: columns }, (_, column) => this.sums[at + column] ?? 0)];
    });
  }

  totals(): number[] {
    const totals = new Array<number>(this.columns).fill(0);
    for (const [i, sum] of this.sums.entries()) totals[i % this.columns] += sum;
    return totals;
  }

  fields(): Fields<Buckets> {
    return { first: number(), width: number(SIZE), sums: numbers() };
  }

  /** The index of the bucket for `position`, once there is one. */
  private reach(position: number): number {
    const { sums, count, columns } = this;
    const index = Math.floor(position / this.width) - this.first;
    if (index >= 0 && index < count) return index;
    if (this.growth === "widen") {
      for (let i = 0; i < sums.length / 2; i++) {
        const from = 2 * i - (i % columns);
        sums[i] = sums[from] + sums[from + columns];
      }
      sums.fill(0, sums.length / 2);
      this.width *= 2;
      return this.reach(position);
    }
    // A clock that is set back beyond the first bucket starts them all again.
    const lost = index < 0 ? count : Math.min(index - count + 1, count);
    sums.copyWithin(0, lost * columns).fill(0, (count - lost) * columns);
    this.first += index - count + 1;
    return count - 1;
  }
}
