// Plain tables on which a model once lost to a constant, misread a value or gave a row away.
import {
  AdaptiveClassifier,
  AdaptiveRegressor,
  BoostedClassifier,
  BoostedRegressor,
  LinearRegression,
  load,
  pipeline,
  StandardScaler,
  save,
} from "online-newton";
import { describe, expect, test } from "vitest";
import { errors, losses, mean, plane, rms, rows } from "../models/adaptive/streams.js";

function taught(model, stream) {
  for (const [x, y] of stream) model.learnOne(x, y);
  return model;
}

const entropy = (shares) => -shares.reduce((sum, share) => sum + share * Math.log(share), 0);

/** Every number in a model's saved state. */
function numbersIn(data) {
  if (typeof data === "number") return [data];
  return typeof data === "object" && data !== null ? Object.values(data.snapshot?.() ?? data).flatMap(numbersIn) : [];
}

describe.each([
  ["adaptive", AdaptiveClassifier, AdaptiveRegressor],
  ["boosted", BoostedClassifier, BoostedRegressor],
])("the %s models", (_, Classifier, Regressor) => {
  test("have a constant's loss on rare clicks beside a time stamp", () => {
    const stream = rows(5000, (random, i) => [{ at: new Date(1.7e12 + 6e5 * i) }, random.uniform() < 0.005]);
    const share = mean(stream.map(([, y]) => Number(y)));
    expect(mean(losses(new Classifier({ classes: [false, true] }), stream))).toBeLessThan(
      1.05 * entropy([share, 1 - share]),
    );
  });

  test("have a constant's loss on four random classes beside a row number", () => {
    const stream = rows(4000, (random, id) => [
      { id, a: random.normal() },
      [0, 0, 0, 0, 0, 1, 1, 1, 2, 3][random.below(10)],
    ]);
    const model = new Classifier({ classes: [0, 1, 2, 3] });
    expect(mean(losses(model, stream))).toBeLessThan(1.01 * entropy([0.5, 0.3, 0.1, 0.1]));
  });

  test("freeze as the clean model after three wild targets, and come back to it at the next sound one", () => {
    const stream = rows(1500, (random) => [{ a: random.normal() }, 26 + random.normal()]);
    const model = taught(new Regressor(), [...stream, ...Array(3).fill([{ a: 0 }, -999])]);
    expect(model.freeze().predictOne({ a: 0 })).toBeCloseTo(26, 0);
    expect(taught(model, stream.slice(0, 1)).predictOne({ a: 0 })).toBeCloseTo(26, 0);
  });

  test("freeze as the clean model once an outage that passed for a jump has ended", () => {
    const stream = rows(1500, (random) => [{ a: random.normal() }, 26 + random.normal()]);
    const model = taught(new Regressor(), [...stream, ...Array(20).fill([{ a: 0 }, -999]), ...stream.slice(0, 3)]);
    expect(Math.abs(model.freeze().predictOne({ a: 0 }) - 26)).toBeLessThan(1);
  });

  test("give three random classes a third each beside a column that grows ever faster", () => {
    const model = taught(
      new Classifier(),
      rows(3000, (random, i) => [{ users: i ** 3 }, random.below(3)]),
    );
    for (const p of model
      .freeze()
      .predictProbaOne({ users: 3000 ** 3 })
      .values())
      expect(p).toBeCloseTo(1 / 3, 1);
  });

  test("freeze no worse than a constant just after a column has changed its unit", () => {
    const stream = rows(3000, (random, i, a = random.normal()) => [
      { w: (i < 2400 ? 1 : 1000) * (10 + a) },
      a + random.normal(),
    ]);
    const frozen = taught(new Regressor(), stream.slice(0, 2450)).freeze();
    const later = stream.slice(2450);
    expect(rms(later.map(([x, y]) => frozen.predictOne(x) - y))).toBeLessThan(1.05 * rms(later.map(([, y]) => y)));
  });

  test("predict no worse than a constant just after a column has changed its unit", () => {
    const stream = rows(2490, (random, i, a = random.normal()) => [
      { w: (i < 2400 ? 1 : 1000) * (10 + a) },
      a + random.normal(),
    ]);
    const later = stream.slice(2405);
    const made = errors(taught(new Regressor(), stream.slice(0, 2405)), later);
    expect(rms(made)).toBeLessThan(1.25 * rms(later.map(([, y]) => y)));
  });

  test("follow a far value after one that misled", () => {
    const stream = rows(700, (random, i, a = random.normal()) =>
      i === 499 ? [{ a: 7 }, 0] : [{ a }, a + random.normal()],
    );
    expect(taught(new Regressor(), stream).predictOne({ a: 9 })).toBeGreaterThan(2.5);
  });

  test.each([1, 2, 3])("take two neighbouring codes for facts of their own, on seed %i", (seed) => {
    const stream = rows(
      2000,
      (random, _i, a = random.normal(), u = random.uniform()) => {
        return u < 0.06 ? [{ a: u < 0.03 ? -999 : -998 }, u < 0.03 ? 7 : -7] : [{ a }, 3 * a + random.normal()];
      },
      seed,
    );
    const frozen = taught(new Regressor(), stream).freeze();
    for (const [a, truth] of [
      [1, 3],
      [-999, 7],
      [-998, -7],
    ])
      expect(Math.abs(frozen.predictOne({ a }) - truth)).toBeLessThan(0.7);
  });

  test("freeze without the addresses that a few rows held, and still know them", () => {
    const stream = rows(600, (random, i) => [{ to: `user${i >> 2}@example.com` }, (i < 4 ? 5 : 0) + random.normal()]);
    const file = save(taught(new Regressor({ drift: false }), stream).freeze());
    expect(file).not.toContain("example.com");
    const [known, unknown] = ["user0@example.com", "nobody@example.com"].map((to) => load(file).predictOne({ to }));
    expect(known).not.toBe(unknown);
  });

  test.each([0, 2])("freeze as the clean model after three wild targets from row %i on", (from) => {
    const stream = rows(1000, plane).map(([x, y], i) => [x, i >= from && i < from + 3 ? -9.99e8 : y]);
    const frozen = taught(new Regressor(), stream).freeze();
    expect(rms(rows(500, plane, 2).map(([x, y]) => frozen.predictOne(x) - y))).toBeLessThan(1.1);
  });

  test.each([-999, 9999])("take %i in 5%% of a column for a fact of its own, and keep the slope", (code) => {
    const stream = rows(2000, (random, _i, a = random.normal(), isCoded = random.uniform() < 0.05) => {
      return [{ a: isCoded ? code : a }, (isCoded ? 7 : 3 * a) + random.normal()];
    });
    const frozen = taught(new Regressor(), stream).freeze();
    for (const [a, truth] of [
      [-1, -3],
      [1, 3],
      [code, 7],
    ])
      expect(Math.abs(frozen.predictOne({ a }) - truth)).toBeLessThan(0.5);
  });

  test.each([
    ["decimal strings", (value) => value.toFixed(2)],
    ["bigints", BigInt],
  ])("learn %s from the first row on as the numbers that they are", (_name, spell) => {
    const stream = rows(300, (random, _i, a = 100 + random.below(5000)) => [{ a }, 2 * a + random.normal()]);
    expect(
      errors(
        new Regressor(),
        stream.map(([{ a }, y]) => [{ a: spell(a) }, y]),
      ),
    ).toEqual(errors(new Regressor(), stream));
  });

  test.each([
    ["leading zeros", (k) => `0${k}`],
    ["more digits than a number holds", (k) => `900719925474099300${k}`],
    ["a word before them", (k) => (k === 0 ? "none of these" : `${k}`)],
  ])("keep numerals with %s as categories", (_name, spell) => {
    const stream = rows(600, (random, i) => [{ code: spell(i % 5) }, 10 * ((i % 5) % 2) + random.normal()]);
    expect(rms(errors(new Regressor(), stream).slice(300))).toBeLessThan(1.1);
  });

  test.each([320, 2])("with room for %i dense features, leave no cell of any row in a frozen model", (maxDense) => {
    const stream = rows(700, (random, i) => {
      const x = {
        a: random.normal(),
        b: 1e3 * Math.exp(random.normal()),
        rising: 17.3 * i + random.uniform(),
        same: 0.123456,
      };
      return [x, x.a + Math.sqrt(i) + random.normal()];
    });
    const cells = new Set(stream.flatMap(([x, y]) => [...Object.values(x), y].flatMap((cell) => [cell, -cell])));
    const frozen = [
      taught(new Regressor({ maxDense }), stream),
      taught(
        new Classifier({ maxDense }),
        stream.map(([x, y]) => [x, y > 18]),
      ),
    ];
    expect(frozen.flatMap((model) => numbersIn(model.freeze())).filter((number) => cells.has(number))).toEqual([]);
  });

  test("give a row far from all others an interval that holds the straight line's value, live and frozen", () => {
    const live = taught(
      new Regressor(),
      rows(1000, (random, _i, a = random.normal()) => [{ a }, 2 * a + 10 + random.normal() / 2]),
    );
    for (const model of [live, live.freeze()]) expect(model.predictInterval({ a: 1000 })[1]).toBeGreaterThan(2010);
  });

  test("give the frozen form of a subclass the members of its type", () => {
    class Doubled extends Regressor {
      predictRow(row) {
        return 2 * super.predictRow(row);
      }
    }
    const model = taught(new Doubled(), rows(100, plane));
    const [frozen, x] = [model.freeze(), { a: 1, b: 0, c: 0 }];
    expect([frozen.predictOne(x), frozen.explainOne(x), frozen.weights]).toEqual([
      model.predictOne(x),
      model.explainOne(x),
      model.weights,
    ]);
    expect(() => frozen.learnOne(x, 1)).toThrow(expect.objectContaining({ code: "frozen" }));
  });
});

test("a linear model behind a scaler takes numerals as numbers too", () => {
  const stream = rows(50, plane);
  const spelt = stream.map(([x, y]) => [{ ...x, a: String(x.a) }, y]);
  const [plain, fromText] = [stream, spelt].map((each) =>
    errors(pipeline(new StandardScaler(), new LinearRegression()), each),
  );
  expect(fromText).toEqual(plain);
});

test("a boosted model ranks columns by their true effects, and gives one of many values but no effect next to nothing", () => {
  const stream = rows(3000, (random) => {
    const x = { married: `m${random.below(2)}`, hour: random.below(24), noise: random.normal() };
    return [x, 4 * Number(x.married === "m1") + 3 * Math.cos((Math.PI * x.hour) / 12) ** 2 + 2 * random.normal()];
  });
  const strongest = taught(new BoostedRegressor(), stream).strongest();
  expect(strongest.map(({ feature }) => feature)).toEqual(["married", "hour", "noise"]);
  // The deviations of the true effects.
  for (const [i, truth] of [2, 3 / Math.sqrt(8), 0].entries())
    expect(Math.abs(strongest[i].strength - truth)).toBeLessThan(0.3);
});
