import { type Influence, Model, refuseFrozen, score } from "./base-model.js";
import { copyOf } from "./copy.js";
import { checkLabel, type Label, likeliest } from "./labels.js";
import { ManyRows, type Matrix } from "./many.js";
import { Pending } from "./pending.js";
import { borrowRow, type Flatten, type RawRow, type Row, returnRow } from "./row.js";
import { Scores } from "./scores.js";
import type { Snapshot, State } from "./state.js";

/**
 * A model that predicts a class. `predictOne` gives `undefined` only while a model knows no class at all.
 * `Target` is the type of the labels that it learns.
 */
export abstract class Classifier<
  Prediction extends Label | undefined = Label | undefined,
  Target extends Label = Label,
> extends Model<Target, Prediction> {
  /** The probability of each class. Changes nothing. */
  predictProbaOne(x: RawRow): Map<NonNullable<Prediction>, number> {
    const row = borrowRow();
    try {
      row.readFor(this, x);
      return this.predictProbaRow(row);
    } finally {
      returnRow();
    }
  }

  /** Each class's probability in each row: 0 where a row's model does not know the class. Changes nothing. */
  predictProbaMany(rows: readonly RawRow[] | Matrix): Map<NonNullable<Prediction>, Float64Array> {
    const many = new ManyRows(this, rows);
    const scores = new Scores();
    const byClass = new Map<Label, Float64Array>();
    const columnOf = (label: Label): Float64Array => {
      if (!byClass.has(label)) byClass.set(label, new Float64Array(many.count));
      return byClass.get(label) as Float64Array;
    };
    let { classes } = scores;
    let columns: Float64Array[] = [];
    many.forEach((row, index) => {
      score(this, row, scores);
      if (scores.classes !== classes) {
        classes = scores.classes;
        columns = classes.map(columnOf);
      }
      for (let i = 0; i < columns.length; i++) columns[i][index] = scores.probabilities[i];
    });
    return byClass as Map<NonNullable<Prediction>, Float64Array>;
  }

  freeze(): Classifier<Prediction, Target> {
    return new ReadOnlyClassifier<Prediction, Target>(copyOf(this));
  }

  abstract predictProbaRow(row: Row): Map<NonNullable<Prediction>, number>;

  predictRow(row: Row): Prediction {
    return likeliest(this.predictProbaRow(row)) as Prediction;
  }

  /** @internal */
  override scorePlainly(row: Row, scores: Scores): void {
    if (scores.wantsProbabilities) scores.setMap(this.predictProbaRow(row));
    else scores.setLabel(this.predictRow(row));
  }

  /** @internal */
  protected override get classifies(): boolean {
    return true;
  }

  /** @internal */
  protected override pendingOf(row: Row, x: Pending["x"], memo: Float64Array | undefined): Pending<Prediction> {
    const probabilities = this.predictProbaRow(row);
    return new Pending(x, likeliest(probabilities) as Prediction, probabilities, memo);
  }

  protected checkOutcome(y: unknown): void {
    checkLabel(y);
  }
}

/** The base of what a classifier's `freeze` gives. */
export abstract class FrozenClassifier<
  Prediction extends Label | undefined = Label | undefined,
  Target extends Label = Label,
> extends Classifier<Prediction, Target> {
  /** @internal */
  override get isFrozen(): boolean {
    return true;
  }

  override freeze(): this {
    return this;
  }

  learnRow(): never {
    return refuseFrozen();
  }
}

/** The frozen form of a classifier that has none of its own. */
export class ReadOnlyClassifier<
  Prediction extends Label | undefined = Label | undefined,
  Target extends Label = Label,
> extends FrozenClassifier<Prediction, Target> {
  static readonly kind = "ReadOnlyClassifier";

  constructor(private readonly model: Classifier<Prediction, Target>) {
    super();
  }

  predictProbaRow(row: Row): Map<NonNullable<Prediction>, number> {
    return this.model.predictProbaRow(row);
  }

  override predictRow(row: Row): Prediction {
    return this.model.predictRow(row);
  }

  /** @internal */
  override get flatten(): Flatten | undefined {
    return this.model.flatten;
  }

  /** @internal */
  override scoreInto(row: Row, scores: Scores): void {
    score(this.model, row, scores);
  }

  override strongest(count?: number): Influence[] {
    return this.model.strongest(count);
  }

  override snapshot(): Snapshot {
    return { kind: ReadOnlyClassifier.kind, state: { model: this.model } };
  }

  static restore(state: State): ReadOnlyClassifier {
    return new ReadOnlyClassifier(state.child<Classifier>("model", Classifier));
  }
}
