import type { Label } from "../core/labels.js";
import type { Influence } from "../core/model.js";
import type { Schema } from "../io/schema.js";
import { featureName, textFieldOf } from "./names.js";
import type { LearnerResult } from "./results.js";

export const STRONGEST = 8;

/**
 * Features as a page shows them. One weight cannot speak for all of a column's categories or a date's parts, nor for
 * a column that `trees` have split, so there it is 0.
 */
export function shownFeatures(
  influences: readonly Influence[],
  schema: Schema,
  trees: boolean,
  nameOf: (label: Label) => string,
): LearnerResult["strongest"] {
  return influences.map(({ feature, label, weight, strength }) => {
    const type = schema.columns.find(({ name }) => name === feature)?.type;
    const varies = type === "category" || type === "date" || (trees && textFieldOf(feature, schema) === undefined);
    return {
      feature: featureName(feature, schema) + (label === undefined || varies ? "" : ` → ${nameOf(label)}`),
      weight: varies ? 0 : weight,
      strength,
    };
  });
}
