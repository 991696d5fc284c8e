import type { Label } from "../core/labels.js";
import type { Influence } from "../core/model.js";
import type { Row } from "../core/row.js";
import type { Snapshot } from "../core/state.js";
import type { ErrorDistribution } from "./distribution.js";
import type { Explanation, LinearScore } from "./linear-score.js";

/** What a live learner and its frozen rule both do. A `sign` of -1 speaks of the first of two classes. */
export interface Predictor {
  /** A row's mean for each score: the prediction, or the classes' probabilities. Good until the next call on any predictor. */
  predict(row: Row): Float64Array;
  /** For a quantity. */
  distribute(row: Row, out: ErrorDistribution): ErrorDistribution;
  explain(row: Row, score: number, sign: number): Explanation;
  /** A score without its trees, on a usual row. */
  linear(score: number, sign: number): LinearScore;
  /** `labels` name the scores, if there are several. */
  strongest(count: number, labels?: readonly Label[]): Influence[];
  state(): Snapshot["state"];
}

/** A score as a sum of what a row's scorers say: its share of the base, of the steady filter and of the constant. */
export interface Shares {
  readonly base: number;
  readonly steady: number;
  readonly constant: number;
  readonly offset: number;
}

export const BASE_ALONE: Shares = { base: 1, steady: 0, constant: 0, offset: 0 };
