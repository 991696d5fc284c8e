import { checkWeight, refuse } from "../core/check.js";
import type { Distribution } from "../core/distribution.js";
import { InputError, quote } from "../core/errors.js";
import { asBoolean, checkLabel, type Label, likeliest, probabilityOf, sameLabel } from "../core/labels.js";
import { type RunningScore, updatePlainly } from "../core/scoreboard.js";
import type { Scores } from "../core/scores.js";
import { cannotSave, type Saveable, type Snapshot } from "../core/state.js";
import { withThousands } from "../core/words.js";
import type { Outcomes } from "./outcomes.js";

/** What a metric scores: a class, a number, each class's probability, or a distribution or some of its quantiles. */
export type Prediction = Label | ReadonlyMap<Label, number> | Distribution | readonly number[];

/** Rounds a tie to the even digit, as Python does and `toFixed` does not. Only odd eighths are exact ties. */
function twoPlaces(value: number): string {
  return (Math.abs(8 * value) % 2 === 1 ? (2 * Math.round(50 * value)) / 100 : value).toFixed(2);
}

/** A running score of predictions. This class validates the weight and prints; a subclass computes. */
export abstract class Metric implements RunningScore, Saveable {
  abstract readonly name: string;
  /** What it scores: a classifier's "label" or "probabilities", or a regressor's "number" or "distribution". */
  abstract readonly needs: "label" | "probabilities" | "number" | "distribution";
  /** Whether it prints as a percentage. */
  readonly percent: boolean = false;

  /** @internal */
  readonly isBuiltIn: boolean = Object.hasOwn(this.constructor, "isBuiltIn");

  /** @internal */
  declare readonly takesNumbers?: boolean;

  /** Scores one prediction. If it throws, the metric is as it was. */
  update(y: Label, prediction: Prediction, weight = 1): void {
    checkWeight(weight);
    this.add(y, prediction, weight);
  }

  /** @internal `update` with a weight of 1, for a valid label. The library's metrics do it without a Map. */
  updateFrom(y: Label, scores: Scores): void {
    updatePlainly(this, y, scores);
  }

  /** @internal `updateFrom` for each row of a block, if the metric names no positive class. */
  updateMany?(outcomes: Outcomes): void;

  /** @internal Refuses a valid label that this metric could not score. */
  checkClass(_y: Label): void {}

  /** @internal As much of a valid prediction as it needs to score it later, which the caller can no longer change. */
  kept?(prediction: Prediction): Prediction;

  abstract get(): number;

  /** Forgets every prediction. */
  abstract reset(): void;

  /** The value as it is printed. */
  format(): string {
    const value = this.get();
    if (this.percent) return `${twoPlaces(100 * value)}%`;
    const size = Math.abs(value);
    if (size > 0 && (size < 1e-4 || size >= 1e12)) return value.toExponential(4);
    return withThousands(Number(value.toFixed(6)));
  }

  toString(): string {
    return `${this.name}: ${this.format()}`;
  }

  snapshot(): Snapshot {
    return cannotSave("metric");
  }

  protected abstract add(y: Label, prediction: Prediction, weight: number): void;
}

export function predictedLabel(prediction: Prediction): Label {
  if (prediction instanceof Map) prediction.forEach(checkProbability);
  const label = prediction instanceof Map ? likeliest(prediction) : prediction;
  const fits = typeof label === "boolean" || typeof label === "string" || Number.isFinite(label);
  return fits ? label : refuse("The prediction", prediction, "a label or a Map of probabilities");
}

/** Whether a label is the positive class: `positive` if one is named, else true, 1 or yes. */
export function isPositive(metric: string, label: Label, positive: Label | undefined): boolean {
  if (typeof label === "boolean" && positive === undefined) return label;
  checkLabel(label);
  const answer = positive === undefined ? asBoolean(label) : sameLabel(label, positive);
  if (answer !== undefined) return answer;
  throw new InputError(
    `${metric} scores one class against the rest, and the label ${quote(label)} is not true/false, 1/0, 1/-1 or ` +
      `yes/no. Name that class: new ${metric}({ positive: … }).`,
    { code: "not-binary" },
  );
}

export function checkProbability(probability: unknown): number {
  if (typeof probability === "number" && probability >= 0 && probability <= 1) return probability;
  return refuse("The prediction", probability, "a probability or a Map of probabilities");
}

/** The positive class's entry in a Map of probabilities. Anything else is taken to be that entry already. */
export function positiveScore(prediction: Prediction, positive: Label | undefined): unknown {
  return prediction instanceof Map ? probabilityOf(prediction, positive ?? true) : prediction;
}
