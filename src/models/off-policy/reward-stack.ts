import { Covariance, Moments } from "../../kernel/covariance.js";
import { clamp } from "../../kernel/elementary.js";

/** What each member expects of each offered action, from 0 to 1. */
export type Forecasts = readonly ArrayLike<number>[];

/** The prior variance of every weight. */
const PRIOR = 0.25;
/** A member's forecast counts as no nearer to 0 or 1 than this share of the mean reward's distance. */
const NEAREST = 0.003;

/**
 * Combines models of the reward by a logistic regression on what they said of lines that they had not learned. It hears
 * each member twice: on the action, and on the other actions that were offered. Where a visitor wants just one thing,
 * that the others will pay is news about an action that was seldom tried.
 *
 * @see van der Laan, Polley and Hubbard (2007), Super Learner
 */
export class RewardStack {
  private readonly covariance = new Covariance();
  private readonly weights: Float64Array;
  private readonly terms: Float64Array;
  private readonly moments = new Moments();

  /** `usual` is the mean reward, above 0 and below 1. It starts as the members' average. */
  constructor(
    members: number,
    private readonly usual: number,
  ) {
    this.terms = new Float64Array(1 + 2 * members).fill(1);
    this.weights = this.terms.map((_, j) => (j === 0 ? logit(usual) : (j % 2) / members));
    this.covariance.grow(this.terms.length, PRIOR);
  }

  expected(forecasts: Forecasts): Float64Array {
    const { terms, weights } = this;
    const totals = forecasts.map(totalOf);
    return Float64Array.from(forecasts[0], (_, action) => {
      this.read(forecasts, totals, action);
      return sigmoid(terms.reduce((sum, term, j) => sum + term * weights[j], 0));
    });
  }

  /** One step of the extended Kalman filter. */
  learn(forecasts: Forecasts, action: number, reward: number): void {
    const { covariance, moments, weights } = this;
    this.read(forecasts, forecasts.map(totalOf), action);
    covariance.read(this.terms, weights, moments);
    const expected = sigmoid(moments.mean);
    moments.curvature = expected * (1 - expected);
    moments.gain = (reward - expected) / (1 + moments.curvature * moments.variance);
    covariance.update(weights, moments);
  }

  private read(forecasts: Forecasts, totals: readonly number[], action: number): void {
    const { terms, usual } = this;
    const term = (reward: number): number =>
      logit(clamp(reward, NEAREST * usual, 1 - NEAREST * (1 - usual))) - logit(usual);
    for (const [m, rewards] of forecasts.entries()) {
      terms[1 + 2 * m] = term(rewards[action]);
      terms[2 + 2 * m] = rewards.length > 1 ? term((totals[m] - rewards[action]) / (rewards.length - 1)) : 0;
    }
  }
}

function totalOf(rewards: ArrayLike<number>): number {
  let total = 0;
  for (let a = 0; a < rewards.length; a++) total += rewards[a];
  return total;
}

function logit(share: number): number {
  return Math.log(share / (1 - share));
}

function sigmoid(score: number): number {
  return 1 / (1 + Math.exp(-score));
}
