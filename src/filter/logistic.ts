import type { Estimate } from "./estimate.js";
import type { Reading } from "./gaussian-filter.js";

/** With many classes, a row tells of its own, and of those to which it gave more than this probability. */
const TELLING = 0.1;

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

export function logLoss(scores: Float64Array, count: number, actual: number): number {
  softmax(scores, count);
  return -Math.log(Math.max(count > 1 ? scores[actual] : actual === 1 ? scores[0] : 1 - scores[0], 1e-15));
}

/**
 * Sets each filter's step from its own probability p, so that the Gaussian after it has the posterior's first two
 * moments, as far as MacKay's factor κ gives them:
 *
 *     gain = κ·(y − p),  curvature = c / (1 − c·variance),  where c = κ²·p·(1 − p)
 *
 * @see MacKay (1992), The Evidence Framework Applied to Classification Networks; Opper (1998), A Bayesian Approach to On-line Learning
 */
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
      step.isTelling = count === 1 || Math.abs(miss) > TELLING || score === actual;
      if (weight === 1) continue;
      // Beyond the first copy of a row, curvature is kept in step with the miss, which bounds the move.
      step.curvature = weight < 1 ? weight * h : h + (weight - 1) * Math.max(h, (kappa * kappa * Math.abs(miss)) / 4);
      step.gain *= (weight * (1 + h * step.variance)) / (1 + step.curvature * step.variance);
    }
  }
}
