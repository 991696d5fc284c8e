import { withRoom } from "../../core/arrays.js";
import { type Field, numbers, part, type Stored } from "../../core/fields.js";
import type { State } from "../../core/state.js";
import type { Step } from "../../kernel/covariance.js";
import { TailWeights } from "../../learner/tail-weights.js";
import type { Shape } from "./side.js";
import { HASHED_CELLS, type Pair, Role, type Terms } from "./terms.js";
import { type OwnWeights, Weights } from "./weights.js";

/** What is believed before any reward, as variances of weights. */
export interface Prior {
  /** Of the context's effect on one action. */
  readonly own: number;
  /** Of an action's own intercept. */
  readonly appeal: number;
  /** The share of those that a bend has. */
  readonly bend: number;
  /** The share of its prior by which a weight's variance grows with each reward, whichever action earned it. */
  readonly drift: number;
}

/** The prior variance of a weight that all actions share: of a term of either side, or of a product of two. */
const SHARED = 0.05;
/** The level of all rewards is hardly known: clicks may be one in two or one in a thousand. */
const LEVEL = 4;
/**
 * The doubt that drives exploring is zᵀCₐz + NOVELTY·Var(the action's intercept, given its other weights). The intercept
 * counts more, since varied contexts explore the other weights anyway. The shared weights learn from every action.
 */
const NOVELTY = 33;

const HASHED: Field<TailWeights> = {
  write: (weights) => weights.state(HASHED_CELLS),
  read(state, name, weights) {
    weights.restore(state.part(name), HASHED_CELLS);
    return weights;
  },
};

/**
 * A Kalman filter over a score of two parts, φᵀθ + zᵀwₐ: the weights θ that all actions share, and each action's own
 * wₐ. Given θ the actions are independent, with wₐ ~ N(uₐ − Bₐθ, Cₐ), so the joint posterior needs no joint matrix:
 *
 *     r = φ − Bₐᵀz,  mean = rᵀθ + zᵀuₐ,  variance = rᵀΣr + zᵀCₐz
 *
 * An action that is shown often thus counts as one example of its features, however sure we are of it. Hashed weights,
 * and own ones past the `head`, are independent of all others.
 *
 * @see Li, Chu, Langford and Schapire (2010), A Contextual-Bandit Approach to Personalized News Article Recommendation
 */
export class Hierarchy implements Stored {
  /** The mean of the score that was last read. */
  mean = 0;
  /** The part of its variance that is the action's alone. */
  ownVariance = 0;
  /** That with the intercept counted more: the reason to try the action. */
  doubt = 0;
  private readonly shared = new Weights();
  /** Its weights are in deviations of their priors, as terms of any role may share a cell. */
  private readonly hashed = new TailWeights(1, HASHED_CELLS);
  private readonly sharedPriors: number[] = [];
  private readonly ownPriors: number[] = [];
  /** By role. They are saved, being the units of those weights. */
  private readonly deviations: Float64Array;
  private head = Number.POSITIVE_INFINITY;
  private coupled: readonly number[] = [];
  /** Of the last reading: r, and the variance from the action's head and from the independent weights. */
  private exposure: Float64Array = new Float64Array(0);
  private headVariance = 0;
  private looseVariance = 0;
  private direction: Float64Array = new Float64Array(0);

  constructor(private readonly prior: Prior) {
    this.deviations = Float64Array.of(SHARED, SHARED, SHARED, prior.own).map(Math.sqrt);
  }

  /** Makes room for the terms that have appeared. An action's first `head` weights are coupled to these shared ones. */
  follow({ context, action, ofContext, ofAction }: Terms, head: number, coupled: readonly number[]): void {
    const { prior, ownPriors, sharedPriors } = this;
    const share = (shape: Shape): number => (shape === "bend" ? prior.bend : 1);
    for (const shape of context.shapes.slice(ownPriors.length)) {
      ownPriors.push(shape === "intercept" ? prior.appeal : prior.own * share(shape));
    }
    for (let k = sharedPriors.length; k < ofContext.length; k++) {
      const [i, j] = [ofContext[k], ofAction[k]];
      if (i > 0 && j > 0) sharedPriors.push(SHARED);
      else sharedPriors.push(k === 0 ? LEVEL : SHARED * share(i > 0 ? context.shapes[i] : action.shapes[j]));
    }
    this.shared.grow(sharedPriors, Number.POSITIVE_INFINITY);
    this.exposure = withRoom(this.exposure, sharedPriors.length);
    this.direction = withRoom(this.direction, ownPriors.length);
    [this.head, this.coupled] = [head, coupled];
  }

  /** Cuts an action's weights down to this head and these coupled weights. `follow` must then be told of those. */
  shrink(own: OwnWeights, head: number, coupled: readonly number[]): void {
    const theta = this.coupled.map((k) => this.shared.means[k]);
    own.shrink(
      head,
      coupled.map((k) => this.coupled.indexOf(k)).filter((column) => column >= 0 && column < own.width),
      theta,
    );
  }

