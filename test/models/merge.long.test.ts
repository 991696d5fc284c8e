import {
  AdaptiveClassifier,
  AdaptiveRegressor,
  BoostedRegressor,
  keyed,
  LinearRegression,
  load,
  merge,
  save,
} from "online-newton";
import { expect, test } from "vitest";
import { cell } from "../../src/kernel/panels.js";
import * as at from "../../src/step/layout.js";
import { CENTRE, FACTOR, SCALE } from "../../src/step/scales.js";
import { expectClose } from "../support/compare.js";
import { solve } from "../support/direct.js";
import { Random } from "../support/random.js";
import { modelOf, rmseOn } from "../table/support.js";
import { coin, leastLoss, mean, plane, rms, rows, sigmoid } from "./adaptive/streams.js";

function taught(model, stream) {
  for (const [x, y, , weight] of stream) model.learnOne(x, y, weight);
  return model;
}

const deal = (base, count, stream) =>
  Array.from({ length: count }, (_, shard) =>
    taught(
      load(save(base)),
      stream.filter((_row, i) => i % count === shard),
    ),
  );

function inRounds(start, rounds, stream, hasBase = true) {
  const size = stream.length / rounds;
  let base = start;
  for (let i = 0; i < stream.length; i += size)
    base = merge(deal(base, 4, stream.slice(i, i + size)), hasBase ? { base } : {});
  return base;
}

const error = (model, stream) => rms(stream.map(([x, y]) => model.predictOne(x) - y));
const logLoss = (model, stream) => mean(stream.map(([x, y]) => -Math.log(model.predictProbaOne(x).get(y))));

const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);

/** Of a model of `plane`: the weights, their covariance U D Uᵀ, and what it makes of a row. */
function steadyFilter(model) {
  const { m } = model.core.predictor.arena;
  const [slots, factors, first] = [[0, 1, 2, 3], at.factorsAt(m, 0, 0), at.vectorAt(m, 0, at.FIRST_FILTER)];
  const U = slots.map((i) => slots.map((j) => (i > j ? 0 : m[factors + 2 * m[at.CAPACITY] + cell(i, j)])));
  const scale = (i, field) => m[m[at.SCALES] + SCALE * i + field];
  return {
    weights: slots.map((slot) => m[first + slot]),
    P: U.map((row) =>
      U.map((other) =>
        dot(
          row,
          other.map((entry, k) => entry * m[factors + k]),
        ),
      ),
    ),
    z: (x) => [1, ...[x.a, x.b, x.c].map((value, i) => (value - scale(i, CENTRE)) * scale(i, FACTOR))],
  };
}

test.each([1, 5])(
  "in %i rounds, least squares merge into the direct solve on the base's belief and all rows",
  (rounds) => {
    const base = taught(new AdaptiveRegressor({ drift: false }), rows(400, plane));
    const stream = rows(2000, plane, 2);
    // The base's belief, in its own scales, is where the direct solve starts.
    const { weights, P, z } = steadyFilter(base);
    const units = [0, 1, 2, 3].map((j) => [0, 1, 2, 3].map((i) => Number(i === j)));
    const [A, b] = [units.map((unit) => solve(P, unit)), solve(P, weights)];
    for (const [x, y] of stream) {
      for (const [i, first] of z(x).entries()) {
        b[i] += first * y;
        for (const [j, second] of z(x).entries()) A[i][j] += first * second;
      }
    }
    const direct = solve(A, b);
    const merged = steadyFilter(inRounds(base, rounds, stream));
    for (const [x] of rows(5, plane, 3)) expectClose(dot(merged.z(x), merged.weights), dot(z(x), direct), 1e-9);
  },
);

test("models with other scales, features and categories merge into one that knows them all", () => {
  const effects = { north: 5, south: -5, east: 2, west: -2 };
  const region = (towns, centre, extra) => (random) => {
    const [town, a, more] = [towns[random.below(towns.length)], centre + random.normal(), random.normal()];
    return [{ town, a, [extra]: more }, 1e6 + effects[town] + 2 * a + 3 * more + random.normal()];
  };
  const regions = [region(["north", "south", "east"], 0, "b"), region(["east", "west"], 10, "c")];
  const models = regions.map((make, i) => taught(new AdaptiveRegressor(), rows(3000, make, i + 1)));
  const before = models.map((model) => save(model));
  const merged = merge(models);
  for (const make of regions) expect(error(merged.freeze(), rows(1000, make, 9))).toBeLessThan(1.08);
  expect(models.map((model) => save(model))).toEqual(before);
});

