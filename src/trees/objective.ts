import type { Family } from "../family/family.js";
import { clamp } from "../kernel/elementary.js";
import type { Random } from "./random.js";
import type { Penalties } from "./split.js";
import type { Tree } from "./tree.js";
import type { Window } from "./window.js";

/** A forest starts from this share of the steady score, and its trees learn the rest. */
export const START_SHARE = 0.4;
/** The share of its Newton step that a leaf takes. With many classes a tree suits each one less, and takes more. */
const RATE = 0.12;
const SOFTMAX_RATE = 0.22;
/** In rows of the family's greatest curvature: what shrinks a leaf, and the ratios by which categories are sorted. */
const RIDGE = 3.2;
const CATEGORY_RIDGE = 10;
/** The least that a leaf must hold: of a quantity's rows, or of the log loss's curvature, which is slight where a class is rare. */
const LEAST_ROWS = 3;
const LEAST_HESSIAN = 0.02;
/** Where a row is badly wrong the log loss is nearly straight, and a whole Newton step would overshoot. */
const LONGEST_STEP = 4;
const BIAS_STEPS = 3;

/** A tree's leaves, each with an entry for every score. */
export interface Leaves {
  /** G / (H + λ), times the rate of learning. */
  readonly values: Float32Array;
  /** H + λ. */
  readonly precisions: Float32Array;
  /** One for each leaf: its share of the rows' weight. */
  readonly covers: Float32Array;
}

/**
 * Where the window's first `size` rows stand on a family's loss as trees are added. With many classes one tree serves
 * all: its splits follow the loss along a random vector of signs, and each leaf takes a step for every class.
 *
 * @see Iosipoi and Vakhrushev (2022), SketchBoost
 */
export class Objective {
  /** For each row, the gradient (downhill) and the Hessian that the next tree is to follow. */
  readonly pairs: Float64Array;
  /** What is added to each score's start. */
  readonly biases: Float64Array;
  /** What 1 in a leaf is in the score. */
  unit = 1;
  readonly rate: number;
  readonly penalties: Penalties;
  /** Scaled to a mean of 1. */
  private readonly weights: Float64Array;
  private readonly targets: Float64Array;
  private readonly means: Float64Array;

  constructor(
    private readonly family: Family,
    window: Window,
    private readonly size: number,
    private readonly count: number,
  ) {
    const curvature = family.variance(0.5);
    this.penalties = {
      ridge: RIDGE * curvature,
      leastHessian: family.isQuantity() ? LEAST_ROWS : LEAST_HESSIAN,
      categoryRidge: CATEGORY_RIDGE * curvature,
    };
    this.rate = count > 1 ? SOFTMAX_RATE : RATE;
    this.pairs = new Float64Array(2 * size);
    this.biases = new Float64Array(count);
    this.means = new Float64Array(size * count);
    this.targets = window.targets.slice(0, size);
    this.weights = window.weights.slice(0, size);
    let total = 0;
    for (let row = 0; row < size; row++) total += this.weights[row];
    for (let row = 0; row < size; row++) this.weights[row] = size * (this.weights[row] / total);
    if (family.hasIdentityLink()) this.standardize(window.starts[0]);
    else this.start(window.starts);
  }

  /** Makes `pairs` ready for the listed rows. */
  aim(rows: Int32Array, random: Random): void {
    const { family, pairs, means, targets, weights, count } = this;
    const chosen = new Float64Array(count);
    // Some classes but not all, since moving all together changes nothing.
    while (count > 1 && (!chosen.includes(0) || !chosen.includes(1))) {
      for (let k = 0; k < count; k++) chosen[k] = Number(random.next() < 0.5);
    }
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      let mean = count > 1 ? 0 : means[row];
      for (let k = 0; count > 1 && k < count; k++) mean += chosen[k] * means[row * count + k];
      pairs[2 * row] = weights[row] * ((count > 1 ? chosen[targets[row]] : targets[row]) - mean);
      pairs[2 * row + 1] = weights[row] * Math.max(family.variance(mean), 0);
    }
  }

  /** Takes a Newton step in each leaf, from all its rows, and moves the rows by it. */
  step({ leaves, leafOf }: Pick<Tree, "leaves" | "leafOf">, rate: number = this.rate): Leaves {
    const { family, means, targets, weights, count } = this;
    const length = leaves * count;
    const [gradients, hessians, covers] = [length, length, leaves].map((n) => new Float64Array(n));
    for (let row = 0; row < leafOf.length; row++) {
      const weight = weights[row];
      const first = count * leafOf[row];
      for (let k = 0; k < count; k++) {
        const mean = means[row * count + k];
        gradients[first + k] += weight * (family.observed(targets[row], k) - mean);
        hessians[first + k] += weight * family.variance(mean);
      }
      covers[leafOf[row]] += weight;
    }
    const longest = family.hasIdentityLink() ? Number.POSITIVE_INFINITY : LONGEST_STEP;
    const [values, precisions] = [new Float32Array(length), new Float32Array(length)];
    for (let i = 0; i < length; i++) {
      precisions[i] = hessians[i] + this.penalties.ridge;
      values[i] = rate * clamp(gradients[i] / precisions[i], -longest, longest);
      gradients[i] = values[i];
    }
    family.advance(means, count, leafOf, gradients);
    return { values, precisions, covers: new Float32Array(covers).map((cover) => cover / this.size) };
  }

  /** A quantity is learned less its start, and in units of what that leaves. */
  private standardize(starts: Float64Array): void {
    const { targets, weights, size } = this;
    const [lowest, highest] = [targets.reduce((a, b) => Math.min(a, b)), targets.reduce((a, b) => Math.max(a, b))];
    // A start outside the targets' range was a young filter's guess, and is not for the trees to undo.
    for (let row = 0; row < size; row++) targets[row] -= START_SHARE * clamp(starts[row], lowest, highest);
    let mean = 0;
    for (let row = 0; row < size; row++) mean += weights[row] * (targets[row] - targets[0]);
    mean = targets[0] + mean / size;
    let squares = 0;
    for (let row = 0; row < size; row++) squares += weights[row] * (targets[row] - mean) ** 2;
    this.biases[0] = mean;
    this.unit = Math.sqrt(squares / size);
    for (let row = 0; row < size; row++) targets[row] = this.unit > 0 ? (targets[row] - mean) / this.unit : 0;
  }

  private start(starts: readonly Float64Array[]): void {
    const { family, means, size, count } = this;
    for (let row = 0; row < size; row++) {
      for (let score = 0; score < count; score++) means[row * count + score] = START_SHARE * starts[score][row];
      family.toMeans(means, row * count, count);
    }
    const root = { leaves: 1, leafOf: new Int32Array(size) };
    for (let i = 0; i < BIAS_STEPS; i++) {
      const { values } = this.step(root, count > 1 ? 0.5 : 1);
      for (let score = 0; score < count; score++) this.biases[score] += values[score];
    }
  }
}
