import { PIPELINE } from "../compose/pipeline.js";
import { ReadOnlyClassifier, ReadOnlyRegressor } from "../core/model.js";
import { PENDING } from "../core/pending.js";
import type { Restorable } from "../core/state.js";
import { AveragePrecision } from "../metrics/average-precision.js";
import { Accuracy, F1, LogLoss, Precision, Recall } from "../metrics/classification.js";
import { Coverage, Pinball } from "../metrics/quantiles.js";
import { MAE, R2, RMSE } from "../metrics/regression.js";
import { ROCAUC } from "../metrics/roc-auc.js";
import { Rolling } from "../metrics/rolling.js";
import {
  AdaptiveClassifier,
  AdaptiveRegressor,
  FrozenAdaptiveClassifier,
  FrozenAdaptiveRegressor,
} from "../models/adaptive/index.js";
import { Bandit, Choice } from "../models/bandit/index.js";
import {
  BoostedClassifier,
  BoostedRegressor,
  FrozenBoostedClassifier,
  FrozenBoostedRegressor,
} from "../models/boosted/index.js";
import { Forecaster } from "../models/forecast/index.js";
import { JoinEntry } from "../models/keyed/entry.js";
import { LabelJoin } from "../models/keyed/join.js";
import { KeyedClassifier, KeyedRegressor } from "../models/keyed/keyed.js";
import { FrozenLinearRegression, FrozenLogisticRegression } from "../models/linear/frozen.js";
import { LinearRegression } from "../models/linear/linear-regression.js";
import { LogisticRegression } from "../models/linear/logistic-regression.js";
import { AdaGrad } from "../optim/ada-grad.js";
import { Adam } from "../optim/adam.js";
import { CurvatureMatrix } from "../optim/curvature-matrix.js";
import { Ball } from "../optim/domains/ball.js";
import { Box } from "../optim/domains/box.js";
import { Simplex } from "../optim/domains/simplex.js";
import { Absolute, Hinge, Huber, Log, Poisson, Quantile, Squared } from "../optim/losses.js";
import { NesterovMomentum } from "../optim/nesterov-momentum.js";
import { Newton } from "../optim/newton.js";
import { Constant, InverseScaling, Optimal } from "../optim/schedulers.js";
import { SGD } from "../optim/sgd.js";
import { OneHotEncoder } from "../preprocess/one-hot-encoder.js";
import { StandardScaler } from "../preprocess/standard-scaler.js";
import { TableForecaster } from "../table/series/table-forecaster.js";
import { TableModel } from "../table/table-model.js";

/** Everything that `load` knows by itself. A function, so that a bundle without `load` keeps none of it. */
export function builtInClasses(): Restorable[] {
  return [
    ...[AdaptiveClassifier, AdaptiveRegressor, LinearRegression, LogisticRegression, PENDING],
    ...[KeyedClassifier, KeyedRegressor, LabelJoin, JoinEntry],
    ...[ReadOnlyClassifier, ReadOnlyRegressor, FrozenLinearRegression, FrozenLogisticRegression],
    ...[Forecaster, TableForecaster],
    ...[FrozenAdaptiveClassifier, FrozenAdaptiveRegressor],
    ...[BoostedClassifier, BoostedRegressor, FrozenBoostedClassifier, FrozenBoostedRegressor],
    TableModel,
    ...[Bandit, Choice],
    ...[PIPELINE, OneHotEncoder, StandardScaler],
    ...[Newton, SGD, AdaGrad, Adam, NesterovMomentum],
    ...[Ball, Box, Simplex, CurvatureMatrix],
    ...[Constant, InverseScaling, Optimal],
    ...[Log, Hinge, Squared, Absolute, Huber, Quantile, Poisson],
    ...[Accuracy, Precision, Recall, F1, LogLoss, ROCAUC, AveragePrecision, MAE, RMSE, R2, Rolling],
    ...[Pinball, Coverage],
  ];
}
