import {
  ball,
  box,
  InputError,
  LinearRegression,
  LogisticRegression,
  load,
  Newton,
  pipeline,
  StandardScaler,
  save,
  simplex,
} from "online-newton";
import { afterEach, describe, expect, test, vi } from "vitest";
import { FactoredInverse } from "../../../src/kernel/factored-inverse.js";
import { expectClose } from "../../support/compare.js";
import { Random } from "../../support/random.js";
import { ExactMatrix } from "./exact.js";

afterEach(() => vi.restoreAllMocks());

const within = (domain, options = {}) => new Newton({ lr: 1, eps: 1, domain, ...options });

describe("steps that stay inside", () => {
  test.each([ball(1e6), ball(Infinity), box(-1e6, 1e6), box()])("have plain Newton's bits (case %#)", (domain) => {
    const [bounded, plain, random] = [within(domain), within(undefined), new Random(1)];
    const [w, v] = [new Float64Array(7), new Float64Array(7)];
    for (let step = 0; step < 200; step++) {
      const g = random.vector(7);
      expect(bounded.step(w, g)).toEqual(plain.step(v, g));
    }
  });

  test("make one pass over the matrix, and copy O(d) numbers each on average", () => {
    const [size, steps, random] = [200, 500, new Random(1)];
    const [newton, w] = [within(ball(1e6)), new Float64Array(size)];
    const [passes, copies] = ["descendSparse", "factors"].map((method) => vi.spyOn(FactoredInverse.prototype, method));
    for (let step = 0; step < steps; step++) newton.step(w, random.vector(size));
    expect(passes).toHaveBeenCalledTimes(steps);
    expect((copies.mock.calls.length * size ** 2) / 2 / steps).toBeLessThan(2 * size);
  });
});

describe("bounds", () => {
  // With the gradient (1, 1), A = [[2, 1], [1, 2]] and the free step is to (−⅓, −⅓). Holding one at 0 puts the other at −½.
  test.each([
    ["a record", { b: 0 }],
    ["a Map", new Map([["b", 0]])],
    ["a record with an infinite bound", { a: -Infinity, b: 0, unseen: 5 }],
  ])("in %s hold only the features that they name", (_, lower) => {
    expectClose(within(box(lower)).step({}, { a: 1, b: 1 }), { a: -0.5, b: 0 }, 1e-15);
  });

  test.each([[[-Infinity, 0]], [Float64Array.of(-Infinity, 0)]])("in an array go by position (case %#)", (lower) => {
    expectClose(within(box(lower)).step([0, 0], [1, 1]), [-0.5, 0], 1e-15);
  });

  test("follow the name when features arrive in another order than their positions", () => {
    const [newton, w] = [within(box([-1, -2, -3]), { lr: 1000 }), [0, 0, 0]];
    newton.step([], { 2: 1 });
    expect(newton.step(w, [5, 5, 5])).toEqual([-1, -2, -3]);
  });

  test("may be upper ones alone, or pin a weight", () => {
    expectClose(within(box(undefined, { b: 0 })).step({}, { a: -1, b: -1 }), { a: 0.5, b: 0 }, 1e-15);
    expect(within(box({ a: 2 }, { a: 2 })).step({}, { a: -100 })).toEqual({ a: 2 });
  });

  test.each(["__proto__", "constructor", "10", ""])("take %j as an ordinary name, also after saving", (name) => {
    const domain = box(Object.fromEntries([[name, 0]]));
    for (const newton of [within(domain), load(save(within(domain)), { as: Newton })]) {
      const g = new Map([name, "toString"].map((feature) => [feature, 1]));
      const w = newton.step(new Map(), g);
      expectClose([w.get(name), w.get("toString")], [0, -0.5], 1e-15);
    }
  });

  test("are copied, so that changing the caller's object changes nothing", () => {
    const lower = { a: 0 };
    const newton = within(box(lower));
    lower.a = -9;
    expect(newton.step({}, { a: 1 })).toEqual({ a: 0 });
  });

  test.each([
    [() => ball(0), "radius must be"],
    [() => ball(Number.NaN), "radius must be"],
    [() => ball({ radius: 1 }), "radius must be"],
    [() => box(Number.NaN), "lower must be"],
    [() => box(Infinity), "lower must be"],
    [() => box(0, -Infinity), "upper must be"],
    [() => box("0"), "lower must be a number, a record, a Map or an array"],
    [() => box(null), "lower must be a number, a record, a Map or an array"],
    [() => box(new Set([0])), "lower must be a number, a record, a Map or an array"],
    [() => box({ a: "0" }), 'lower["a"] must be'],
    [() => box(0, [1, undefined]), 'upper["1"] must be'],
    [() => box(new Map([[1, 0]])), "A name in lower must be a string"],
    [() => box(1, 0), "lower must be at most upper, but 1 is above 0"],
    [() => box({ a: 2 }, 1), 'at most upper for the feature "a"'],
    [() => box(0, { a: -1 }), 'at most upper for the feature "a"'],
    [() => within(simplex), "domain must be ball(radius), box(lower, upper) or simplex(), not a function"],
    [() => within("ball"), "domain must be"],
    [() => within(null), "domain must be"],
  ])("that are bad are refused by name (case %#)", (make, message) => {
    expect(make).toThrow(InputError);
    expect(make).toThrow(message);
  });
});

