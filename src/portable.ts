export {
  type ClassifierPipeline,
  pipeline,
  type RegressorPipeline,
  type TransformerPipeline,
} from "./compose/pipeline.js";
export type { Distribution } from "./core/distribution.js";
export { InputError } from "./core/errors.js";
export type { Label } from "./core/labels.js";
export { Classifier, type Influence, type Model, Regressor } from "./core/model.js";
export type { Pending } from "./core/pending.js";
export type { Features, Row, Value } from "./core/row.js";
export type { Restorable, Saveable, Snapshot, State } from "./core/state.js";
export { Transformer } from "./core/transformer.js";
export type { Example } from "./evaluate/examples.js";
export {
  type Checkpoint,
  iterProgressiveValScore,
  iterProgressiveValScoreAsync,
  progressiveValScore,
  progressiveValScoreAsync,
} from "./evaluate/progressive.js";
export { activeKernel } from "./kernel/block.js";
export { shermanMorrison } from "./kernel/sherman-morrison.js";
export { AveragePrecision } from "./metrics/average-precision.js";
export { Accuracy, F1, LogLoss, Precision, Recall } from "./metrics/classification.js";
export { Metric, type Prediction } from "./metrics/metric.js";
export { Coverage, Pinball } from "./metrics/quantiles.js";
export { MAE, R2, RMSE } from "./metrics/regression.js";
export { ROCAUC } from "./metrics/roc-auc.js";
export { Rolling } from "./metrics/rolling.js";
export * from "./models/adaptive/index.js";
export * from "./models/bandit/index.js";
export * from "./models/boosted/index.js";
export * from "./models/forecast/index.js";
export * from "./models/keyed/index.js";
export {
  CompactAdaptiveClassifier,
  CompactAdaptiveRegressor,
  CompactBoostedClassifier,
  CompactBoostedRegressor,
} from "./models/learned/compact.js";
export { FrozenLinearRegression, FrozenLogisticRegression } from "./models/linear/frozen.js";
export { LinearRegression } from "./models/linear/linear-regression.js";
export { LogisticRegression } from "./models/linear/logistic-regression.js";
export * from "./models/off-policy/index.js";
export * from "./optim/index.js";
export { OneHotEncoder } from "./preprocess/one-hot-encoder.js";
export { StandardScaler } from "./preprocess/standard-scaler.js";
export { load } from "./snapshot/load.js";
export { loadFrozen } from "./snapshot/load-frozen.js";
export { save } from "./snapshot/save.js";
export type { ColumnChange, ColumnWatch } from "./table/column-watch.js";
export { merge } from "./table/merge.js";
export type { Forecast } from "./table/prediction.js";
export type { Outlook } from "./table/results.js";
export { type Summary, summarize } from "./table/summary.js";
export { TableModel } from "./table/table-model.js";
