import fc from "fast-check";
import {
  KeyedClassifier,
  KeyedRegressor,
  keyed,
  LinearRegression,
  LogisticRegression,
  load,
  Newton,
  OneHotEncoder,
  pipeline,
  Regressor,
  StandardScaler,
  save,
} from "online-newton";
import { describe, expect, test } from "vitest";

const classifier = () =>
  pipeline(new OneHotEncoder(), new StandardScaler(), new LogisticRegression({ optimizer: new Newton({ eps: 1 }) }));
const regressor = () => new LinearRegression();

const number = fc.integer({ min: -50, max: 50 }).map((tenths) => tenths / 10);
const rows = fc.array(
  fc.record({
    key: fc.constantFrom("a", "b", "__proto__", "", "10"),
    // The key's field sorts between these, so texts stand on both sides of it.
    x: fc.record(
      { a: number, b: fc.constantFrom("u", "v"), colour: fc.constantFrom("red", "blue"), weight: number },
      { requiredKeys: [] },
    ),
    y: fc.boolean(),
  }),
  { maxLength: 40 },
);

describe("a keyed model", () => {
  test("equals separate models that never saw the key", () => {
    const property = fc.property(rows, (stream) => {
      const model = keyed({ by: "shop", create: classifier });
      const separate = new Map();
      for (const { key, x, y } of stream) {
        if (!separate.has(key)) separate.set(key, classifier());
        expect(model.predictProbaOne({ ...x, shop: key })).toEqual(separate.get(key).predictProbaOne(x));
        expect(model.predictOne({ ...x, shop: key })).toBe(separate.get(key).predictOne(x));
        model.learnOne({ shop: key, ...x }, y);
        separate.get(key).learnOne(x, y);
      }
      expect([...model.keys()]).toEqual([...separate.keys()]);
      for (const [key, own] of separate) expect(save(model.get(key))).toBe(save(own));
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test("continues bit for bit after loading, new keys included, without its factory", () => {
    const property = fc.property(rows, rows, (before, after) => {
      const model = keyed({ by: "shop", create: classifier });
      for (const { key, x, y } of before) model.learnOne({ ...x, shop: key }, y);
      const copy = load(save(model), { as: KeyedClassifier });
      for (const { key, x, y } of [...after, { key: "new", x: { a: 1 }, y: true }]) {
        for (const each of [model, copy]) each.learnOne({ ...x, shop: key }, y);
      }
      expect(save(copy)).toBe(save(model));
    });
    fc.assert(property, { seed: 2, numRuns: 20 });
  });

  test("is a regressor if its models are", () => {
    const model = keyed({ by: "shop", create: regressor });
    model.learnOne({ shop: "a", size: 2 }, 5);
    // One step of SGD at 0.01 on the squared loss, whose slope is -10: the weight is 0.2 and the intercept 0.1.
    expect(load(save(model), { as: KeyedRegressor }).predictOne({ shop: "a", size: 1 })).toBeCloseTo(0.3, 12);
    expect("predictProbaOne" in model).toBe(false);
    expect(model.by).toBe("shop");
  });

  test("is unchanged by predicting a key that it has not seen", () => {
    const model = keyed({ by: "shop", create: classifier });
    const before = save(model);
    expect(model.predictProbaOne({ shop: "a", size: 1 }).get(true)).toBe(0.5);
    model.predictPending({ shop: "b", size: 1 });
    expect(model.size).toBe(0);
    expect(save(model)).toBe(before);
  });

  test("takes a number and its text for the same key", () => {
    const model = keyed({ by: "shop", create: regressor });
    model.learnOne({ shop: 7, size: 1 }, 1);
    model.learnOne({ shop: "7", size: 1 }, 1);
    expect([...model.keys()]).toEqual(["7"]);
    expect(model.get(7)).toBeInstanceOf(LinearRegression);
  });

  test("passes intervals and late labels through to the key's model", () => {
    class Last extends Regressor {
      y = 0;
      learnRow(_row, y) {
        this.y = y;
      }
      predictRow() {
        return this.y;
      }
      intervalRow(_row, level) {
        return [this.y - level, this.y + level];
      }
    }
    const model = keyed({ by: "shop", create: () => new Last() });
    model.learnOne({ shop: "a" }, 3);
    expect(model.predictInterval({ shop: "a" }, 0.5)).toEqual([2.5, 3.5]);
    model.learnPending(model.predictPending({ shop: "a", size: 1 }), 4);
    expect(model.get("a")).toMatchObject({ y: 4 });
  });

  test.each([
    ["no key", { size: 1 }, 1, /The key "shop" is missing/],
    ["a null key", { shop: null, size: 1 }, 1, /The key "shop" is missing/],
    ["a key that a double has rounded", { shop: 2 ** 53, size: 1 }, 1, /The key "shop" must be a string/],
    ["a feature that the model refuses", { shop: "new", town: "Oslo" }, 1, /"town"/],
    ["a bad target", { shop: "new", size: 1 }, Number.NaN, /The target y/],
  ])("refuses a row with %s, and makes no model for it", (_name, x, y, message) => {
    const model = keyed({ by: "shop", create: regressor });
    expect(() => model.learnOne(x, y)).toThrow(message);
    expect(model.size).toBe(0);
  });

  test("refuses a key past maxKeys, also after loading, and still learns the others", () => {
    const model = keyed({ by: "shop", create: regressor, maxKeys: 2 });
    for (const shop of ["a", "b"]) model.learnOne({ shop }, 1);
    const copy = load(save(model));
    expect(() => copy.learnOne({ shop: "c" }, 1)).toThrow(/"c" is past the limit of 2 keys. Raise maxKeys/);
    expect(save(copy)).toBe(save(model));
    copy.learnOne({ shop: "a" }, 1);
    expect(copy.predictOne({ shop: "a" })).toBeGreaterThan(model.predictOne({ shop: "a" }));
  });

  const one = regressor();
  const scaler = new StandardScaler();
  const optimizer = new Newton();
  test.each([
    ["one model for all", { create: () => one }, /same model or transformer twice/],
    ["one scaler for all", { create: () => pipeline(scaler, regressor()) }, /same model or transformer twice/],
    ["one optimizer for all", { create: () => new LinearRegression({ optimizer }) }, /already belongs/],
    ["a model in place of a factory", { create: one }, /create must be a function/],
    ["a factory of something else", { create: () => new StandardScaler() }, /a classifier or a regressor/],
    ["no field", { by: undefined }, /by must be the name/],
    ["no room", { maxKeys: 0 }, /maxKeys must be/],
    ["a misspelt option", { maxkeys: 5 }, /no option "maxkeys"/],
  ])("refuses %s", (_name, options, message) => {
    expect(() => keyed({ by: "shop", create: regressor, ...options })).toThrow(message);
  });
});
