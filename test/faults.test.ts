// Faults that were reported against other online learners, each on a small input of our own.
import {
  AdaptiveClassifier,
  AdaptiveRegressor,
  CurvatureMatrix,
  keyed,
  LinearRegression,
  LogisticRegression,
  load,
  MAE,
  Newton,
  OneHotEncoder,
  pipeline,
  progressiveValScore,
  StandardScaler,
  save,
} from "online-newton";
import { openTable } from "online-newton/stream";
import { describe, expect, test, vi } from "vitest";
import { Random } from "./support/random.js";
import { expectRefusal } from "./support/refusal.js";

const newton = (options = {}) => new Newton({ lr: 1, eps: 1, ...options });
const scaled = (model) => pipeline(new StandardScaler(), model);

const CLASSIC = {
  LinearRegression: () => new LinearRegression({ optimizer: newton() }),
  LogisticRegression: () => new LogisticRegression({ optimizer: newton() }),
  "a scaled LinearRegression": () => scaled(new LinearRegression({ optimizer: newton() })),
  "a scaled LogisticRegression": () => scaled(new LogisticRegression({ optimizer: newton() })),
};
const ADAPTIVE = {
  AdaptiveRegressor: () => new AdaptiveRegressor(),
  AdaptiveClassifier: () => new AdaptiveClassifier(),
};
const ALL = Object.entries({ ...CLASSIC, ...ADAPTIVE });

function taught(model, rows) {
  for (const [x, y] of rows) model.learnOne(x, y);
  return model;
}

/** A regressor's prediction, or a classifier's probability of true or 1. */
const score = (model, x) => (model.predictProbaOne ? [...model.predictProbaOne(x).values()][1] : model.predictOne(x));
const times = (length, row) => Array.from({ length }, (_, i) => row(i));
/** Targets of 1 and 0 suit every model. */
const ordinary = (length, name = "a") => times(length, (i) => [{ [name]: (i % 2) * 2 - 1 + i / 100 }, i % 2]);

describe("an unscaled timestamp (River 669)", () => {
  const x = { ts: 1.7e9, on: 1 };

  test.each([
    ["Newton", () => new LinearRegression({ optimizer: new Newton() })],
    ["AdaptiveRegressor", ADAPTIVE.AdaptiveRegressor],
  ])("leaves %s finite, and brings it nearer the target", (_, make) => {
    const model = make();
    const predictions = times(50, () => taught(model, [[x, 3]]).predictOne(x));
    expect(predictions.every(Number.isFinite)).toBe(true);
    expect(Math.abs(predictions[49] - 3)).toBeLessThan(3);
  });

  test("makes a model that does diverge say so, and suggest scaling", () => {
    const model = new LinearRegression({ clipGradient: Number.POSITIVE_INFINITY });
    expectRefusal(
      () =>
        taught(
          model,
          times(50, () => [x, 3]),
        ),
      /diverged.*Scale the features/,
    );
    expect([...model.weights.values()].every(Number.isFinite)).toBe(true);
  });
});

test.each(ALL)("1e200 is refused by %s, which goes on as before (Vowpal Wabbit 537)", (_, make) => {
  const model = make();
  expectRefusal(() => model.learnOne({ a: 1e200 }, 1), /"a".*1e100/, model);
  expect(save(taught(model, ordinary(20)))).toBe(save(taught(make(), ordinary(20))));
});

describe("a feature that is silent for 10,000 rows, under forgetting (padasip 5)", () => {
  test("leaves Newton's next step as large as its first would have been", () => {
    const [optimizer, w] = [new Newton({ forgetting: 0.9 }), { a: 0 }];
    for (let i = 0; i < 10_000; i++) optimizer.step(w, { a: 0 });
    expect(optimizer.step(w, { a: 1 }).a).toBeCloseTo(-0.1 / (1 + 1e-5), 12);
  });

  test.each([
    ["Newton", () => new LinearRegression({ optimizer: newton({ forgetting: 0.9 }) })],
    ["a scaler and Newton", () => scaled(new LinearRegression({ optimizer: newton({ forgetting: 0.9 }) }))],
    ...Object.entries(ADAPTIVE),
  ])("is then learned by %s", (_, make) => {
    const model = taught(
      make(),
      times(10_000, () => [{ a: 0 }, 0]),
    );
    taught(
      model,
      times(200, (i) => [{ a: i % 2 }, i % 2]),
    );
    expect(Math.abs(score(model, { a: 1 }) - 1)).toBeLessThan(0.25);
    expect(Math.abs(score(model, { a: 0 }))).toBeLessThan(0.25);
  });
});

