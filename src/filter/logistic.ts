import type { Blend } from "./blend.js";
import type { Estimate } from "./estimate.js";
import type { Reading } from "./gaussian-filter.js";

/** MacKay's factor: how much a score with this variance shrinks once it is averaged through a sigmoid. */
function moderation({ variance }: Reading): number {
  return 1 / Math.sqrt(1 + (Math.PI / 8) * variance);
}

/** Turns `count` log-odds into probabilities, in place. A single one is that of class 1 against class 0. */
export function softmax(values: Float64Array, count: number): void {
  if (count === 1) {
    values[0] = 1 / (1 + Math.exp(-values[0]));
    return;
  }
  let highest = values[0];
  for (let score = 1; score < count; score++) highest = Math.max(highest, values[score]);
  let total = 0;
  for (let score = 0; score < count; score++) {
    values[score] = Math.exp(values[score] - highest);
    total += values[score];
  }
  for (let score = 0; score < count; score++) values[score] /= total;
}

/**
 * Sets each member's mean `moderation`. A softmax ignores what all scores have in common, so nothing holds that part
 * in check. Shrunk by a factor for each class, it would pass for evidence, and feed on itself.
 */
export function moderate({ count, readings, moderations }: Estimate, members: number): void {
  for (let member = 0; member < members; member++) {
    let sum = 0;
    for (let i = member; i < count * members; i += members) sum += moderation(readings[i]);
    moderations[member] = sum / count;
  }
}

/** Sets the blend's signals: for each score, each filter's distance from their mean, then that mean. */
export function classSignals({ count, readings, moderations, signals, steady }: Estimate, members: number): void {
  for (let score = 0, at = 0; score < count; score++, at += members + 1) {
    let sum = 0;
    for (let i = 0; i < members; i++) {
      signals[at + i] = moderations[i] * readings[score * members + i].mean;
      sum += signals[at + i];
    }
    steady[score] = signals[at];
    signals[at + members] = sum / members;
    for (let i = 0; i < members; i++) signals[at + i] -= signals[at + members];
  }
}

/** Writes the blended log-odds to `out`. */
export function blendClasses(
  { coefficients, size }: Blend,
  signals: Float64Array,
  count: number,
  out: Float64Array,
): void {
  for (let score = 0, at = 0; score < count; score++, at += size) {
    let sum = signals[at + size - 1];
    for (let i = 0; i < size; i++) sum += coefficients[i] * signals[at + i];
    out[score] = sum;
  }
}

/** One Newton step for the blend, on the log loss of `signals`. */
export function learnClassBlend(blend: Blend, signals: Float64Array, estimate: Estimate): void {
  const { count, probabilities, target: actual } = estimate;
  const { size, direction, step } = blend;
  blendClasses(blend, signals, count, probabilities);
  softmax(probabilities, count);
  // A heavy row would overshoot, as the log loss is nearly straight where it is badly wrong.
  const share = Math.min(estimate.weight, 10);
  if (count === 1) {
    step.curvature = share * probabilities[0] * (1 - probabilities[0]);
    step.gain = share * (actual - probabilities[0]);
    blend.learn(signals, step);
  } else {
    const means = new Float64Array(size);
    for (let i = 0; i < size; i++) {
      for (let score = 0; score < count; score++) means[i] += probabilities[score] * signals[size * score + i];
    }
    // The Hessian is the signals' covariance over the classes. The true class goes last, and takes the step.
    for (let turn = 1; turn <= count; turn++) {
      const score = (actual + turn) % count;
      for (let i = 0; i < size; i++) direction[i] = signals[size * score + i] - means[i];
      step.curvature = share * probabilities[score];
      step.gain = score === actual ? share : 0;
      blend.learn(direction, step);
    }
  }
  blend.drift();
}

/** Sets each filter's step from its own probability, as a moment-matched logistic update. */
export function logisticSteps(estimate: Estimate, members: number): void {
  const { count, readings, moderations, probabilities, weight, target: actual } = estimate;
  for (let member = 0; member < members; member++) {
    for (let score = 0, i = member; score < count; score++, i += members)
      probabilities[score] = moderations[member] * readings[i].mean;
    softmax(probabilities, count);
    for (let score = 0, i = member; score < count; score++, i += members) {
      const step = readings[i];
      const kappa = count === 1 ? moderations[member] : moderation(step);
      const miss = (count === 1 ? actual : score === actual ? 1 : 0) - probabilities[score];
      const c = kappa * kappa * probabilities[score] * (1 - probabilities[score]);
      const h = c / (1 - c * step.variance);
      step.gain = kappa * miss;
      step.curvature = h;
      if (weight === 1) continue;
      // Beyond the first copy of a row, curvature is kept in step with the miss, which bounds the move.
      step.curvature = weight < 1 ? weight * h : h + (weight - 1) * Math.max(h, (kappa * kappa * Math.abs(miss)) / 4);
      step.gain *= (weight * (1 + h * step.variance)) / (1 + step.curvature * step.variance);
    }
  }
}
