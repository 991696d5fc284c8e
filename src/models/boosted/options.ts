import { COUNT, checkNumber, type Range } from "../../core/check.js";
import { ADAPTIVE_OPTIONS, type AdaptiveOptions } from "../../features/options.js";
import { Booster } from "../../trees/booster.js";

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

/** What makes the trees of a model with these options. */
export function boosterOf({ maxRows = 16_384 }: BoostedOptions): (drift: boolean, scores: number) => Booster {
  return (drift, scores) => new Booster(checkNumber("maxRows", maxRows, ROWS), drift, scores);
}
