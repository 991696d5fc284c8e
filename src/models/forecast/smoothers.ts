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
const SLOPE_DOUBT = 30;
/** How many usual errors make a shift of the level, and how many values it takes to know the usual error. */
const SHIFT = 7;
const SHIFT_AFTER = 12;
/** The largest error that the slowest level takes in, in usual errors. */
const ANCHOR_PULL = 3;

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
  private sinceShift = 0;
  /** The medium smoother's mean absolute error, and its last one if that was far larger. */
  private usual = 0;
  private leap = 0;

  learned(): readonly string[] {
    return ["levels", "trends", "count", "sinceShift", "usual", "leap"];
  }

  reset(): void {
    this.count = 0;
    this.sinceShift = 0;
    this.leap = 0;
    this.levels.fill(0);
    this.trends.fill(0);
  }

  update(value: number): void {
    const { levels, trends } = this;
    const { leap } = this;
    if (this.hasShifted(value - levels[MEDIUM])) {
      // The leap was no trend, and the levels start again.
      for (let i = 0; i < SMOOTHERS; i++) trends[i] -= RULES[i][0] * RULES[i][1] * RULES[i][2] * leap;
      levels.fill(value, 0, SLOWEST).fill(value, SLOWEST + 1);
      this.sinceShift = 1;
      return;
    }
    const n = ++this.count;
    // While rows are few, the gains are those of a mean or of a fitted line, so that the first value does not linger.
    const [mean, line, slope] = [
      1 / ++this.sinceShift,
      (4 * n - 2) / (n * (n + 1)),
      n > 1 ? 6 / (n * (n + 1) + SLOPE_DOUBT) : 0,
    ];
    this.anchor(value);
    for (let i = 0; i < SMOOTHERS; i++) {
      if (i === SLOWEST) continue;
      const rule = RULES[i];
      const trend = rule[2] * trends[i];
      const error = value - levels[i] - trend;
      levels[i] += trend + Math.max(rule[0], mean, rule[1] > 0 ? line : 0) * error;
      if (rule[1] > 0 && n > 1) trends[i] = trend + Math.max(rule[0] * rule[1], slope, rule[0] ** 2 / (n + 2)) * error;
    }
  }

  /** The slowest level follows no shift and takes large errors only in part, so it outlasts an outage. */
  private anchor(value: number): void {
    const { levels, count } = this;
    const most = count > SHIFT_AFTER ? ANCHOR_PULL * this.usual : Number.POSITIVE_INFINITY;
    const error = Math.max(-most, Math.min(most, value - levels[SLOWEST]));
    levels[SLOWEST] += Math.max(RULES[SLOWEST][0], 1 / count) * error;
  }

  /** Whether this error and the last are both far out, on the same side: the series has moved to another level. */
  private hasShifted(error: number): boolean {
    const { count, leap } = this;
    if (count === 0) return false;
    const isFar = count >= SHIFT_AFTER && Math.abs(error) > SHIFT * this.usual;
    this.leap = isFar && leap === 0 ? error : 0;
    if (this.leap === 0) this.usual += (Math.abs(error) - this.usual) / Math.min(count, 50);
    return isFar && error * leap > 0;
  }
}
