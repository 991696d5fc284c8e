import type { Distribution } from "./distribution.js";
import { InputError } from "./errors.js";
import type { Label } from "./labels.js";
import { borrowRow, type Flatten, type Row, returnRow } from "./row.js";
import type { BlockLearner } from "./row-block.js";
import type { Scores } from "./scores.js";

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

/**
 * Refuses, without learning, what learning a series of rows would refuse. It may remember the earlier rows and rewrite
 * this one. It is given no row where only the label is known, and no label where only the row is.
 */
export type RowCheck = (row: Row | undefined, y: Label | undefined) => void;

export function refuseFrozen(): never {
  throw new InputError("A frozen model cannot learn. Teach the live model, and freeze it again.", { code: "frozen" });
}

/**
 * What does a model's work, for a classifier and a regressor alike. The library calls only this, and the public classes
 * are shells that give the types. It is given valid rows, which it may rewrite. By itself it is frozen.
 */
export abstract class Engine {
  isFrozen = true;
  /** An engine that takes Dates, nested objects and arrays has `flattenRecord`. */
  flatten: Flatten | undefined = undefined;

  /** Predicts a row into `scores`. */
  abstract score(row: Row, scores: Scores): void;

  /** Learns a row, or throws before changing anything. `memo` is the row's own, if its label is late. */
  learn(_row: Row, _y: Label, _weight: number, _memo?: Float64Array): void {
    refuseFrozen();
  }

  /** Predicts a row and then learns it. An engine overrides this to work the row out only once. */
  scoreAndLearn(row: Row, y: Label, weight: number, scores: Scores): void {
    const copy = borrowRow();
    try {
      copy.copy(row);
      this.score(copy, scores);
    } finally {
      returnRow();
    }
    this.learn(row, y, weight);
  }

  /** A quicker way than `scoreAndLearn` through rows that come together, if it has one. */
  blocks?(): BlockLearner | undefined;

  distribution?(row: Row): Distribution | undefined;

  /** Finite numbers that it wants back with this row's late label. */
  memo?(row: Row): Float64Array | undefined;

  /** A new check of a series of rows, from an engine that refuses more than invalid values. */
  check?(): RowCheck | undefined;

  strongest?(count: number): Influence[];

  /** This engine behind these transformers, if it has a quicker way than `general` to do that with the same bits. */
  behind?(transformers: readonly object[], general: Engine): Engine | undefined;
}
