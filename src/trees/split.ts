import { MAX_BINS } from "../kernel/tree-kernel.js";
import { MISSING } from "./bins.js";
import type { Random } from "./random.js";

/** What holds a tree back, in units of the Hessian. */
export interface Penalties {
  /** λ, which shrinks every leaf towards 0. */
  readonly ridge: number;
  /** The least that a leaf must hold. */
  readonly leastHessian: number;
  /** Shrinks the ratios by which categories are sorted. */
  readonly categoryRidge: number;
}

/** A bin with less than this is empty, but for the rounding that subtracting histograms leaves. */
const EMPTY = 1e-9;
/**
 * A split must beat the best so far by this factor. Two fields often divide the rows alike, and the last bit of
 * `Math.exp`, which differs between engines, must not choose between them.
 */
const CLEARLY = 1 + 1e-9;
/** A coarse search tries so many thresholds, evenly spaced from a random one. That smooths the sum of many trees. */
const COARSE_THRESHOLDS = 4;

/** A leaf's sums, and the best way found so far to divide it. */
export class Split {
  gain = 0;
  field = -1;
  /** The bins that go right, 0 to 31 and 32 to 63. */
  low = 0;
  high = 0;
  rightGradient = 0;
  rightHessian = 0;

  constructor(
    readonly gradient: number,
    readonly hessian: number,
  ) {}

  /** Sends the bins from `first` on to the right, and the others left. */
  sendFrom(first: number): void {
    this.low = first < 32 ? -1 << first : 0;
    this.high = first < 32 ? -1 : -1 << (first - 32);
  }

  flip(bin: number): void {
    if (bin < 32) this.low ^= 1 << bin;
    else this.high ^= 1 << (bin - 32);
  }
}

/**
 * Searches a leaf's histograms for the split with the highest gain,
 *
 *     G_left² / (H_left + λ) + G_right² / (H_right + λ) − G² / (H + λ)
 *
 * @see Chen and Guestrin (2016); Fisher (1958) for sorting categories; Geurts et al. (2006) for random thresholds
 */
export class SplitSearch {
  private readonly order = new Int32Array(MAX_BINS);
  private readonly ratios = new Float64Array(MAX_BINS);

  constructor(
    private readonly penalties: Penalties,
    private readonly coarse: Random | undefined,
  ) {}

  /** Tries every threshold of a field whose `count` bins start at `at`, with missing values on either side. */
  numbers(split: Split, field: number, sums: Float64Array, at: number, count: number): void {
    this.thresholds(split, field, sums, at, count, false);
    if (sums[at + 2 * MISSING + 1] > EMPTY) this.thresholds(split, field, sums, at, count, true);
  }

  /** Tries every division of the categories into those of a lower and of a higher G / H. */
  categories(split: Split, field: number, sums: Float64Array, at: number, count: number): void {
    const { order } = this;
    const { ridge, leastHessian } = this.penalties;
    const { gradient, hessian } = split;
    const present = this.sort(sums, at, count);
    const toBeat = (gradient * gradient) / (hessian + ridge);
    let taken = 0;
    for (let i = 0, g = 0, h = 0; i < present - 1; i++) {
      g += sums[at + 2 * order[i]];
      h += sums[at + 2 * order[i] + 1];
      if (h < leastHessian || hessian - h < leastHessian) continue;
      const gain = (g * g) / (h + ridge) + (gradient - g) ** 2 / (hessian - h + ridge) - toBeat;
      if (!(gain + toBeat > CLEARLY * (split.gain + toBeat))) continue;
      // The lighter side goes right, so categories that the leaf has not seen go with most of its rows.
      const isLighter = 2 * h < hessian;
      split.gain = gain;
      split.rightGradient = isLighter ? g : gradient - g;
      split.rightHessian = isLighter ? h : hessian - h;
      taken = isLighter ? i + 1 : -(i + 1);
    }
    if (taken === 0) return;
    split.field = field;
    split.low = 0;
    split.high = 0;
    for (let i = taken > 0 ? 0 : -taken; i < (taken > 0 ? taken : present); i++) split.flip(order[i]);
  }

  private thresholds(
    split: Split,
    field: number,
    sums: Float64Array,
    at: number,
    count: number,
    missingRight: boolean,
  ): void {
    const { ridge, leastHessian } = this.penalties;
    const { gradient, hessian } = split;
    const whole = (gradient * gradient) / (hessian + ridge);
    let best = split.gain + whole;
    const stride = this.coarse ? Math.ceil(Math.max(count - 2, 1) / COARSE_THRESHOLDS) : 1;
    let due = this.coarse ? Math.floor(this.coarse.next() * stride) : 0;
    let last = -1;
    let leftGradient = 0;
    let leftHessian = 0;
    for (let bin = missingRight ? 1 : 0, g = 0, h = 0; bin < count - 1; bin++) {
      g += sums[at + 2 * bin];
      h += sums[at + 2 * bin + 1];
      if (bin < due) continue;
      due = bin + stride;
      if (h < leastHessian) continue;
      if (hessian - h < leastHessian) break;
      // The two fractions over one denominator, to divide only for a split that is better.
      const left = h + ridge;
      const right = hessian - h + ridge;
      const numerator = g * g * right + (gradient - g) * (gradient - g) * left;
      if (!(numerator > CLEARLY * best * left * right) || (stride === 1 && sums[at + 2 * bin + 1] <= EMPTY)) continue;
      best = numerator / (left * right);
      last = bin;
      leftGradient = g;
      leftHessian = h;
    }
    if (last < 0) return;
    split.gain = best - whole;
    split.field = field;
    split.rightGradient = gradient - leftGradient;
    split.rightHessian = hessian - leftHessian;
    // Empty bins between the two sides are shared evenly, and unseen missing values go with most of the rows.
    let next = last + 1;
    while (last !== MISSING && next < count - 1 && sums[at + 2 * next + 1] <= EMPTY) next++;
    split.sendFrom((last + 1 + next) >> 1);
    if (sums[at + 2 * MISSING + 1] > EMPTY ? missingRight : 2 * leftHessian < hessian) split.flip(MISSING);
  }

  /** Puts the bins that hold rows in `order`, and returns how many they are. */
  private sort(sums: Float64Array, at: number, count: number): number {
    const { order, ratios } = this;
    let present = 0;
    for (let bin = 0; bin < count; bin++) {
      if (sums[at + 2 * bin + 1] <= EMPTY) continue;
      const ratio = sums[at + 2 * bin] / (sums[at + 2 * bin + 1] + this.penalties.categoryRidge);
      let i = present++;
      for (; i > 0 && ratios[i - 1] > ratio; i--) {
        ratios[i] = ratios[i - 1];
        order[i] = order[i - 1];
      }
      ratios[i] = ratio;
      order[i] = bin;
    }
    return present;
  }
}
