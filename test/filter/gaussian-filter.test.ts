import { describe, expect, test } from "vitest";
import { CATEGORY } from "../../src/features/names.js";
import { Estimate } from "../../src/filter/estimate.js";
import { gaussianSteps } from "../../src/filter/gaussian.js";
import { GaussianFilter } from "../../src/filter/gaussian-filter.js";
import { logisticSteps, moderate } from "../../src/filter/logistic.js";
import { expectClose } from "../support/compare.js";
import { Random } from "../support/random.js";
import { DenseFilter } from "./dense-filter.js";

const DENSE = 6;
const sigmoid = (score) => 1 / (1 + Math.exp(-score));
const kappa = ({ variance }) => 1 / Math.sqrt(1 + (Math.PI * variance) / 8);

/** `derive` gives, for each score, the first two derivatives of the label's log-probability. */
const LIKELIHOODS = {
  gaussian: {
    count: 1,
    label: (random, x) => ({ target: 3 + 2 * x[1] - x.at(-1) + random.normal(), weight: 0.2 + 2 * random.uniform() }),
    step: (estimate) => gaussianSteps(estimate, 1, 1),
    derive: ([{ mean, variance }], { target, weight }) => [
      [(target - mean) / (variance + 1 / weight), -1 / (variance + 1 / weight)],
    ],
  },
  logistic: {
    count: 1,
    label: (random, x) => ({ target: Number(random.uniform() < sigmoid(2 * x[1] - x.at(-1))), weight: 1 }),
    step: classify,
    derive([score], { target }) {
      const p = sigmoid(kappa(score) * score.mean);
      return [[kappa(score) * (target - p), -(kappa(score) ** 2) * p * (1 - p)]];
    },
  },
  softmax: {
    count: 3,
    label: (random, x) => ({ target: random.uniform() < 0.7 ? Number(x[1] > 0) : random.below(3), weight: 1 }),
    step: classify,
    derive(scores, { target }) {
      const common = scores.reduce((sum, score) => sum + kappa(score), 0) / scores.length;
      const odds = scores.map(({ mean }) => Math.exp(common * mean));
      return scores.map((score, i) => {
        const p = odds[i] / odds.reduce((sum, value) => sum + value);
        return [kappa(score) * (Number(i === target) - p), -(kappa(score) ** 2) * p * (1 - p)];
      });
    },
  },
};

function classify(estimate) {
  moderate(estimate, 1);
  logisticSteps(estimate, 1);
}

function read(filters, x, estimate) {
  const { features } = estimate;
  features.reset(DENSE);
  features.z.set(x.slice(0, DENSE));
  for (const [entry, value] of x.slice(DENSE).entries()) {
    const place = value === 0 ? -1 : features.push(CATEGORY, "tail", `${entry}`, entry, entry);
    if (place >= 0) features.scaled[place] = value;
  }
  for (const [i, filter] of filters.entries()) filter.read(features, estimate.readings[i]);
}

describe.each(Object.keys(LIKELIHOODS))("with the %s likelihood", (name) => {
  const { count, label, step, derive } = LIKELIHOODS[name];

  test.each([
    { drift: 0, interceptDrift: 0, entries: 0 },
    { drift: 0, interceptDrift: 0, entries: 5 },
    { drift: 0.002, interceptDrift: 0.05, entries: 0 },
    { drift: 0.002, interceptDrift: 0.05, entries: 5 },
  ])("a drift of $drift and a tail of $entries give the dense calculation's scores", ({ entries, ...drifts }) => {
    const prior = { weight: 0.5, intercept: 2, tail: 1.5, ...drifts };
    const filters = Array.from({ length: count }, () => new GaussianFilter(prior, DENSE, entries));
    // With cells of their own, entries learn from every row.
    for (const { tail } of filters) for (let entry = 0; entry < entries; entry++) tail.own(entry);
    const references = filters.map(() => new DenseFilter(prior, DENSE, entries));
    const random = new Random(5);
    const estimate = new Estimate();
    estimate.reset(count, 1, 0);
    for (let row = 0; row < 300; row++) {
      const shared = random.normal();
      const tail = Array.from({ length: entries }, () => (random.uniform() < 0.4 ? 1 - 2 * random.uniform() : 0));
      const x = [1, ...random.vector(DENSE - 1).map((value) => value + shared), ...tail];
      const scores = references.map((reference) => reference.score(x));
      read(filters, x, estimate);
      expectClose(
        estimate.readings.map(({ mean, variance }) => ({ mean, variance })),
        scores,
        1e-9,
      );

      const y = label(random, x);
      step(Object.assign(estimate, y));
      for (const [i, filter] of filters.entries()) filter.update(estimate.features, estimate.readings[i]);
      for (const [i, [slope, bend]] of derive(scores, y).entries()) references[i].update(x, slope, bend);
    }
  });
});

test.each([
  [0, 1, 1],
  [1, 2, 0],
  [-1, 3, 1],
])("a score of %d with variance %d moves nearly to the moments of its exact posterior", (mean, variance, target) => {
  const moments = [0, 0, 0];
  for (let score = -20; score < 20; score += 0.01) {
    const density = Math.exp(-((score - mean) ** 2) / (2 * variance)) * sigmoid(target ? score : -score);
    for (const power of [0, 1, 2]) moments[power] += density * score ** power;
  }
  const filter = new GaussianFilter({ weight: 1, intercept: variance, tail: 1, drift: 0, interceptDrift: 0 }, DENSE, 0);
  filter.weights[0] = mean;
  const estimate = Object.assign(new Estimate(), { target, weight: 1 });
  estimate.reset(1, 1, 0);
  const x = [1, ...Array(DENSE - 1).fill(0)];
  read([filter], x, estimate);
  classify(estimate);
  filter.update(estimate.features, estimate.readings[0]);
  read([filter], x, estimate);
  const exactMean = moments[1] / moments[0];
  expect(Math.abs(estimate.readings[0].mean - exactMean)).toBeLessThan(0.06);
  expect(Math.abs(estimate.readings[0].variance / (moments[2] / moments[0] - exactMean ** 2) - 1)).toBeLessThan(0.08);
});
