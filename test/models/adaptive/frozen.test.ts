import { AdaptiveClassifier, AdaptiveRegressor, save } from "online-newton";
import { expect, test } from "vitest";
import { Random } from "../../support/random.js";
import { coin, leastLoss, mean, plane, rms, rows } from "./streams.js";

function taught(model, stream) {
  for (const [x, y] of stream) model.learnOne(x, y);
  return model;
}

/** y = 3a, plus a level that wanders about 0 with a deviation of 4. */
function wandering(count) {
  let level = 0;
  return rows(count, (random, row) => {
    level = 0.97 * level + random.normal();
    const a = random.normal();
    return [{ row, a }, 3 * a + level];
  });
}

test("a frozen model's intervals hold without fresh labels, where the live model's do not", () => {
  const stream = wandering(30_000);
  const live = taught(new AdaptiveRegressor(), stream.slice(0, 20_000));
  const coverage = (model) =>
    mean(stream.slice(20_000).map(([x, y], _i, _all, [low, high] = model.predictInterval(x)) => low <= y && y <= high));
  expect(Math.abs(coverage(live.freeze()) - 0.9)).toBeLessThan(0.05);
  expect(coverage(live)).toBeLessThan(0.5);
});

test("a feature a thousand deviations out gets an interval that holds the straight line's value", () => {
  const live = taught(new AdaptiveRegressor(), rows(2000, plane));
  for (const model of [live, live.freeze()]) {
    const [low, high] = model.predictInterval({ a: 1000, b: 0, c: 0 });
    expect(low).toBeLessThan(10);
    expect(high).toBeGreaterThan(2010);
  }
});

test("a frozen classifier's loss is within 2% of the truth's, and its explanation gives its probability", () => {
  const frozen = taught(new AdaptiveClassifier(), rows(5000, coin)).freeze();
  const later = rows(5000, coin, 2);
  expect(mean(later.map(([x, y]) => -Math.log(frozen.predictProbaOne(x).get(y))))).toBeLessThan(
    1.02 * leastLoss(later),
  );
  const p = frozen.predictProbaOne(later[0][0]).get(true);
  expect(frozen.explainOne(later[0][0], true).score).toBeCloseTo(Math.log(p / (1 - p)), 10);
});

test("on classes that do not overlap, a frozen classifier is as bold as the live one", () => {
  const apart = (random, _i, a = random.normal(), b = random.normal()) => [{ a, b }, 3 * a > 2 * b];
  const live = taught(new AdaptiveClassifier(), rows(3000, apart));
  const loss = (model) => mean(rows(3000, apart, 2).map(([x, y]) => -Math.log(model.predictProbaOne(x).get(y))));
  expect(loss(live.freeze())).toBeLessThan(1.5 * loss(live));
});

test("a frozen model of 100 features saves in a fifth of the live one's size", () => {
  const live = taught(
    new AdaptiveRegressor(),
    rows(300, (random) => [random.vector(100), random.normal()]),
  );
  expect(save(live.freeze()).length).toBeLessThan(save(live).length / 5);
});

test("the strongest columns are those that tell, summed over their categories, and no row number or wild column", () => {
  const stream = rows(5000, (random, row) => {
    const [a, town] = [random.normal(), random.below(8)];
    const wild = row % 500 === 250 ? 1e5 : random.normal();
    return [{ row, a, wild, town: `town ${town}` }, a + town + row / 1000 + random.normal()];
  });
  const strongest = taught(new AdaptiveRegressor(), stream).strongest();
  expect(strongest.map(({ feature }) => feature)).toEqual(["town", "a", "wild"]);
  expect(strongest[1].strength).toBeCloseTo(1, 1);
  expect(strongest[2].strength).toBeLessThan(0.1);
});

test("without drift, rows sorted by their target teach what shuffled ones do", () => {
  const stream = rows(3000, plane);
  const later = rows(1000, plane, 2);
  const error = (order) => {
    const model = taught(new AdaptiveRegressor({ drift: false }), order);
    return rms(later.map(([x, y]) => model.predictOne(x) - y));
  };
  expect(error(stream.toSorted((p, q) => p[1] - q[1]))).toBeLessThan(1.01 * error(new Random(1).shuffled(stream)));
});

test("a Date's hour, a nested number and the members of a set are all learned", () => {
  const stream = rows(6000, (random) => {
    const [hour, size] = [random.below(24), random.normal()];
    const tags = random.shuffled(["sale", "new", "red", "big"]).slice(random.below(5));
    const x = { at: new Date(Date.UTC(2024, 0, 1 + random.below(300), hour)), item: { size }, tags };
    return [x, 5 * Math.sin((Math.PI * hour) / 12) + 2 * size + 4 * tags.includes("sale") + random.normal()];
  });
  const frozen = taught(new AdaptiveRegressor(), stream.slice(0, 5000)).freeze();
  expect(rms(stream.slice(5000).map(([x, y]) => frozen.predictOne(x) - y))).toBeLessThan(1.1);
});
