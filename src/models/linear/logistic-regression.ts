import { checkOptions, refuse } from "../../core/check.js";
import type { Label } from "../../core/labels.js";
import { BuiltInClassifier, type Classifier } from "../../core/model.js";
import type { Snapshot, State } from "../../core/state.js";
import { BinaryLoss } from "../../optim/losses.js";
import type { Optimizer } from "../../optim/optimizer.js";
import { LOG } from "./answers.js";
import { ANY_PAIR } from "./binary-labels.js";
import { LinearEngine } from "./engine.js";
import { FrozenLogisticRegression } from "./frozen.js";
import { LINEAR_OPTIONS, Linear, type LinearOptions } from "./linear.js";

/**
 * Logistic regression for two classes, labelled true/false, 1/0, 1/-1 or yes/no. It predicts true or false.
 * It takes numbers, and works best behind a `StandardScaler`.
 *
 * @example
 * ```ts
 * import { LogisticRegression, Newton } from "online-newton";
 *
 * const model = new LogisticRegression({ optimizer: new Newton({ lr: 1, eps: 1 }) });
 * model.learnOne({ links: 3 }, "yes");
 * model.learnOne({ links: -2 }, "no");
 * console.log(model.predictOne({ links: 4 })); // true
 * ```
 */
export class LogisticRegression extends BuiltInClassifier<boolean, Label, LinearEngine> {
  static readonly kind = "LogisticRegression";

  constructor(options: LinearOptions<BinaryLoss> = {}) {
    const { loss = LOG } = checkOptions("LogisticRegression", options, LINEAR_OPTIONS);
    if (!(loss instanceof BinaryLoss)) refuse("loss", loss, "a binary loss, such as new Log()");
    super(new LinearEngine(new Linear(options, loss)));
  }

  get optimizer(): Optimizer {
    return this.core.linear.optimizer;
  }

  /** A copy of the weights. */
  get weights(): Map<string, number> {
    return this.core.linear.namedWeights();
  }

  get intercept(): number {
    return this.core.linear.intercept;
  }

  /** The weights alone, without the optimizer. */
  override freeze(): Classifier<boolean> {
    return this.engine !== this.core ? super.freeze() : new FrozenLogisticRegression(this.core.linear.freeze());
  }

  override snapshot(): Snapshot {
    return { kind: LogisticRegression.kind, state: { ...this.core.linear.state(), pairs: this.core.pairs } };
  }

  static restore(state: State): LogisticRegression {
    const model = new LogisticRegression(Linear.options(state, BinaryLoss));
    model.core.linear.restore(state);
    model.core.pairs = state.number("pairs") & ANY_PAIR;
    return model;
  }
}
