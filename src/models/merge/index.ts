import { copyOf } from "../../core/copy.js";
import { located, quote } from "../../core/errors.js";
import type { Model } from "../../core/model.js";
import type { Learner } from "../../learner/learner.js";
import { marked } from "../../learner/lineage.js";
import { AdaptiveClassifier } from "../adaptive/adaptive-classifier.js";
import { AdaptiveRegressor } from "../adaptive/adaptive-regressor.js";
import { KeyedClassifier, KeyedRegressor, keyed } from "../keyed/keyed.js";
import { cannotMerge, mergeAdaptive } from "./adaptive.js";

export { cannotMerge };

type Keyed = KeyedClassifier | KeyedRegressor;

function kindOf(model: object): string {
  return Reflect.get(model.constructor, "kind") ?? model.constructor.name;
}

function isKeyed(model: Model): model is Keyed {
  return model instanceof KeyedClassifier || model instanceof KeyedRegressor;
}

function learnersOf(model: Model): Learner[] {
  if (isKeyed(model)) return [...model.keys()].flatMap((key) => learnersOf(model.get(key) as Model));
  return [(model as AdaptiveRegressor).core.predictor];
}

/** Of a model that can be merged. */
export function learnedRows(model: Model): number {
  return learnersOf(model).reduce((sum, { encoder }) => sum + encoder.rows, 0);
}

/** A key with few rows may be the same in two models by chance, so a copy is known by all its keys together. */
function withoutCopies(models: readonly Keyed[]): Keyed[] {
  const stateOf = (model: Keyed): string => {
    return JSON.stringify([
      [...model.keys()],
      learnersOf(model).map(({ encoder, arena }) => marked([], encoder.rows, arena.m)),
    ]);
  };
  return [...new Map(models.map((model) => [stateOf(model), model])).values()];
}

function mergeKeyed(models: readonly Keyed[], base: Keyed | undefined): Keyed {
  const [{ by }] = models;
  const other = [...models, ...(base ? [base] : [])].find((model) => model.by !== by);
  if (other) throw cannotMerge(`One is keyed by ${quote(by)} and another by ${quote(other.by)}.`);
  const blanks = models.map(({ router }) => router.models.blank);
  const empty = copyOf(blanks[0]);
  // Refuses a kind that cannot merge, even where there is no key.
  mergeModels(blanks);
  const keys = new Set(models.flatMap((model) => [...model.keys()]));
  const maxKeys = Math.max(keys.size, ...models.map(({ router }) => router.models.maxKeys));
  const merged = keyed({ by, maxKeys, create: () => copyOf(empty) });
  const distinct = withoutCopies(models);
  for (const key of keys) {
    const holders = distinct.flatMap((model): Model | [] => model.get(key) ?? []);
    try {
      merged.router.models.byKey.set(key, mergeModels(holders, base?.get(key) ?? empty) as never);
    } catch (error) {
      throw located(error, `Key ${quote(key)}`);
    }
  }
  return merged;
}

/** Adaptive models of one kind, or keyed models of them. */
export function mergeModels(models: readonly Model[], base?: Model): Model {
  const [first] = models;
  const all = base ? [...models, base] : models;
  if (all.some(({ isFrozen }) => isFrozen)) {
    throw cannotMerge("A frozen model does not keep how sure it is. Merge the live ones, and freeze the result.");
  }
  const other = all.find((model) => model.constructor !== first.constructor);
  if (other) throw cannotMerge(`They are of two kinds, ${kindOf(first)} and ${kindOf(other)}.`);
  if (isKeyed(first)) return mergeKeyed(models as Keyed[], base as Keyed | undefined);
  if (first.constructor === AdaptiveClassifier || first.constructor === AdaptiveRegressor) {
    return mergeAdaptive(models as AdaptiveRegressor[], base as AdaptiveRegressor | undefined);
  }
  const reason = kindOf(first).startsWith("Boosted") ? "Trees do not add up. " : "";
  throw cannotMerge(`${reason}Only adaptive models merge, and these are of the kind ${kindOf(first)}.`);
}
