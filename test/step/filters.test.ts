import { describe, expect, test } from "vitest";
import { BERNOULLI, CATEGORICAL, family, GAUSSIAN } from "../../src/family/families.js";
import { CURVATURE, GAIN, MEAN, READING, VARIANCE } from "../../src/family/family.js";
import { CATEGORY } from "../../src/features/names.js";
import { FeatureVector } from "../../src/features/vector.js";
import { Tails } from "../../src/learner/tails.js";
import { blankArena, withFeatures } from "../../src/learner/weights.js";
import { readFilters, stepFilters } from "../../src/step/filters.js";
import { readingAt, TARGET, WEIGHT, X } from "../../src/step/layout.js";
import { expectClose } from "../support/compare.js";
import { Random } from "../support/random.js";
import { DenseFilter } from "./dense-filter.js";

const DENSE = 6;
const sigmoid = (score) => 1 / (1 + Math.exp(-score));

/** `derive` gives the first two derivatives of the label's log-probability. */
const LIKELIHOODS = {
  gaussian: {
    kind: GAUSSIAN,
    label: (random, x) => [3 + 2 * x[1] - x.at(-1) + random.normal(), 1 + 2 * random.uniform()],
    derive: ({ mean, variance }, y, weight) => [(y - mean) / (variance + 1 / weight), -1 / (variance + 1 / weight)],
  },
  logistic: {
    kind: BERNOULLI,
    label: (random, x) => [Number(random.uniform() < sigmoid(2 * x[1] - x.at(-1))), 1],
    derive({ mean, variance }, y) {
      const kappa = 1 / Math.sqrt(1 + (Math.PI * variance) / 8);
      const p = sigmoid(kappa * mean);
      return [kappa * (y - p), -(kappa ** 2) * p * (1 - p)];
    },
  },
};

describe.each(Object.entries(LIKELIHOODS))("with the %s likelihood", (_, { kind, label, derive }) => {
  test.each([0, 5])(
    "a steady and a drifting filter with a tail of %i give the dense calculation's scores",
    (entries) => {
      const steady = { weight: 0.5, intercept: 2, tail: 1.5, drift: 0, interceptDrift: 0 };
      const priors = [steady, { ...steady, drift: 0.002, interceptDrift: 0.05 }];
      const m = withFeatures(blankArena(kind, 1, priors), { size: DENSE, numberSlots: [] });
      const [tails, features, random] = [new Tails(priors), new FeatureVector(), new Random(5)];
      tails.cover(1, entries);
      const references = priors.map((prior) => new DenseFilter(prior, DENSE, entries));
      for (let row = 0; row < 300; row++) {
        const shared = random.normal();
        const tail = Array.from({ length: entries }, () => (random.uniform() < 0.4 ? 1 - 2 * random.uniform() : 0));
        const x = [1, ...random.vector(DENSE - 1).map((value) => value + shared), ...tail];
        m.set(x.slice(0, DENSE), m[X]);
        features.reset(DENSE);
        for (const [entry, value] of tail.entries()) {
          const place = value === 0 ? -1 : features.push(CATEGORY, "tail", `${entry}`, entry, entry);
          if (place >= 0) features.scaled[place] = value;
        }
        tails.read(features, m);
        readFilters(m);
        const scores = references.map((reference) => reference.score(x));
        const readings = priors.map((_, member) => readingAt(m, 0, member));
        expectClose(
          readings.map((at) => ({ mean: m[at + MEAN], variance: m[at + VARIANCE] })),
          scores,
          1e-9,
        );

        const [y, weight] = label(random, x);
        [m[TARGET], m[WEIGHT]] = [y, weight];
        stepFilters(m, 1, 0);
        tails.learn(features, m);
        for (const [i, reference] of references.entries()) reference.update(x, ...derive(scores[i], y, weight));
      }
    },
  );
});

/** Each score's mean and variance after the family's step. */
function stepped(kind, beliefs, y) {
  const [own, count] = [family(kind), beliefs.length];
  const [m, means] = [new Float64Array((READING + 1) * count), READING * count];
  for (const [i, belief] of beliefs.entries()) [m[READING * i + MEAN], m[READING * i + VARIANCE]] = belief;
  for (const [i, [mean]] of beliefs.entries()) m[means + i] = own.moderation(m, 0, count) * mean;
  own.toMeans(m, means, count);
  own.step(m, 0, count, means, y, 1);
  return beliefs.map(([mean, variance], i) => [
    mean + variance * m[READING * i + GAIN],
    variance / (1 + variance * m[READING * i + CURVATURE]),
  ]);
}

/** The same of the exact posterior, by a sum over a grid. */
function exact(beliefs, likelihood) {
  const sums = beliefs.map(() => [0, 0, 0]);
  const visit = (scores, density) => {
    if (scores.length === beliefs.length) {
      const mass = density * likelihood(scores);
      for (const [i, score] of scores.entries()) for (const power of [0, 1, 2]) sums[i][power] += mass * score ** power;
      return;
    }
    const [mean, variance] = beliefs[scores.length];
    for (let z = -5; z <= 5; z += 0.5)
      visit([...scores, mean + z * Math.sqrt(variance)], density * Math.exp(-(z * z) / 2));
  };
  visit([], 1);
  return sums.map(([mass, first, second]) => [first / mass, second / mass - (first / mass) ** 2]);
}

test.each([
  [0, 1, 1],
  [1, 2, 0],
  [-1, 3, 1],
])("log-odds of %d with variance %d move nearly to the moments of their exact posterior", (mean, variance, y) => {
  const [[ours], [truth]] = [
    stepped(BERNOULLI, [[mean, variance]], y),
    exact([[mean, variance]], ([s]) => sigmoid(y ? s : -s)),
  ];
  expect(Math.abs(ours[0] - truth[0])).toBeLessThan(0.06);
  expect(Math.abs(ours[1] / truth[1] - 1)).toBeLessThan(0.08);
});

test.each([
  { means: [0, 0, 0], variances: [1, 1, 1], y: 0 },
  { means: [1, 0, -2], variances: [0.3, 0.3, 1], y: 2 },
  { means: [2, -1, 0], variances: [2, 2, 2], y: 1 },
  { means: [0.5, 0, -3], variances: [0.1, 0.1, 2], y: 0 },
])("three scores of $means move nearly to the moments of their exact posterior", ({ means, variances, y }) => {
  const beliefs = means.map((mean, i) => [mean, variances[i]]);
  const truth = exact(beliefs, (scores) => 1 / scores.reduce((sum, score) => sum + Math.exp(score - scores[y]), 0));
  for (const [i, [mean, variance]] of stepped(CATEGORICAL, beliefs, y).entries()) {
    expect(Math.abs(mean - truth[i][0]) / Math.sqrt(variances[i])).toBeLessThan(0.2);
    expect(Math.abs(variance / truth[i][1] - 1)).toBeLessThan(0.2);
  }
});
