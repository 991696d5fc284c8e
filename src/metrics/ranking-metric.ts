import { EMPTY, withRoom } from "../core/arrays.js";
import { MAX_MAGNITUDE, refuse } from "../core/check.js";
import type { Label } from "../core/labels.js";
import { probabilityIn, type Scores } from "../core/scores.js";
import type { Snapshot, State } from "../core/state.js";
import { isPositive, Metric, type Prediction, positiveScore } from "./metric.js";
import type { Outcomes } from "./outcomes.js";
import { Cells } from "./ranking/cells.js";
import { type Desk, ranked } from "./ranking/desk.js";
import { MOST_POINTS, NEGATIVE, POSITIVE, SCORE, STRIDE } from "./ranking/points.js";
import { type BinaryOptions, positiveOption } from "./sums.js";

/** Once there are cells, so many rows are held back, and then join them together. */
const HELD = 2048;

/** A metric of how scores rank positive rows above negative ones. It keeps the rows, and merges them when full. */
export abstract class RankingMetric extends Metric {
  readonly needs = "probabilities";
  override readonly percent = true;
  readonly positive: Label | undefined;
  private points: Float64Array = EMPTY;
  private length = 0;
  private cells: Cells | undefined = undefined;
  /** The rows that are held back, each of weight 1. A positive one's side is 2, as in `Outcomes`. */
  private held: { readonly scores: Float64Array; readonly sides: Uint8Array } | undefined = undefined;
  private heldCount = 0;

  constructor(owner: string, options: BinaryOptions) {
    super();
    this.positive = positiveOption(owner, options);
  }

  reset(): void {
    this.length = 0;
    this.heldCount = 0;
    this.cells = undefined;
  }

  /** @internal */
  override updateFrom(y: Label, scores: Scores): void {
    this.include(isPositive(this.name, y, this.positive), probabilityIn(scores, this.positive ?? true), 1);
  }

  /** @internal */
  override updateMany({ count, cells, probabilities }: Outcomes): void {
    this.release();
    this.appendAll(probabilities, cells, count);
  }

  /** @internal */
  override checkClass(y: Label): void {
    isPositive(this.name, y, this.positive);
  }

  override snapshot(): Snapshot {
    this.release();
    const points = this.points.subarray(0, this.length);
    return { kind: this.name, state: { positive: this.positive, points, room: this.cells?.room } };
  }

  protected add(y: Label, prediction: Prediction, weight: number): void {
    this.include(isPositive(this.name, y, this.positive), positiveScore(prediction, this.positive), weight);
  }

  /** @internal The points in rising order of score. */
  protected ranked(): Desk {
    this.release();
    return ranked(this.points.subarray(0, this.length));
  }

  /** @internal Merges neighbours among ranked points. Returns where those end that are left, and their room follows. */
  protected abstract merge(desk: Desk): number;

  /** @internal */
  protected restored(state: State): this {
    this.points = state.numbers("points");
    this.length = this.points.length;
    state.expect("points", this.length % STRIDE === 0, "made of triples");
    const signsFit = this.points.every((value, at) => value >= 0 || at % STRIDE === SCORE);
    state.expect("points", signsFit, "free of negative weights");
    if (!state.has("room")) return this;
    const room = state.numbers("room");
    const cells = room.length / 2;
    state.expect(
      "room",
      Number.isInteger(cells) && cells > 0 && cells <= MOST_POINTS && STRIDE * cells <= this.length,
      "two for some points",
    );
    this.cells = new Cells(this.points, room);
    return this;
  }

  private include(positive: boolean, score: unknown, weight: number): void {
    if (typeof score !== "number" || !(Math.abs(score) <= MAX_MAGNITUDE)) {
      refuse("The prediction", score, "a score or a Map of probabilities");
    }
    if (weight === 1 && this.cells !== undefined) {
      this.held ??= { scores: new Float64Array(HELD), sides: new Uint8Array(HELD) };
      this.held.scores[this.heldCount] = score;
      this.held.sides[this.heldCount] = 2 * Number(positive);
      if (++this.heldCount === HELD) this.release();
    } else if (weight > 0) {
      this.release();
      const { cells } = this;
      const side = Number(positive);
      if (!cells?.take(this.points, cells.cellOf(score), side, weight)) this.append(score, side, weight);
    }
  }

  private release(): void {
    const { held, heldCount } = this;
    this.heldCount = 0;
    if (held !== undefined && heldCount > 0) this.appendAll(held.scores, held.sides, heldCount);
  }

  private appendAll(scores: Float64Array, sides: Uint8Array, count: number): void {
    for (let i = 0; i < count; ) {
      const { cells } = this;
      cells?.locate(this.points, scores, i, count);
      for (; i < count && cells === this.cells; i++) {
        if (cells !== undefined) i = cells.takeLocated(this.points, sides, i, count);
        if (i < count) this.append(scores[i], sides[i] >> 1, 1);
      }
    }
  }

  /** `side` is 1 for a positive row, and else 0. */
  private append(score: number, side: number, weight: number): void {
    if (this.length + (this.cells?.room.length ?? 0) >= STRIDE * MOST_POINTS) this.makeRoom();
    if (this.length + STRIDE > this.points.length) this.points = withRoom(this.points, this.length + STRIDE);
    this.points[this.length + SCORE] = score;
    this.points[this.length + NEGATIVE] = (1 - side) * weight;
    this.points[this.length + POSITIVE] = side * weight;
    this.length += STRIDE;
  }

  private makeRoom(): void {
    const desk = this.ranked();
    const end = this.merge(desk);
    this.points.set(desk.data.subarray(0, end));
    this.length = end;
    this.cells = new Cells(this.points, desk.data.slice(end, end + (2 * end) / STRIDE));
  }
}
