import { COUNT } from "../../core/check.js";
import { type Fields, number, type Stored } from "../../core/fields.js";

/** How many widths of the envelope a value may stand outside it: more while it rests on few values. */
const reachAfter = (count: number): number => 2 + 400 / count ** 2;

/**
 * The range of a series, against glitches. A value far outside it is cut back, but widens it all the same, so that a
 * new level is believed from its second value on, and a peak that returns each season from its second season.
 */
export class Envelope implements Stored {
  low = 0;
  high = 0;
  count = 0;

  /** The range closes in on the series over about `memory` rows. */
  constructor(private readonly memory: number) {}

  fields(): Fields<Envelope> {
    return { low: number(), high: number(), count: number(COUNT) };
  }

  limit(value: number): number {
    const { low, high } = this;
    const rate = this.count === 0 ? 1 : 1 / this.memory;
    this.low = Math.min(value, low + rate * (value - low));
    this.high = Math.max(value, high + rate * (value - high));
    if (this.count++ < 3 || high === low) return value;
    const reach = reachAfter(this.count) * (high - low);
    return Math.max(low - reach, Math.min(high + reach, value));
  }
}
