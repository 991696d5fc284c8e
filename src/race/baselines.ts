import type { Engine } from "../core/engine.js";
/** The naive learners of a race. Their snapshots serve `freeze`, and `load` does not know them. */
import type { Label } from "../core/labels.js";
import { Classifier, Regressor } from "../core/model.js";
import type { Row } from "../core/row.js";
import type { Snapshot, State } from "../core/state.js";
import { Adapter } from "../core/wrappers.js";

/** Ignores the features, and predicts each class's share of the rows so far. */
export class ClassFrequencies extends Classifier {
  static readonly kind = "ClassFrequencies";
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

  override snapshot(): Snapshot {
    const { counts, total } = this;
    return { kind: ClassFrequencies.kind, state: { classes: [...counts.keys()], counts: [...counts.values()], total } };
  }

  static restore(state: State): ClassFrequencies {
    const model = new ClassFrequencies([]);
    const counts = state.list("counts") as number[];
    for (const [i, label] of (state.list("classes") as Label[]).entries()) model.counts.set(label, counts[i]);
    model.total = state.number("total");
    return model;
  }
}

/** Ignores the features, and predicts the mean of the targets so far. */
export class RunningMean extends Regressor {
  static readonly kind = "RunningMean";
  private mean = 0;
  private total = 0;

  learnRow(_row: Row, y: number, weight: number): void {
    this.total += weight;
    if (weight > 0) this.mean += (y - this.mean) * (weight / this.total);
  }

  predictRow(): number {
    return this.mean;
  }

  override snapshot(): Snapshot {
    return { kind: RunningMean.kind, state: { mean: this.mean, total: this.total } };
  }

  static restore(state: State): RunningMean {
    return Object.assign(new RunningMean(), { mean: state.number("mean"), total: state.number("total") });
  }
}

/** Ignores the features, and predicts the last target. */
export class LastValue extends Regressor {
  private last = 0;

  learnRow(_row: Row, y: number): void {
    this.last = y;
  }

  predictRow(): number {
    return this.last;
  }
}

/**
 * Ignores the features, and bets on the last class as often as that bet has won, but never against it.
 * The other classes share the rest by their frequencies.
 */
export class LastClass extends Classifier {
  private readonly frequencies: ClassFrequencies;
  private readonly places = new Map<Label, number>();
  private last: Label | undefined = undefined;
  private bets = 0;
  private wins = 0;
  /** @internal A late label settles the bet that was made on its own row. */
  override readonly engine: Engine = Object.assign(new Adapter(this), {
    memo: () => Float64Array.of(this.placeOfLast()),
  });

  constructor(known: readonly Label[]) {
    super();
    this.frequencies = new ClassFrequencies(known);
  }

  learnRow(row: Row, y: Label, weight: number, memo?: Float64Array): void {
    const bet = memo?.[0] ?? this.placeOfLast();
    if (!this.places.has(y)) this.places.set(y, this.places.size);
    if (bet >= 0) this.bets++;
    if (bet === this.places.get(y)) this.wins++;
    this.last = y;
    this.frequencies.learnRow(row, y, weight);
  }

  predictProbaRow(): Map<Label, number> {
    const probabilities = this.frequencies.predictProbaRow();
    if (this.last === undefined || probabilities.size === 1) return probabilities;
    const frequency = probabilities.get(this.last) as number;
    const repeat = Math.max(frequency, (this.wins + 1) / (this.bets + 2));
    for (const [label, share] of probabilities) probabilities.set(label, ((1 - repeat) * share) / (1 - frequency));
    return probabilities.set(this.last, repeat);
  }

  private placeOfLast(): number {
    return this.last === undefined ? -1 : (this.places.get(this.last) as number);
  }
}