describe("features that come and go", () => {
  test("a new weight that would start outside is brought in by its first step", () => {
    const [newton, w] = [within(box(1, 2)), {}];
    expect(newton.step(w, { a: 0 })).toEqual({ a: 1 });
    expect(newton.step(w, { b: 0 })).toEqual({ a: 1, b: 1 });
  });

  test("weights that no gradient names still count, and move", () => {
    expectClose(within(ball(1)).step({ a: 3, b: 4 }, { a: 0 }), { a: 0.6, b: 0.8 }, 1e-13);
    expect(within(box(0)).step(new Map([["idle", -1]]), {})).toEqual(new Map([["idle", 0]]));
    // A = diag(2, 1), and the free step is to (0, ½).
    expectClose([...within(simplex()).step(Float64Array.of(0.5, 0.5), Float64Array.of(1))], [1 / 6, 5 / 6], 1e-15);
  });

  test("such weights count against maxFeatures", () => {
    expect(() => within(ball(1), { maxFeatures: 1 }).step({ a: 0, b: 0 }, { a: 1 })).toThrow("past the limit of 1");
  });

  test("a step with no features at all does nothing", () => {
    expect(within(simplex()).step({}, {})).toEqual({});
  });

  test("a growing simplex is the exact projection over the features seen so far", () => {
    const [newton, random, w, history] = [within(simplex()), new Random(2), [], []];
    for (let step = 0; step < 24; step++) {
      const size = 1 + (step >> 2);
      const padded = (values) => Array.from({ length: size }, (_, i) => values[i] ?? 0);
      const [before, g] = [padded(w), random.vector(size)];
      newton.step(w, g);
      history.push(g);
      const exact = new ExactMatrix(size, 1);
      for (const gradient of history) exact.update(padded(gradient));
      const shape = { lower: padded([]), upper: Array(size).fill(Infinity), sumsToOne: true };
      expectClose(w, exact.project(shape, before, w, g, 1), 1e-12);
    }
  });
});

describe("inside the linear models", () => {
  test("a weight that is never negative gives the non-negative least-squares fit", () => {
    const model = new LinearRegression({ optimizer: within(box({ b: 0 }), { lr: 8 }), interceptLr: 0 });
    const random = new Random(3);
    for (let row = 0; row < 10_000; row++) {
      const a = random.normal();
      const b = 0.5 * a + random.normal();
      model.learnOne({ a, b }, 2 * a - b);
      expect(model.weights.get("b")).toBeGreaterThanOrEqual(0);
    }
    // With b's weight at 0, a takes on b's share of it: 2 − 0.5.
    expectClose(Object.fromEntries(model.weights), { a: 1.5, b: 0 }, 0.05);
  });

  const DOMAINS = [ball(0.5), simplex(), box(-0.1, 0.2), box({ x1: 0 }, new Map([["x2", 0]])), box([0], 1)];

  test.each(DOMAINS.slice(0, 4))(
    "a pipeline with growing features goes on bit for bit after saving (case %#)",
    (domain) => {
      const learn = (model, from, to) => {
        for (let row = from; row < to; row++) {
          const x = new Random(row).vector(1 + Math.floor(row / 20));
          model.learnOne(Object.fromEntries(Array.from(x, (value, i) => [`x${i}`, value])), x[0] > (x[1] ?? 0));
        }
        return model;
      };
      const [whole, half, free] = [domain, domain, undefined].map((set) =>
        pipeline(new StandardScaler(), new LogisticRegression({ optimizer: within(set) })),
      );
      const resumed = learn(load(save(learn(half, 0, 50))), 50, 100);
      expect(save(resumed)).toBe(save(learn(whole, 0, 100)));
      expect(resumed.predictProbaOne({ x0: 1, x1: 1 })).not.toEqual(
        learn(free, 0, 100).predictProbaOne({ x0: 1, x1: 1 }),
      );
    },
  );

  test("a feature with no place in an array of bounds is refused, also after saving, and the model is as before", () => {
    const model = load(save(new LinearRegression({ optimizer: within(DOMAINS[4]) })), { as: LinearRegression });
    model.learnOne([1], 1);
    const before = save(model);
    expect(() => model.learnOne({ size: 1 }, 1)).toThrow(
      'lower is an array of 1, with no place for the feature "size"',
    );
    expect(save(model)).toBe(before);
  });
});

describe("a step that throws", () => {
  test.each([
    [1, { a: 1e100 }],
    [0.9, { a: 1e100 }],
    [0.9, { a: 1e100, fresh: 1 }],
  ])("leaves the optimizer, its matrix and the weights as they were (forgetting %d, gradient %o)", (forgetting, g) => {
    const [newton, twin] = [0, 1].map(() => within(ball(1e-100), { forgetting }));
    const [w, v, random] = [{}, {}, new Random(4)];
    for (let step = 0; step < 40; step++) {
      // The multiplier that this projection needs is past the largest double.
      const far = { ...w, a: 1e99 };
      expect(() => newton.step(far, g)).toThrow(/could not be verified.*Nothing was changed/);
      expect(far).toEqual({ ...w, a: 1e99 });
      expect(save(newton)).toBe(save(twin));
      const ordinary = { a: random.normal(), [`b${step % 3}`]: random.normal() };
      expect(newton.step(w, ordinary)).toEqual(twin.step(v, ordinary));
    }
  });

  test("because of its scheduler gives no feature a place", () => {
    const newton = new Newton({ lr: { get: () => -1 } });
    expect(() => newton.step({}, { a: 1 })).toThrow("A scheduler's rate");
    newton.lr = 0.1;
    expect(save(newton)).toBe(save(new Newton()));
  });
});
