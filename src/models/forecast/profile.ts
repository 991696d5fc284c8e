import { type Fields, number, numbers, type Stored } from "../../core/fields.js";
import type { History } from "./history.js";
import { between } from "./ranges.js";

/** Where a step stands in a season that is cut into `size` phases. The period need not be whole, as a year is not. */
export function phaseOf(step: number, period: number, size: number): number {
  return size === period ? step % size : Math.floor((((step + 0.5) % period) * size) / period);
}

export interface ProfileShape {
  readonly period: number;
  /** The share of a cycle's news that is taken in, once there have been enough cycles to average. */
  readonly rate: number;
  /** How many phases on either side are averaged with each. */
  readonly width?: number;
  /** A shorter season's profile, of which this one learns what is left. */
  readonly parent?: Profile | undefined;
}

/**
 * A season's shape, by classical decomposition: at each phase, the smoothed distance of the series from its moving
 * average over one season. The average is centred, so a trend does not leak into the shape, which therefore learns
 * each value half a season late.
 */
export class Profile implements Stored {
  readonly period: number;
  readonly size: number;
  private readonly rate: number;
  private readonly width: number;
  private readonly parent: Profile | undefined;
  settled: Float64Array;
  counts: Float64Array;
  /** What forecasts use in place of `settled`, if it has a width. */
  smoothed: Float64Array;
  /** The sum of the latest `size` values. */
  total = 0;

  constructor({ period, rate, width = 0, parent }: ProfileShape) {
    this.period = period;
    this.size = Math.round(period);
    this.rate = rate;
    this.width = width;
    this.parent = parent;
    this.settled = new Float64Array(this.size);
    this.counts = new Float64Array(this.size);
    this.smoothed = new Float64Array(width > 0 ? this.size : 0);
  }

  fields(): Fields<Profile> {
    return {
      settled: numbers(),
      counts: numbers(),
      smoothed: numbers(),
      total: number(),
    };
  }

  at(step: number): number {
    const own = (this.width > 0 ? this.smoothed : this.settled)[phaseOf(step, this.period, this.size)];
    return this.parent === undefined ? own : own + this.parent.at(step);
  }

  /** Takes in the step `now`, which the history holds. */
  update(history: History, observed: History, now: number): void {
    const { size } = this;
    if (now < size) return;
    // Summing afresh once a cycle keeps rounding from piling up.
    if (now % size === 0) this.total = history.sum(now - size + 1, now);
    else this.total += history.at(now) - history.at(now - size);
    const middle = now - (size >> 1);
    if (observed.at(middle) === 1) this.settle(history, middle, this.centred(history, now, this.total));
    if (this.width > 0 && now % Math.ceil(size / 8) === 0) this.smooth();
  }

  /** Learns anew from a history that reaches back to step 0, extending the moving average to both of its ends. */
  refit(history: History, observed: History, now: number): void {
    const { size } = this;
    if (now < size - 1) return;
    this.settled.fill(0);
    this.counts.fill(0);
    const span = Math.min(size, now + 1 - size);
    const slopeAt = (last: number): number =>
      (history.sum(last - span + 1, last) - history.sum(last - size - span + 1, last - size)) / (size * (span + 1));
    const [early, late] = [slopeAt(size + span - 1), slopeAt(now)];
    let total = history.sum(0, size - 1);
    for (let step = 0, last = size - 1; step <= now; step++) {
      if (last < now && last < step + (size >> 1)) total += history.at(++last) - history.at(last - size);
      const offset = step - last + (size - 1) / 2;
      if (observed.at(step) === 1) this.settle(history, step, total / size + offset * (offset < 0 ? early : late));
    }
    this.total = total;
    if (this.width > 0) this.smooth();
  }

  /** Follows a history whose distances from `pivot` have been multiplied by `factor`. */
  stretch(pivot: number, factor: number): void {
    for (const shape of [this.settled, this.smoothed]) for (let i = 0; i < shape.length; i++) shape[i] *= factor;
    this.total = between(this.size * pivot, this.total, factor);
  }

  /** The mean of one season up to `last`. An even season has no middle, so its two ends count half each. */
  private centred(history: History, last: number, total: number): number {
    const { size } = this;
    return (size % 2 === 1 ? total : total + (history.at(last - size) - history.at(last)) / 2) / size;
  }

  private settle(history: History, step: number, level: number): void {
    const phase = phaseOf(step, this.period, this.size);
    const news = history.at(step) - level - (this.parent?.at(step) ?? 0) - this.settled[phase];
    this.settled[phase] += Math.max(this.rate, 1 / ++this.counts[phase]) * news;
  }

  /** Two moving averages round the circle, which make a triangular kernel. */
  private smooth(): void {
    const once = new Float64Array(this.size);
    circularMean(this.settled, once, this.width);
    circularMean(once, this.smoothed, this.width);
  }
}

function circularMean(values: Float64Array, means: Float64Array, width: number): void {
  const size = values.length;
  let sum = 0;
  for (let i = -width; i <= width; i++) sum += values[(i + size) % size];
  for (let i = 0; i < size; i++) {
    means[i] = sum / (2 * width + 1);
    sum += values[(i + width + 1) % size] - values[(i - width + size) % size];
  }
}
