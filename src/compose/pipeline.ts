import { copyOf } from "../core/copy.js";
import { type Classifier, Model, type Regressor, type Shell } from "../core/model.js";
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

/** Transformers, then a classifier. Its `strongest` are in the units that the transformers give it. */
export interface ClassifierPipeline<Last extends Classifier = Classifier>
  extends Classifier<ReturnType<Last["predictRow"]>> {
  readonly transformers: readonly Transformer[];
  readonly model: Last;
}

/** Transformers, then a regressor. Its `strongest` are in the units that the transformers give it. */
export interface RegressorPipeline<Last extends Regressor = Regressor> extends Regressor {
  readonly transformers: readonly Transformer[];
  readonly model: Last;
}

type PipelineClass = new (transformers: readonly Transformer[], model: Model, frozen: boolean) => Model;

/** A pipeline extends the shell of its model's kind. It is not named here, so that a bundle holds only the kind it uses. */
const classes = /* @__PURE__ */ new Map<Shell, PipelineClass>();

function pipelineClass(shell: Shell): PipelineClass {
  class Pipeline extends shell {
    static readonly kind = PIPELINE.kind;
    static readonly restore = restorePipeline;

    constructor(
      readonly transformers: readonly Transformer[],
      readonly model: Model,
      frozen: boolean,
    ) {
      super(staged(transformers, model, frozen));
    }

    override freeze(): Model {
      return this.isFrozen ? this : (join([...this.transformers.map(copyOf), this.model.freeze()], true) as Model);
    }

    override snapshot(): Snapshot {
      const steps = [...this.transformers, this.model];
      return { kind: PIPELINE.kind, state: { steps, frozen: this.isFrozen || undefined } };
    }
  }
  classes.set(shell, Pipeline);
  return Pipeline;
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
  if (!(last instanceof Model)) return new TransformerPipeline(checkStages(steps.length > 0 ? steps : [undefined]));
  const Pipeline = classes.get(last.shell) ?? pipelineClass(last.shell);
  return new Pipeline(checkStages(steps.slice(0, -1)), last, frozen);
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
