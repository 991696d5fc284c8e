import { EMPTY, withRoom } from "../../core/arrays.js";
import type { Snapshot, State } from "../../core/state.js";
import { FactoredInverse } from "../../kernel/factored-inverse.js";
import type { Heap } from "../../kernel/heap.js";
import { SCALAR } from "../../kernel/panels.js";
import type { Encoded } from "./encoded.js";

/** What a filter believes before any data, as variances in units of the noise. */
export interface Belief {
  /** Of a dense weight, of the intercept and of a weight in the tail. */
  readonly prior: number;
  readonly interceptPrior: number;
  readonly tailPrior: number;
  /** Of a weight's and the intercept's change from one row to the next. */
  readonly drift: number;
  readonly interceptDrift: number;
}

/** A variance past this holds a weight back no more, so `loosen` leaves it. */
const LOOSEST = 1000;

/**
 * A Kalman filter over linear weights: their mean w and their covariance A⁻¹, which is full for the dense features
 * and diagonal for the tail. With u = A⁻¹z, a row does
 *
 *     w ← w + gain·u,  A ← A + curvature·zzᵀ
 *
 * where the model's loss gives gain and curvature. These numbers pass through fields, which an engine does not box.
 */
export class Filter {
  /** wᵀz, from `score`. */
  mean = Number.NaN;
  /** zᵀA⁻¹z, from `measure`. */
  variance = Number.NaN;
  /** What `learn` is to do. */
  gain = Number.NaN;
  curvature = Number.NaN;
  weights: Float64Array = new Float64Array(1);
  /** A weight and its variance for each entry of the tail. */
  tail: Float64Array = EMPTY;
  private tailVariance = Number.NaN;
  private inverse = new FactoredInverse();

  constructor(private readonly belief: Belief) {
    this.inverse.grow(1, belief.interceptPrior);
  }

  grow(size: number): void {
    if (size === this.inverse.size) return;
    this.inverse.grow(size, this.belief.prior);
    this.weights = withRoom(this.weights, size);
  }

  /** Sets the `mean` of three filters in one pass, which takes little longer than one. */
  static score(first: Filter, second: Filter, third: Filter, { z, size, count, entries, scaled }: Encoded): void {
    const u = first.weights;
    const v = second.weights;
    const w = third.weights;
    let a = 0;
    let b = 0;
    let c = 0;
    for (let slot = 0; slot < size; slot++) {
      const value = z[slot];
      a += u[slot] * value;
      b += v[slot] * value;
      c += w[slot] * value;
    }
    for (let i = 0; i < count; i++) {
      if (entries[i] < 0) continue;
      a += first.tail[2 * entries[i]] * scaled[i];
      b += second.tail[2 * entries[i]] * scaled[i];
      c += third.tail[2 * entries[i]] * scaled[i];
    }
    first.mean = a;
    second.mean = b;
    third.mean = c;
  }

  /**
   * A feature seen for the first time adds no variance, so that an ID column changes nothing.
   * Returns the heap that now holds z, which the next filter takes as `loaded` to spare the copy.
   */
  measure({ z, size, count, entries, scaled }: Encoded, loaded: Heap | undefined): Heap {
    const { inverse, tail } = this;
    const heap = inverse.open();
    const { data, input } = heap;
    if (heap !== loaded) for (let slot = 0; slot < size; slot++) data[input + slot] = z[slot];
    inverse.measure();
    let sum = 0;
    for (let i = 0; i < count; i++) if (entries[i] >= 0) sum += tail[2 * entries[i] + 1] * scaled[i] * scaled[i];
    this.tailVariance = sum;
    this.variance = data[SCALAR] + sum;
    return heap;
  }

