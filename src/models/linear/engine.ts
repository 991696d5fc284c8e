import { Engine, type Influence, type RowCheck } from "../../core/engine.js";
import { asBoolean, type Label } from "../../core/labels.js";
import type { Row } from "../../core/row.js";
import type { Scores } from "../../core/scores.js";
import { BinaryLoss, type Loss } from "../../optim/losses.js";
import { answer, strongestOf } from "./answers.js";
import { ANY_PAIR, narrowed } from "./binary-labels.js";
import type { Linear } from "./linear.js";
import { ScaledNewton } from "./scaled-newton.js";

/** A linear model at work, on classes or on numbers as its loss says. */
export class LinearEngine extends Engine {
  override isFrozen = false;
  /** The pairs that all labels so far fit, so that a stream of -1, 0 and 1 is not taken for two classes. */
  pairs: number = ANY_PAIR;
  private readonly classifies: boolean;

  constructor(readonly linear: Linear<Loss>) {
    super();
    this.classifies = linear.loss instanceof BinaryLoss;
  }

  score(row: Row, scores: Scores): void {
    answer(this.linear.loss, this.linear.score(row), scores);
  }

  override learn(row: Row, y: Label, weight: number): void {
    const pairs = this.pairsWith(y);
    this.linear.learn(row, this.linear.score(row), this.targetOf(y), weight);
    this.pairs = pairs;
  }

  override check(): RowCheck {
    let { pairs } = this;
    return (row, y) => {
      if (y !== undefined && this.classifies) pairs = narrowed(pairs, y);
      row?.requireNumbers();
    };
  }

  override strongest(count: number): Influence[] {
    return strongestOf(this.linear.namedWeights(), count);
  }

  override behind(transformers: readonly object[], general: Engine): Engine | undefined {
    return ScaledNewton.of(transformers, this, general);
  }

  pairsWith(y: Label): number {
    return this.classifies ? narrowed(this.pairs, y) : this.pairs;
  }

  targetOf(y: Label): number {
    return this.classifies ? Number(asBoolean(y)) : (y as number);
  }
}
