import { checkOptions, checkWeight, refuse } from "./check.js";
import { InputError } from "./errors.js";
import type { Label } from "./labels.js";
import { checkLength, ManyRows, type Matrix } from "./many.js";
import { overridesSince } from "./overrides.js";
import { Pending } from "./pending.js";
import { borrowRow, type Flatten, type RawRow, type Row, returnRow, withRow } from "./row.js";
import { type RunningScore, Scoreboard } from "./scoreboard.js";
import { Scores } from "./scores.js";
import type { Fused, RowCheck } from "./shortcuts.js";
import { cannotSave, kindOf, type Saveable, type Snapshot } from "./state.js";
import type { Transformer } from "./transformer.js";

/** How much a feature counts in a model. */
export interface Influence {
  readonly feature: string;
  /** The change in the score for one unit of the feature. */
  readonly weight: number;
  /** Where a column has several weights, the one that `weight` is: the largest, such as `town=Oslo`. */
  readonly term?: string;
  /** The size of its usual effect on the score, comparable between features. */
  readonly strength: number;
  /** The class whose score this is, where there are more than two. */
  readonly label?: Label;
}

export interface LearnManyOptions {
  /** A sample weight for each row. */
  readonly weights?: ArrayLike<number>;
  /** Metrics that score each row before it is learned, as in `progressiveValScore`. */
  readonly metrics?: readonly RunningScore[];
}

const ROW_METHODS = ["learnRow", "predictRow", "predictProbaRow", "intervalRow"];

/**
 * What classifiers and regressors share. The methods for users read and validate the input; a subclass computes
 * in the methods named `…Row`, which may rewrite the row that they are given.
 */
