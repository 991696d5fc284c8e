import { withRoom } from "../core/arrays.js";
import { COUNT, SIZE } from "../core/check.js";
import type { Snapshot, State } from "../core/state.js";
import type { Change } from "../features/changes.js";
import type { Estimate } from "./estimate.js";
import type { GaussianFilter } from "./gaussian-filter.js";

/** How far a frozen model may stand from the steady filter: towards the slow one, or if negative towards a constant. */
const MIXES = [0, 0.25, 0.5, 0.75, 1, -0.25, -0.5, -0.75, -1];
/** Copies are made each time that the rows grow by this share, and at least every so many rows. */
const GROWTH = 1 / 8;
const LONGEST_GAP = 65_536;
/** What each copy leaves of the losses before it. */
const FADING = 0.6;
/** Between two copies, about so many rows at most are scored. */
const SAMPLE = 2048;
/** A mix that saves this share of the loss is taken by half. */
const DOUBT = 0.05;
/** After the mixes' losses comes that of the steady filter itself, which is never stale. */
const FRESH = MIXES.length;
/** What a classifier's log-odds may be multiplied by. The steady filter is too timid where classes hardly overlap. */
const SHARPNESSES = [1, 1.3, 1.7, 2.3, 3];
/** The log loss that a sharper copy may save merely by meeting no surprise. */
const LUCK = 3;

// Each score has three vectors of weights.
const STEADY_COPY = 0;
const SLOW_COPY = 1;
const SLOW_AVERAGE = 2;
const VECTORS = 3;

/** The loss of `count` scores on a target. It may overwrite them. */
export type Loss = (scores: Float64Array, count: number, target: number) => number;

/** How a frozen model's weights come from the filters': a place among the `MIXES`, and then a factor. */
export interface Recipe {
  readonly mix: number;
  readonly sharpness: number;
}

export const STEADY: Recipe = { mix: 0, sharpness: 1 };

/** The best of the choices, taken from the first one as far as its loss is clearly below `reference`. */
function bestOf(choices: readonly number[], losses: Float64Array, reference: number): number {
  let best = 0;
  for (let i = 1; i < choices.length; i++) if (losses[i] < losses[best]) best = i;
  const saved = reference - losses[best];
  return choices[0] + (saved > 0 ? ((choices[best] - choices[0]) * saved) / (saved + DOUBT * losses[best]) || 0 : 0);
}

function dot(weights: Float64Array, z: Float64Array, size: number): number {
  let sum = 0;
  for (let slot = 0; slot < size; slot++) sum += weights[slot] * z[slot];
  return sum;
}

/** A mix of the steady, the slow and the constant score that stand together from `at` on. */
function mixed(scores: Float64Array, at: number, mix: number): number {
  return scores[at] + Math.abs(mix) * (scores[at + (mix < 0 ? 2 : 1)] - scores[at]);
}

/**
 * Chooses the weights for rows that come with no fresh labels. The blend follows the latest labels, which is right
 * for the next row and wrong for later ones, while the steady filter is wrong once the rule has changed. So copies of
 * the steady and the slow weights are left to grow stale, and each mix of them is scored on the rows that follow.
 * Mixes with the steady intercept alone serve where there are too few rows for so many features.
 *
 * One period says little of the next, so the best mix must beat even the steady filter that went on learning, and is
 * taken as far as it does. After a real change it wins by much. Where the steady copy only went astray, it does not.
 *
 * @see Tashman (2000), Out-of-Sample Tests of Forecasting Accuracy, for rolling origins
 */
export class StaleForecasts implements Recipe {
  mix = 0;
  sharpness = 1;
  private vectors: Float64Array[] = [];
  private losses: Float64Array = new Float64Array(FRESH + 1);
  private sharpLosses: Float64Array = new Float64Array(SHARPNESSES.length);
  /** The rows between the last copy and the next, and the row count at which that is due. */
  private gap = 1;
  private due = 0;

  /** The filters stand score by score, with the steady one first and the slow one, if any, next. */
  constructor(
    private readonly filters: readonly GaussianFilter[],
    private readonly members: number,
    private readonly loss: Loss,
  ) {}

  get isSteady(): boolean {
    return this.mix === STEADY.mix && this.sharpness === STEADY.sharpness;
  }

  /** A score's slow weights, averaged over about one gap to take out the noise of the latest labels. */
  slowWeights(score: number): Float64Array {
    return this.vectors[VECTORS * score + SLOW_AVERAGE] ?? this.slow(score).weights;
  }

  /** Whether to score the row that has this number. Multiples of the golden ratio fall in step with no season. */
  samples(row: number): boolean {
    return this.vectors.length > 0 && (Math.imul(row, 0x9e3779b1) >>> 0) * this.gap < SAMPLE * 2 ** 32;
  }

