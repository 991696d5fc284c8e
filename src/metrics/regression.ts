import { checkTarget, MAX_MAGNITUDE, refuse } from "../core/check.js";
import type { Label } from "../core/labels.js";
import type { Scores } from "../core/scores.js";
import type { State } from "../core/state.js";
import type { Prediction } from "./metric.js";
import { MeanMetric, SumsMetric } from "./sums.js";

function error(y: Label, prediction: Prediction): number {
  checkTarget(y);
  return errorOf(y, prediction);
}

function errorOf(y: Label, prediction: Prediction): number {
  if (typeof prediction === "number" && Math.abs(prediction) <= MAX_MAGNITUDE) return prediction - (y as number);
  return refuse("The prediction", prediction, "a number between -1e100 and 1e100");
}

/** The mean absolute error. */
export class MAE extends MeanMetric {
  static readonly kind = "MAE";
  /** @internal */
  static readonly isBuiltIn = true;
  readonly name = MAE.kind;
  readonly needs = "number";

  protected add(y: Label, prediction: Prediction, weight: number): void {
    this.include(Math.abs(error(y, prediction)), weight);
  }

  /** @internal */
  override updateFrom(y: Label, scores: Scores): void {
    this.include(Math.abs(errorOf(y, scores.value)), 1);
  }

  static restore(state: State): MAE {
    return new MAE().restored(state);
  }
}

/** The root of the mean squared error. */
export class RMSE extends MeanMetric {
  static readonly kind = "RMSE";
  /** @internal */
  static readonly isBuiltIn = true;
  readonly name = RMSE.kind;
  readonly needs = "number";

  override get(): number {
    return Math.sqrt(super.get());
  }

  protected add(y: Label, prediction: Prediction, weight: number): void {
    const miss = error(y, prediction);
    this.include(miss * miss, weight);
  }

  /** @internal */
  override updateFrom(y: Label, scores: Scores): void {
    const miss = errorOf(y, scores.value);
    this.include(miss * miss, 1);
  }

  static restore(state: State): RMSE {
    return new RMSE().restored(state);
  }
}

const WEIGHT = 0;
const MEAN = 1;
const VARIANCE = 2;
const SQUARED_ERROR = 3;

/** The share of the target's variance that the predictions explain. It is 0 while the target has none. */
export class R2 extends SumsMetric {
  static readonly kind = "R2";
  /** @internal */
  static readonly isBuiltIn = true;
  readonly name = R2.kind;
  readonly needs = "number";

  get(): number {
    return this.sums[VARIANCE] > 0 ? 1 - this.sums[SQUARED_ERROR] / this.sums[VARIANCE] : 0;
  }

  protected add(y: Label, prediction: Prediction, weight: number): void {
    this.include(y as number, error(y, prediction), weight);
  }

  /** @internal */
  override updateFrom(y: Label, scores: Scores): void {
    this.include(y as number, errorOf(y, scores.value), 1);
  }

  private include(y: number, miss: number, weight: number): void {
    if (weight === 0) return;
    const { sums } = this;
    sums[WEIGHT] += weight;
    const share = weight / sums[WEIGHT];
    const offset = y - sums[MEAN];
    sums[MEAN] += share * offset;
    sums[VARIANCE] += share * (offset * (y - sums[MEAN]) - sums[VARIANCE]);
    sums[SQUARED_ERROR] += share * (miss * miss - sums[SQUARED_ERROR]);
  }

  static restore(state: State): R2 {
    return new R2().restored(state, [MEAN, VARIANCE]);
  }
}
