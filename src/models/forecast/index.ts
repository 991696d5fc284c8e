export {
  Forecaster,
  type ForecastOptions,
  type ForecastStep,
  type ForecastTotal,
  type ForecastValue,
} from "./forecaster.js";
export type { ForecasterOptions } from "./options.js";
