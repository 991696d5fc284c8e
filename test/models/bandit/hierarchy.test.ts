import { expect, test } from "vitest";
import { Hierarchy } from "../../../src/models/bandit/hierarchy.js";
import { OwnWeights } from "../../../src/models/bandit/weights.js";
import { Random } from "../../support/random.js";

const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
const side = (length) => ({ shapes: ["intercept", ...Array(length - 1).fill("straight")] });
const TERMS = { context: side(5), action: side(2), ofContext: [0, 1, 0, 1], ofAction: [0, 0, 1, 1] };
const pairOf = (random) => ({ own: random.vector(5), shared: random.vector(4), count: 0 });
const towards = (y) => (mean, variance) => ({ gain: (y - mean) / (1 + variance), curvature: 1 });

function fresh() {
  const hierarchy = new Hierarchy({ own: 0.3, appeal: 2, bend: 1, drift: 0 });
  hierarchy.follow(TERMS, 8, [0, 1, 2, 3]);
  return hierarchy;
}

test("the hierarchy is one Kalman filter over the shared weights and every action's own", () => {
  const hierarchy = fresh();
  const owns = [0, 1, 2].map(() => undefined);
  // The textbook filter, with an explicit joint covariance.
  const priors = [4, 0.05, 0.05, 0.05, ...owns.flatMap(() => [2, 0.3, 0.3, 0.3, 0.3])];
  let weights = priors.map(() => 0);
  let covariance = priors.map((prior, i) => priors.map((_, j) => (i === j ? prior : 0)));

  const random = new Random(1);
  for (let round = 0; round < 60; round++) {
    const [action, y, pair] = [random.below(3), random.normal(), pairOf(random)];
    const joint = [...pair.shared, ...owns.flatMap((_, a) => [...pair.own].map((z) => (a === action ? z : 0)))];
    const direction = covariance.map((row) => dot(row, joint));
    const [mean, variance] = [dot(weights, joint), dot(direction, joint)];

    hierarchy.read(pair, owns[action], 0);
    expect(hierarchy.mean).toBeCloseTo(mean, 10);
    expect(hierarchy.variance()).toBeCloseTo(variance, 10);

    owns[action] ??= new OwnWeights();
    hierarchy.learn(pair, owns[action], 0, towards(y));
    weights = weights.map((weight, i) => weight + (direction[i] * (y - mean)) / (1 + variance));
    covariance = covariance.map((row, i) =>
      row.map((entry, j) => entry - (direction[i] * direction[j]) / (1 + variance)),
    );
  }
});

test("shrinking an action's weights changes no score, and the next reward moves it as a Kalman filter's would", () => {
  const [hierarchy, own, random] = [fresh(), new OwnWeights(), new Random(2)];
  for (let round = 0; round < 10; round++) hierarchy.learn(pairOf(random), own, 0, towards(random.normal()));
  const pair = pairOf(random);
  const marginals = [...own.means.keys()].map((j) => own.covariance.marginal([j])[0]);
  hierarchy.read(pair, own, 0);
  const { mean } = hierarchy;

  hierarchy.shrink(own, 2, [0, 2]);
  hierarchy.follow(TERMS, 2, [0, 2]);
  expect([own.covariance.size, own.coupling.length]).toEqual([2, 4]);
  const kept = [own.covariance.marginal([0])[0], own.covariance.marginal([1])[0], ...own.variances];
  for (const [j, variance] of marginals.entries()) expect(kept[j]).toBeCloseTo(variance, 12);
  hierarchy.read(pair, own, 0);
  expect(hierarchy.mean).toBeCloseTo(mean, 12);

  const variance = hierarchy.variance();
  hierarchy.learn(pair, own, 0, towards(5));
  hierarchy.read(pair, own, 0);
  expect(hierarchy.mean).toBeCloseTo(mean + ((5 - mean) * variance) / (1 + variance), 10);
});
