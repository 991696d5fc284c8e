// Streams whose truth is known, so that a model can be held to the loss of the rule that made them.
import { Random } from "../../support/random.js";

export const sigmoid = (score) => 1 / (1 + Math.exp(-score));
export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const rms = (values) => Math.sqrt(mean(values.map((value) => value * value)));

/** `count` results of `make(random, index)`. */
export function rows(count, make, seed = 1) {
  const random = new Random(seed);
  return Array.from({ length: count }, (_, index) => make(random, index));
}

/** y = 10 + 2a − 3b, with noise of deviation 1. `c` is of no use. */
export function plane(random) {
  const x = { a: random.normal(), b: random.normal(), c: random.normal() };
  return [x, 10 + 2 * x.a - 3 * x.b + random.normal()];
}

/** The log-odds of true are 2a − b. The third item is the true probability of the label drawn. */
export function coin(random) {
  const x = { a: random.normal(), b: random.normal(), c: random.normal() };
  const probability = sigmoid(2 * x.a - x.b);
  const y = random.uniform() < probability;
  return [x, y, y ? probability : 1 - probability];
}

/** Each row's error, predicted before it is learned. */
export function errors(model, stream) {
  return stream.map(([x, y]) => {
    const error = model.predictOne(x) - y;
    model.learnOne(x, y);
    return error;
  });
}

/** Each row's log loss, predicted before it is learned. */
export function losses(model, stream) {
  return stream.map(([x, y]) => {
    const probability = model.predictProbaOne(x).get(y) ?? 0;
    model.learnOne(x, y);
    return -Math.log(Math.max(probability, 1e-15));
  });
}

/** The log loss of the rule that made the stream. */
export const leastLoss = (stream) => mean(stream.map(([, , probability]) => -Math.log(probability)));
