import { checkNumber, checkOptions, NON_NEGATIVE, POSITIVE, refuse } from "../core/check.js";
import { cannotSave, type Saveable, type Snapshot, type State } from "../core/state.js";
import { Loss } from "./losses.js";

/** A learning rate that depends on the number of steps taken. Any object with this method will do. */
export interface Scheduler {
  get(step: number): number;
}

export type Rate = number | Scheduler;

export function checkRate(field: string, rate: Rate): Rate {
  if (typeof (rate as Scheduler | null)?.get === "function") return rate;
  return checkNumber(field, rate, { ...NON_NEGATIVE, words: `${NON_NEGATIVE.words}, or a scheduler` });
}

export function rateAt(rate: Rate, step: number): number {
  return typeof rate === "number" ? rate : checkNumber("A scheduler's rate", rate.get(step), NON_NEGATIVE);
}

export function savedRate(rate: Rate): number | Saveable {
  return typeof rate === "number" || "snapshot" in rate ? (rate as number | Saveable) : cannotSave("scheduler");
}

export function restoreRate(state: State, field: string): Rate {
  return typeof state.raw(field) === "number" ? state.number(field) : state.child<Scheduler>(field);
}

/** The same rate at every step, as a plain number gives. */
export class Constant implements Scheduler, Saveable {
  static readonly kind = "Constant";
  readonly learningRate: number;

  constructor(options: { learningRate: number }) {
    const { learningRate } = checkOptions("Constant", options, ["learningRate"]);
    this.learningRate = checkNumber("learningRate", learningRate, NON_NEGATIVE);
  }

  get(_step?: number): number {
    return this.learningRate;
  }

  snapshot(): Snapshot {
    return { kind: Constant.kind, state: { learningRate: this.learningRate } };
  }

  static restore(state: State): Constant {
    return new Constant({ learningRate: state.number("learningRate") });
  }
}

/** learningRate / (step + 1)^power. */
export class InverseScaling implements Scheduler, Saveable {
  static readonly kind = "InverseScaling";
  readonly learningRate: number;
  readonly power: number;

  constructor(options: { learningRate: number; power?: number }) {
    const { learningRate, power = 0.5 } = checkOptions("InverseScaling", options, ["learningRate", "power"]);
    this.learningRate = checkNumber("learningRate", learningRate, NON_NEGATIVE);
    this.power = checkNumber("power", power, NON_NEGATIVE);
  }

  get(step: number): number {
    return this.learningRate / (step + 1) ** this.power;
  }

  snapshot(): Snapshot {
    return { kind: InverseScaling.kind, state: { learningRate: this.learningRate, power: this.power } };
  }

  static restore(state: State): InverseScaling {
    return new InverseScaling({ learningRate: state.number("learningRate"), power: state.number("power") });
  }
}

/**
 * 1 / (alpha·(t₀ + step)), with t₀ such that the first step is about the size of a typical weight, alpha^(−1/4).
 *
 * @see Bottou (2012), Stochastic Gradient Descent Tricks
 */
export class Optimal implements Scheduler, Saveable {
  static readonly kind = "Optimal";
  readonly loss: Loss;
  readonly alpha: number;
  private readonly offset: number;

  constructor(options: { loss: Loss; alpha?: number }) {
    const { loss, alpha = 1e-4 } = checkOptions("Optimal", options, ["loss", "alpha"]);
    this.loss = loss instanceof Loss ? loss : refuse("loss", loss, "a loss, such as new Log()");
    this.alpha = checkNumber("alpha", alpha, POSITIVE);
    const typicalWeight = alpha ** -0.25;
    this.offset = Math.max(1, loss.gradient(1, -typicalWeight)) / (typicalWeight * alpha);
  }

  get(step: number): number {
    return 1 / (this.alpha * (this.offset + step));
  }

  snapshot(): Snapshot {
    return { kind: Optimal.kind, state: { loss: this.loss, alpha: this.alpha } };
  }

  static restore(state: State): Optimal {
    return new Optimal({ loss: state.child("loss", Loss), alpha: state.number("alpha") });
  }
}
