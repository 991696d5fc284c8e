import { copyOf } from "../../core/copy.js";
import { InputError, quote } from "../../core/errors.js";
import { type Phrase, phrase } from "../../core/phrase.js";
import { isNumber } from "../../features/dense.js";
import type { AdaptiveOptions } from "../../features/options.js";
import { AdaptiveClassifier } from "../adaptive/adaptive-classifier.js";
import { AdaptiveRegressor } from "../adaptive/adaptive-regressor.js";
import { descends } from "./history.js";
import { mergeLearners } from "./learners.js";
import { Source } from "./source.js";

type Adaptive = AdaptiveClassifier | AdaptiveRegressor;

export function cannotMerge(reason: string | Phrase): InputError {
  return new InputError(phrase`The models cannot be merged. ${reason}`, { code: "cannot-merge" });
}

/** The options that have room for all, if no field means different things to two of them. */
function commonOptions(models: readonly Adaptive[]): AdaptiveOptions {
  const encoders = models.map(({ core }) => core.predictor.encoder);
  const all = encoders.map(({ options }) => options);
  const [text, categorical] = [all.flatMap((one) => one.text), all.flatMap((one) => one.categorical)];
  for (const feature of encoders.flatMap(({ dense }) => dense.features)) {
    const { field } = feature;
    if (!text.includes(field) && !(isNumber(feature) && categorical.includes(field))) continue;
    const kinds = `${text.includes(field) ? "text" : "a category"} to one and ${isNumber(feature) ? "a number" : "a category"}`;
    throw cannotMerge(`The feature ${quote(field)} is ${kinds} to another.`);
  }
  const [maxDense, maxTail] = [Math.max(...all.map((one) => one.maxDense)), Math.max(...all.map((one) => one.maxTail))];
  return { drift: all.some(({ drift }) => drift), text, categorical, maxDense, maxTail };
}

function blankFor(models: readonly Adaptive[]): Adaptive {
  const known = models.flatMap((model) => (model instanceof AdaptiveClassifier ? model.known : []));
  if (known.length === 0) return new AdaptiveRegressor(commonOptions(models));
  const merged = new AdaptiveClassifier({
    ...commonOptions(models),
    maxClasses: Math.max(...known.map(({ limit }) => limit)),
  });
  for (const { labels, presumed } of known) {
    for (const [i, label] of labels.entries()) if (i !== presumed) merged.core.admit(label);
  }
  return merged;
}

/** A classifier that lacks some of the merged one's classes is read from a copy that has been told of them. */
function sourceOf(model: Adaptive, merged: Adaptive): Source {
  if (
    !(model instanceof AdaptiveClassifier && merged instanceof AdaptiveClassifier) ||
    merged.known.labels.length < 2
  ) {
    return new Source(model.core.predictor);
  }
  const { labels, scores, limit } = merged.known;
  const lacking = labels.filter((label) => model.known.find(label) < 0);
  const whole = lacking.length > 0 ? copyOf(model) : model;
  if (whole !== model) whole.known.limit = limit;
  for (const label of whole !== model ? labels : []) whole.core.admit(label);
  const own = labels.slice(-scores).map((label) => whole.known.scoreOf(label));
  return new Source(whole.core.predictor, own, scores > 1 ? lacking.map((label) => merged.known.find(label)) : []);
}

/** Models of one kind. */
export function mergeAdaptive(models: readonly Adaptive[], base: Adaptive | undefined): Adaptive {
  const merged = blankFor(base ? [base, ...models] : models);
  const sources = models.map((model) => sourceOf(model, merged));
  const start = base && base.core.predictor.encoder.rows > 0 ? sourceOf(base, merged) : undefined;
  if (start && !sources.every((source) => descends(source, start))) {
    throw cannotMerge(
      "One of them did not start from the base. Give the model that they were all copied from, or no base.",
    );
  }
  mergeLearners(merged.core.predictor, sources, start);
  return merged;
}
