export {
  checkerOf,
  type Influence,
  type LearnManyOptions,
  Model,
  refuseFrozen,
  score,
  scoreAndLearn,
} from "./base-model.js";
export { Classifier, FrozenClassifier, ReadOnlyClassifier } from "./classifier.js";
export { FrozenRegressor, ReadOnlyRegressor, Regressor } from "./regressor.js";
