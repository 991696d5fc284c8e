import { EMPTY, withRoom } from "../core/arrays.js";
import { Row } from "../core/row.js";
import { Scores } from "../core/scores.js";
import type { Change } from "../features/changes.js";
import { FeatureVector } from "../features/vector.js";
import { Step } from "../kernel/covariance.js";
import { Reading } from "./gaussian-filter.js";

/** What scoring a row yields, and learning that row consumes. */
export class Estimate {
  readonly features: FeatureVector = new FeatureVector();
  /** One for each filter of the ensemble, in its order. */
  readonly readings: Reading[] = [];
  /** How many scores there are: one for a number or for two classes, and else one for each class. */
  count = 0;
  /** Each score, as a prediction or as log-odds: by the blend, and by the steady filter alone. */
  live: Float64Array = EMPTY;
  steady: Float64Array = EMPTY;
  /** For each score, what the blend weighs. */
  signals: Float64Array = EMPTY;
  /** A classifier's probability for each score, and each member's moderation. */
  probabilities: Float64Array = EMPTY;
  moderations: Float64Array = EMPTY;
  /** The size of error that a regressor expects on this row. */
  expected = Number.NaN;
  /** The share of that error's variance which is not owed to clipped values. The row counts by so much. */
  reliability = Number.NaN;

  /** From learning: the row's weight beside the usual one, and its class's index or its target as far as believed. */
  weight = Number.NaN;
  target = Number.NaN;
  readonly changes: Change[] = [];

  /** Room to work in: for the stale copies' scores, for a step of the blend, and for a model's answer. */
  stale: Float64Array = EMPTY;
  direction: Float64Array = EMPTY;
  readonly step: Step = new Step();
  readonly answer: Scores = new Scores();

  /** @see Ensemble.recalls */
  readonly row: Row = new Row();
  owner: object | undefined = undefined;

  /** Makes room for `count` scores, each by so many filters, and with so many signals. */
  reset(count: number, members: number, signals: number): void {
    this.count = count;
    while (this.readings.length < count * members) this.readings.push(new Reading());
    if (this.live.length < count) {
      this.live = new Float64Array(count);
      this.steady = new Float64Array(count);
      this.stale = new Float64Array(3 * count);
      this.probabilities = new Float64Array(count);
    }
    if (this.moderations.length < members) this.moderations = new Float64Array(members);
    if (this.signals.length < count * signals) this.signals = withRoom(this.signals, count * signals);
    if (this.direction.length < 2 * signals) this.direction = new Float64Array(2 * signals);
  }

  /** For work that involves no filter, and after which the estimate is no longer any row's. */
  blank(count: number): this {
    this.reset(count, 0, 0);
    this.owner = undefined;
    return this;
  }
}

// A stack, so that calls may nest.
const pool: Estimate[] = [];
let borrowed = 0;

/** An estimate for the length of one call. Pair it with `returnEstimate` in a `finally`. */
export function borrowEstimate(): Estimate {
  if (borrowed === pool.length) pool.push(new Estimate());
  return pool[borrowed++];
}

export function returnEstimate(): void {
  borrowed--;
}

/** Calls that run on every row borrow directly, to spare the closure. */
export function withEstimate<Result>(use: (estimate: Estimate) => Result): Result {
  const estimate = borrowEstimate();
  try {
    return use(estimate);
  } finally {
    returnEstimate();
  }
}
