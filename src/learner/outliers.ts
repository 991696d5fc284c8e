import { UNSIGNED } from "../core/check.js";
import { type Fields, number, type Stored } from "../core/fields.js";
import { BOUND, believe, errorUnit, OUTLIER_RECORD, RUN } from "../step/outliers.js";

const record = /* @__PURE__ */ new Float64Array(OUTLIER_RECORD);

/** The outlier rule of step/outliers.ts, for a model that has no arena. */
export class Outliers implements Stored {
  /** An error up to this size is believed, however small the expected one. */
  bound = 0;
  /** How many targets in a row have been outliers: positive if above the prediction, negative if below. */
  run = 0;

  /** The share of an error to believe. The size to expect was learned from `count` errors. */
  believe(error: number, expected: number, count: number): number {
    [record[BOUND], record[RUN]] = [this.bound, this.run];
    const belief = believe(record, 0, error, expected, count);
    [this.bound, this.run] = [record[BOUND], record[RUN]];
    return belief;
  }

  /** The size of error in which to weigh rows, given the recent one. */
  unit(recent: number): number {
    record[BOUND] = this.bound;
    return errorUnit(record, 0, recent);
  }

  fields(): Fields<Outliers> {
    return { bound: number(UNSIGNED), run: number() };
  }
}
