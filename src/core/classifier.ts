import { Model, type Shell } from "./base-model.js";
import { copyOf } from "./copy.js";
import type { Engine } from "./engine.js";
import { checkLabel, type Label, likeliest } from "./labels.js";
import { ManyRows, type Rows } from "./many.js";
import { borrowRow, type RawRow, type Row, returnRow } from "./row.js";
import { Scores } from "./scores.js";
import type { Snapshot, State } from "./state.js";
import { Adapter, ReadOnly } from "./wrappers.js";

/**
 * A model that predicts a class. `predictOne` gives `undefined` only while a model knows no class at all.
 * `Target` is the type of the labels that it learns.
 */
export abstract class Classifier<
  Prediction extends Label | undefined = Label | undefined,
  Target extends Label = Label,
> extends Model<Target, Prediction> {
  /** @internal */
  override readonly engine: Engine = new Adapter(this);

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
  predictProbaMany(rows: Rows): Map<NonNullable<Prediction>, Float64Array> {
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
      this.engine.score(row, scores);
      if (scores.classes !== classes) {
        classes = scores.classes;
        columns = classes.map(columnOf);
      }
      for (let i = 0; i < columns.length; i++) columns[i][index] = scores.probabilities[i];
    });
    return byClass as Map<NonNullable<Prediction>, Float64Array>;
  }

  freeze(): Classifier<Prediction, Target> {
    return this.isFrozen ? this : new ReadOnlyClassifier<Prediction, Target>(copyOf(this));
  }

  abstract predictProbaRow(row: Row): Map<NonNullable<Prediction>, number>;

  predictRow(row: Row): Prediction {
    return likeliest(this.predictProbaRow(row)) as Prediction;
  }

  /** @internal */
  get shell(): Shell {
    return BuiltInClassifier as unknown as Shell;
  }

  /** @internal */
  protected override get classifies(): boolean {
    return true;
  }

  protected checkOutcome(y: unknown): void {
    checkLabel(y);
  }
}

// An answer is read as soon as it is written, so all classifiers share these.
const LABEL = /* @__PURE__ */ Object.assign(/* @__PURE__ */ new Scores(), { wantsProbabilities: false });
const PROBABILITIES = /* @__PURE__ */ new Scores();

/** The shell of every classifier of the library's. */
export abstract class BuiltInClassifier<
  Prediction extends Label | undefined = Label | undefined,
  Target extends Label = Label,
  Core extends Engine = Engine,
> extends Classifier<Prediction, Target> {
  /** @internal The class's own engine. It is also `engine`, unless a subclass has changed what the rows' methods do. */
  readonly core: Core;
  /** @internal */
  override readonly engine: Engine;

  /** @internal */
  constructor(core: Core) {
    super();
    const own = BuiltInClassifier.prototype;
    const isOwn =
      this.learnRow === own.learnRow &&
      this.predictRow === own.predictRow &&
      this.predictProbaRow === own.predictProbaRow;
    this.core = core;
    this.engine = isOwn ? core : new Adapter(this, core);
  }

  learnRow(row: Row, y: Target, weight: number, memo?: Float64Array): void {
    this.core.learn(row, y, weight, memo);
  }

  override predictRow(row: Row): Prediction {
    this.core.score(row, LABEL);
    return LABEL.label as Prediction;
  }

  predictProbaRow(row: Row): Map<NonNullable<Prediction>, number> {
    this.core.score(row, PROBABILITIES);
    return PROBABILITIES.toMap() as Map<NonNullable<Prediction>, number>;
  }
}

/** The frozen form of a classifier that has none of its own. */
export class ReadOnlyClassifier<
  Prediction extends Label | undefined = Label | undefined,
  Target extends Label = Label,
> extends BuiltInClassifier<Prediction, Target> {
  static readonly kind = "ReadOnlyClassifier";

  constructor(private readonly model: Classifier<Prediction, Target>) {
    super(new ReadOnly(model));
    ReadOnly.lend(model, this);
  }

  override snapshot(): Snapshot {
    return { kind: ReadOnlyClassifier.kind, state: { model: this.model } };
  }

  static restore(state: State): ReadOnlyClassifier {
    return new ReadOnlyClassifier(state.child<Classifier>("model", Classifier));
  }
}
