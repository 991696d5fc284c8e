/** Metrics of a predicted distribution. A young model's unbounded answer says that it does not know, and is not scored. */
import { checkNumber, checkOptions, checkTarget, FRACTION, refuse } from "../core/check.js";
import { centralRange, checkQuantiles, isDistribution } from "../core/distribution.js";
import type { Label } from "../core/labels.js";
import type { Snapshot, State } from "../core/state.js";
import type { Prediction } from "./metric.js";
import { MeanMetric } from "./sums.js";

const USUAL_LEVEL = 0.9;
const USUAL_QUANTILES: readonly number[] = [0.05, 0.25, 0.5, 0.75, 0.95];

function isNumbers(value: unknown, count: number): value is readonly number[] {
  if (!Array.isArray(value) || value.length !== count) return false;
  for (const item of value) if (typeof item !== "number" || Number.isNaN(item)) return false;
  return true;
}

/**
 * The mean pinball loss of some quantiles. The quantile p pays p for each unit that the target lies above it, and
 * 1 − p for each unit below, so the true quantile pays least. A plain number stands for every quantile.
 *
 * @example
 * ```ts
 * import { Pinball } from "online-newton";
 *
 * const loss = new Pinball({ quantiles: [0.1, 0.9] });
 * loss.update(30, [10, 20]);
 * console.log(String(loss)); // Pinball(0.1, 0.9): 5.5
 * ```
 * @see Koenker and Bassett (1978), Regression Quantiles
 */
export class Pinball extends MeanMetric {
  static readonly kind = "Pinball";
  /** @internal */
  static readonly isBuiltIn = true;
  readonly name: string;
  readonly needs = "distribution";
  /** @internal */
  override readonly takesNumbers = true;
  readonly quantiles: readonly number[];

  /** `quantiles` are 0.05, 0.25, 0.5, 0.75 and 0.95 by default. */
  constructor(options: { readonly quantiles?: readonly number[] } = {}) {
    super();
    const { quantiles = USUAL_QUANTILES } = checkOptions("Pinball", options, ["quantiles"]);
    this.quantiles = checkQuantiles("quantiles", quantiles);
    this.name = String(quantiles) === String(USUAL_QUANTILES) ? "Pinball" : `Pinball(${quantiles.join(", ")})`;
  }

  /** @internal */
  override kept(prediction: Prediction): readonly number[] {
    const { quantiles } = this;
    let values: unknown = prediction;
    if (isDistribution(prediction)) values = quantiles.map((p) => prediction.quantile(p));
    else if (Number.isFinite(prediction)) values = quantiles.map(() => prediction);
    if (isNumbers(values, quantiles.length)) return [...values];
    return refuse("The prediction", prediction, "a distribution, a number, or a list with a number for each quantile");
  }

  protected add(y: Label, prediction: Prediction, weight: number): void {
    checkTarget(y);
    const { quantiles } = this;
    const loss = this.kept(prediction).reduce((sum, value, i) => {
      const miss = (y as number) - value;
      return sum + (miss * (miss > 0 ? quantiles[i] : quantiles[i] - 1)) / quantiles.length;
    }, 0);
    if (Number.isFinite(loss)) this.include(loss, weight);
  }

  override snapshot(): Snapshot {
    return { kind: Pinball.kind, state: { sums: this.sums, quantiles: this.quantiles } };
  }

  static restore(state: State): Pinball {
    return new Pinball({ quantiles: state.list("quantiles") as number[] }).restored(state);
  }
}

/**
 * The share of targets that lie within their central interval, ends included.
 *
 * @example
 * ```ts
 * import { Coverage } from "online-newton";
 *
 * const coverage = new Coverage();
 * for (const y of [1, 2, 3, 9]) coverage.update(y, [1, 5]);
 * console.log(String(coverage)); // Coverage: 75.00%
 * ```
 */
export class Coverage extends MeanMetric {
  static readonly kind = "Coverage";
  /** @internal */
  static readonly isBuiltIn = true;
  readonly name: string;
  readonly needs = "distribution";
  override readonly percent = true;
  readonly level: number;

  /** `level` chooses the interval of a distribution, and is 0.9 by default. */
  constructor(options: { readonly level?: number } = {}) {
    super();
    const { level = USUAL_LEVEL } = checkOptions("Coverage", options, ["level"]);
    this.level = checkNumber("level", level, FRACTION);
    this.name = level === USUAL_LEVEL ? "Coverage" : `Coverage(${level})`;
  }

  /** @internal Whether no interval has been scored. */
  get isEmpty(): boolean {
    return this.sums[0] === 0;
  }

  /** @internal */
  override kept(prediction: Prediction): readonly number[] {
    const bounds = isDistribution(prediction) ? centralRange(prediction, this.level) : prediction;
    if (isNumbers(bounds, 2) && bounds[0] <= bounds[1]) return [...bounds];
    return refuse("The prediction", prediction, "a distribution, or an interval [low, high]");
  }

  /** @internal `update` for a valid target. Bounds that are NaN stand for no interval. */
  addBounds(y: number, low: number, high: number, weight: number): void {
    if (Number.isFinite(low) && Number.isFinite(high)) this.include(Number(low <= y && y <= high), weight);
  }

  protected add(y: Label, prediction: Prediction, weight: number): void {
    checkTarget(y);
    const [low, high] = this.kept(prediction);
    this.addBounds(y as number, low, high, weight);
  }

  override snapshot(): Snapshot {
    return { kind: Coverage.kind, state: { sums: this.sums, level: this.level } };
  }

  static restore(state: State): Coverage {
    const coverage = new Coverage({ level: state.number("level") }).restored(state);
    state.expect("sums", coverage.get() <= 1, "a weight and a share");
    return coverage;
  }
}