describe("two equal columns near 1e6, for 100,000 rows (filterpy 31)", () => {
  test("leave the matrix positive definite throughout, and right along both of its axes", () => {
    const [matrix, random] = [new CurvatureMatrix({ size: 2 }), new Random(1)];
    let least = Number.POSITIVE_INFINITY;
    for (let i = 0; i < 100_000; i++) {
      const value = 1e6 + random.normal();
      matrix.update([value, value]);
      // U D Uᵀ is positive definite exactly when D is positive.
      least = Math.min(least, ...matrix.snapshot().state.inverse.diagonal);
    }
    expect(least).toBeGreaterThan(0);
    // No gradient has a part along (1, -1), so A is still eps there.
    const [first, second] = matrix.solve([1, -1]);
    expect(first / 1e5).toBeCloseTo(1, 6);
    expect(second / 1e5).toBeCloseTo(-1, 6);
  });

  test.each([
    ["a scaler and Newton", () => scaled(new LinearRegression({ optimizer: newton({ lr: 20, eps: 100 }) }))],
    ["AdaptiveRegressor", ADAPTIVE.AdaptiveRegressor],
  ])("are learned by %s", (_, make) => {
    const [model, random] = [make(), new Random(1)];
    for (let i = 0; i < 100_000; i++) {
      const offset = random.normal();
      model.learnOne({ a: 1e6 + offset, b: 1e6 + offset }, 2 * offset + 0.1 * random.normal());
    }
    const at = (offset) => model.predictOne({ a: 1e6 + offset, b: 1e6 + offset });
    expect(at(1) - at(0)).toBeCloseTo(2, 1);
  });
});

describe("a tiny eps (optax 258)", () => {
  test("matches a direct solve", () => {
    const [optimizer, w] = [new Newton({ eps: 1e-12 }), { a: 0 }];
    optimizer.step(optimizer.step(w, { a: 1e4 }), { a: 1e4 });
    expect(w.a / (-0.1 * (1e4 / (1e-12 + 1e8) + 1e4 / (1e-12 + 2e8)))).toBeCloseTo(1, 14);
  });

  test.each([0, -1])("of %d is refused", (eps) => expectRefusal(() => new Newton({ eps }), /^eps must be/));
});

test.each(ALL)("NaN is an absent value to %s (River 1552)", (_, make) => {
  for (const before of [[], ordinary(10)]) {
    const after = (x) => save(taught(make(), [...before, ...times(3, () => [x, 1])]));
    expect(after({ a: Number.NaN, b: 1 })).toBe(after({ b: 1 }));
  }
});

describe("a word in a row (River 817)", () => {
  test.each(Object.entries(CLASSIC))("is refused by %s, with the remedy", (_, make) => {
    const model = make();
    expectRefusal(() => model.learnOne({ town: "Oslo" }, 1), /"town".*OneHotEncoder/, model);
    expectRefusal(() => model.predictOne({ town: "Oslo" }), /"town".*OneHotEncoder/, model);
  });

  test.each([
    ["a OneHotEncoder's pipeline", () => pipeline(new OneHotEncoder(), CLASSIC.LogisticRegression())],
    ...Object.entries(ADAPTIVE),
  ])("is learned by %s", (_, make) => {
    const model = taught(
      make(),
      times(100, (i) => [{ town: i % 2 ? "Oslo" : "Rome" }, i % 2]),
    );
    expect(score(model, { town: "Oslo" }) - score(model, { town: "Rome" })).toBeGreaterThan(0.5);
  });
});

test.each(ALL)("a feature that %s never learned adds nothing (River 2001)", (_, make) => {
  const model = taught(make(), [
    [{ a: 2 }, 0],
    [{ a: 4 }, 1],
  ]);
  expect(score(model, { b: 7 })).toBe(score(model, {}));
});

describe.each([1e-30, 1, 1e30].map((unit) => 2 ** Math.round(Math.log2(unit))))(
  "0.3 and 0.1 + 0.2, times %d (scikit-learn 17794)",
  (unit) => {
    const values = [0.3 * unit, (0.1 + 0.2) * unit];

    test("are a constant to the scaler", () => {
      expect(values[0]).not.toBe(values[1]);
      const scaler = taught(
        new StandardScaler(),
        times(100, (i) => [{ a: values[i % 2] }]),
      );
      expect(values.map((a) => scaler.transformOne({ a }).a)).toEqual([0, 0]);
    });

    test.each(Object.entries(ADAPTIVE))("are a constant to %s, though they give the label away", (_, make) => {
      const model = taught(
        make(),
        times(100, (i) => [{ a: values[i % 2] }, i % 2]),
      );
      expect(score(model, { a: values[0] })).toBeCloseTo(score(model, { a: values[1] }), 9);
    });
  },
);

describe("two classes, however spelt (Vowpal Wabbit 389)", () => {
  const PAIRS = [
    [0, 1],
    [-1, 1],
    [false, true],
    ["no", "yes"],
  ];
  const labelled = (model, pair) =>
    taught(
      model,
      ordinary(20).map(([x, y]) => [x, pair[y]]),
    );

  test.each([
    ["LogisticRegression", CLASSIC.LogisticRegression],
    ["AdaptiveClassifier", ADAPTIVE.AdaptiveClassifier],
  ])("give the same %s", (_, make) => {
    const [first, ...others] = PAIRS.map((pair) => labelled(make(), pair)).map((model) => [
      model.weights,
      model.intercept,
      score(model, { a: 1 }),
    ]);
    expect(first[2]).toBeGreaterThan(0.5);
    expect(others).toEqual([first, first, first]);
  });

  test.each([
    [[0, 1], -1],
    [[0, 1], 2],
    [[-1, 1], 0],
    [[false, true], "maybe"],
    [["no", "yes"], "maybe"],
  ])("%j leave no room for %j in a binary model", (pair, third) => {
    for (const model of [CLASSIC["a scaled LogisticRegression"](), new AdaptiveClassifier({ maxClasses: 2 })]) {
      labelled(model, pair);
      expectRefusal(() => model.learnOne({ a: 1 }, third), JSON.stringify(third), model);
    }
  });
});

