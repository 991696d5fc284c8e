/** What a filter believes before any data, as variances in units of the noise's. */
export interface Prior {
  /** Of the effect of one deviation of a number, of the intercept, and of a weight in the tail. */
  readonly weight: number;
  readonly intercept: number;
  readonly tail: number;
  /** Of a weight's and the intercept's change from one row to the next. */
  readonly drift: number;
  readonly interceptDrift: number;
}

/** For log-odds: a steady stream, slow drift, and fast drift. */
export const CLASS_PRIORS: readonly Prior[] = [
  { weight: 0.3, intercept: 10, tail: 1, drift: 0, interceptDrift: 0 },
  { weight: 3, intercept: 10, tail: 3, drift: 1e-4, interceptDrift: 0.01 },
  { weight: 1, intercept: 10, tail: 1, drift: 1e-3, interceptDrift: 1 },
];

/** For a quantity: a steady stream, slow drift, and a level that follows the last target. */
export const QUANTITY_PRIORS: readonly Prior[] = [
  { weight: 0.1, intercept: 1e6, tail: 0.3, drift: 0, interceptDrift: 0 },
  { weight: 1, intercept: 1e6, tail: 1, drift: 1e-4, interceptDrift: 0.01 },
  { weight: 1, intercept: 1e6, tail: 1, drift: 0, interceptDrift: 100 },
];
