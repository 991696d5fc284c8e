import { checkOptions, refuse } from "../../core/check.js";
import { type Influence, Regressor } from "../../core/model.js";
import type { Row } from "../../core/row.js";
import type { Scores } from "../../core/scores.js";
import type { Fused, RowCheck } from "../../core/shortcuts.js";
import type { Snapshot, State } from "../../core/state.js";
import type { Transformer } from "../../core/transformer.js";
import { RegressionLoss, Squared } from "../../optim/losses.js";
import type { Optimizer } from "../../optim/optimizer.js";
import { predictedValue, strongestOf } from "./answers.js";
import { FrozenLinearRegression } from "./frozen.js";
import { FusedRegression, ScaledNewton } from "./fused.js";
import { LINEAR_OPTIONS, Linear, type LinearOptions } from "./linear.js";

const SQUARED: RegressionLoss = /* @__PURE__ */ new Squared();

/**
 * Linear regression, by default on the squared loss. It takes numbers, and works best behind a `StandardScaler`.
 *
 * @example
 * ```ts
 * import { LinearRegression, Newton } from "online-newton";
 *
 * const model = new LinearRegression({ optimizer: new Newton({ lr: 10, eps: 10 }), interceptLr: 0 });
 * for (let i = 0; i < 100; i++) model.learnOne({ size: i % 3 }, 2 * (i % 3));
 * console.log(model.predictOne({ size: 5 }).toFixed(1)); // 10.0
 * ```
 */
export class LinearRegression extends Regressor {
  static readonly kind = "LinearRegression";
  private readonly linear: Linear<RegressionLoss>;

  constructor(options: LinearOptions<RegressionLoss> = {}) {
    super();
    const { loss = SQUARED } = checkOptions("LinearRegression", options, LINEAR_OPTIONS);
    if (!(loss instanceof RegressionLoss)) refuse("loss", loss, "a regression loss, such as new Squared()");
    this.linear = new Linear(options, loss);
  }

  get optimizer(): Optimizer {
    return this.linear.optimizer;
  }

  /** A copy of the weights. */
  get weights(): Map<string, number> {
    return this.linear.namedWeights();
  }

  get intercept(): number {
    return this.linear.intercept;
  }

  /** The weights alone, without the optimizer. */
  override freeze(): Regressor {
    return this.isExtended ? super.freeze() : new FrozenLinearRegression(this.linear.freeze());
  }

  learnRow(row: Row, y: number, weight: number): void {
    this.linear.learn(row, this.linear.score(row), y, weight);
  }

  predictRow(row: Row): number {
    return predictedValue(this.linear.loss, this.linear.score(row));
  }

  /** @internal */
  override scoreInto(row: Row, scores: Scores): void {
    scores.setValue(this.predictRow(row));
  }

  /** @internal */
  override scoreAndLearnInto(row: Row, y: number, weight: number, scores: Scores): void {
    const score = this.linear.score(row);
    scores.setValue(predictedValue(this.linear.loss, score));
    this.linear.learn(row, score, y, weight);
  }

  /** @internal */
  override rowCheck(): RowCheck {
    return (row) => row?.requireNumbers();
  }

  /** @internal */
  override fuse(transformers: readonly Transformer[]): Fused | undefined {
    const steps = ScaledNewton.of(transformers, this.linear);
    return steps && new FusedRegression(steps, this.linear.loss);
  }

  override strongest(count = 10): Influence[] {
    return strongestOf(this.weights, count);
  }

  override snapshot(): Snapshot {
    return { kind: LinearRegression.kind, state: this.linear.state() };
  }

  static restore(state: State): LinearRegression {
    const model = new LinearRegression(Linear.options(state, RegressionLoss));
    model.linear.restore(state);
    return model;
  }
}
