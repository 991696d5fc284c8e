import { extended, type Part } from "./memory.js";

/**
 * Recursive least squares whose weights drift: a Kalman filter with the packed lower triangle of its covariance P.
 *
 *     k = Px / (r + xᵀPx)      w ← w + k·error      P ← P − k(Px)ᵀ + drift·prior·I
 *
 * Its callers keep x within a few deviations, and the drift keeps P away from singular.
 */
export class Ridge implements Part {
  weights: Float64Array = new Float64Array(0);
  private covariance: Float64Array = new Float64Array(0);
  private gain: Float64Array = new Float64Array(0);

  constructor(
    private readonly prior: number,
    private readonly drift: number,
  ) {}

  learned(): readonly string[] {
    return ["weights", "covariance"];
  }

  grow(size: number): void {
    const old = this.weights.length;
    if (size <= old) return;
    this.weights = extended(this.weights, size);
    this.covariance = extended(this.covariance, (size * (size + 1)) / 2);
    this.gain = new Float64Array(size);
    for (let i = old; i < size; i++) this.covariance[(i * (i + 3)) / 2] = this.prior;
  }

  predict(x: Float64Array): number {
    const { weights } = this;
    let sum = 0;
    for (let i = 0; i < weights.length; i++) sum += weights[i] * x[i];
    return sum;
  }

  /** Learns that the prediction for `x` fell short by `error`, in an observation of the variance `noise`. */
  update(x: Float64Array, error: number, noise: number): void {
    const { weights, covariance, gain } = this;
    const size = weights.length;
    for (let i = 0, at = 0; i < size; i++) {
      const value = x[i];
      let sum = 0;
      for (let j = 0; j < i; j++, at++) {
        sum += covariance[at] * x[j];
        gain[j] += covariance[at] * value;
      }
      gain[i] = sum + covariance[at++] * value;
    }
    let variance = noise;
    for (let i = 0; i < size; i++) variance += gain[i] * x[i];
    if (!(variance >= noise && variance < Number.POSITIVE_INFINITY)) return;
    for (let i = 0, at = 0; i < size; i++) {
      const k = gain[i] / variance;
      weights[i] += k * error;
      for (let j = 0; j <= i; j++) covariance[at++] -= k * gain[j];
      if (covariance[at - 1] < this.prior) covariance[at - 1] += this.drift * this.prior;
    }
  }
}
