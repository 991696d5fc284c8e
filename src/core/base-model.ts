import { checkWeight, refuse } from "./check.js";
import { InputError } from "./errors.js";
import type { Label } from "./labels.js";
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

export function refuseFrozen(): never {
  throw new InputError("A frozen model cannot learn. Teach the live model, and freeze it again.", { code: "frozen" });
}
