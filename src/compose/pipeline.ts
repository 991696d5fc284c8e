import { copyOf } from "../core/copy.js";
import type { Label } from "../core/labels.js";
import { Classifier, checkerOf, type Influence, type Model, Regressor, refuseFrozen, score } from "../core/model.js";
import type { Flatten, Row } from "../core/row.js";
import type { Scores } from "../core/scores.js";
import type { Fused, RowCheck } from "../core/shortcuts.js";
import type { Snapshot, State } from "../core/state.js";
import { Transformer } from "../core/transformer.js";
import { checkBehind, checkStages, commitAll, prepareAll, transformAll } from "./stages.js";

/** What `load` needs to bring back any of the three kinds of pipeline. */
export const PIPELINE = {
  kind: "Pipeline",
  restore: restorePipeline,
};

function restorePipeline(state: State): Model | Transformer {
  return join(state.children("steps"), state.has("frozen") && state.boolean("frozen"));
}

/** Transformers, then a classifier. */
export class ClassifierPipeline<Last extends Classifier = Classifier> extends Classifier<
  ReturnType<Last["predictRow"]>
> {
  /** @internal */
  static readonly kind = "Pipeline";
  /** @internal */
  static readonly restore = restorePipeline;
  private readonly fused: Fused | undefined;

  constructor(
    readonly transformers: readonly Transformer[],
    readonly model: Last,
    private readonly frozen = false,
  ) {
    super();
    this.fused = model.isExtended || frozen ? undefined : model.fuse(transformers);
  }

  /** @internal */
  override get isFrozen(): boolean {
    return this.frozen;
  }

  override freeze(): Classifier<ReturnType<Last["predictRow"]>> {
    const frozen = this.frozen
      ? this
      : new ClassifierPipeline(this.transformers.map(copyOf), this.model.freeze(), true);
    return frozen as Model as Classifier<ReturnType<Last["predictRow"]>>;
  }

  learnRow(row: Row, y: Label, weight: number, memo?: Float64Array): void {
    if (this.frozen) refuseFrozen();
    if (this.fused?.learn(row, y, weight)) return;
    this.model.learnRow(prepareAll(this.transformers, row), y, weight, memo);
    commitAll(this.transformers);
  }

  override predictRow(row: Row): ReturnType<Last["predictRow"]> {
    const prediction = this.fused?.predict(row) ?? this.model.predictRow(transformAll(this.transformers, row));
    return prediction as ReturnType<Last["predictRow"]>;
  }

  predictProbaRow(row: Row): Map<NonNullable<ReturnType<Last["predictRow"]>>, number> {
    const probabilities = this.model.predictProbaRow(transformAll(this.transformers, row));
    return probabilities as Map<NonNullable<ReturnType<Last["predictRow"]>>, number>;
  }

  /** @internal */
  override get flatten(): Flatten | undefined {
    return this.model.flatten;
  }

  /** @internal */
  override scoreInto(row: Row, scores: Scores): void {
    if (!this.fused?.score(row, scores)) score(this.model, transformAll(this.transformers, row), scores);
  }

  /** @internal */
  override scoreAndLearnInto(row: Row, y: Label, weight: number, scores: Scores): void {
    const { fused } = this;
    if (!fused?.score(row, scores) || !fused.learn(row, y, weight)) super.scoreAndLearnInto(row, y, weight, scores);
  }

  /** @internal */
  override rowCheck(): RowCheck | undefined {
    return checkBehind(this.transformers, checkerOf(this.model));
  }

  override memoRow(row: Row): Float64Array | undefined {
    return this.model.memoRow(transformAll(this.transformers, row));
  }

  /** The last model's, and so in the units that the transformers give it. */
  override strongest(count?: number): Influence[] {
    return this.model.strongest(count);
  }

  override snapshot(): Snapshot {
    return {
      kind: PIPELINE.kind,
      state: { steps: [...this.transformers, this.model], frozen: this.frozen || undefined },
    };
  }
}

/** Transformers, then a regressor. */
export class RegressorPipeline<Last extends Regressor = Regressor> extends Regressor {
  /** @internal */
  static readonly kind = "Pipeline";
  /** @internal */
  static readonly restore = restorePipeline;
  private readonly fused: Fused | undefined;

