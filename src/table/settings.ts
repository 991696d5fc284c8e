import { pipeline } from "../compose/pipeline.js";
import { COUNT, checkNumber, type Range, refuse } from "../core/check.js";
import { InputError } from "../core/errors.js";
import type { Model } from "../core/model.js";
import { type Phrase, phrase, setting } from "../core/phrase.js";
import type { State } from "../core/state.js";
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
import { CAPACITY } from "../models/keyed/models.js";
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

const OPTIMIZERS = { newton: Newton, sgd: SGD, adagrad: AdaGrad, adam: Adam, nesterov: NesterovMomentum };

export type OptimizerName = keyof typeof OPTIMIZERS;

export const MODEL_KINDS = ["adaptive", "boosted"] as const;

/** Waiting rows are held in memory. */
const DELAY: Range = { holds: (rows) => COUNT.holds(rows) && rows <= 1e6, words: "a whole number from 0 to 1000000" };

/** Which model learns a table. */
export interface Settings {
  /** Default: "adaptive". */
  model?: "adaptive" | "boosted";
  /** False says that the order of the rows means nothing. */
  drift?: boolean;
  /** Learn a scaled linear model with this optimizer, in place of `model`. */
  optimizer?: OptimizerName;
  lr?: number;
  eps?: number;
  forgetting?: number;
  /** The most models that a key column may make. */
  maxKeys?: number;
  /** The most classes that the target may have. Default: 100. */
  maxClasses?: number;
  /** Each label comes this many rows after its own. */
  delay?: number;
}

export const SETTINGS = [
  "model",
  "drift",
  "optimizer",
  "lr",
  "eps",
  "forgetting",
  "maxKeys",
  "maxClasses",
  "delay",
] as const;

/** The refusal of options that do not go together. */
export function conflict(message: Phrase): InputError {
  return new InputError(message, { code: "conflicting-options" });
}

/** The settings among `options`, with a default left out, so that equal settings compare and save alike. */
export function settingsOf(options: Settings): Settings {
  const settings: Settings = Object.fromEntries(SETTINGS.map((name) => [name, options[name]]));
  if (settings.model === "adaptive") settings.model = undefined;
  if (settings.drift === true) settings.drift = undefined;
  return settings;
}

/** `settingsOf`, once they have proved to go together. */
export function checkSettings(options: Settings): Settings {
  const { model, drift, optimizer, lr, eps, forgetting, maxKeys, delay } = options;
  if (model !== undefined && !MODEL_KINDS.includes(model)) refuse(setting("model"), model, MODEL_KINDS.join(" or "));
  if (drift !== undefined && typeof drift !== "boolean") refuse(setting("drift"), drift, "true or false");
  if (delay !== undefined) checkNumber(setting("delay"), delay, DELAY);
  if (optimizer !== undefined && (model !== undefined || drift === false)) {
    const other = model === undefined ? setting("drift", false) : setting("model");
    throw conflict(phrase`${setting("optimizer")} learns a plain linear model. Leave out either that or ${other}.`);
  }
  if (maxKeys !== undefined) checkNumber(setting("maxKeys"), maxKeys, CAPACITY);
  if (optimizer !== undefined && !Object.hasOwn(OPTIMIZERS, optimizer)) {
    refuse(setting("optimizer"), optimizer, `one of ${Object.keys(OPTIMIZERS).join(", ")}`);
  }
  if (lr !== undefined && optimizer === undefined) {
    throw conflict(phrase`${setting("lr")} needs ${setting("optimizer")}. The adaptive models have no learning rate.`);
  }
  if (eps !== undefined && !(optimizer === "newton" || optimizer === "adagrad" || optimizer === "adam")) {
    throw conflict(phrase`${setting("eps")} needs ${setting("optimizer", "newton")}, adagrad or adam.`);
  }
  if (forgetting !== undefined && optimizer !== "newton") {
    throw conflict(
      phrase`${setting("forgetting")} needs ${setting("optimizer", "newton")}. The adaptive models follow drift by themselves.`,
    );
  }
  return settingsOf(options);
}

export function restoreSettings(state: State): Settings {
  return checkSettings(Object.fromEntries(SETTINGS.map((name) => [name, state.raw(name) ?? undefined])));
}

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
