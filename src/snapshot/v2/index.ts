import type { Fields, Migration } from "../migrate.js";
import { banditFromVersion2 } from "./bandit.js";
import { boostedFromVersion2 } from "./boosted.js";
import { withColumnOrders } from "./column-profile.js";
import { forecasterFromVersion2, tableForecasterFromVersion2 } from "./forecast.js";
import { frozenBoostedFromVersion2 } from "./forests.js";
import { adaptiveClassifierFromVersion2, adaptiveRegressorFromVersion2 } from "./learner.js";
import { frozenAdaptiveFromVersion2 } from "./rule.js";

/** An old memo holds forecasts of parts that are gone. An empty one has its label judge nothing. */
function pendingFromVersion2(state: Fields): Fields {
  return state.memo instanceof Float64Array ? { ...state, memo: new Float64Array(0) } : state;
}

/** What turns a kind's version 2 state into version 3. A kind that is not here has kept its state. */
export function fromVersion2(): Readonly<Record<string, Migration>> {
  return {
    AdaptiveClassifier: adaptiveClassifierFromVersion2,
    AdaptiveRegressor: adaptiveRegressorFromVersion2,
    Bandit: banditFromVersion2,
    BoostedClassifier: boostedFromVersion2,
    BoostedRegressor: boostedFromVersion2,
    Forecaster: forecasterFromVersion2,
    FrozenAdaptiveClassifier: frozenAdaptiveFromVersion2,
    FrozenAdaptiveRegressor: frozenAdaptiveFromVersion2,
    FrozenBoostedClassifier: frozenBoostedFromVersion2,
    FrozenBoostedRegressor: frozenBoostedFromVersion2,
    TableForecaster: tableForecasterFromVersion2,
    TableModel: withColumnOrders,
    Pending: pendingFromVersion2,
  };
}
