export { Forecaster, type ForecastOptions, type ForecastStep } from "./forecaster.js";
export type { ForecasterOptions } from "./options.js";
