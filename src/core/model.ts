import { checkTarget, checkWeight, refuse } from "./check.js";
import { checkLabel, type Label, likeliest } from "./labels.js";
import { Pending } from "./pending.js";
import { borrowRow, type Features, type Row, returnRow, withRow } from "./row.js";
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

/**
 * What classifiers and regressors share. The methods for users read and validate the input; a subclass computes
 * in the methods named `…Row`, which may rewrite the row that they are given.
 */
export abstract class Model<Target extends Label = Label, Prediction extends Label | undefined = Label | undefined>
  implements Saveable
{
  /** Learns one row. If it throws, the model is as it was. */
  learnOne(x: Features, y: Target, weight = 1): void {
    const row = borrowRow();
    try {
      row.read(x);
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
      row.read(x);
      return this.predictRow(row);
    } finally {
      returnRow();
    }
  }

  /** Predicts a row whose label will come later. Changes nothing. */
  predictPending(x: Features): Pending<Prediction> {
    return withRow(x, (row) => this.pendingRow(row));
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
    const probabilities = this instanceof Classifier ? this.predictProbaRow(row) : undefined;
    const prediction = probabilities ? (likeliest(probabilities) as Prediction) : this.predictRow(row);
    return new Pending(x, prediction, probabilities, memo);
  }

  /** Learns a valid row, or throws before changing anything. `memo` is the row's `memoRow`, if its label is late. */
  abstract learnRow(row: Row, y: Target, weight: number, memo?: Float64Array): void;

  abstract predictRow(row: Row): Prediction;

  /** Finite numbers that the model wants back with this row's late label. */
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

  protected abstract checkOutcome(y: unknown): void;
}

/** A model that predicts a class. `predictOne` gives `undefined` only while a model knows no class at all. */
export abstract class Classifier<Prediction extends Label | undefined = Label | undefined> extends Model<
  Label,
  Prediction
> {
  /** The probability of each class. Changes nothing. */
  predictProbaOne(x: Features): Map<NonNullable<Prediction>, number> {
    const row = borrowRow();
    try {
      row.read(x);
      return this.predictProbaRow(row);
    } finally {
      returnRow();
    }
  }

  abstract predictProbaRow(row: Row): Map<NonNullable<Prediction>, number>;

  predictRow(row: Row): Prediction {
    return likeliest(this.predictProbaRow(row)) as Prediction;
  }

  protected checkOutcome(y: unknown): void {
    checkLabel(y);
  }
}

/** A model that predicts a number. */
export abstract class Regressor extends Model<number, number> {
  /** The range that holds the target with probability `level`, from a model that can tell. */
  intervalRow(_row: Row, _level: number): [low: number, high: number] | undefined {
    return undefined;
  }

  protected checkOutcome(y: unknown): void {
    checkTarget(y);
  }
}
