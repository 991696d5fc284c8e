import { COUNT, checkTarget, checkWeight, FINITE, refuse } from "../core/check.js";
import { located } from "../core/errors.js";
import { checkLabel, type Label } from "../core/labels.js";
import { Classifier, Model, score, scoreAndLearn } from "../core/model.js";
import { Pending } from "../core/pending.js";
import { Row } from "../core/row.js";
import { Scoreboard } from "../core/scoreboard.js";
import { Scores } from "../core/scores.js";
import type { Snapshot, State } from "../core/state.js";
import { logLossOf } from "../metrics/classification.js";
import { Metric } from "../metrics/metric.js";
import { Outcomes } from "../metrics/outcomes.js";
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
  /** What was predicted for the row last given, or for the late one last learned. Set its `level` for intervals. */
  readonly scores: Scores = new Scores();
  /** Called for each scored row, while `scores` are that row's. */
  onScore: ((y: Label) => void) | undefined = undefined;
  /** While `onScore` is called for a late label, the prediction that it judges. */
  settling: Pending | undefined = undefined;
  private readonly classifies: boolean;
  private readonly board: Scoreboard;
  private readonly waiting = new DueQueue<Waiting>();
  private readonly scratch = new Row();
  /** The rows that the metrics have yet to see, within `inBlocks`. */
  private outcomes: Outcomes | undefined = undefined;
  private isHolding = false;

  constructor(
    readonly model: Model,
    readonly metrics: readonly Metric[],
  ) {
    if (!(model instanceof Model)) refuse("The model", model, "a classifier or a regressor");
    this.classifies = model instanceof Classifier;
    this.board = new Scoreboard(metrics, this.classifies);
    this.scores.wantsProbabilities = this.board.needsProbabilities;
  }

  get prediction(): Label | undefined {
    return this.scores.prediction;
  }

  /** A new Map on every call. Code that runs on every row reads `scores`. */
  get probabilities(): ReadonlyMap<Label, number> | undefined {
    return this.scores.wantsProbabilities && this.classifies ? this.scores.toMap() : undefined;
  }

  /** The log loss or the squared error of `scores`. */
  loss(y: Label): number {
    return this.classifies ? logLossOf(y, this.scores) : (this.scores.value - (y as number)) ** 2;
  }

  /** Runs `learning`, during which the library's own metrics may lag behind, as they take their rows a block at a time. */
  inBlocks<Result>(learning: () => Result): Result {
    this.isHolding = this.classifies && this.onScore === undefined;
    if (this.isHolding) this.outcomes ??= new Outcomes();
    try {
      return learning();
    } finally {
      this.release();
      this.isHolding = false;
    }
  }

  /** Predicts a row, and leaves it as it was. */
  predict(row: Row): void {
    this.scratch.copy(row);
    score(this.model, this.scratch, this.scores);
  }

  /** Predicts a row, learns it and scores the prediction. The row may be rewritten. */
  learn(row: Row, y: Label, weight: number): void {
    this.check(y, weight);
    scoreAndLearn(this.model, row, y, weight, this.scores);
    this.score(y);
  }

  /** Predicts the row numbered `order` now, and keeps its label until `due`. */
  postpone(row: Row, y: Label, weight: number, order: number, due: number): void {
    this.check(y, weight);
    const pending = this.model.pendingRow(row);
    this.recall(pending);
    this.waiting.push({ due, order, pending, y, weight });
  }

  /** Learns and scores the first label that is due by `moment`. False if none is. One that is refused waits on. */
  settle(moment: number): boolean {
    const next = this.waiting.take(moment);
    if (next === undefined) return false;
    try {
      this.model.learnPending(next.pending, next.y, next.weight);
      this.settling = next.pending;
      this.recall(next.pending);
      this.score(next.y);
    } catch (error) {
      if (this.settling === undefined) this.waiting.push(next);
      throw located(error, `Row ${next.order}`, { row: next.order });
    } finally {
      this.settling = undefined;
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
    if (this.classifies) checkLabel(y);
    else checkTarget(y);
    checkWeight(weight);
  }

  private recall({ prediction, probabilities }: Pending): void {
    if (probabilities) this.scores.setMap(probabilities);
    else if (this.classifies) this.scores.setLabel(prediction);
    else this.scores.setValue(prediction as number);
  }

  private score(y: Label): void {
    this.rows++;
    const outcomes = this.isHolding ? this.outcomes : undefined;
    const isHeld = outcomes?.add(y, this.scores);
    if (outcomes !== undefined && (!isHeld || outcomes.isFull)) this.release();
    if (!isHeld && this.board.add(y, this.scores)) this.onScore?.(y);
  }

  private release(): void {
    const { outcomes } = this;
    if (!outcomes?.count) return;
    for (const metric of this.metrics) metric.updateMany(outcomes);
    outcomes.clear();
  }
}
