/** What must hold between the numbers of one forecast, for a series that is never negative. */
import type { Estimate } from "./series.js";

/** An estimate whose mean is at least 0, with no quantile above mean ÷ (1 − its share), by Markov's inequality. */
export function underMean({ median, mean, quantiles, none }: Estimate, shares: readonly number[]): Estimate {
  const held = (value: number, share: number): number =>
    share <= none ? 0 : Math.max(0, Math.min(value, mean / (1 - share)));
  return { median: held(median, 0.5), mean, quantiles: quantiles.map((value, k) => held(value, shares[k])), none };
}

/** A total is no less than any of its steps, and is 0 when they all are, which sales that cluster only make likelier. */
export function overSteps(total: Estimate, steps: readonly Estimate[], shares: readonly number[]): Estimate {
  const median = Math.max(total.median, ...steps.map((step) => step.median));
  const quantiles = total.quantiles.map((value, k) => Math.max(value, ...steps.map((step) => step.quantiles[k])));
  const none = steps.reduce((chance, step) => chance * step.none, 1);
  return underMean({ median, mean: total.mean, quantiles, none }, shares);
}
