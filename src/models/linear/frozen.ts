import { FINITE } from "../../core/check.js";
import { Engine } from "../../core/engine.js";
import type { Label } from "../../core/labels.js";
import { BuiltInClassifier, BuiltInRegressor, type Influence } from "../../core/model.js";
import type { Row } from "../../core/row.js";
import type { Scores } from "../../core/scores.js";
import { Slots } from "../../core/slots.js";
import type { Class, Restorable, Snapshot, State } from "../../core/state.js";
import {
  Absolute,
  BinaryLoss,
  Hinge,
  Huber,
  Log,
  type Loss,
  Poisson,
  Quantile,
  RegressionLoss,
  Squared,
} from "../../optim/losses.js";
import { answer, linearScore, namedWeights, strongestOf } from "./answers.js";

/** All that a linear model needs to predict. */
export class Coefficients<L extends Loss> extends Engine {
  private readonly slots: Slots;

  constructor(
    names: readonly string[],
    private readonly weights: Float64Array,
    private readonly intercept: number,
    readonly loss: L,
  ) {
    super();
    this.slots = new Slots(names);
  }

  score(row: Row, scores: Scores): void {
    answer(this.loss, linearScore(row, this.slots, this.weights, this.intercept), scores);
  }

  override strongest(count: number): Influence[] {
    return strongestOf(namedWeights(this.slots, this.weights), count);
  }

  state(): Snapshot["state"] {
    return { names: this.slots.names, weights: this.weights, intercept: this.intercept, loss: this.loss };
  }

  static restore<L extends Loss>(state: State, loss: Class<L>): Coefficients<L> {
    const names = state.names("names");
    const weights = state.numbers("weights", names.length);
    return new Coefficients(names, weights, state.number("intercept", FINITE), state.child("loss", loss));
  }
}

export class FrozenLinearRegression extends BuiltInRegressor<Coefficients<Loss>> {
  static readonly kind = "FrozenLinearRegression";

  /** @internal The classes that its file may hold besides. */
  static parts(): Restorable[] {
    return [Squared, Absolute, Huber, Quantile, Poisson];
  }

  override snapshot(): Snapshot {
    return { kind: FrozenLinearRegression.kind, state: this.core.state() };
  }

  static restore(state: State): FrozenLinearRegression {
    return new FrozenLinearRegression(Coefficients.restore(state, RegressionLoss));
  }
}

export class FrozenLogisticRegression extends BuiltInClassifier<boolean, Label, Coefficients<Loss>> {
  static readonly kind = "FrozenLogisticRegression";

  /** @internal The classes that its file may hold besides. */
  static parts(): Restorable[] {
    return [Log, Hinge];
  }

  override snapshot(): Snapshot {
    return { kind: FrozenLogisticRegression.kind, state: this.core.state() };
  }

  static restore(state: State): FrozenLogisticRegression {
    return new FrozenLogisticRegression(Coefficients.restore(state, BinaryLoss));
  }
}