export abstract class Model<Target extends Label = Label, Prediction extends Label | undefined = Label | undefined>
  implements Saveable
{
  /** @internal Whether a subclass has changed what `scoreInto` and the other shortcuts stand for. */
  readonly isExtended: boolean = overridesSince(this, "scoreInto", ROW_METHODS);

  /** Learns one row. If it throws, the model is as it was. */
  learnOne(x: RawRow, y: Target, weight = 1): void {
    const row = borrowRow();
    try {
      row.readFor(this, x);
      this.checkOutcome(y);
      checkWeight(weight);
      this.learnRow(row, y, weight);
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
  learnMany(rows: readonly RawRow[] | Matrix, labels: ArrayLike<Target>, options: LearnManyOptions = {}): void {
    const { weights, metrics = [] } = checkOptions("learnMany", options, ["weights", "metrics"]);
    const many = new ManyRows(this, rows);
    const board = new Scoreboard(
      Array.isArray(metrics) ? metrics : refuse("metrics", metrics, "a list"),
      this.classifies,
    );
    checkLength("The labels", labels, many.count);
    if (weights !== undefined) checkLength("weights", weights, many.count);
    const check = checkerOf(this);
    many.forEach((row, i) => {
      this.checkOutcome(labels[i]);
      if (weights !== undefined) checkWeight(weights[i]);
      check?.(row, labels[i]);
      board.check(labels[i]);
    });
    if (metrics.length === 0) {
      many.forEach((row, i) => {
        this.learnRow(row, labels[i], weights === undefined ? 1 : weights[i]);
      });
      return;
    }
    const scores = new Scores();
    scores.wantsProbabilities = board.needsProbabilities;
    many.forEach((row, i) => {
      const y = labels[i];
      scoreAndLearn(this, row, y, weights === undefined ? 1 : weights[i], scores);
      board.add(y, scores);
    });
  }

  /** What `predictOne` gives for each row. Changes nothing. */
  predictMany(rows: readonly RawRow[] | Matrix): Prediction[] {
    const predictions: Prediction[] = [];
    new ManyRows(this, rows).forEach((row) => {
      predictions.push(this.predictRow(row));
    });
    return predictions;
  }

  /** Predicts a row whose label will come later. Changes nothing. */
  predictPending(x: RawRow): Pending<Prediction> {
    return withRow(x, (row) => this.pendingRow(row), this);
  }

  /** Learns a row that `predictPending` predicted. */
  learnPending(pending: Pending, y: Target, weight = 1): void {
    if (!(pending instanceof Pending)) refuse("The first argument", pending, "a result of predictPending");
    this.checkOutcome(y);
    checkWeight(weight);
    withRow(pending.x, (row) => this.learnRow(row, y, weight, pending.memo));
  }

  /** @internal */
  pendingRow(row: Row): Pending<Prediction> {
    const x = new Map(row.entries());
    const memo = this.memoRow(row);
    row.read(x);
    return this.pendingOf(row, x, memo);
  }

  /**
   * A read-only model, for rows whose predecessors have no labels yet. What this one learns later does not change it.
   * A class of your own is copied through its `snapshot`. Without one, the result is a read-only view of this model.
   */
  abstract freeze(): Model<Target, Prediction>;

  /** @internal */
  get isFrozen(): boolean {
    return false;
  }

  /** @internal A model that takes Dates, nested objects and arrays gives `flattenRecord`. Asked only of such rows. */
  get flatten(): Flatten | undefined {
    return undefined;
  }

  /** @internal Predicts a row into `scores`. A model overrides this to spare the Map, and callers use `score`. */
  scoreInto(row: Row, scores: Scores): void {
    this.scorePlainly(row, scores);
  }

  /** @internal Predicts a row and then learns it. A model overrides this to encode and score the row only once. */
  scoreAndLearnInto(row: Row, y: Target, weight: number, scores: Scores): void {
    scoreThenLearn(this, row, y, weight, scores);
  }

  /** @internal `scoreInto` by way of the documented methods. */
  scorePlainly(row: Row, scores: Scores): void {
    scores.setLabel(this.predictRow(row));
  }

  /** @internal A new check of a series of rows, from a model that refuses more than invalid values. */
  rowCheck(): RowCheck | undefined {
    return undefined;
  }

  /** @internal This model behind these transformers as one routine, if it has one. */
  fuse(_transformers: readonly Transformer[]): Fused | undefined {
    return undefined;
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

  /** Learns a valid row, or throws before changing anything. `memo` is the row's `memoRow`, if its label is late. */
  abstract learnRow(row: Row, y: Target, weight: number, memo?: Float64Array): void;

  abstract predictRow(row: Row): Prediction;

  /**
   * Finite numbers that the model wants back with this row's late label.
   * @deprecated It serves the library's own models.
   */
  memoRow(_row: Row): Float64Array | undefined {
    return undefined;
  }

  /** The features that count most, strongest first. */
  strongest(_count = 10): Influence[] {
    return [];
  }

  snapshot(): Snapshot {
    return cannotSave("model");
  }

  /** A few words for a log. `save` writes the state. */
  toJSON(): object {
    return { kind: kindOf(this) };
  }

  /** @internal */
  protected pendingOf(row: Row, x: Pending["x"], memo: Float64Array | undefined): Pending<Prediction> {
    return new Pending(x, this.predictRow(row), undefined, memo);
  }

  protected abstract checkOutcome(y: unknown): void;
}

/** Predicts a valid row, which it may rewrite, into `scores`. */
export function score(model: Model, row: Row, scores: Scores): void {
  if (model.isExtended) model.scorePlainly(row, scores);
  else model.scoreInto(row, scores);
}

/** Predicts a valid row into `scores`, then learns it. If it throws, the model is as it was. */
export function scoreAndLearn(model: Model, row: Row, y: Label, weight: number, scores: Scores): void {
  if (model.isExtended) scoreThenLearn(model, row, y, weight, scores);
  else model.scoreAndLearnInto(row, y, weight, scores);
}

/** The check of rows that a model is to learn. A subclass that learns in its own way may take what its parent refuses. */
export function checkerOf(model: Model): RowCheck | undefined {
  if (model.isFrozen) refuseFrozen();
  return model.isExtended ? undefined : model.rowCheck();
}

function scoreThenLearn(model: Model, row: Row, y: Label, weight: number, scores: Scores): void {
  const copy = borrowRow();
  try {
    copy.copy(row);
    score(model, copy, scores);
  } finally {
    returnRow();
  }
  model.learnRow(row, y, weight);
}

export function refuseFrozen(): never {
  throw new InputError("A frozen model cannot learn. Teach the live model, and freeze it again.", { code: "frozen" });
}
