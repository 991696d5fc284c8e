import { AveragePrecision, load, save } from "online-newton";
import { expect, test } from "vitest";
import { Random } from "../support/random.js";

/** The definition: the mean, over the positive rows, of the precision among all rows that score as high. */
function exact(rows) {
  const byScore = new Map();
  for (const [y, score, weight = 1] of rows) {
    const [positive, all] = byScore.get(score) ?? [0, 0];
    byScore.set(score, [positive + (y ? weight : 0), all + weight]);
  }
  let [found, called, sum] = [0, 0, 0];
  for (const [, [positive, all]] of [...byScore].sort(([a], [b]) => b - a)) {
    found += positive;
    called += all;
    sum += (positive * found) / called;
  }
  return sum / found;
}

function scored(rows, metric = new AveragePrecision()) {
  for (const row of rows) metric.update(...row);
  return metric;
}

function stream(count, rate, spread, seed = 1) {
  const random = new Random(seed);
  return Array.from({ length: count }, () => {
    const probability = 1 / (1 + Math.exp(-spread * random.normal()) / rate);
    return [random.uniform() < probability, probability];
  });
}

test("a short stream is exact, with ties, weights and scores of either sign", () => {
  const random = new Random(2);
  const rows = stream(5000, 0.2, 1).map(([y, p]) => [y, Math.round(200 * p - 50) / 7, 0.5 + random.below(3)]);
  expect(scored(rows).get()).toBeCloseTo(exact(rows), 12);
  expect(new AveragePrecision().get()).toBe(0);
});

test.each([
  ["balanced classes", () => stream(100_000, 1, 2)],
  ["a rare class", () => stream(150_000, 2e-4, 2)],
  ["a rare class with tiny probabilities", () => stream(100_000, 1e-3, 2).map(([y, p]) => [y, p * 1e-12])],
  ["rising scores", () => stream(100_000, 0.01, 2).sort((a, b) => a[1] - b[1])],
  ["falling scores", () => stream(100_000, 0.01, 2).sort((a, b) => b[1] - a[1])],
  ["the positive rows last", () => stream(100_000, 0.003, 2).sort((a, b) => a[0] - b[0])],
  ["the positive rows first", () => stream(100_000, 0.05, 2).sort((a, b) => b[0] - a[0])],
])("a long stream is within 0.5%% of exact, in bounded memory: %s", (_, make) => {
  const rows = make();
  const metric = scored(rows);
  expect(Math.abs(metric.get() / exact(rows) - 1)).toBeLessThan(0.005);
  expect(save(metric).length).toBeLessThan(600_000);
});

test("weights that span every scale cannot lift the bound on memory", () => {
  const rows = Array.from({ length: 40_000 }, (_, i) => [i % 2 === 0, -i, 1e-90 * 1.01 ** i]);
  expect(save(scored(rows)).length).toBeLessThan(600_000);
});

test("it continues bit for bit after loading", () => {
  const rows = stream(30_000, 0.1, 1);
  const resumed = scored(rows.slice(10_000), load(save(scored(rows.slice(0, 10_000)))));
  expect(save(resumed)).toBe(save(scored(rows)));
});

test("no threshold has a better F1 than the best one, which gives the F1 that it states", () => {
  const rows = stream(1500, 0.05, 2);
  const f1At = (threshold) => {
    const called = rows.filter(([, p]) => p >= threshold);
    return (2 * called.filter(([y]) => y).length) / (called.length + rows.filter(([y]) => y).length);
  };
  const { threshold, f1 } = scored(rows).bestF1();
  expect(f1At(threshold)).toBe(f1);
  expect(Math.max(...rows.map(([, p]) => f1At(p)))).toBe(f1);
});
