import { AdaptiveRegressor, BoostedRegressor, keyed, load, merge, OneHotEncoder, pipeline, save } from "online-newton";
import { describe, expect, test } from "vitest";
import { mean, plane, rows } from "../models/adaptive/streams.js";

function taught(model, stream) {
  for (const [x, y, weight] of stream) model.learnOne(x, y, weight);
  return model;
}

/** A normal draw with its true tails, which the shared source of numbers cuts off. */
const gauss = (random) => Math.sqrt(-2 * Math.log(1 - random.uniform())) * Math.cos(2 * Math.PI * random.uniform());

function poisson(random, rate) {
  let events = 0;
  for (let product = random.uniform(); product > Math.exp(-rate); product *= random.uniform()) events++;
  return events;
}

const coverage = (model, stream) =>
  mean(stream.map(([x, y], _i, _all, [low, high] = model.predictInterval(x)) => low <= y && y <= high));
const LEVELS = [0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99];

describe.each([
  ["an adaptive", AdaptiveRegressor],
  ["a boosted", BoostedRegressor],
])("the distribution of %s regressor, live and frozen,", (_, Regressor) => {
  const views = (stream) => ((model) => [model, load(save(model.freeze()))])(taught(new Regressor(), stream));

  test("has a skewed amount's quantiles, for small and large predictions alike", () => {
    const price = (random, _i, size = 1 + 9 * random.uniform()) => [{ size }, size * Math.exp(0.6 * gauss(random))];
    for (const model of views(rows(5000, price))) {
      for (const size of [2, 9]) {
        const distribution = model.predictDistribution({ size });
        expect(distribution.mean).toBe(model.predictOne({ size }));
        for (const [p, z] of [
          [0.05, -1.645],
          [0.5, 0],
          [0.95, 1.645],
        ]) {
          expect(Math.abs(distribution.quantile(p) / size - Math.exp(0.6 * z)), `${size} at ${p}`).toBeLessThan(
            p > 0.5 ? 0.6 : 0.2,
          );
          expect(distribution.cdf(distribution.quantile(p))).toBeCloseTo(p, 9);
        }
        expect(model.predictInterval({ size }, 0.5)).toEqual([0.25, 0.75].map((p) => distribution.quantile(p)));
      }
    }
  });

  test("covers both groups of a column that triples the noise and leaves the mean, and flags one ordinary row in 100", () => {
    const row = (random, _i, isLoud = random.below(2), a = gauss(random)) => [
      { a, isLoud },
      a + (isLoud ? 3 : 1) * gauss(random),
    ];
    const [model, later] = [taught(new Regressor(), rows(4000, row)), rows(3000, row, 2)];
    const frozen = model.freeze();
    const said = later.map(([x, y]) => {
      const shares = [model, frozen].map((view) => view.predictDistribution(x).cdf(y));
      model.learnOne(x, y);
      return { isLoud: x.isLoud, shares };
    });
    for (const view of [0, 1]) {
      for (const group of [0, 1]) {
        const covered = said
          .filter(({ isLoud }) => isLoud === group)
          .map(({ shares }) => Math.abs(shares[view] - 0.5) <= 0.45);
        expect(Math.abs(mean(covered) - 0.9)).toBeLessThan(0.03);
      }
      expect(Math.abs(Math.log(mean(said.map(({ shares }) => shares[view] > 0.99)) / 0.01))).toBeLessThan(Math.LN2);
    }
  });

  test("of a count has whole quantiles that never cross or fall below 0, until a target of another kind comes", () => {
    const stream = rows(1200, (random, _i, a = random.normal()) => [{ a }, poisson(random, Math.exp(a))]);
    const [live, frozen] = views(stream);
    for (const model of [live, frozen]) {
      for (const a of [-30, -2, 0, 2]) {
        const distribution = model.predictDistribution({ a });
        const quantiles = LEVELS.map((p) => distribution.quantile(p));
        expect(quantiles).toEqual(quantiles.map((value) => Math.max(0, Math.round(value))).sort((x, y) => x - y));
        expect([distribution.mean >= 0, distribution.cdf(-1)]).toEqual([true, 0]);
      }
    }
    const lifted = taught(live, [[{ a: -2 }, -0.5]])
      .predictDistribution({ a: -3 })
      .quantile(0.05);
    expect([lifted < 0, Number.isInteger(lifted)]).toEqual([true, false]);
  });

  test("stays within limits that many targets reach, until one passes them", () => {
    const rating = (random, _, a = 2 * random.uniform() - 1) => [
      { a },
      Math.min(Math.max(Math.round(3 + 1.5 * a + gauss(random)), 1), 5),
    ];
    const ends = (model) => [-0.8, 0.8].map((a) => model.predictDistribution({ a }).quantile(a < 0 ? 0.002 : 0.998));
    const [live, frozen] = views(rows(2000, rating));
    expect([ends(live), ends(frozen)]).toEqual([
      [1, 5],
      [1, 5],
    ]);
    live.learnOne({ a: 0 }, 9);
    expect(ends(live)[1]).toBeGreaterThan(5);
  });

  test("is wider for a category that it has never met", () => {
    const stream = rows(600, (random, i) => [{ town: `t${i % 3}` }, 20 * (i % 3) + random.normal()]);
    for (const model of views(stream)) {
      const [[low, high], [newLow, newHigh]] = ["t1", "new"].map((town) => model.predictInterval({ town }));
      expect([high - low < 6, newLow < 0, newHigh > 40]).toEqual([true, true, true]);
    }
  });
});

