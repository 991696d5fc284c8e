import { accelerate } from "../accelerate.js";
import { EMPTY } from "../core/arrays.js";
import { COUNT, FINITE } from "../core/check.js";
import type { Label } from "../core/labels.js";
import { Model } from "../core/model.js";
import { Pending } from "../core/pending.js";
import type { Row } from "../core/row.js";
import type { BlockLearner, RowBlock } from "../core/row-block.js";
import { FALSE_AND_TRUE } from "../core/scores.js";
import type { Snapshot, State } from "../core/state.js";
import { Validation } from "../evaluate/validation.js";
import { logLossOf } from "../metrics/classification.js";
import { Metric } from "../metrics/metric.js";
import { OUTCOMES, Outcomes } from "../metrics/outcomes.js";
import { Coverage } from "../metrics/quantiles.js";
import { mix } from "./mix.js";

// A table is learned by the block in every runtime, and also where the main entry is never loaded.
accelerate();

/** An interval adds much to the cost of a row, so after this many rows the coverage comes from a sample of them. */
const ALL_COVERED = 10_000;
const ONE_IN = 16;

/** How many rows this one stands for in the coverage. Every nth row would fall in step with hours and weekdays. */
function standsFor(row: number): number {
  if (row < ALL_COVERED) return 1;
  return mix(row, ONE_IN) * ONE_IN < 1 ? ONE_IN : 0;
}

/** The level of the intervals that `TableModel.predictPending` gives. */
export const PENDING_LEVEL = 0.9;

/** The validation of a table's rows, which saves, and scores them a block at a time. */
export class TableValidation extends Validation {
  /** Called for each scored row, while `scores` are that row's. */
  onScore: ((y: Label) => void) | undefined = undefined;
  /** The rows that the metrics have yet to see, within `inBlocks`. */
  private outcomes: Outcomes | undefined = undefined;
  private isHolding = false;
  private blocks: BlockLearner | undefined = undefined;
  /** Of a regression's intervals. */
  coverage: Coverage = new Coverage();
  /** Whether `scores` must hold every row's interval, and not only those that `coverage` counts. */
  wantsIntervals = false;
  /** The loss of each row of the last block. */
  losses: Float64Array = EMPTY;

  /** Learns and scores up to `count` of a block's first rows, and tells how many. */
  learnBlock(block: RowBlock, count: number): number {
    this.blocks ??= this.model.engine.blocks?.();
    const { blocks } = this;
    if (blocks === undefined || this.onScore !== undefined || this.wantsIntervals) return 0;
    // A block gives no intervals, so it stops before a row that the coverage counts.
    let free = this.classifies ? count : 0;
    while (free < count && standsFor(this.rows + free) === 0) free++;
    const done = free > 0 ? blocks.learn(block, Math.min(free, OUTCOMES)) : 0;
    if (done > 0) this.scoreBlock(blocks, block, done);
    return done;
  }

  private scoreBlock(blocks: BlockLearner, block: RowBlock, count: number): void {
    const { outcomes, scores } = this;
    if (this.losses === EMPTY) this.losses = new Float64Array(OUTCOMES);
    if (this.isHolding && outcomes && blocks.binary && block.classes === FALSE_AND_TRUE) {
      if (outcomes.count + count > OUTCOMES) this.release();
      outcomes.addAll(blocks.binary, block.targets, block.first, count);
      this.losses.set(outcomes.losses.subarray(outcomes.count - count, outcomes.count));
      this.rows += count;
      if (outcomes.isFull) this.release();
      return;
    }
    scores.level = 0;
    for (let i = 0; i < count; i++) {
      const y = block.label(i);
      blocks.answer(i, scores);
      this.score(y);
      this.losses[i] = this.loss(y);
    }
  }

  /** Sets the level of the intervals. At another level, the coverage starts anew. */
  setLevel(level: number): void {
    if (level !== this.coverage.level) this.coverage = new Coverage({ level });
  }

  override learn(row: Row, y: Label, weight: number): void {
    const { coverage, scores } = this;
    const rows = this.classifies ? 0 : standsFor(this.rows);
    scores.level = rows > 0 || this.wantsIntervals ? coverage.level : 0;
    super.learn(row, y, weight);
    if (rows > 0) coverage.addBounds(y as number, scores.low, scores.high, rows);
  }

  override postpone(row: Row, y: Label, weight: number, order: number, due: number): void {
    this.scores.level = this.coverage.level;
    super.postpone(row, y, weight, order, due);
  }

  /** Learns a row that the caller has kept, and scores what was predicted for it then. */
  learnLate(pending: Pending, y: Label, weight: number, probabilities = pending.probabilities): void {
    this.model.learnPending(pending, y, weight);
    this.recall({ prediction: pending.prediction, probabilities, interval: pending.interval });
    this.score(y);
    this.setLevel(PENDING_LEVEL);
    this.cover(pending, y);
  }

  /** A row that waits costs far more than its interval, so each has one. */
  private cover({ interval }: Pending, y: Label): void {
    if (interval) this.coverage.addBounds(y as number, ...interval, 1);
  }

  /** The log loss or the squared error of `scores`. */
  loss(y: Label): number {
    return this.classifies ? logLossOf(y, this.scores) : (this.scores.value - (y as number)) ** 2;
  }

  /** Runs `learning`, during which the library's own metrics may lag behind, as they take their rows a block at a time. */
  inBlocks<Result>(learning: () => Result): Result {
    this.isHolding = this.classifies && this.onScore === undefined;
    if (this.isHolding) this.outcomes ??= new Outcomes();
    try {
      return learning();
    } finally {
      this.release();
      this.isHolding = false;
    }
  }

  state(): Snapshot["state"] {
    const waiting = this.waiting.items.map(({ distribution, ...item }) => item);
    const coverage = this.classifies ? undefined : this.coverage;
    return { model: this.model, metrics: this.metrics, rows: this.rows, waiting, coverage };
  }

  static restore(state: State): TableValidation {
    const validation = new TableValidation(state.child("model", Model), state.children("metrics", Metric));
    validation.rows = state.number("rows", COUNT);
    if (state.has("coverage")) validation.coverage = state.child("coverage", Coverage);
    for (const item of state.parts("waiting")) {
      const [due, order, weight] = [item.number("due", FINITE), item.number("order", COUNT), item.number("weight")];
      const y = item.raw("y") as Label;
      validation.check(y, weight);
      validation.waiting.push({ due, order, pending: item.child("pending", Pending), y, weight });
    }
    return validation;
  }

  protected override score(y: Label): boolean {
    if (this.settling) this.cover(this.settling, y);
    const outcomes = this.isHolding ? this.outcomes : undefined;
    if (outcomes?.add(y, this.scores)) {
      this.rows++;
      if (outcomes.isFull) this.release();
      return true;
    }
    this.release();
    const isScored = super.score(y);
    if (isScored) this.onScore?.(y);
    return isScored;
  }

  private release(): void {
    const { outcomes } = this;
    if (!outcomes?.count) return;
    for (const metric of this.metrics) {
      // Outcomes take true for the positive class.
      const namesClass = "positive" in metric && metric.positive !== undefined;
      if (metric.isBuiltIn && metric.updateMany && !namesClass) metric.updateMany(outcomes);
      else outcomes.replay(metric);
    }
    outcomes.clear();
  }
}
