/**
 * A forest that moves a frozen rule's quantiles. The rule's own depend on the row only through a mean and a scale, so
 * they miss a column that changes the errors' shape, and noise that no line describes.
 *
 * @see Friedman (2001), Greedy Function Approximation; Koenker and Bassett (1978), Regression Quantiles
 */
import { ANCHORS, ErrorDistribution } from "../learner/distribution.js";
import type { Rule } from "../learner/rule.js";
import type { Forest } from "./forest.js";
import { Grower } from "./grower.js";
import { KeptRows } from "./kept-rows.js";
import type { Leaves, Loss } from "./objective.js";
import type { Penalties } from "./split.js";
import type { Tree } from "./tree.js";
import { MAX_FIELDS, type Window } from "./window.js";

/** How many `ANCHORS` there are. Reading their length here would keep them in every bundle. */
const COUNT = 5;
/** The anchors of the standard normal distribution, and its density at each. */
const DEVIATES: readonly number[] = [-1.645, -0.674, 0, 0.674, 1.645];
const DENSITIES: readonly number[] = [0.103, 0.318, 0.399, 0.318, 0.103];
/** The trees take turns to seek rows whose anchors should all move one way, and rows whose anchors should spread. */
const AIMS: readonly (readonly number[])[] = [
  [1, 1, 1, 1, 1],
  [-1, -1, 0, 1, 1],
];
const TREES = 100;
const RATE = 0.1;
/** In rows. The side on which a target falls says less than its value, so these are far above the mean's. */
const PENALTIES: Penalties = { ridge: 150, leastHessian: 30, categoryRidge: 150 };
/** The window is cut into so many periods, to see whether its errors come in runs. */
const PERIODS = 32;
/** The rule's errors were measured on about this share of the rows, the latest. */
const RECENT = 0.25;
/** This share of their mean move is undone. With none, intervals cover less than before the moves, and with all, more. */
const UNDONE = 0.5;
/** A rule does not describe the window if more than this share of the targets lie past its outer anchors, where 10% should. */
const MOST_OUTSIDE = 0.15;

/** Where the window's rows stand on the pinball loss of each anchor. Distances are in spans of a row's own anchors. */
class Pinball implements Loss {
  readonly pairs: Float64Array;
  readonly biases = new Float64Array(COUNT);
  readonly unit = 1;
  readonly penalties = PENALTIES;
  private readonly weights: Float64Array;
  /** The sum of the weights: how many independent rows the window is worth. */
  readonly worth: number;
  /** For each row and anchor: how far the target lies above it, and how fast the quantile rises with its normal deviate. */
  private readonly gaps: Float64Array;
  private readonly slopes: Float64Array;
  /**
   * The share of the targets below each anchor at first. The rule has learned these rows and errs less on them than it
   * will, so the trees are to keep these shares, and only make them hold for each kind of row.
   */
  readonly levels: number[];
  /** 1 for each of the `RECENT` rows, and the sum of their weights. */
  private readonly isRecent: Uint8Array;
  private readonly recentWorth: number;
  private trees = 0;

  constructor(rule: Rule, window: Window) {
    const { size, oldest } = window;
    this.pairs = new Float64Array(2 * size);
    this.weights = new Float64Array(size);
    this.gaps = new Float64Array(size * COUNT);
    this.slopes = new Float64Array(size * COUNT);
    this.measure(rule, window);
    const { weights, gaps } = this;
    const total = weights.reduce((a, b) => a + b);
    const sumBelow = (k: number): number =>
      weights.reduce((sum, weight, row) => (gaps[row * COUNT + k] < 0 ? sum + weight : sum), 0);
    this.levels = ANCHORS.map((_, k) => sumBelow(k) / total);
    this.worth = total > 0 && Number.isFinite(total) ? size / this.runLength(window) : 0;
    for (let row = 0; row < size; row++) weights[row] = this.worth * (weights[row] / total);
    this.isRecent = new Uint8Array(size).map((_, row) => Number((row - oldest + size) % size >= (1 - RECENT) * size));
    this.recentWorth = weights.reduce((sum, weight, row) => sum + weight * this.isRecent[row], 0);
  }

