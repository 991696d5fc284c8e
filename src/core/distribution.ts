import { checkNumber, refuse } from "./check.js";
import { InputError } from "./errors.js";
import { phrase, type Setting } from "./phrase.js";

/** What a regressor believes of one row's target. It stays as it is when the model learns on. */
export interface Distribution {
  /** What `predictOne` gives. */
  readonly mean: number;
  /** The value that the target stays at or below with probability `p`. It is infinite where too few rows are known to tell. */
  quantile(p: number): number;
  /** The probability that the target is at most `y`. */
  cdf(y: number): number;
}

/** The central range that holds the target with probability `level`. */
export function centralRange(distribution: Distribution, level: number): [low: number, high: number] {
  return [distribution.quantile((1 - level) / 2), distribution.quantile(Math.min((1 + level) / 2, 1 - 2 ** -53))];
}

export function isDistribution(value: unknown): value is Distribution {
  return typeof (value as Distribution | undefined)?.quantile === "function";
}

/** A copy of a list of different probabilities. */
export function checkQuantiles(field: string | Setting, quantiles: unknown): number[] {
  if (!Array.isArray(quantiles) || quantiles.length === 0) refuse(field, quantiles, "a list such as [0.1, 0.5, 0.9]");
  const share = {
    holds: (p: number) => p > 0 && p < 1,
    words: "above 0 and below 1, as 0.9 is for the 90th percentile",
  };
  const seen = new Set<number>();
  for (const p of quantiles) {
    if (seen.has(p)) throw new InputError(phrase`${field} names ${p} twice.`, { code: "invalid-value" });
    seen.add(checkNumber(field, p, share));
  }
  return [...seen];
}
