import type { Family } from "../family/family.js";
import type { Cells } from "../features/cells.js";
import { type Forest, STAGES } from "./forest.js";
import { START_SHARE } from "./objective.js";
import type { Outcome } from "./window.js";

/** A leaf's value is taken to have this variance, over its precision. */
const DOUBT = 0.1;
/** Where a row is badly wrong its Hessian is near 0, so it counts as at least this share of the gradient. */
const DAMPING = 0.25;
/** A class that a row all but rules out, and rightly, is not worth a pass over the leaves. */
const NEGLIGIBLE = 1e-3;
/** A miss counts as at most so many of the forest's units, which a leaf's 32 bits can hold. */
const FARTHEST = 1e3;

/** A forest whose leaves go on learning: each row moves those that it reaches, by a diagonal Newton step. */
export class LiveForest {
  /** For each stage, the row's scores by the leaves as they are now. */
  readonly scores: Float64Array;
  private isStale = true;
  private readonly expected: Float64Array;

  constructor(
    readonly forest: Forest,
    /** How many rows had come when its growing began. */
    readonly begun: number,
    readonly precisions: Float32Array,
    readonly values: Float32Array = forest.grown.values.slice(),
  ) {
    this.scores = new Float64Array(forest.scores.length);
    this.expected = new Float64Array(forest.count);
  }

  read(cells: Cells): void {
    if (this.forest.read(cells) || this.isStale) this.forest.sum(this.values, this.scores);
    this.isStale = false;
  }

  /** Learns the row that was last read. */
  learn(family: Family, { target, weight, steady }: Outcome): void {
    const { forest, values, precisions, expected } = this;
    const { count, leaves } = forest;
    if (forest.grown.unit === 0) return;
    const last = (STAGES.length - 1) * count;
    for (let score = 0; score < count; score++)
      expected[score] = START_SHARE * steady[score] + this.scores[last + score];
    family.toMeans(expected, 0, count);
    for (let score = 0; score < count; score++) {
      const miss = (family.observed(target, score) - expected[score]) / forest.grown.unit;
      const gradient = weight * Math.min(Math.max(miss, -FARTHEST), FARTHEST);
      const hessian = weight * family.variance(expected[score]);
      if (count > 1 && Math.abs(gradient) < NEGLIGIBLE) continue;
      let variance = 0;
      for (let tree = 0; tree < leaves.length; tree++) variance += DOUBT / precisions[leaves[tree] * count + score];
      const step = (DOUBT * gradient) / (1 + Math.max(hessian, Math.abs(gradient) * DAMPING) * variance);
      for (let tree = 0; tree < leaves.length; tree++) {
        const at = leaves[tree] * count + score;
        values[at] += step / precisions[at];
        precisions[at] += hessian;
      }
    }
    this.isStale = true;
  }
}