test("a limit gives way to a prediction far past it", () => {
  const model = taught(
    new AdaptiveRegressor(),
    rows(2000, (random, _, km = Math.floor(20 * random.uniform())) => [
      { km },
      2 * km + Number(random.uniform() < 0.5),
    ]),
  );
  expect(model.predictInterval({ km: 25 })).toEqual([50, 51]);
});

test("merged models that disagree cover their rows, though a column foretells their own noise", () => {
  const shard = (level) =>
    rows(1500, (random, _, loud = Number(random.uniform() < 0.5)) => [
      { loud },
      level + (1 + 2 * loud) * gauss(random),
    ]);
  const shards = [0, 20].map(shard);
  const merged = merge(shards.map((stream) => taught(new AdaptiveRegressor(), stream)));
  for (const model of [merged, merged.freeze()]) expect(coverage(model, shards.flat())).toBeGreaterThan(0.85);
});

test("a young model says that it does not know, and of the far tails for longer", () => {
  const quantiles = (count) => {
    const distribution = taught(
      new AdaptiveRegressor(),
      rows(count, plane).map(([x, y]) => [x, y - 20]),
    ).predictDistribution({});
    return [0.05, 0.95, 0.999].map((p) => Number.isFinite(distribution.quantile(p)));
  };
  expect([0, 10, 40].map(quantiles)).toEqual([
    [false, false, false],
    [false, false, false],
    [true, true, false],
  ]);
});

test("a distribution follows noise that grows, and stays as it was when its model learns on", () => {
  const stream = rows(3000, (random, i) => [{ a: random.normal() }, (i < 2000 ? 1 : 5) * random.normal()]);
  const model = taught(new AdaptiveRegressor(), stream.slice(0, 2000));
  const early = model.predictDistribution({ a: 0 });
  const before = early.quantile(0.9);
  expect(Math.abs(coverage(taught(model, stream.slice(2000, 2400)), stream.slice(2400)) - 0.9)).toBeLessThan(0.05);
  expect(early.quantile(0.9)).toBe(before);
});

test("a distribution counts rows by their sample weights", () => {
  const stream = rows(6000, (random, i) => (i % 2 ? [{}, 10 + random.normal(), 9] : [{}, random.normal(), 1]));
  const model = taught(new AdaptiveRegressor({ drift: false }), stream);
  for (const view of [model, model.freeze()]) expect(view.predictDistribution({}).cdf(5)).toBeCloseTo(0.1, 1);
});

