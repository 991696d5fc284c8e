export type { AdaptiveOptions } from "../../features/options.js";
export type { Explanation } from "../../filter/linear-score.js";
export { AdaptiveClassifier, type AdaptiveClassifierOptions } from "./adaptive-classifier.js";
export { AdaptiveRegressor } from "./adaptive-regressor.js";
export { FrozenAdaptiveClassifier } from "./frozen-classifier.js";
export { FrozenAdaptiveRegressor } from "./frozen-regressor.js";
