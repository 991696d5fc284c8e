/** What can be asked of a forecaster, and the shapes of its answers. */
import { checkNumber, FRACTION, refuse } from "../../core/check.js";
import { setting } from "../../core/phrase.js";
import type { RawRow } from "../../core/row.js";
import type { Estimate } from "./series.js";

/** What is forecast of one value. */
export interface ForecastValue {
  /** The median: the value is as likely to be above it as below. */
  prediction: number;
  lower: number;
  upper: number;
  /** The expected value. Means add up over steps and over series, which medians do not. */
  mean: number;
  /** One for each of the `quantiles` that were asked for, in their order. */
  quantiles?: number[];
}

/** The forecast of one step. */
export interface ForecastStep<Time extends Date | number = Date | number> extends ForecastValue {
  /** A Date if the times learned were Dates, and a number if they were numbers. */
  time: Time;
}

/** The forecast of the total of the steps from `from` to `to`, both included. */
export interface ForecastTotal<Time extends Date | number = Date | number> extends ForecastValue {
  from: Time;
  to: Time;
}

export interface ForecastOptions {
  /** The share of values that the intervals should hold. Default: 0.9. */
  level?: number | undefined;
  /** Shares such as [0.5, 0.95]. For each, the forecast gives the amount that the value stays within that often. */
  quantiles?: readonly number[] | undefined;
  /** The columns known ahead, for each coming step in turn. One that is left out is taken to be as usual. */
  future?: readonly RawRow[] | undefined;
}

/** @internal Checked options of a forecast. */
export interface Question {
  readonly level: number;
  readonly quantiles?: readonly number[] | undefined;
}

const MOST_QUANTILES = 99;

/** @internal */
export function checkQuestion({ level = 0.9, quantiles }: ForecastOptions): Question {
  checkNumber(setting("level"), level, FRACTION);
  if (quantiles !== undefined && !(Array.isArray(quantiles) && quantiles.length <= MOST_QUANTILES)) {
    refuse(setting("quantiles"), quantiles, `a list of up to ${MOST_QUANTILES} shares, such as [0.5, 0.95]`);
  }
  for (const share of quantiles ?? []) checkNumber(setting("quantiles"), share, FRACTION);
  return { level, quantiles };
}

/** @internal */
export function checkTotalSteps(name: string, steps: unknown, horizon: number): number {
  const holds = (value: number): boolean => Number.isInteger(value) && value >= 1 && value <= horizon;
  return checkNumber(setting(name), steps, { holds, words: `a whole number from 1 to the horizon, ${horizon}` });
}

/** @internal The shares of an estimate's quantiles: the interval's two, and then those that were asked for. */
export const sharesOf = ({ level, quantiles = [] }: Question): number[] => [
  (1 - level) / 2,
  Math.min((1 + level) / 2, 1 - 2 ** -53),
  ...quantiles,
];

/** @internal An estimate at `sharesOf(question)`, as it is given out. */
export function answer(estimate: Estimate, question: Question): ForecastValue {
  const [lower, upper, ...quantiles] = estimate.quantiles;
  const value = { prediction: estimate.median, lower, upper, mean: estimate.mean };
  return question.quantiles === undefined ? value : { ...value, quantiles };
}
