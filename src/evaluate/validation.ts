import { COUNT, checkTarget, checkWeight, FINITE, refuse } from "../core/check.js";
import { InputError, located } from "../core/errors.js";
import { checkLabel, type Label, likeliest } from "../core/labels.js";
import { Classifier, Model } from "../core/model.js";
import { Pending } from "../core/pending.js";
import { Row } from "../core/row.js";
import type { Snapshot, State } from "../core/state.js";
import { Metric } from "../metrics/metric.js";
import { DueQueue } from "./due-queue.js";

interface Waiting {
  readonly due: number;
  /** The row's number, for messages. */
  readonly order: number;
  readonly pending: Pending;
  readonly y: Label;
  readonly weight: number;
}

/** Progressive validation, one row at a time: predict, then learn, and score that prediction. */
export class Validation {
  /** The rows learned so far. */
  rows = 0;
  /** What was predicted for the row last given, or for the late one last learned. */
  prediction: Label | undefined = undefined;
  probabilities: ReadonlyMap<Label, number> | undefined = undefined;
  /** Called for each scored row, while `prediction` and `probabilities` are that row's. */
  onScore: ((y: Label) => void) | undefined = undefined;
  private readonly classifier: Classifier | undefined;
  /** For each metric, whether it scores probabilities. */
  private readonly probabilistic: readonly boolean[];
  private readonly needsProbabilities: boolean;
  private readonly waiting = new DueQueue<Waiting>();
  private readonly scratch = new Row();

  constructor(
    readonly model: Model,
    readonly metrics: readonly Metric[],
  ) {
    if (!(model instanceof Model)) refuse("The model", model, "a classifier or a regressor");
    this.classifier = model instanceof Classifier ? model : undefined;
    for (const metric of metrics) {
      if (!(metric instanceof Metric)) refuse("A metric", metric, "a metric, such as new F1()");
      if ((metric.needs === "number") === (this.classifier === undefined)) continue;
      const [scores, other] = this.classifier ? ["regressors", "classifier"] : ["classifiers", "regressor"];
      throw new InputError(`The metric ${metric.name} scores ${scores}, and this model is a ${other}.`);
    }
    this.probabilistic = metrics.map((metric) => metric.needs === "probabilities");
    this.needsProbabilities = this.probabilistic.includes(true);
  }

  /** Predicts a row, and leaves it as it was. */
  predict(row: Row): void {
    this.scratch.copy(row);
    this.probabilities = this.needsProbabilities ? this.classifier?.predictProbaRow(this.scratch) : undefined;
    this.prediction = this.probabilities ? likeliest(this.probabilities) : this.model.predictRow(this.scratch);
  }

  /** Predicts a row, learns it and scores the prediction. */
  learn(row: Row, y: Label, weight: number): void {
    this.check(y, weight);
    this.predict(row);
    this.model.learnRow(row, y, weight);
    this.score(y);
  }

  /** Predicts the row numbered `order` now, and keeps its label until `due`. */
  postpone(row: Row, y: Label, weight: number, order: number, due: number): void {
    this.check(y, weight);
    const pending = this.model.pendingRow(row);
    this.recall(pending);
    this.waiting.push({ due, order, pending, y, weight });
  }

  /** Learns and scores the first label that is due by `moment`. False if none is. */
  settle(moment: number): boolean {
    const next = this.waiting.take(moment);
    if (next === undefined) return false;
    try {
      this.model.learnPending(next.pending, next.y, next.weight);
      this.recall(next.pending);
      this.score(next.y);
    } catch (error) {
      throw located(error, `Row ${next.order}`);
    }
    return true;
  }

  state(): Snapshot["state"] {
    const waiting = this.waiting.items.map((item) => ({ ...item }));
    return { model: this.model, metrics: this.metrics, rows: this.rows, waiting };
  }

  static restore(state: State): Validation {
    const validation = new Validation(state.child("model", Model), state.children("metrics", Metric));
    validation.rows = state.number("rows", COUNT);
    for (const item of state.parts("waiting")) {
      const [due, order, weight] = [item.number("due", FINITE), item.number("order", COUNT), item.number("weight")];
      const y = item.raw("y") as Label;
      validation.check(y, weight);
      validation.waiting.push({ due, order, pending: item.child("pending", Pending), y, weight });
    }
    return validation;
  }

  private check(y: Label, weight: number): void {
    if (this.classifier) checkLabel(y);
    else checkTarget(y);
    checkWeight(weight);
  }

  private recall(pending: Pending): void {
    this.prediction = pending.prediction;
    this.probabilities = pending.probabilities;
  }

  /** As in River, sample weights steer learning only, and a model that knew no class yet is not scored. */
  private score(y: Label): void {
    this.rows++;
    const { metrics, prediction, probabilities } = this;
    if (prediction === undefined) return;
    for (let i = 0; i < metrics.length; i++) {
      metrics[i].update(y, probabilities && this.probabilistic[i] ? probabilities : prediction);
    }
    this.onScore?.(y);
  }
}
