import { EMPTY, withRoom } from "../../core/arrays.js";
import { checkNumber, MAX_MAGNITUDE, NON_NEGATIVE, type Range, refuse } from "../../core/check.js";
import { quote } from "../../core/errors.js";
import type { Row } from "../../core/row.js";
import type { Class, Snapshot, State } from "../../core/state.js";
import type { Loss } from "../../optim/losses.js";
import { Optimizer } from "../../optim/optimizer.js";
import { checkRate, type Rate, rateAt, restoreRate, savedRate } from "../../optim/schedulers.js";
import { SGD } from "../../optim/sgd.js";
import { diverged, linearScore, namedWeights } from "./answers.js";
import { Coefficients } from "./frozen.js";

export interface LinearOptions<L> {
  /** Moves the weights. Each model needs its own. Default: `new SGD({ lr: 0.01 })`. */
  optimizer?: Optimizer;
  loss?: L;
  /** Adds l2·w to the gradient of the row's features. Default: 0. */
  l2?: number;
  /** The intercept learns by plain gradient descent at this rate, outside the optimizer. Default: 0.01. */
  interceptLr?: Rate;
  /** The largest slope of the loss that a row may have. Default: 1e12. */
  clipGradient?: number;
}

export const LINEAR_OPTIONS = ["optimizer", "loss", "l2", "interceptLr", "clipGradient"] as const;

const CLIP: Range = { holds: (clip) => clip > 0, words: "a number above 0" };

/** The weights, intercept and gradient step that both linear models are made of. */
export class Linear<L extends Loss> {
  readonly optimizer: Optimizer;
  readonly loss: L;
  intercept = 0;
  weights: Float64Array;
  readonly l2: number;
  readonly interceptLr: Rate;
  readonly clipGradient: number;

  constructor(options: LinearOptions<L>, loss: L) {
    const { optimizer = new SGD(), l2 = 0, interceptLr = 0.01, clipGradient = 1e12 } = options;
    if (!(optimizer instanceof Optimizer)) refuse("optimizer", optimizer, "an optimizer, such as new Newton()");
    this.optimizer = optimizer;
    this.loss = loss;
    this.weights = withRoom(EMPTY, optimizer.slots.size);
    this.l2 = checkNumber("l2", l2, NON_NEGATIVE);
    this.interceptLr = checkRate("interceptLr", interceptLr);
    this.clipGradient = checkNumber("clipGradient", clipGradient, CLIP);
    optimizer.claim();
  }

  score(row: Row): number {
    return linearScore(row, this.optimizer.slots, this.weights, this.intercept);
  }

  /** Learns a row whose `score` has been taken. */
  learn(row: Row, score: number, y: number, weight: number): void {
    const { optimizer, clipGradient, l2 } = this;
    const { values } = row;
    const slots = optimizer.slots.locate(row.layout);
    let ahead = score;
    if (optimizer.lead) {
      for (let i = 0; i < slots.length; i++) {
        if (slots[i] >= 0 && !Number.isNaN(values[i])) ahead += optimizer.lead(slots[i]) * values[i];
      }
    }
    const slope = Math.max(-clipGradient, Math.min(clipGradient, this.loss.gradient(y, ahead) * weight));
    if (!(Math.abs(slope) <= MAX_MAGNITUDE)) throw diverged("the slope of its loss");
    const interceptStep = rateAt(this.interceptLr, optimizer.steps) * slope;
    // The row's target is out of the model's reach, or this step would put all targets there.
    const hasCollapsed = this.loss.rulesOut(y, score) || this.loss.rulesOut(1, this.intercept - interceptStep);
    if (hasCollapsed) throw diverged("its prediction of a count", "falls below 1e-100");
    const newNames = optimizer.newNames(row);

    // The row becomes the gradient. Missing values stay NaN, and so stay out of it.
    for (let i = 0; i < slots.length; i++) {
      values[i] *= slope;
      if (l2 > 0 && slots[i] >= 0) values[i] += l2 * (this.weights[slots[i]] + (optimizer.lead?.(slots[i]) ?? 0));
      if (Math.abs(values[i]) > MAX_MAGNITUDE) throw diverged(`the gradient of ${quote(row.names[i])}`);
    }
    if (newNames.length > 0) this.weights = withRoom(this.weights, optimizer.slots.size + newNames.length);
    optimizer.stepRow(this.weights, row, newNames);
    this.intercept -= interceptStep;
  }

  namedWeights(): Map<string, number> {
    return namedWeights(this.optimizer.slots, this.weights);
  }

  freeze(): Coefficients<L> {
    const { names, size } = this.optimizer.slots;
    return new Coefficients(names.slice(), this.weights.slice(0, size), this.intercept, this.loss);
  }

  state(): Snapshot["state"] {
    const { optimizer, loss, l2, clipGradient, intercept } = this;
    const weights = this.weights.slice(0, optimizer.slots.size);
    return { optimizer, loss, l2, interceptLr: savedRate(this.interceptLr), clipGradient, intercept, weights };
  }

  /** The options in a saved `state`. */
  static options<L>(state: State, loss: Class<L>): LinearOptions<L> {
    return {
      optimizer: state.child("optimizer", Optimizer),
      loss: state.child("loss", loss),
      l2: state.number("l2"),
      interceptLr: restoreRate(state, "interceptLr"),
      clipGradient: state.number("clipGradient"),
    };
  }

  restore(state: State): void {
    this.intercept = state.number("intercept");
    this.weights = state.numbers("weights", this.optimizer.slots.size);
  }
}
