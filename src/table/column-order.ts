import { COUNT } from "../core/check.js";
import { type Fields, flag, number } from "../core/fields.js";

/** How each of a column's values follows from the one before it. A category is given as its hash. */
export class ColumnOrder {
  values = 0;
  changes = 0;
  rises = 0;
  /** The length of the present run of equal values, and of the longest. */
  run = 0;
  longestRun = 0;
  hasFractions = false;
  /** The one field that is a row's cell. `absorb` leaves it behind. */
  last = 0;

  fields(): Fields<ColumnOrder> {
    const count = number(COUNT);
    return {
      values: count,
      changes: count,
      rises: count,
      run: count,
      longestRun: count,
      hasFractions: flag(),
      last: number(),
    };
  }

  /** The changes that went against the usual direction. */
  get reversals(): number {
    return Math.min(this.rises, this.changes - this.rises);
  }

  add(value: number): void {
    this.values++;
    // Sums, since a branch on the values would be mispredicted.
    const change = Number(value !== this.last) * Number(this.run > 0);
    this.changes += change;
    this.rises += change * Number(value > this.last);
    this.run *= 1 - change;
    if (++this.run > this.longestRun) this.longestRun = this.run;
    this.hasFractions ||= !Number.isInteger(value);
    this.last = value;
  }

  absorb(other: ColumnOrder, share: number): void {
    for (const field of ["values", "changes", "rises"] as const) this[field] += Math.ceil(share * other[field]);
    this.longestRun = Math.max(this.longestRun, other.longestRun);
    this.hasFractions ||= other.hasFractions;
  }
}
