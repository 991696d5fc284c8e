import { checkOptions, refuse } from "../../core/check.js";
import { InputError, quote } from "../../core/errors.js";
import { asBoolean, type Label } from "../../core/labels.js";
import { Classifier, type Influence } from "../../core/model.js";
import type { Row } from "../../core/row.js";
import type { Snapshot, State } from "../../core/state.js";
import { BinaryLoss, Log } from "../../optim/losses.js";
import type { Optimizer } from "../../optim/optimizer.js";
import { LINEAR_OPTIONS, Linear, type LinearOptions } from "./linear.js";

const LOG: BinaryLoss = /* @__PURE__ */ new Log();

/** The pairs that a stream's labels may come from. true and false count as 1 and 0. */
const PAIRS = ["0 and 1", "-1 and 1", "no and yes"];
const ANY_PAIR = 0b111;

/** The pairs that a yes or no belongs to, a bit for each. */
function pairsOf(y: Label, positive: boolean): number {
  if (typeof y === "string" && /^(yes|no)$/i.test(y)) return 0b100;
  if (positive) return 0b011;
  return y === -1 || y === "-1" ? 0b010 : 0b001;
}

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
export class LogisticRegression extends Classifier<boolean> {
  static readonly kind = "LogisticRegression";
  private readonly linear: Linear<BinaryLoss>;
  /** The pairs that all labels so far fit, so that a stream of -1, 0 and 1 is not taken for two classes. */
  private pairs = ANY_PAIR;

  constructor(options: LinearOptions<BinaryLoss> = {}) {
    super();
    const { loss = LOG } = checkOptions("LogisticRegression", options, LINEAR_OPTIONS);
    if (!(loss instanceof BinaryLoss)) refuse("loss", loss, "a binary loss, such as new Log()");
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

  learnRow(row: Row, y: Label, weight: number): void {
    const positive = asBoolean(y);
    const pairs = positive === undefined ? 0 : this.pairs & pairsOf(y, positive);
    if (pairs === 0) throw this.thirdLabel(y);
    this.linear.learn(row, positive ? 1 : 0, weight);
    this.pairs = pairs;
  }

  override predictRow(row: Row): boolean {
    const score = this.linear.score(row);
    // Away from 0 the sign settles it, which spares an exponential.
    return this.linear.loss === LOG && Math.abs(score) > 1e-9 ? score > 0 : this.linear.loss.mean(score) > 0.5;
  }

  predictProbaRow(row: Row): Map<boolean, number> {
    const probability = this.linear.loss.mean(this.linear.score(row));
    return new Map<boolean, number>().set(false, 1 - probability).set(true, probability);
  }

  override strongest(count = 10): Influence[] {
    return this.linear.strongest(count);
  }

  override snapshot(): Snapshot {
    return { kind: LogisticRegression.kind, state: { ...this.linear.state(), pairs: this.pairs } };
  }

  static restore(state: State): LogisticRegression {
    const model = new LogisticRegression(Linear.options(state, BinaryLoss));
    model.linear.restore(state);
    model.pairs = state.number("pairs") & ANY_PAIR;
    return model;
  }

  private thirdLabel(y: Label): InputError {
    const pairs = PAIRS.filter((_, bit) => this.pairs & (1 << bit)).join(", or ");
    return new InputError(
      `The label y is ${quote(y)}, but this binary model takes ${pairs}${this.pairs & 1 ? ", or booleans" : ""}. ` +
        "For other labels or more classes, use AdaptiveClassifier.",
    );
  }
}
