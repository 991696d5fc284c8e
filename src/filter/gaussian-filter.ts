import { EMPTY, withRoom } from "../core/arrays.js";
import type { Snapshot, State } from "../core/state.js";
import type { Change } from "../features/changes.js";
import type { FeatureVector } from "../features/vector.js";
import { Covariance, Step, savedFactors } from "../kernel/covariance.js";

/** What a filter believes before any data, as variances in units of the noise. */
export interface Prior {
  /** Of a dense weight, of the intercept and of a weight in the tail. */
  readonly weight: number;
  readonly intercept: number;
  readonly tail: number;
  /** Of a weight's and the intercept's change from one row to the next. */
  readonly drift: number;
  readonly interceptDrift: number;
}

/** What a filter makes of a row, and the step that a likelihood then asks of it. */
export class Reading extends Step {
  /** The score's mean wᵀz and variance zᵀA⁻¹z, and the tail's part of that variance. */
  mean = Number.NaN;
  variance = Number.NaN;
  tailVariance = Number.NaN;
}

/** A variance past this holds a weight back no more, so `inflate` leaves it. */
const LOOSEST = 1000;

/**
 * A Kalman filter over linear weights: their mean w and their covariance A⁻¹, which is full for the dense features
 * and diagonal for the tail. A row does
 *
 *     w ← w + gain·A⁻¹z,  A ← A + curvature·zzᵀ
 *
 * where a likelihood gives gain and curvature. Then the weights drift.
 */
export class GaussianFilter {
  weights: Float64Array = new Float64Array(1);
  /** A weight and its variance for each entry of the tail. */
  tail: Float64Array = EMPTY;
  covariance: Covariance = new Covariance();

  /** A filter that knows nothing of `size` dense features and so many tail entries. */
  constructor(
    readonly prior: Prior,
    size: number,
    entries: number,
  ) {
    this.covariance.grow(1, prior.intercept);
    this.grow(size);
    if (entries > 0) this.tail = new Float64Array(2 * entries).map((_, i) => (i % 2) * prior.tail);
  }

  /** A feature seen for the first time adds no variance, so that an ID column changes nothing. */
  read({ z, size, count, entries, scaled }: FeatureVector, reading: Reading): void {
    const { weights, tail } = this;
    let mean = 0;
    let tailVariance = 0;
    for (let slot = 0; slot < size; slot++) mean += weights[slot] * z[slot];
    for (let i = 0; i < count; i++) {
      if (entries[i] < 0) continue;
      mean += tail[2 * entries[i]] * scaled[i];
      tailVariance += tail[2 * entries[i] + 1] * scaled[i] * scaled[i];
    }
    reading.mean = mean;
    reading.tailVariance = tailVariance;
    reading.variance = this.covariance.variance(z) + tailVariance;
  }

  /** Takes the step of the row last read, then lets the weights drift. */
  update({ size, count, entries, scaled }: FeatureVector, step: Reading): void {
    const { covariance, tail, prior } = this;
    const { gain, curvature, variance } = step;
    // To the dense weights, the tail's uncertainty is noise.
    step.curvature = curvature / (1 + curvature * step.tailVariance);
    covariance.update(this.weights, step);
    step.curvature = curvature;
    if (prior.interceptDrift > 0) covariance.diffuse(0, 1, prior.interceptDrift, Number.POSITIVE_INFINITY);
    if (prior.drift > 0) covariance.diffuse(1, size, prior.drift, prior.weight);

    for (let i = 0; i < count; i++) {
      if (entries[i] < 0) continue;
      const at = 2 * entries[i];
      const u = tail[at + 1] * scaled[i];
      tail[at] += gain * u;
      tail[at + 1] *= Math.max(0, 1 - (curvature * u * scaled[i]) / (1 + curvature * variance));
      if (tail[at + 1] < prior.tail) tail[at + 1] += prior.drift;
    }
  }

  /** Follows a change of the features that came with the row of this `step`. */
  apply(change: Change, step: Reading): void {
    const { weights, tail, prior, covariance } = this;
    if (change.kind === "added") {
      this.grow(change.size);
    } else if (change.kind === "rescaled") {
      const { slot, shift, stretch } = change;
      // After a leap in scale, a weight learned on the old range may say less about the new one than the prior does.
      if (change.leap && covariance.conditionalVariance(slot) * stretch * stretch > prior.weight) return;
      weights[0] += shift * weights[slot];
      weights[slot] *= stretch;
      covariance.substitute(slot, shift, stretch);
    } else if (change.kind === "entered") {
      const { curvature } = step;
      const variance = prior.tail / (1 + (prior.tail * curvature) / (1 + curvature * step.variance));
      this.tail = withRoom(tail, 2 * change.entry + 2);
      this.tail[2 * change.entry] = step.gain * variance * change.sign;
      this.tail[2 * change.entry + 1] = variance;
    } else if (change.kind === "recentred") {
      weights[0] += change.shift * tail[2 * change.entry];
      tail[2 * change.entry] *= change.stretch;
      tail[2 * change.entry + 1] = prior.tail;
    } else {
      weights[0] += tail[2 * change.entry] * change.centre;
      weights[change.slot] = tail[2 * change.entry] / change.factor;
    }
  }

  /** Multiplies every variance by `factor`, for when their unit, the noise, has proved that much smaller. */
  inflate(factor: number): void {
    const { tail } = this;
    this.covariance.inflate(factor, LOOSEST);
    for (let at = 1; at < tail.length; at += 2) if (tail[at] < LOOSEST) tail[at] *= factor;
  }

  /** Moves the intercept so that the row last read has this mean. */
  shiftTo(mean: number, reading: Reading): void {
    this.weights[0] += mean - reading.mean;
    reading.mean = mean;
  }

  /** Forgets how sure the intercept was, so that the rows after a jump settle it, the one last read first. */
  restartIntercept(reading: Reading): void {
    this.covariance.diffuse(0, 1, this.prior.intercept, Number.POSITIVE_INFINITY);
    reading.variance += this.prior.intercept;
  }

  /** Takes on another filter's covariance, and its weights times `factor`. */
  imitate(other: GaussianFilter, factor: number): void {
    this.covariance = Covariance.of(other.covariance.factors());
    this.weights = other.weights.map((weight) => factor * weight);
    this.tail = other.tail.map((value, i) => (i % 2 ? value : factor * value));
  }

  state(entries: number): Snapshot["state"] {
    const weights = this.weights.subarray(0, this.covariance.size);
    return { weights, ...this.covariance.factors(), tail: this.tail.subarray(0, 2 * entries) };
  }

  restore(state: State, size: number, entries: number): void {
    this.weights = state.numbers("weights", size);
    this.tail = state.numbers("tail", 2 * entries);
    state.expect("tail", !this.tail.some((value, i) => i % 2 === 1 && value < 0), "free of negative variances");
    this.covariance = Covariance.of(savedFactors(state, size));
  }

  private grow(size: number): void {
    if (size === this.covariance.size) return;
    this.covariance.grow(size, this.prior.weight);
    this.weights = withRoom(this.weights, size);
  }
}
