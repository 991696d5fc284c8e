import { withRoom } from "../../core/arrays.js";
import type { Snapshot, State } from "../../core/state.js";
import { TailWeights } from "../../filter/tail-weights.js";
import { Covariance, type Step, savedFactors } from "../../kernel/covariance.js";
import type { Shape } from "./side.js";
import { HASHED_CELLS, type Pair, type Role, type Terms } from "./terms.js";

/** What is believed before any reward, as variances of weights. */
export interface Prior {
  /** Of a side's effect on all actions, of a product's, and of the context's on one action. */
  readonly main: number;
  readonly product: number;
  readonly own: number;
  /** Of an action's own intercept. */
  readonly appeal: number;
  /** The share of those that a bend has. */
  readonly bend: number;
  /** The share of its prior by which a weight's variance grows with each reward, whichever action earned it. */
  readonly drift: number;
}

/** The level of all rewards is hardly known: clicks may be one in two or one in a thousand. */
const LEVEL = 4;
/** Doubt about an action's own intercept counts so many times more. Varied contexts explore the other weights anyway. */
const NOVELTY = 3;

function dot(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

/** A Gaussian over weights, which grows as terms appear. */
class Weights {
  means: Float64Array = new Float64Array(0);
  covariance = new Covariance();

  grow(priors: readonly number[]): void {
    const { covariance } = this;
    while (covariance.size < priors.length) covariance.grow(covariance.size + 1, priors[covariance.size]);
    this.means = withRoom(this.means, priors.length);
  }

  /** Adds this share of its prior to each variance that is below it. */
  drift(priors: readonly number[], share: number): void {
    for (const [j, prior] of priors.entries()) this.covariance.diffuse(j, j + 1, share * prior, prior);
  }

  state(): Snapshot["state"] {
    return { means: this.means.subarray(0, this.covariance.size), ...this.covariance.factors() };
  }

  restore(state: State, most: number): void {
    this.means = state.numbers("means");
    state.expect("means", this.means.length <= most, "no more than there are terms");
    const factors = savedFactors(state, this.means.length);
    if (this.means.length > 0) this.covariance = Covariance.of(factors);
  }
}

/** One action's own weights, given the shared ones θ: their mean is `means` − Bθ. */
export class OwnWeights extends Weights {
  /** B, row by row. What is past the end of B or of a row is 0. */
  coupling: Float64Array[] = [];

  /** Adds to the intercept's variance. */
  doubt(variance: number): void {
    this.covariance.diffuse(0, 1, variance, Number.POSITIVE_INFINITY);
  }

  /** Takes Bᵀz off `exposure`, and returns zᵀ`means`. Most of a choice's time goes here, so it takes four rows at once. */
  expose(z: Float64Array, exposure: Float64Array): number {
    const { coupling, means } = this;
    let i = 0;
    for (; i + 4 <= coupling.length; i += 4) {
      const a = coupling[i],
        b = coupling[i + 1],
        c = coupling[i + 2],
        d = coupling[i + 3];
      const za = z[i],
        zb = z[i + 1],
        zc = z[i + 2],
        zd = z[i + 3];
      for (let k = 0; k < a.length; k++) exposure[k] -= za * a[k] + zb * b[k] + zc * c[k] + zd * d[k];
    }
    for (; i < coupling.length; i++) for (let k = 0; k < coupling[i].length; k++) exposure[k] -= z[i] * coupling[i][k];
    let mean = 0;
    for (i = 0; i < coupling.length; i++) mean += means[i] * z[i];
    return mean;
  }

  override state(): Snapshot["state"] {
    const width = this.coupling[0].length;
    const coupling = new Float64Array(width * this.coupling.length);
    for (const [i, row] of this.coupling.entries()) coupling.set(row, i * width);
    return { ...super.state(), coupling };
  }
}

/** What a hierarchy makes of a pair. */
export interface Reading {
  readonly mean: number;
  /** r: how the score follows the shared weights, once the action's own have made up for them. */
  readonly exposure: Float64Array;
  /** The parts of the score's variance that are not the shared weights'. */
  readonly ownVariance: number;
  readonly hashedVariance: number;
  /** The part of the last that every action has in this context. */
  readonly commonVariance: number;
  /** The variance of the action's intercept, were all else known. It falls with the action's rewards. */
  readonly novelty: number;
}

/**
 * A Kalman filter over a score of two parts, φᵀθ + zᵀwₐ: the weights θ that all actions share, and each action's own
 * wₐ. Given θ the actions are independent, with wₐ ~ N(uₐ − Bₐθ, Cₐ), so the joint posterior needs no joint matrix:
 *
 *     r = φ − Bₐᵀz,  mean = rᵀθ + zᵀuₐ,  variance = rᵀΣr + zᵀCₐz
 *
 * An action that is shown often thus counts as one example of its features, however sure we are of it.
 *
 * @see Li, Chu, Langford and Schapire (2010), A Contextual-Bandit Approach to Personalized News Article Recommendation
 */
export class Hierarchy {
  private readonly shared = new Weights();
  /** Its weights are in deviations of their priors, as terms of any role may share a cell. */
  private readonly hashed = new TailWeights(1, HASHED_CELLS);
  private readonly sharedPriors: number[] = [];
  private readonly ownPriors: number[] = [];
  private readonly deviations: Record<Role, number>;

  constructor(private readonly prior: Prior) {
    this.deviations = {
      context: Math.sqrt(prior.main),
      action: Math.sqrt(prior.main),
      product: Math.sqrt(prior.product),
      own: Math.sqrt(prior.own),
    };
  }

  /** Makes room for the terms that have appeared. */
  follow({ context, action, ofContext, ofAction }: Terms): void {
    const { prior, ownPriors, sharedPriors } = this;
    const share = (shape: Shape): number => (shape === "bend" ? prior.bend : 1);
    for (const shape of context.shapes.slice(ownPriors.length)) {
      ownPriors.push(shape === "intercept" ? prior.appeal : prior.own * share(shape));
    }
    for (let k = sharedPriors.length; k < ofContext.length; k++) {
      const [i, j] = [ofContext[k], ofAction[k]];
      if (i > 0 && j > 0) sharedPriors.push(prior.product);
      else sharedPriors.push(k === 0 ? LEVEL : prior.main * share(i > 0 ? context.shapes[i] : action.shapes[j]));
    }
    this.shared.grow(sharedPriors);
  }

  /** Changes nothing. `own` has had no reward during the last `idle` ones, and is undefined if it never had one. */
  read({ own: z, shared, hashed }: Pair, own: OwnWeights | undefined, idle: number): Reading {
    const { ownPriors, deviations } = this;
    const exposure = shared.slice();
    const known = own?.covariance.size ?? 0;
    const drifted = this.drifted(idle);
    let ownVariance = own === undefined || known === 0 ? 0 : own.covariance.variance(z);
    for (let i = 0; i < z.length; i++) ownVariance += (i < known ? drifted : 1) * ownPriors[i] * z[i] * z[i];
    let mean = own?.expose(z, exposure) ?? 0;
    mean += dot(exposure, this.shared.means);
    let hashedVariance = 0;
    let commonVariance = 0;
    for (const { cell, value, role } of hashed) {
      mean += this.hashed.weight(cell) * deviations[role] * value;
      const variance = this.hashed.variance(cell) * (deviations[role] * value) ** 2;
      hashedVariance += variance;
      if (role === "context") commonVariance += variance;
    }
    const novelty = own && known > 0 ? own.covariance.conditionalVariance(0) : ownPriors[0];
    return { mean, exposure, ownVariance, hashedVariance, commonVariance, novelty };
  }

  /** The variance of each score about their average. Doubt that they have in common is no reason to explore. */
  contrasts(readings: readonly Reading[]): number[] {
    const centre = new Float64Array(this.sharedPriors.length);
    for (const { exposure } of readings) {
      for (let k = 0; k < centre.length; k++) centre[k] += exposure[k] / readings.length;
    }
    const contrast = new Float64Array(centre.length);
    return readings.map(({ exposure, ownVariance, hashedVariance, commonVariance, novelty }) => {
      for (let k = 0; k < centre.length; k++) contrast[k] = exposure[k] - centre[k];
      const apart = ownVariance + (hashedVariance - commonVariance) + NOVELTY * novelty;
      return this.shared.covariance.variance(contrast) + apart;
    });
  }

  variance({ exposure, ownVariance, hashedVariance }: Reading): number {
    return this.shared.covariance.variance(exposure) + ownVariance + hashedVariance;
  }

  /** Learns a pair, by the step that the likelihood asks for a score of this mean and variance. */
  learn(pair: Pair, own: OwnWeights, idle: number, stepFor: (mean: number, variance: number) => Step): void {
    const { shared, ownPriors } = this;
    own.grow(ownPriors);
    own.drift(ownPriors, this.drifted(idle));
    const reading = this.read(pair, own, 0);
    const { exposure, ownVariance, hashedVariance } = reading;
    const variance = this.variance(reading);
    const { gain, curvature } = stepFor(reading.mean, variance);
    // Each part takes the doubt about the parts below it for noise.
    const seen = (noise: number): number => curvature / (1 + curvature * noise);
    const pull = seen(hashedVariance + ownVariance);
    shared.covariance.update(shared.means, { gain, curvature: pull });
    shared.drift(this.sharedPriors, this.drifted(1));

    const direction = new Float64Array(ownPriors.length);
    own.covariance.variance(pair.own);
    own.covariance.update(direction, { gain: 1, curvature: seen(hashedVariance) });
    const move = gain + pull * dot(exposure, shared.means);
    for (let i = 0; i < direction.length; i++) {
      own.means[i] += move * direction[i];
      if (own.coupling[i]?.length !== exposure.length) {
        const row = new Float64Array(exposure.length);
        row.set(own.coupling[i] ?? []);
        own.coupling[i] = row;
      }
      const row = own.coupling[i];
      const share = pull * direction[i];
      for (let k = 0; k < row.length; k++) row[k] += share * exposure[k];
    }
    this.learnHashed(pair, gain, seen(variance));
  }

  state(): Snapshot["state"] {
    return { ...this.shared.state(), ...this.hashed.state(HASHED_CELLS) };
  }

  /** Fills one that has followed the saved terms. */
  restore(state: State): void {
    const { length } = this.sharedPriors;
    this.shared.restore(state, length);
    state.expect("means", this.shared.covariance.size === length, "a weight for each shared term");
    this.hashed.restore(state, HASHED_CELLS);
  }

  restoreOwn(state: State): OwnWeights {
    const own = new OwnWeights();
    own.restore(state, this.ownPriors.length);
    const { size } = own.covariance;
    const coupling = state.numbers("coupling");
    const width = coupling.length / size;
    state.expect("coupling", Number.isInteger(width) && width <= this.sharedPriors.length, "a row for each weight");
    own.coupling = Array.from({ length: size }, (_, i) => coupling.subarray(i * width, (i + 1) * width));
    return own;
  }

  private drifted(rewards: number): number {
    return Math.min(rewards * this.prior.drift, 1);
  }

  private learnHashed(pair: Pair, gain: number, shrinkage: number): void {
    const { hashed, deviations } = this;
    for (const { cell, value, role } of pair.hashed) {
      const z = deviations[role] * value;
      const variance = hashed.variance(cell);
      const left = variance * Math.max(0, 1 - shrinkage * variance * z * z);
      hashed.set(cell, hashed.weight(cell) + gain * variance * z, Math.min(left + this.drifted(1), 1));
    }
  }
}
