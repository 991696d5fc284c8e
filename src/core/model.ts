export { type Influence, Model, refuseFrozen, score, scoreAndLearn } from "./base-model.js";
export { Classifier, FrozenClassifier, ReadOnlyClassifier } from "./classifier.js";
export { FrozenRegressor, ReadOnlyRegressor, Regressor } from "./regressor.js";