test("models that disagree merge into one whose intervals still hold", () => {
  const streams = [0, 10].map((level) => rows(3000, plane, 1 + level).map(([x, y]) => [x, y + level]));
  const merged = merge(streams.map((stream) => taught(new AdaptiveRegressor(), stream)));
  const covers = ([x, y], _i, _all, [low, high] = merged.predictInterval(x)) => low <= y && y <= high;
  expect(mean(streams.flat().map(covers))).toBeGreaterThan(0.87);
});

test("rows count by their sample weights, whichever model learned them", () => {
  const level = (y, weight) => rows(1000, (random) => [{ a: random.normal() }, y + random.normal(), 0, weight], y + 1);
  const merged = merge([level(0, 300), level(8, 100)].map((stream) => taught(new AdaptiveRegressor(), stream)));
  expect(merged.predictOne({ a: 0 })).toBeCloseTo(2, 0);
});

test.each([
  { rounds: 1, maxDense: 320 },
  { rounds: 8, maxDense: 320 },
  { rounds: 1, maxDense: 12 },
  { rounds: 8, maxDense: 12 },
])("150 categories, $maxDense of them at most dense, are learned in $rounds rounds", ({ rounds, maxDense }) => {
  const make = (random) => {
    const [item, a] = [Math.floor(150 * random.uniform() ** 2), random.normal()];
    return [{ item: `item ${item}`, a }, 2 * Math.sin(item) + a + random.normal()];
  };
  const [stream, later] = [rows(4000, make), rows(4000, make, 2)];
  const blank = new AdaptiveRegressor({ maxDense });
  const [[single], [lone]] = [1, 4].map((count) => deal(blank, count, stream).map((one) => error(one.freeze(), later)));
  expect((lone - error(inRounds(blank, rounds, stream).freeze(), later)) / (lone - single)).toBeGreaterThan(0.75);
});

test("two classes merge whichever came first, and the result goes on learning", () => {
  const stream = rows(4000, coin);
  const halves = [
    [false, true],
    [true, false],
  ].map((classes, i) => taught(new AdaptiveClassifier({ classes }), stream.slice(2000 * i, 2000 * (i + 1))));
  const [merged, later] = [load(save(merge(halves))), rows(4000, coin, 2)];
  expect(logLoss(merged, later)).toBeLessThan(1.01 * leastLoss(later));
  const flipped = later.map(([x, y]) => [x, !y]);
  expect(logLoss(taught(merged, flipped), flipped)).toBeLessThan(1.2 * leastLoss(later));
});

test("a class that only one model has seen is kept, and many rounds of many classes stay sound", () => {
  const make = (count) => (random) => {
    const kind = random.below(count);
    return [
      { a: 3 * Math.cos(1.6 * kind) + random.normal(), b: 3 * Math.sin(1.6 * kind) + random.normal() },
      `k${kind}`,
    ];
  };
  const later = rows(2000, make(4), 9);
  const merged = merge([2, 4].map((count) => taught(new AdaptiveClassifier(), rows(1500, make(count), count))));
  expect(mean(later.map(([x, y]) => merged.predictOne(x) === y))).toBeGreaterThan(0.93);
  const stream = rows(4000, make(4));
  const single = logLoss(taught(new AdaptiveClassifier({ drift: false }), stream).freeze(), later);
  expect(logLoss(inRounds(new AdaptiveClassifier(), 20, stream), later)).toBeLessThan(1.15 * single);
});

test("models with no class in common keep each one's classes to its own rows", () => {
  const make = (first, count) => (random) => {
    const kind = first + random.below(count);
    return [{ a: 3 * kind + random.normal() }, `k${kind}`];
  };
  const merged = merge([0, 2].map((first) => taught(new AdaptiveClassifier(), rows(200, make(first, 2), first + 1))));
  // The best possible rule is right on 90%.
  expect(mean(rows(1000, make(0, 4), 9).map(([x, y]) => merged.predictOne(x) === y))).toBeGreaterThan(0.7);
});

