import { Model, type Shell } from "./base-model.js";
import { checkNumber, checkTarget, FRACTION } from "./check.js";
import { copyOf } from "./copy.js";
import { centralRange, type Distribution } from "./distribution.js";
import type { Engine } from "./engine.js";
import { InputError } from "./errors.js";
import { borrowRow, type RawRow, type Row, returnRow, withRow } from "./row.js";
import type { RunningScore } from "./scoreboard.js";
import { Scores } from "./scores.js";
import type { Snapshot, State } from "./state.js";
import { Adapter, ReadOnly } from "./wrappers.js";

/** A model that predicts a number. */
export abstract class Regressor extends Model<number, number> {
  /** @internal */
  override readonly engine: Engine = new Adapter(this);

  /** The range that holds the target with probability `level`, from a model that can tell. Changes nothing. */
  predictInterval(x: RawRow, level = 0.9): [low: number, high: number] | undefined {
    checkNumber("level", level, FRACTION);
    return withRow(x, (row) => this.intervalRow(row, level), this);
  }

  /** The whole distribution of the target, from a model that can tell. Changes nothing. */
  predictDistribution(x: RawRow): Distribution | undefined {
    return withRow(x, (row) => this.distributionRow(row), this);
  }

  freeze(): Regressor {
    return this.isFrozen ? this : new ReadOnlyRegressor(copyOf(this));
  }

  /** What `predictInterval` gives. */
  intervalRow(row: Row, level: number): [low: number, high: number] | undefined {
    const distribution = this.distributionRow(row);
    return distribution && centralRange(distribution, level);
  }

  /** What `predictDistribution` gives. */
  distributionRow(_row: Row): Distribution | undefined {
    return undefined;
  }

  /** @internal The distribution that these metrics are to score, of a row that it leaves as it was. */
  foresee(row: Row, metrics: readonly RunningScore[]): Distribution | undefined {
    const copy = borrowRow();
    try {
      copy.copy(row);
      const distribution = this.engine.distribution?.(copy);
      const unfit = metrics.find(({ needs, takesNumbers }) => needs === "distribution" && !takesNumbers);
      if (distribution !== undefined || unfit === undefined) return distribution;
      throw new InputError(
        `The metric ${unfit.name} scores distributions, and this model gives none. The adaptive and boosted regressors do.`,
        { code: "wrong-metric" },
      );
    } finally {
      returnRow();
    }
  }

  /** @internal */
  get shell(): Shell {
    return BuiltInRegressor as unknown as Shell;
  }

  protected checkOutcome(y: unknown): void {
    checkTarget(y);
  }
}

/** An answer is read as soon as it is written, so all regressors share this. */
const VALUE = /* @__PURE__ */ new Scores();

/** The shell of every regressor of the library's. */
export abstract class BuiltInRegressor<Core extends Engine = Engine> extends Regressor {
  /** @internal The class's own engine. It is also `engine`, unless a subclass has changed what the rows' methods do. */
  readonly core: Core;
  /** @internal */
  override readonly engine: Engine;

  /** @internal */
  constructor(core: Core) {
    super();
    const own = BuiltInRegressor.prototype;
    const methods = ["learnRow", "predictRow", "intervalRow", "distributionRow"] as const;
    this.core = core;
    this.engine = methods.every((method) => this[method] === own[method]) ? core : new Adapter(this, core);
  }

  learnRow(row: Row, y: number, weight: number, memo?: Float64Array): void {
    this.core.learn(row, y, weight, memo);
  }

  predictRow(row: Row): number {
    this.core.score(row, VALUE);
    return VALUE.value;
  }

  override intervalRow(row: Row, level: number): [low: number, high: number] | undefined {
    const scores = new Scores();
    scores.level = level;
    this.core.score(row, scores);
    return Number.isNaN(scores.low) ? undefined : [scores.low, scores.high];
  }

  override distributionRow(row: Row): Distribution | undefined {
    return this.core.distribution?.(row);
  }
}

/** The frozen form of a regressor that has none of its own. */
export class ReadOnlyRegressor extends BuiltInRegressor {
  static readonly kind = "ReadOnlyRegressor";

  constructor(private readonly model: Regressor) {
    super(new ReadOnly(model));
    ReadOnly.lend(model, this);
  }

  override snapshot(): Snapshot {
    return { kind: ReadOnlyRegressor.kind, state: { model: this.model } };
  }

  static restore(state: State): ReadOnlyRegressor {
    return new ReadOnlyRegressor(state.child("model", Regressor));
  }
}
