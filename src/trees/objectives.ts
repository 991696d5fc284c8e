import type { Random } from "./random.js";
import type { Penalties } from "./split.js";
import type { Tree } from "./tree.js";
import type { Window } from "./window.js";

/** A forest starts from this share of the steady score, and its trees learn the rest. */
export const START_SHARE = 0.4;
/** The share of its Newton step that a leaf takes. With many classes a tree suits each one less, and takes more. */
const RATE = 0.12;
const SOFTMAX_RATE = 0.22;
/** For the squared error, whose Hessian is 1 a row, and for the log loss, where it is at most ¼. */
const SQUARED_RIDGE = 4;
const LOG_RIDGE = 0.8;
/** In units of the noise's variance. */
const CATEGORY_CHARGE = 0.5;

/** A tree's leaves, each with an entry for every score. */
export interface Leaves {
  /** G / (H + λ), times the rate of learning. */
  readonly values: Float32Array;
  /** H + λ. */
  readonly precisions: Float32Array;
  /** One for each leaf: its share of the rows' weight. */
  readonly covers: Float32Array;
}

/** A loss, and where the window's first `size` rows stand on it as trees are added. */
export abstract class Objective {
  /** For each row, the gradient (downhill) and the Hessian that the next tree is to follow. */
  readonly pairs: Float64Array;
  /** What is added to each score's start. */
  readonly biases: Float64Array;
  /** What 1 in a leaf is in the score. */
  unit = 1;
  abstract readonly penalties: Penalties;
  /** Scaled to a mean of 1. */
  protected readonly weights: Float64Array;
  protected readonly targets: Float64Array;

  constructor(
    window: Window,
    protected readonly size: number,
    protected readonly count: number,
    readonly rate: number,
  ) {
    this.pairs = new Float64Array(2 * size);
    this.biases = new Float64Array(count);
    this.targets = window.targets.subarray(0, size);
    this.weights = window.weights.slice(0, size);
    let total = 0;
    for (let row = 0; row < size; row++) total += this.weights[row];
    for (let row = 0; row < size; row++) this.weights[row] = size * (this.weights[row] / total);
  }

  /** Makes `pairs` and `penalties` ready for the listed rows. Σg² / Σh is the gain that noise alone gives a split. */
  aim(rows: Int32Array, _random: Random): void {
    const { pairs } = this;
    let squares = 0;
    let hessian = 0;
    for (let i = 0; i < rows.length; i++) {
      squares += pairs[2 * rows[i]] ** 2;
      hessian += pairs[2 * rows[i] + 1];
    }
    this.penalties.categoryCharge = (CATEGORY_CHARGE * squares) / hessian;
  }

  /** Takes a Newton step in each leaf, from all its rows, and moves the rows by it. */
  step({ leaves, leafOf }: Pick<Tree, "leaves" | "leafOf">, rate: number = this.rate): Leaves {
    const length = leaves * this.count;
    const sums = new Float64Array(2 * length + leaves);
    this.gather(leafOf, sums, 2 * length);
    const values = new Float32Array(length);
    const precisions = new Float32Array(length);
    for (let i = 0; i < length; i++) {
      precisions[i] = sums[2 * i + 1] + this.penalties.ridge;
      values[i] = rate * this.bounded(sums[2 * i] / precisions[i]);
    }
    this.move(leafOf, values);
    const covers = new Float32Array(leaves);
    for (let leaf = 0; leaf < leaves; leaf++) covers[leaf] = sums[2 * length + leaf] / this.size;
    return { values, precisions, covers };
  }

  /** Sums each leaf's gradients and Hessians in pairs, and from `coversAt` on its weight. */
  protected gather(leafOf: Int32Array, sums: Float64Array, coversAt: number): void {
    const { pairs, weights } = this;
    for (let row = 0; row < leafOf.length; row++) {
      const leaf = leafOf[row];
      sums[2 * leaf] += pairs[2 * row];
      sums[2 * leaf + 1] += pairs[2 * row + 1];
      sums[coversAt + leaf] += weights[row];
    }
  }

  protected bounded(step: number): number {
    return step;
  }

  protected abstract move(leafOf: Int32Array, values: Float32Array): void;
}

/** Half the squared error, in units of the residuals' spread. */
export class Squared extends Objective {
  readonly penalties = { ridge: SQUARED_RIDGE, leastHessian: 3, categoryRidge: 10, categoryCharge: 0 };

  constructor(window: Window, size: number) {
    super(window, size, 1, RATE);
    const { pairs, targets, weights } = this;
    let [lowest, highest] = [targets[0], targets[0]];
    for (let row = 0; row < size; row++) {
      lowest = Math.min(lowest, targets[row]);
      highest = Math.max(highest, targets[row]);
    }
    // A start outside the targets' range was a young filter's guess, and is not for the trees to undo.
    const starts = window.starts[0];
    const residuals = targets.map((y, row) => y - START_SHARE * Math.min(Math.max(starts[row], lowest), highest));
    let mean = 0;
    for (let row = 0; row < size; row++) mean += weights[row] * (residuals[row] - residuals[0]);
    mean = residuals[0] + mean / size;
    let squares = 0;
    for (let row = 0; row < size; row++) squares += weights[row] * (residuals[row] - mean) ** 2;
    this.biases[0] = mean;
    this.unit = Math.sqrt(squares / size);
    for (let row = 0; row < size; row++) {
      pairs[2 * row] = this.unit > 0 ? (weights[row] * (residuals[row] - mean)) / this.unit : 0;
      pairs[2 * row + 1] = weights[row];
    }
  }

