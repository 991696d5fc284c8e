import * as library from "online-newton";
import { InverseScaling, LinearRegression, LogisticRegression, Newton, SGD } from "online-newton";
import { describe, expect, test } from "vitest";
import { expectClose } from "../support/compare.js";
import { directNewton } from "../support/direct.js";
import { expectRefusal } from "../support/refusal.js";

describe("Newton", () => {
  test("has River's defaults, and lookAhead returns the weights untouched", () => {
    const newton = new Newton();
    expect([newton.lr, newton.learningRate, newton.eps]).toEqual([0.1, 0.1, 1e-5]);
    const w = Object.freeze(newton.step({}, { a: 1 }));
    expect(newton.lookAhead(w)).toBe(w);
  });

  test("refuses frozen weights before it learns the gradient", () => {
    const newton = new Newton();
    expectRefusal(() => newton.step(Object.freeze({ a: 1 }), { a: 1 }), /frozen/, newton);
  });

  test("moves a feature that is absent from the gradient with its correlated neighbours", () => {
    const newton = new Newton({ lr: 1, eps: 1 });
    const w = newton.step(newton.step({ other: 7 }, { a: 1, b: 2 }), { a: 3 });
    const [a, b] = directNewton(
      [
        [1, 2],
        [3, 0],
      ],
      1,
      1,
    );
    expectClose(w, { a, b, other: 7 }, 1e-14);
  });

  test("takes a new lr between steps, and a scheduler counts from the first step", () => {
    const newton = new Newton({ lr: 1, eps: 1 });
    const w = newton.step([0], [1]);
    newton.lr = new InverseScaling({ learningRate: 6, power: 1 });
    expect(newton.learningRate).toBe(3);
    expect(newton.step(w, [1])[0]).toBeCloseTo(-1 / 2 - 3 / 3, 14);
    expectRefusal(() => Object.assign(newton, { lr: Number.NaN }), /^lr must be/, newton);
  });

  test("stays finite on the largest gradients with the smallest eps", () => {
    const newton = new Newton({ eps: 1e-50 });
    const w = [0, 0];
    for (const g of [
      [1e100, -1e100],
      [1e-100, 1e100],
      [1e100, 1e100],
    ])
      newton.step(w, g);
    expect(w.every(Number.isFinite)).toBe(true);
  });
});

describe("the feature limit", () => {
  test("is 4,096 for Newton, and the refusal names the feature and the memory", () => {
    const newton = new Newton();
    const attempt = () => newton.step([], new Float64Array(100_000));
    expectRefusal(attempt, /"4096" is past the limit of 4096 features: 100000 would take 40\.0 GB/, newton);
  });

  test("can be reached exactly, counts no missing value, and stops no later row", () => {
    const model = new LinearRegression({ optimizer: new Newton({ maxFeatures: 2 }) });
    model.learnOne({ a: 1, b: 1, c: null }, 1);
    expectRefusal(() => model.learnOne({ a: 1, c: 1 }, 1), /"c" is past the limit of 2/, model);
    model.learnOne({ b: 1 }, 1);
    expect(model.optimizer.steps).toBe(2);
  });
});

test("weights may be a Float32Array, and a gradient may be of another container than they are", () => {
  expect(new SGD({ lr: 1 }).step(Float32Array.of(1, 1), new Map([["1", 0.5]]))).toEqual(Float32Array.of(1, 0.5));
  expect(new SGD({ lr: 1 }).step(new Map(), Int32Array.of(2))).toEqual(new Map([["0", -2]]));
});

test.each([
  ["of whole numbers", new Int32Array(2), [1, 1], /^The weights must be/],
  ["that are too short", new Float64Array(1), [1, 1], /no place for the feature "1"/],
  ["in an array, for a named gradient", [0], { a: 1 }, /no place for the feature "a"/],
  ["that hold a text", { a: "1" }, { a: 1 }, /^The weight "a" must be a finite number/],
])("weights %s are refused", (_, w, g, message) => {
  const newton = new Newton();
  expectRefusal(() => newton.step(w, g), message, newton);
});

test.each([
  ["Newton", { eps: 0 }],
  ["Newton", { lr: -1 }],
  ["Newton", { lr: "0.1" }],
  ["Newton", { maxFeatures: 1e6 }],
  ["SGD", { learningRate: 1 }],
  ["Adam", { beta1: 1 }],
  ["AdaGrad", { eps: Number.NaN }],
  ["NesterovMomentum", { rho: -0.1 }],
  ["Constant", { learningRate: undefined }],
  ["InverseScaling", { power: -1, learningRate: 1 }],
  ["Optimal", { loss: "log" }],
  ["Huber", { epsilon: 0 }],
  ["Quantile", { alpha: 1 }],
  ["LinearRegression", { l2: -1 }],
  ["LinearRegression", { loss: new library.Log() }],
  ["LinearRegression", { optimizer: Newton }],
  ["LogisticRegression", { loss: new library.Squared() }],
  ["LogisticRegression", { clipGradient: 0 }],
  ["LogisticRegression", { interceptLr: Number.POSITIVE_INFINITY }],
  ["Rolling", { windowSize: 0, metric: new library.MAE() }],
])("%s refuses %j and names the setting", (name, options) => {
  expectRefusal(() => new (Reflect.get(library, name))(options), Object.keys(options)[0]);
});

test("River's positional arguments are refused, not ignored", () => {
  expectRefusal(() => new SGD(0.1), /an options object/);
  expectRefusal(() => new LogisticRegression(new Newton()), /^LogisticRegression has no option|an options object/);
});

test("two models cannot share an optimizer", () => {
  const { optimizer } = new LinearRegression();
  expectRefusal(() => new LogisticRegression({ optimizer }), /already belongs to a model/);
});
