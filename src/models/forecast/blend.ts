import type { Part } from "./memory.js";

/** How many independent errors are remembered. */
const MEMORY = 150;
/** The first errors were made when no season was known, so they fade a little faster than in a plain mean. */
const FADING = 1.3;
/** No one error counts for more than this many usual ones. */
const LARGEST_LOSS = 10;
/** Keeps the ratio of two losses finite when one is 0. */
const LEAST_LOSS = 0.01;

/**
 * Weights for rival forecasts, from their recent absolute errors. Under Laplace noise of unknown scale, n errors
 * give a forecast the likelihood loss⁻ⁿ. A series does not stay the same, so the power here grows only as √n.
 */
export class Blend implements Part {
  readonly weights: Float64Array;
  /** Each forecast's loss over the best one's, with the prior mixed in. */
  readonly standing: Float64Array;
  private readonly losses: Float64Array;
  private count = 0;

  /** `overlap` is how many errors in a row amount to one independent error. The prior is worth `priorWorth` of those. */
  constructor(
    size: number,
    private readonly overlap: number,
    private readonly sharpness: number,
    private readonly priorWorth: number,
  ) {
    this.weights = new Float64Array(size);
    this.standing = new Float64Array(size);
    this.losses = new Float64Array(size);
  }

  learned(): readonly string[] {
    return ["losses", "count", "weights"];
  }

  /** Scores the forecasts that stand from `at` on, in units of `scale`. */
  score(forecasts: Float64Array, at: number, actual: number, scale: number): void {
    const { losses } = this;
    const rate = Math.max(1 / (MEMORY * this.overlap), FADING / (this.count++ + FADING));
    for (let i = 0; i < losses.length; i++) {
      losses[i] += rate * (Math.min(Math.abs(actual - forecasts[at + i]) / scale, LARGEST_LOSS) - losses[i]);
    }
  }

  /** Sets the weights. While its own errors are few, it leans on the standing `prior`. */
  weigh(prior: Float64Array): void {
    const { losses, standing, weights } = this;
    const size = losses.length;
    const evidence = Math.min(this.count / this.overlap, MEMORY);
    const own = this.count / (this.count + this.priorWorth * this.overlap);
    let best = Number.POSITIVE_INFINITY;
    for (let i = 0; i < size; i++) if (losses[i] < best) best = losses[i];
    const unit = own / (best + LEAST_LOSS);
    let lowest = Number.POSITIVE_INFINITY;
    for (let i = 0; i < size; i++) {
      standing[i] = unit * (losses[i] + LEAST_LOSS) + (1 - own) * prior[i];
      if (standing[i] < lowest) lowest = standing[i];
    }
    const slope = (this.sharpness * Math.sqrt(evidence + 1)) / (4 * lowest);
    let total = 0;
    for (let i = 0; i < size; i++) {
      // (1 − x/4)⁴ is close to e⁻ˣ, costs less, and leaves a hopeless forecast out altogether.
      const root = Math.max(0, 1 - slope * (standing[i] - lowest));
      weights[i] = root * root * (root * root);
      total += weights[i];
    }
    for (let i = 0; i < size; i++) weights[i] /= total;
  }

  mix(forecasts: Float64Array): number {
    const { weights } = this;
    let sum = 0;
    for (let i = 0; i < weights.length; i++) sum += weights[i] * forecasts[i];
    return sum;
  }
}
