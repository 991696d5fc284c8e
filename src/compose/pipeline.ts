import { copyOf } from "../core/copy.js";
import type { Label } from "../core/labels.js";
import { BuiltInClassifier, BuiltInRegressor, Classifier, type Model, Regressor } from "../core/model.js";
import type { Row } from "../core/row.js";
import type { Snapshot, State } from "../core/state.js";
import { Transformer } from "../core/transformer.js";
import { checkStages, commitAll, prepareAll, staged, transformAll } from "./stages.js";

/** What `load` needs to bring back any of the three kinds of pipeline. */
export const PIPELINE = {
  kind: "Pipeline",
  restore: restorePipeline,
};

function restorePipeline(state: State): Model | Transformer {
  return join(state.children("steps"), state.has("frozen") && state.boolean("frozen"));
}

function snapshotOf({ transformers, model, isFrozen }: ClassifierPipeline | RegressorPipeline): Snapshot {
  return { kind: PIPELINE.kind, state: { steps: [...transformers, model], frozen: isFrozen || undefined } };
}

function frozenOf(pipeline: ClassifierPipeline | RegressorPipeline): unknown {
  return pipeline.isFrozen ? pipeline : join([...pipeline.transformers.map(copyOf), pipeline.model.freeze()], true);
}

/** Transformers, then a classifier. Its `strongest` are in the units that the transformers give it. */
export class ClassifierPipeline<Last extends Classifier = Classifier> extends BuiltInClassifier<
  ReturnType<Last["predictRow"]>,
  Label
> {
  /** @internal */
  static readonly kind = "Pipeline";
  /** @internal */
  static readonly restore = restorePipeline;

  constructor(
    readonly transformers: readonly Transformer[],
    readonly model: Last,
    frozen = false,
  ) {
    super(staged(transformers, model, frozen));
  }

  override freeze(): Classifier<ReturnType<Last["predictRow"]>> {
    return frozenOf(this) as Classifier<ReturnType<Last["predictRow"]>>;
  }

  override snapshot(): Snapshot {
    return snapshotOf(this);
  }
}

/** Transformers, then a regressor. Its `strongest` are in the units that the transformers give it. */
export class RegressorPipeline<Last extends Regressor = Regressor> extends BuiltInRegressor {
  /** @internal */
  static readonly kind = "Pipeline";
  /** @internal */
  static readonly restore = restorePipeline;

  constructor(
    readonly transformers: readonly Transformer[],
    readonly model: Last,
    frozen = false,
  ) {
    super(staged(transformers, model, frozen));
  }

  override freeze(): Regressor {
    return frozenOf(this) as Regressor;
  }

  override snapshot(): Snapshot {
    return snapshotOf(this);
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
