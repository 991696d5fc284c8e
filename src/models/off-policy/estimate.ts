import { fitControls, type Points, plausibleMeans } from "../../evaluate/empirical-likelihood.js";

/** A mean reward for each choice, and its confidence interval. */
export interface RewardEstimate {
  readonly reward: number;
  readonly lower: number;
  readonly upper: number;
  /** How many rows of running the policy itself the log is about worth. */
  readonly effectiveRows: number;
}

/** A log as one policy sees it. Rewards, and what the model expects, are on a scale from 0 to 1. */
export interface Weighted {
  readonly rewards: Float64Array;
  /** w: the policy's probability of each row's action, over the logged one. */
  readonly weights: Float64Array;
  /** q: the reward that the model expects of that action. */
  readonly ofAction: Float64Array;
  /** m: the reward that it expects of the policy, over all the actions that were offered. */
  readonly ofPolicy: Float64Array;
  /** The largest weight that any row could have had, had another action been drawn. */
  readonly heaviest: number;
}

export interface Estimates {
  readonly value: RewardEstimate;
  /** Of the policy's reward less that of what ran. */
  readonly lead: RewardEstimate;
  /** False if the logged probabilities cannot be those with which the actions were drawn. */
  readonly fits: boolean;
}

/** A weight this large stands for an action that could not be drawn at all. */
export const UNBOUNDED_WEIGHT = 1e12;
/** Chance gives a deficit above the first once in a thousand logs, and above the second once in a million. */
const UNLIKELY = Math.log(1e3);
const IMPOSSIBLE = Math.log(1e6);

/** A row's control variates are w − 1 and w·q − m. Its y is w·r, less `baseline` times r. */
function pointsOf({ rewards, weights, ofAction, ofPolicy }: Omit<Weighted, "heaviest">, baseline: number): Points {
  const points = new Float64Array(3 * rewards.length);
  for (let i = 0; i < rewards.length; i++) {
    points[3 * i] = weights[i] - 1;
    points[3 * i + 1] = weights[i] * ofAction[i] - ofPolicy[i];
    points[3 * i + 2] = (weights[i] - baseline) * rewards[i];
  }
  return points;
}

/** Every combination of the least and the greatest r, w, q and m. All rows that could have been lie between them. */
function cornersOf({ ofAction, ofPolicy }: Weighted, heaviest: number): Omit<Weighted, "heaviest"> {
  const least = ofAction.reduce((found, q, i) => Math.min(found, q, ofPolicy[i]), 1);
  const most = ofAction.reduce((found, q, i) => Math.max(found, q, ofPolicy[i]), 0);
  const column = (bit: number, low: number, high: number): Float64Array =>
    Float64Array.from({ length: 16 }, (_, corner) => (corner & bit ? high : low));
  return {
    rewards: column(1, 0, 1),
    // The weights' mean of 1 must lie strictly inside.
    weights: column(2, 0, Math.max(heaviest, 2)),
    ofAction: column(4, least, most),
    ofPolicy: column(8, least, most),
  };
}

function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

/** Kish's (Σw)² / Σw², where the weight that is missing from Σw = n counts as that of rows at the heaviest. */
function effectiveRowsOf(weights: Float64Array, heaviest: number): number {
  const sum = weights.reduce((total, weight) => total + weight, 0);
  const squares = weights.reduce((total, weight) => total + weight * weight, 0);
  return (sum * sum) / (squares + Math.max(0, weights.length - sum) * heaviest);
}

/** The mean of rewards from 0 to 1, which is the value of what ran. */
export function estimateMean(rewards: Float64Array, z: number): RewardEstimate {
  const rows = new Float64Array(3 * rewards.length).map((_, i) => (i % 3 === 2 ? rewards[(i - 2) / 3] : 0));
  const corners = Float64Array.of(0, 0, 0, 0, 0, 1);
  const [lower, upper] = plausibleMeans(rows, corners, fitControls(rows, corners), z);
  const reward = rewards.reduce((sum, one) => sum + one) / rewards.length;
  return { reward, lower: clamp(lower, 0, reward), upper: clamp(upper, reward, 1), effectiveRows: rewards.length };
}

/**
 * The doubly robust estimate, which is the mean of m + w·(r − q), with an interval by empirical likelihood.
 *
 * The model enters as a control variate, w·q − m, whose mean is 0 however wrong the model is. So a good model narrows
 * the interval, and a bad one is ignored.
 *
 * @see Dudík, Langford and Li (2011), Doubly Robust Policy Evaluation and Learning
 */
export function estimatePolicy(log: Weighted, ran: RewardEstimate, z: number): Estimates {
  const { rewards, weights, ofAction, ofPolicy } = log;
  const rows = pointsOf(log, 0);
  const fitWith = (heaviest: number) => {
    const corners = cornersOf(log, heaviest);
    return { heaviest, corners, fit: fitControls(rows, pointsOf(corners, 0)) };
  };
  // Weights that fall well short of their mean of 1 show that some of the policy's actions were never to be drawn.
  const bounded = fitWith(log.heaviest);
  const { heaviest, corners, fit } = bounded.fit.deficit < UNLIKELY ? bounded : fitWith(UNBOUNDED_WEIGHT);
  const fits = fit.deficit < IMPOSSIBLE;

  let [total, shares] = [0, 0];
  for (let i = 0; i < rewards.length; i++) {
    total += fit.share(i) * (ofPolicy[i] + weights[i] * (rewards[i] - ofAction[i]));
    shares += fit.share(i);
  }
  const effectiveRows = fits ? effectiveRowsOf(weights, heaviest) : 0;
  const estimate = (baseline: number): RewardEstimate => {
    const [least, most] = [-baseline * ran.upper, 1 - baseline * ran.lower];
    const means = fits ? plausibleMeans(pointsOf(log, baseline), pointsOf(corners, baseline), fit, z) : [least, most];
    const [lower, upper] = means.map((mean) => clamp(mean, least, most));
    return { reward: clamp(total / shares - baseline * ran.reward, lower, upper), lower, upper, effectiveRows };
  };
  return { value: estimate(0), lead: estimate(1), fits };
}
