export type { AdaptiveOptions } from "../../features/options.js";
export type { Explanation } from "../../learner/linear-score.js";
export type { AdaptiveClassifierOptions } from "../learned/live.js";
export { AdaptiveClassifier } from "./adaptive-classifier.js";
export { AdaptiveRegressor } from "./adaptive-regressor.js";
export { FrozenAdaptiveClassifier } from "./frozen-classifier.js";
export { FrozenAdaptiveRegressor } from "./frozen-regressor.js";
