import { refuse } from "./check.js";
import { InputError } from "./errors.js";
import type { Label } from "./labels.js";
import type { Scores } from "./scores.js";

/** A `Metric`, as far as a model needs to know it. */
export interface RunningScore {
  readonly name: string;
  readonly needs: "label" | "probabilities" | "number";
  update(y: Label, prediction: Label | ReadonlyMap<Label, number>, weight?: number): void;
  /** @internal Whether its class is one of the library's own, whose shortcuts no subclass has undercut. */
  readonly isBuiltIn: boolean;
  /** @internal `update` with a weight of 1, for a valid label. */
  updateFrom(y: Label, scores: Scores): void;
  /** @internal Refuses a valid label that this metric could not score. */
  checkClass(y: Label): void;
}

/** `updateFrom` by way of `update`. */
export function updatePlainly(metric: RunningScore, y: Label, scores: Scores): void {
  metric.update(y, metric.needs === "probabilities" ? scores.toMap() : (scores.prediction as Label));
}

/** The metrics of one model. */
export class Scoreboard {
  readonly needsProbabilities: boolean;
  /** For each metric, whether it is of a user's class, and so is given its rows through `update`. */
  private readonly extended: readonly boolean[];

  constructor(
    readonly metrics: readonly RunningScore[],
    private readonly classifies: boolean,
  ) {
    for (const metric of metrics) {
      if (typeof metric?.updateFrom !== "function") refuse("A metric", metric, "a metric, such as new F1()");
      if ((metric.needs === "number") !== classifies) continue;
      const [scores, other] = classifies ? ["regressors", "classifier"] : ["classifiers", "regressor"];
      throw new InputError(`The metric ${metric.name} scores ${scores}, and this model is a ${other}.`, {
        code: "wrong-metric",
      });
    }
    this.needsProbabilities = metrics.some((metric) => metric.needs === "probabilities");
    this.extended = metrics.map((metric) => !metric.isBuiltIn);
  }

  /** Refuses a valid label that one of the metrics could not score. */
  check(y: Label): void {
    // Every metric takes a boolean, and a regressor's takes any target.
    if (typeof y === "boolean" || !this.classifies) return;
    for (let i = 0; i < this.metrics.length; i++) if (!this.extended[i]) this.metrics[i].checkClass(y);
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
