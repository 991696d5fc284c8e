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
