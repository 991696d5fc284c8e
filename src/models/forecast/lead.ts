import { type Fields, number, numbers, part, type Stored } from "../../core/fields.js";
import type { Bank } from "./bank.js";
import { Blend } from "./blend.js";
import { ErrorScale } from "./error-scale.js";
import type { Floor } from "./floor.js";
import { Regression } from "./regression.js";
import { trendReach } from "./smoothers.js";

/** None, half or all of the regression's correction compete, and the regression has to earn its place. */
const SHARES = 3;
/** A prior against overfitting: how much worse each share is taken to be at first, and after how many errors that has halved. */
const HANDICAPS = [0, 0.6, 1.6];
const HANDICAP_FADES = 50;
/** The variance of a signal's weight at first, and its drift in a step. */
const WEIGHT_PRIOR = 0.1;
const WEIGHT_DRIFT = 1e-6;
/** The share of the blend that a season must hold before the regression is given its signals. */
const EARNED = 0.02;
/** Winsorizing: no error is scored as more than this many units, so a surprise still tells which forecast came closest. */
const SURPRISE = 20;

/** Where things stand in a waiting forecast's record. The signals follow the simple forecasts. */
const TARGET = 0;
const FINAL = 1;
const SCALE = 2;
const OWN = 3;
const LAST = 4;
const SEASONAL = 5;
const BY_SHARE = 6;
const SIMPLE = 9;

/** What is learned for one lead time: a blend of the simple forecasts, a correction of it, and the size of its errors. */
export class Lead implements Stored {
  readonly reach: Float64Array;
  blend: Blend;
  shares: Blend;
  regression: Regression = new Regression(WEIGHT_PRIOR, WEIGHT_DRIFT);
  errors: ErrorScale;
  /** The expected size of an error, whatever its phase. */
  size = 0;
  /** How many of the seasons have earned a place at this lead time. */
  seasons = 0;
  /** The forecasts that wait for their values, by their target step. */
  waiting: Float64Array;
  private readonly sharePrior: Float64Array = new Float64Array(SHARES);
  private readonly width: number;

  constructor(
    readonly ahead: number,
    private readonly bank: Bank,
    private readonly floor: Floor,
    private readonly period: number,
  ) {
    this.reach = trendReach(ahead);
    this.blend = new Blend({ tiers: bank.needs, priors: bank.priors, overlap: ahead });
    this.shares = new Blend({
      tiers: new Uint8Array(SHARES),
      priors: new Float64Array(SHARES).fill(1),
      overlap: ahead,
    });
    this.errors = new ErrorScale(period, ahead);
    this.width = SIMPLE + bank.forecasts + bank.signals;
    this.waiting = new Float64Array(ahead * this.width);
  }

  fields(): Fields<Lead> {
    return {
      ...{ blend: part(), shares: part(), regression: part(), errors: part() },
      ...{ size: number(), waiting: numbers() },
    };
  }

  weigh(prior: Float64Array): void {
    this.blend.weigh(prior, this.bank.seenAt(this.bank.now), this.errors.count);
    this.seasons = this.blend.highestWith(EARNED);
    const left = HANDICAP_FADES / (HANDICAP_FADES + this.errors.count);
    for (let i = 0; i < SHARES; i++) this.sharePrior[i] = 1 + left * HANDICAPS[i];
    this.shares.weigh(this.sharePrior, 0, this.errors.count);
  }

  /** The share of the regression's correction that is trusted, in expected errors. */
  correction(x: Float64Array): number {
    const { weights } = this.shares;
    return (weights[1] / 2 + weights[2]) * this.regression.predict(x);
  }

  /** Keeps a forecast of the step `target` until its value is known. */
  issue(target: number, simple: Float64Array, base: number, x: Float64Array, scale: number, floor: number): void {
    const { waiting, bank } = this;
    const at = (target % this.ahead) * this.width;
    const half = (this.regression.predict(x) * scale) / 2;
    waiting[at + TARGET] = target;
    waiting[at + OWN] = Math.max(floor, base + scale * this.correction(x));
    waiting[at + FINAL] = this.floor.hold(waiting[at + OWN], target);
    waiting[at + LAST] = this.floor.last;
    waiting[at + SEASONAL] = this.floor.seasonal(target);
    waiting[at + SCALE] = scale;
    for (let i = 0; i < SHARES; i++) waiting[at + BY_SHARE + i] = Math.max(floor, base + i * half);
    waiting.set(simple, at + SIMPLE);
    for (let i = 0, next = at + SIMPLE + bank.forecasts; i < bank.signals; i++) waiting[next++] = x[i];
  }

  /** For a series that has become another. The forecasts that wait were of the old one, and are not scored. */
  startOver(): void {
    this.errors = new ErrorScale(this.period, this.ahead);
    this.blend.loosen();
    this.waiting.fill(0);
  }

  /** The forecast of `target` that has just been issued. */
  issued(target: number): number {
    return this.waiting[(target % this.ahead) * this.width + FINAL];
  }

  /** The expected error of the waiting forecast of `target`, or 0 if none was made. */
  scaleFor(target: number): number {
    const at = (target % this.ahead) * this.width;
    return this.waiting[at + TARGET] === target ? this.waiting[at + SCALE] : 0;
  }

  /** Learns from a waiting forecast. `x` holds all but the bank's signals, as they were. */
  settle(target: number, value: number, cleaned: number, x: Float64Array): void {
    const { waiting, bank, regression, ahead } = this;
    const at = (target % ahead) * this.width;
    const scale = waiting[at + SCALE];
    const error = value - waiting[at + FINAL];
    const isStale = target - ahead < this.floor.since;
    // Shocks are judged by the one-step errors, which must grow at once if the shift was a false alarm.
    this.errors.update(target, error, scale, isStale && ahead > 1);
    if (cleaned === value && !isStale)
      this.floor.score(ahead, value - waiting[at + OWN], value - waiting[at + LAST], value - waiting[at + SEASONAL]);
    const unit = Math.max(this.size, Math.abs(cleaned - waiting[at + BY_SHARE]) / SURPRISE);
    this.blend.score(waiting, at + SIMPLE, bank.seenAt(target - ahead), cleaned, unit);
    this.shares.score(waiting, at + BY_SHARE, 0, cleaned, unit);
    for (let i = 0, next = at + SIMPLE + bank.forecasts; i < bank.signals; i++) x[i] = waiting[next++];
    const left = (cleaned - waiting[at + BY_SHARE]) / scale - regression.read(x).mean;
    // Far forecasts overlap, and count less. So does an error above the expected one, which is Huber's loss.
    regression.update(left, Math.sqrt(ahead) * Math.max(1, Math.abs(left)));
  }
}
