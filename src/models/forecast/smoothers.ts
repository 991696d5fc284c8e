import type { Part } from "./memory.js";

/** Each smoother's α, β and φ, from the naive forecast to a long mean, and from a quick trend to a steady drift. */
const RULES: readonly (readonly [level: number, trend: number, damping: number])[] = [
  [1, 0, 0],
  [0.5, 0, 0],
  [0.2, 0, 0],
  [0.06, 0, 0],
  [0.01, 0, 0],
  [0.9, 0.4, 0.85],
  [1, 0.02, 1],
  [0.45, 0.03, 0.99],
  [0.1, 0.02, 1],
  [0.8, 0.15, 0.98],
];

export const SMOOTHERS = 10;
export const NAIVE = 0;
export const MEDIUM = 2;
export const SLOW = 3;
export const SLOWEST = 4;

/** Holds back the slope of the first few values, which is mostly noise or season. */
const SLOPE_DOUBT = 60;

/** For each smoother, how many steps of its trend a forecast `ahead` steps takes: φ + φ² + … */
export function trendReach(ahead: number): Float64Array {
  return Float64Array.from(RULES, ([, , φ]) => (φ === 1 ? ahead : (φ * (1 - φ ** ahead)) / (1 - φ)));
}

/**
 * Exponential smoothing with a damped trend, at several settings side by side.
 *
 *     e = y − (l + φb)      l ← l + φb + αe      b ← φb + αβe
 *
 * @see Gardner and McKenzie (1985), Forecasting trends in time series
 */
export class Smoothers implements Part {
  readonly levels: Float64Array = new Float64Array(SMOOTHERS);
  readonly trends: Float64Array = new Float64Array(SMOOTHERS);
  private count = 0;

  learned(): readonly string[] {
    return ["levels", "trends", "count"];
  }

  reset(): void {
    this.count = 0;
    this.levels.fill(0);
    this.trends.fill(0);
  }

  update(value: number): void {
    const { levels, trends } = this;
    const n = ++this.count;
    // While rows are few, the gains are those of a mean or of a fitted line, so that the first value does not linger.
    const [mean, line, slope] = [1 / n, (4 * n - 2) / (n * (n + 1)), n > 1 ? 6 / (n * (n + 1) + SLOPE_DOUBT) : 0];
    for (let i = 0; i < SMOOTHERS; i++) {
      const rule = RULES[i];
      const trend = rule[2] * trends[i];
      const error = value - levels[i] - trend;
      levels[i] += trend + Math.max(rule[0], rule[1] > 0 ? line : mean) * error;
      if (rule[1] > 0 && n > 1) trends[i] = trend + Math.max(rule[0] * rule[1], slope, rule[0] ** 2 / (n + 2)) * error;
    }
  }
}