test.each(ALL)(
  "%s has the same bits after six rows as after three, a reload and three (Vowpal Wabbit 1905)",
  (_, make) => {
    const rows = ordinary(6);
    const resumed = taught(load(save(taught(make(), rows.slice(0, 3)))), rows.slice(3));
    const unbroken = taught(make(), rows);
    expect([save(resumed), score(resumed, { a: 1 })]).toEqual([save(unbroken), score(unbroken, { a: 1 })]);
  },
);

test.each(ALL)("%s saves the same bytes after predicting (River 1011)", (_, make) => {
  const model = taught(make(), ordinary(6));
  const before = save(model);
  score(model, { a: 900 });
  expect(save(model)).toBe(before);
});

describe("a fresh name on every row (limdu 44)", () => {
  const fresh = (from, count) => times(count, (i) => [{ [`id${from + i}`]: 1 }, i % 2]);

  test.each([
    ["Newton", () => new LogisticRegression({ optimizer: newton({ maxFeatures: 50 }) })],
    ["the scaler", () => pipeline(new StandardScaler({ maxFeatures: 50 }), new LinearRegression())],
  ])("stops at the stated limit of %s", (_, make) => {
    const model = taught(make(), fresh(0, 50));
    expectRefusal(() => taught(model, fresh(50, 1)), /"id50" is past the limit of 50 features.*maxFeatures/, model);
  });

  test("stops at the stated limit of keys, and of categories", () => {
    const ids = times(51, (i) => [{ id: `id${i}` }, 1]);
    const perKey = keyed({ by: "id", create: CLASSIC.LinearRegression, maxKeys: 50 });
    expectRefusal(() => taught(perKey, ids), /"id50" is past the limit of 50 keys/);
    expectRefusal(() => taught(new OneHotEncoder({ maxCategories: 50 }), ids), /"id50".*limit of 50 categories/);
  });

  test.each([AdaptiveRegressor, AdaptiveClassifier])("stops adding to the state of $kind", (Model) => {
    const model = taught(new Model({ maxTail: 200 }), fresh(0, 2500));
    const full = save(model).length;
    expect(save(taught(model, fresh(2500, 5000))).length).toBeLessThan(1.01 * full);
  });
});

test("a blank cell is missing, not 0 (River 582)", async () => {
  const scaler = new StandardScaler();
  for await (const [x] of await openTable(["a,y\n,1\n2,0\n"], { target: "y" })) scaler.learnOne(x);
  expect(scaler.means.get("a")).toBe(2);
});

test.each([CLASSIC.LinearRegression, ADAPTIVE.AdaptiveRegressor])(
  "late labels are learned in order of due time (River 1214), model %#",
  (make) => {
    const model = make();
    const learned = vi.spyOn(model, "learnPending");
    const rows = [
      [{ time: 1, wait: 8 }, 10],
      [{ time: 2, wait: 1 }, 20],
      [{ time: 4, wait: 9 }, 30],
    ];
    progressiveValScore(rows, model, new MAE(), { moment: "time", delay: "wait" });
    expect(learned.mock.calls.map(([, y]) => y)).toEqual([20, 10, 30]);
  },
);

describe.each(["__proto__", "constructor", "10", "", "$f64"])("the name %j", (name) => {
  test.each(ALL)("is an ordinary feature to %s, also after saving", (_, make) => {
    const model = taught(load(save(taught(make(), ordinary(10, name)))), ordinary(10, name));
    const usual = taught(make(), [...ordinary(10), ...ordinary(10)]);
    expect([score(model, { [name]: 1 }), score(model, {})]).toEqual([score(usual, { a: 1 }), score(usual, {})]);
  });

  test("is an ordinary weight, scaled feature, category and key", () => {
    expect(Object.entries(newton().step({}, { [name]: 1 }))).toEqual([[name, -0.5]]);
    const scaler = load(save(taught(new StandardScaler(), [[{ [name]: 1 }], [{ [name]: 3 }]])));
    expect(Object.entries(scaler.transformOne({ [name]: 4 }))).toEqual([[name, 2]]);
    const encoder = load(save(taught(new OneHotEncoder(), [[{ [name]: name }]])));
    expect(encoder.transformOne({ [name]: name })).toEqual({ [`${name}=${name}`]: 1 });
    const perKey = load(save(taught(keyed({ by: name, create: CLASSIC.LinearRegression }), [[{ [name]: name }, 1]])));
    expect([...perKey.keys()]).toEqual([name]);
  });
});
