import { expect, test } from "vitest";
import { Hierarchy, OwnWeights } from "../../../src/models/bandit/hierarchy.js";
import { Random } from "../../support/random.js";

const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);

test("the hierarchy is one Kalman filter over the shared weights and every action's own", () => {
  const hierarchy = new Hierarchy({ main: 0.5, product: 0.25, own: 0.3, appeal: 2, bend: 1, drift: 0 });
  const side = (length) => ({ shapes: ["intercept", ...Array(length - 1).fill("straight")] });
  hierarchy.follow({ context: side(5), action: side(2), ofContext: [0, 1, 0, 1], ofAction: [0, 0, 1, 1] });
  const owns = [0, 1, 2].map(() => new OwnWeights());
  // The textbook filter, with an explicit joint covariance.
  const priors = [4, 0.5, 0.5, 0.25, ...owns.flatMap(() => [2, 0.3, 0.3, 0.3, 0.3])];
  let weights = priors.map(() => 0);
  let covariance = priors.map((prior, i) => priors.map((_, j) => (i === j ? prior : 0)));

  const random = new Random(1);
  for (let round = 0; round < 60; round++) {
    const [action, y] = [random.below(3), random.normal()];
    const pair = { own: random.vector(5), shared: random.vector(4), hashed: [] };
    const joint = [...pair.shared, ...owns.flatMap((_, a) => [...pair.own].map((z) => (a === action ? z : 0)))];
    const direction = covariance.map((row) => dot(row, joint));
    const [mean, variance] = [dot(weights, joint), dot(direction, joint)];

    const reading = hierarchy.read(pair, owns[action], 0);
    expect(reading.mean).toBeCloseTo(mean, 10);
    expect(hierarchy.variance(reading)).toBeCloseTo(variance, 10);

    hierarchy.learn(pair, owns[action], 0, (m, v) => ({ gain: (y - m) / (1 + v), curvature: 1 }));
    weights = weights.map((weight, i) => weight + (direction[i] * (y - mean)) / (1 + variance));
    covariance = covariance.map((row, i) =>
      row.map((entry, j) => entry - (direction[i] * direction[j]) / (1 + variance)),
    );
  }
});
