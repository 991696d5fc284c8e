import { copyOf } from "../../core/copy.js";
import { located, quote } from "../../core/errors.js";
import type { Model } from "../../core/model.js";
import { AdaptiveClassifier } from "../adaptive/adaptive-classifier.js";
import { AdaptiveRegressor } from "../adaptive/adaptive-regressor.js";
import { KeyedClassifier, KeyedRegressor, keyed } from "../keyed/keyed.js";
import { cannotMerge, mergeAdaptive } from "./adaptive.js";

export { cannotMerge };

type Keyed = KeyedClassifier | KeyedRegressor;

function kindOf(model: object): string {
  return Reflect.get(model.constructor, "kind") ?? model.constructor.name;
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
  for (const key of keys) {
    const holders = models.flatMap((model): Model | [] => model.get(key) ?? []);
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
  if (first instanceof KeyedClassifier || first instanceof KeyedRegressor) {
    return mergeKeyed(models as Keyed[], base as Keyed | undefined);
  }
  if (first.constructor === AdaptiveClassifier || first.constructor === AdaptiveRegressor) {
    return mergeAdaptive(models as AdaptiveRegressor[], base as AdaptiveRegressor | undefined)[0];
  }
  const reason = kindOf(first).startsWith("Boosted") ? "Trees do not add up. " : "";
  throw cannotMerge(`${reason}Only adaptive models merge, and these are of the kind ${kindOf(first)}.`);
}
