import type { Migration } from "../migrate.js";
import { adaptiveClassifier, adaptiveRegressor } from "./adaptive.js";

/** What turns a kind's version 1 state into version 2. A kind that is not here has kept its state. */
export function fromVersion1(): Readonly<Record<string, Migration>> {
  return { AdaptiveClassifier: adaptiveClassifier, AdaptiveRegressor: adaptiveRegressor };
}
