export { checkerOf, type LearnManyOptions, Model, type Shell } from "./base-model.js";
export { BuiltInClassifier, Classifier, ReadOnlyClassifier } from "./classifier.js";
export { type Influence, refuseFrozen } from "./engine.js";
export { BuiltInRegressor, ReadOnlyRegressor, Regressor } from "./regressor.js";
