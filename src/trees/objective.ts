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
/** In the search for splits, an error counts as at most so many times the mean one. */
const ERROR_CAP = 1.5;

/** A tree's leaves, each with an entry for every score. */
export interface Leaves {
  /** G / (H + λ), times the rate of learning. */
  readonly values: Float32Array;
  /** H + λ. */
  readonly precisions: Float32Array;
  /** One for each leaf: its share of the rows' weight. */
  readonly covers: Float32Array;
}

/** What a forest is grown to lower. */
export type Loss = Pick<Objective, "pairs" | "penalties" | "biases" | "unit" | "aim" | "step">;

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
    if (count === 1) {
      this.aimAtOne(rows);
      return;
    }
    const chosen = new Float64Array(count);
    // Some classes but not all, since moving all together changes nothing.
    while (!chosen.includes(0) || !chosen.includes(1)) {
      for (let k = 0; k < count; k++) chosen[k] = Number(random.next() < 0.5);
    }
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      let mean = 0;
      for (let k = 0; k < count; k++) mean += chosen[k] * means[row * count + k];
      pairs[2 * row] = weights[row] * (chosen[targets[row]] - mean);
      pairs[2 * row + 1] = weights[row] * Math.max(family.variance(mean), 0);
    }
  }

  /** Takes a Newton step in each leaf, from all its rows, and moves the rows by it. */
  step({ leaves, leafOf }: Pick<Tree, "leaves" | "leafOf">, rate: number = this.rate): Leaves {
    const { family, count } = this;
    // For each leaf, every score's gradient and Hessian, and then the weight.
    const sums = new Float64Array(leaves * (2 * count + 1));
    if (count === 1) this.sumOne(leafOf, sums);
    else this.sumClasses(leafOf, sums);
    const longest = family.hasIdentityLink() ? Number.POSITIVE_INFINITY : LONGEST_STEP;
    const [values, precisions] = [new Float32Array(leaves * count), new Float32Array(leaves * count)];
    const covers = new Float32Array(leaves);
    for (let leaf = 0, i = 0, at = 0; leaf < leaves; leaf++) {
      for (let k = 0; k < count; k++, i++, at += 2) {
        precisions[i] = sums[at + 1] + this.penalties.ridge;
        values[i] = rate * clamp(sums[at] / precisions[i], -longest, longest);
      }
      covers[leaf] = sums[at++] / this.size;
    }
    sums.set(values);
    family.advance(this.means, count, leafOf, sums.subarray(0, values.length));
    return { values, precisions, covers };
  }

  /**
   * A quantity's splits follow errors that are capped, or a few large targets would choose them all. The leaves take
   * the errors whole, so the forest still predicts the mean.
   *
   * @see Friedman (2001), Greedy Function Approximation, section 4.4, which caps them for the leaves too
   */
  private aimAtOne(rows: Int32Array): void {
    const { family, pairs, means, targets, weights } = this;
    const cap = family.isQuantity() ? ERROR_CAP * this.meanError(rows) : 1;
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      pairs[2 * row] = weights[row] * clamp(targets[row] - means[row], -cap, cap);
      pairs[2 * row + 1] = weights[row] * family.variance(means[row]);
    }
  }

  private meanError(rows: Int32Array): number {
    const { means, targets, weights } = this;
    let sum = 0;
    let total = 0;
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      sum += weights[row] * Math.abs(targets[row] - means[row]);
      total += weights[row];
    }
    return total > 0 ? sum / total : 0;
  }

  private sumOne(leafOf: Int32Array, sums: Float64Array): void {
    const { family, means, targets, weights } = this;
    for (let row = 0; row < leafOf.length; row++) {
      const at = 3 * leafOf[row];
      const weight = weights[row];
      const mean = means[row];
      sums[at] += weight * (targets[row] - mean);
      sums[at + 1] += weight * family.variance(mean);
      sums[at + 2] += weight;
    }
  }

  private sumClasses(leafOf: Int32Array, sums: Float64Array): void {
    const { family, means, targets, weights, count } = this;
    for (let row = 0; row < leafOf.length; row++) {
      const weight = weights[row];
      let at = (2 * count + 1) * leafOf[row];
      for (let k = 0; k < count; k++, at += 2) {
        const mean = means[row * count + k];
        sums[at] += weight * (family.observed(targets[row], k) - mean);
        sums[at + 1] += weight * family.variance(mean);
      }
      sums[at] += weight;
    }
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
