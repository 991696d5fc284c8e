import { checkWeight, refuse } from "./check.js";
import { InputError } from "./errors.js";
import type { Label } from "./labels.js";
import { overridesSince } from "./overrides.js";
import { Pending } from "./pending.js";
import { borrowRow, type Features, type Flatten, type Row, returnRow, withRow } from "./row.js";
import type { Scores } from "./scores.js";
import { cannotSave, type Saveable, type Snapshot } from "./state.js";

/** How much a feature counts in a model. */
export interface Influence {
  readonly feature: string;
  /** The change in the score for one unit of the feature. */
  readonly weight: number;
  /** The size of its usual effect on the score, comparable between features. */
  readonly strength: number;
  /** The class whose score this is, where there are more than two. */
  readonly label?: Label;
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
  learnOne(x: Features, y: Target, weight = 1): void {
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
  predictOne(x: Features): Prediction {
    const row = borrowRow();
    try {
      row.readFor(this, x);
      return this.predictRow(row);
    } finally {
      returnRow();
    }
  }

  /** Predicts a row whose label will come later. Changes nothing. */
  predictPending(x: Features): Pending<Prediction> {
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
