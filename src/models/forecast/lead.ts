import { Blend } from "./blend.js";
import type { Part } from "./memory.js";
import type { Panel } from "./panel.js";
import { Ridge } from "./ridge.js";
import { trendReach } from "./smoothers.js";
import { Spread } from "./spread.js";

/** None, half or all of the regression's correction compete, and the regression has to earn its place. */
const SHARES = 3;
/** How much worse each share is taken to be at first, and after how many errors that has halved. */
const HANDICAPS = [0, 0.3, 0.8];
const HANDICAP_FADES = 50;
/** The shares' errors are much alike, so a small difference between them says more than between simple forecasts. */
const SIMPLE_SHARPNESS = 3;
const SHARE_SHARPNESS = 8;
/** How many independent errors the prior standings are worth. On short series an average beats the leader. */
const SIMPLE_PRIOR = 25;
const SHARE_PRIOR = 10;
/** The variance of a signal's weight at first, and the share of that by which it drifts in a step. */
const WEIGHT_PRIOR = 0.1;
const WEIGHT_DRIFT = 1e-5;

/** Where things stand in a waiting forecast's record. The signals follow the simple forecasts. */
const TARGET = 0;
const FINAL = 1;
const SCALE = 2;
const BY_SHARE = 3;
const SIMPLE = 6;

/** What is learned for one lead time: a blend of the simple forecasts, a correction of it, and the errors' spread. */
export class Lead implements Part {
  readonly reach: Float64Array;
  readonly blend: Blend;
  readonly ridge: Ridge = new Ridge(WEIGHT_PRIOR, WEIGHT_DRIFT);
  readonly spread: Spread;
  /** The expected size of an error, whatever its phase. */
  size = 0;
  private readonly shares: Blend;
  private readonly sharePrior: Float64Array = new Float64Array(SHARES);
  /** The forecasts that wait for their values, by their target step. */
  private readonly waiting: Float64Array;
  private readonly width: number;

  constructor(
    readonly ahead: number,
    private readonly panel: Panel,
    period: number,
  ) {
    this.reach = trendReach(ahead);
    this.blend = new Blend(panel.forecasts, ahead, SIMPLE_SHARPNESS, SIMPLE_PRIOR);
    this.shares = new Blend(SHARES, ahead, SHARE_SHARPNESS, SHARE_PRIOR);
    this.spread = new Spread(period, ahead);
    this.width = SIMPLE + panel.forecasts + panel.signals;
    this.waiting = new Float64Array(ahead * this.width);
  }

  learned(): readonly string[] {
    return ["blend", "shares", "ridge", "spread", "size", "waiting"];
  }

  weigh(prior: Float64Array): void {
    this.blend.weigh(prior);
    const left = HANDICAP_FADES / (HANDICAP_FADES + this.spread.count);
    for (let i = 0; i < SHARES; i++) this.sharePrior[i] = 1 + left * HANDICAPS[i];
    this.shares.weigh(this.sharePrior);
  }

  /** The share of the regression's correction that is trusted, in expected errors. */
  correction(x: Float64Array): number {
    const { weights } = this.shares;
    return (weights[1] / 2 + weights[2]) * this.ridge.predict(x);
  }

  /** Keeps a forecast of the step `target` until its value is known. */
  issue(target: number, simple: Float64Array, base: number, x: Float64Array, scale: number, floor: number): void {
    const { waiting, panel } = this;
    const at = (target % this.ahead) * this.width;
    const half = (this.ridge.predict(x) * scale) / 2;
    waiting[at + TARGET] = target;
    waiting[at + FINAL] = Math.max(floor, base + scale * this.correction(x));
    waiting[at + SCALE] = scale;
    for (let i = 0; i < SHARES; i++) waiting[at + BY_SHARE + i] = Math.max(floor, base + i * half);
    waiting.set(simple, at + SIMPLE);
    for (let i = 0, next = at + SIMPLE + panel.forecasts; i < panel.signals; i++) waiting[next++] = x[i];
  }

  /** The expected error of the waiting forecast of `target`, or 0 if none was made. */
  scaleFor(target: number): number {
    const at = (target % this.ahead) * this.width;
    return this.waiting[at + TARGET] === target ? this.waiting[at + SCALE] : 0;
  }

  /** Learns from a waiting forecast, and returns its error. `x` holds all but the panel's signals, as they were. */
  settle(target: number, value: number, x: Float64Array): number {
    const { waiting, panel, ridge } = this;
    const at = (target % this.ahead) * this.width;
    const scale = waiting[at + SCALE];
    const error = value - waiting[at + FINAL];
    this.spread.update(target, error, scale);
    // A surprise that no forecast foresaw still tells which of them came closest.
    const unit = Math.max(this.size, Math.abs(error) / 5);
    this.blend.score(waiting, at + SIMPLE, value, unit);
    this.shares.score(waiting, at + BY_SHARE, value, unit);
    for (let i = 0, next = at + SIMPLE + panel.forecasts; i < panel.signals; i++) x[i] = waiting[next++];
    const left = (value - waiting[at + BY_SHARE]) / scale - ridge.predict(x);
    // Weighing a row by 1/|error| turns least squares into least absolute errors. Far forecasts overlap, and count less.
    ridge.update(x, left, Math.sqrt(this.ahead) * Math.max(1, 1.5 * Math.abs(left)));
    return error;
  }
}
