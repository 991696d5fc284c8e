import { refuse } from "./check.js";
import type { Distribution } from "./distribution.js";
import { InputError } from "./errors.js";
import type { Label } from "./labels.js";
import type { Row } from "./row.js";
import type { Scores } from "./scores.js";

/** A `Metric`, as far as a model needs to know it. */
export interface RunningScore {
  readonly name: string;
  readonly needs: "label" | "probabilities" | "number" | "distribution";
  update(y: Label, prediction: Label | ReadonlyMap<Label, number> | Distribution, weight?: number): void;
  /** @internal Whether a plain number will do where it `needs` a distribution. */
  readonly takesNumbers?: boolean;
  /** @internal Whether its class is one of the library's own, whose shortcuts no subclass has undercut. */
  readonly isBuiltIn: boolean;
  /** @internal `update` with a weight of 1, for a valid label. */
  updateFrom(y: Label, scores: Scores): void;
  /** @internal Refuses a valid label that this metric could not score. */
  checkClass(y: Label): void;
}

interface Foreseer {
  foresee(row: Row, metrics: readonly RunningScore[]): Distribution | undefined;
}

export function scoresClasses({ needs }: RunningScore): boolean {
  return needs === "label" || needs === "probabilities";
}

/** What a metric scores of a model's answer. */
export function predictionFor({ needs }: RunningScore, scores: Scores): Parameters<RunningScore["update"]>[1] {
  if (needs === "distribution") return scores.distribution ?? scores.value;
  return needs === "probabilities" ? scores.toMap() : (scores.prediction as Label);
}

/** `updateFrom` by way of `update`. */
export function updatePlainly(metric: RunningScore, y: Label, scores: Scores): void {
  metric.update(y, predictionFor(metric, scores));
}

/** The metrics of one model. */
export class Scoreboard {
  readonly needsProbabilities: boolean;
  private readonly needsDistribution: boolean;
  /** For each metric, whether it is of a user's class, and so is given its rows through `update`. */
  private readonly extended: readonly boolean[];

  constructor(
    readonly metrics: readonly RunningScore[],
    readonly classifies: boolean,
  ) {
    for (const metric of metrics) {
      if (typeof metric?.updateFrom !== "function") refuse("A metric", metric, "a metric, such as new F1()");
      if (scoresClasses(metric) === classifies) continue;
      const [scores, other] = classifies ? ["regressors", "classifier"] : ["classifiers", "regressor"];
      throw new InputError(`The metric ${metric.name} scores ${scores}, and this model is a ${other}.`, {
        code: "wrong-metric",
      });
    }
    this.needsProbabilities = metrics.some((metric) => metric.needs === "probabilities");
    this.needsDistribution = metrics.some((metric) => metric.needs === "distribution");
    this.extended = metrics.map((metric) => !metric.isBuiltIn);
  }

  /** Refuses a valid label that one of the metrics could not score. */
  check(y: Label): void {
    // Every metric takes a boolean, and a regressor's takes any target.
    if (typeof y === "boolean" || !this.classifies) return;
    for (let i = 0; i < this.metrics.length; i++) if (!this.extended[i]) this.metrics[i].checkClass(y);
  }

  /** Call it before a row is learned. It puts the row's distribution into `scores`, if a metric needs that. */
  foresee(model: object, row: Row, scores: Scores): void {
    // Only a regressor's metrics need one.
    if (this.needsDistribution) scores.distribution = (model as Foreseer).foresee(row, this.metrics);
  }

  /** As in River, sample weights steer learning only, and a model that knew no class yet is not scored: false. */
  add(y: Label, scores: Scores): boolean {
    if (this.classifies && scores.label === undefined) return false;
    const { metrics, extended } = this;
    for (let i = 0; i < metrics.length; i++) {
      if (extended[i]) updatePlainly(metrics[i], y, scores);
      else metrics[i].updateFrom(y, scores);
    }
    return true;
  }
}