  /**
   * Scores each mix on a row that is about to be learned. `shares` are the members' usual moderations.
   * Returns the first score by the mix that was best until now.
   */
  score(estimate: Estimate, shares: Float64Array): number {
    const { vectors, losses, members } = this;
    const { count, readings, stale, probabilities: scores } = estimate;
    const { z, size } = estimate.features;
    const { stride } = this;
    const rate = stride / this.gap;
    const other = Math.min(1, members - 1);
    for (let score = 0, at = 0; score < count; score++, at += VECTORS) {
      const first = score * members;
      stale[3 * score] = shares[0] * (dot(vectors[at + STEADY_COPY], z, size) + readings[first].tailMean);
      stale[3 * score + 1] = shares[other] * (dot(vectors[at + SLOW_COPY], z, size) + readings[first + other].tailMean);
      stale[3 * score + 2] = shares[0] * vectors[at + STEADY_COPY][0];
      const average = vectors[at + SLOW_AVERAGE];
      const { weights } = this.slow(score);
      for (let slot = 0; slot < size; slot++) average[slot] += rate * (weights[slot] - average[slot]);
    }
    const forecast = mixed(stale, 0, this.mix);
    if (other === 0) return forecast;
    for (let i = 0; i <= FRESH; i++) {
      for (let at = 0; at < count; at++) scores[at] = i < FRESH ? mixed(stale, 3 * at, MIXES[i]) : estimate.steady[at];
      losses[i] += stride * estimate.weight * this.loss(scores, count, estimate.target);
    }
    this.choose();
    return forecast;
  }

  /** For a classifier, after `score`: scores each sharpness of the best mix on the same row. */
  sharpen({ count, stale, probabilities: scores, weight, target }: Estimate): void {
    for (let i = 0; i < SHARPNESSES.length; i++) {
      for (let at = 0; at < count; at++) scores[at] = SHARPNESSES[i] * mixed(stale, 3 * at, this.mix);
      this.sharpLosses[i] += this.stride * weight * this.loss(scores, count, target);
    }
    this.choose();
  }

  /** Follows the changes of a row that has been learned, and makes new copies if that is due. */
  learn(changes: readonly Change[], rows: number, size: number): void {
    for (let i = 0; i < changes.length; i++) if (changes[i].kind !== "entered") this.apply(changes[i]);
    if (rows >= this.due) this.copy(rows, size);
  }

  /** Drops the copies, for when the scores have got another meaning. */
  restart(): void {
    this.vectors = [];
    this.due = 0;
  }

  state(size: number): Snapshot["state"] {
    const vectors = new Float64Array(size * this.vectors.length);
    for (const [i, vector] of this.vectors.entries()) vectors.set(vector.subarray(0, size), i * size);
    return { vectors, losses: this.losses, sharpLosses: this.sharpLosses, gap: this.gap, due: this.due };
  }

  restore(state: State, size: number): void {
    this.gap = state.number("gap", SIZE);
    this.due = state.number("due", COUNT);
    const length = this.due === 0 ? 0 : (VECTORS * this.filters.length) / this.members;
    const vectors = state.numbers("vectors", length * size);
    this.vectors = Array.from({ length }, (_, i) => vectors.slice(i * size, (i + 1) * size));
    this.losses = state.numbers("losses", FRESH + 1);
    this.sharpLosses = state.numbers("sharpLosses", SHARPNESSES.length);
    this.choose();
  }

  /** The rows that a scored one stands for. */
  private get stride(): number {
    return Math.max(1, this.gap / SAMPLE);
  }

  private slow(score: number): GaussianFilter {
    return this.filters[score * this.members + Math.min(1, this.members - 1)];
  }

  private choose(): void {
    this.mix = bestOf(MIXES, this.losses, this.losses[FRESH]);
    this.sharpness = bestOf(SHARPNESSES, this.sharpLosses, this.sharpLosses[0] - LUCK);
  }

  private apply(change: Change): void {
    if (change.kind === "added") this.vectors = this.vectors.map((weights) => withRoom(weights, change.size));
    if (change.kind !== "rescaled" && change.kind !== "retired") return;
    for (const weights of this.vectors) {
      weights[0] += change.shift * weights[change.slot];
      weights[change.slot] *= change.kind === "rescaled" ? change.stretch : 0;
    }
  }

  private copy(rows: number, size: number): void {
    const { filters, members, vectors } = this;
    for (let score = 0, at = 0; score * members < filters.length; score++, at += VECTORS) {
      const average = this.slowWeights(score).slice(0, size);
      vectors[at + STEADY_COPY] = filters[score * members].weights.slice(0, size);
      vectors[at + SLOW_COPY] = average.slice();
      vectors[at + SLOW_AVERAGE] = average;
    }
    this.losses = this.losses.map((loss) => FADING * loss);
    this.sharpLosses = this.sharpLosses.map((loss) => FADING * loss);
    this.choose();
    this.gap = Math.min(Math.ceil(GROWTH * rows), LONGEST_GAP);
    this.due = rows + this.gap;
  }
}