  /**
   * Sets `mean`, `ownVariance` and `doubt`, and learns nothing. `own` has had no reward during the last `idle` ones,
   * and is undefined if it never had one.
   */
  read({ own: z, shared, count, cells, values, roles }: Pair, own: OwnWeights | undefined, idle: number): void {
    const { ownPriors, deviations, exposure, hashed } = this;
    const theta = this.shared.means;
    const known = own ? own.means.length : 0;
    const drifted = this.drifted(idle);
    let mean = 0;
    let loose = 0;
    let common = 0;
    for (let k = 0; k < theta.length; k++) exposure[k] = shared[k];
    for (let i = 0; i < z.length; i++) loose += (i < known ? drifted : 1) * ownPriors[i] * z[i] * z[i];
    if (own) {
      const { means, variances } = own;
      const head = own.covariance.size;
      own.expose(z, exposure, this.coupled);
      for (let i = 0; i < known; i++) mean += means[i] * z[i];
      for (let i = head; i < known; i++) loose += variances[i - head] * z[i] * z[i];
    }
    for (let k = 0; k < theta.length; k++) mean += exposure[k] * theta[k];
    for (let h = 0; h < count; h++) {
      const value = deviations[roles[h]] * values[h];
      const variance = hashed.variance(cells[h]) * value * value;
      mean += hashed.weight(cells[h]) * value;
      if (roles[h] === Role.context) common += variance;
      else loose += variance;
    }
    this.mean = mean;
    this.headVariance = own ? own.covariance.variance(z) : 0;
    this.looseVariance = loose + common;
    this.ownVariance = this.headVariance + loose;
    this.doubt = this.ownVariance + NOVELTY * (own ? own.covariance.conditionalVariance(0) : ownPriors[0]);
  }

  /** The whole variance of the score that was last read. */
  variance(): number {
    return this.shared.covariance.variance(this.exposure) + this.headVariance + this.looseVariance;
  }

  /** Learns a pair, by the step that the likelihood asks for a score of this mean and variance. */
  learn(pair: Pair, own: OwnWeights, idle: number, stepFor: (mean: number, variance: number) => Step): void {
    const { shared, ownPriors, exposure, direction, coupled } = this;
    own.grow(ownPriors, this.head);
    own.drift(ownPriors, this.drifted(idle));
    this.read(pair, own, 0);
    const variance = this.variance();
    const { gain, curvature } = stepFor(this.mean, variance);
    // Each part takes the doubt about the parts below it for noise.
    const seen = (noise: number): number => curvature / (1 + curvature * noise);
    const pull = seen(this.looseVariance + this.headVariance);
    shared.covariance.update(shared.means, { gain, curvature: pull });
    shared.drift(this.sharedPriors, this.drifted(1));

    own.covariance.variance(pair.own);
    own.covariance.update(direction.fill(0), { gain: 1, curvature: seen(this.looseVariance) });
    let move = gain;
    for (const k of coupled) move += pull * exposure[k] * shared.means[k];
    for (let i = 0; i < own.covariance.size; i++) own.means[i] += move * direction[i];
    own.couple(pull, direction, exposure, coupled);
    this.learnLoose(pair, own, gain, seen(variance));
  }

  /** Whether these saved weights are of no more terms than this hierarchy has. */
  fits({ means, width }: OwnWeights): boolean {
    return means.length <= this.ownPriors.length && width <= this.coupled.length;
  }

  /** To be filled once it has followed the saved terms. */
  fields(): object {
    return { shared: part(() => new Weights()), hashed: HASHED, deviations: numbers() };
  }

  restored(state: State): void {
    const { covariance, means } = this.shared;
    const isWhole = covariance.size === this.sharedPriors.length && means.length === covariance.size;
    state.expect("shared", isWhole, "a weight for each shared term");
  }

  private drifted(rewards: number): number {
    return Math.min(rewards * this.prior.drift, 1);
  }

  /** Steps each independent weight: its mean by gain·v·z, and its variance v by the share shrinkage·v·z². */
  private learnLoose(pair: Pair, { means, variances, covariance }: OwnWeights, gain: number, shrinkage: number): void {
    const { hashed, deviations } = this;
    const left = (variance: number, z: number): number => variance * Math.max(0, 1 - shrinkage * variance * z * z);
    for (let j = 0, i = covariance.size; j < variances.length; j++, i++) {
      means[i] += gain * variances[j] * pair.own[i];
      variances[j] = left(variances[j], pair.own[i]);
    }
    for (let h = 0; h < pair.count; h++) {
      const cell = pair.cells[h];
      const z = deviations[pair.roles[h]] * pair.values[h];
      const variance = hashed.variance(cell);
      hashed.set(cell, hashed.weight(cell) + gain * variance * z, Math.min(left(variance, z) + this.drifted(1), 1));
    }
  }
}
