import { Blend } from "../../filter/blend.js";
import type { Estimate } from "../../filter/estimate.js";
import { softmax } from "../../filter/logistic.js";

/** A heavier row would overshoot, as the log loss is nearly straight where it is badly wrong. */
const HEAVIEST = 10;

/** A classifier's blend of log-odds. Its last signal is the filters' mean itself, by which it trusts them all less. */
export class ClassBlend extends Blend {
  constructor(members: number) {
    super(members, members + 1);
  }

  /** Sets the estimate's signals, score by score, and its live log-odds. */
  predict({ count, readings, moderations, signals, live }: Estimate): void {
    const { members } = this;
    for (let score = 0, at = 0; score < count; score++, at += members + 1) {
      let sum = 0;
      for (let i = 0; i < members; i++) {
        signals[at + i] = moderations[i] * readings[score * members + i].mean;
        sum += signals[at + i];
      }
      signals[at + members] = sum / members;
      for (let i = 0; i < members; i++) signals[at + i] -= signals[at + members];
    }
    this.combine(signals, count, live);
  }

  /** One Newton step on the log loss of the estimate's own probabilities, or of a late label's `memo` of signals. */
  assess(estimate: Estimate, memo: Float64Array | undefined): void {
    const { count, probabilities, direction, step, target: actual } = estimate;
    const signals = memo ?? estimate.signals;
    const { size } = this;
    if (memo !== undefined) {
      this.combine(memo, count, probabilities);
      softmax(probabilities, count);
    }
    const weight = Math.min(estimate.weight, HEAVIEST);
    if (count === 1) {
      step.curvature = weight * probabilities[0] * (1 - probabilities[0]);
      step.gain = weight * (actual - probabilities[0]);
      this.learn(signals, step);
      return;
    }
    for (let i = 0; i < size; i++) {
      direction[size + i] = 0;
      for (let score = 0; score < count; score++)
        direction[size + i] += probabilities[score] * signals[size * score + i];
    }
    // The Hessian is the signals' covariance over the classes. The true class goes last, and takes the step.
    for (let turn = 1; turn <= count; turn++) {
      const score = (actual + turn) % count;
      for (let i = 0; i < size; i++) direction[i] = signals[size * score + i] - direction[size + i];
      step.curvature = weight * probabilities[score];
      step.gain = score === actual ? weight : 0;
      this.learn(direction, step);
    }
  }

  shareOf(member: number): number {
    return this.share(member, 1 + this.coefficients[this.members]);
  }

  private combine(signals: Float64Array, count: number, out: Float64Array): void {
    const { coefficients, size } = this;
    for (let score = 0, at = 0; score < count; score++, at += size) {
      let sum = signals[at + size - 1];
      for (let i = 0; i < size; i++) sum += coefficients[i] * signals[at + i];
      out[score] = sum;
    }
  }
}
