export { Forecaster } from "./forecaster.js";
export type { ForecasterOptions } from "./options.js";
export type {
  ForecastOptions,
  ForecastStep,
  ForecastTotal,
  ForecastValue,
} from "./question.js";
