import { EMPTY, withRoom } from "../core/arrays.js";
import { MAX_MAGNITUDE, refuse } from "../core/check.js";
import type { Label } from "../core/labels.js";
import type { Snapshot, State } from "../core/state.js";
import { isPositive, Metric, type Prediction, positiveScore } from "./metric.js";
import { type BinaryOptions, positiveOption, savedPositive } from "./sums.js";

// A point is a score with the weight of the negative and of the positive rows that stand at it.
const SCORE = 0;
const NEGATIVE = 1;
const POSITIVE = 2;
const STRIDE = 3;

/** Up to this many rows, the result is exact. */
const CAPACITY = 16_384;
/** The most that a merged point may hold, as its share of the negatives plus its share of the positives. */
const MERGED_SHARE = 1 / 1024;

/** The same points in rising order of score, with equal scores as one point. */
function sorted(points: Float64Array): Float64Array {
  // Sorting the bare scores natively and then finding each point's place is faster than sorting with a comparison.
  const count = points.length / STRIDE;
  const scores = new Float64Array(count);
  for (let i = 0; i < count; i++) scores[i] = points[STRIDE * i + SCORE];
  scores.sort();
  let distinct = 0;
  for (let i = 0; i < count; i++) if (i === 0 || scores[i] !== scores[distinct - 1]) scores[distinct++] = scores[i];

  const result = new Float64Array(STRIDE * distinct);
  for (let from = 0; from < points.length; from += STRIDE) {
    const score = points[from + SCORE];
    let place = 0;
    for (let span = distinct; span > 1; span -= span >> 1)
      place += (span >> 1) & -Number(scores[place + (span >> 1)] <= score);
    result[STRIDE * place + SCORE] = score;
    result[STRIDE * place + NEGATIVE] += points[from + NEGATIVE];
    result[STRIDE * place + POSITIVE] += points[from + POSITIVE];
  }
  return result;
}

function total(points: Float64Array, field: number): number {
  let sum = 0;
  for (let at = field; at < points.length; at += STRIDE) sum += points[at];
  return sum;
}

/**
 * The area under the ROC curve: how often a positive row outscores a negative one. In long streams, neighbouring
 * scores are merged while they hold little of either class, wherever on the scale they lie. That bounds the memory
 * under 600 kB and keeps the result within 0.001 of exact.
 */
export class ROCAUC extends Metric {
  static readonly kind = "ROCAUC";
  readonly name = ROCAUC.kind;
  readonly needs = "probabilities";
  override readonly percent = true;
  readonly positive: Label | undefined;
  private points: Float64Array = EMPTY;
  private length = 0;

  constructor(options: BinaryOptions = {}) {
    super();
    this.positive = positiveOption(this.name, options);
  }

  /** 0 until both classes have been seen. */
  get(): number {
    const points = sorted(this.points.subarray(0, this.length));
    const negatives = total(points, NEGATIVE);
    const positives = total(points, POSITIVE);
    if (negatives === 0 || positives === 0) return 0;
    let below = 0;
    let wins = 0;
    for (let at = 0; at < points.length; at += STRIDE) {
      // As a share of the negatives, since a product of two tiny weights would be 0.
      wins += points[at + POSITIVE] * ((below + points[at + NEGATIVE] / 2) / negatives);
      below += points[at + NEGATIVE];
    }
    return wins / positives;
  }

  reset(): void {
    this.length = 0;
  }

  protected add(y: Label, prediction: Prediction, weight: number): void {
    const positive = isPositive(this.name, y, this.positive);
    const score = positiveScore(prediction, this.positive);
    if (typeof score !== "number" || !(Math.abs(score) <= MAX_MAGNITUDE)) {
      refuse("The prediction", score, "a score or a Map of probabilities");
    }
    if (weight === 0) return;
    if (this.length >= STRIDE * CAPACITY) this.merge();
    if (this.length + STRIDE > this.points.length) this.points = withRoom(this.points, this.length + STRIDE);
    this.points[this.length + SCORE] = score;
    this.points[this.length + NEGATIVE] = positive ? 0 : weight;
    this.points[this.length + POSITIVE] = positive ? weight : 0;
    this.length += STRIDE;
  }

  override snapshot(): Snapshot {
    return { kind: ROCAUC.kind, state: { positive: this.positive, points: this.points.subarray(0, this.length) } };
  }

  static restore(state: State): ROCAUC {
    const metric = new ROCAUC(savedPositive(state));
    metric.points = state.numbers("points");
    metric.length = metric.points.length;
    state.expect("points", metric.length % STRIDE === 0, "made of triples");
    state.expect(
      "points",
      metric.points.every((value, at) => value >= 0 || at % STRIDE === SCORE),
      "free of negative weights",
    );
    return metric;
  }

  private merge(): void {
    const old = sorted(this.points.subarray(0, this.length));
    const negatives = total(old, NEGATIVE) || 1;
    const positives = total(old, POSITIVE) || 1;
    const { points } = this;
    let last = 0;
    points.set(old.subarray(0, STRIDE));
    for (let from = STRIDE; from < old.length; from += STRIDE) {
      const negative = points[last + NEGATIVE] + old[from + NEGATIVE];
      const positive = points[last + POSITIVE] + old[from + POSITIVE];
      if (negative / negatives + positive / positives <= MERGED_SHARE) {
        const share = (old[from + NEGATIVE] + old[from + POSITIVE]) / (negative + positive);
        points[last + SCORE] += share * (old[from + SCORE] - points[last + SCORE]);
        points[last + NEGATIVE] = negative;
        points[last + POSITIVE] = positive;
      } else {
        last += STRIDE;
        for (let field = 0; field < STRIDE; field++) points[last + field] = old[from + field];
      }
    }
    this.length = last + STRIDE;
  }
}