  /** Learns the row last measured, then lets the weights drift. */
  learn({ size, count, entries, scaled }: Encoded): void {
    const { inverse, weights, tail, gain, curvature } = this;
    const { prior, tailPrior, drift, interceptDrift } = this.belief;
    const { data, output } = inverse.open();
    // To the dense weights, the tail's uncertainty is noise.
    data[SCALAR] = curvature / (1 + curvature * this.tailVariance);
    inverse.absorb();

    // Adding to D is exact for the intercept, and for the others does as well as adding to the whole matrix.
    const { diagonal } = inverse;
    weights[0] += gain * data[output];
    data[diagonal] += interceptDrift;
    for (let slot = 1; slot < size; slot++) {
      weights[slot] += gain * data[output + slot];
      if (drift > 0 && data[diagonal + slot] < prior) data[diagonal + slot] += drift;
    }

    for (let i = 0; i < count; i++) {
      if (entries[i] < 0) continue;
      const at = 2 * entries[i];
      const u = tail[at + 1] * scaled[i];
      tail[at] += gain * u;
      tail[at + 1] *= Math.max(0, 1 - (curvature * u * scaled[i]) / (1 + curvature * this.variance));
      if (tail[at + 1] < tailPrior) tail[at + 1] += drift;
    }
  }

  /** Restates the weights and their covariance in a feature's new scale, as in `Rescaling`. */
  rescale(slot: number, change: Float64Array, leap: boolean): void {
    const { weights, inverse } = this;
    const variance = inverse.open().data[inverse.diagonal + slot] * change[1] * change[1];
    // After a leap in scale, a weight learned on the old range may say less about the new one than the prior does.
    if (leap && variance > this.belief.prior) return;
    weights[0] += change[0] * weights[slot];
    weights[slot] *= change[1];
    inverse.substitute(slot, change);
  }

  /** Multiplies every variance by `factor`, for when their unit, the noise, has proved that much smaller. */
  loosen(factor: number): void {
    const { inverse, tail } = this;
    const { data } = inverse.open();
    const { diagonal, size } = inverse;
    for (let at = diagonal; at < diagonal + size; at++) if (data[at] < LOOSEST) data[at] *= factor;
    for (let at = 1; at < tail.length; at += 2) if (tail[at] < LOOSEST) tail[at] *= factor;
  }

  /** Moves the intercept so that the row last scored has this mean. */
  shiftTo(mean: number): void {
    this.weights[0] += mean - this.mean;
    this.mean = mean;
  }

  /** Forgets how sure the intercept was, so that the rows after a jump settle it, the one last measured first. */
  doubtIntercept(): void {
    const { inverse, belief } = this;
    inverse.open().data[inverse.diagonal] += belief.interceptPrior;
    this.variance += belief.interceptPrior;
  }

  /** Gives a new tail entry, whose value is `sign`, what the row just learned says of it. */
  start(entry: number, sign: number): void {
    const { curvature, belief } = this;
    const variance = belief.tailPrior / (1 + (belief.tailPrior * curvature) / (1 + curvature * this.variance));
    this.tail = withRoom(this.tail, 2 * entry + 2);
    this.tail[2 * entry] = this.gain * variance * sign;
    this.tail[2 * entry + 1] = variance;
  }

  /** Catches up with features that other filters already know. */
  join(size: number, entries: number): void {
    this.grow(size);
    this.tail = new Float64Array(2 * entries).map((_, i) => (i % 2) * this.belief.tailPrior);
  }

  /** Takes on another filter's covariance, and its weights times `factor`. */
  imitate(other: Filter, factor: number): void {
    const { diagonal, upper } = other.inverse.factors();
    this.grow(diagonal.length);
    this.inverse.setFactors(diagonal, upper);
    this.weights = other.weights.map((weight) => factor * weight);
    this.tail = other.tail.map((value, i) => (i % 2 ? value : factor * value));
  }

  state(entries: number): Snapshot["state"] {
    const weights = this.weights.subarray(0, this.inverse.size);
    return { weights, ...this.inverse.factors(), tail: this.tail.subarray(0, 2 * entries) };
  }

  restore(state: State, size: number, entries: number): void {
    this.weights = state.numbers("weights", size);
    this.tail = state.numbers("tail", 2 * entries);
    state.expect("tail", !this.tail.some((value, i) => i % 2 === 1 && value < 0), "free of negative variances");
    this.inverse = FactoredInverse.restore(state, size);
  }
}
