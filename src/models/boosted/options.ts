import { COUNT, checkNumber, type Range } from "../../core/check.js";
import { ADAPTIVE_OPTIONS, type AdaptiveOptions } from "../../features/options.js";
import type { Ensemble } from "../../filter/ensemble.js";
import type { Declared } from "../../trees/cells.js";

export interface BoostedOptions extends AdaptiveOptions {
  /**
   * How many of your rows the model keeps, in memory and in its saved file: the latest ones, or with `drift: false` an
   * even sample of all. A frozen model keeps none. Default: 16,384.
   */
  maxRows?: number;
}

export const BOOSTED_OPTIONS: readonly (keyof BoostedOptions)[] = [...ADAPTIVE_OPTIONS, "maxRows"];

export interface Settings extends Declared {
  readonly drift: boolean;
  readonly maxRows: number;
}

const ROWS: Range = {
  holds: (rows) => COUNT.holds(rows) && rows >= 32 && rows <= 1e6,
  words: "a whole number from 32 to 1000000",
};

/** The trees read a row as the adaptive model under them does. */
export function settingsOf({ encoder }: Ensemble, maxRows = 16_384): Settings {
  const { drift, text, categorical } = encoder.options;
  return { drift, text, categorical, maxRows: checkNumber("maxRows", maxRows, ROWS) };
}
