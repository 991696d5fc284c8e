import { checkNumber, checkOptions, checkWeight, FRACTION, refuse } from "./check.js";
import { listOf } from "./columns.js";
import { type Engine, type Influence, type RowCheck, refuseFrozen } from "./engine.js";
import type { Label } from "./labels.js";
import { checkLength, type Labels, lists, ManyRows, type Rows } from "./many.js";
import { withoutBigInt } from "./numerals.js";
import { Pending } from "./pending.js";
import { borrowRow, type Flatten, type RawRow, type Row, returnRow, withRow } from "./row.js";
import { type RunningScore, Scoreboard } from "./scoreboard.js";
import { Scores } from "./scores.js";
import { cannotSave, kindOf, type Saveable, type Snapshot } from "./state.js";

export interface LearnManyOptions {
  /** A sample weight for each row. */
  readonly weights?: ArrayLike<number>;
  /** Metrics that score each row before it is learned, as in `progressiveValScore`. */
  readonly metrics?: readonly RunningScore[];
}

/**
 * What classifiers and regressors share. The methods for users read and validate the input; a subclass computes
 * in the methods named `…Row`, which may rewrite the row that they are given.
 */
export abstract class Model<Target extends Label = Label, Prediction extends Label | undefined = Label | undefined>
  implements Saveable
{
  /** @internal */
  declare readonly engine: Engine;

  /** Learns one row. If it throws, the model is as it was. */
  learnOne(x: RawRow, y: Target, weight = 1): void {
    const row = borrowRow();
    try {
      row.readFor(this, x);
      this.checkOutcome(y);
      checkWeight(weight);
      this.engine.learn(row, y, weight);
    } finally {
      returnRow();
    }
  }

  /** Predicts one row, and changes nothing. */
  predictOne(x: RawRow): Prediction {
    const row = borrowRow();
    try {
      row.readFor(this, x);
      return this.predictRow(row);
    } finally {
      returnRow();
    }
  }

  /**
   * Learns rows in order, with the very result of `learnOne` on each. Bad input is refused before any row is learned.
   * A fault that only learning reveals, such as divergence, leaves the rows before its `place.row` learned.
   */
  learnMany(rows: Rows, labels: Labels<Target>, options: LearnManyOptions = {}): void {
    const { weights, metrics = [] } = checkOptions("learnMany", options, ["weights", "metrics"]);
    const many = new ManyRows(this, rows);
    const board = new Scoreboard(
      Array.isArray(metrics) ? metrics : refuse("metrics", metrics, "a list"),
      this.classifies,
    );
    let targets = listOf(labels) as ArrayLike<Target>;
    checkLength("The labels", targets, many.count);
    if (typeof targets[0] === "bigint") targets = Array.from(targets, withoutBigInt) as Target[];
    if (weights !== undefined) checkLength("weights", weights, many.count);
    const check = checkerOf(this);
    const scores = new Scores();
    scores.wantsProbabilities = board.needsProbabilities;
    const list = lists.learnerFor?.(this.engine, targets, board, scores);
    const weightOf = (i: number): number => (weights === undefined ? 1 : weights[i]);
    const verify = (row: Row, i: number): void => {
      this.checkOutcome(targets[i]);
      checkWeight(weightOf(i));
      check?.(row, targets[i]);
      board.check(targets[i]);
    };
    if (list) list.gather(many, weights, verify);
    else many.forEach(verify);
    many.forEach((row, i) => {
      if (metrics.length === 0) {
        this.engine.learn(row, targets[i], weightOf(i));
        return;
      }
      board.foresee(this, row, scores);
      this.engine.scoreAndLearn(row, targets[i], weightOf(i), scores);
      board.add(targets[i], scores);
    }, list);
  }

  /** What `predictOne` gives for each row. Changes nothing. */
  predictMany(rows: Rows): Prediction[] {
    const predictions: Prediction[] = [];
    new ManyRows(this, rows).forEach((row) => {
      predictions.push(this.predictRow(row));
    });
    return predictions;
  }

  /** Predicts a row whose label will come later. A regressor's interval is at `level`. Changes nothing. */
  predictPending(x: RawRow, level = 0.9): Pending<Prediction> {
    checkNumber("level", level, FRACTION);
    return withRow(x, (row) => this.pendingRow(row, level), this);
  }

  /** Learns a row that `predictPending` predicted. */
  learnPending(pending: Pending, y: Target, weight = 1): void {
    if (!(pending instanceof Pending)) refuse("The first argument", pending, "a result of predictPending");
    this.checkOutcome(y);
    checkWeight(weight);
    withRow(pending.x, (row) => this.engine.learn(row, y, weight, pending.memo));
  }

  /** @internal */
  pendingRow(row: Row, level = 0.9): Pending<Prediction> {
    const x = new Map(row.entries());
    const memo = this.engine.memo?.(row);
    const scores = new Scores();
    scores.level = level;
    row.read(x);
    this.engine.score(row, scores);
    const interval = Number.isNaN(scores.low) ? undefined : ([scores.low, scores.high] as const);
    return new Pending(
      x,
      scores.prediction as Prediction,
      this.classifies ? scores.toMap() : undefined,
      interval,
      memo,
    );
  }

  /**
   * A read-only model, for rows whose predecessors have no labels yet. What this one learns later does not change it.
   * A class of your own is copied through its `snapshot`. Without one, the result is a read-only view of this model.
   */
  abstract freeze(): Model<Target, Prediction>;
  /** @internal False spares the slow last steps, for a copy that is only scored. */
  abstract freeze(finished: boolean): Model<Target, Prediction>;

  /** @internal */
  get isFrozen(): boolean {
    return this.engine.isFrozen;
  }

  /** @internal For a model of this one's kind. */
  abstract get shell(): Shell;

  /** @internal */
  get flatten(): Flatten | undefined {
    return this.engine.flatten;
  }

  /** @internal Refuses labels that this model could not learn. */
  checkLabels(labels: readonly Label[]): void {
    const check = checkerOf(this);
    for (const y of labels) {
      this.checkOutcome(y);
      check?.(undefined, y);
    }
  }

  /** @internal */
  protected get classifies(): boolean {
    return false;
  }

  /** Learns a valid row, or throws before changing anything. Pass `memo` on to the model that you extend. */
  abstract learnRow(row: Row, y: Target, weight: number, memo?: Float64Array): void;

  abstract predictRow(row: Row): Prediction;

  /** The features that count most, strongest first. */
  strongest(count = 10): Influence[] {
    return this.engine.strongest?.(count) ?? [];
  }

  snapshot(): Snapshot {
    return cannotSave("model");
  }

  /** A few words for a log. `save` writes the state. */
  toJSON(): object {
    return { kind: kindOf(this) };
  }

  protected abstract checkOutcome(y: unknown): void;
}

/** The check of rows that a model is to learn. */
export function checkerOf(model: Model): RowCheck | undefined {
  const { engine } = model;
  return engine.isFrozen ? refuseFrozen() : engine.check?.();
}

/** A model with none of its members left abstract. */
declare class Complete extends Model {
  /** @internal */
  get shell(): Shell;
  learnRow(): void;
  predictRow(): Label | undefined;
  freeze(): Model;
  protected checkOutcome(): void;
}

/** The class that makes a model of an engine. */
export type Shell = new (engine: Engine) => Complete;
