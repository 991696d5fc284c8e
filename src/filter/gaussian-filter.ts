import { withRoom } from "../core/arrays.js";
import type { Snapshot, State } from "../core/state.js";
import type { Change } from "../features/changes.js";
import type { FeatureVector } from "../features/vector.js";
import { Covariance, Moments, savedFactors } from "../kernel/covariance.js";
import { TailWeights } from "./tail-weights.js";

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
export class Reading extends Moments {
  /** The tail's part of the score's mean and variance. */
  tailMean = Number.NaN;
  tailVariance = Number.NaN;
  /** Whether the step says enough to give the row's tail features cells of their own. */
  isTelling = true;
  /** How many rows' drift follows the step: less than one after a row that counts little. */
  elapsed = 1;
}

/** A variance past this holds a weight back no more. */
export const LOOSEST = 1000;

/**
 * A Kalman filter over linear weights: their mean w and their covariance A⁻¹, which is full for the dense features
 * and diagonal for the tail. A row does
 *
 *     w ← w + gain·A⁻¹z,  A ← A + curvature·zzᵀ
 *
 * where a likelihood gives gain and curvature. Then the weights drift, as a random walk.
 *
 * @see Kalman (1960), A New Approach to Linear Filtering and Prediction Problems
 */
export class GaussianFilter {
  weights: Float64Array = new Float64Array(1);
  tail: TailWeights;
  covariance: Covariance = new Covariance();

  /** A filter that knows nothing of `size` dense features and so many tail entries. */
  constructor(
    readonly prior: Prior,
    size: number,
    entries: number,
  ) {
    this.tail = new TailWeights(prior.tail, entries);
    this.covariance.grow(1, prior.intercept);
    this.grow(size);
  }

  /** A feature seen for the first time adds no variance, so that an ID column changes nothing. */
  read(features: FeatureVector, reading: Reading): void {
    this.covariance.read(features.z, this.weights, reading);
    reading.tailMean = 0;
    reading.tailVariance = 0;
    if (features.count > 0) this.readTail(features, reading);
  }

  /** Takes the step of the row last read, then lets the weights drift. */
  update(features: FeatureVector, step: Reading): void {
    const { covariance, prior } = this;
    const { curvature } = step;
    if (features.count > 0) {
      this.updateTail(features, step);
      // To the dense weights, the tail's uncertainty is noise.
      step.curvature = curvature / (1 + curvature * step.tailVariance);
    }
    covariance.update(this.weights, step);
    step.curvature = curvature;
    if (prior.interceptDrift > 0 || prior.drift > 0) covariance.walk(prior, step);
  }

  /** Follows a change of the features that came with the row of this `step`. `noise` is the variances' unit. */
  apply(change: Change, step: Reading, noise: number): void {
    const { weights, tail, prior, covariance } = this;
    if (change.kind === "added") {
      this.grow(change.size);
    } else if (change.kind === "rescaled") {
      const { slot, shift, stretch } = change;
      weights[0] += shift * weights[slot];
      weights[slot] *= stretch;
      covariance.substitute(slot, shift, stretch);
    } else if (change.kind === "retired") {
      const { slot, shift } = change;
      // The new weight may be as large as the old, and what the old one added to the score is now in doubt.
      const variance = prior.weight + Math.min((weights[slot] / noise) ** 2 || 0, LOOSEST ** 2);
      weights[0] += shift * weights[slot];
      weights[slot] = 0;
      covariance.substitute(slot, shift, 1);
      covariance.restart(slot, variance);
      covariance.diffuse(0, 1, shift * shift * variance, Number.POSITIVE_INFINITY);
    } else if (change.kind === "entered") {
      tail.reset(change.entry);
      const variance = prior.tail / (1 + (prior.tail * step.curvature) / (1 + step.curvature * step.variance));
      if (step.isTelling) tail.set(change.entry, step.gain * variance * change.sign, variance);
    } else if (change.kind === "recentred") {
      weights[0] += change.shift * tail.weight(change.entry);
      tail.set(change.entry, change.stretch * tail.weight(change.entry), prior.tail);
    } else {
      const effect = change.siblings.reduce((sum, [slot, z]) => sum - weights[slot] * z, tail.weight(change.entry));
      weights[0] += effect * change.centre;
      weights[change.slot] = effect / change.factor;
      tail.reset(change.entry);
    }
  }

  /** Multiplies every variance by `factor`, for when their unit has changed, but raises none past `ceiling`. */
  inflate(factor: number, ceiling: number): void {
    this.covariance.inflate(factor, ceiling);
    this.tail.inflate(factor, ceiling);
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
  imitate(other: GaussianFilter, factor: number, entries: number): void {
    this.covariance = Covariance.of(other.covariance.factors());
    this.weights = other.weights.map((weight) => factor * weight);
    for (let entry = 0; entry < entries; entry++) {
      if (other.tail.cells[entry] + this.tail.cells[entry] === 0) continue;
      this.tail.set(entry, factor * other.tail.weight(entry), other.tail.variance(entry));
    }
  }

  state(entries: number): Snapshot["state"] {
    const weights = this.weights.subarray(0, this.covariance.size);
    return { weights, ...this.covariance.factors(), ...this.tail.state(entries) };
  }

  /** Fills a new filter. */
  restore(state: State, size: number, entries: number): void {
    this.weights = state.numbers("weights", size);
    this.tail.restore(state, entries);
    const { diagonal, upper } = savedFactors(state, size);
    this.covariance.grow(size, 0);
    this.covariance.setFactors(diagonal, upper);
  }

  private readTail({ count, entries, scaled }: FeatureVector, reading: Reading): void {
    const { cells, values } = this.tail;
    let mean = 0;
    let variance = 0;
    for (let i = 0; i < count; i++) {
      if (entries[i] < 0) continue;
      const at = cells[entries[i]];
      mean += values[at] * scaled[i];
      variance += values[at + 1] * scaled[i] * scaled[i];
    }
    reading.tailMean = mean;
    reading.tailVariance = variance;
    reading.mean += mean;
    reading.variance += variance;
  }

  private updateTail({ count, entries, scaled }: FeatureVector, step: Reading): void {
    const { tail, prior } = this;
    const shrinkage = step.curvature / (1 + step.curvature * step.variance);
    for (let i = 0; i < count; i++) {
      if (entries[i] < 0) continue;
      const at = step.isTelling ? tail.own(entries[i]) : tail.cells[entries[i]];
      if (at === 0) continue;
      const { values } = tail;
      const u = values[at + 1] * scaled[i];
      values[at] += step.gain * u;
      values[at + 1] *= Math.max(0, 1 - shrinkage * u * scaled[i]);
      if (values[at + 1] < prior.tail) values[at + 1] += step.elapsed * prior.drift;
    }
  }

  private grow(size: number): void {
    if (size === this.covariance.size) return;
    this.covariance.grow(size, this.prior.weight);
    this.weights = withRoom(this.weights, size);
  }
}
