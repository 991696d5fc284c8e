import {
  AdaptiveRegressor,
  F1,
  keyed,
  LinearRegression,
  LogisticRegression,
  pipeline,
  RMSE,
  StandardScaler,
  save,
} from "online-newton";
import { expect, test } from "vitest";
import { Random } from "../support/random.js";
import { expectRefusal } from "../support/refusal.js";

const columns = ["weight", "b", "age"];
const scaled = () => pipeline(new StandardScaler(), new LogisticRegression());

test.each([Float64Array, Float32Array, Array])("rows in a %o are the records with those columns", (Kind) => {
  const values = Kind.from(new Random(1).vector(300), (value, i) => (i % 17 === 16 ? Number.NaN : value));
  const given = values.slice();
  const records = Array.from({ length: 100 }, (_, i) =>
    Object.fromEntries(columns.map((name, j) => [name, values[3 * i + j]])),
  );
  const labels = Uint8Array.from(records, ({ b }) => Number(b > 0));
  const [many, each] = [scaled(), scaled()];
  many.learnMany({ columns, values }, labels);
  for (const [i, x] of records.entries()) each.learnOne(x, labels[i]);
  expect(save(many)).toBe(save(each));
  expect(many.predictMany({ columns, values })).toEqual(records.map((x) => each.predictOne(x)));
  expect(values).toEqual(given);
});

test.each([
  [{ columns, values: [1, 2, 3, 4] }, [1], {}, "4 values do not fill rows of 3 columns"],
  [{ columns, values: [1, 2, 3] }, [1, 0], {}, "The labels must have an item for each row: 1, not 2"],
  [{ columns, values: [1, 2, 3] }, [1], { weights: [] }, "weights must have an item"],
  [{ columns: ["a", "a"], values: [1, 2] }, [1], {}, "stands twice"],
  [{ columns, values: [1, 2, 3, 1, 2, Infinity] }, [1, 0], {}, /^Row 2: The feature "age"/],
  [new Float64Array(3), [1], {}, "{ columns, values }"],
  [[{ a: 1 }, { a: 2 }, { a: 3 }], [1, 0, -1], {}, /^Row 3: The label y is -1/],
  [[{ a: 1 }, { a: "x" }], [1, 0], {}, /^Row 2: The feature "a" is the text/],
  [[{ a: 1 }], [1], { metrics: [new RMSE()] }, "scores regressors"],
])("bad input is refused before anything is learned (case %#)", (rows, labels, options, message) => {
  const [model, metric] = [scaled(), new F1()];
  expectRefusal(() => model.learnMany(rows, labels, { metrics: [metric], ...options }), message, model);
  expect(save(metric)).toBe(save(new F1()));
});

test("a keyed model finds a missing key, or one too many, before it learns", () => {
  const model = keyed({ by: "shop", create: () => new LinearRegression(), maxKeys: 2 });
  const rows = [..."abac"].map((shop) => ({ shop, price: 1 }));
  expectRefusal(() => model.learnMany(rows, [1, 2, 3, 4]), /^Row 4: The key "c"/, model);
  expectRefusal(() => model.learnMany([rows[0], { price: 1 }], [1, 2]), /^Row 2: .* is missing/, model);
});

test("an error holds its place, and divergence leaves the earlier rows learned", () => {
  const model = new LinearRegression();
  expect(() => model.predictMany([{ a: 1 }, { a: Number.POSITIVE_INFINITY }])).toThrow(
    expect.objectContaining({ place: { row: 2, field: "a" } }),
  );
  expect(() => model.learnMany([{ a: 1e60 }, { a: 1e60 }], [1, 1])).toThrow(
    expect.objectContaining({ code: "diverged", place: { row: 2 } }),
  );
  expect(model.optimizer.steps).toBe(1);
});

test("a list is learned by the block although its first row lacks a category", () => {
  const random = new Random(2);
  const rows = Array.from({ length: 1000 }, (_, i) => ({
    size: i < 2 ? null : random.normal(),
    town: i % 10 === 0 ? null : ["Oslo", "Bergen"][random.below(2)],
  }));
  const targets = rows.map(() => random.normal());
  const [many, each] = [new AdaptiveRegressor(), new AdaptiveRegressor()];
  const learn = many.engine.learn.bind(many.engine);
  let singly = 0;
  many.engine.learn = (...row) => {
    singly++;
    learn(...row);
  };
  many.learnMany(rows, targets);
  for (const [i, x] of rows.entries()) each.learnOne(x, targets[i]);
  expect(save(many)).toBe(save(each));
  expect(singly).toBeLessThan(100);
});

const numbered = (odd: object): object[] => {
  const random = new Random(3);
  return Array.from({ length: 3000 }, (_, i) => (i === 2500 ? odd : { size: random.normal(), age: random.normal() }));
};

test.each([
  { size: null, age: 1 },
  { size: true, age: Number.NaN },
  { size: "large", age: 1 },
  { age: 1, size: 2 },
  { size: 1 },
  { size: { low: 1 }, age: 1 },
])("a long list of plain numbers with %o far into it is learned as its rows are", (odd) => {
  const rows = numbered(odd);
  const targets = rows.map((_, i) => i % 7);
  const [many, each] = [new AdaptiveRegressor(), new AdaptiveRegressor()];
  many.learnMany(rows, targets);
  for (const [i, x] of rows.entries()) each.learnOne(x, targets[i]);
  expect(save(many)).toBe(save(each));
});

test.each([{ size: 1e200, age: 1 }, null])("%o far into a long list is refused before any row is learned", (odd) => {
  const model = new AdaptiveRegressor();
  expect(() => model.learnMany(numbered(odd), new Float64Array(3000))).toThrow(/^Row 2501/);
  expect(save(model)).toBe(save(new AdaptiveRegressor()));
});