test("intervals hold when the largest model has seen only one target", () => {
  const make = (spread) => (random) => [{ a: random.normal() }, spread * random.normal()];
  const [still, varied] = [rows(600, make(0)), rows(500, make(1), 2)];
  const merged = merge([still, varied].map((stream) => taught(new AdaptiveRegressor(), stream)));
  const covered = [...still, ...varied].map(([x, y]) => {
    const [low, high] = merged.predictInterval(x);
    return low <= y && y <= high;
  });
  expect(mean(covered)).toBeGreaterThan(0.8);
});

test("a model in which a column changed its unit after the base still merges soundly", () => {
  const make =
    (unit) =>
    (random, _i, a = 10 + random.normal()) => [{ a: unit * a }, 2 * a + random.normal()];
  const base = taught(new AdaptiveRegressor(), rows(1000, make(1000)));
  const merged = merge(deal(base, 2, rows(12_000, make(1), 2)), { base });
  expect(error(merged, rows(1000, make(1), 3))).toBeLessThan(1.1);
});

test("keyed models merge key by key, and can learn new keys", () => {
  const slopes = { Oslo: 3, Rome: -3, Lima: 1 };
  const make = (shops) => (random) => {
    const [shop, a] = [shops[random.below(shops.length)], random.normal()];
    return [{ shop, a }, slopes[shop] * a + random.normal()];
  };
  const create = () => keyed({ by: "shop", create: () => new AdaptiveRegressor() });
  const merged = merge(
    [["Oslo"], ["Oslo", "Rome"]].map((shops, i) => taught(create(), rows(1000, make(shops), i + 1))),
  );
  taught(merged, rows(500, make(["Lima"])));
  expect(error(load(save(merged)).freeze(), rows(2000, make(Object.keys(slopes)), 5))).toBeLessThan(1.05);
});

const coverage = (model, stream) =>
  mean(stream.map(([x, y], _i, _all, [low, high] = model.predictInterval(x)) => low <= y && y <= high));

const reversedAt = (row) => (random, i) => {
  const a = random.normal();
  return [{ a }, (i < row ? -5 : 5) * a + 0.1 * random.normal()];
};

test("shards whose slope was reversed merge into a model with the new slope, and with a shard's intervals", () => {
  const shards = deal(new AdaptiveRegressor(), 2, rows(20_000, reversedAt(6000)));
  const [merged, later] = [merge(shards), rows(1000, reversedAt(0), 2)];
  for (const model of [merged, merged.freeze()]) expect(error(model, later)).toBeLessThan(0.11);
  expect(coverage(merged, later)).toBeGreaterThan(0.83);
  expect(coverage(merged.freeze(), later)).toBeGreaterThan(
    mean(shards.map((shard) => coverage(shard.freeze(), later))) - 0.05,
  );
});

test("a regressor that is merged in rounds leaves the old slope behind", () => {
  const merged = inRounds(new AdaptiveRegressor(), 30, rows(12_000, reversedAt(3600)));
  expect(error(merged, rows(1000, reversedAt(0), 2))).toBeLessThan(0.11);
});

test("a classifier that is merged in rounds follows a reversed rule", () => {
  const make = (row) => (random, i) => {
    const a = random.normal();
    const probability = sigmoid((i < row ? -3 : 3) * a);
    const y = random.uniform() < probability;
    return [{ a }, y, y ? probability : 1 - probability];
  };
  const [merged, later] = [inRounds(new AdaptiveClassifier(), 20, rows(8000, make(2400))), rows(1000, make(0), 2)];
  for (const model of [merged, merged.freeze()]) expect(logLoss(model, later)).toBeLessThan(1.05 * leastLoss(later));
});

test.each([
  [10, true],
  [10, false],
  [1000, true],
])("60 rounds follow a level that falls by %i (base: %s)", (fall, hasBase) => {
  const make =
    (row) =>
    (random, i, [x, y] = plane(random)) => [x, i < row ? y : y - fall];
  const merged = inRounds(new AdaptiveRegressor(), 60, rows(6000, make(3000)), hasBase);
  const later = rows(1000, make(0), 2);
  for (const model of [merged, merged.freeze()]) {
    expect(error(model, later)).toBeLessThan(1.1);
    expect(Math.abs(coverage(model, later) - 0.9)).toBeLessThan(0.07);
  }
});

