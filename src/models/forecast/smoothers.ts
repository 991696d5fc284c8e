import { COUNT } from "../../core/check.js";
import { type Fields, number, numbers, type Stored } from "../../core/fields.js";
import { between } from "./ranges.js";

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
/** How many values it takes to know the usual error. */
const KNOWN_AFTER = 12;
/** The largest error that the slowest level takes in, in usual errors. */
const ANCHOR_PULL = 3;

/** For each smoother, how many steps of its trend a forecast `ahead` steps takes: φ + φ² + … */
export function trendReach(ahead: number, into: Float64Array = new Float64Array(SMOOTHERS)): Float64Array {
  for (let i = 0; i < SMOOTHERS; i++) {
    const φ = RULES[i][2];
    into[i] = φ === 0 || φ === 1 ? φ * ahead : (φ * (1 - φ ** ahead)) / (1 - φ);
  }
  return into;
}

/**
 * Exponential smoothing with a damped trend, at several settings side by side.
 *
 *     e = y − (l + φb)      l ← l + φb + αe      b ← φb + αβe
 *
 * @see Gardner and McKenzie (1985), Forecasting trends in time series
 */
export class Smoothers implements Stored {
  levels: Float64Array = new Float64Array(SMOOTHERS);
  trends: Float64Array = new Float64Array(SMOOTHERS);
  count = 0;
  /** The medium smoother's mean absolute error. */
  usual = 0;

  fields(): Fields<Smoothers> {
    return { levels: numbers(), trends: numbers(), count: number(COUNT), usual: number() };
  }

  reset(): void {
    this.count = 0;
    this.levels.fill(0);
    this.trends.fill(0);
  }

  update(value: number): void {
    const { levels, trends } = this;
    if (this.count > 0) this.usual += (Math.abs(value - levels[MEDIUM]) - this.usual) / Math.min(this.count, 50);
    const n = ++this.count;
    // While rows are few, the gains are those of a mean or of a fitted line, so that the first value does not linger.
    const [mean, line, slope] = [1 / n, (4 * n - 2) / (n * (n + 1)), n > 1 ? 6 / (n * (n + 1) + SLOPE_DOUBT) : 0];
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

  /** Moves the levels by a shift. In an outage the slowest stays, as the level that the series will come back to. */
  rebase(shift: number, isOutage: boolean): void {
    for (let i = 0; i < SMOOTHERS; i++) if (i !== SLOWEST || !isOutage) this.levels[i] += shift;
  }

  stretch(pivot: number, factor: number): void {
    for (let i = 0; i < SMOOTHERS; i++) {
      this.levels[i] = between(pivot, this.levels[i], factor);
      this.trends[i] *= factor;
    }
  }

  /** Takes in a second value of the latest step, which moves the levels and lets no time pass. */
  amend(value: number): void {
    for (let i = 0; i < SMOOTHERS; i++) this.levels[i] += RULES[i][0] * (value - this.levels[i]);
  }

  /** The slowest level takes large errors only in part, so it outlasts an outage. */
  private anchor(value: number): void {
    const { levels, count } = this;
    const most = count > KNOWN_AFTER ? ANCHOR_PULL * this.usual : Number.POSITIVE_INFINITY;
    const error = Math.max(-most, Math.min(most, value - levels[SLOWEST]));
    levels[SLOWEST] += Math.max(RULES[SLOWEST][0], 1 / count) * error;
  }
}
