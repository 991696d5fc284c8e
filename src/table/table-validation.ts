import { COUNT, FINITE } from "../core/check.js";
import type { Label } from "../core/labels.js";
import { Model } from "../core/model.js";
import { Pending } from "../core/pending.js";
import type { BlockLearner, RowBlock } from "../core/row-block.js";
import type { Snapshot, State } from "../core/state.js";
import { Validation } from "../evaluate/validation.js";
import { logLossOf } from "../metrics/classification.js";
import { Metric } from "../metrics/metric.js";
import { Outcomes } from "../metrics/outcomes.js";

/** The validation of a table's rows, which saves, and scores them a block at a time. */
export class TableValidation extends Validation {
  /** Called for each scored row, while `scores` are that row's. */
  onScore: ((y: Label) => void) | undefined = undefined;
  /** The rows that the metrics have yet to see, within `inBlocks`. */
  private outcomes: Outcomes | undefined = undefined;
  private isHolding = false;
  private blocks: BlockLearner | undefined = undefined;

  /** Learns up to `count` of a block's first rows, and tells how many. Each is then to be scored, in turn. */
  learnBlock(block: RowBlock, count: number): number {
    this.blocks ??= this.model.engine.blocks?.();
    if (this.blocks === undefined || this.onScore !== undefined || this.scores.level > 0) return 0;
    return this.blocks.learn(block, count);
  }

  scoreBlockRow(index: number, y: Label): void {
    this.blocks?.answer(index, this.scores);
    this.score(y);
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
    const waiting = this.waiting.items.map((item) => ({ ...item }));
    return { model: this.model, metrics: this.metrics, rows: this.rows, waiting };
  }

  static restore(state: State): TableValidation {
    const validation = new TableValidation(state.child("model", Model), state.children("metrics", Metric));
    validation.rows = state.number("rows", COUNT);
    for (const item of state.parts("waiting")) {
      const [due, order, weight] = [item.number("due", FINITE), item.number("order", COUNT), item.number("weight")];
      const y = item.raw("y") as Label;
      validation.check(y, weight);
      validation.waiting.push({ due, order, pending: item.child("pending", Pending), y, weight });
    }
    return validation;
  }

  protected override score(y: Label): boolean {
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
      if (metric.isBuiltIn) metric.updateMany(outcomes);
      else outcomes.replay(metric);
    }
    outcomes.clear();
  }
}
