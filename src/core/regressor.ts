import { type Influence, Model, refuseFrozen, score } from "./base-model.js";
import { checkNumber, checkTarget, FRACTION } from "./check.js";
import { copyOf } from "./copy.js";
import { borrowRow, type Flatten, type RawRow, type Row, returnRow, withRow } from "./row.js";
import type { Scores } from "./scores.js";
import type { Snapshot, State } from "./state.js";

/** A model that predicts a number. */
export abstract class Regressor extends Model<number, number> {
  /** The range that holds the target with probability `level`, from a model that can tell. Changes nothing. */
  predictInterval(x: RawRow, level = 0.9): [low: number, high: number] | undefined {
    checkNumber("level", level, FRACTION);
    return withRow(x, (row) => this.intervalRow(row, level), this);
  }

  freeze(): Regressor {
    return new ReadOnlyRegressor(copyOf(this));
  }

  /** What `predictInterval` gives. */
  intervalRow(_row: Row, _level: number): [low: number, high: number] | undefined {
    return undefined;
  }

  /** @internal */
  override scorePlainly(row: Row, scores: Scores): void {
    if (scores.level === 0) {
      scores.setValue(this.predictRow(row));
      return;
    }
    const copy = borrowRow();
    try {
      copy.copy(row);
      scores.setValue(this.predictRow(row));
      const interval = this.intervalRow(copy, scores.level);
      if (interval) [scores.low, scores.high] = interval;
    } finally {
      returnRow();
    }
  }

  protected checkOutcome(y: unknown): void {
    checkTarget(y);
  }
}

/** The base of what a regressor's `freeze` gives. */
export abstract class FrozenRegressor extends Regressor {
  /** @internal */
  override get isFrozen(): boolean {
    return true;
  }

  override freeze(): this {
    return this;
  }

  learnRow(): never {
    return refuseFrozen();
  }
}

/** The frozen form of a regressor that has none of its own. */
export class ReadOnlyRegressor extends FrozenRegressor {
  static readonly kind = "ReadOnlyRegressor";

  constructor(private readonly model: Regressor) {
    super();
  }

  predictRow(row: Row): number {
    return this.model.predictRow(row);
  }

  override intervalRow(row: Row, level: number): [low: number, high: number] | undefined {
    return this.model.intervalRow(row, level);
  }

  /** @internal */
  override get flatten(): Flatten | undefined {
    return this.model.flatten;
  }

  /** @internal */
  override scoreInto(row: Row, scores: Scores): void {
    score(this.model, row, scores);
  }

  override strongest(count?: number): Influence[] {
    return this.model.strongest(count);
  }

  override snapshot(): Snapshot {
    return { kind: ReadOnlyRegressor.kind, state: { model: this.model } };
  }

  static restore(state: State): ReadOnlyRegressor {
    return new ReadOnlyRegressor(state.child("model", Regressor));
  }
}
