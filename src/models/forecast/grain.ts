import { type Fields, flag, type Stored } from "../../core/fields.js";

/** Smoothers come near the mean λ of a count, and the median of a Poisson count is about ⌊λ + 1/3⌋. */
const SKEW = 1 / 3;
/** How many values it takes to know that a series seldom changes. */
const FEWEST = 6;

/** Knows a series of whole numbers, which cannot change by less than 1 however long it has stood still. */
export class Grain implements Stored {
  isWhole = true;

  fields(): Fields<Grain> {
    return { isWhole: flag() };
  }

  /** The least change that the series can make. */
  get size(): number {
    return Number(this.isWhole);
  }

  update(value: number): void {
    this.isWhole &&= Number.isInteger(value);
  }

  /**
   * A median of whole numbers is one of them.
   * That matters where their mean change, `movement` over `count` values, is under 1.
   */
  round(median: number, movement: number, count: number): number {
    return count >= FEWEST && movement < this.size ? Math.floor(median + SKEW) : median;
  }
}
