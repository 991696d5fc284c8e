import { EMPTY } from "../core/arrays.js";
import { MAX_MAGNITUDE, refuse } from "../core/check.js";
import type { Label } from "../core/labels.js";
import { probabilityIn, type Scores } from "../core/scores.js";
import type { Snapshot, State } from "../core/state.js";
import { isPositive, Metric, type Prediction, positiveScore } from "./metric.js";
import type { Outcomes } from "./outcomes.js";
import { type Desk, ranked } from "./ranking/desk.js";
import { FULL, Histogram } from "./ranking/histogram.js";
import { SCORE, STRIDE } from "./ranking/points.js";
import { type BinaryOptions, positiveOption } from "./sums.js";

/** A metric of how scores rank positive rows above negative ones. It keeps the rows, and merges them when full. */
export abstract class RankingMetric extends Metric {
  readonly needs = "probabilities";
  override readonly percent = true;
  readonly positive: Label | undefined;
  private readonly histogram: Histogram = new Histogram((desk) => this.merge(desk));

  constructor(owner: string, options: BinaryOptions) {
    super();
    this.positive = positiveOption(owner, options);
  }

  reset(): void {
    this.histogram.fill(EMPTY, EMPTY);
  }

  /** @internal */
  override updateFrom(y: Label, scores: Scores): void {
    this.include(isPositive(this.name, y, this.positive), probabilityIn(scores, this.positive ?? true), 1);
  }

  /** @internal */
  override updateMany(outcomes: Outcomes): void {
    this.histogram.addAll(outcomes);
  }

  /** @internal */
  override checkClass(y: Label): void {
    isPositive(this.name, y, this.positive);
  }

  override snapshot(): Snapshot {
    const { points, room } = this.histogram;
    // Copies, as another metric may take the histogram's place.
    const kept = { points: points.slice(), room: room.length > 0 ? room.slice() : undefined };
    return { kind: this.name, state: { positive: this.positive, ...kept } };
  }

  protected add(y: Label, prediction: Prediction, weight: number): void {
    this.include(isPositive(this.name, y, this.positive), positiveScore(prediction, this.positive), weight);
  }

  /** @internal The points in rising order of score. */
  protected ranked(): Desk {
    return ranked(this.histogram.points);
  }

  /** @internal Merges neighbours among ranked points. Returns where those end that are left, and their room follows. */
  protected abstract merge(desk: Desk): number;

  /** @internal */
  protected restored(state: State): this {
    const points = state.numbers("points");
    const room = state.has("room") ? state.numbers("room") : EMPTY;
    state.expect("points", points.length % STRIDE === 0, "made of triples");
    // Merging may round a score to just past the limit.
    const fits = (value: number, at: number): boolean => (at % STRIDE === SCORE ? isScore(value / 2) : value >= 0);
    state.expect("points", points.every(fits), "free of negative weights and of vast scores");
    state.expect("room", room.length % 2 === 0 && STRIDE * room.length <= 2 * points.length, "two for some points");
    state.expect("points", points.length + room.length < FULL + STRIDE, "no more than the metric keeps");
    this.histogram.fill(points, room);
    return this;
  }

  private include(positive: boolean, score: unknown, weight: number): void {
    if (!isScore(score)) refuse("The prediction", score, "a score or a Map of probabilities");
    if (weight > 0) this.histogram.add(score, Number(positive), weight);
  }
}

function isScore(score: unknown): score is number {
  return typeof score === "number" && Math.abs(score) <= MAX_MAGNITUDE;
}
