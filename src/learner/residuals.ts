import type { Distribution } from "../core/distribution.js";
import { type Fields, numbers, type Stored } from "../core/fields.js";
import { addError, ERRORS, followLevel, LEVEL, residualsLength } from "../step/residuals.js";
import { ANY_NUMBER, ErrorDistribution, type Support } from "./distribution.js";

/** The distribution of past errors of step/residuals.ts, for a model that has no arena. */
export class Residuals implements Stored {
  record: Float64Array;

  /** `level` follows about `memory` errors. With two or more `knots`, the shape depends on the size of the prediction. */
  constructor(
    private readonly memory: number,
    private readonly knots = 0,
  ) {
    this.record = new Float64Array(residualsLength(knots));
  }

  get count(): number {
    return this.record[ERRORS];
  }

  /** The recent mean size of the errors, for a case of usual noise. */
  get level(): number {
    return this.record[LEVEL];
  }

  /**
   * Takes the error of a prediction that was made without its target, and the `scale` that was then expected of it.
   * `size` is what the error counts towards `level`: less if it is an outlier, or if its case is noisier than usual.
   */
  add(prediction: number, error: number, scale: number, size: number = Math.abs(error)): void {
    followLevel(this.record, 0, size, this.memory);
    addError(this.record, 0, this.knots, prediction, error, scale, 1);
  }

  distribution(mean: number, scale: number, support: Support = ANY_NUMBER): Distribution {
    return new ErrorDistribution().set(this.record, 0, this.knots, mean, scale, support);
  }

  fields(): Fields<Residuals> {
    return { record: numbers() };
  }
}
