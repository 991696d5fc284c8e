/** The model and the metrics that settings stand for. */
import { pipeline } from "../compose/pipeline.js";
import type { Model } from "../core/model.js";
import { phrase, setting } from "../core/phrase.js";
import type { Transformer } from "../core/transformer.js";
import { type Schema, type Task, textFields } from "../io/schema.js";
import { AveragePrecision } from "../metrics/average-precision.js";
import { Accuracy, F1, LogLoss, Precision, Recall } from "../metrics/classification.js";
import type { Metric } from "../metrics/metric.js";
import { MAE, R2, RMSE } from "../metrics/regression.js";
import { ROCAUC } from "../metrics/roc-auc.js";
import { AdaptiveClassifier, AdaptiveRegressor } from "../models/adaptive/index.js";
import { BoostedClassifier, BoostedRegressor } from "../models/boosted/index.js";
import { keyed } from "../models/keyed/keyed.js";
import { LinearRegression } from "../models/linear/linear-regression.js";
import { LogisticRegression } from "../models/linear/logistic-regression.js";
import { AdaGrad } from "../optim/ada-grad.js";
import { Adam } from "../optim/adam.js";
import { NesterovMomentum } from "../optim/nesterov-momentum.js";
import { Newton } from "../optim/newton.js";
import type { Optimizer } from "../optim/optimizer.js";
import { SGD } from "../optim/sgd.js";
import { OneHotEncoder } from "../preprocess/one-hot-encoder.js";
import { StandardScaler } from "../preprocess/standard-scaler.js";
import { conflict, type OptimizerName, type Settings } from "./settings.js";

const OPTIMIZERS = { newton: Newton, sgd: SGD, adagrad: AdaGrad, adam: Adam, nesterov: NesterovMomentum };

function optimizerFor(name: OptimizerName, { lr, eps, forgetting }: Settings): Optimizer {
  const given = Object.entries({ lr, eps, forgetting }).filter(([, value]) => value !== undefined);
  return new OPTIMIZERS[name](Object.fromEntries(given));
}

/** What a model must know of its rows before the first. */
export interface Shape {
  readonly task: Task;
  /** The fields of free text. */
  readonly text?: readonly string[];
  /** A multiclass task's classes, as far as they are known. */
  readonly classes?: readonly string[];
  readonly maxClasses?: number;
}

/** The model that needs no tuning, of the kind that the settings choose. Binary labels reach it as booleans. */
export function defaultModel({ task, text, classes, maxClasses }: Shape, { model, drift }: Settings): Model {
  const options = { text, ...(drift === false && { drift }) };
  const isBoosted = model === "boosted";
  if (task === "regression") return new (isBoosted ? BoostedRegressor : AdaptiveRegressor)(options);
  const known = { classes: task === "binary" ? [false, true] : classes, maxClasses };
  return new (isBoosted ? BoostedClassifier : AdaptiveClassifier)({ ...options, ...known });
}

function singleModel(schema: Schema, settings: Settings): Model {
  if (settings.optimizer === undefined) {
    const [task, { classes }, { maxClasses }] = [schema.task as Task, schema, settings];
    return defaultModel({ task, text: textFields(schema), classes, maxClasses }, settings);
  }
  if (schema.task === "multiclass") {
    throw conflict([
      ...phrase`The target has more than two classes, and ${setting("optimizer")} learns two classes or a number. `,
      ...phrase`Leave ${setting("optimizer")} out, or use ${setting("task", "regression")} if they are amounts.`,
    ]);
  }
  const optimizer = optimizerFor(settings.optimizer, settings);
  return schema.task === "regression"
    ? pipeline(...stagesFor(schema), new LinearRegression({ optimizer }))
    : pipeline(...stagesFor(schema), new LogisticRegression({ optimizer }));
}

function stagesFor({ numbersOnly, sparse, columns }: Schema): Transformer[] {
  // Where zeros are left out, a scaler would take every 0/1 feature for a constant.
  if (sparse && !numbersOnly) return [];
  const mayHoldWords = !numbersOnly && columns.some(({ type }) => type !== "number" && type !== "boolean");
  return mayHoldWords ? [new OneHotEncoder(), new StandardScaler()] : [new StandardScaler()];
}

export function modelFor(schema: Schema, settings: Settings): Model {
  const create = (): Model => singleModel(schema, settings);
  if (schema.by !== undefined) return keyed({ by: schema.by, create, maxKeys: settings.maxKeys });
  if (settings.maxKeys !== undefined) throw conflict(phrase`${setting("maxKeys")} needs ${setting("by")}.`);
  return create();
}

export function metricsFor({ task }: Schema): Metric[] {
  if (task === "regression") return [new RMSE(), new MAE(), new R2()];
  if (task === "multiclass") return [new LogLoss(), new Accuracy()];
  return [new LogLoss(), new F1(), new Accuracy(), new Precision(), new Recall(), new ROCAUC(), new AveragePrecision()];
}
