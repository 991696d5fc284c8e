import {
  AdaptiveClassifier,
  AdaptiveRegressor,
  Coverage,
  keyed,
  LinearRegression,
  load,
  MAE,
  Metric,
  Pinball,
  progressiveValScore,
  Rolling,
  save,
} from "online-newton";
import { expect, test } from "vitest";
import { Random } from "../support/random.js";
import { expectRefusal } from "../support/refusal.js";

/** Uniform from 0 to 100. */
const UNIFORM = { mean: 50, quantile: (p) => 100 * p, cdf: (y) => y / 100 };

function stream(count) {
  const random = new Random(3);
  return Array.from({ length: count }, (_, i) => {
    const x = { a: random.normal(), shop: i % 2 ? "north" : "south" };
    return [x, 3 * x.a + Math.exp(random.normal())];
  });
}

test("a quantile pays p for each unit under the target, and 1 − p for each unit over it", () => {
  const loss = new Pinball({ quantiles: [0.9] });
  loss.update(100, UNIFORM);
  expect(loss.get()).toBeCloseTo(9, 12);
  loss.update(60, [90], 3);
  expect(loss.get()).toBeCloseTo((9 + 3 * 3) / 4, 12);
  const usual = new Pinball();
  usual.update(50, UNIFORM);
  expect(usual.get()).toBeCloseTo((2.25 + 6.25 + 0 + 6.25 + 2.25) / 5, 12);
});

test("coverage takes the central interval of its level, ends included", () => {
  const half = new Coverage({ level: 0.5 });
  for (const y of [24, 25, 75, 76, 50]) half.update(y, UNIFORM);
  expect(String(half)).toBe("Coverage(0.5): 60.00%");
});

test("an unbounded answer is not scored", () => {
  for (const metric of [new Coverage(), new Pinball({ quantiles: [0.25, 0.75] })]) {
    metric.update(9, [1, 5]);
    metric.update(3, [0, Number.POSITIVE_INFINITY]);
    metric.update(3, [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY]);
    expect(metric.get()).toBe(metric instanceof Coverage ? 0 : (2 + 3) / 2);
  }
});

test.each([
  ["plain", 0, () => new AdaptiveRegressor()],
  ["plain", 25, () => new AdaptiveRegressor()],
  ["keyed", 0, () => keyed({ by: "shop", create: () => new AdaptiveRegressor() })],
])("validation of a %s model with a delay of %i scores what was predicted before the label", (_, delay, create) => {
  const [rows, model, waiting, answers] = [stream(400), create(), [], []];
  for (const [x, y] of rows) {
    if (waiting.length >= Math.max(delay, 1)) waiting.shift()();
    const distribution = model.predictDistribution(x);
    answers.push([y, distribution.quantile((1 - 0.8) / 2), distribution.quantile(0.9)]);
    const pending = model.predictPending(x);
    waiting.push(() => (delay ? model.learnPending(pending, y) : model.learnOne(x, y)));
  }
  const known = answers.filter(([, , high]) => Number.isFinite(high));
  const mean = (some, score) => some.reduce((sum, answer) => sum + score(answer), 0) / some.length;
  const covered = ([y, low, high]) => Number(low <= y && y <= high);
  const pinball = ([y, , high]) => (y > high ? 0.9 * (y - high) : 0.1 * (high - y));
  const expected = [covered, pinball].flatMap((score) => [mean(known, score), mean(known.slice(-50), score)]);
  const metrics = () =>
    [() => new Coverage({ level: 0.8 }), () => new Pinball({ quantiles: [0.9] })].flatMap((make) => [
      make(),
      new Rolling({ metric: make(), windowSize: 50 }),
    ]);
  const values = (list) => list.map((metric) => metric.get());
  const close = expected.map((value) => expect.closeTo(value, 10));

  const progressive = progressiveValScore(rows, create(), metrics(), delay ? { delay } : {});
  expect(values(progressive)).toEqual(close);
  expect(values(progressive.map((metric) => load(save(metric))))).toEqual(close);
  if (delay) return;
  const many = metrics();
  const [xs, ys] = [0, 1].map((part) => rows.map((row) => row[part]));
  create().learnMany(xs, ys, { metrics: many });
  expect(values(many)).toEqual(close);
});

test("a window that holds unbounded answers saves, and is not changed through the caller's list", () => {
  const recent = new Rolling({ metric: new Coverage(), windowSize: 3 });
  const interval = [0, 5];
  recent.update(1, [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY]);
  recent.update(1, interval);
  interval[0] = 2;
  recent.update(1, interval);
  expect(String(load(save(recent)))).toBe("Coverage@3: 50.00%");
});

test("a metric of the user's own is given whole distributions", () => {
  class Rank extends Metric {
    name = "Rank";
    needs = "distribution";
    ranks = [];
    get = () => this.ranks.reduce((sum, rank) => sum + rank, 0) / this.ranks.length;
    reset = () => void this.ranks.splice(0);
    add = (y, distribution) => void this.ranks.push(distribution.cdf(y));
  }
  const metrics = [new Rank(), new Rolling({ metric: new Rank(), windowSize: 500 })];
  for (const metric of progressiveValScore(stream(1000), new AdaptiveRegressor(), metrics)) {
    expect(metric.get()).toBeCloseTo(0.5, 1);
  }
});

test("a model with no distribution has the pinball loss of its predictions, and its coverage is refused at once", () => {
  const rows = stream(50).map(([{ a }, y]) => [{ a }, y]);
  const [median, mae] = progressiveValScore(rows, new LinearRegression(), [
    new Pinball({ quantiles: [0.5] }),
    new MAE(),
  ]);
  expect(median.get()).toBeCloseTo(mae.get() / 2, 12);
  const model = new LinearRegression();
  const metrics = [new Rolling({ metric: new Coverage(), windowSize: 5 })];
  expectRefusal(() => model.learnMany([{ a: 1 }], [2], { metrics }), "this model gives none", model);
  expectRefusal(() => progressiveValScore(rows, new AdaptiveClassifier(), new Pinball()), "scores regressors");
});

test("bad options and predictions are refused", () => {
  expectRefusal(() => new Pinball({ quantiles: [] }), "a list such as");
  expectRefusal(() => new Pinball({ quantiles: [90] }), "as 0.9 is for the 90th percentile");
  expectRefusal(() => new Pinball({ quantiles: [0.5, 0.5] }), "names 0.5 twice");
  expectRefusal(() => new Coverage({ level: 1 }), "level must be");
  for (const metric of [new Coverage(), new Pinball({ quantiles: [0.1, 0.9] })]) {
    for (const bad of [[1], [1, Number.NaN], ["1", 2], "3", null, Number.NaN, new Map()]) {
      expectRefusal(() => metric.update(1, bad), "The prediction must be", metric);
    }
    expectRefusal(() => metric.update("1", [0, 2]), "The target y", metric);
  }
  expectRefusal(() => new Coverage().update(1, [2, 0]), "an interval [low, high]");
});