test("a merged model keeps to the values that any of its parts has seen", () => {
  const count = (random, _i, a = random.below(4)) => [{ a }, a * random.below(3)];
  const [counts, more] = [1, 2].map((seed) => taught(new AdaptiveRegressor(), rows(400, count, seed)));
  const merged = merge([counts, more]);
  expect(merged.predictOne({ a: -5 })).toBeGreaterThanOrEqual(0);
  expect(merged.predictInterval({ a: 2 }).every(Number.isInteger)).toBe(true);
  const signed = taught(
    new AdaptiveRegressor(),
    rows(300, (random, _i, a = -5 * random.uniform()) => [{ a }, a + random.normal()]),
  );
  expect(merge([counts, signed]).predictOne({ a: -5 })).toBeLessThan(-3);
});

test("a copy adds nothing, and neither does a model that the other grew from", () => {
  const [early, later] = [taught(new AdaptiveRegressor(), rows(1024, plane)), rows(200, plane, 3)];
  const grown = taught(load(save(early)), rows(500, plane, 2));
  const twice = merge([grown, load(save(grown))]);
  for (const [x] of later.slice(0, 5)) expectClose(twice.freeze().predictOne(x), grown.freeze().predictOne(x), 1e-3);
  expectClose(steadyFilter(twice).P[0][0], steadyFilter(grown).P[0][0], 1e-3);
  expect([twice, merge([early, grown])].map((model) => model.core.predictor.encoder.rows)).toEqual([1524, 1524]);
});

test.each([true, false])(
  "after 24 rounds of eight tables (base: %s), each row has counted once and the file opens",
  (hasBase) => {
    const records = (count, seed) => rows(count, plane, seed).map(([x, y]) => ({ ...x, y }));
    const stream = records(24 * 40, 1);
    let base = modelOf(stream[0]);
    for (let round = 0; round < 24; round++) {
      const file = save(base);
      const shards = Array.from({ length: 8 }, () => load(file));
      for (let i = 0; i < 40; i++) shards[i % 8].learnOne(stream[40 * round + i]);
      base = merge(shards, hasBase ? { base } : {});
    }
    const opened = load(save(base));
    expect(opened.rows).toBe(960);
    expect(rmseOn(opened, records(1000, 2))).toBeLessThan(1.1);
  },
);

const learned = (seed = 1) => taught(new AdaptiveRegressor(), rows(50, plane, seed));
const once = learned();

test.each([
  [() => merge([]), /one or more models/],
  [() => merge([once, once]), /given twice/],
  [() => merge([once, new AdaptiveClassifier()]), /two kinds, AdaptiveRegressor and AdaptiveClassifier/],
  [() => merge([once, once.freeze()]), /frozen/],
  [() => merge([new BoostedRegressor(), new BoostedRegressor()]), /Trees do not add up/],
  [() => merge([new LinearRegression(), new LinearRegression()]), /Only adaptive/],
  [() => merge([once, new AdaptiveRegressor()], { base: learned() }), /did not start from the base/],
  [() => merge([once], { base: learned(2) }), /did not start from the base/],
  [() => merge([once, new AdaptiveRegressor({ categorical: ["a"] })]), /"a" is a category to one and a number/],
])("what cannot be merged is refused with the reason (%#)", (attempt, reason) => {
  expect(attempt).toThrow(reason);
});

test.each([1, 2, 3, 4])("a column that one shard gained late keeps its weight, with seed %i", (seed) => {
  const random = new Random(seed);
  const teach = (model, count, withColumn) => {
    for (let i = 0; i < count; i++) {
      const x = i < count - withColumn ? { a: random.normal() } : { a: random.normal(), z: random.normal() };
      model.learnOne(x, x.a + 2 * (x.z ?? 0) + random.normal());
    }
    return model;
  };
  const base = teach(new AdaptiveRegressor(), 20_000, 0);
  const shards = [300, 0].map((withColumn) => teach(load(save(base)), 3000, withColumn));
  const own = shards[0].freeze().weights.get("z");
  expect(own).toBeGreaterThan(1.5);
  expect(merge(shards, { base }).freeze().weights.get("z") / own).toBeGreaterThan(0.9);
});
