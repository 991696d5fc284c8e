import { BOUNDED, checkNumber, checkOptions, FRACTION, MAX_MAGNITUDE, POSITIVE } from "../core/check.js";
import { cannotSave, type Saveable, type Snapshot, type State } from "../core/state.js";

/** What a linear model minimizes, as a function of its raw score. */
export abstract class Loss implements Saveable {
  abstract value(y: number, score: number): number;

  /** The slope of `value` in the score. */
  abstract gradient(y: number, score: number): number;

  /** The prediction that a score stands for. */
  abstract mean(score: number): number;

  /** @internal Whether a model that gives this score to a row of target `y` has diverged, though its numbers are finite. */
  rulesOut(_y: number, _score: number): boolean {
    return false;
  }

  snapshot(): Snapshot {
    return cannotSave("loss");
  }
}

/** A loss for `LogisticRegression`, where y is 1 or 0. */
export abstract class BinaryLoss extends Loss {
  declare readonly task: "binary";

  mean(score: number): number {
    // River rounds to certainty here, and a log loss can tell the difference.
    if (Math.abs(score) > 30) return score > 0 ? 1 : 0;
    return 1 / (1 + Math.exp(-score));
  }
}

/** A loss for `LinearRegression`. */
export abstract class RegressionLoss extends Loss {
  declare readonly task: "regression";

  mean(score: number): number {
    return score;
  }
}

/** The logistic loss, log(1 + e^(−margin)). */
export class Log extends BinaryLoss {
  static readonly kind = "Log";

  value(y: number, score: number): number {
    const margin = y ? score : -score;
    return Math.max(-margin, 0) + Math.log1p(Math.exp(-Math.abs(margin)));
  }

  gradient(y: number, score: number): number {
    const sign = y ? 1 : -1;
    return -sign / (1 + Math.exp(sign * score));
  }

  override snapshot(): Snapshot {
    return { kind: Log.kind, state: {} };
  }

  static restore(): Log {
    return new Log();
  }
}

/** The loss of a support vector machine, max(0, threshold − margin). */
export class Hinge extends BinaryLoss {
  static readonly kind = "Hinge";
  readonly threshold: number;

  constructor(options: { threshold?: number } = {}) {
    super();
    const { threshold = 1 } = checkOptions("Hinge", options, ["threshold"]);
    this.threshold = checkNumber("threshold", threshold, BOUNDED);
  }

  value(y: number, score: number): number {
    return Math.max(0, this.threshold - (y ? score : -score));
  }

  gradient(y: number, score: number): number {
    const sign = y ? 1 : -1;
    return sign * score > this.threshold ? 0 : -sign;
  }

  override snapshot(): Snapshot {
    return { kind: Hinge.kind, state: { threshold: this.threshold } };
  }

  static restore(state: State): Hinge {
    return new Hinge({ threshold: state.number("threshold") });
  }
}

/** (score − y)², which predicts the mean. */
export class Squared extends RegressionLoss {
  static readonly kind = "Squared";

  value(y: number, score: number): number {
    return (score - y) ** 2;
  }

  gradient(y: number, score: number): number {
    return 2 * (score - y);
  }

  override snapshot(): Snapshot {
    return { kind: Squared.kind, state: {} };
  }

  static restore(): Squared {
    return new Squared();
  }
}

/** |score − y|, which predicts the median. */
export class Absolute extends RegressionLoss {
  static readonly kind = "Absolute";

  value(y: number, score: number): number {
    return Math.abs(score - y);
  }

  gradient(y: number, score: number): number {
    return score > y ? 1 : -1;
  }

  override snapshot(): Snapshot {
    return { kind: Absolute.kind, state: {} };
  }

  static restore(): Absolute {
    return new Absolute();
  }
}

/** Half the squared error within `epsilon` of the target, and a straight line beyond. */
export class Huber extends RegressionLoss {
  static readonly kind = "Huber";
  readonly epsilon: number;

  constructor(options: { epsilon?: number } = {}) {
    super();
    const { epsilon = 0.1 } = checkOptions("Huber", options, ["epsilon"]);
    this.epsilon = checkNumber("epsilon", epsilon, POSITIVE);
  }

  value(y: number, score: number): number {
    const slope = this.gradient(y, score);
    return slope * (score - y - slope / 2);
  }

  gradient(y: number, score: number): number {
    return Math.max(-this.epsilon, Math.min(this.epsilon, score - y));
  }

  override snapshot(): Snapshot {
    return { kind: Huber.kind, state: { epsilon: this.epsilon } };
  }

  static restore(state: State): Huber {
    return new Huber({ epsilon: state.number("epsilon") });
  }
}

/** The pinball loss, which predicts the quantile `alpha`. */
export class Quantile extends RegressionLoss {
  static readonly kind = "Quantile";
  readonly alpha: number;

  constructor(options: { alpha?: number } = {}) {
    super();
    const { alpha = 0.5 } = checkOptions("Quantile", options, ["alpha"]);
    this.alpha = checkNumber("alpha", alpha, FRACTION);
  }

  value(y: number, score: number): number {
    return Math.abs(this.gradient(y, score) * (score - y));
  }

  gradient(y: number, score: number): number {
    return score > y ? 1 - this.alpha : -this.alpha;
  }

  override snapshot(): Snapshot {
    return { kind: Quantile.kind, state: { alpha: this.alpha } };
  }

  static restore(state: State): Quantile {
    return new Quantile({ alpha: state.number("alpha") });
  }
}

/** e^score − y·score, for counts. The score is the logarithm of the predicted rate. */
export class Poisson extends RegressionLoss {
  static readonly kind = "Poisson";

  value(y: number, score: number): number {
    return Math.exp(score) - y * score;
  }

  gradient(y: number, score: number): number {
    return Math.exp(score) - y;
  }

  override mean(score: number): number {
    return Math.exp(score);
  }

  /** @internal The slope is at most y here, so a step that overshot this far would take for ever to undo. */
  override rulesOut(y: number, score: number): boolean {
    return y > 0 && score < -Math.log(MAX_MAGNITUDE);
  }

  override snapshot(): Snapshot {
    return { kind: Poisson.kind, state: {} };
  }

  static restore(): Poisson {
    return new Poisson();
  }
}
