import type { Label } from "../core/labels.js";
import { Classifier, Regressor } from "../core/model.js";
import type { Row } from "../core/row.js";

/** Ignores the features, and predicts each class's share of the rows so far. */
export class ClassFrequencies extends Classifier {
  /** Each class starts at 1 (Laplace's rule), so that none that is known has probability 0. */
  private readonly counts: Map<Label, number>;
  private total: number;

  constructor(known: readonly Label[]) {
    super();
    this.counts = new Map(known.map((label) => [label, 1]));
    this.total = known.length;
  }

  learnRow(_row: Row, y: Label, weight: number): void {
    const count = this.counts.get(y);
    this.counts.set(y, (count ?? 1) + weight);
    this.total += count === undefined ? 1 + weight : weight;
  }

  predictProbaRow(): Map<Label, number> {
    const probabilities = new Map<Label, number>();
    for (const [label, count] of this.counts) probabilities.set(label, count / this.total);
    return probabilities;
  }
}

/** Ignores the features, and predicts the mean of the targets so far. */
export class RunningMean extends Regressor {
  private mean = 0;
  private total = 0;

  learnRow(_row: Row, y: number, weight: number): void {
    this.total += weight;
    if (weight > 0) this.mean += (y - this.mean) * (weight / this.total);
  }

  predictRow(): number {
    return this.mean;
  }
}
