export type { AdaptiveOptions } from "../../features/options.js";
export { AdaptiveClassifier, type AdaptiveClassifierOptions } from "./adaptive-classifier.js";
export { AdaptiveRegressor } from "./adaptive-regressor.js";
export type { Explanation } from "./explain.js";
