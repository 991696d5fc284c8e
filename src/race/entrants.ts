/** Who races. */
import { pipeline } from "../compose/pipeline.js";
import type { InputError } from "../core/errors.js";
import { Classifier, type Model, type Regressor } from "../core/model.js";
import type { Schema } from "../io/schema.js";
import { modelFor } from "../table/default-models.js";
import type { Settings } from "../table/settings.js";
import { TableModel, type TableModelOptions } from "../table/table-model.js";
import { ClassFrequencies, LastClass, LastValue, RunningMean } from "./baselines.js";
import { OneAgainstRest } from "./one-against-rest.js";
import { Recorder } from "./recorder.js";
import { Withhold } from "./unusable.js";

/**
 * `lr`, `eps` and `forgetting` are Newton's, and the other optimizers keep their defaults. `drift` and `maxClasses`
 * are for the adaptive and the boosted model. `delay` holds for all.
 */
export type RaceOptions = Pick<Settings, "lr" | "eps" | "forgetting" | "delay" | "drift" | "maxClasses">;

export interface Entrant {
  readonly learner: TableModel;
  readonly recorder: Recorder;
  /** Whether `load` knows its model. */
  readonly saveable: boolean;
  failure?: InputError;
}

function enter(options: TableModelOptions, name?: string): Entrant {
  const learner = new TableModel(options);
  return { learner, recorder: new Recorder(learner, name), saveable: typeof options.model !== "object" };
}

/** The model of a linear learner, where the usual one will not do. */
function wrapperFor(schema: Schema, settings: Settings, unusable: readonly string[]): Model | undefined {
  const binary = (): Classifier => modelFor({ ...schema, task: "binary" }, settings) as Classifier;
  const wrapper = schema.task === "multiclass" ? new OneAgainstRest(schema.classes ?? [], binary()) : undefined;
  if (unusable.length === 0) return wrapper;
  const [withhold, model] = [new Withhold(unusable), wrapper ?? modelFor(schema, settings)];
  return model instanceof Classifier ? pipeline(withhold, model) : pipeline(withhold, model as Regressor);
}

/** The learners that use the features. The linear ones do without the `unusable` columns. */
export function rivalsFor(schema: Schema, options: RaceOptions, unusable: readonly string[]): Entrant[] {
  const { delay, drift, maxClasses, ...newton } = options;
  const linear = (settings: Settings): Entrant =>
    enter({ schema, delay, ...settings, model: wrapperFor(schema, settings, unusable) });
  return [
    enter({ schema, delay, drift, maxClasses }),
    enter({ schema, delay, drift, maxClasses, model: "boosted" }),
    linear({ optimizer: "newton", ...newton }),
    linear({ optimizer: "sgd" }),
    linear({ optimizer: "adagrad" }),
    linear({ optimizer: "adam" }),
  ];
}

export function baselinesFor(schema: Schema, { delay }: RaceOptions): [constant: Entrant, lastLabel: Entrant] {
  const classes = schema.task === "binary" ? [false, true] : (schema.classes ?? []);
  const [constant, last] =
    schema.task === "regression"
      ? [new RunningMean(), new LastValue()]
      : [new ClassFrequencies(classes), new LastClass(classes)];
  return [
    enter({ schema, delay, model: constant }, "Baseline"),
    enter({ schema, delay, model: last, watch: false }, "Last label"),
  ];
}
