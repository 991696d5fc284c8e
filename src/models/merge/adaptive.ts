import { copyOf } from "../../core/copy.js";
import { InputError, quote } from "../../core/errors.js";
import { type Phrase, phrase } from "../../core/phrase.js";
import type { AdaptiveOptions } from "../../features/options.js";
import type { Ensemble } from "../../filter/ensemble.js";
import { AdaptiveClassifier } from "../adaptive/adaptive-classifier.js";
import { AdaptiveRegressor } from "../adaptive/adaptive-regressor.js";
import { centreIntercepts } from "../adaptive/class-scores.js";
import { meanOver, mergeEnsembles } from "./ensembles.js";
import { Source } from "./source.js";

export function cannotMerge(reason: string | Phrase): InputError {
  return new InputError(phrase`The models cannot be merged. ${reason}`, { code: "cannot-merge" });
}

/** The options that have room for all, if no field means different things to two of them. */
function commonOptions(ensembles: readonly Ensemble[]): AdaptiveOptions {
  const all = ensembles.map(({ encoder }) => encoder.options);
  const [text, categorical] = [all.flatMap((one) => one.text), all.flatMap((one) => one.categorical)];
  for (const { field, category, lacks } of ensembles.flatMap(({ encoder }) => encoder.dense.columns)) {
    if (lacks !== undefined || !(text.includes(field) || (category === undefined && categorical.includes(field))))
      continue;
    const kinds = `${text.includes(field) ? "text" : "a category"} to one and ${category === undefined ? "a number" : "a category"}`;
    throw cannotMerge(`The feature ${quote(field)} is ${kinds} to another.`);
  }
  const most = (option: "maxDense" | "maxTail"): number => Math.max(...all.map((one) => one[option]));
  return {
    drift: all.some(({ drift }) => drift),
    text,
    categorical,
    maxDense: most("maxDense"),
    maxTail: most("maxTail"),
  };
}

/** The one that has learned most comes first, and lends the merged model what cannot be added up. */
function byRows<Model extends { ensemble: Ensemble }>(models: readonly Model[]): Model[] {
  return models.toSorted((a, b) => b.ensemble.encoder.rows - a.ensemble.encoder.rows);
}

function grownFrom(base: Source, sources: Source[]): Source[] {
  for (const source of sources) {
    if (source.rows >= 0 && [...base.slots.keys()].every((key) => source.slots.has(key))) continue;
    throw cannotMerge("One of them did not start from the base, which has rows or features that it lacks.");
  }
  return sources;
}

export function mergeClassifiers(
  given: readonly AdaptiveClassifier[],
  base = new AdaptiveClassifier(),
): AdaptiveClassifier {
  const models = byRows(given);
  const maxClasses = Math.max(...models.map(({ known }) => known.limit));
  const merged = new AdaptiveClassifier({ ...commonOptions(models.map(({ ensemble }) => ensemble)), maxClasses });
  for (const { known } of [base, ...models]) {
    for (const [i, label] of known.labels.entries()) if (i !== known.presumed) merged.admit(label);
  }
  const { labels, scores } = merged.known;
  const sourceOf = (model: AdaptiveClassifier, from?: Source): Source => {
    const lacking = labels.filter((label) => model.known.find(label) < 0);
    const whole = lacking.length > 0 ? copyOf(model) : model;
    if (whole !== model) whole.known.limit = maxClasses;
    for (const label of lacking.length > 0 ? labels : []) whole.admit(label);
    const own = labels.slice(labels.length - scores).map((label) => whole.known.scoreOf(label));
    const unmet = scores > 1 ? lacking.map((label) => merged.known.find(label)) : [];
    return new Source(whole.ensemble, labels.length > 1 ? own : [[0, 1]], from, unmet);
  };
  const start = sourceOf(base);
  const sources = models.map((model) => sourceOf(model, start));
  mergeEnsembles(merged.ensemble, start, grownFrom(start, sources));
  if (scores > 1) centreIntercepts(merged.ensemble);
  return merged;
}

export function mergeRegressors(
  given: readonly AdaptiveRegressor[],
  base = new AdaptiveRegressor(),
): AdaptiveRegressor {
  const models = byRows(given);
  const merged = new AdaptiveRegressor(commonOptions(models.map(({ ensemble }) => ensemble)));
  const sourceOf = (model: AdaptiveRegressor, from?: Source): Source => new Source(model.ensemble, [[0, 1]], from);
  const start = sourceOf(base.ensemble.encoder.rows > 0 ? base : levelled(models[0]));
  const sources = models.map((model) => sourceOf(model, start));
  const translations = mergeEnsembles(merged.ensemble, start, grownFrom(start, sources));
  // Where the models disagree, the merged one errs by so much more on each one's rows.
  const variance = meanOver(sources, (source, i) => {
    return models[i].frozenError ** 2 + source.distance(translations[i].ownWeights(merged.ensemble.filters[0].weights));
  });
  // One whose target never varied knows no shape of errors, and would give intervals of no width.
  merged.succeed(models.find(({ frozenError }) => frozenError > 0) ?? models[0], Math.sqrt(variance));
  return merged;
}

/** A regressor's prior has no level of its own, and takes that of the first target. */
function levelled({ ensemble }: AdaptiveRegressor): AdaptiveRegressor {
  const blank = new AdaptiveRegressor();
  blank.ensemble.filters[0].weights[0] = ensemble.filters[0].weights[0];
  return blank;
}
