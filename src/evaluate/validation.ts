import { checkTarget, checkWeight, refuse } from "../core/check.js";
import type { Distribution } from "../core/distribution.js";
import { located } from "../core/errors.js";
import { checkLabel, type Label } from "../core/labels.js";
import { Classifier, Model } from "../core/model.js";
import type { Pending } from "../core/pending.js";
import type { Row } from "../core/row.js";
import { Scoreboard } from "../core/scoreboard.js";
import { Scores } from "../core/scores.js";
import type { Metric } from "../metrics/metric.js";
import { DueQueue } from "./due-queue.js";

interface Waiting {
  readonly due: number;
  /** The row's number, for messages. */
  readonly order: number;
  readonly pending: Pending;
  readonly y: Label;
  readonly weight: number;
  /** What was predicted of the row, where a metric scores distributions. */
  readonly distribution?: Distribution;
}

/** Progressive validation, one row at a time: predict, then learn, and score that prediction. */
export class Validation {
  /** The rows learned so far. */
  rows = 0;
  /** What was predicted for the row last given, or for the late one last learned. Set its `level` for intervals. */
  readonly scores: Scores = new Scores();
  /** While a late label is scored, the prediction that it judges. */
  settling: Pending | undefined = undefined;
  protected readonly classifies: boolean;
  private readonly board: Scoreboard;
  protected readonly waiting = new DueQueue<Waiting>();

  constructor(
    readonly model: Model,
    readonly metrics: readonly Metric[],
  ) {
    if (!(model instanceof Model)) refuse("The model", model, "a classifier or a regressor");
    this.classifies = model instanceof Classifier;
    this.board = new Scoreboard(metrics, this.classifies);
    this.scores.wantsProbabilities = this.board.needsProbabilities;
  }

  /** Predicts a row, learns it and scores the prediction. The row may be rewritten. */
  learn(row: Row, y: Label, weight: number): void {
    this.check(y, weight);
    this.board.foresee(this.model, row, this.scores);
    this.model.engine.scoreAndLearn(row, y, weight, this.scores);
    this.score(y);
  }

  /** Predicts the row numbered `order` now, and keeps its label until `due`. */
  postpone(row: Row, y: Label, weight: number, order: number, due: number): void {
    this.check(y, weight);
    this.board.foresee(this.model, row, this.scores);
    const pending = this.model.pendingRow(row, this.scores.level);
    this.recall(pending);
    this.waiting.push({ due, order, pending, y, weight, distribution: this.scores.distribution });
  }

  /** Learns and scores the first label that is due by `moment`. False if none is. One that is refused waits on. */
  settle(moment: number): boolean {
    const next = this.waiting.take(moment);
    if (next === undefined) return false;
    try {
      this.model.learnPending(next.pending, next.y, next.weight);
      this.settling = next.pending;
      this.recall(next.pending);
      this.scores.distribution = next.distribution;
      this.score(next.y);
    } catch (error) {
      if (this.settling === undefined) this.waiting.push(next);
      throw located(error, `Row ${next.order}`, { row: next.order });
    } finally {
      this.settling = undefined;
    }
    return true;
  }

  protected check(y: Label, weight: number): void {
    if (this.classifies) checkLabel(y);
    else checkTarget(y);
    checkWeight(weight);
  }

  protected recall({
    prediction,
    probabilities,
    interval,
  }: Pick<Pending, "prediction" | "probabilities" | "interval">): void {
    if (probabilities) this.scores.setMap(probabilities);
    else if (this.classifies) this.scores.setLabel(prediction);
    else this.scores.setValue(prediction as number);
    if (interval) [this.scores.low, this.scores.high] = interval;
  }

  /** Counts the row whose prediction `scores` hold. False if the model knew no class yet. */
  protected score(y: Label): boolean {
    this.rows++;
    return this.board.add(y, this.scores);
  }
}