  constructor(
    readonly transformers: readonly Transformer[],
    readonly model: Last,
    private readonly frozen = false,
  ) {
    super();
    this.fused = model.isExtended || frozen ? undefined : model.fuse(transformers);
  }

  /** @internal */
  override get isFrozen(): boolean {
    return this.frozen;
  }

  override freeze(): Regressor {
    return this.frozen ? this : new RegressorPipeline(this.transformers.map(copyOf), this.model.freeze(), true);
  }

  learnRow(row: Row, y: number, weight: number, memo?: Float64Array): void {
    if (this.frozen) refuseFrozen();
    if (this.fused?.learn(row, y, weight)) return;
    this.model.learnRow(prepareAll(this.transformers, row), y, weight, memo);
    commitAll(this.transformers);
  }

  predictRow(row: Row): number {
    return (
      (this.fused?.predict(row) as number | undefined) ?? this.model.predictRow(transformAll(this.transformers, row))
    );
  }

  override intervalRow(row: Row, level: number): [low: number, high: number] | undefined {
    return this.model.intervalRow(transformAll(this.transformers, row), level);
  }

  /** @internal */
  override get flatten(): Flatten | undefined {
    return this.model.flatten;
  }

  /** @internal */
  override scoreInto(row: Row, scores: Scores): void {
    if (!this.fused?.score(row, scores)) score(this.model, transformAll(this.transformers, row), scores);
  }

  /** @internal */
  override scoreAndLearnInto(row: Row, y: number, weight: number, scores: Scores): void {
    const { fused } = this;
    if (!fused?.score(row, scores) || !fused.learn(row, y, weight)) super.scoreAndLearnInto(row, y, weight, scores);
  }

  /** @internal */
  override rowCheck(): RowCheck | undefined {
    return checkBehind(this.transformers, checkerOf(this.model));
  }

  override memoRow(row: Row): Float64Array | undefined {
    return this.model.memoRow(transformAll(this.transformers, row));
  }

  /** The last model's, and so in the units that the transformers give it. */
  override strongest(count?: number): Influence[] {
    return this.model.strongest(count);
  }

  override snapshot(): Snapshot {
    return {
      kind: PIPELINE.kind,
      state: { steps: [...this.transformers, this.model], frozen: this.frozen || undefined },
    };
  }
}

/** Transformers alone. */
export class TransformerPipeline extends Transformer {
  /** @internal */
  static readonly kind = "Pipeline";
  /** @internal */
  static readonly restore = restorePipeline;

  constructor(readonly transformers: readonly Transformer[]) {
    super();
  }

  transformRow(row: Row): void {
    transformAll(this.transformers, row);
  }

  override prepareRow(row: Row): void {
    prepareAll(this.transformers, row);
  }

  override commit(): void {
    commitAll(this.transformers);
  }

  override snapshot(): Snapshot {
    return { kind: PIPELINE.kind, state: { steps: this.transformers } };
  }
}

function join(steps: readonly unknown[], frozen = false): Model | Transformer {
  const last = steps.at(-1);
  if (last instanceof Classifier) return new ClassifierPipeline(checkStages(steps.slice(0, -1)), last, frozen);
  if (last instanceof Regressor) return new RegressorPipeline(checkStages(steps.slice(0, -1)), last, frozen);
  return new TransformerPipeline(checkStages(steps.length > 0 ? steps : [undefined]));
}

/**
 * Chains transformers and, last, a model. Learning updates each transformer, transforms the row with the new
 * statistics and then trains the model. A row that any step refuses changes none of them.
 *
 * @example
 * ```ts
 * import { LogisticRegression, Newton, OneHotEncoder, pipeline, StandardScaler } from "online-newton";
 *
 * const model = pipeline(new OneHotEncoder(), new StandardScaler(), new LogisticRegression({ optimizer: new Newton() }));
 * model.learnOne({ town: "Oslo", age: 31 }, true);
 * console.log([...model.model.weights.keys()]); // [ 'age', 'town=Oslo' ]
 * ```
 */
export function pipeline<Last extends Classifier>(...steps: [...Transformer[], Last]): ClassifierPipeline<Last>;
export function pipeline<Last extends Regressor>(...steps: [...Transformer[], Last]): RegressorPipeline<Last>;
export function pipeline(...steps: [...Transformer[], Transformer]): TransformerPipeline;
export function pipeline(...steps: (Transformer | Model)[]): Model | Transformer {
  return join(steps);
}
