// The manual says that a likelihood is one class. This is one, for counts.
import { expect, test } from "vitest";
import { withRow } from "../../src/core/row.js";
import { FAMILIES } from "../../src/family/families.js";
import { CURVATURE, GAIN, VARIANCE } from "../../src/family/family.js";
import { withDefaults } from "../../src/features/options.js";
import { Learner } from "../../src/learner/learner.js";
import { Booster } from "../../src/trees/booster.js";
import { Random } from "../support/random.js";

const POISSON = {
  isQuantity: () => true,
  hasIdentityLink: () => false,
  hasOneScore: () => true,
  toMeans(m, at) {
    m[at] = Math.exp(Math.min(m[at], 30));
  },
  link: (mean) => Math.log(Math.max(mean, 0.01)),
  observed: (y) => y,
  variance: (mean) => mean,
  loss: (m, means, y) => m[means] - y + (y > 0 ? y * Math.log(y / m[means]) : 0),
  likelihood: (m, means, y) => Math.exp(-POISSON.loss(m, means, y)),
  moderation: () => 1,
  step(m, readings, _count, means, y, weight) {
    m[readings + GAIN] = (weight * (y - m[means])) / (1 + weight * m[means] * m[readings + VARIANCE]);
    m[readings + CURVATURE] = weight * m[means];
  },
  advance(means, _count, leafOf, steps) {
    for (let row = 0; row < leafOf.length; row++) means[row] *= Math.exp(steps[leafOf[row]]);
  },
};

function count(random, rate) {
  let events = 0;
  const wait = () => -Math.log(random.uniform());
  for (let time = wait(); time < rate; time += wait()) events++;
  return events;
}

test.each([
  ["the filters", () => undefined, (a) => 20 * Math.exp(0.5 * a)],
  ["the trees", () => new Booster(2048, true, 1), (a) => (Math.abs(a) < 0.5 ? 30 : 10)],
])("%s learn by a new likelihood, live and frozen", (_, trees, rate) => {
  const learner = new Learner(withDefaults({}), FAMILIES.push(POISSON) - 1, 1, trees());
  const random = new Random(1);
  for (let i = 0; i < 2000; i++) {
    const a = random.normal();
    withRow({ a }, (row) => learner.learn(row, count(random, rate(a)), 1));
  }
  for (const model of [learner, learner.freeze()]) {
    for (const a of [-1, 0, 1]) expect(withRow({ a }, (row) => model.predict(row)[0]) / rate(a)).toBeCloseTo(1, 0.6);
  }
});
