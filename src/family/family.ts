/** Portable. What a likelihood is to the filters, the stacker, the floor and the trees. */
import type { int, Memory } from "../kernel/platform.js";

// A reading: what a filter believes of one score of a row, and the step that the family then asks of it:
// w += gain·A⁻¹x, and then A += curvature·xxᵀ.
export const MEAN = 0;
export const VARIANCE = 1;
export const GAIN = 2;
export const CURVATURE = 3;
/** The part of the mean and of the variance that comes from features outside the matrix. */
export const TAIL_MEAN = 4;
export const TAIL_VARIANCE = 5;
export const READING = 6;

/**
 * An exponential family with its canonical link. A row has `count` scores, which stand together, and as many means.
 * The log-likelihood's gradient in a score is then `observed` less the mean, and its curvature is `variance`.
 * A target `y` is a number, or the index of a class.
 *
 * @see Nelder and Wedderburn (1972), Generalized Linear Models
 */
export interface Family {
  /** Whether the target has a unit, so that the noise's variance must be learned. */
  isQuantity(): boolean;
  /** Whether a score is its own mean, so that the loss is the same for targets moved or stretched alike. */
  hasIdentityLink(): boolean;
  hasOneScore(): boolean;
  /** Turns scores into means, in place. */
  toMeans(m: Memory, at: int, count: int): void;
  /** The score that has this mean. */
  link(mean: number): number;
  observed(y: number, score: int): number;
  variance(mean: number): number;
  /** Minus the log-likelihood of the means, in a noise of variance 1. */
  loss(m: Memory, means: int, y: number): number;
  /** e to the minus `loss`. */
  likelihood(m: Memory, means: int, y: number): number;
  /** By how much to shrink the readings' means so that they allow for their variances. */
  moderation(m: Memory, readings: int, count: int): number;
  /** Sets the gain and curvature of `count` readings, whose moderated means are at `means`. */
  step(m: Memory, readings: int, count: int, means: int, y: number, weight: number): void;
  /** For trees, and so only in JavaScript: moves each row's `count` means as its leaf's `steps` would move its scores. It may spoil `steps`. */
  advance(means: Float64Array, count: int, leafOf: Int32Array, steps: Float64Array): void;
}