test("keyed models and pipelines hand on their model's distribution, and a pending row carries its interval", () => {
  const stream = rows(200, plane).map(([x, y]) => [{ ...x, shop: "a" }, y]);
  const plain = taught(new AdaptiveRegressor(), rows(200, plane));
  const x = { a: 1, b: 1, c: 0 };
  const create = () => pipeline(new OneHotEncoder(), new AdaptiveRegressor());
  const model = taught(keyed({ by: "shop", create }), stream);
  for (const [ours, own] of [
    [model, plain],
    [model.freeze(), plain.freeze()],
  ]) {
    expect(ours.predictDistribution({ ...x, shop: "a" }).quantile(0.7)).toBe(own.predictDistribution(x).quantile(0.7));
  }
  expect(load(save(model.predictPending({ ...x, shop: "a" }, 0.5))).interval).toEqual(plain.predictInterval(x, 0.5));
});

test.each([0, 1, Number.NaN, "0.5"])("the quantile %j is refused", (p) => {
  expect(() => new AdaptiveRegressor().predictDistribution({}).quantile(p)).toThrow(/p must be/);
});

test("a frozen model does not carry a change in the noise on along a column that keeps rising", () => {
  const row =
    (from) =>
    (random, i, a = gauss(random)) => [{ a, row: from + i }, a + (from + i < 1500 ? 1 : 5) * gauss(random)];
  const frozen = taught(new AdaptiveRegressor(), rows(3000, row(0))).freeze();
  expect(Math.abs(coverage(frozen, rows(2000, row(4000), 2)) - 0.9)).toBeLessThan(0.05);
});

describe("a frozen boosted regressor's quantiles", () => {
  const frozen = (stream, options) => load(save(taught(new BoostedRegressor(options), stream).freeze()));
  const wait = (random) => -Math.log(1 - random.uniform());

  test("follow a column that turns the skew round, and leaves the mean and the size of the errors", () => {
    const draw = (random, _i, side = random.uniform() < 0.5 ? -1 : 1) => [{ side }, 10 + side * (wait(random) - 1)];
    const model = frozen(rows(8000, draw));
    for (const side of [-1, 1]) {
      const distribution = model.predictDistribution({ side });
      for (const p of [0.05, 0.25, 0.5, 0.75, 0.95]) {
        const exact = 10 + side * (-Math.log(side > 0 ? 1 - p : p) - 1);
        expect(Math.abs(distribution.quantile(p) - exact), `${side} at ${p}`).toBeLessThan(0.2);
      }
      for (const p of [0.001, 0.1, 0.6, 0.999]) expect(distribution.cdf(distribution.quantile(p))).toBeCloseTo(p, 9);
    }
  });

  test("do not count twice what free text says, which the trees cannot see", () => {
    const draw = (random, _i, kind = Number(random.uniform() < 0.5), isDear = random.uniform() < 0.1 + 0.8 * kind) => [
      { kind, note: isDear ? "fine silk" : "plain wool" },
      (isDear ? 20 : 10) + gauss(random),
    ];
    expect(coverage(frozen(rows(2000, draw), { text: ["note"] }), rows(1000, draw, 2))).toBeGreaterThan(0.85);
  });

  test("get no forest of their own from errors that come in long runs, or that have shrunk since", () => {
    const partsWith = (error) => {
      const stream = rows(1000, (random, i) => [{ a: gauss(random) }, error(i, gauss(random))]);
      return Object.keys(JSON.parse(save(frozen(stream))).content.state.trees);
    };
    expect(partsWith((i, noise) => 3 * Math.sin(2 * i) + noise)).toContain("bends");
    expect(partsWith((i, noise) => 3 * Math.sin(i / 50) + noise)).not.toContain("bends");
    expect(partsWith((i, noise) => (i < 400 ? 10 : 1) * noise)).not.toContain("bends");
  });
});
