/**
 * Frozen models that only predict, for `loadFrozen`. A bundler keeps every method of a class and of its parents, so
 * these extend no model: they bring no code that learns, explains or saves.
 */
import { checkNumber, FRACTION } from "../../core/check.js";
import { centralRange, type Distribution } from "../../core/distribution.js";
import type { Label } from "../../core/labels.js";
import { type RawRow, withRow } from "../../core/row.js";
import { Scores } from "../../core/scores.js";
import type { State } from "../../core/state.js";
import { flattenRecord } from "../../features/records.js";
import { ErrorDistribution } from "../../learner/distribution.js";
import { CompactRule, type RuleParts } from "../../learner/rule.js";
import { FrozenForests } from "../../trees/frozen-forests.js";
import type { Classes } from "./classes.js";
import { classifierParts, regressorParts } from "./engine.js";

const NESTED = { flatten: flattenRecord };

abstract class CompactClassifier<L extends Label> {
  private readonly rule: CompactRule;
  private readonly scores = new Scores();

  /** @internal */
  constructor(
    parts: RuleParts,
    private readonly known: Classes,
  ) {
    this.rule = new CompactRule(parts);
  }

  get classes(): L[] {
    return this.known.labels.slice() as L[];
  }

  /** The likeliest class, or `undefined` from a model that had learned nothing. */
  predictOne(x: RawRow): L | undefined {
    return this.answer(x).label as L | undefined;
  }

  /** The probability of each class. */
  predictProbaOne(x: RawRow): Map<L, number> {
    return this.answer(x).toMap() as Map<L, number>;
  }

  private answer(x: RawRow): Scores {
    withRow(x, (row) => this.known.answer(this.rule.predict(row), this.scores), NESTED);
    return this.scores;
  }
}

abstract class CompactRegressor {
  private readonly rule: CompactRule;

  /** @internal */
  constructor(parts: RuleParts) {
    this.rule = new CompactRule(parts);
  }

  predictOne(x: RawRow): number {
    return withRow(x, (row) => this.rule.predict(row)[0], NESTED);
  }

  /** The central range that holds the target with probability `level`. */
  predictInterval(x: RawRow, level = 0.9): [low: number, high: number] {
    checkNumber("level", level, FRACTION);
    return centralRange(this.predictDistribution(x), level);
  }

  /** The whole distribution of a row's target. */
  predictDistribution(x: RawRow): Distribution {
    return withRow(x, (row) => this.rule.distribute(row, new ErrorDistribution()), NESTED);
  }
}

/** A saved `FrozenAdaptiveClassifier` that only predicts. */
export class CompactAdaptiveClassifier<L extends Label = Label> extends CompactClassifier<L> {
  static readonly kind = "FrozenAdaptiveClassifier";

  static restore(state: State): CompactAdaptiveClassifier {
    return new CompactAdaptiveClassifier(...classifierParts(state));
  }
}

/** A saved `FrozenAdaptiveRegressor` that only predicts. */
export class CompactAdaptiveRegressor extends CompactRegressor {
  static readonly kind = "FrozenAdaptiveRegressor";

  static restore(state: State): CompactAdaptiveRegressor {
    return new CompactAdaptiveRegressor(regressorParts(state));
  }
}

/** A saved `FrozenBoostedClassifier` that only predicts. */
export class CompactBoostedClassifier<L extends Label = Label> extends CompactClassifier<L> {
  static readonly kind = "FrozenBoostedClassifier";

  static restore(state: State): CompactBoostedClassifier {
    return new CompactBoostedClassifier(
      ...classifierParts(state, (count) => FrozenForests.restore(state.part("trees"), count)),
    );
  }
}

/** A saved `FrozenBoostedRegressor` that only predicts. */
export class CompactBoostedRegressor extends CompactRegressor {
  static readonly kind = "FrozenBoostedRegressor";

  static restore(state: State): CompactBoostedRegressor {
    return new CompactBoostedRegressor(regressorParts(state, FrozenForests.restore(state.part("trees"), 1)));
  }
}
