import { type Fields, numbers, type Stored } from "../../core/fields.js";
import { between } from "./ranges.js";

/** How many independent errors are remembered, and how many just after a level shift. */
const MEMORY = 150;
const AFTER_SHIFT = 10;
/** The learning rate of exponential weights, before its factor √n. */
const LEARNING_RATE = 3;
/** Shrinkage: how many independent errors the prior standings are worth. On short series an average beats the leader. */
const PRIOR_WORTH = 25;
/** The first errors were made on the fewest values, so they fade a little faster than in a plain mean. */
const FADING = 1.3;
/** Keeps the ratio of two losses finite when one is 0. */
const LEAST_LOSS = 0.01;
/** A forecast that joins late starts with this many times the best loss, as if from this many independent errors. */
const HANDICAP = 1.5;
const HANDICAP_WORTH = 1;
/** A step counts as at most this many times as hard as usual, or one lucky forecast of a surprise would take the lead. */
const HARDEST = 4;

export interface BlendShape {
  /** For each forecast, its tier. Tier 0 is there from the start, and the others join in turn. */
  readonly tiers: Uint8Array;
  /** Each forecast's weight before any error is known. */
  readonly priors: Float64Array;
  /** How many errors in a row amount to one independent error. */
  readonly overlap: number;
}

/**
 * Weights for rival forecasts, from their recent absolute errors. Under Laplace noise of unknown scale, n errors
 * give a forecast the likelihood loss⁻ⁿ. A series does not stay the same, so the power here grows only as √n.
 * A forecast has no weight until it joins, and then only what its own errors earn.
 *
 * @see Freund, Schapire, Singer and Warmuth (1997), Using and combining predictors that specialize
 */
export class Blend implements Stored {
  readonly weights: Float64Array;
  losses: Float64Array;
  /** For each tier, how many errors its losses rest on. */
  counts: Float64Array;
  /** For each tier, the usual error of the leader up to there. */
  usual: Float64Array;
  /** Each forecast's loss over the best one's, with the prior mixed in. */
  readonly standing: Float64Array;
  private readonly rates: number[] = [];

  constructor(private readonly shape: BlendShape) {
    const { tiers } = shape;
    this.weights = new Float64Array(tiers.length);
    this.standing = new Float64Array(tiers.length);
    this.losses = new Float64Array(tiers.length);
    this.counts = new Float64Array(Math.max(...tiers) + 1);
    this.usual = new Float64Array(this.counts.length);
  }

  fields(): Fields<Blend> {
    return { losses: numbers(), counts: numbers(), usual: numbers() };
  }

  /** Scores the forecasts up to the tier `last`, which stand from `at` on, in units of `scale`. */
  score(forecasts: Float64Array, at: number, last: number, actual: number, scale: number): void {
    const { losses, counts, rates, usual } = this;
    const { tiers, overlap } = this.shape;
    for (let tier = 0; tier <= last; tier++) {
      if (tier > 0 && counts[tier] === 0) {
        // The longer the others' record, the more sharply a lead is rewarded, so one lucky error must not give it.
        const worth = Math.max(HANDICAP_WORTH * overlap, Math.min(counts[0], MEMORY * overlap) / PRIOR_WORTH);
        counts[tier] = Math.min(counts[0] - 1, worth);
      }
      rates[tier] = Math.max(1 / (MEMORY * overlap), FADING / (counts[tier]++ + FADING));
    }
    // A tier that joins long after the others is scored on a later stretch, which may be easier for all. So until it has
    // half of their record, its losses keep pace with the leader's before it, and only their ratios move at its own rate.
    let [leader, missed, pace] = [-1, 0, 1];
    for (let tier = 0; tier <= last; tier++) {
      for (let i = 0; i < losses.length; i++) {
        if (tiers[i] !== tier) continue;
        const error = Math.abs(actual - forecasts[at + i]) / scale;
        losses[i] = pace * between(losses[i], error, rates[tier]);
        if (leader < 0 || losses[i] < losses[leader]) [leader, missed] = [i, error];
      }
      const [before, hardness] = [usual[tier], Math.min(missed, HARDEST * losses[leader])];
      usual[tier] = between(before, hardness, rates[tiers[leader]]);
      const isLate = tier < last && counts[tiers[leader]] - counts[tier + 1] > Math.max(PRIOR_WORTH, counts[tier + 1]);
      pace = (isLate && usual[tier] / between(before, hardness, rates[tier + 1])) || 1;
    }
  }

  /** After a level shift the past errors count as few, so that the forecasts that cope with it soon lead. */
  loosen(): void {
    const { counts } = this;
    for (let tier = 0; tier < counts.length; tier++)
      counts[tier] = Math.min(counts[tier], AFTER_SHIFT * this.shape.overlap);
  }

  /** Sets the weights of the tiers up to `last`. While its own errors are few, it leans on the standing `prior`. */
  weigh(prior: Float64Array, last: number, scored: number): void {
    const { losses, standing, weights, counts } = this;
    const { tiers, priors, overlap } = this.shape;
    const size = losses.length;
    const evidence = Math.min(counts[0] / overlap, MEMORY);
    const own = counts[0] / (counts[0] + PRIOR_WORTH * overlap);
    let best = Number.POSITIVE_INFINITY;
    for (let i = 0; i < size; i++) if (losses[i] < best && (tiers[i] === 0 || counts[tiers[i]] > 0)) best = losses[i];
    // A shift does not lift the handicap of one that has yet to be scored, so that goes by all the errors `scored`.
    const settled = scored / (scored + PRIOR_WORTH * overlap);
    let lowest = Number.POSITIVE_INFINITY;
    for (let i = 0; i < size; i++) {
      if (tiers[i] > last) continue;
      const isNew = tiers[i] > 0 && counts[tiers[i]] === 0;
      if (isNew) losses[i] = HANDICAP * best;
      standing[i] = between(prior[i], (losses[i] + LEAST_LOSS) / (best + LEAST_LOSS), isNew ? settled : own);
      if (standing[i] < lowest) lowest = standing[i];
    }
    const slope = (LEARNING_RATE * Math.sqrt(evidence + 1)) / (4 * lowest);
    let total = 0;
    for (let i = 0; i < size; i++) {
      // (1 − x/4)⁴ is close to e⁻ˣ, costs less, and leaves a hopeless forecast out altogether.
      const root = tiers[i] > last ? 0 : Math.max(0, 1 - slope * (standing[i] - lowest));
      weights[i] = priors[i] * root * root * (root * root);
      total += weights[i];
    }
    for (let i = 0; i < size; i++) weights[i] /= total;
  }

  /** The highest tier that holds at least this share of the weight. */
  highestWith(share: number): number {
    const { weights, shape } = this;
    for (let tier = this.counts.length - 1; tier > 0; tier--) {
      let sum = 0;
      for (let i = 0; i < weights.length; i++) if (shape.tiers[i] === tier) sum += weights[i];
      if (sum >= share) return tier;
    }
    return 0;
  }

  mix(forecasts: Float64Array): number {
    const { weights } = this;
    let sum = 0;
    for (let i = 0; i < weights.length; i++) sum += weights[i] * forecasts[i];
    return sum;
  }
}
