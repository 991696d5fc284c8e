import { box, LinearRegression, load, Newton, save } from "online-newton";
import { expect, test } from "vitest";
import { relativeError } from "../../support/compare.js";
import { solve } from "../../support/direct.js";
import { Random } from "../../support/random.js";

/** Of length 1. */
const TRUTH = [0.48, -0.8, 0.36];

/** Steps on the squared loss of noisy rows whose weights are `truth`. The `silent` feature is always 0. */
function train(newton: Newton, w: Float64Array, truth: number[], steps: number, random: Random, silent = -1) {
  const g = new Float64Array(w.length);
  for (let step = 0; step < steps; step++) {
    let error = 0.3 * random.normal();
    for (let i = 0; i < g.length; i++) {
      g[i] = i === silent ? 0 : random.normal();
      error += (w[i] - truth[i]) * g[i];
    }
    for (let i = 0; i < g.length; i++) g[i] *= 2 * error;
    newton.step(w, g);
  }
}

/** A million steps in which the second feature, once learned, says nothing. */
function afterSilence(options: { lr?: number; eps?: number }) {
  const [newton, w, random] = [new Newton({ ...options, forgetting: 0.99 }), new Float64Array(3), new Random(1)];
  train(newton, w, TRUTH, 1000, random);
  train(newton, w, TRUTH, 1_000_000, random, 1);
  return { newton, w, random };
}

test("a million steps with one silent feature stay finite, and the other weights stay right", () => {
  const { newton, w, random } = afterSilence({});
  expect(relativeError([w[0], w[2]], [TRUTH[0], TRUTH[2]])).toBeLessThan(0.15);
  train(newton, w, TRUTH, 10, random);
  expect(w.every(Number.isFinite)).toBe(true);
});

test("a feature that wakes after a million silent steps is learned anew", () => {
  const { newton, w, random } = afterSilence({ lr: 1, eps: 1 });
  const changed = TRUTH.with(1, 0.8);
  train(newton, w, changed, 2000, random);
  expect(relativeError(w, changed)).toBeLessThan(0.15);
});

test("weights that flip half-way are recovered within 2,000 steps, where plain Newton's are not", () => {
  const flipped = TRUTH.map((weight) => -weight);
  const [forgetful, plain] = [0.99, 1].map((forgetting) => {
    const [newton, w, random] = [new Newton({ lr: 1, eps: 1, forgetting }), new Float64Array(3), new Random(2)];
    train(newton, w, TRUTH, 50_000, random);
    expect(relativeError(w, TRUTH)).toBeLessThan(0.15);
    train(newton, w, flipped, 2000, random);
    return relativeError(w, flipped);
  });
  expect(forgetful).toBeLessThan(0.15);
  expect(plain).toBeGreaterThan(1);
});

test("with forgetting 0.9, after 10,000 rows of a = 0, a model learns from a = 1", () => {
  const model = new LinearRegression({ optimizer: new Newton({ forgetting: 0.9 }), interceptLr: 0 });
  for (let row = 0; row < 10_000; row++) model.learnOne({ a: 0 }, 0);
  for (let row = 0; row < 1000; row++) model.learnOne({ a: 1 }, 3);
  expect(model.predictOne({ a: 1 })).toBeCloseTo(3, 1);
});

test.each([
  [1, 1e-12],
  [4, 0.01],
])("on %i features the weights follow a direct solve with A = eps·I + Σλᵗ⁻ˢggᵀ, to %d", (size, tolerance) => {
  const [forgetting, eps, random] = [0.99, 2, new Random(3)];
  const newton = new Newton({ lr: 1, eps, forgetting });
  const [w, direct] = [new Float64Array(size), new Float64Array(size)];
  let sum = Array.from(w, () => Array.from(w));
  for (let step = 0; step < 500; step++) {
    const g = random.vector(size).map((value, i) => (value + 0.5) / 10 ** i);
    newton.step(w, g);
    sum = sum.map((row, i) => row.map((value, j) => forgetting * value + g[i] * g[j]));
    const A = sum.map((row, i) => row.with(i, row[i] + eps));
    for (const [i, change] of solve(A, g).entries()) direct[i] -= change;
  }
  expect(relativeError(w, direct)).toBeLessThan(tolerance);
});

test("a silent feature keeps a sixteenth of eps, however short the memory and however fast features arrive", () => {
  const newton = new Newton({ lr: 1, eps: 1, forgetting: 0.5 });
  const w: Record<string, number> = {};
  newton.step(w, { silent: 0 });
  for (let step = 0; step < 150; step++) newton.step(w, { [`new${step}`]: 1 });
  newton.step(w, { silent: 1e-6 });
  expect(-w.silent / 1e-6).toBeGreaterThan(0.99);
  expect(-w.silent / 1e-6).toBeLessThanOrEqual(16);
});

test("forgetting 1 gives the bits and the file of plain Newton", () => {
  const [one, plain] = [{ forgetting: 1 }, {}].map((options) => {
    const [newton, w] = [new Newton(options), new Float64Array(3)];
    train(newton, w, TRUTH, 50, new Random(4));
    return [w, save(newton)];
  });
  expect(one).toEqual(plain);
});

test.each([undefined, box(-1, 1)])("a saved optimizer goes on forgetting bit for bit (case %#)", (domain) => {
  const [newton, w] = [new Newton({ lr: 1, forgetting: 0.9, domain }), new Float64Array(3)];
  train(newton, w, TRUTH, 50, new Random(5));
  const [copy, v] = [load(save(newton), { as: Newton }), w.slice()];
  train(newton, w, TRUTH, 50, new Random(6));
  train(copy, v, TRUTH, 50, new Random(6));
  expect(v).toEqual(w);
  expect(save(copy)).toBe(save(newton));
});

test.each([0, -0.5, 1.01, 99, Number.NaN, "0.99", null])("forgetting %s is refused by name", (forgetting) => {
  expect(() => new Newton({ forgetting })).toThrow("forgetting must be a number from 0.001 to 1");
});
