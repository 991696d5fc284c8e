import { COUNT, checkNumber, type Range } from "../../core/check.js";
import { ADAPTIVE_OPTIONS, type AdaptiveOptions } from "../../features/options.js";

export interface BoostedOptions extends AdaptiveOptions {
  /**
   * How many of your rows the model keeps, in memory and in its saved file: the latest ones, or with `drift: false` an
   * even sample of all. A frozen model keeps none. Default: 16,384.
   */
  maxRows?: number;
}

export const BOOSTED_OPTIONS: readonly (keyof BoostedOptions)[] = [...ADAPTIVE_OPTIONS, "maxRows"];

const ROWS: Range = {
  holds: (rows) => COUNT.holds(rows) && rows >= 32 && rows <= 1e6,
  words: "a whole number from 32 to 1000000",
};

export function checkMaxRows(maxRows = 16_384): number {
  return checkNumber("maxRows", maxRows, ROWS);
}