  protected move(leafOf: Int32Array, values: Float32Array): void {
    const { pairs } = this;
    for (let row = 0; row < leafOf.length; row++) pairs[2 * row] -= pairs[2 * row + 1] * values[leafOf[row]];
  }
}

/** Where a row is badly wrong the log loss is nearly straight, and a whole Newton step would overshoot. */
const LONGEST_STEP = 4;
/** Odds are kept within this and its inverse, so that they neither overflow nor stick at 0. */
const SUREST = 1e30;
const BIAS_STEPS = 3;

/** The log loss. Rows keep their odds and not their scores, so that `exp` is taken for each leaf and not each row. */
abstract class LogLoss extends Objective {
  readonly penalties = { ridge: LOG_RIDGE, leastHessian: 0.02, categoryRidge: 2.5, categoryCharge: 0 };
  protected readonly odds: Float64Array;

  constructor(window: Window, size: number, count: number, rate: number) {
    super(window, size, count, rate);
    this.odds = new Float64Array(size * count);
    for (let score = 0; score < count; score++) {
      const starts = window.starts[score];
      for (let row = 0; row < size; row++)
        this.odds[row * count + score] = limited(Math.exp(START_SHARE * starts[row]));
    }
    const root = { leaves: 1, leafOf: new Int32Array(size) };
    this.move(root.leafOf, new Float32Array(count));
    for (let i = 0; i < BIAS_STEPS; i++) {
      const { values } = this.step(root, count > 1 ? 0.5 : 1);
      for (let score = 0; score < count; score++) this.biases[score] += values[score];
    }
  }

  protected override bounded(step: number): number {
    return Math.min(Math.max(step, -LONGEST_STEP), LONGEST_STEP);
  }
}

function limited(odds: number): number {
  // Nearly always so, and quicker than `min` and `max`, which must mind NaN and -0.
  if (odds > 1 / SUREST && odds < SUREST) return odds;
  return Math.min(Math.max(odds, 1 / SUREST), SUREST);
}

function factorsOf(values: Float32Array): Float64Array {
  const factors = new Float64Array(values.length);
  for (let i = 0; i < values.length; i++) factors[i] = Math.exp(values[i]);
  return factors;
}

/** Two classes, with one score: the log-odds of the second. */
export class Logistic extends LogLoss {
  constructor(window: Window, size: number) {
    super(window, size, 1, RATE);
  }

  protected move(leafOf: Int32Array, values: Float32Array): void {
    const { pairs, odds, targets, weights } = this;
    const factors = factorsOf(values);
    for (let row = 0; row < leafOf.length; row++) {
      const moved = limited(odds[row] * factors[leafOf[row]]);
      const against = 1 / (1 + moved);
      odds[row] = moved;
      pairs[2 * row] = weights[row] * (targets[row] - moved * against);
      pairs[2 * row + 1] = weights[row] * moved * against * against;
    }
  }
}

/**
 * More classes, with one tree for all: its splits follow the loss along a random vector of signs, and each leaf takes
 * a step for every class.
 *
 * @see Iosipoi and Vakhrushev (2022), SketchBoost
 */
export class Softmax extends LogLoss {
  constructor(window: Window, size: number, count: number) {
    super(window, size, count, SOFTMAX_RATE);
  }

  override aim(rows: Int32Array, random: Random): void {
    const { pairs, odds, targets, weights, count } = this;
    const chosen = new Float64Array(count);
    // Some classes but not all, since moving all together changes nothing.
    while (!chosen.includes(0) || !chosen.includes(1))
      for (let k = 0; k < count; k++) chosen[k] = Number(random.next() < 0.5);
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      let p = 0;
      for (let k = 0; k < count; k++) p += chosen[k] * odds[row * count + k];
      pairs[2 * row] = weights[row] * (chosen[targets[row]] - p);
      pairs[2 * row + 1] = weights[row] * Math.max(p * (1 - p), 0);
    }
    super.aim(rows, random);
  }

  protected override gather(leafOf: Int32Array, sums: Float64Array, coversAt: number): void {
    const { odds, targets, weights, count } = this;
    for (let row = 0; row < leafOf.length; row++) {
      const weight = weights[row];
      const first = 2 * count * leafOf[row];
      for (let k = 0, at = first; k < count; k++, at += 2) {
        const p = odds[row * count + k];
        sums[at] -= weight * p;
        sums[at + 1] += weight * p * (1 - p);
      }
      sums[first + 2 * targets[row]] += weight;
      sums[coversAt + leafOf[row]] += weight;
    }
  }

  /** Leaves each row's odds summing to 1, so that they are its probabilities. */
  protected move(leafOf: Int32Array, values: Float32Array): void {
    const { odds, count } = this;
    const factors = factorsOf(values);
    for (let row = 0, at = 0; row < leafOf.length; row++, at += count) {
      const first = count * leafOf[row];
      let total = 0;
      for (let k = 0; k < count; k++) total += odds[at + k] * factors[first + k];
      const share = 1 / total;
      for (let k = 0; k < count; k++) odds[at + k] = odds[at + k] * factors[first + k] * share + 1 / SUREST;
    }
  }
}