  aim(rows: Int32Array): void {
    const { pairs, weights, gaps, levels } = this;
    const signs = AIMS[this.trees++ % AIMS.length];
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      let gradient = 0;
      for (let k = 0; k < COUNT; k++) gradient += signs[k] * (levels[k] - Number(gaps[row * COUNT + k] < 0));
      pairs[2 * row] = weights[row] * gradient;
      pairs[2 * row + 1] = weights[row];
    }
  }

  /** A Newton step for each leaf and anchor. The loss's curvature is the density, which the rule's own anchors give. */
  step({ leaves, leafOf }: Pick<Tree, "leaves" | "leafOf">): Leaves {
    const { weights, gaps, slopes, levels, isRecent, biases } = this;
    const [gradients, rises] = [new Float64Array(leaves * COUNT), new Float64Array(leaves * COUNT)];
    const [held, recent] = [new Float64Array(leaves), new Float64Array(leaves)];
    for (let row = 0; row < leafOf.length; row++) {
      const [leaf, weight] = [leafOf[row], weights[row]];
      held[leaf] += weight;
      recent[leaf] += weight * isRecent[row];
      for (let k = 0; k < COUNT; k++) {
        gradients[leaf * COUNT + k] += weight * (levels[k] - Number(gaps[row * COUNT + k] < 0));
        rises[leaf * COUNT + k] += weight * slopes[row * COUNT + k];
      }
    }
    const [values, precisions] = [new Float32Array(leaves * COUNT), new Float32Array(leaves * COUNT)];
    for (let leaf = 0, i = 0; leaf < leaves; leaf++) {
      for (let k = 0; k < COUNT; k++, i++) {
        precisions[i] = (held[leaf] + PENALTIES.ridge) * DENSITIES[k];
        values[i] = RATE * (gradients[i] / precisions[i]) * (rises[i] / held[leaf]);
        biases[k] -= (UNDONE * values[i] * recent[leaf]) / this.recentWorth || 0;
      }
    }
    for (let row = 0; row < leafOf.length; row++) {
      for (let k = 0; k < COUNT; k++) gaps[row * COUNT + k] -= values[leafOf[row] * COUNT + k];
    }
    return { values, precisions, covers: Float32Array.from(held, (weight) => weight / this.worth) };
  }

  private measure(rule: Rule, window: Window): void {
    const { weights, gaps, slopes } = this;
    const kept = new KeptRows(window, [...weights.keys()], rule.parts.encoder);
    const distribution = new ErrorDistribution();
    for (let row = 0; row < window.size; row++) {
      const anchors = rule.distribute(kept.at(row), distribution).anchors();
      const span = anchors[COUNT - 1] - anchors[0];
      if (!(span > 0)) continue;
      // The loss is in the target's unit, so a move of one span costs a wide row more.
      weights[row] = window.weights[row] * span;
      for (let k = 0; k < COUNT; k++) {
        const [low, high] = [Math.max(k - 1, 0), Math.min(k + 1, COUNT - 1)];
        gaps[row * COUNT + k] = (window.targets[row] - anchors[k]) / span;
        slopes[row * COUNT + k] = (anchors[high] - anchors[low]) / span / (DEVIATES[high] - DEVIATES[low]);
      }
    }
  }

  /**
   * How many rows tell as much as one independent row: the variance between periods of the count below the median, over
   * a coin's. Where errors come in runs, trees would take what a period had by chance for a trait of its rows.
   *
   * @see Kish (1965), Survey Sampling, on the design effect
   */
  private runLength({ size, oldest }: Window): number {
    const sides = Array.from({ length: size }, (_, i) => this.gaps[((oldest + i) % size) * COUNT + (COUNT >> 1)] < 0);
    const share = sides.filter(Boolean).length / size;
    const excesses = new Float64Array(PERIODS);
    for (let i = 0; i < size; i++) excesses[Math.floor((PERIODS * i) / size)] += Number(sides[i]) - share;
    return Math.max(excesses.reduce((sum, excess) => sum + excess * excess, 0) / (size / 4), 1);
  }
}

/**
 * The forest for a quantity's `rule`, from the rows of the window. There is none if those are too few to tell, or
 * if their errors are not those that the rule will make: the window lacks a part of each row, or the rule has moved on.
 */
export function bendsFor(rule: Rule, window: Window): Forest | undefined {
  const { errors, encoder } = rule.parts;
  const { size } = window;
  const width = window.columns.length;
  const fewest = 2 * PENALTIES.ridge;
  if (errors === undefined || size < fewest || encoder.options.text.length > 0 || width === MAX_FIELDS)
    return undefined;
  const loss = new Pinball(rule, window);
  if (loss.worth < fewest || loss.levels[0] + 1 - loss.levels[COUNT - 1] > MOST_OUTSIDE) return undefined;
  return new Grower(window, { seed: size, size, width, trees: TREES }, () => loss).finish();
}
