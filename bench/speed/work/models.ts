import {
  AdaptiveClassifier,
  AdaptiveRegressor,
  LogisticRegression,
  type Model,
  Newton,
  pipeline,
  StandardScaler,
} from "online-newton";

export const MODELS = {
  newton: () => pipeline(new StandardScaler(), new LogisticRegression({ optimizer: new Newton() })),
  classifier: () => new AdaptiveClassifier(),
  regressor: () => new AdaptiveRegressor(),
} satisfies Record<string, () => Model>;

export type ModelName = keyof typeof MODELS;
