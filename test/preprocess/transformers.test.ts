import { LinearRegression, load, OneHotEncoder, pipeline, StandardScaler, save } from "online-newton";
import { describe, expect, test } from "vitest";
import { Random } from "../support/random.js";
import { expectRefusal } from "../support/refusal.js";

function taught(transformer, ...rows) {
  for (const x of rows) transformer.learnOne(x);
  return transformer;
}

describe("StandardScaler", () => {
  test.each([
    [0, 1],
    [1.7e9, 1],
    [0, 1e-100],
    [0, 1e99],
  ])("has the two-pass mean and variance of values near %d with a spread of %d", (offset, spread) => {
    const values = Array.from(new Random(1).vector(500), (noise) => offset + spread * noise);
    const scaler = taught(new StandardScaler(), ...values.map((a) => ({ a })));
    const mean = offset + values.reduce((sum, a) => sum + (a - offset), 0) / values.length;
    const variance = values.reduce((sum, a) => sum + (a - mean) ** 2, 0) / values.length;
    expect((scaler.means.get("a") - mean) / spread).toBeCloseTo(0, 4);
    expect(scaler.variances.get("a") / variance).toBeCloseTo(1, 4);
    expect(scaler.transformOne({ a: mean + 2 * Math.sqrt(variance) }).a).toBeCloseTo(2, 4);
  });

  test("counts each feature's own rows, and leaves missing values out", () => {
    const scaler = taught(new StandardScaler(), { a: 1, b: null }, { a: 3, b: 10 }, { a: Number.NaN, b: 30 });
    expect(scaler.transformOne({ a: 4, b: 0, c: undefined })).toEqual({ a: 2, b: -2 });
  });

  test("gives 0 for a constant or unseen feature, and does not learn the unseen one", () => {
    const scaler = taught(new StandardScaler(), { a: 5 }, { a: 5 });
    expect(scaler.transformOne({ a: -7, b: -3 })).toEqual({ a: 0, b: 0 });
    expect([...scaler.means.keys()]).toEqual(["a"]);
  });

  test("refuses a feature past its limit", () => {
    const scaler = taught(new StandardScaler({ maxFeatures: 2 }), { a: 1 });
    expectRefusal(() => scaler.learnOne({ a: 2, b: 1, c: 1 }), /"c" is past the limit of 2/, scaler);
  });
});

describe("OneHotEncoder", () => {
  test("gives only zeros for an unseen category, and nothing for a missing one", () => {
    const encoder = taught(new OneHotEncoder(), { town: "Oslo" }, { town: "Rome" });
    expect(encoder.transformOne({ town: "Lima", age: 3 })).toEqual({ age: 3, "town=Oslo": 0, "town=Rome": 0 });
    expect(encoder.transformOne({ town: null, age: 3 })).toEqual({ age: 3 });
  });

  test("takes numbers as categories where it is told to, also after loading", () => {
    const encoder = load(save(taught(new OneHotEncoder({ categorical: ["zip"] }), { zip: 10 }, { zip: "20" })));
    expect(encoder.transformOne({ zip: 20, age: 20 })).toEqual({ age: 20, "zip=10": 0, "zip=20": 1 });
  });

  test("follows a feature that is a number in one row and a text in the next", () => {
    const encoder = taught(new OneHotEncoder(), { size: "big" });
    const outputs = [4, "big", 5].map((size) => encoder.transformOne({ size }));
    expect(outputs).toEqual([{ size: 4 }, { "size=big": 1 }, { size: 5 }]);
  });

  test("refuses a category past its limit, also after loading", () => {
    const encoder = load(save(taught(new OneHotEncoder({ maxCategories: 2 }), { id: "a" })));
    expectRefusal(
      () => encoder.learnOne({ id: "b", town: "Oslo" }),
      /"Oslo" of "town" is past the limit of 2/,
      encoder,
    );
  });

  test("refuses a category whose name another feature has", () => {
    const encoder = new OneHotEncoder();
    expectRefusal(() => encoder.learnOne({ a: "b", "a=b": 3 }), /"a=b" stands twice/, encoder);
  });
});

describe("pipeline", () => {
  test("of transformers alone is a transformer, and may stand in another", () => {
    const encoding = () => pipeline(new OneHotEncoder(), new StandardScaler());
    expect(taught(encoding(), { a: "x", b: 1 }, { a: "y", b: 3 }).transformOne({ a: "x", b: 5 })).toEqual({
      b: 3,
      "a=x": 1,
      "a=y": 0,
    });

    const nested = load(save(pipeline(encoding(), new LinearRegression())));
    const flat = pipeline(new OneHotEncoder(), new StandardScaler(), new LinearRegression());
    for (const model of [nested, flat]) for (const b of [1, 2, 5]) model.learnOne({ a: "xy"[b % 2], b }, b);
    expect(nested.model.weights).toEqual(flat.model.weights);
  });

  test("refuses steps that are missing, out of order or used twice", () => {
    const scaler = new StandardScaler();
    expectRefusal(() => pipeline(), /Step 1 of the pipeline must be a transformer/);
    expectRefusal(() => pipeline(new LinearRegression(), scaler), /Step 1 of the pipeline must be a transformer/);
    expectRefusal(() => pipeline(scaler, scaler, new LinearRegression()), /Step 2 stands twice/);
  });
});
