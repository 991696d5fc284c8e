export { BoostedClassifier, type BoostedClassifierOptions } from "./boosted-classifier.js";
export { BoostedRegressor } from "./boosted-regressor.js";
export { FrozenBoostedClassifier } from "./frozen-classifier.js";
export { FrozenBoostedRegressor } from "./frozen-regressor.js";
export type { BoostedOptions } from "./options.js";
