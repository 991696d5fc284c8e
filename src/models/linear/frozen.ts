import { FINITE } from "../../core/check.js";
import { FrozenClassifier, FrozenRegressor, type Influence } from "../../core/model.js";
import type { Row } from "../../core/row.js";
import type { Scores } from "../../core/scores.js";
import { Slots } from "../../core/slots.js";
import type { Class, Snapshot, State } from "../../core/state.js";
import { BinaryLoss, type Loss, RegressionLoss } from "../../optim/losses.js";
import {
  classProbabilities,
  linearScore,
  namedWeights,
  predictedClass,
  predictedValue,
  scoreClasses,
  strongestOf,
} from "./answers.js";

/** All that a linear model needs to predict. */
export class Coefficients<L extends Loss> {
  private readonly slots: Slots;

  constructor(
    names: readonly string[],
    private readonly weights: Float64Array,
    private readonly intercept: number,
    readonly loss: L,
  ) {
    this.slots = new Slots(names);
  }

  score(row: Row): number {
    return linearScore(row, this.slots, this.weights, this.intercept);
  }

  strongest(count: number): Influence[] {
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

export class FrozenLinearRegression extends FrozenRegressor {
  static readonly kind = "FrozenLinearRegression";

  constructor(private readonly coefficients: Coefficients<RegressionLoss>) {
    super();
  }

  predictRow(row: Row): number {
    return predictedValue(this.coefficients.loss, this.coefficients.score(row));
  }

  /** @internal */
  override scoreInto(row: Row, scores: Scores): void {
    scores.setValue(this.predictRow(row));
  }

  override strongest(count = 10): Influence[] {
    return this.coefficients.strongest(count);
  }

  override snapshot(): Snapshot {
    return { kind: FrozenLinearRegression.kind, state: this.coefficients.state() };
  }

  static restore(state: State): FrozenLinearRegression {
    return new FrozenLinearRegression(Coefficients.restore(state, RegressionLoss));
  }
}

export class FrozenLogisticRegression extends FrozenClassifier<boolean> {
  static readonly kind = "FrozenLogisticRegression";

  constructor(private readonly coefficients: Coefficients<BinaryLoss>) {
    super();
  }

  override predictRow(row: Row): boolean {
    return predictedClass(this.coefficients.loss, this.coefficients.score(row));
  }

  predictProbaRow(row: Row): Map<boolean, number> {
    return classProbabilities(this.coefficients.loss, this.coefficients.score(row));
  }

  /** @internal */
  override scoreInto(row: Row, scores: Scores): void {
    scoreClasses(this.coefficients.loss, this.coefficients.score(row), scores);
  }

  override strongest(count = 10): Influence[] {
    return this.coefficients.strongest(count);
  }

  override snapshot(): Snapshot {
    return { kind: FrozenLogisticRegression.kind, state: this.coefficients.state() };
  }

  static restore(state: State): FrozenLogisticRegression {
    return new FrozenLogisticRegression(Coefficients.restore(state, BinaryLoss));
  }
}
